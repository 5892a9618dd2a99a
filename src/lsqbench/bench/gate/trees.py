"""Where each side's code comes from. Nothing is ever written to the user's checkout."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from lsqbench.bench.environments import git
from lsqbench.bench.sweeps.sweep import Sweep
from lsqbench.bench.workers.group import Workers
from lsqbench.bench.workers.process import Fault, Site
from lsqbench.bench.workers.workspace import Workspace
from lsqbench.records.errors import InputError
from lsqbench.records.privacy import short_path
from lsqbench.solvers.registry import address_of
from lsqbench.solvers.sources import is_installed

_STANDARD_LIBRARY = Path(os.__file__).resolve().parent


@dataclass(frozen=True)
class Side:
    name: str
    origin: str  # in the user's words
    tree: Path
    site: Site
    commit: str | None = None
    is_exported: bool = False  # from git, so without the files that git ignores
    lacking: tuple[str, ...] = ()  # submodules that could not be exported

    def holds(self, file: Path) -> bool:
        """Whether the file is this side's own source, rather than a library installed inside it."""
        if not file.is_relative_to(self.tree) or is_installed(file.relative_to(self.tree)):
            return False
        return not file.is_relative_to(_STANDARD_LIBRARY)


def make_sides(
    workspace: Workspace, sweep: Sweep, base: str | None, new: Path | None, base_python: str | None
) -> tuple[Side, Side]:
    """Without `base`, both sides are the new tree."""
    if new is not None and not new.is_dir():
        raise InputError(f"--new: {new} is not a folder.")
    new_folder = (new or Path.cwd()).resolve()
    commit, lacking = None, []
    if base is None or Path(base).is_dir():
        if base and git.commit_of(new_folder, f"refs/heads/{base}"):
            raise InputError(f'--base "{base}" is both a folder and a branch; write ./{base} or heads/{base}.')
        new_tree, base_tree = new_folder, Path(base).resolve() if base else new_folder
    else:
        (commit, new_tree), base_tree = git.resolve(base, new_folder), workspace.new_path()
        lacking = git.export(commit, new_tree, base_tree)
    # Paths are as the user typed them: from here, which may be a subfolder of the tree.
    inside = new_folder.relative_to(new_tree)

    def site(tree: Path, python: str) -> Site:
        files = {}
        for solver in sweep.solvers:
            if (address := address_of(sweep.located(solver))).is_file:
                file = Path(os.path.normpath(new_folder / address.location))
                if not file.is_relative_to(new_tree):
                    raise InputError(f'solver "{solver}" lies outside the tree that is gated, so it has no base.')
                files[solver] = tree / file.relative_to(new_tree)
        folder = tree / inside if (tree / inside).is_dir() else tree
        variables = {"PYTHONDONTWRITEBYTECODE": "1", "NUMBA_CACHE_DIR": str(workspace.new_path())}
        return Site(folder, (folder / "src", tree, tree / "src"), python, variables, files)

    def origin(folder: str | Path | None) -> str:
        return f"the folder {short_path(str(folder))}" if folder else "the working tree"

    python = _interpreter(base_python) if base_python else sys.executable
    base_origin = f"{base} ({commit[:10]})" if commit else origin(base or new)
    base_origin += f", under {short_path(base_python)}" if base_python else ""
    base_commit = commit or git.commit_of(base_tree, "HEAD")
    return (
        Side("base", base_origin, base_tree, site(base_tree, python), base_commit, bool(commit), tuple(lacking)),
        Side("new", origin(new), new_tree, site(new_tree, sys.executable), git.commit_of(new_tree, "HEAD")),
    )


@contextmanager
def started(
    workspace: Workspace, sides: tuple[Side, Side], solvers: Sequence[str], threads: int, timeout: float
) -> Iterator[list[Workers]]:
    """Fresh workers for both sides, which import their solvers at the same time."""

    def load(workers: Workers) -> None:
        for solver in solvers:
            with suppress(Fault):  # whoever uses the solver meets the fault again
                workers.load(solver)

    base, new = (Workers(workspace, side.site, threads, timeout) for side in sides)
    with ThreadPoolExecutor(1) as helper, base, new:
        loading = helper.submit(load, base)
        load(new)
        loading.result()
        yield [base, new]


def _interpreter(name: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise InputError(f"--base-python: there is no program {name}.")
    check = [found, "-c", "import sys, numpy; sys.exit(sys.version_info < (3, 11))"]
    if subprocess.run(check, capture_output=True, stdin=subprocess.DEVNULL).returncode:
        raise InputError(f"--base-python: {name} must be Python 3.11 or later, with numpy installed.")
    return str(Path(found).absolute())  # not resolved: a virtual environment's python is a link
