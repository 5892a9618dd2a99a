"""Iterative refinement of the seminormal equations (Björck 1987), for any triangular factor.

With the coefficients and the gradient both in double-double, and a factor from QR, each step gains
about −log10(cond·eps) digits, as refining the augmented system does, but Q is never needed.
"""

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.auto.factor import Factor, length
from lsqbench.solvers.kernels.double_double import Pair, add, residual_and_gradient, widen
from lsqbench.solvers.kernels.gradient import gradient

_EPS = 2.0**-53
_MAX_STEPS = 40


def refine(
    X: Matrix, y: Vector, factor: Factor, start: Vector, *, extended: bool, tolerance: float
) -> tuple[Pair, float]:
    """The solution and its estimated relative error. `extended` asks for double-double gradients."""
    beta, y_size = widen(start), length(y)
    amplification = factor.noise * factor.condition**2
    rounding = _EPS**2 if extended else _EPS / len(y) ** 0.5
    residual_size, last_moved = y_size, np.inf
    for _ in range(_MAX_STEPS):
        if extended:
            residual, (slope, _) = residual_and_gradient(X, y, beta)
            residual_size = length(residual)
        else:
            slope = gradient(X, y, beta[0])
        step, moved = factor.solve(slope)
        beta = add(beta, widen(step)) if extended else widen(beta[0] + step)
        size = max(length(beta[0] * factor.norms), y_size) or 1.0
        error = length(step * factor.norms) / size
        progress = moved / last_moved
        if not progress < 0.9:  # rounding now moves it as much as refinement does
            break
        # What the next step would find. QR's backward error is in X, so only the fit is amplified.
        expected = max(amplification * (moved / size if factor.from_qr else error), progress * error)
        if expected <= tolerance:
            error = expected
            break
        last_moved = moved
    return beta, error + rounding * residual_size / size / factor.extremes[1] ** 2


def refine_each(
    X: Matrix, targets: Matrix, factor: Factor, starts: Matrix, extended: bool = True
) -> tuple[Matrix, float]:
    # Extended precision aims past the last bit, so that small coefficients come out right too.
    tolerance = 1e-20 if extended else 2 * _EPS
    solutions, errors = zip(
        *(
            refine(X, y, factor, start, extended=extended, tolerance=tolerance)
            for y, start in zip(targets, starts, strict=True)
        ),
        strict=True,
    )
    return np.array([high for high, _ in solutions]), float(np.max(errors))
