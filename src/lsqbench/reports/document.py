"""A report as plain blocks of text, which each format renders and escapes in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    text: str
    strong: bool = False


@dataclass(frozen=True)
class Bullets:
    items: list[str]


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]
    numeric: range = range(0)  # these columns are aligned right, and never wrapped


@dataclass(frozen=True)
class Picture:
    file: str
    png: bytes
    caption: str


@dataclass(frozen=True)
class Code:
    text: str


Block = Heading | Text | Bullets | Table | Picture | Code


def section(title: str, blocks: Sequence[Block | None]) -> list[Block]:
    """Nothing at all where there is nothing to show."""
    content = [block for block in blocks if block is not None]
    return [Heading(title), *content] if content else []


def capped(table: Table, most: int, where: str = "summary.csv") -> list[Block]:
    if len(table.rows) <= most:
        return [table] if table.rows else []
    rest = Text(f"{len(table.rows) - most:,} more rows are left out here; see {where}.")
    return [Table(table.header, table.rows[:most], table.numeric), rest]


def spread_over(items: Sequence[T], most: int) -> list[T]:
    """At most so many, evenly spaced, with the first and the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(index * (len(items) - 1) / (most - 1))] for index in range(most)]


def joined(words: Sequence[str], most: int | None = None) -> str:
    if most and len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
