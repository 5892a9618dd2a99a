"""Is `lsqbench.solve` ever slower than numpy.linalg.lstsq? python bench/checks/against_numpy.py [SEED]

200 inputs of every shape, rank, condition, layout, dtype and number of targets. Noise is allowed 10%, and a problem
that is ill conditioned or has a rank below its columns is allowed 0.2 ms more.
"""

import logging.handlers
import sys
import time
import timeit
import warnings
from statistics import geometric_mean

import numpy as np

import lsqbench

KINDS = ["plain", "plain", "scaled", "uncentred", "centred", "conditioned", "duplicated", "low rank"]


def draw(random):
    rows, columns = (round(10 ** random.uniform(*ends)) for ends in ((0.48, 5), (0.3, 3.3)))
    targets, kind = random.choice([1, 1, 1, 3, 30, 1000]), random.choice(KINDS)
    if rows * columns * (min(rows, columns) + targets) > 1e9 or rows * targets > 4e6:
        return draw(random)
    X, rank = random.standard_normal((rows, columns)), min(rows, columns)
    if kind == "scaled":
        X *= 10 ** random.uniform(-3, 3, columns)
    elif kind == "uncentred":
        X += random.uniform(2, 20, columns)
    elif kind == "centred":
        X -= X.mean(axis=0)
    elif kind == "conditioned":
        U, _, Vt = np.linalg.svd(X, full_matrices=False)
        X = U * np.logspace(0, -(exponent := random.integers(2, 13)), rank) @ Vt
        kind = f"condition 1e{exponent}"
    elif kind == "duplicated":
        X[:, -max(1, columns // 10) :] = X[:, : max(1, columns // 10)]
    elif kind == "low rank":
        X = X[:, : max(1, rank // 2)] @ random.standard_normal((max(1, rank // 2), columns))
    Y = X @ random.standard_normal((columns, targets)) + 1e-3 * random.standard_normal((rows, targets))
    dtype, order = random.choice(["float64", "float64", "float32"]), random.choice(["C", "F"])
    label = f"{rows:,} × {columns:,}, {kind}, {targets} targets, {dtype}, {order}"
    return np.asarray(X, dtype, order), (Y if targets > 1 else Y[:, 0]).astype(dtype), label


def seconds(solve, X, y):
    first = min(timeit.repeat(lambda: solve(X, y), number=1, repeat=2))
    loops = max(1, int(0.002 / first))
    best = min(timeit.repeat(lambda: solve(X, y), number=loops, repeat=5 if first < 0.02 else 1)) / loops
    time.sleep(0.1 * (first > 1e-4))  # until its threads stop spinning
    return min(first, best)


def main(seed):
    random, ratios, slower = np.random.default_rng(seed), [], 0
    notes = logging.handlers.BufferingHandler(10)
    logger = logging.getLogger("lsqbench.note")
    logger.addHandler(notes)
    for _ in range(200):
        X, y, label = draw(random)
        ours, theirs = seconds(lsqbench.solve, X, y), seconds(np.linalg.lstsq, X, y)
        ratios.append(theirs / ours)
        if ours > 1.1 * theirs:
            spectrum = np.linalg.svd(X / np.linalg.norm(X, axis=0), compute_uv=False)
            is_hard = len(spectrum) < X.shape[1] or spectrum[-1] < 1e-4 * spectrum[0]
            if ours > 1.1 * theirs + 2e-4 * is_hard:
                logger.setLevel(logging.INFO)
                notes.flush()
                lsqbench.solve(X, y)
                logger.setLevel(logging.WARNING)
                slower += 1
                print(f"{label}: {ours * 1e3:.3g} ms against {theirs * 1e3:.3g}; {notes.buffer[-1].getMessage()}")
    print(f"Slower on {slower} of 200. Speed-up: {geometric_mean(ratios):.1f}× typical, {min(ratios):.2f}× at worst.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(int(sys.argv[1]) if sys.argv[1:] else 0)
