"""What each side really loads. A gate that ran the same code twice by mistake would always pass."""

from dataclasses import dataclass, field
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from lsqbench.bench.engine.preflight import not_found
from lsqbench.bench.environments import git
from lsqbench.bench.gate.changes import changed_files
from lsqbench.bench.gate.trees import Side, started
from lsqbench.bench.host import machine
from lsqbench.bench.sweeps.sweep import Sweep
from lsqbench.bench.workers.group import Workers
from lsqbench.bench.workers.process import Fault
from lsqbench.bench.workers.workspace import Workspace
from lsqbench.records.errors import InputError
from lsqbench.records.measurement import NOT_LOADED, Status
from lsqbench.solvers.loading import import_root
from lsqbench.solvers.registry import address_of
from lsqbench.solvers.sources import is_installed

_HARNESS = Path(__file__).resolve().parents[2]
_ANSWER_SECONDS = 60
_INSTALLED_ADVICE = (
    "Run the gate from the folder that holds the package, or install the base in another environment and give "
    "--base-python"
)


@dataclass
class Loaded:
    """One side's solvers, and the libraries that they brought."""

    files: dict[str, list[Path]] = field(default_factory=dict)
    faults: dict[str, Fault] = field(default_factory=dict)  # of those that it lacks, and would not find out itself
    versions: dict[str, str] = field(default_factory=dict)
    blas: set[tuple[str, str | None]] = field(default_factory=set)

    @property
    def machine(self) -> str:
        return machine.machine_with(self.blas) if self.blas else machine.machine()

    @property
    def software(self) -> str:
        return machine.software(self.versions)


@dataclass
class Survey:
    loaded: tuple[Loaded, Loaded]
    remarks: list[str] = field(default_factory=list)
    same_code: dict[str, str] = field(default_factory=dict)  # solvers whose timing would say nothing, with why
    unfair: dict[str, str] = field(default_factory=dict)  # solvers that stand in the way of a pass, with why


def survey(workspace: Workspace, sides: tuple[Side, Side], sweep: Sweep) -> Survey:
    base, new = sides
    with started(workspace, sides, sweep.solvers, 1, sweep.timeout) as groups:
        found = Survey((_load(groups[0], base, new, sweep), _load(groups[1], new, base, sweep)))
    for solver, fault in found.loaded[1].faults.items():
        if fault.candidates is not None and solver in found.loaded[0].faults:
            raise not_found(solver, fault)
    for side, loaded in zip(sides, found.loaded, strict=True):
        blas = sorted(" ".join(filter(None, each)) for each in loaded.blas)
        facts = [side.origin, *(f"{name} {version}" for name, version in loaded.versions.items()), *blas]
        found.remarks.append(f"{side.name.capitalize()}: {', '.join(facts)}.")
    if base.is_exported:
        _find_missing_files(found, base, new)
    if base.site.python == new.site.python:
        _find_installed_code(found, base, new)
    return found


def _load(workers: Workers, own: Side, other: Side, sweep: Sweep) -> Loaded:
    loaded = Loaded()
    for solver in sweep.solvers:
        try:
            workers.load(solver)
            origins = workers.ask(solver, "origins", _ANSWER_SECONDS)
            loaded.versions |= origins["versions"]
            blas = [pool for pool in origins["pools"] if pool["api"] == "blas"]
            loaded.blas |= {(pool["library"].partition(" (")[0], pool["kernel"]) for pool in blas}
            files = [Path(file).resolve() for file in origins["files"] if Path(file).is_absolute()]
            _require_apart(solver, own, other, files)
            loaded.files[solver] = files
        except Fault as fault:
            if fault.candidates is not None:
                loaded.faults[solver] = Fault(Status.SKIPPED, fault.note, fault.candidates)
            elif isinstance(fault, _Borrowed):
                loaded.faults[solver] = fault
    return loaded


class _Borrowed(Fault):
    """The solver loaded, but only with a file of the other side."""


def _require_apart(solver: str, own: Side, other: Side, files: list[Path]) -> None:
    """An editable install or PYTHONPATH makes one side's tree importable from the other."""
    # Where one tree lies inside the other, the inner one owns a file. A side with no lsqbench uses the running one.
    inner = own.tree.is_relative_to(other.tree)
    borrowed = [f for f in files if other.holds(f) and not (inner and own.holds(f)) and not f.is_relative_to(_HARNESS)]
    names = [file.relative_to(other.tree).as_posix() for file in borrowed]
    for name in names:
        if (own.tree / name).exists():
            raise InputError(
                f'solver "{solver}": the {own.name} side would import {name} from the {other.name} '
                "side's tree. Run the gate from the folder that holds that package, or its src folder."
            )
    if names:
        note = f"{names[0]} is only on the {other.name} side"
        if address_of(solver).location in map(_module_name, borrowed):  # the solver itself: it is new, or gone
            raise Fault(Status.SKIPPED, note, [])
        raise _Borrowed(Status.FAILED, f"{NOT_LOADED}{note}")


def _module_name(file: Path) -> str:
    return ".".join(file.relative_to(import_root(file)).with_suffix("").parts).removesuffix(".__init__")


def _find_missing_files(found: Survey, base: Side, new: Side) -> None:
    """git gives the base neither the files that it ignores, nor a submodule's commit that was never fetched."""
    for solver, files in found.loaded[1].files.items():
        own = [file.relative_to(new.tree).as_posix() for file in files if new.holds(file)]
        missing = [name for name in own if not (base.tree / name).exists()]
        for path in (path for path in base.lacking if any(name.startswith(f"{path}/") for name in missing)):
            found.unfair[solver] = (
                f"the base's commit of the submodule {path} is not in this clone. Fetch its history: "
                f"git -C {path} fetch --unshallow"
            )
        for name in git.ignored(new.tree, missing):
            # Without a compiled module, the base may quietly fall back on slower code.
            if solver not in found.loaded[0].files or name.endswith(tuple(EXTENSION_SUFFIXES)):
                found.unfair[solver] = (
                    f"the base lacks {name}, which git ignores. Check out and build the base in a folder, and give "
                    "--base DIR"
                )


def _find_installed_code(found: Survey, base: Side, new: Side) -> None:
    changed = changed_files(base.tree, new.tree)
    modules = {_module_name(new.tree / file): file for file in changed if file.suffix == ".py"}
    names = {file.name for file in modules.values()}
    for solver, files in found.loaded[1].files.items():
        copies = [file for file in files if is_installed(file) and file.name in names]
        installed = set(map(_module_name, copies))
        if stale := sorted(modules[name].as_posix() for name in installed & modules.keys()):
            found.unfair[solver] = f"{stale[0]} changed, but both sides ran its installed copy. {_INSTALLED_ADVICE}"
        elif not any(map(new.holds, files)) and not any(map(base.holds, found.loaded[0].files.get(solver, []))):
            if changed:
                found.same_code[solver] = f"both sides ran the same installed code. {_INSTALLED_ADVICE}"
            else:
                found.remarks.append(f"Both sides ran the same installed code for {solver}; the trees are the same.")
