"""How a column of a table becomes features, so that new rows can be given the same ones."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Coding:
    """With nothing but a name, the column is numbers as they are."""

    name: str
    levels: tuple[str, ...] = ()  # each gets an indicator
    has_baseline: bool = False  # but for the first
    date_format: str | None = None  # a date becomes days; empty where it was never text
    unit: str = ""  # a percent or currency sign
    indices: tuple[int, ...] = ()  # of the columns of a sparse matrix, as its file counts them
    width: int = 0  # the last index in that matrix, used or not

    @property
    def takes_numbers(self) -> bool:
        """Rather than levels or dates."""
        return not self.levels and self.date_format is None

    @property
    def features(self) -> list[str]:
        if self.levels:
            return [f"{self.name}[{level}]" for level in self.levels[self.has_baseline :]]
        return [f"x{index}" for index in self.indices] or [self.name]
