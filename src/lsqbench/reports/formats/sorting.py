"""The order of a table's rows by each column, so that the page's script need not read a number."""

import re
from itertools import count

from lsqbench.records import units
from lsqbench.reports.document import Table

LAST = -1  # a cell with no value comes last in either direction
_NUMBER = re.compile(r"(?<![\w.])(-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?)(?: (\w+))?")
_SIZES = {name: size for size, name in (*units.TIMES, *units.SIZES)}

Key = tuple[str | float, ...]


def places(table: Table) -> list[tuple[int, ...]]:
    """For each row, its place by each column."""
    columns = []
    for index, cells in enumerate(zip(*table.rows, strict=True)):
        keys = [_key(cell, index in table.numeric) for cell in cells]
        place = dict(zip(sorted(set(filter(None, keys))), count()))
        columns.append([place.get(key, LAST) for key in keys])
    return list(zip(*columns, strict=True))


def _key(cell: str, is_numeric: bool) -> Key:
    """Text and values in turn, so that 9 ms comes before 10 ms, and that before 1 s."""
    first, *rest = _NUMBER.split(cell.lower() if not is_numeric else cell)
    key: list[str | float] = [first]
    for number, unit, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        key += [float(number.replace(",", "")) * _SIZES.get(unit, 1), text]
    return tuple(key[1:2] if is_numeric else key * bool(cell))
