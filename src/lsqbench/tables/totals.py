"""Rows of totals, which would be fitted as if they were observations."""

import math
import re
from collections.abc import Iterator

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.records.errors import InputError
from lsqbench.tables.table import Kind, Table, as_matrix

_LABEL = re.compile(r"(grand )?totals?:?|sum|average|mean", re.IGNORECASE)
_FEWEST_ROWS = 4
_END_ROWS, _MOST_COLUMNS = 500, 30  # only these are searched, so a large table costs one sum a column
_NOISE = 1e-12  # of a floating-point sum, relative

# Odds against a coincidence.
_CONVINCING = 1000
_NO_LABEL = 100  # the row lacks a label that all the others have
_OUTLYING = 10  # a sum of terms of one sign lies beyond them all


def refuse_totals(table: Table) -> None:
    """A row that sums the rows above it, a first row that sums the rest, or a last row labelled a total or a mean."""
    columns = [each for each in table.columns if each.kind is Kind.NUMBERS and not each.flaw][:_MOST_COLUMNS]
    if not columns:
        return
    length = len(columns[0].values)
    rows = np.r_[: min(length, _END_ROWS), max(_END_ROWS, length - _END_ROWS) : length]
    cells = as_matrix(columns, rows)
    filled = ~np.isnan(cells).all(axis=1)  # a note below the table is no row of it
    rows, cells = rows[filled], cells[filled]
    if not len(rows):
        return
    for labels in table.labels:
        label = labels.iloc[rows[-1]]
        if isinstance(label, str) and _LABEL.fullmatch(label.strip()) and labels.eq(label).sum() == 1:
            raise InputError(f'{table.name}, {table.place(rows[-1])}: "{label}" marks a row of totals; remove it.')
    with np.errstate(all="ignore"):
        between = np.array([np.nansum(each.values[_END_ROWS:-_END_ROWS], dtype=float) for each in columns])
        for row in _rows_of_sums(table, rows, cells, between):
            raise InputError(
                f"{table.name}, {table.place(row)} holds the totals of the rows {'above' if row > rows[0] else 'below'}"
                "; remove it. If it is an observation, make it the second row."
            )


def _rows_of_sums(table: Table, rows: Vector, cells: Matrix, between: Vector) -> Iterator[int]:
    """`cells` are those of `rows`, from both ends of the table; `between` sums the others."""
    if len(rows) <= _FEWEST_ROWS:
        return
    terms = np.nan_to_num(cells)
    sums = terms.cumsum(axis=0) - terms + np.outer(rows >= _END_ROWS, between)
    sums[0] = terms[1:].sum(axis=0) + between
    counts = np.r_[rows[-1], rows[1:]][:, None]
    places = _last_places(terms)
    noise = _NOISE * (np.abs(terms).sum(axis=0) + np.abs(between))
    # The total may be rounded, and its terms may have been rounded after it was taken.
    slack = places / 2 + 0.75 * np.sqrt(counts) * places.min(axis=0) + noise
    misses = np.abs(cells - sums)
    exact = misses <= noise
    close = (exact | (misses <= slack) & (10 * slack < np.abs(cells))) & (np.abs(cells) > noise)
    close[1:_FEWEST_ROWS] = False
    for index in np.flatnonzero(close.any(axis=1)).tolist():
        others = np.r_[:index] if index else np.r_[1 : len(rows)]
        agree = np.flatnonzero(close[index])
        agree = agree[np.argsort(~exact[index, agree], kind="stable")]
        claims = int(np.count_nonzero(terms[index]))
        windows = np.where(exact[index], places.min(axis=0) * (len(agree) < claims), 2 * slack[index])
        odds = list(_odds_of_columns(terms[np.ix_(others, agree)], cells[index, agree], windows[agree]))
        needed = _CONVINCING * math.comb(claims, len(odds))
        needed *= 3 * index if 0 < index < len(rows) - 1 else 1  # inner rows are many, and each is a new chance
        if odds and any(_lacks_label(each.iloc[rows].isna().to_numpy(), index, others) for each in table.labels):
            odds.append(_NO_LABEL)
        if len(odds) > 1 and math.prod(odds) >= needed:  # one column alone can follow a pattern of its own
            yield int(rows[index])


def _lacks_label(blank: Vector, index: int, others: Vector) -> bool:
    return bool(blank[index] and not blank[others].any())


def _odds_of_columns(terms: Matrix, totals: Vector, windows: Vector) -> Iterator[float]:
    """For each column whose total says something new, about how many other values it could have had.

    A window is the width of the range that counted as a match, or 0 for an exact match in a row where all agree.
    """
    counted: list[Vector] = []
    for column, total, window in zip(terms.T, totals, windows, strict=True):
        shares = column / total
        second, largest = np.sort(np.abs(shares))[-2:]
        repeats = np.isclose(np.abs(shares), 1, rtol=1e-9).any()  # as in 0, 0, 5, 0, 5
        doubles = abs(largest - 1 / 2) < 0.01 and abs(second - 1 / 4) < 0.01  # as in 1, 1, 2, 4, 8
        if repeats or doubles:
            continue
        # A column that follows from those already counted has to add up when they do.
        known = np.reshape(counted, (-1, len(shares))).T
        novelty = float(np.linalg.norm(shares - known @ np.linalg.lstsq(known, shares)[0]))
        values = min(_steps(column, total), 2.5 * novelty * abs(total) / window if window else np.inf)
        if novelty > 1e-9 and values > (5 if window else 1):
            counted.append(shares)
            yield float(values) * (_OUTLYING if shares.min() >= 0 else 1)


def _steps(column: Vector, total: float) -> float:
    """The total in the largest unit that all the cells are multiples of: 10 for 100, 200, 300, 400."""
    cells = np.append(column, total)
    unit = max(_last_places(cells).min(), _NOISE * np.abs(cells).max())
    return abs(total) / unit / max(1, np.gcd.reduce(np.round(cells / unit).astype(np.int64)))


def _last_places(values: Matrix) -> Matrix:
    """0.01 for 3.25 and 1 for a whole number; 0 where there are more than nine decimals."""
    places = np.zeros(values.shape)
    for decimals in range(9, -1, -1):
        places[np.round(values, decimals) == values] = 10.0**-decimals
    return places
