"""Where a run and its report go, so that none is overwritten."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

from lsqbench.records.errors import InputError


@dataclass(frozen=True)
class Destination:
    results: Path
    reports: Path
    numbered_from: str | None = None  # the default name, where a free number was chosen for it

    @classmethod
    def choose(cls, default: str, name: str | None, out: Path | None, resume: bool = False) -> "Destination":
        """Without `name` or `out`, runs are numbered: quick, quick-2, ... and the last is resumed."""
        if out is not None:
            return cls(out, out)
        numbered_from = None if name is not None or resume else default
        if name is None:
            names = (default if number == 1 else f"{default}-{number}" for number in count(1))
            taken = list(takewhile(lambda each: os.path.lexists(Path("results", each)), names))
            name = default if not taken else taken[-1] if resume else f"{default}-{len(taken) + 1}"
        if Path(name).name != name or name in ("", ".."):
            raise InputError(f'--name "{name}" must be a plain name; use --out for a folder.')
        return cls(Path("results", name), Path("reports", name), numbered_from)

    @contextmanager
    def claimed(self) -> Iterator["Destination"]:
        """This one or, where another run has just taken its number, the next. Left unused, it is given back."""
        if self.numbered_from is None:
            yield self
            return
        own, made = self, [folder for folder in [self.results.parent] if not folder.exists()]
        while True:
            own.results.parent.mkdir(exist_ok=True)
            with suppress(FileExistsError):
                own.results.mkdir()
                break
            own = self.choose(self.numbered_from, None, None)
        try:
            yield own
        finally:
            with suppress(OSError):  # only an empty folder can be removed
                for folder in [own.results, *made]:
                    folder.rmdir()
