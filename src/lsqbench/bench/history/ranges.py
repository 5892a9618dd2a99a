"""From a range as git writes it to its first-parent commits."""

from pathlib import Path

from lsqbench.bench.environments import git
from lsqbench.records.commit import Commit
from lsqbench.records.errors import InputError
from lsqbench.records.text import one_line


def commits_in(text: str, folder: Path) -> list[Commit]:
    """The oldest first. That one is only the baseline: the parent of the first commit in the range."""
    if "..." in text or not text.strip():
        raise InputError(f'the range "{text}" must be OLD..NEW, OLD.. for up to HEAD, or one ref for all its history.')
    names = [each or "HEAD" for each in text.split("..", 1)]
    *old, new = (git.resolve(name, folder, "the range's end", "is not a git ref") for name in names)
    line = _first_parents(new, folder)
    if old:
        number = int(git.git(folder, "rev-list", "--first-parent", "--count", new, f"^{old[0]}", "--"))
        line = line[-1 - number :]
    if len(line) < 2:
        hint = git.UNSHALLOW if git.is_shallow(folder) else "Write the older end first, as in v1.0..main."
        raise InputError(f'the range "{text}" has no two commits to compare. {hint}')
    return line


def joined(saved: list[Commit], asked: list[Commit], folder: Path) -> list[Commit]:
    """A saved history grows at either end, and never shrinks."""
    if not saved:
        return asked
    line = _first_parents(asked[-1].id, folder)
    places = {commit.id: place for place, commit in enumerate(line)}
    if not all(commit.id in places for commit in saved):
        raise InputError(
            f"the saved history ends at {saved[-1].short}, which does not lead to the end of this range; "
            "was the branch rewritten? Choose another --out or --name."
        )
    return line[min(places[saved[0].id], places[asked[0].id]) :]


def _first_parents(tip: str, folder: Path) -> list[Commit]:
    log = git.git(folder, "rev-list", "--first-parent", "--reverse", "--encoding=UTF-8", "--format=%x00%s", tip, "--")
    entries = (entry.partition("\n\0") for entry in f"\n{log}".split("\ncommit ")[1:])
    return [Commit(name, one_line(subject)) for name, _, subject in entries]
