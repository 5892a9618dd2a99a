from polars_ds.linear_models import LR

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.contract import each_target
from lsqbench.solvers.facts import Cost, Facts

FACTS = Facts(
    "Rust's faer through polars-ds, normal equations by Cholesky",
    "X is tall and well conditioned",
    Cost(reads=10, gram_flops=3, cubic_flops=1, copies=2, squares=2, forms_gram=True),
    theory=(1, 2, 1, 1),
    in_default_sweep=False,
    requires="polars_ds",
    extra="rivals",
    shares_process=False,
    is_trusted=False,
)


def solve(X: Matrix, y: Vector) -> Vector:
    # Its source spells it so, and takes any other word, "cholesky" too, for QR of XᵀX.
    return each_target(lambda target: LR(solver="choleskey").fit(X, target).coeffs(), y)
