import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.facts import Cost, Facts

FACTS = Facts(
    "solve(X.T @ X, X.T @ y)",
    "X is small and well conditioned, and you have only numpy",
    Cost(reads=5, gram_flops=1.4, cubic_flops=1.2, copies=0, squares=2, forms_gram=True),
    theory=(1, 2, 0, 2),
)


def solve(X: Matrix, y: Vector) -> Vector:
    if X.ndim == 3:
        return np.linalg.solve(X.mT @ X, X.mT @ y[..., None])[..., 0]
    return np.linalg.solve(X.T @ X, X.T @ y)


solve.batched = True  # type: ignore[attr-defined]
