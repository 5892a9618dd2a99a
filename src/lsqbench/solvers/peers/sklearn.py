import numpy as np
from sklearn.linear_model import LinearRegression

from lsqbench.records.arrays import Design, Vector, dense
from lsqbench.solvers.facts import Cost, Facts

FACTS = Facts(
    "scikit-learn's LinearRegression",
    "you need a peer to compare with",
    Cost(reads=70, gram_flops=7, cubic_flops=25, copies=2.1, squares=1),
    theory=(1, 2, 1, 1),
    takes_sparse=True,
    in_default_sweep=False,
    requires="sklearn",
    extra="peers",
)


def solve(X: Design, y: Vector) -> Vector:
    # Its users pass no column of ones: the model centres the data and finds the intercept itself.
    if X.shape[1] > 1 and (dense(X[:, :1]) == 1).all():
        model = LinearRegression().fit(X[:, 1:], y)
        return np.concatenate([[model.intercept_], model.coef_.T])
    return LinearRegression(fit_intercept=False).fit(X, y).coef_.T
