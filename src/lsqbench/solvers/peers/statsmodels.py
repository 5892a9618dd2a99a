from statsmodels.regression.linear_model import OLS

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.facts import Cost, Facts

FACTS = Facts(
    "statsmodels' OLS",
    "you need a peer to compare with",
    Cost(reads=180, gram_flops=23, cubic_flops=70, copies=4.1, squares=6),
    theory=(1, 2, 1, 1),
    in_default_sweep=False,
    requires="statsmodels",
    extra="peers",
)


def solve(X: Matrix, y: Vector) -> Vector:
    return OLS(y, X).fit().params.reshape(-1, *y.shape[1:])
