"""What each side really loads. A gate that ran the same code twice by mistake would always pass."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from lsqbench.analysis.verdicts import Comparison, Verdict
from lsqbench.bench.environments import git
from lsqbench.bench.environments.environment import Contender
from lsqbench.bench.gate.changes import changed_files
from lsqbench.bench.gate.trees import Tree, is_source
from lsqbench.bench.workers.group import Key, Workers, process_key
from lsqbench.bench.workers.process import Fault
from lsqbench.records.errors import InputError
from lsqbench.records.grouping import grouped
from lsqbench.records.measurement import Status
from lsqbench.solvers.loading import import_root
from lsqbench.solvers.solver import Solver
from lsqbench.solvers.sources import is_installed

_HARNESS = Path(__file__).resolve().parents[2]
_BUILD = "Give --build COMMAND, or build the base in a folder and give --base DIR"
_MOVE = "Run the gate from the folder that holds that package, or its src folder"
_INSTALL = f"{_MOVE}; or install the base in another environment, and give --base-python"
_ONLY_TESTS = f"both sides ran the same code: the tests use only their own files and installed ones. {_MOVE}"


@dataclass
class Imports:
    base: Tree
    new: Tree

    def __post_init__(self) -> None:
        self._files: dict[Key, set[Path]] = defaultdict(set)  # of each process
        self._absent: set[Contender] = set()

    def record(self, contenders: Iterable[Contender], workers: Workers) -> None:
        """After loading, and again after the first calls: a function may import more."""
        trees = (self.base, self.new)
        places = tuple(str(each) for tree in trees for each in (tree.root, tree.source) if each)
        names = {file.name for file in self._changed}
        for key, sharing in grouped(contenders, process_key).items():
            files = next(filter(None, map(workers.loaded_files, sharing)), [])
            # Most are libraries that cannot matter; the first stands for them.
            self._files[key].update(files[:1], (f for f in files if str(f).startswith(places) or f.name in names))

    def absentees(self, solver: Solver) -> dict[Contender, Fault]:
        """The side that has the solver only by importing the other's, as where it is new. Refuses a clash."""
        found = {}
        for own, other in ((self.base, self.new), (self.new, self.base)):
            for file in self._borrowed(solver, own, other):
                name = file.relative_to(other.root).as_posix()
                if (own.root / name).exists():
                    raise InputError(f'solver "{solver.name}": {_clash(name, own, other)}.')
                if _module_name(file) == solver.location:
                    note = f"{name} is only on the {other.name} side"
                    found[Contender(solver, own.environment)] = Fault(Status.SKIPPED, note)
        self._absent.update(found)
        return found

    def judged(self, solver: Solver, comparison: Comparison) -> Comparison:
        """Whatever was measured, the verdict cannot be better than what the two sides had loaded."""
        unjudged = replace(comparison, verdict=Verdict.INCOMPARABLE, timing=None)
        if reason := self._mixed_up(solver) or self._missing(solver, comparison) or self._stale(solver):
            if comparison.verdict is Verdict.REGRESSED:
                return replace(comparison, wrong_code=reason)
            return replace(unjudged, reason=reason, wrong_code=reason, blocks_pass=True)
        if self.is_installed_code(solver) and self._changed:
            reason = _ONLY_TESTS if self.new.tests else f"both sides ran the same installed code. {_INSTALL}"
            return replace(unjudged, reason=reason, wrong_code=reason, blocks_pass=False)
        return comparison

    def is_installed_code(self, solver: Solver) -> bool:
        sides = [(tree, self._of(solver, tree)) for tree in (self.base, self.new)]
        return self._share_packages and all(own and not any(map(tree.holds, own - tree.tests)) for tree, own in sides)

    def _of(self, solver: Solver, tree: Tree) -> set[Path]:
        contender = Contender(solver, tree.environment)
        return set() if contender in self._absent else self._files[process_key(contender)]

    @property
    def _share_packages(self) -> bool:
        return self.base.environment.python == self.new.environment.python

    @cached_property
    def _changed(self) -> list[Path]:
        return [*changed_files(self.base.root, self.new.root), *self.base.lent, *self.new.lent]

    def _borrowed(self, solver: Solver, own: Tree, other: Tree) -> list[Path]:
        """An editable install, PYTHONPATH or LD_LIBRARY_PATH lets one side load files from the other's tree."""
        # Where one tree lies inside the other, the inner one owns a file. A side with no lsqbench uses the running one.
        inner = own.root.is_relative_to(other.root)
        files = (file for file in sorted(self._of(solver, own)) if not file.is_relative_to(_HARNESS))
        return [file for file in files if other.holds(file) and not (inner and own.holds(file))]

    def _mixed_up(self, solver: Solver) -> str:
        for own, other in ((self.base, self.new), (self.new, self.base)):
            for file in self._borrowed(solver, own, other):
                name = file.relative_to(other.root).as_posix()
                if (own.root / name).exists():
                    return _clash(name, own, other)
                return f"the {own.name} side loaded {name}, which is only on the {other.name} side. {_BUILD}"
            for file in (each for each in sorted(self._of(solver, own)) if not each.is_relative_to(_HARNESS)):
                if own.source and is_source(file, own.source) and not own.holds(file):
                    name = file.relative_to(own.source).as_posix()
                    advice = _MOVE if (own.root / name).exists() else _BUILD
                    return f"the {own.name} side loaded {name} from your checkout, not from its own tree. {advice}"
        return ""

    def _missing(self, solver: Solver, comparison: Comparison) -> str:
        """git gives the base neither the files that it ignores, nor a submodule's commit that was never fetched."""
        base, new = self.base, self.new
        own = sorted(file.relative_to(new.root).as_posix() for file in self._of(solver, new) if new.holds(file))
        missing = [name for name in own if base.is_exported and not (base.root / name).exists()]
        for path in (path for path in base.lacking if any(name.startswith(f"{path}/") for name in missing)):
            return (
                f"the base's commit of the submodule {path} is not in this clone. Run: git -C {path} fetch --unshallow"
            )
        for name in git.ignored(new.root, missing):
            # Without compiled code, the base may quietly fall back on something slower.
            if not (name.endswith(".py") and comparison.base and comparison.base.status is not Status.SKIPPED):
                return f"the base lacks {name}, which git ignores. {_BUILD}"
        return ""

    def _stale(self, solver: Solver) -> str:
        modules = {_module_name(self.new.root / file): file for file in self._changed if file.suffix == ".py"}
        names = {file.name for file in modules.values()}
        copies = {_module_name(f) for f in self._of(solver, self.new) if f.name in names and is_installed(f)}
        for name in sorted(copies & modules.keys()) if self._share_packages else ():
            return f"{modules[name].as_posix()} changed, but both sides ran its installed copy. {_INSTALL}"
        return ""


def _clash(name: str, own: Tree, other: Tree) -> str:
    return f"the {own.name} side imports {name} from the {other.name} side's tree. {_MOVE}"


def _module_name(file: Path) -> str:
    return ".".join(file.relative_to(import_root(file)).with_suffix("").parts).removesuffix(".__init__")
