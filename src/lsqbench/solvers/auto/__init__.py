"""The fastest route to full accuracy.

Each route checks that the data suit it and that its answer has converged. It returns None where
either check fails, and the next, safer one takes over.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.auto import normal, orthogonal, wide
from lsqbench.solvers.auto.answer import Answer
from lsqbench.solvers.contract import AccuracyWarning, SolveError, notes
from lsqbench.solvers.facts import Cost, Facts

FACTS = Facts(
    "chooses a route and checks its answer",
    "you want the right answer fast",
    Cost(reads=5, gram_flops=0.7, cubic_flops=0.3, copies=2.1, squares=4),
    theory=(1, 2, 0, 2),
)

Route = Callable[[Matrix, Matrix], Answer | None]

QUICK_ROUTES = (normal.in_single, normal.in_double, wide.full_row_rank)
CAREFUL_ROUTES = (normal.in_double_double, wide.full_row_rank)
_POOR = {"float64": 1e-10, "float32": 1e-5}


def solve(X: Matrix, y: Vector) -> Vector:
    """Choose a route from the data, check the answer, and warn where it cannot be confirmed."""
    answer = first_answer(X, y, QUICK_ROUTES, X.dtype)
    notes.info(answer.route)
    with np.errstate(over="ignore"):
        coefficients = answer.coefficients.T.astype(X.dtype, order="C").reshape(-1, *y.shape[1:])
    if not np.isfinite(coefficients).all():
        raise SolveError(f"the coefficients are too large for {X.dtype}; rescale the data")
    if not answer.error <= _POOR[X.dtype.name]:
        warnings.warn(
            f"the coefficients may be off by {answer.error:.0e} of their size: {answer.doubt}",
            AccuracyWarning,
            stacklevel=3,
        )
    return coefficients


def first_answer(X: Matrix, y: Vector, routes: Sequence[Route], dtype: np.dtype) -> Answer:
    """The answer of the first route that stands by it; QR, the last resort, always gives one.

    `dtype` is what the coefficients will be rounded to.
    """
    X = np.ascontiguousarray(X)  # the kernels index it flat
    targets = np.ascontiguousarray(y.reshape(len(y), -1).T, np.float64)
    shifts = np.frexp(np.maximum(targets.max(axis=1), -targets.min(axis=1)))[1][:, None]
    if extreme := np.abs(shifts).max() > 30:
        targets = np.ldexp(targets, -shifts)  # a power of two changes no digit
    with np.errstate(all="ignore"):  # each route's own checks catch inf and nan
        for route in routes:
            if answer := route(X, targets):
                return replace(answer, coefficients=np.ldexp(answer.coefficients, shifts)) if extreme else answer
        return orthogonal.any_rank(X, targets, dtype, shifts * extreme)
