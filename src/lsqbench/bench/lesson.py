"""The lesson's own timing, data generation included, as a stand-alone script.

Each argument is a cell, "samples,features"; each line of output is its measurement as JSON.
"""

import json
import sys
from time import perf_counter

import numpy as np
from sklearn.datasets import make_regression


def measure(samples: int, features: int) -> dict[str, float]:
    start = perf_counter()
    X, y = make_regression(n_samples=samples, n_features=features, noise=15, random_state=0)
    X = np.c_[np.ones(samples), X]
    made = perf_counter()
    try:
        beta = np.linalg.inv(X.T @ X) @ X.T @ y
    except np.linalg.LinAlgError:
        beta = np.full(features + 1, np.nan)
    solved = perf_counter()
    r2 = float(1 - np.sum((y - X @ beta) ** 2) / np.sum((y - y.mean()) ** 2))
    return {
        "samples": samples,
        "features": features,
        "generate": made - start,
        "solve": solved - made,
        "r2": r2,
    }


if __name__ == "__main__":
    measure(100, 10)  # loads what the first call would otherwise pay for
    for cell in sys.argv[1:]:
        print(json.dumps(measure(*map(int, cell.split(",")))), flush=True)
