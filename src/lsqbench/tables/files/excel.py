"""Workbooks, through python-calamine. The header is found as in a text file."""

import csv
import io
import re
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lsqbench.records.errors import InputError, did_you_mean
from lsqbench.tables.cells import GAPS
from lsqbench.tables.files.layout import find_layout
from lsqbench.tables.files.source import Source, library, reading
from lsqbench.tables.frames import table_of_frame
from lsqbench.tables.options import TableOptions
from lsqbench.tables.table import Kind, Table, listed, require_room

_SAMPLE_ROWS = 200
_BYTES_PER_CELL, _COPIES = 100, 4  # a Python object, and calamine's own; of the unpacked XML
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def read_excel(source: Source, options: TableOptions, memory: float) -> Table:
    calamine = library("python_calamine", f"{source.name}, a workbook,")
    with reading(source.name, "a workbook", calamine.CalamineError, zipfile.BadZipFile), source.open() as file:
        require_room(source.name, _bytes_needed(source), memory)
        book = calamine.CalamineWorkbook.from_filelike(file)
        sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
        visible = [each.name for each in sheets if each.visible == calamine.SheetVisibleEnum.Visible]
        names = [_named(source.name, options.sheet, [each.name for each in sheets])] if options.sheet else visible
        knows_merges = source.suffix != ".ods"
        loaded = (book.get_sheet_by_name(name, load_merged_cells=knows_merges) for name in names)
        if (sheet := next((each for each in loaded if each.start), None)) is None:
            raise InputError(f"{source.name}: no usable rows; there is nothing in {listed(names)}.")
        table = _table(source.name, _rows_of(sheet, sheet.merged_cell_ranges if knows_merges else []), options)
    return replace(
        table, sheet=sheet.name, remarks=(f'sheet "{sheet.name}" of {len(sheets)}',) * (len(sheets) > 1) + table.remarks
    )


def _bytes_needed(source: Source) -> float:
    """calamine makes room for every cell up to the last that is used, however far off it lies."""
    if not zipfile.is_zipfile(source.for_a_library()):
        return 10.0 * source.nbytes
    with zipfile.ZipFile(source.for_a_library()) as archive:
        needed = float(_COPIES * max(each.file_size for each in archive.infolist()))
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            if last := _LAST_CELL.search(archive.open(name).read(4096)):
                width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last[1])))
                needed = max(needed, _BYTES_PER_CELL * width * int(last[2]))
    return needed


def _named(file: str, wanted: str, names: list[str]) -> str:
    """By name, then regardless of case and outer spaces, then by number."""
    alike = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    numbered = [name for number, name in enumerate(names, 1) if str(number) == wanted.strip()]
    if found := [wanted] * (wanted in names) or alike or numbered:
        return found[0]
    raise InputError(f'{file}: no sheet "{wanted}"{did_you_mean(wanted, names)}. Its sheets: {listed(names)}.')


def _rows_of(sheet: Any, merges: list[Any]) -> list[list[Any]]:
    """From the sheet's first row. A cell that is merged down a column belongs to each of those rows."""
    rows: list[list[Any]] = [[]] * sheet.start[0] + sheet.to_python()
    for (top, left), (bottom, right) in merges:
        if left == right and top < len(rows) and 0 <= (column := left - sheet.start[1]) < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]
    return rows


def _table(name: str, rows: list[list[Any]], options: TableOptions) -> Table:
    lines = [_as_line(row) for row in rows[:_SAMPLE_ROWS]]
    layout = find_layout(name, lines, replace(options, delimiter="tab", decimal="."))
    width, skipped = len(rows[-1]), layout.skipped_lines
    cells = np.array(rows[skipped:], object).reshape(-1, width)
    names = layout.names + [""] * (width - len(layout.names))
    frame = pd.DataFrame(cells, columns=names).infer_objects()
    is_blank = np.array([row[0] == "" and row.count("") == width for row in rows[skipped:]], bool)
    frame, numbers = frame[~is_blank], np.flatnonzero(~is_blank) + skipped + 1
    table = table_of_frame(frame, options, bool(layout.names), lambda row: f"row {numbers[row]}", GAPS)
    last = max((number for number, header in enumerate(layout.names, 1) if header), default=width)
    # Sums and notes often stand beside a table, under no name.
    columns = [
        replace(c, kind=Kind.BESIDE) if c.number > last and c.kind is not Kind.EMPTY else c for c in table.columns
    ]
    return replace(table, name=name, columns=columns, remarks=("no header",) * (not layout.names))


def _as_line(row: list[Any]) -> str:
    cells = (int(each) if isinstance(each, float) and each.is_integer() and abs(each) < 1e15 else each for each in row)
    csv.writer(line := io.StringIO(), delimiter="\t").writerow([" ".join(str(each).split()) for each in cells])
    return line.getvalue()
