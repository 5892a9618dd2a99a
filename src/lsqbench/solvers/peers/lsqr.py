from scipy.sparse.linalg import lsqr

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.facts import Cost, Facts, Parameter
from lsqbench.solvers.peers.krylov import iterate

FACTS = Facts(
    "scipy.sparse.linalg.lsqr",
    "you need an iterative peer to compare with",
    Cost(reads=60, gram_flops=0, cubic_flops=0, copies=0, squares=0),
    theory=(1, 1, 1, 0),
    parameters={
        "iterations": Parameter("return what it has after so many"),
        "tolerance": Parameter.real("its atol and btol; default 1e-6, or 0 with iterations"),
    },
    takes_sparse=True,
    in_default_sweep=False,
)


def solve(X: Matrix, y: Vector, *, iterations: int | None = None, tolerance: float | None = None) -> Vector:
    return iterate(lsqr, "iter_lim", X, y, iterations, tolerance)
