"""How often the gate cries wolf, and how often it catches a slowdown.

    python bench/checks/gate_rates.py EXPERIMENT TRIALS [LOAD]

The six cases are three solvers on two shapes. One of them sums XᵀX over twenty blocks of rows. Its
slowed version multiplies some blocks a second time, each 5% more work, in every call or only now and then.
The experiments named four-* leave out a solver; at a tolerance of 2% there are fifty blocks.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from statistics import median

SOLVERS = """
import random
import numpy as np

def blocked(X, y):
    size, gram, moments = len(X) // {blocks}, 0, 0
    for block in range({blocks} + {extra} * (random.random() < {chance})):
        rows = slice(block % {blocks} * size, (block % {blocks} + 1) * size)
        more = gram + X[rows].T @ X[rows], moments + y[rows] @ X[rows]
        answer = np.linalg.solve(*more)
        if block < {blocks}:
            (gram, moments), beta = more, answer
    return beta

def normal(X, y):
    return np.linalg.solve(X.T @ X, y @ X)

def driver(X, y):
    return np.linalg.lstsq(X, y)[0]
"""
CASES = {"solvers": "own.py:blocked,own.py:normal,own.py:driver", "samples": "2000", "features": "10,50"}
OPTIONS = [f"--{key}={value}" for key, value in CASES.items()]
FOUR, SHARP = "--solvers=own.py:blocked,own.py:normal", ["--tolerance=2%", "--budget=30", "--samples=5000"]
PYTEST_SUITE = f"""
import pytest, lsqbench

@pytest.mark.parametrize("each", lsqbench.benchmarks(**{CASES}), ids=str)
def test_solver(benchmark, each):
    each.run(benchmark)
"""


def source(extra=0, chance=1, blocks=20):
    return SOLVERS.format(extra=extra, chance=chance, blocks=blocks)


def call(folder, *arguments):
    return subprocess.run([sys.executable, "-m", *arguments], cwd=folder, capture_output=True, text=True)


def gates(folder, trials, *options, extra=0, chance=1, blocks=20):
    (folder / "base").mkdir()
    (folder / "base" / "own.py").write_text(source(blocks=blocks))
    (folder / "own.py").write_text(source(extra, chance, blocks))
    codes, seconds, ratios = Counter(), [], []
    for _ in range(trials):
        start = time.monotonic()
        done = call(folder, "lsqbench", "gate", "--base=base", *OPTIONS, *options)
        seconds.append(time.monotonic() - start)
        codes[done.returncode] += 1
        ratios += map(float, re.findall(r"^own.py:blocked .*s +(\d+\.\d{3}) ", done.stdout, re.MULTILINE))
    print(f"exit codes {dict(codes)}; median {median(seconds):.1f} s, longest {max(seconds):.1f} s")
    print(f"median ratio of the blocked solver: {median(ratios):.3f}")


def reruns(folder, trials):
    """`compare` on each honest rerun and the one before, then on one with three times the work."""
    for index in range(trials + 2):
        (folder / "own.py").write_text(source(extra=40 * (index > trials)))
        call(folder, "lsqbench", "run", f"--out={index}", *OPTIONS).check_returncode()

    def codes(pairs):
        return dict(Counter(call(folder, "lsqbench", "compare", str(a), str(b)).returncode for a, b in pairs))

    print("exit codes of honest reruns", codes(pairwise(range(trials + 1))))
    print("of each run against the slow one", codes((index, trials + 1) for index in range(trials + 1)))


def pytest_benchmark(folder, trials):
    """Its rule --benchmark-compare-fail=median:10% on identical code, each run against the one before."""
    (folder / "own.py").write_text(source())
    (folder / "test_own.py").write_text(PYTEST_SUITE)
    medians = []
    for _ in range(trials + 1):
        call(folder, "pytest", "--benchmark-json=out.json").check_returncode()
        medians.append(
            [each["stats"]["median"] for each in json.loads((folder / "out.json").read_text())["benchmarks"]]
        )
    failures = sum(any(b > 1.1 * a for a, b in zip(*pair, strict=True)) for pair in pairwise(medians))
    print(f"failed {failures} of {trials}")


EXPERIMENTS = {
    "identical": gates,
    "slower-10": lambda folder, trials: gates(folder, trials, extra=2),
    "four": lambda folder, trials: gates(folder, trials, FOUR),
    "four-identical-2": lambda folder, trials: gates(folder, trials, FOUR, *SHARP, blocks=50),
    "four-slower-2": lambda folder, trials: gates(folder, trials, FOUR, *SHARP, blocks=50, extra=1),
    "occasional": lambda folder, trials: gates(folder, trials, extra=100, chance=0.05),
    "reruns": reruns,
    "pytest-benchmark": pytest_benchmark,
}

BURSTS = """
import random, time
while True:
    time.sleep(random.expovariate(1))
    end = time.monotonic() + random.expovariate(1)
    while time.monotonic() < end: pass
"""
LOADS = {"quiet": [], "busy": ["while True: pass"], "bursts": [BURSTS] * os.cpu_count()}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        for program in LOADS[sys.argv[3] if sys.argv[3:] else "quiet"]:
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", program])).kill)
        EXPERIMENTS[sys.argv[1]](Path(scratch), int(sys.argv[2]))
