"""Reading a sweep from TOML."""

import os
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

from lsqbench.bench.environments.recipe import recipes
from lsqbench.bench.sweeps import settings
from lsqbench.records.errors import InputError
from lsqbench.records.names import SolverName
from lsqbench.records.parsing import Parser, parsed, several, share, text

PARSERS = settings.parsers(settings.GRID | settings.RUN | settings.TABLE) | {"tolerance": share, "env": recipes}
_TOLERANCE_RULE = settings.parsers(settings.GRID) | {
    "solver": PARSERS["solvers"],
    "problem": several(text),  # may be a data file's name
    "tolerance": share,
}


def read_sweep(file: Path) -> dict[str, Any]:
    try:
        content = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except RecursionError:
        raise InputError(f"{file} is nested too deeply to be a sweep file.") from None
    except ValueError as error:
        hint = "" if file.suffix == ".toml" else " For a data file, use --data."
        raise InputError(f"{file} is not a TOML file in UTF-8: {error}.{hint}") from None

    def tables(parsers: dict[str, Parser]) -> Parser:
        return lambda value: tuple(
            parsed(each, parsers, "") for each in (value if isinstance(value, list) else [value])
        )

    nested = {"grid": tables(settings.parsers(settings.GRID)), "tolerances": tables(_TOLERANCE_RULE)}
    values = parsed(content, PARSERS | nested, f"{file}: ")
    if any("tolerance" not in rule for rule in values.get("tolerances", ())):
        raise InputError(f"{file}: each [[tolerances]] table needs a tolerance.")
    values |= {key: _beside(file, values[key]) for key in ("data", "rhs") if key in values}
    if "env" in values:
        values["env"] = tuple(
            replace(each, python=each.python and _python_beside(file, each.python)) for each in values["env"]
        )
    for holder, key in [(values, "solvers"), *((rule, "solver") for rule in values.get("tolerances", ()))]:
        if key in holder:
            holder[key] = tuple(_solver_beside(file, name) for name in holder[key])
    return {"name": file.stem} | values


def _beside(file: Path, path: str) -> str:
    """A path in a sweep file is looked for beside that file, then in the current folder."""
    return Path(os.path.normpath(file.parent / path)).as_posix() if (file.parent / path).exists() else path


def _python_beside(file: Path, python: str) -> str:
    return _beside(file, python) if len(Path(python).parts) > 1 else python  # a bare name is on the PATH


def _solver_beside(file: Path, solver: str) -> str:
    name = SolverName.of(solver)
    path, _, function = name.base.rpartition(":")
    return str(replace(name, base=f"{_beside(file, path)}:{function}")) if path.endswith(".py") else solver
