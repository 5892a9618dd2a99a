import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.contract import SolveError, each_target, notes

_MAX_ITERATIONS = 1000


def solve(X: Matrix, y: Vector) -> Vector:
    """Conjugate gradients on the least-squares problem (CGLS), columns scaled.

    It never forms XᵀX, so it wins with many well-conditioned features. The
    number of iterations grows with the condition number.
    """
    norms = np.sqrt(np.einsum("ij,ij->j", X, X))
    if not np.isfinite(norms).all():
        raise SolveError("the column norms overflow; rescale the columns or use auto")
    scale = 1 / np.where(norms > 0, norms, 1)
    return each_target(lambda target: _iterate(X, target, scale), y)


def _iterate(X: Matrix, y: Vector, scale: Vector) -> Vector:
    """Björck, Numerical Methods for Least Squares Problems, algorithm 7.4.1."""
    size = np.abs(y).max() or 1
    residual = y / size
    solution = np.zeros_like(scale)
    direction = gradient = scale * (residual @ X)
    squared = gradient @ gradient
    good_enough = (4 * np.finfo(X.dtype).eps) ** 2 * (residual @ residual) * len(scale)
    for iteration in range(_MAX_ITERATIONS):
        if squared <= good_enough:
            notes.info("%d iterations", iteration)
            return solution * scale * size
        image = X @ (scale * direction)
        step = squared / (image @ image)
        solution += step * direction
        residual -= step * image
        gradient = scale * (residual @ X)
        previous, squared = squared, gradient @ gradient
        direction = gradient + squared / previous * direction
    raise SolveError(f"did not converge in {_MAX_ITERATIONS} iterations: X is ill conditioned; use auto")
