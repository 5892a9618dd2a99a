from numpy.linalg import inv

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.facts import Cost, Facts

FACTS = Facts(
    "inv(X.T @ X) @ X.T @ y",
    "you want to see what the textbook line costs",
    Cost(reads=15, gram_flops=3.6, cubic_flops=3.5, copies=1, squares=4, forms_gram=True),
    theory=(1, 2, 1, 1),
)


def solve(X: Matrix, y: Vector) -> Vector:
    """The textbook line, evaluated left to right as written."""
    return inv(X.T @ X) @ X.T @ y
