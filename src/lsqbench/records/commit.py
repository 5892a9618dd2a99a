"""A commit of the user's repository."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Commit:
    id: str
    subject: str

    @property
    def short(self) -> str:
        return self.id[:10]
