"""Rows of totals, which would be fitted as if they were observations."""

import math
import re
from collections.abc import Iterator

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.records.errors import InputError
from lsqbench.tables.table import Column, Kind, Table, as_matrix

_TOTAL = re.compile(r"\b((sub|grand)?totals?|sums?|average|avg|mean|count|all|overall)\b", re.IGNORECASE)
_MARGIN = re.compile(r"^\W*(all|overall)\W*$", re.IGNORECASE)
_FEWEST_ROWS = 4  # to add up, where no label says that they do
_END_ROWS, _MOST_COLUMNS = 500, 30  # only these are searched, so a large table costs little
_MOST_LABELS = 10  # that are tried as subtotals
_NOISE = 1e-12  # of a floating-point sum, relative

# Odds against a coincidence.
_CONVINCING = 1000
_LABEL = 100  # the row's label suggests totals, or it lacks one that the others have
_OUTLYING = 10  # a sum of terms of one sign lies beyond them all


def refuse_totals(table: Table) -> None:
    """A row that holds the sums or means of other rows. A label is evidence, but never enough."""
    columns = [each for each in table.columns if each.kind is Kind.NUMBERS and not each.flaw][:_MOST_COLUMNS]
    if not columns or any(each.block is not None for each in table.columns):
        return
    length = len(columns[0].values)
    rows = np.r_[: min(length, _END_ROWS), max(_END_ROWS, length - _END_ROWS) : length]
    cells = as_matrix(columns, rows)
    filled = ~np.isnan(cells).all(axis=1)  # a note below the table is no row of it
    rows, cells = rows[filled], cells[filled]
    if len(rows) < 3:
        return
    with np.errstate(all="ignore"):
        sums, counts = np.transpose([_above(each)[:, np.r_[np.flatnonzero(filled), -1]] for each in columns], (1, 2, 0))
        for index in _summaries(table, rows, cells, sums, counts):
            raise InputError(
                f"{table.name}, {table.place(rows[index])} holds the totals or means of other rows; remove it. "
                "If it is an observation, make it the second row."
            )


def _above(column: Column) -> Matrix:
    """The sum and the count of a column above each of its end rows, and above the end."""
    values = column.values
    head, middle, tail = np.split(values, [_END_ROWS, max(_END_ROWS, len(values) - _END_ROWS)])
    ends = np.r_[head, tail]
    if column.is_complete and len(middle):
        total = column.total - ends.sum(dtype=float)
    else:
        middle = middle[~np.isnan(middle)]
        total = middle.sum(dtype=float)
    steps = np.array([np.where(np.isnan(ends), 0, ends), ~np.isnan(ends)], float)
    above = np.cumsum(np.c_[np.zeros(2), steps], axis=1)
    above[:, _END_ROWS:] += [[total], [len(middle)]]
    return above


def _summaries(table: Table, rows: Vector, cells: Matrix, sums: Matrix, counts: Matrix) -> Iterator[int]:
    named = _labelled(table, rows, _TOTAL)
    blanks = [each.iloc[rows].isna().to_numpy() for each in table.labels]
    at, starts, stops = _spans(named).T
    total, count, stated = sums[stops] - sums[starts], counts[stops] - counts[starts], cells[at]
    places = _last_places(np.nan_to_num(cells))
    finest, noise = places.min(axis=0), _NOISE * (np.nansum(np.abs(cells), axis=0) + np.abs(sums[-1]))
    # The total may be rounded, and its terms may have been rounded after it was taken.
    slack = places[at] / 2 + 0.75 * np.sqrt(count) * finest + noise
    exact = np.abs(stated - total) <= noise
    is_sum = exact | (np.abs(stated - total) <= slack) & (10 * slack < np.abs(stated))
    is_mean = ~is_sum & (np.abs(stated - total / count) <= places[at] / 2 + noise / count)
    is_mean &= (named[at] | (at == 0) | (at >= len(rows) - 3))[:, None]  # inner rows often lie near the mean
    windows = np.where(exact, finest, np.where(is_sum, 2 * slack, places[at])) + noise
    claimed = np.abs(stated) > noise
    agree = (is_sum | is_mean) & claimed
    for span in np.flatnonzero(agree.any(axis=1)):
        index, others = int(at[span]), slice(starts[span], stops[span])
        terms, claims = cells[others], int(claimed[span].sum())
        whole = np.count_nonzero(~named[others]) == np.count_nonzero(~named) - (not named[index])
        if whole and named[index] and agree[span].sum() == claims:
            yield index
        order = sorted(np.flatnonzero(agree[span]), key=lambda column: not exact[span, column])
        odds = list(_odds_of_columns(terms[:, order], stated[span, order], windows[span, order], is_sum[span, order]))
        needed = _CONVINCING * math.comb(claims, len(odds))
        needed *= 1 if whole else 3 * len(terms)  # parts of a table are many, and each is a new chance
        marked = named[index] or any(blank[index] and not blank[others].any() for blank in blanks)
        if marked and (len(odds) > 1 or is_sum[span].any()):  # ordinary rows often hit one mean
            odds.append(_LABEL)
        if len(odds) > 1 and math.prod(odds) >= needed:  # one column alone can follow a pattern of its own
            yield index
    # A pivot table's margin weighs the rows by counts that it does not show, so it can lie anywhere among them.
    outside = (cells[-1] < np.fmin.reduce(cells[:-1])) | (cells[-1] > np.fmax.reduce(cells[:-1]))
    if _labelled(table, rows, _MARGIN)[-1] and not outside.any():
        yield len(rows) - 1


