"""One sparse problem, solved by any way to its steps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lsqbench.records.arrays import Design, Matrix, Vector
from lsqbench.solvers.auto.answer import Answer
from lsqbench.solvers.auto.conjugate import ConjugateGradients
from lsqbench.solvers.auto.factor import EPS, row_norms
from lsqbench.solvers.auto.normal import allowed_errors, probes, refined
from lsqbench.solvers.auto.sparse.cholesky import Cholesky
from lsqbench.solvers.auto.sparse.null_space import null_space
from lsqbench.solvers.kernels import sparse

_MOST_NULL_VECTORS = {Cholesky: 1024, ConjugateGradients: 64}


@dataclass(frozen=True)
class System:
    X: Design
    Y: Matrix  # a row for each target
    norms: Vector  # of the columns
    moments: Matrix  # Xᵀy
    wanted: float

    @cached_property
    def scale(self) -> Vector:
        """An empty column is scaled away."""
        return (self.norms > 0) / (self.norms + (self.norms == 0))

    def answer(self, normal: Cholesky | ConjugateGradients) -> Answer:
        X, Y, scale, sizes = self.X, self.Y, self.scale, row_norms(self.Y)
        factor = normal.factor if isinstance(normal, Cholesky) else None
        # The probe takes its first step together with the targets, since a read of X serves two.
        probe = probes(normal, int(factor is None or bool(factor.dependent)), 0)
        slopes = np.vstack([self.moments, -sparse.normal_products(X, probe * scale) if len(probe) else probe])
        first, errors = normal.solve(slopes * scale, np.zeros(len(slopes)))
        most = _MOST_NULL_VECTORS[type(normal)]
        basis = null_space(X, normal, probe + first[len(Y) :], most) if len(probe) else probe
        found, error = refined(X, Y, normal, first[: len(Y)], sizes, allowed_errors(Y, self.wanted), errors[: len(Y)])
        beta, moved = _shortest(found * scale, basis * scale)
        error = max(
            error, *row_norms(moved * self.norms) / np.maximum(row_norms(beta * self.norms), sizes).clip(1e-300)
        )
        dependent = tuple(np.flatnonzero((scale == 0) | basis.any(axis=0)).tolist())
        rank = int(np.count_nonzero(scale)) - len(basis)
        route = f"rank {rank} of {len(scale)}: {normal.method}, minimum norm" if dependent else normal.method
        return Answer(beta, error, route, rank, factor, dependent=dependent, condition=normal.condition)

    def unscaled_answer(self, most_iterations: int) -> Answer:
        """With no probe, a direction that the iterations have not met shows only in further steps: take them all."""
        normal = ConjugateGradients(self.X, (self.norms > 0) / self.norms.max(), most_iterations)
        start, allowed = np.zeros_like(self.moments), np.zeros(len(self.Y))
        found, error = refined(self.X, self.Y, normal, start, row_norms(self.Y), allowed)
        error = max(error, EPS * normal.condition)  # by which rounding leads into the null space
        return Answer(found * normal.scale, error, f"unscaled {normal.method}", None, None)


def _shortest(beta: Matrix, basis: Matrix) -> tuple[Matrix, Vector]:
    """Without its part in the null space. The last time only mends the others, so it tells the error."""
    moved = np.zeros_like(beta)
    if len(basis):
        basis = basis / row_norms(basis)[:, None]
        inverse = np.linalg.pinv(basis, rtol=0)
        for _ in range(3):
            moved = beta @ inverse @ basis
            beta = beta - moved
    return beta, moved
