"""Steps from the Cholesky factor of a sparse XᵀX."""

from dataclasses import dataclass

import numpy as np

from lsqbench.records.arrays import Design, Matrix, Vector
from lsqbench.solvers.auto.factor import EPS, Factor, row_norms
from lsqbench.solvers.auto.factoring import pivoted
from lsqbench.solvers.auto.normal import NoProgress
from lsqbench.solvers.kernels import sparse, steps, triangle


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
