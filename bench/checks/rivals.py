"""Other tools and the machine's limits, as solvers, so that one run gives the ratio to each.

The limits solve nothing, and so are scored `wrong`; only their time is of interest.
"""

import numpy as np
from scipy.linalg.blas import dsyrk, ssyrk
from scipy.stats import linregress as scipy_linregress
from sklearn.linear_model import SGDRegressor


def linregress(X, y):
    line = scipy_linregress(X[:, 1], y)
    return np.array([line.intercept, line.slope])


def sgd_regressor(X, y):
    # The column of ones stands for its intercept, which spares it a copy of X.
    return SGDRegressor(average=True, max_iter=1, tol=None, fit_intercept=False, random_state=0).fit(X, y).coef_


def one_read(X, y):
    flat = X.ravel()
    return np.full(X.shape[1], flat @ flat + y @ y)


def rank_k_update(X, y):
    return (dsyrk if X.dtype == np.float64 else ssyrk)(1.0, X.T, lower=True).diagonal()
