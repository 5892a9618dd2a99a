"""From a solver's address to its function. The worker loads this file by path: standard library only."""

import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any


class SolverNotFound(Exception):
    def __init__(self, message: str, candidates: list[str] | None = None) -> None:
        super().__init__(message)
        self.candidates = candidates or []


def load_function(location: str, function: str) -> Any:
    found: Any = _import_file(Path(location)) if location.endswith(".py") else _import_module(location)
    for part in function.split("."):
        if not hasattr(found, part):
            public = [name for name in dir(found) if name[0] != "_" and callable(getattr(found, name))]
            raise SolverNotFound(f'there is no function "{function}"', public)
        found = getattr(found, part)
    if not callable(found):
        raise SolverNotFound(f'"{function}" is not a function')
    return found


def import_root(file: Path) -> Path:
    """The folder that Python would import this file from: the one above its package, if it has one."""
    return next(folder for folder in file.parents if not (folder / "__init__.py").exists())


def _import_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise SolverNotFound(f'there is no module "{name}"') from None
        raise


def _import_file(file: Path) -> ModuleType:
    if not file.is_file():
        raise SolverNotFound("there is no such file", [each.name for each in file.parent.glob("*.py")])
    file = file.resolve()
    root = import_root(file)
    sys.path[:0] = [str(folder) for folder in {root, file.parent} if str(folder) not in sys.path]
    name = ".".join(file.relative_to(root).with_suffix("").parts)
    if getattr(sys.modules.get(name), "__file__", None) == str(file):
        return sys.modules[name]
    while name in sys.modules:  # a file called numpy.py must not replace numpy
        name += "_"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    sys.modules[name] = module  # dataclasses and numba's cache look it up
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
