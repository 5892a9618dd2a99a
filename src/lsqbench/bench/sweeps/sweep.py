"""A sweep: which solvers run on which cases, and how. Options win over the file."""

import os
import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lsqbench.bench.sweeps import settings
from lsqbench.records.case import Case, default_min_digits
from lsqbench.records.errors import InputError
from lsqbench.records.privacy import short_paths
from lsqbench.solvers.registry import BACKENDS, address_of
from lsqbench.tables.options import TableOptions

Grid = dict[str, tuple[Any, ...]]  # setting to values; the cases are their product

DEFAULT_SOLVERS = tuple(name for name, backend in BACKENDS.items() if not backend.requires)
QUICK = {
    "name": "quick",
    "repeats": 4,
    "sample_seconds": 0.004,
    "grid": [
        {},
        {"problem": ("conditioned",), "samples": (2000,), "features": (20,), "cond": (1e7,)},
        {"problem": ("rank-deficient",), "samples": (2000,), "features": (20,)},
    ],
}
_CHOOSES_CASES = {"problem", "samples", "features", "cond", "residual", "data"}
_TOLERANCE_RULE = settings.GRID_SETTINGS | {
    "solver": settings.SETTINGS["solvers"],
    "tolerance": settings.share,
}
_TOLERANCE_RULE["problem"] = settings.several(settings.text)  # may be a data file's name


@dataclass(frozen=True)
class Sweep:
    grids: tuple[Grid, ...]
    name: str = "sweep"
    solvers: tuple[str, ...] = DEFAULT_SOLVERS
    files: dict[str, Path] = field(default_factory=dict)  # of the solvers that were given by an absolute path
    data: str | None = None
    table: TableOptions = field(default_factory=TableOptions)
    seed: int = 0
    repeats: int | None = None  # rounds; by default five, but slow calls stop once `patience` is spent
    patience: float | None = None
    sample_seconds: float | None = None
    timeout: float = 120.0
    max_memory: int | None = None
    min_digits: float | None = None
    tolerance: float | None = None
    tolerances: tuple[dict[str, Any], ...] = ()

    @property
    def rounds(self) -> int:
        return self.repeats or 5

    @property
    def sample_length(self) -> float:
        return self.sample_seconds or 0.02

    def located(self, solver: str) -> str:
        """The solver as it was given, where its name leaves folders out."""
        return f"{self.files[solver]}:{address_of(solver).function}" if solver in self.files else solver

    def rounds_for(self, seconds: float) -> int:
        """How many rounds a call of this length gets."""
        if self.patience is None and self.repeats:
            return self.repeats
        patience = 10.0 if self.patience is None else self.patience
        return int(min(self.rounds, patience / max(seconds, 1e-9) + 1))

    def digits_needed(self, case: Case) -> float:
        return default_min_digits(case.dtype) if self.min_digits is None else self.min_digits

    def tolerance_for(self, solver: str, case: Case, default: float) -> float:
        """That of the last rule that matches."""
        facts = vars(case) | {"solver": solver}
        for rule in reversed(self.tolerances):
            if all(facts[key] in values for key, values in rule.items() if key != "tolerance"):
                return float(rule["tolerance"])
        return self.tolerance or default


def make_sweep(file: Path | None, options: dict[str, Any], built_in: dict[str, Any] = QUICK) -> Sweep:
    """`built_in` is the sweep to use where neither a file nor the options choose any cases."""
    chosen = settings.parsed(options, settings.SETTINGS, "--")
    if file is not None:
        base = _read(file)
    elif chosen.keys() & _CHOOSES_CASES:
        base = {key: value for key, value in built_in.items() if key == "solvers"}
    else:
        base = built_in
    values = base | chosen
    shared = {key: values.pop(key) for key in settings.GRID_SETTINGS if key in values}
    overriding = {key: value for key, value in chosen.items() if key in shared}
    grids = tuple(shared | grid | overriding for grid in values.pop("grid", [{}]))
    table = {key: values.pop(key) for key in settings.DATA_SETTINGS if key in values and key != "data"}
    if "data" in values:
        values.setdefault("name", Path(values["data"]).resolve().stem or "data")
    elif needs_data := sorted(table.keys() - {"no_intercept"}):
        raise InputError(f"--{needs_data[0].replace('_', '-')} describes a data file; give --data too.")
    sweep = Sweep(grids, table=TableOptions(**table), **values)
    return _with_short_names(sweep)


def _with_short_names(sweep: Sweep) -> Sweep:
    """A solver's name is saved in every row, so it must not be an absolute path."""
    in_files = {solver: address for solver in sweep.solvers if (address := address_of(solver)).is_file}
    paths = short_paths(address.location for address in in_files.values())
    names = {solver: f"{paths[address.location]}:{address.function}" for solver, address in in_files.items()}

    def renamed(solvers: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(names.get(solver, solver) for solver in solvers))

    return replace(
        sweep,
        solvers=renamed(sweep.solvers),
        files={name: Path(in_files[solver].location) for solver, name in names.items() if name != solver},
        tolerances=tuple(r | {"solver": renamed(r["solver"])} if "solver" in r else r for r in sweep.tolerances),
    )


def _read(file: Path) -> dict[str, Any]:
    try:
        content = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except RecursionError:
        raise InputError(f"{file} is nested too deeply to be a sweep file.") from None
    except ValueError as error:
        hint = "" if file.suffix == ".toml" else " For a data file, use --data."
        raise InputError(f"{file} is not a TOML file in UTF-8: {error}.{hint}") from None

    def tables(parsers: dict[str, settings.Parser]) -> settings.Parser:
        return lambda value: tuple(
            settings.parsed(each, parsers, "") for each in (value if isinstance(value, list) else [value])
        )

    nested = {"grid": tables(settings.GRID_SETTINGS), "tolerances": tables(_TOLERANCE_RULE)}
    values = settings.parsed(content, settings.SETTINGS | nested, f"{file}: ")
    if any("tolerance" not in rule for rule in values.get("tolerances", ())):
        raise InputError(f"{file}: each [[tolerances]] table needs a tolerance.")
    if "data" in values:
        values["data"] = _beside(file, values["data"])
    for holder, key in [(values, "solvers"), *((rule, "solver") for rule in values.get("tolerances", ()))]:
        if key in holder:
            holder[key] = tuple(_solver_beside(file, name) for name in holder[key])
    return {"name": file.stem} | values


def _beside(file: Path, path: str) -> str:
    """A path in a sweep file is looked for beside that file, then in the current folder."""
    return Path(os.path.normpath(file.parent / path)).as_posix() if (file.parent / path).exists() else path


def _solver_beside(file: Path, name: str) -> str:
    path, _, function = name.rpartition(":")
    return f"{_beside(file, path)}:{function}" if path.endswith(".py") else name
