"""`solve` in processes that are set up in unusual ways."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numba
import pytest

import lsqbench
from lsqbench.solvers.kernels import threads

SOLVE = """
import numpy as np, lsqbench
def solve():  # large enough for the kernels to use their threads
    X = np.random.default_rng(0).standard_normal((200_000, 20))
    return np.allclose(lsqbench.solve(X, X.sum(axis=1)), 1)
"""
GRAM = """
import numpy as np
from lsqbench.solvers.kernels import gram
print(gram.gram(np.ones((9, 2)), np.ones((1, 9)), np.float64)[0][0, 0], len(gram._sums_of.stats.cache_hits))
"""


def output(code, **variables):
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | variables, capture_output=True, text=True)
    assert not done.stderr
    return done.stdout.strip()


def test_cached_kernels_follow_numbas_settings_and_the_files_that_they_call():
    shutil.copytree(Path(lsqbench.__file__).parent, "lsqbench", ignore=shutil.ignore_patterns("__pycache__"))
    assert [output(GRAM, NUMBA_LOOP_VECTORIZE="0"), output(GRAM), output(GRAM)] == ["9.0 0", "9.0 0", "9.0 1"]
    simd = Path("lsqbench/solvers/kernels/simd.py")
    simd.write_text(simd.read_text().replace("fadd(read(builder, target", "fsub(read(builder, target"))
    assert output(GRAM) == "-9.0 0"


def test_solve_works_with_numbas_jit_disabled_and_leaves_it_so():
    code = f"{SOLVE}import numba\nprint(solve(), numba.njit(solve) is solve)"
    assert output(code, NUMBA_DISABLE_JIT="1", NUMBA_CACHE_DIR="cache") == "True True"


@pytest.mark.parametrize("before", ["", "solve()"], ids=["first use", "used before"])
def test_solve_works_in_a_thread_that_outlives_the_main_one(before):
    late = "threading.Thread(target=lambda: threading.main_thread().join() or print(solve())).start()"
    assert output(f"{SOLVE}import threading\n{before}\n{late}") == "True"


def test_a_single_threaded_blas_beside_numpys_does_not_hold_the_kernels_back(monkeypatch):
    def limit(*counts):
        pools = [SimpleNamespace(num_threads=each) for each in counts]
        monkeypatch.setattr(threads, "_blas", lambda: SimpleNamespace(lib_controllers=pools))
        return len(threads.over_rows(lambda rows: rows, (10**9, 1)))

    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 4)
    assert [limit(4, 1), limit(1, 1), limit(8, 8), limit()] == [4, 1, 4, 4]
