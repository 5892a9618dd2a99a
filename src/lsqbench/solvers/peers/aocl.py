from aoclda.linear_model import linmod

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.contract import each_target
from lsqbench.solvers.facts import Cost, Facts

FACTS = Facts(
    "AMD's AOCL-DA, normal equations by Cholesky",
    "X is tall and well conditioned",
    Cost(reads=5, gram_flops=1.2, cubic_flops=0.6, copies=1, squares=2),
    theory=(1, 2, 0, 2),
    in_default_sweep=False,
    requires="aoclda",
    extra="rivals",
    shares_process=False,
    is_trusted=False,
)


def solve(X: Matrix, y: Vector) -> Vector:
    def solve_one(target: Vector) -> Vector:  # it takes no more than one
        model = linmod("mse", solver="cholesky", scaling="none")
        model.fit(X, target)
        return model.coef

    return each_target(solve_one, y)
