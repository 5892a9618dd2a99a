"""Reading a large table, against a bare pandas.read_csv: python bench/checks/loading.py"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np

MEASURE = """
import sys, time, resource, pathlib, pandas
from lsqbench.tables.reading import TableOptions, read_dataset
from lsqbench.tables.precision import NEAREST_DOUBLE
path, before = pathlib.Path(sys.argv[1]), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
start = time.perf_counter()
{}
print(time.perf_counter() - start, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1000)
"""
READERS = {
    "pandas": "pandas.read_csv(path, **NEAREST_DOUBLE)",
    "lsqbench": "read_dataset(path, TableOptions(target=('x0',)), 1e12)",
}

with tempfile.TemporaryDirectory() as folder:
    path, random = Path(folder, "table.csv"), np.random.default_rng(0)
    for rows in (10**5, 10**6):
        with path.open("w") as file:
            print(",".join(f"x{column}" for column in range(20)), file=file)
            for _ in range(rows // 10**4):
                np.savetxt(file, random.standard_normal((10**4, 20)), "%.17g", ",")
        results = {name: [] for name in READERS}
        for name in [*READERS] * 3:
            output = subprocess.check_output([sys.executable, "-c", MEASURE.format(READERS[name]), path])
            results[name].append([float(each) for each in output.split()])
        for name, runs in results.items():
            seconds, megabytes = map(median, zip(*runs, strict=True))
            print(f"{rows:,} rows, {name}: {seconds:.2f} s, {megabytes:.0f} MB")
