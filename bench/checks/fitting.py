"""What does `lsqbench.fit` cost beyond `lsqbench.solve`? python bench/checks/fitting.py"""

import time
import timeit
from functools import partial
from statistics import median

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

import lsqbench


def seconds(call, repeat=7):
    call()
    return median(timeit.repeat(call, lambda: time.sleep(0.1), number=1, repeat=repeat))


for rows, columns in [(1_000_000, 20), (20_000, 1000)]:
    random = np.random.default_rng(0)
    X = random.standard_normal((rows, columns))
    y = X @ random.standard_normal(columns) + random.standard_normal(rows)
    solve = seconds(partial(lsqbench.solve, np.column_stack([np.ones(rows), X]), y))
    print(f"{rows:,} × {columns:,}: solve {solve * 1e3:.1f} ms")
    for name, call, repeat in [
        ("fit, arrays", partial(lsqbench.fit, X, y), 7),
        ("fit, a frame", partial(lsqbench.fit, pd.DataFrame(X).add_prefix("x"), y), 7),
        ('fit, ridge="auto"', partial(lsqbench.fit, X, y, ridge="auto"), 3),
        ("scikit-learn", partial(LinearRegression().fit, X, y), 3),
    ]:
        taken = seconds(call, repeat)
        print(f"  {name}: {taken * 1e3:.0f} ms, {taken / solve:.1f}×")
