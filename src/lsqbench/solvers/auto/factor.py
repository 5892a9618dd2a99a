"""A triangular factor of XᵀX, and what it tells of X."""

from dataclasses import dataclass, replace

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.kernels import steps, triangle
from lsqbench.solvers.kernels.factorise import cholesky

EPS = float(np.finfo(np.float64).eps)
RANK_CUTOFF = 100 * EPS  # of the largest singular value, whatever the dtype


@dataclass(frozen=True)
class Factor:
    """U with UᵀU ≈ XᵀX. Singular values are those of X with its columns scaled, and without any dependent ones."""

    upper: Matrix
    norms: Vector
    quality: steps.Quality
    method: str
    dependent: tuple[int, ...] = ()  # columns that it leaves out: a step never changes their coefficients

    @classmethod
    def of_gram(cls, products: Matrix, noise: float) -> "Factor | None":
        """Cholesky, in place. None where rounding could hide a dependent column."""
        norms = np.sqrt(products.diagonal(), dtype=np.float64)
        if (upper := cholesky(products)) is None:
            return None
        largest, smallest = triangle.extremes(upper, norms, 2)
        quality = largest, smallest, noise, False
        method = f"float{8 * upper.itemsize} Cholesky"
        return cls(upper, norms, quality, method) if steps.amplification(quality) <= steps.MOST_AMPLIFIED else None

    @classmethod
    def of_triangle(cls, R: Matrix, method: str = "QR") -> "Factor":
        R, norms = np.ascontiguousarray(R), row_norms(R.T)
        largest, smallest = triangle.extremes(R, norms, 2)
        return cls(R, norms, (largest, smallest, 10 * EPS, True), method)

    def among(self, basis: Vector, norms: Vector) -> "Factor":
        """This factor of some columns, in ascending order, as one of all."""
        upper = np.diag(np.full(len(norms), np.inf))
        upper[basis[:, None], basis] = self.upper
        dependent = tuple(np.flatnonzero(upper.diagonal() == np.inf).tolist())
        return replace(self, upper=upper, norms=norms, dependent=dependent, method=f"pivoted {self.method}")

    @property
    def basis(self) -> Vector:
        """The columns that it keeps."""
        return np.flatnonzero(self.upper.diagonal() < np.inf)

    @property
    def rank(self) -> int:
        return len(self.norms) - len(self.dependent)

    @property
    def smallest(self) -> float:
        return self.quality[1]

    @property
    def condition(self) -> float:
        return self.quality[0] / self.smallest if self.smallest else np.inf

    def is_clear(self, hidden: float = 1.0) -> bool:
        """Whether the rank is, with a margin for the estimate, and for a factor that scaling has `hidden`."""
        return self.condition * hidden * RANK_CUTOFF < 0.1


def row_norms(A: Matrix) -> Vector:
    # einsum rather than BLAS, whose threads would wake for a long vector and then spin
    return np.sqrt(np.einsum("...j,...j", A, A, dtype=np.float64))
