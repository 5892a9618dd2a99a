"""A sweep: which solvers run on which cases, where, and how. Options win over the file."""

from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from lsqbench.bench.environments.recipe import Recipe
from lsqbench.bench.sweeps import settings
from lsqbench.bench.sweeps.sweep_file import PARSERS, read_sweep
from lsqbench.records.case import Case, default_min_digits
from lsqbench.records.dataset import Dataset
from lsqbench.records.errors import InputError
from lsqbench.records.parsing import parsed
from lsqbench.solvers.registry import BACKENDS, facts_of
from lsqbench.solvers.solver import Solver, solvers_named
from lsqbench.tables.in_memory import dataset_in_memory, is_values
from lsqbench.tables.options import TableOptions

Grid = dict[str, tuple[Any, ...]]  # setting to values; the cases are their product

SAMPLES = 3  # of a solver in a round
LONG_CALL_SECONDS = 1.0  # so long a call needs no warming up and is its own sample
QUICK = {
    "name": "quick",
    "max_rounds": 8,
    "sample_seconds": 0.001,
    "grid": [
        {},
        {"problem": ("conditioned",), "samples": (2000,), "features": (20,), "cond": (1e7,)},
        {"problem": ("rank-deficient",), "samples": (2000,), "features": (20,)},
    ],
}
_CHOOSES_CASES = {"problem", "samples", "features", "cond", "residual", "data", "density", "batch"}
_FOR_MEASURING = {
    "name", "threads", "repeats", "max_rounds", "patience", "sample_seconds", "timeout", "max_memory", "tolerance",
    "tolerances",
}  # fmt: skip
_LEAST_ROUNDS, _MOST_ROUNDS = 3, 30
_PATIENCE, _PATIENCE_WHILE_UNDECIDED = 10.0, 60.0


@dataclass(frozen=True)
class Sweep:
    grids: tuple[Grid, ...]
    solvers: tuple[Solver, ...]
    name: str = "sweep"
    env: tuple[Recipe, ...] = ()
    pytest: tuple[str, ...] = ()  # the paths of a pytest-benchmark suite, whose tests become its solvers
    data: str | Dataset | None = None
    table: TableOptions = field(default_factory=TableOptions)
    seed: int = 0
    repeats: int | None = None
    max_rounds: int | None = None
    patience: float | None = None
    sample_seconds: float | None = None
    timeout: float = 120.0
    max_memory: int | None = None
    min_digits: float | None = None
    tolerance: float | None = None
    tolerances: tuple[dict[str, Any], ...] = ()

    @property
    def sample_length(self) -> float:
        return self.sample_seconds or 0.02

    @property
    def most_rounds(self) -> int:
        return self.repeats or self.max_rounds or _MOST_ROUNDS

    def rounds_for(self, seconds: float, undecided: bool = False) -> int:
        """How many rounds a call of this length gets."""
        if self.patience is None and self.repeats:
            return self.repeats
        rounds = self.most_rounds if undecided or self.repeats else min(_LEAST_ROUNDS, self.most_rounds)
        patience = (_PATIENCE_WHILE_UNDECIDED if undecided else _PATIENCE) if self.patience is None else self.patience
        return int(min(rounds, patience / max(seconds, 1e-9) + 1))

    def digits_needed(self, case: Case) -> float:
        return default_min_digits(case.dtype) if self.min_digits is None else self.min_digits

    def tolerance_for(self, solver: Solver, case: Case, default: float) -> float:
        """That of the last rule that matches. A rule for `sgd` holds for it with any parameters."""
        names = {solver.name, solver.name.partition("[")[0]}
        for rule in reversed(self.tolerances):
            on_case = (getattr(case, key) in values for key, values in rule.items() if key in settings.GRID)
            if all(on_case) and names.intersection(rule.get("solver", names)):
                return float(rule["tolerance"])
        return self.tolerance or default


def make_sweep(file: Path | None, options: dict[str, Any], built_in: dict[str, Any] = QUICK) -> Sweep:
    """`built_in` is the sweep to use where neither a file nor the options choose any cases."""
    options, arrays = _apart_from_arrays(options)
    chosen = parsed(options, PARSERS, "--")
    if file is not None:
        base = read_sweep(file)
    elif arrays or chosen.keys() & _CHOOSES_CASES:
        base = {key: value for key, value in built_in.items() if key == "solvers"}
    else:
        base = built_in
    if {"repeats", "max_rounds"} <= chosen.keys():
        raise InputError("--repeats fixes the number of rounds, so it cannot go with --max-rounds.")
    values: dict[str, Any] = base | ({"repeats": None} if "max_rounds" in chosen else {}) | chosen
    values |= {"max_rounds": None} if values.get("repeats") else {}
    shared = {key: values.pop(key) for key in settings.GRID if key in values}
    overriding = {key: value for key, value in chosen.items() if key in shared}
    grids = tuple(shared | grid | overriding for grid in values.pop("grid", [{}]))
    table = {key: values.pop(key) for key in settings.TABLE if key in values}
    if arrays:
        values = {"name": "data"} | values | {"data": dataset_in_memory(options=TableOptions(**table), **arrays)}
    elif "data" in values:
        values.setdefault("name", Path(values["data"]).resolve().stem or "data")
    elif needs_data := sorted(table.keys() - {"no_intercept"}):
        raise InputError(f"--{needs_data[0].replace('_', '-')} describes a data file; give --data too.")
    solvers = solvers_named(values.pop("solvers", None) or (n for n in BACKENDS if facts_of(n).in_default_sweep))
    rules = tuple(
        rule | {"solver": [each.name for each in solvers_named(rule["solver"])]} if "solver" in rule else rule
        for rule in values.pop("tolerances", ())
    )
    return Sweep(grids, solvers, table=TableOptions(**table), tolerances=rules, **values)


def suite_sweep(file: Path | None, options: dict[str, Any], paths: list[str]) -> Sweep:
    """The tests bring their own inputs, so only the settings for measuring apply."""
    given = {key for key, value in options.items() if value is not None} | (read_sweep(file).keys() if file else set())
    if extra := given - _FOR_MEASURING:
        raise InputError(f"{min(extra).replace('_', '-')} cannot go with --pytest: the tests bring their own inputs.")
    return replace(make_sweep(file, options, {"name": "suite"}), solvers=(), pytest=tuple(paths))


def _apart_from_arrays(options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """From Python, `data` may be a frame, an array or the pair (X, y), and `target` and `weights` may be values."""
    data = options.get("data")
    if data is None or isinstance(data, str | PathLike):
        return options, {}
    if isinstance(data, tuple | list) and len(data) == 2 and (type(data) is tuple or getattr(data[0], "ndim", 0) == 2):
        if options.get("target") is not None:
            raise InputError("data is the pair (X, y), so it takes no target.")
        options = options | {"data": data[0], "target": data[1]}
    apart = {"data", *(key for key in ("target", "weights") if is_values(options["data"], options.get(key)))}
    return {k: v for k, v in options.items() if k not in apart}, {key: options[key] for key in apart}
