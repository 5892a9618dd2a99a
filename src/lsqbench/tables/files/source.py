"""The bytes of a data file, unpacked if it is compressed."""

import bz2
import gzip
import importlib
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from lsqbench.records.arrays import Vector
from lsqbench.records.errors import InputError
from lsqbench.tables.table import listed, require_room

_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": lambda file: _only_member(zipfile.ZipFile(file)),
}  # fmt: skip
_CHUNK_BYTES = 2**25
_COPIES = 3  # that reading text takes, at the very least


@dataclass(frozen=True)
class Source:
    path: Path
    unpacked: bytes | None = None

    @classmethod
    def of(cls, path: Path, memory: float) -> "Source":
        if (unpack := _UNPACKERS.get(path.suffix.lower())) is None:
            return cls(path)
        content, packed = io.BytesIO(), path.stat().st_size
        try:
            with path.open("rb") as file, unpack(file) as stream:
                while content.write(stream.read(_CHUNK_BYTES)):
                    # At the rate so far, so that the refusal comes long before the limit is reached.
                    whole = content.tell() * (packed / file.tell() if content.tell() >= _CHUNK_BYTES else 1)
                    require_room(f"{path.name}, unpacked", _COPIES * whole, memory)
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError) as error:
            raise InputError(f"{path.name} cannot be unpacked: {error}.") from None
        return cls(path, content.getvalue())

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def suffix(self) -> str:
        return (self.path if self.unpacked is None else Path(self.path.stem)).suffix.lower()

    @property
    def nbytes(self) -> int:
        return self.path.stat().st_size if self.unpacked is None else len(self.unpacked)

    def open(self) -> IO[bytes]:
        return self.path.open("rb") if self.unpacked is None else io.BytesIO(self.unpacked)

    def open_text(self, encoding: str) -> io.TextIOWrapper:
        return io.TextIOWrapper(self.open(), encoding)

    def for_a_library(self) -> Any:
        """They read a path the faster."""
        return self.path.resolve() if self.unpacked is None else self.open()


def _only_member(archive: zipfile.ZipFile) -> IO[bytes]:
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if len(names) != 1:
        raise zipfile.BadZipFile(f"it must hold one file, and holds {listed(names, 5)}")
    return archive.open(names[0])


@dataclass(frozen=True)
class Draw:
    """The rows that are enough, of a file that is too large to be read whole."""

    rows: int
    seed: int

    def among(self, total: int) -> Vector:
        return np.sort(np.random.default_rng(self.seed).choice(total, min(self.rows, total), replace=False))


def library(module: str, needed_for: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        advice = 'in the lsqbench folder, run pip install ".[formats]"'
        raise InputError(f"{needed_for} needs {module.partition('.')[0]}, which is not installed: {advice}") from None


@contextmanager
def reading(name: str, kind: str, *errors: type[Exception]) -> Iterator[None]:
    """For a library's complaints about a file."""
    complaints: tuple[type[Exception], ...] = (ValueError, OverflowError, EOFError, *errors)
    try:
        yield
    except InputError:
        raise
    except complaints as error:
        raise InputError(f"{name} cannot be read as {kind}: {str(error).strip().rstrip('.')}.") from None
