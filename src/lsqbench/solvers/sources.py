"""The source files behind a solver: to notice a change on resume, and to send to a cluster."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lsqbench import solvers
from lsqbench.solvers.loading import import_root
from lsqbench.solvers.registry import BACKENDS, address_of


def source_of(solver: str) -> tuple[Path, list[Path]]:
    """The folder that the solver is imported from, and its file there with all that it imports from there."""
    if solver in BACKENDS:
        package = Path(solvers.__file__).parent
        return package, sorted(package.rglob("*.py"))
    address = address_of(solver)
    if address.is_file:
        file = Path(address.location).resolve()
        return import_root(file), _with_imports([file], import_root(file))
    for root in (Path.cwd(), *map(Path, sys.path)):
        if files := list(_module_files(root.resolve(), address.location.split("."))):
            return root.resolve(), files if is_installed(root) else _with_imports(files, root.resolve())
    return Path.cwd(), []


def is_installed(path: Path) -> bool:
    return bool({"site-packages", "dist-packages"}.intersection(path.parts))


def source_digest(solver: str) -> str:
    content = b"".join(file.read_bytes().replace(b"\r\n", b"\n") for file in source_of(solver)[1])
    return hashlib.sha256(content).hexdigest()[:16]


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
