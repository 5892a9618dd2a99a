"""More rows than columns: the first factor whose answer passes its checks."""

from lsqbench.records.arrays import Matrix
from lsqbench.solvers.auto.answer import Answer
from lsqbench.solvers.auto.deficient import minimum_norm
from lsqbench.solvers.auto.factoring import starts
from lsqbench.solvers.auto.refinement import refined
from lsqbench.solvers.kernels.steps import CONVERGED, survives_rounding


def solve(X: Matrix, Y: Matrix, wanted: float, eps: float) -> Answer | None:
    """`eps` is that of the dtype that the coefficients will be rounded to."""
    for start in starts(X, Y, wanted):
        factor = start.factor
        if factor.dependent:
            if answer := minimum_norm(X, Y, start, wanted, eps):
                return answer
            continue
        found = refined(X, Y, start, wanted)
        if found.error <= max(wanted, CONVERGED) and survives_rounding(found.state, eps):
            return Answer(found.beta[0], found.error, f"{factor.method}, {found.how}", factor.rank, factor)
    return None
