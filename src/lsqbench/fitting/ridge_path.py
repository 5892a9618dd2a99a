"""Ridge solutions for many penalties from one decomposition."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.kernels.gram import Products
from lsqbench.solvers.kernels.householder import triangularise


@dataclass(frozen=True, eq=False)
class RidgePath:
    """The ridge solutions for any penalty, from the principal directions of the centred features."""

    squares: Vector  # of their singular values
    directions: Matrix
    moments: Matrix  # the products of the targets with each
    means: tuple[Vector, Vector] | None  # of the features and the targets, where there is an intercept

    @classmethod
    def of_products(cls, products: list[Products], intercept: bool) -> "RidgePath | None":
        """None where squaring would lose the small directions."""
        upper, moments = (reduce(np.add, (each[side] for each in products)) for side in (0, 1))
        means = (upper[0, 1:] / upper[0, 0], moments[:, 0] / upper[0, 0]) if intercept else None
        if means:
            upper, moments = (
                upper[1:, 1:] - np.outer(upper[0, 1:], means[0]),
                moments[:, 1:] - np.outer(moments[:, 0], means[0]),
            )
        if not np.isfinite(upper).all():
            return None
        squares, directions = np.linalg.eigh(upper, "U")
        return cls(squares, directions, (moments @ directions).T, means) if squares[0] > 1e-9 * squares[-1] else None

    @classmethod
    def of_rows(cls, X: Matrix, Y: Matrix, intercept: bool) -> "RidgePath":
        (R, projected), skip = triangularise(X, Y), int(intercept)  # the rest of R is that of the centred features
        U, spectrum, Vt = np.linalg.svd(R[skip:, skip:], full_matrices=False)
        means = (R[0, 1:] / R[0, 0], projected[0] / R[0, 0]) if intercept else None
        return cls(spectrum**2, Vt.T, spectrum[:, None] * (U.T @ projected[skip:]), means)

    def solutions(self, ridges: Vector) -> Matrix:
        """By column, penalty and target."""
        slopes = np.tensordot(self.directions, self.moments[:, None] / np.add.outer(self.squares, ridges)[..., None], 1)
        if self.means is None:
            return slopes
        return np.concatenate([[self.means[1] - np.tensordot(self.means[0], slopes, 1)], slopes])
