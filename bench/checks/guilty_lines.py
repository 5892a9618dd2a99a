"""Where the gate's profile puts a planted line: python bench/checks/guilty_lines.py TRIALS"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

SOLVER = """import numpy as np
import scipy.linalg

def scaled(X):
    norms = np.sqrt(np.einsum("ij,ij->j", X, X))
    return X / norms, norms

def step(A, r):
    gram = A.T @ A
    moments = r @ A
    return scipy.linalg.lstsq(gram, moments, lapack_driver="gelsy", check_finite=False)[0]

def solve(X, y):
    A, norms = scaled(X)
    beta = step(A, y)
    beta += step(A, y - A @ beta)
    return beta / norms
"""
# What is replaced, by what, and a mark of the guilty lines.
PLANTED = {
    "a Python loop": (
        "    beta = step",
        "    mean = 0\n    for value in y:\n        mean += value\n    beta = step",
        "value",
    ),
    "a needless copy": ("    gram =", "    A = np.array(A, order='F')\n    gram =", "np.array"),
    "a slower LAPACK driver": ("gelsy", "gelss", "gelss"),
}


def place(folder, mark):
    options = ["--base=base", "--solvers=own.py:solve", "--samples=3000", "--features=50"]
    out = subprocess.run(
        [sys.executable, "-m", "lsqbench", "gate", *options], cwd=folder, capture_output=True, text=True
    ).stdout
    source = (folder / "own.py").read_text().splitlines()
    shown = [source[int(number) - 1] for number in re.findall(r"^own\.py:(\d+) ", out, re.MULTILINE)]
    ratio = re.search(r"s +(\d\.\d{3}) ", out)[1]
    return next((index for index, line in enumerate(shown, 1) if mark in line), None), len(shown), ratio


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    (folder / "base").mkdir()
    (folder / "base" / "own.py").write_text(SOLVER)
    for name, (old, new, mark) in PLANTED.items():
        (folder / "own.py").write_text(SOLVER.replace(old, new))
        print(
            f"{name}: (place, lines shown, ratio)", [place(folder, mark) for _ in range(int(sys.argv[1]))], flush=True
        )
