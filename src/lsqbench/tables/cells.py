"""How people write numbers and gaps."""

import re
from collections import Counter
from collections.abc import Iterable

import pandas as pd

GAPS = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", "?", "***")
TRUTHS = {"true": "1", "false": "0"}  # in any case
OTHER_MARK = {".": ",", ",": "."}
SPACERS = " \u00a0\u202f'’"  # group thousands whatever the decimal mark
WITH_UNIT = r"[-+−(]?\s*[$€£¥]\s*[-+]?[\d.,]+\)?|[-+−]?[\d.,\s]*\d\s*[%$€£¥]"
EITHER_WAY = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is a fraction or a thousand


def plain(decimal: str) -> str:
    mark = re.escape(decimal)
    return rf"[-+−]?(?:(?:[0-9]+{mark}?[0-9]*|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?|[iI]nf(?:inity)?)"


def grouped(decimal: str) -> str:
    groups = rf"(?:[{OTHER_MARK[decimal]}{SPACERS}][0-9]{{3}})+"
    return rf"[-+−]?[1-9][0-9]{{0,2}}{groups}(?:{re.escape(decimal)}[0-9]*)?"


_NUMBER = {mark: re.compile(f"{plain(mark)}|{grouped(mark)}") for mark in OTHER_MARK}


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def truths_as_digits(present: pd.Series) -> pd.Series:
    """Where most cells are True or False. Among numbers, such a cell is a stray word."""
    digits = present.astype(str).str.lower().map(TRUTHS)
    return digits.where(digits.notna(), present) if 2 * digits.count() > present.count() else present


def to_float(cell: str, decimal: str) -> float:
    return float(cell.translate(_TRANSLATIONS[decimal]))


_TRANSLATIONS = {
    mark: str.maketrans({mark: ".", "−": "-"} | dict.fromkeys(other + SPACERS)) for mark, other in OTHER_MARK.items()
}


def decimal_votes(cells: Iterable[str]) -> Counter[str]:
    """For each mark, the cells that are numbers only if it is the decimal mark."""
    readings = ([mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)] for cell in cells)
    return Counter(marks[0] for marks in readings if len(marks) == 1)


def numeric_gaps(marks: Iterable[str], decimal: str = ".") -> list[float]:
    """So that the mark -200 also matches a cell written -200,0."""
    return [to_float(mark, decimal if decimal in mark else ".") for mark in marks if is_number(mark)]
