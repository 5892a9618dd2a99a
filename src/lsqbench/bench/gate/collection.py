"""What pytest finds in a tree, and the lending of those tests to another."""

import filecmp
import hashlib
import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from lsqbench.bench.engine.engine import Engine
from lsqbench.bench.gate.changes import source_files
from lsqbench.bench.gate.trees import Tree
from lsqbench.bench.workers.process import Fault
from lsqbench.records.errors import InputError
from lsqbench.solvers.facts import UNKNOWN
from lsqbench.solvers.solver import Solver

_TEST = replace(UNKNOWN, shares_process=True)  # as under pytest
_SUITE_FOLDERS = {"test", "tests", "bench", "benches", "benchmark", "benchmarks", "perf", "performance"}


def as_solvers(tests: Iterable[str]) -> tuple[Solver, ...]:
    return tuple(Solver(name, name, "", name, _TEST) for name in tests)


def lies_in(test: str, place: str) -> bool:
    return Path(test.partition("::")[0]).is_relative_to(place)


@dataclass(frozen=True)
class Collection:
    """Names are from the folder that pytest runs in."""

    tree: Tree
    tests: list[str]
    errors: dict[str, str]  # by file or folder
    skips: list[str]  # files that skip themselves whole
    conftests: list[str]

    @classmethod
    def of(cls, tree: Tree, engine: Engine) -> "Collection":
        with engine.round(0, 1, []) as round_:
            try:
                found = round_.workers.ask_any(tree.environment, "tests")
            except Fault as fault:
                return cls(tree, [], {".": fault.note}, [], [])
        errors = {place: tree.environment.shareable(cause) for place, cause in found["errors"].items()}
        return cls(tree, found["tests"], errors, found["skips"], found["conftests"])

    @cached_property
    def files(self) -> list[Path]:
        """From the tree's root. Outside a folder that is named for tests, a test's neighbours may be what it times."""
        named = {*(test.partition("::")[0] for test in self.tests), *self.errors, *self.skips}
        folders = {each for name in named for each in Path(name).parents if each.name.lower() in _SUITE_FOLDERS}
        helpers = [folder / file for folder in folders for file in source_files(self.tree.environment.folder / folder)]
        relative = [*map(Path, [*named, *self.conftests]), *helpers]
        paths = {Path(os.path.normpath(self.tree.environment.folder / each)) for each in relative}
        return sorted(path.relative_to(self.tree.root) for path in paths if path.is_file() and self.tree.holds(path))

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join((self.tree.root / file).read_bytes() for file in self.files)).hexdigest()[:16]

    def no_tests(self) -> InputError:
        for place, cause in self.errors.items():
            what = "the suite" if place == "." else place
            return InputError(f"--pytest: in {self.tree.origin}, pytest cannot collect {what}: {cause}")
        return InputError(
            f"--pytest: in {self.tree.origin}, no selected test uses the benchmark fixture. "
            "PYTEST_ADDOPTS can undo a -m or -k in the project's settings."
        )

    def differing_in(self, tree: Tree) -> list[Path]:
        def is_same(file: Path) -> bool:
            return (tree.root / file).is_file() and filecmp.cmp(self.tree.root / file, tree.root / file, shallow=False)

        return [file for file in self.files if not is_same(file)]

    def lend(self, tree: Tree) -> Tree:
        """Write this suite's files into a tree. Unless it has them all already, it must be one of our own."""
        differing = self.differing_in(tree)
        for file in differing:
            copy = tree.root / file
            copy.parent.mkdir(parents=True, exist_ok=True)
            if not copy.parent.resolve().is_relative_to(tree.root):
                raise InputError(f"--pytest: {file.parent} is a link that leads out of the tree; make it a folder.")
            shutil.rmtree(copy.parent / "__pycache__", ignore_errors=True)  # it notices only a new size or second
            copy.unlink(missing_ok=True)
            shutil.copy(self.tree.root / file, copy)
        return replace(tree, tests=frozenset(tree.root / file for file in self.files), lent=tuple(differing))
