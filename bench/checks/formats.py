"""Reading each format, against its library's bare call: python bench/checks/formats.py"""

import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from python_calamine import CalamineWorkbook
from scipy import io, sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from lsqbench.problems.families import generate
from lsqbench.records.case import Case
from lsqbench.tables.in_memory import dataset_in_memory
from lsqbench.tables.options import TableOptions
from lsqbench.tables.precision import NEAREST_DOUBLE
from lsqbench.tables.reading import read_dataset


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def report(name, bare, ours):
    theirs, own = np.transpose([[seconds(bare), seconds(ours)] for _ in range(4)][1:])
    print(f"| {name} | {median(theirs):.3f} s | {median(own):.3f} s | {median(own / theirs):.2f} |", flush=True)


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((1_000_000, 20))).add_prefix("x")
    problem = generate(Case("one-hot", 500_000, 5000), intercept=False)
    frame.to_parquet(folder / "t.parquet")
    frame[:100_000].to_csv(folder / "t.csv.gz", index=False, compression={"method": "gzip", "compresslevel": 1})
    frame[:20_000].to_excel(folder / "t.xlsx", index=False)
    io.mmwrite(folder / "t.mtx", problem.X)
    sparse.save_npz(folder / "t.npz", problem.X)
    np.save(folder / "y.npy", problem.y)
    dump_svmlight_file(problem.X[:100_000], problem.y[:100_000], str(folder / "t.svm"))
    table, system = TableOptions(target=("x0",)), TableOptions(rhs=str(folder / "y.npy"))
    formats = {
        "t.parquet": (pd.read_parquet, table),
        "t.csv.gz": (lambda path: pd.read_csv(path, **NEAREST_DOUBLE), table),
        "t.xlsx": (
            lambda path: CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=True).to_python(),
            table,
        ),
        "t.mtx": (io.mmread, system),
        "t.npz": (sparse.load_npz, system),
        "t.svm": (load_svmlight_file, TableOptions()),
    }
    for name, (bare, options) in formats.items():
        path = folder / name
        report(name, lambda b=bare, p=path: b(p), lambda p=path, o=options: read_dataset(p, o, 1e12))
    for name, other in (("polars", pl.from_pandas(frame)), ("Arrow", pa.table(frame))):
        report(name, other.to_pandas, lambda o=other: dataset_in_memory(o, table))
