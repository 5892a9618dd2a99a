"""Tables on disk. One row is one line, so a write that was cut short spoils only the last."""

import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lsqbench.records.errors import InputError
from lsqbench.records.text import one_line
from lsqbench.tables.precision import NEAREST_DOUBLE

_FORMULA_START = re.compile(r"^(?=[=+\-@'])")


def as_lines(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    if isinstance(value, str):  # the apostrophe keeps a spreadsheet from running it as a formula
        return _FORMULA_START.sub("'", one_line(value))
    return "" if value is None or pd.isna(value) else value


def append_rows(path: Path, columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """All of the rows, or none where the disk is full."""
    length = path.stat().st_size if path.exists() else 0
    lines = as_lines([*[columns] * (length == 0), *rows])
    try:
        with path.open("ab") as file:
            file.write(lines)
    except OSError as error:
        os.truncate(path, length)
        raise OSError(error.errno, error.strerror, str(path)) from None


def drop_torn_line(path: Path) -> None:
    with path.open("r+b") as file:
        file.truncate(file.read().rfind(b"\n") + 1)


def write_table(path: Path, table: pd.DataFrame) -> None:
    replace_file(path, as_lines([table.columns, *table.itertuples(index=False)]))


def replace_file(path: Path, content: bytes) -> None:
    """All or nothing, even on a full disk."""
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_rows(
    path: Path,
    columns: Sequence[str],
    text_columns: Sequence[str],
    migrate: Callable[[pd.DataFrame], pd.DataFrame] | None = None,
) -> pd.DataFrame:
    content = path.read_bytes()
    whole_lines = content[: content.rfind(b"\n") + 1] or as_lines([columns])
    try:
        table = pd.read_csv(
            io.BytesIO(whole_lines),
            dtype=dict.fromkeys(text_columns, str),
            keep_default_na=False,
            na_values={name: [""] for name in columns if name not in text_columns},
            low_memory=False,
            **NEAREST_DOUBLE,
        )
    except ValueError as error:
        raise InputError(f"{path} is damaged: {one_line(str(error))}") from None
    table = migrate(table) if migrate else table
    if missing := [name for name in columns if name not in table]:
        raise InputError(f"{path} is damaged or is not from lsqbench: it has no column {missing[0]}.")
    for name in columns:
        if name in text_columns:
            table[name] = table[name].fillna("").str.removeprefix("'")
        elif table[name].dtype != bool:
            numbers = pd.to_numeric(table[name], errors="coerce")
            reject(path, table[name], numbers.isna() & table[name].notna())
            table[name] = numbers
    return table[list(columns)]


def reject(path: Path, column: pd.Series, bad: pd.Series) -> None:
    for row in np.flatnonzero(bad)[:1]:
        cell = "" if pd.isna(column.iloc[row]) else column.iloc[row]
        raise InputError(f'{path} is damaged: line {row + 2} has "{cell}" for {column.name}.')
