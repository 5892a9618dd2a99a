"""A pytest-benchmark suite as the things to gate.

Both sides run the new side's tests, so that a change to a benchmark cannot pass for a change in speed.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from lsqbench.analysis.verdicts import Comparison, Verdict
from lsqbench.bench.engine.engine import Engine
from lsqbench.bench.gate.changes import source_files
from lsqbench.bench.gate.trees import Tree, Trees
from lsqbench.bench.workers.process import Fault
from lsqbench.records.errors import InputError
from lsqbench.solvers.facts import UNKNOWN
from lsqbench.solvers.solver import Solver

_TEST = replace(UNKNOWN, shares_process=True)  # as under pytest
_WHY = "Both sides ran the new side's tests, so that a changed benchmark cannot pass for a change in speed."


@dataclass(frozen=True)
class Collection:
    """What pytest finds in a tree. Paths are from the folder that it runs in."""

    tree: Tree
    tests: list[str]
    errors: dict[str, str]  # by file or folder
    conftests: list[str]

    @classmethod
    def of(cls, tree: Tree, engine: Engine) -> "Collection":
        with engine.round(0, 1, []) as round_:
            try:
                found = round_.workers.ask_any(tree.environment, "tests")
            except Fault as fault:
                found = {"tests": [], "errors": {".": fault.note}, "conftests": []}
        errors = {place: tree.environment.shareable(cause) for place, cause in found["errors"].items()}
        return cls(tree, found["tests"], errors, found["conftests"])

    @property
    def files(self) -> set[Path]:
        """Those that make up the suite, from the tree's root."""
        named = [*(test.partition("::")[0] for test in self.tests), *self.errors, *self.conftests]
        paths = (Path(os.path.normpath(self.tree.environment.folder / each)) for each in named)
        return {path.relative_to(self.tree.root) for path in paths if path.is_file() and self.tree.holds(path)}

    @property
    def helpers(self) -> set[Path]:
        """The other files in the tests' folders. Some of them may be the code under test."""
        folders = {file.parent for file in self.files if file.name != "conftest.py"} - {Path()}
        return {folder / file for folder in folders for file in source_files(self.tree.root / folder)} - self.files

    def no_tests(self) -> InputError:
        for place, cause in self.errors.items():
            return InputError(f"--pytest: in {self.tree.origin}, pytest cannot collect {_shown(place)}: {cause}")
        return InputError(
            f"--pytest: in {self.tree.origin}, no selected test uses the benchmark fixture. "
            "PYTEST_ADDOPTS can undo a -m or -k in the project's settings."
        )

    def lend(self, tree: Tree, files: Iterable[Path]) -> Tree:
        """Copy these files into a tree of our own, with the helpers that it lacks."""
        differing = _differing(files, self.tree, tree)
        for file in [*differing, *(each for each in self.helpers if not (tree.root / each).exists())]:
            _put(tree.root / file, (self.tree.root / file).read_bytes())
        return replace(self.marked(tree), lent=tuple(differing))

    def marked(self, tree: Tree) -> Tree:
        return replace(tree, tests=frozenset(tree.root / file for file in self.files))


def as_solvers(tests: Iterable[str]) -> tuple[Solver, ...]:
    return tuple(Solver(name, name, "", name, _TEST) for name in tests)


@dataclass(frozen=True)
class Suite:
    """The tests of a gate, and its two trees made ready for them."""

    tests: tuple[Solver, ...]
    base: Tree
    new: Tree
    remarks: list[str]

    @classmethod
    def of(cls, trees: Trees, base: Tree, new: Tree, engine: Engine) -> "Suite":
        after = Collection.of(new, engine)
        before = Collection.of(base, engine)
        # A file that no longer loads has failed in all of its tests.
        lost = [test for test in before.tests if any(_lies_in(test, place) for place in after.errors)]
        if not (tests := after.tests + lost):
            raise after.no_tests()
        tests += [place for place in after.errors if not any(_lies_in(test, place) for test in lost)]
        remarks, base = [_WHY], after.marked(base)
        if _differing(after.files, new, base):
            base, kept = _with_tests_of(after, base if base.source else trees.copied(base), engine)
            remarks += _naming("So a change within these files is not measured", base.lent)
            remarks += _naming("The base cannot import the new version of these, and ran its own", kept)
        helpers = (file for file in after.helpers if (base.root / file).exists())
        remarks += _naming(
            "Beside the tests these files differ, and each side had its own", _differing(helpers, new, base)
        )
        remarks += _naming("These tests are gone, and were not run", set(before.tests) - set(tests))
        return cls(as_solvers(tests), base, after.marked(new), remarks)

    def judged(self, comparison: Comparison) -> Comparison:
        """A test may be written for something that the base does not have yet."""
        file = Path(os.path.normpath(self.base.environment.folder / comparison.solver.partition("::")[0]))
        base, new = comparison.base, comparison.new
        is_lent = file in (self.base.root / each for each in self.base.lent)
        if is_lent and base and new and new.is_ever_right and not base.is_ever_right:
            reason = f"the base cannot run this version of the test: {base.note}"
            return replace(comparison, verdict=Verdict.INCOMPARABLE, reason=reason, timing=None, blocks_pass=False)
        return comparison


def _with_tests_of(suite: Collection, base: Tree, engine: Engine) -> tuple[Tree, set[Path]]:
    """Also returns the files that the base could not import, and so has as they were."""
    own = {file: (base.root / file).read_bytes() for file in suite.files if (base.root / file).is_file()}
    base = suite.lend(base, suite.files)
    broken = [Path(os.path.normpath(base.environment.folder / each)) for each in Collection.of(base, engine).errors]
    kept = {file for file in base.lent if any((base.root / file).is_relative_to(place) for place in broken)}
    for file in kept:
        _put(base.root / file, own.get(file, b""))
    return replace(base, lent=tuple(file for file in base.lent if file not in kept)), kept & own.keys()


def _lies_in(test: str, place: str) -> bool:
    return Path(test.partition("::")[0]).is_relative_to(place)


def _differing(files: Iterable[Path], one: Tree, other: Tree) -> list[Path]:
    def is_same(file: Path) -> bool:
        return (other.root / file).is_file() and (one.root / file).read_bytes() == (other.root / file).read_bytes()

    return [file for file in sorted(files) if not is_same(file)]


def _put(file: Path, content: bytes) -> None:
    shutil.rmtree(file.parent / "__pycache__", ignore_errors=True)  # it notices only a new size or second
    file.parent.mkdir(parents=True, exist_ok=True)
    file.unlink(missing_ok=True)  # it may be a link that leads out of the tree
    file.write_bytes(content)


def _shown(place: str) -> str:
    return "the suite" if place == "." else place


def _naming(statement: str, things: Iterable[str | Path], most: int = 10) -> Iterator[str]:
    if names := sorted(each.as_posix() if isinstance(each, Path) else each for each in things):
        more = f" and {len(names) - most} more" * (len(names) > most)
        yield f"{statement}: {', '.join(names[:most])}{more}."
