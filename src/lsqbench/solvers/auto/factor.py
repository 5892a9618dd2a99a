"""A triangular factor of XᵀX, and what it tells of X."""

from functools import cache, cached_property

import numpy as np
from scipy.linalg import get_blas_funcs

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.kernels.factorise import cholesky
from lsqbench.solvers.kernels.gram import gram_noise

# Squared column norms that leave room for every product and its rounding error.
_SAFE_SQUARES = {"f": (1e-18, 1e24), "d": (1e-120, 1e120)}


def length(vector: Vector) -> float:
    # einsum rather than BLAS, whose threads would wake for a long vector and then spin
    return float(np.einsum("i,i", vector, vector)) ** 0.5


class Factor:
    """L with LLᵀ ≈ XᵀX, to a relative error of `noise`. Singular values are those of X, columns scaled."""

    def __init__(self, lower: Matrix, norms: Vector, noise: float, from_qr: bool) -> None:
        self.lower, self.norms, self.noise, self.from_qr = lower, norms, noise, from_qr
        self._trsv = get_blas_funcs("trsv", (lower,))

    @classmethod
    def of_gram(cls, products: Matrix, rows: int) -> "Factor | None":
        """Cholesky, in place. None where rounding or range could hide a dependent column."""
        squares = products.diagonal().astype(np.float64)
        least, most = _SAFE_SQUARES[products.dtype.char]
        if not (squares.min() >= least and squares.max() <= most):
            return None
        if (lower := cholesky(products)) is None:
            return None
        factor = cls(lower, np.sqrt(squares), gram_noise(rows, products.dtype.type), from_qr=False)
        return factor if factor.noise * factor.condition**2 <= 0.1 else None

    @classmethod
    def of_triangle(cls, R: Matrix) -> "Factor":
        norms = np.sqrt(np.einsum("ij,ij->j", R, R))
        return cls(np.asfortranarray(R.T), norms, 10 * float(np.finfo(np.float64).eps), from_qr=True)

    def solve(self, gradient: Vector) -> tuple[Vector, float]:
        """The step (XᵀX)⁻¹·gradient, and how far it moves the fitted values."""
        size = length(gradient / self.norms) or 1.0  # keeps float32 in range
        half = self._trsv(self.lower, gradient / size, lower=True)
        step = self._trsv(self.lower, half, lower=True, trans=1)
        return step.astype(np.float64) * size, length(half) * size

    @cached_property
    def extremes(self) -> tuple[float, float]:
        return self.estimate_extremes(iterations=2)

    @property
    def condition(self) -> float:
        largest, smallest = self.extremes
        return largest / smallest if smallest > 1e-100 else np.inf

    def is_harmless(self, dtype: np.dtype, hidden: float = 1.0) -> bool:
        """Whether X clearly has full rank, and rounding the solution to `dtype` cannot spoil its fit.

        With a margin for the estimate, and for a further factor that scaling has `hidden`.
        """
        return self.condition * hidden * float(np.finfo(dtype).eps) < 1e-4

    def estimate_extremes(self, iterations: int) -> tuple[float, float]:
        """The largest and smallest singular value, by power and inverse iteration."""
        top = bottom = _start(len(self.norms))
        for _ in range(iterations):
            direction = (top / (self.norms * length(top))).astype(self.lower.dtype)
            half = np.einsum("ij,i->j", self.lower, direction)
            top = np.einsum("ij,j->i", self.lower, half) / self.norms
            step, moved = self.solve(bottom * self.norms / length(bottom))
            bottom = step * self.norms
        return length(top) / (length(half) or np.nan), moved / (length(bottom) or np.nan)


@cache
def _start(size: int) -> Vector:
    return np.random.default_rng(0).standard_normal(size)
