"""The files in which two trees differ."""

import filecmp
import os
from collections.abc import Iterator
from importlib.machinery import all_suffixes
from pathlib import Path


def changed_files(base: Path, new: Path) -> list[Path]:
    """Relative to the trees. Of the files that only one has, just the modules count: the rest may be output."""
    if base == new:
        return []
    before, after = set(source_files(base, new)), set(source_files(new, base))
    edited = [file for file in before & after if not filecmp.cmp(base / file, new / file)]
    return sorted(edited + [file for file in before ^ after if file.name.endswith(tuple(all_suffixes()))])


def source_files(tree: Path, other: Path | None = None) -> Iterator[Path]:
    """Relative to the tree, and without any `other` tree that lies inside it."""
    for name, folders, files in os.walk(tree):
        folder = Path(name)
        folders[:] = [each for each in folders if folder / each != other and holds_source(folder / each)]
        yield from (folder.relative_to(tree) / file for file in files if file != ".git" and (folder / file).is_file())


def holds_source(folder: Path) -> bool:
    is_environment = any(os.path.exists(folder / each) for each in ("pyvenv.cfg", "conda-meta"))  # noqa: PTH110  (never raises)
    return not (is_environment or folder.name.startswith(".") or folder.name in ("__pycache__", "node_modules"))
