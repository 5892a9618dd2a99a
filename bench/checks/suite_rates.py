"""The gate's error rates on a pytest-benchmark suite of ten tests.

    python bench/checks/suite_rates.py EXTRA TRIALS

One function makes 20 passes over its input, and in the new version EXTRA more: 0 is identical code, and 2 is 10%.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

PACKAGE = """
import json, re
import numpy as np

def checksum(values):
    for _ in range(20 + {extra}):
        total = sum(value * value for value in values)
    return total

def fit(X, y): return np.linalg.lstsq(X, y)[0]
def sort(values): values.sort(); return values
def words(text): return re.findall(r"\\w+", text)
def round_trip(value): return json.loads(json.dumps(value))
"""
CONFTEST = """
import numpy as np, pytest

@pytest.fixture(scope="session")
def values():
    return np.random.default_rng(0).random(2000).tolist()

@pytest.fixture(params=[5, 20, 60])
def problem(request):
    X = np.random.default_rng(0).random((1000, request.param))
    return X, X.sum(axis=1)
"""
TESTS = """
import pytest, pack

def test_checksum(benchmark, values):
    assert benchmark(pack.checksum, values[:300]) > 0

def test_fit(benchmark, problem):
    assert benchmark(pack.fit, *problem) == pytest.approx(1)

def test_sort(benchmark, values):
    assert benchmark.pedantic(pack.sort, setup=lambda: ((list(values),), {}), rounds=20) == sorted(values)

def test_words(benchmark):
    assert len(benchmark.pedantic(pack.words, ("some text " * 100,), rounds=50, iterations=10)) == 200

@pytest.mark.parametrize("size", [1, 30, 1000])
def test_round_trip(benchmark, values, size):
    assert benchmark(pack.round_trip, values[:size]) == values[:size]

class TestTiny:
    def test_length(self, benchmark, values):
        assert benchmark(len, values) == 2000
"""


def main(folder, extra, trials):
    for side, more in (("base", 0), ("new", extra)):
        files = {"src/pack.py": PACKAGE.format(extra=more), "bench/conftest.py": CONFTEST, "bench/test_pack.py": TESTS}
        for name, text in files.items():
            (folder / side / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / side / name).write_text(text)
    command = [sys.executable, "-m", "lsqbench", "gate", "--base=base", "--new=new", "--pytest=bench"]
    codes, seconds, ratios = Counter(), [], []
    for _ in range(trials):
        start = time.monotonic()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        seconds.append(time.monotonic() - start)
        codes[done.returncode] += 1
        ratios.append(float(re.search(r"test_checksum.*s +(\d\.\d{3}) ", done.stdout)[1]))
        if done.returncode != bool(extra):
            print(done.stdout)
    print(f"exit codes {dict(codes)}; median {median(seconds):.1f} s, longest {max(seconds):.1f} s")
    print(f"median ratio of the checksum: {median(ratios):.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]), int(sys.argv[2]))
