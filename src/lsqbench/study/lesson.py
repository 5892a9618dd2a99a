"""The lesson's own timing, data generation included, as a stand-alone script.

Each argument is a cell, "samples,features"; each line of output is its measurement as JSON.
"""

import json
import os
import sys
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.datasets import make_regression

from lsqbench.bench.engine.disturbance import Condition, Monitor
from lsqbench.bench.workers.program.waiting import waiting

_RETAKE_SECONDS = 2.0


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


def measure_cleanly(samples: int, features: int, monitor: Monitor) -> dict[str, Any]:
    def watched() -> dict[str, Any]:
        reply: dict[str, Any] = {"used": 0.0}
        with waiting(reply):
            reply |= measure(samples, features)
        return reply

    spent = 0.0
    while True:
        reply, condition = monitor.watch(watched)
        spent += reply["length"]
        # A cell cannot be lengthened, so one that is too short to judge counts unless it was seen to wait.
        clean = condition is Condition.CLEAN or (condition is Condition.UNSURE and reply["waited"] is None)
        if clean or spent > _RETAKE_SECONDS:
            return reply | {"clean": clean}


if __name__ == "__main__":
    measure(100, 10)  # loads what the first call would otherwise pay for
    load = Monitor(int(os.environ["OMP_NUM_THREADS"]))
    for cell in sys.argv[1:]:
        samples, features = map(int, cell.split(","))
        print(json.dumps(measure_cleanly(samples, features, load)), flush=True)
