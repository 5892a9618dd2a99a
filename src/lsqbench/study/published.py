"""The timing study's published figures, and the saved timings of the lesson as written."""

from pathlib import Path

import pandas as pd

from lsqbench.results.csv_files import read_rows

Shape = tuple[int, int]  # samples and features

# Seconds by (samples, features), data generation included, on an unnamed machine.
PUBLISHED = {
    (10_000, 100): 0.070227, (10_000, 1_000): 0.836989, (10_000, 10_000): 45.762016,
    (20_000, 100): 0.12601, (20_000, 1_000): 1.603985, (20_000, 10_000): 70.381015,
}  # fmt: skip
LESSON_FILE = "as_written.csv"
LESSON_COLUMNS = ["samples", "features", "generate", "solve", "r2"]


def read_lesson(folder: Path | None) -> pd.DataFrame:
    if folder is None or not (folder / LESSON_FILE).exists():
        return pd.DataFrame(columns=LESSON_COLUMNS)
    return read_rows(folder / LESSON_FILE, LESSON_COLUMNS, [])
