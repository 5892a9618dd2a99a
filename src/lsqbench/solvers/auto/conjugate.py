"""Steps by conjugate gradients, for a dense or a sparse X."""

from dataclasses import dataclass, field

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal

from lsqbench.records.arrays import Design, Matrix, Vector, is_sparse
from lsqbench.solvers.auto.factor import EPS, row_norms
from lsqbench.solvers.auto.normal import NoProgress
from lsqbench.solvers.kernels import gradient, sparse

_LEAST_RESIDUAL = 1e-11  # of the first; much lower, and rounding would lead out of the range of a singular AᵀA
_PRODUCT_NOISE = 1e-13


@dataclass
class ConjugateGradients:
    """XᵀX is never formed: each iteration reads X once. Its coefficients tell the spectrum, as in Lanczos's method."""

    X: Design
    scale: Vector
    most_iterations: int  # for one step
    most_condition: float = np.inf  # it gives up as soon as it meets more
    iterations: int = 0
    spectrum: list[float] = field(default_factory=list)  # the extreme eigenvalues of AᵀA that it has met

    @property
    def method(self) -> str:
        return f"conjugate gradients, {self.iterations} iterations"

    @property
    def condition(self) -> float:
        return float(np.sqrt(max(self.spectrum) / min(self.spectrum))) if self.spectrum else 1.0

    def solve(self, gradients: Matrix, allowed: Vector) -> tuple[Matrix, Vector]:
        return self.reduce(gradients, allowed * min(self.spectrum, default=0) / row_norms(gradients).clip(1e-300))

    def reduce(self, gradients: Matrix, shares: Vector) -> tuple[Matrix, Vector]:
        """The steps that leave no more than these shares of the gradients, and their errors."""
        sizes, products = row_norms(gradients).clip(1e-300), (sparse if is_sparse(self.X) else gradient).normal_products
        residuals, enough = gradients / sizes[:, None], shares.clip(_LEAST_RESIDUAL, 0.01) ** 2
        found, directions, squares = np.zeros_like(residuals), residuals.copy(), row_norms(residuals) ** 2
        history: list[list[tuple[float, float]]] = [[] for _ in gradients]
        while len(live := np.flatnonzero(~(squares <= enough))):
            if len(history[live[0]]) == self.most_iterations or not np.isfinite(squares).all():
                raise NoProgress
            images = self.scale * products(self.X, self.scale * directions[live])
            for k, image in zip(live, images, strict=True):
                length = squares[k] / np.einsum("j,j", directions[k], image)
                found[k] += length * directions[k]
                residuals[k] -= length * image
                previous, squares[k] = squares[k], np.einsum("j,j", residuals[k], residuals[k])
                directions[k] = residuals[k] + squares[k] / previous * directions[k]
                history[k].append((length, squares[k] / previous))
            self.iterations += 1
            if self.most_condition < np.inf:
                least, most = _extremes(*np.transpose(history[live[-1]]))
                if most > least * self.most_condition**2:
                    raise NoProgress
        self.spectrum += [value for own in history[:2] if own for value in _extremes(*np.transpose(own))]
        smallest, largest = min(self.spectrum, default=1), max(self.spectrum, default=1)
        errors = (np.sqrt(squares) + _PRODUCT_NOISE * largest * row_norms(found)) / smallest
        return found * sizes[:, None], errors * sizes


def _extremes(lengths: Vector, ratios: Vector) -> list[float]:
    """Of the tridiagonal matrix that the coefficients make (Saad, Iterative Methods, section 6.7.3)."""
    if not (lengths > 0).all():
        raise NoProgress
    diagonal = 1 / lengths + np.r_[0, ratios[:-1] / lengths[:-1]]
    values = eigvalsh_tridiagonal(diagonal, np.sqrt(ratios[:-1]) / lengths[:-1])
    return [max(float(values[0]), EPS * float(values[-1])), float(values[-1])]
