"""The steps of iterative refinement, and when to stop. All targets go together.

Errors are relative, in units where every column of X has norm 1.
"""

import numpy as np
from numba.extending import register_jitable

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.kernels.compiling import kernel, lean_kernel, strict_kernel
from lsqbench.solvers.kernels.double_double import Pair
from lsqbench.solvers.kernels.error_free import two_sum
from lsqbench.solvers.kernels.triangle import scaled_length, solve_in_place

# The rows of `state`, which has a column for each target.
Y_SIZE, TOLERANCE, ERROR, MOVED, RESIDUAL, GROWTH = range(6)

# Of a factor: its extreme singular values, its relative error, and whether that error is in X (as QR's is) or in XᵀX.
Quality = tuple[float, float, float, bool]

LAST_BIT = 1e-20  # past it, so that small coefficients come out right too
CONVERGED = 1e-14  # a route gives up rather than return a larger error than this or the one asked for
MOST_STEPS = 40
TINY = 1e-150  # stands in for a size of zero
MOST_AMPLIFIED = 0.1  # beyond it, rounding in XᵀX could hide a dependent column
_MOST_ROUNDING = 1e-4  # of y: what rounding the coefficients may do to the fit


@lean_kernel
def in_range(squares: Vector, itemsize: int) -> bool:
    """Whether squared norms leave room for every product and its rounding error."""
    least, most = (1e-18, 1e24) if itemsize == 4 else (1e-120, 1e120)
    found = True
    for i in range(len(squares)):
        found &= least <= squares[i] <= most
    return found


@lean_kernel
def amplification(quality: Quality) -> float:
    largest, smallest, noise, _ = quality
    return noise * (largest / smallest) * (largest / smallest)


@kernel
def first_state(squares: Vector, along_first: Vector, wanted: float, noise: float) -> Matrix:
    """Where y is nearly a multiple of the first column, an intercept, its spread must be met to `wanted` too."""
    state = np.empty((6, len(squares)))
    for i in range(len(squares)):
        spread = np.sqrt(max(1 - 4 * noise - along_first[i] * along_first[i] / squares[i], 0.0))
        state[Y_SIZE, i] = state[RESIDUAL, i] = np.sqrt(squares[i])
        state[TOLERANCE, i] = (
            max(wanted * spread if squares[i] else wanted, min(wanted, LAST_BIT)) if wanted else LAST_BIT
        )
        state[ERROR, i] = state[MOVED, i] = np.inf
    return state


@strict_kernel
def advance(
    U: Matrix, norms: Vector, quality: Quality, slopes: Pair, beta: Pair, state: Matrix, from_zero: bool
) -> bool:
    """One step for each target that needs it, which uses up its slope. Returns whether any needs another."""
    amplified, goes_on = amplification(quality), False
    for i in range(beta.shape[1]):
        if state[ERROR, i] <= state[TOLERANCE, i] or state[MOVED, i] < 0:
            continue
        step = slopes[0, i]
        moved = solve_in_place(U, step)
        _take(step, beta, i)
        size = max(scaled_length(beta[0, i], norms), state[Y_SIZE, i], TINY)
        error, progress = scaled_length(step, norms) / size, moved / state[MOVED, i]
        if not progress < 0.9:  # rounding now moves it as much as refinement does
            state[ERROR, i], state[MOVED, i] = error, -1
        else:  # what the next step would find; an error in X amplifies only the fit's
            expected = amplified * (1.0 if from_zero else moved / size if quality[3] else error)
            state[ERROR, i], state[MOVED, i] = max(expected, progress * error), np.inf if from_zero else moved
            goes_on |= not state[ERROR, i] <= state[TOLERANCE, i]
        left = state[RESIDUAL, i] * state[RESIDUAL, i] - moved * moved * max(0.0, 1 - amplified)
        state[RESIDUAL, i], state[GROWTH, i] = np.sqrt(max(left, 0.0)), size / max(state[Y_SIZE, i], TINY)
    return goes_on


@strict_kernel
def advance_dual(U: Matrix, Y: Matrix, fitted: Pair, minus_z: Pair, squares: Vector) -> float:
    """One step towards XXᵀz = y. Returns the worst share of β = Xᵀz, whose `squares` are given, that it moves."""
    worst = 0.0
    for i in range(len(Y)):
        step = fitted[0, i]
        for j in range(len(U)):
            step[j] = (step[j] - Y[i, j]) + fitted[1, i, j]
        share = solve_in_place(U, step) / max(np.sqrt(squares[i]), TINY)
        worst = share if share > worst or share != share else worst
        _take(step, minus_z, i)
    return worst


@register_jitable(fastmath=False, _nrt=False)
def _take(step: Vector, beta: Pair, i: int) -> None:
    for j in range(beta.shape[2]):
        high, error = two_sum(beta[0, i, j], step[j])
        beta[0, i, j], beta[1, i, j] = two_sum(high, error + beta[1, i, j])


@lean_kernel
def worst_error(state: Matrix, quality: Quality, rounding: float) -> float:
    """With what the gradients' own `rounding` hides."""
    worst = 0.0
    for i in range(state.shape[1]):
        size = state[GROWTH, i] * max(state[Y_SIZE, i], TINY)
        error = state[ERROR, i] + rounding * state[RESIDUAL, i] / size / (quality[1] * quality[1])
        worst = error if error > worst or error != error else worst
    return worst


@lean_kernel
def survives_rounding(state: Matrix, eps: float) -> bool:
    """Whether the coefficients still fit once they are rounded to a dtype of that eps."""
    found = True
    for i in range(state.shape[1]):
        found &= state[GROWTH, i] * eps < _MOST_ROUNDING
    return found
