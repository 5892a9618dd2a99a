"""The minimum-norm solution below full rank.

Choose independent columns B, and write the others as B·W. Every minimiser then satisfies
[I W]·β = b, where b is the fit on B alone, and the shortest is found as for a wide problem. A null
space from the SVD would lose twice as many digits as the column sizes differ; a refined W does not.
"""

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.auto.answer import Answer
from lsqbench.solvers.auto.dependencies import Dependencies
from lsqbench.solvers.auto.factor import EPS, row_norms
from lsqbench.solvers.auto.factoring import Start
from lsqbench.solvers.auto.shortest import shortest
from lsqbench.solvers.kernels.steps import CONVERGED

_ALIKE = 8  # columns whose sizes differ by no more cannot magnify rounding past CONVERGED
_MOST_MAGNIFIED = 1e7  # its square brings the rounding of double-double up to that of float64


def minimum_norm(X: Matrix, Y: Matrix, start: Start, wanted: float, eps: float) -> Answer | None:
    """Only where the rank is clear cut, and the answer is sure and survives rounding to `eps`."""
    norms = start.factor.norms
    unlike = norms.max() / norms[norms > 0].min()
    if unlike * start.factor.condition > _MOST_MAGNIFIED:
        return None
    found = Dependencies.in_place(X, Y, start, min(wanted, EPS) / unlike**2)
    if not found.hold():
        return None
    answer = shortest_minimiser(found, start, np.zeros(len(norms), int), wanted, may_magnify=unlike > _ALIKE)
    most_growth = min(100 * start.factor.condition, 1e-4 / eps)
    fits = (row_norms(answer.coefficients * norms) <= most_growth * np.sqrt(start.squares)).all()
    return answer if fits and answer.error <= max(wanted, 10 * CONVERGED) else None


def shortest_minimiser(found: Dependencies, start: Start, units: Vector, wanted: float, may_magnify: bool) -> Answer:
    """The norm is that of the coefficients of X·2^units, but the answer is for X."""
    factor = start.factor

    def solve(spans: Matrix, fits: Matrix) -> tuple[Matrix, float]:
        beta, error = shortest(np.ldexp(spans, units), fits, wanted)
        return np.ldexp(beta, units), error

    beta, error = solve(found.spans[0], found.fits[0])
    errors = [error, found.error, found.misfit / factor.smallest]
    if may_magnify:  # what rounding W and b to float64 did shows when their low parts are put back, enlarged
        nudged, _ = solve(found.spans[0] + 4 * found.spans[1], found.fits[0] + 4 * found.fits[1])
        sizes = np.maximum(row_norms(beta * found.norms), np.sqrt(start.squares[: len(beta)])).clip(1e-300)
        errors.append((row_norms((beta - nudged) * found.norms) / sizes).max())
    route = f"rank {factor.rank} of {len(units)}: {factor.method}, minimum norm"
    doubt = "the rank of X is not clear cut, or its dependent columns differ too much in size"
    return Answer(beta, float(np.max(errors)), route, factor.rank, factor, doubt, found.columns)
