"""What a report costs: python bench/checks/reporting.py RUN

For that saved run, and for a simulated one of 5,000 cases: the time to write the page, the time of the whole command,
the page's size, and how long Chromium takes to open it. It needs playwright, and `chromium` on the PATH.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import lsqbench
from lsqbench.records.case import Case
from lsqbench.records.measurement import Measurement, Trial
from lsqbench.records.run import Description
from lsqbench.reports.run_report import Report
from lsqbench.results.store import open_store
from lsqbench.solvers.registry import BACKENDS


def simulate(folder):
    """5,000 cases, 12 solvers, 3 rounds and 3 samples."""
    random = np.random.default_rng(0)
    with open_store(folder, Description()) as store:
        for n, p in product(range(1000, 101_000, 1000), range(10, 510, 10)):
            rows, case = [], Case("regression", n, p)
            for index, solver in enumerate(list(BACKENDS)[:12]):
                facts = {"digits": 3.0 + index, "min_digits": 6.0, "peak_bytes": n * p, "rank": p + 1, "condition": 2.0}
                times = 1e-10 * n * p ** (2 - index / 20) * 1.4**index * random.lognormal(0, 0.1, 9)
                rows += [Measurement(solver, case, round=i // 3, seconds=s, **facts) for i, s in enumerate(times)]
            store.add(Trial(rows))
    return folder


def seconds_for(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(run, out, browser):
    loaded, command = lsqbench.load(run), [sys.executable, "-m", "lsqbench", "report", run, "--out", out]
    writing = seconds_for(lambda: Report([loaded]).write(out))
    whole = seconds_for(lambda: subprocess.run(command, capture_output=True, check=True))
    page, file = browser.new_page(), out / "report.html"
    opening = seconds_for(lambda: (page.goto(file.as_uri()), page.evaluate("new Promise(requestAnimationFrame)")))
    print(
        f"{len(loaded.records):,} measurements: written in {writing:.1f} s, the command {whole:.1f} s; "
        f"{file.stat().st_size / 1e6:.2f} MB, open in {opening:.2f} s",
        flush=True,
    )


with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    measure(Path(sys.argv[1]), Path(scratch, "given"), chromium)
    measure(simulate(Path(scratch, "run")), Path(scratch, "large"), chromium)
