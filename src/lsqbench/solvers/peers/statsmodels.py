from statsmodels.regression.linear_model import OLS

from lsqbench.records.arrays import Matrix, Vector


def solve(X: Matrix, y: Vector) -> Vector:
    return OLS(y, X).fit().params.reshape(-1, *y.shape[1:])
