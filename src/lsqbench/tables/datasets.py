"""From a file or a table to a regression: which columns, which rows, and an account of both."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lsqbench.records.arrays import Vector
from lsqbench.records.dataset import Dataset
from lsqbench.records.errors import InputError, did_you_mean
from lsqbench.records.units import count
from lsqbench.tables.arrays import read_arrays
from lsqbench.tables.nist import is_nist, read_nist
from lsqbench.tables.options import TableOptions
from lsqbench.tables.table import Column, Kind, Table, as_matrix, listed
from lsqbench.tables.text import read_text
from lsqbench.tables.totals import refuse_totals


def read_datasets(path: Path, options: TableOptions, memory: float) -> list[Dataset]:
    """One file, or every NIST file in a folder."""
    if not path.is_dir():
        return [read_dataset(path, options, memory)]
    files = [file for file in sorted(path.iterdir()) if file.is_file() and is_nist(file)]
    if not files:
        raise InputError(f"{path} holds no NIST StRD file. For a table, name the file itself.")
    return [read_dataset(file, options, memory) for file in files]


def read_dataset(path: Path, options: TableOptions, memory: float) -> Dataset:
    _require_file(path)
    if not is_nist(path):
        return dataset_of(read_table(path, options, memory), options)
    if options.columns or options.weights or options.no_intercept or options.target not in ((), ("y",)):
        raise InputError(f"{path.name} is a NIST file, which states its own model; give it no column options.")
    return read_nist(path)


def read_table(path: Path, options: TableOptions, memory: float) -> Table:
    _require_file(path)
    if path.suffix.lower() not in (".npy", ".npz"):
        return read_text(path, options, memory)
    table = read_arrays(path, options, memory)
    refuse_totals(table)
    return table


def _require_file(path: Path) -> None:
    if not path.exists():
        neighbours = [each.name for each in path.parent.glob("*")]
        raise InputError(f"{path}: no such file{did_you_mean(path.name, neighbours)}.")
    if not path.is_file():
        raise InputError(f"{path} is not a regular file.")


def dataset_of(
    table: Table, options: TableOptions, targets: Sequence[Column] = (), weights: Sequence[Column] = ()
) -> Dataset:
    """`targets` and `weights` are columns from outside the table; without them, the options name its own."""
    if not table.columns or not len(table.columns[0].values):
        raise InputError(f"{table.name}: no usable rows under {listed([each.name for each in table.columns])}.")
    if not (targets or options.target):
        raise InputError(f"{table.name}: say which column to predict with --target. {table.choices()}")
    targets = list(targets) or [table.find(name) for name in options.target]
    weights = [table.find(options.weights)] if options.weights else list(weights)
    others = [each for each in table.columns if each not in targets + weights]
    features = [table.find(name) for name in options.columns] or [c for c in others if c.kind is Kind.NUMBERS]
    used = features + targets + weights
    for column, uses in Counter(used).items():
        table.require_numbers(column)
        if uses > 1 and not (uses == 2 and column in weights and column in features):
            raise InputError(f'{table.name}: column "{column.name}" is named twice among target, columns and weights.')
    left_out = [f"{c.name} ({c.kind})" for c in others if c.kind is not Kind.NUMBERS and not options.columns]
    if not features:
        empty = any(each.kind is Kind.EMPTY and each.header for each in others)
        cause = "no usable rows" if empty else "no numeric column is left to be a feature"
        raise InputError(f"{table.name}: {cause}. Left out: {listed(left_out)}.")

    rows, dropped = _usable_rows(table, list(dict.fromkeys(used)), weights)
    Y = as_matrix(targets, rows)
    remarks = [f"{table.name}: {count(len(Y), 'row')} used, {count(len(features), 'feature')}"]
    remarks[0] += f" ({', '.join(table.remarks)})." if table.remarks else "."
    remarks += dropped + [f"Left out: {listed(left_out)}."] * bool(left_out)
    if not options.columns:
        remarks += [f'"{each.name}" {each.doubt}, and is used as a feature.' for each in features if each.doubt]
    return Dataset(
        table.name,
        as_matrix(features, rows, leading_ones=not options.no_intercept),
        Y[:, 0] if len(targets) == 1 else np.ascontiguousarray(Y),
        not options.no_intercept,
        as_matrix(weights, rows)[:, 0] if weights else None,
        _distinct_names(features),
        _distinct_names(targets),
        remarks=tuple(remarks),
    )


def _usable_rows(table: Table, used: list[Column], weights: list[Column]) -> tuple[Vector | None, list[str]]:
    """None stands for all of them."""
    keep, blamed, remarks = np.ones(len(used[0].values), bool), [], []
    for column in used:
        if not column.is_complete and (gaps := np.isnan(column.values)).any():
            keep &= ~gaps
            blamed.append(f"{column.name} ({gaps.sum():,})")
    if blamed:
        remarks.append(f"{count(int((~keep).sum()), 'row')} dropped for gaps in {listed(blamed)}.")
    for column in weights:
        for row in np.flatnonzero(column.values < 0)[:1]:
            cell = f'column "{column.name}", {table.place(row)}'
            raise InputError(f"{table.name}, {cell}: the weight {column.values[row]:g} is negative.")
        if weightless := int((keep & (column.values == 0)).sum()):
            keep &= column.values != 0
            remarks.append(f"{count(weightless, 'row')} dropped for a zero weight in {column.name}.")
    if not keep.any():
        raise InputError(f"{table.name}: no usable rows. {' '.join(remarks)}")
    return None if keep.all() else np.flatnonzero(keep), remarks


def _distinct_names(columns: list[Column]) -> tuple[str, ...]:
    uses = Counter(["intercept", *(each.name for each in columns)])
    return tuple(f"{c.name} (column {c.number})" if uses[c.name] > 1 else c.name for c in columns)
