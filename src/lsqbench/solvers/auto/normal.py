"""Routes through the normal equations, for tall problems that are not ill conditioned."""

import numpy as np

from lsqbench.records.arrays import Matrix
from lsqbench.solvers.auto.answer import CONVERGED, Answer
from lsqbench.solvers.auto.factor import Factor
from lsqbench.solvers.auto.refinement import refine_each
from lsqbench.solvers.kernels.gram import gram

_SMALL = 50_000  # elements; below this, double-double costs next to nothing
_COLUMNS_PER_TARGET = 150  # with fewer, the extra pass over X costs more than float32 saves
_PLAIN_SINGULAR_VALUE = 0.05  # above it, a float64 gradient is precise enough


def in_single(X: Matrix, targets: Matrix) -> Answer | None:
    """Factorise in float32 at twice the speed, and refine in float64 (Higham and Pranesh 2021)."""
    if X.size <= _SMALL or X.shape[1] < _COLUMNS_PER_TARGET * len(targets):
        return None
    return _solve(X, targets, np.float32, extended=False)


def in_double(X: Matrix, targets: Matrix) -> Answer | None:
    return _solve(X, targets, np.float64, extended=X.size <= _SMALL)


def in_double_double(X: Matrix, targets: Matrix) -> Answer | None:
    return _solve(X, targets, np.float64, extended=True)


def _solve(X: Matrix, targets: Matrix, dtype: type, extended: bool) -> Answer | None:
    rows, columns = X.shape
    if rows < columns:
        return None
    products, moments = gram(X, targets, dtype)
    factor = Factor.of_gram(products, rows)
    if factor is None or not factor.is_harmless(X.dtype):
        return None
    extended = extended or factor.extremes[1] < _PLAIN_SINGULAR_VALUE
    starts = np.array([factor.solve(moment)[0] for moment in moments])
    coefficients, error = refine_each(X, targets, factor, starts, extended)
    if not error <= CONVERGED:
        return None
    route = f"{dtype.__name__} Cholesky, refined in {'double-double' if extended else 'float64'}"
    return Answer(coefficients, error, route, columns, factor)
