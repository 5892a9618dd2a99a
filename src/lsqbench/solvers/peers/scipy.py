from scipy.linalg import lstsq

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.facts import Facts, Parameter

FACTS = Facts(
    "scipy.linalg.lstsq",
    "you need a peer to compare with",
    theory=(1, 2, 1, 1),
    parameters={"driver": Parameter.one_of("gelsd", "gelsy", "gelss")},
)


def solve(X: Matrix, y: Vector, *, driver: str | None = None) -> Vector:
    return lstsq(X, y, lapack_driver=driver)[0]
