"""Other tools and the machine's limit, as solvers, so that one run gives the ratio to each.

The limit solves nothing, and so is scored `wrong`; only its time is of interest.
"""

import numpy as np
from scipy.stats import linregress as scipy_linregress


def linregress(X, y):
    line = scipy_linregress(X[:, 1], y)
    return np.array([line.intercept, line.slope])


def one_read(X, y):
    flat = X.ravel()
    return np.full(X.shape[1], flat @ flat + y @ y)
