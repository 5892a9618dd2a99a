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

from lsqbench.bench.sources import is_installed
from lsqbench.bench.timing.crew import Crew
from lsqbench.bench.timing.process import Fault, Site
from lsqbench.bench.timing.workshop import Workshop
from lsqbench.errors import InputError
from lsqbench.solvers.registry import address_of

_STANDARD_LIBRARY = Path(os.__file__).resolve().parent


@dataclass(frozen=True)
class Side:
    name: str
    tree: Path
    site: Site
    commit: str | None = None

    def holds(self, file: Path) -> bool:
        """Whether the file is this side's own source, rather than a library installed inside it."""
        if not file.is_relative_to(self.tree) or is_installed(file.relative_to(self.tree)):
            return False
        return not file.is_relative_to(_STANDARD_LIBRARY)


def make_sides(
    workshop: Workshop, solvers: tuple[str, ...], base: str | None, new: Path | None, base_python: str | None
) -> tuple[Side, Side]:
    """Without `base`, both sides are the new tree."""
    if new is not None and not new.is_dir():
        raise InputError(f"--new: {new} is not a folder.")
    new_folder = (new or Path.cwd()).resolve()
    commit = None
    if base is None or Path(base).is_dir():
        if base and _git(new_folder, "rev-parse", "--verify", "--quiet", f"refs/heads/{base}"):
            raise InputError(f'--base "{base}" is both a folder and a branch; write ./{base} or heads/{base}.')
        new_tree, base_tree = new_folder, Path(base).resolve() if base else new_folder
    else:
        commit, new_tree = _resolve(base, new_folder)
        base_tree = _export(commit, new_tree, workshop)
    # Paths are as the user typed them: from here, which may be a subfolder of the tree.
    inside = new_folder.relative_to(new_tree)

    def side(name: str, tree: Path, python: str, commit: str | None) -> Side:
        files = {}
        for solver in solvers:
            if (address := address_of(solver)).is_file:
                file = Path(os.path.normpath(new_folder / address.location))
                if not file.is_relative_to(new_tree):
                    raise InputError(f'solver "{solver}" lies outside the tree that is gated, so it has no base.')
                files[solver] = tree / file.relative_to(new_tree)
        folder = tree / inside if (tree / inside).is_dir() else tree
        variables = {"PYTHONDONTWRITEBYTECODE": "1", "NUMBA_CACHE_DIR": str(workshop.new_path())}
        commit = commit or _git(tree, "rev-parse", "--verify", "--quiet", "HEAD")
        return Side(name, tree, Site(folder, (folder / "src", tree, tree / "src"), python, variables, files), commit)

    python = _interpreter(base_python) if base_python else sys.executable
    return side("base", base_tree, python, commit), side("new", new_tree, sys.executable, None)


@contextmanager
def started(
    workshop: Workshop, sides: tuple[Side, Side], solvers: Sequence[str], threads: int, timeout: float
) -> Iterator[list[Crew]]:
    """Fresh workers for both sides, which import their solvers at the same time."""

    def load(crew: Crew) -> None:
        for solver in solvers:
            with suppress(Fault):  # whoever uses the solver meets the fault again
                crew.load(solver)

    base, new = (Crew(workshop, side.site, threads, timeout) for side in sides)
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


def _resolve(ref: str, folder: Path) -> tuple[str, Path]:
    top = _git(folder, "rev-parse", "--show-toplevel")
    if not top:
        raise InputError(f'--base "{ref}" is not a folder, and cannot be a git ref: this is no git checkout.')
    if commit := _git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}"):
        return commit, Path(top).resolve()
    if _git(folder, "rev-parse", "--is-shallow-repository") == "true":
        raise InputError(
            f'--base "{ref}" is not in this shallow clone. Run: git fetch --unshallow origin '
            "'+refs/heads/*:refs/remotes/origin/*', or in GitHub Actions give actions/checkout fetch-depth: 0."
        )
    remote = _git(folder, "rev-parse", "--verify", "--quiet", f"refs/remotes/origin/{ref}")
    hint = f' (did you mean "origin/{ref}"?)' if remote else ""
    raise InputError(f'--base "{ref}" is neither a folder nor a git ref{hint}.')


def _export(commit: str, repository: Path, workshop: Workshop) -> Path:
    """Through an index of its own: unlike `git archive` it leaves no file out, and unlike a worktree no trace."""
    tree, index = workshop.new_path(), {"GIT_INDEX_FILE": str(workshop.new_path())}
    tree.mkdir()
    for step in (("read-tree", commit), ("checkout-index", "--all", f"--prefix={tree.as_posix()}/")):
        if _git(repository, "-c", "core.sparseCheckout=false", *step, variables=index) is None:
            raise InputError(f"git could not read the files of {commit[:10]}; is the clone complete?")
    return tree


def _git(folder: Path, *arguments: str, variables: dict[str, str] | None = None) -> str | None:
    if not shutil.which("git"):
        return None
    done = subprocess.run(["git", *arguments], cwd=folder, env=os.environ | (variables or {}), capture_output=True)
    return None if done.returncode else os.fsdecode(done.stdout).strip()
