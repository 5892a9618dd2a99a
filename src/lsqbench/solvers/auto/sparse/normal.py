"""Two ways to a step δ with AᵀA·δ = g, for A = X·scale. Each also bounds the error of its steps."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal

from lsqbench.records.arrays import Design, Matrix, Vector
from lsqbench.solvers.auto.factor import EPS, Factor, row_norms
from lsqbench.solvers.auto.factoring import pivoted
from lsqbench.solvers.kernels import sparse, steps, triangle

_LEAST_RESIDUAL = 1e-11  # of the first; much lower, and rounding would lead out of the range of a singular AᵀA
_PRODUCT_NOISE = 1e-13


class NoProgress(Exception):
    """This way does not suit the problem."""


class Normal(Protocol):
    scale: Vector

    def solve(self, gradients: Matrix, allowed: Vector) -> tuple[Matrix, Vector]:
        """It need not make a step's error smaller than `allowed`."""


@dataclass
class Cholesky:
    scale: Vector
    factor: Factor
    condition = None  # the factor tells it

    @property
    def method(self) -> str:
        return f"{self.factor.method} of the sparse XᵀX"

    @classmethod
    def of(cls, X: Design, scale: Vector) -> "Cholesky":
        products, noise = sparse.gram(X), EPS * (8 + X.shape[0] / 16)  # the sums of equal terms err alike
        if not (factor := Factor.of_gram(products.copy(), noise) or pivoted(products, noise)):
            raise NoProgress
        return cls(scale, factor)

    def solve(self, gradients: Matrix, allowed: Vector) -> tuple[Matrix, Vector]:
        found = np.ascontiguousarray(gradients * self.factor.norms)
        triangle.solve_each(self.factor.upper, found)
        found *= self.factor.norms
        return found, steps.amplification(self.factor.quality) * row_norms(found)


@dataclass
class ConjugateGradients:
    """XᵀX is never formed: each iteration reads X once. Its coefficients tell the spectrum, as in Lanczos's method."""

    X: Design
    scale: Vector
    most_iterations: int  # for one step
    iterations: int = 0
    spectrum: list[float] = field(default_factory=list)  # the extreme eigenvalues of AᵀA that it has met

    @property
    def method(self) -> str:
        return f"conjugate gradients, {self.iterations} iterations"

    @property
    def condition(self) -> float:
        return float(np.sqrt(max(self.spectrum) / min(self.spectrum))) if self.spectrum else 1.0

    def solve(self, gradients: Matrix, allowed: Vector) -> tuple[Matrix, Vector]:
        sizes = row_norms(gradients).clip(1e-300)
        residuals = gradients / sizes[:, None]
        enough = np.maximum(allowed * min(self.spectrum, default=0) / sizes, _LEAST_RESIDUAL).clip(max=0.01) ** 2
        found, directions, squares = np.zeros_like(residuals), residuals.copy(), row_norms(residuals) ** 2
        history: list[list[tuple[float, float]]] = [[] for _ in gradients]
        while len(live := np.flatnonzero(~(squares <= enough))):
            if len(history[live[0]]) == self.most_iterations or not np.isfinite(squares).all():
                raise NoProgress
            images = self.scale * sparse.normal_products(self.X, self.scale * directions[live])
            for k, image in zip(live, images, strict=True):
                length = squares[k] / np.einsum("j,j", directions[k], image)
                found[k] += length * directions[k]
                residuals[k] -= length * image
                previous, squares[k] = squares[k], np.einsum("j,j", residuals[k], residuals[k])
                directions[k] = residuals[k] + squares[k] / previous * directions[k]
                history[k].append((length, squares[k] / previous))
            self.iterations += 1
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
