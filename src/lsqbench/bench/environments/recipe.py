"""An environment as the user asks for it: `--env NAME=PYTHON`, or an [env.NAME] table."""

import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from lsqbench.bench.environments.building import built
from lsqbench.bench.environments.environment import THREAD_VARIABLES, Environment, interpreter
from lsqbench.records import parsing
from lsqbench.records.errors import InputError
from lsqbench.records.privacy import may_be_secret, without_paths

_NOT_SAVED = "(not saved)"


@dataclass(frozen=True)
class Recipe:
    name: str
    python: str | None = None  # with requirements, the one to build on
    requirements: tuple[str, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)

    def environment(self, say: Callable[[str], None]) -> Environment:
        """Builds it, unless that is done. `say` is told how that goes."""
        asked_by = f'environment "{self.name}"'
        if self.requirements:
            python = built(self.requirements, self.python or sys.executable, asked_by, say)
        else:
            python = interpreter(self.python, asked_by) if self.python else sys.executable
        return Environment(self.name, python, self.variables)

    def shareable(self) -> dict[str, Any]:
        """As its table, for saving: without folders or secrets."""
        table = {
            "python": self.python and without_paths(self.python, Path.cwd()),
            "requirements": [without_paths(each, Path.cwd()) for each in self.requirements],
            "variables": {key: _shareable(key, value) for key, value in self.variables.items()},
        }
        return {key: value for key, value in table.items() if value}


def _shareable(variable: str, value: str) -> str:
    return _NOT_SAVED if may_be_secret(variable, value) else without_paths(value, Path.cwd())


def recipes(value: Any) -> tuple[Recipe, ...]:
    """From NAME=PYTHON texts, or from a table of interpreters or of tables."""
    if not isinstance(value, Mapping):
        pairs = [parsing.text(each).partition("=") for each in (value if isinstance(value, list | tuple) else [value])]
        for name, _, python in pairs:
            if not python:
                raise InputError(f'"{name}" is not NAME=PYTHON, such as mkl=envs/mkl/bin/python.')
        value = {name: python for name, _, python in pairs}
        if len(value) < len(pairs):
            raise InputError("two environments have the same name.")
    return tuple(_recipe(str(name), table) for name, table in value.items())


def _recipe(name: str, table: Any) -> Recipe:
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise InputError(f'"{name}" is no name for an environment; use letters, digits, dots and dashes.')
    parsers = {"python": parsing.text, "requirements": _requirements, "variables": _variables}
    table = {"python": table} if isinstance(table, str | PathLike) else table
    return Recipe(name, **parsing.parsed(table, parsers, f"{name}: "))


def _requirements(value: Any) -> tuple[str, ...]:
    return tuple(map(parsing.text, value if isinstance(value, list | tuple) else [value]))


def _variables(table: Any) -> dict[str, str]:
    if not isinstance(table, Mapping):
        raise InputError('expected a table, such as { OPENBLAS_CORETYPE = "Haswell" }.')
    for name, value in table.items():
        if value == _NOT_SAVED:
            raise InputError(f"the value of {name} was not saved with the run; fill it in.")
        if name in THREAD_VARIABLES:
            raise InputError(f"{name} is set by lsqbench; give --threads.")
        if not re.fullmatch(r"\w+", name, re.ASCII) or "\0" in parsing.text(value):
            raise InputError(f'"{name}" cannot be set: a name takes letters, digits and _, and a value no NUL.')
    return {name: str(value) for name, value in table.items()}
