"""More columns than rows: the same factors, of Xᵀ."""

import numpy as np

from lsqbench.records.arrays import Matrix
from lsqbench.solvers.auto import tall
from lsqbench.solvers.auto.answer import Answer
from lsqbench.solvers.auto.dependencies import Dependencies
from lsqbench.solvers.auto.factor import EPS, row_norms
from lsqbench.solvers.auto.factoring import starts
from lsqbench.solvers.auto.shortest import shortest_by
from lsqbench.solvers.kernels.norms import column_norms
from lsqbench.solvers.kernels.steps import CONVERGED


def solve(X: Matrix, Y: Matrix, wanted: float, eps: float) -> Answer | None:
    """`eps` is that of the dtype that the coefficients will be rounded to."""
    norms, none = column_norms(X), np.empty((0, X.shape[1]), X.dtype)
    for start in starts(X.T, none, wanted):
        factor, reachable, error = start.factor, Y, 0.0
        # The rank is judged with the columns scaled, but the factor is of X with its rows scaled.
        hidden = _ratio(norms, X.T) * _ratio(factor.norms, X)
        if not factor.is_clear(hidden):
            return None
        if factor.dependent:  # X = spansᵀ·B for some rows B, which must give the fit of y on spansᵀ
            rows = Dependencies.in_place(X.T, none, start, EPS / hidden**2)
            if not (rows.hold(hidden) and (fit := tall.solve(rows.spans[0].T, Y.astype(np.float64), 0.0, EPS))):
                continue
            reachable = np.zeros(Y.shape)
            reachable[:, factor.basis] = fit.coefficients
            error = max(rows.misfit, EPS / 2) * factor.condition * hidden
        beta, own_error = shortest_by(factor, X, reachable, norms, wanted)
        fits = (row_norms(beta * norms) * eps <= 1e-4 * row_norms(Y)).all()
        if fits and own_error <= max(wanted, CONVERGED) and error <= max(wanted, 10 * CONVERGED):
            route = f"rank {factor.rank} of {len(norms)}: minimum norm from the rows, by {factor.method}"
            return Answer(beta, max(error, own_error), route, factor.rank, factor)
    return None


def _ratio(norms: Matrix, rows: Matrix) -> float:
    """Of the largest to the smallest, apart from rows of zeros."""
    if (least := norms.min()) == 0 and not rows[norms == 0].any():
        least = norms[norms > 0].min(initial=np.inf)
    return float(norms.max() / least)
