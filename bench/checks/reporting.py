"""How the cost of a report grows with the rows: python bench/checks/reporting.py"""

import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

from lsqbench.records.case import Case
from lsqbench.records.measurement import Measurement, Trial
from lsqbench.records.run import Description
from lsqbench.results.store import open_store
from lsqbench.solvers.registry import BACKENDS

random = np.random.default_rng(0)
for sizes in (2, 20, 200):  # times 24 feature counts, 14 solvers, 5 rounds and 3 samples
    with tempfile.TemporaryDirectory() as folder:
        with open_store(Path(folder), Description()) as store:
            for n, p, solver in product(range(1000, 1000 * sizes + 1, 1000), range(10, 250, 10), list(BACKENDS)[:14]):
                facts = {"digits": 14.0, "min_digits": 6.0, "peak_bytes": n * p, "rank": p + 1, "condition": 2.0}
                times = 1e-10 * n * p * p * len(solver) * random.lognormal(0, 0.2, 15)
                case = Case("regression", n, p)
                rows = [Measurement(solver, case, round=i // 3, seconds=s, **facts) for i, s in enumerate(times)]
                store.add(Trial(rows))
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "lsqbench", "report", folder, "--out", folder], capture_output=True, check=True
        )
        print(f"{sizes * 24 * 14 * 15:,} rows: {time.perf_counter() - start:.1f} s")
