"""The source files behind a solver: to notice a change on resume, and to send to a cluster."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from lsqbench.solvers.loading import import_root
from lsqbench.solvers.solver import Solver

_PACKAGE = Path(__file__).parent


def source_of(solver: Solver) -> tuple[Path, list[Path]]:
    """The folder that the solver is imported from, and its file there with all that it imports from there."""
    if solver.is_file:
        file = Path(solver.location).resolve()
        return import_root(file), _with_imports([file], import_root(file))
    for root in (Path.cwd(), *map(Path, sys.path)):
        if files := list(_module_files(root.resolve(), solver.location.split("."))):
            return root.resolve(), files if is_installed(root) else _with_imports(files, root.resolve())
    return Path.cwd(), []


def files_to_send(solver: Solver) -> dict[str, bytes]:
    """What another machine with the same packages lacks, by path from the folder that it is imported from."""
    if _is_ours(solver):
        return {}
    root, files = source_of(solver)
    is_there = is_installed(root) and not solver.is_file
    return {} if is_there else {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


def is_installed(path: Path) -> bool:
    return bool({"site-packages", "dist-packages"}.intersection(path.parts))


def source_digest(solver: Solver) -> str:
    return backends_digest() if _is_ours(solver) else _digest(source_of(solver)[1])


@cache
def backends_digest() -> str:
    return _digest(sorted(_PACKAGE.rglob("*.py")))


def _digest(files: list[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes().replace(b"\r\n", b"\n") for file in files)).hexdigest()[:16]


def _is_ours(solver: Solver) -> bool:
    return solver.location.startswith(f"{__package__}.")


def _with_imports(files: list[Path], root: Path) -> list[Path]:
    found: set[Path] = set()
    while files:
        file = files.pop()
        if file not in found and file.is_file():
            found.add(file)
            files += _module_files(root, list(file.parent.relative_to(root).parts))
            with suppress(SyntaxError, ValueError):  # the worker reports these
                files += [each for each in _imported(file, root) if each.is_relative_to(root)]
    return sorted(found)


def _imported(file: Path, root: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = (getattr(node, "module", None) or "").split(".")
            level = getattr(node, "level", 0)
            for folder in [file.parents[level - 1]] if level else {root, file.parent}:
                for alias in node.names:
                    yield from _module_files(folder, [*filter(None, module), *alias.name.split(".")])


def _module_files(root: Path, parts: list[str]) -> Iterator[Path]:
    for depth in range(1, len(parts) + 1):
        path = root.joinpath(*parts[:depth])
        yield from (file for file in (path / "__init__.py", path.with_name(f"{path.name}.py")) if file.is_file())