def _labelled(table: Table, rows: Vector, words: re.Pattern[str]) -> Vector:
    found = np.zeros(len(rows), bool)
    for labels in table.labels:
        marks = np.array([bool(words.search(str(label))) for label in labels.iloc[rows]])
        if 2 * marks.sum() <= len(rows):  # what most rows say sets none apart
            found |= marks
    return found


def _spans(named: Vector) -> Matrix:
    """Each row that could be a summary, with the start and the stop of the rows that it would cover."""
    end = len(named)
    spans = {(row, 0, row) for row in range(2, end) if row >= _FEWEST_ROWS or named[row]}
    if end > _FEWEST_ROWS:
        spans.add((0, 1, end))
    for row in np.flatnonzero(named)[:_MOST_LABELS].tolist():
        spans.update((row, start, row) for start in range(row - 1))
        spans.update((row, row + 1, stop) for stop in range(row + 3, end + 1))
        spans.update((row, 0, stop) for stop in range(max(2, row - 4), row))  # below other summaries
    # The second row is never refused, so that there is always a way out.
    return np.array(sorted(span for span in spans if span[0] != 1), int).reshape(-1, 3)


def _odds_of_columns(terms: Matrix, stated: Vector, windows: Vector, is_sum: Vector) -> Iterator[float]:
    """For each column whose sum or mean says something new, about how many other values it could have had.

    A window is the width of the range that counted as a match.
    """
    counted: list[Vector] = []
    for column, value, window, summed in zip(terms.T, stated, windows, is_sum, strict=True):
        parts = np.nan_to_num(column if summed else column - value)
        if not np.isfinite(size := np.linalg.norm(parts)) or not size or _is_pattern(parts / value, summed):
            continue
        # A column that follows from those already counted has to agree when they do.
        known = np.reshape(counted, (-1, len(parts))).T
        novelty = float(np.linalg.norm(parts - known @ np.linalg.lstsq(known, parts)[0]) / size)
        spread = 2.5 * size if summed else 4 * np.median(np.abs(parts))
        unit = _unit(np.nan_to_num(np.append(column, value)))
        follows = novelty < 0.2  # as the readings of a calibration line do
        odds = min(spread * (novelty if follows else 1) / window, (abs(value) if summed else spread) / unit)
        if novelty > 1e-9 and odds > (200 if follows else 2 if summed else 5):
            counted.append(parts / size)
            yield float(odds) * (_OUTLYING if summed and not follows and (parts / value).min() >= 0 else 1)


def _is_pattern(shares: Vector, summed: bool) -> bool:
    if not summed:  # as around the centre point of a designed experiment
        return bool(np.allclose(np.sort(shares), -np.sort(shares)[::-1], rtol=0.01, atol=0))
    second, largest = np.sort(np.abs(shares))[-2:]
    repeats = np.isclose(np.abs(shares), 1, rtol=1e-9).any()  # as in 0, 0, 5, 0, 5
    doubles = abs(largest - 1 / 2) < 0.01 and abs(second - 1 / 4) < 0.01  # as in 1, 1, 2, 4, 8
    return bool(repeats or doubles)


def _unit(cells: Vector) -> float:
    """The largest that all the cells are multiples of: 100 for 100, 200, 300, 400."""
    unit = max(_last_places(cells).min(), _NOISE * np.abs(cells).max())
    return float(unit * max(1, np.gcd.reduce(np.round(cells / unit).astype(np.int64))))


def _last_places(values: Matrix) -> Matrix:
    """0.01 for 3.25 and 1 for a whole number; 0 where there are more than nine decimals."""
    places = np.zeros(values.shape)
    for decimals in range(9, -1, -1):
        places[np.round(values, decimals) == values] = 10.0**-decimals
    return places
