"""Where each side's code comes from. Nothing is ever written to the user's checkout."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lsqbench.bench.environments import git
from lsqbench.bench.environments.environment import Environment, interpreter
from lsqbench.bench.workers.workspace import Workspace
from lsqbench.records.errors import InputError
from lsqbench.records.privacy import short_path
from lsqbench.solvers.solver import Solver
from lsqbench.solvers.sources import is_installed

_STANDARD_LIBRARY = Path(os.__file__).resolve().parent


@dataclass(frozen=True)
class Tree:
    name: str
    origin: str  # in the user's words
    root: Path
    environment: Environment
    commit: str | None = None
    is_exported: bool = False  # from git, so without the files that git ignores
    lacking: tuple[str, ...] = ()  # submodules that could not be exported

    def holds(self, file: Path) -> bool:
        """Whether the file is this side's own source, rather than a library installed inside it."""
        if not file.is_relative_to(self.root) or is_installed(file.relative_to(self.root)):
            return False
        return not file.is_relative_to(_STANDARD_LIBRARY)


def make_trees(
    workspace: Workspace, solvers: Sequence[Solver], base: str | None, new: Path | None, base_python: str | None
) -> tuple[Tree, Tree]:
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

    def environment(tree: Path, python: str) -> Environment:
        files = {}
        for solver in solvers:
            if solver.is_file:
                file = Path(os.path.normpath(new_folder / solver.location))
                if not file.is_relative_to(new_tree):
                    raise InputError(f'solver "{solver.name}" lies outside the tree that is gated, so it has no base.')
                files[solver.location] = tree / file.relative_to(new_tree)
        folder = tree / inside if (tree / inside).is_dir() else tree
        variables = {"PYTHONDONTWRITEBYTECODE": "1", "NUMBA_CACHE_DIR": str(workspace.new_path())}
        return Environment("", python, variables, folder, (folder / "src", tree, tree / "src"), files)

    def origin(folder: str | Path | None) -> str:
        return f"the folder {short_path(str(folder))}" if folder else "the working tree"

    python = interpreter(base_python, "--base-python") if base_python else sys.executable
    base_origin = f"{base} ({commit[:10]})" if commit else origin(base or new)
    base_origin += f", under {short_path(base_python)}" if base_python else ""
    base_commit = commit or git.commit_of(base_tree, "HEAD")
    return (
        Tree("base", base_origin, base_tree, environment(base_tree, python), base_commit, bool(commit), tuple(lacking)),
        Tree("new", origin(new), new_tree, environment(new_tree, sys.executable), git.commit_of(new_tree, "HEAD")),
    )
