"""The columns that a factor leaves out, as sums of those that it keeps: B·W, for the basis B."""

from dataclasses import dataclass, replace

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.auto.factor import EPS, RANK_CUTOFF
from lsqbench.solvers.auto.factoring import Start
from lsqbench.solvers.auto.refinement import Refined, refined
from lsqbench.solvers.kernels import steps
from lsqbench.solvers.kernels.double_double import Pair

_BITS = 30


@dataclass(frozen=True)
class Dependencies:
    fits: Pair  # of each target, on the basis alone
    spans: Pair  # [I W] in the columns' own order: X = B·spans
    norms: Vector  # of all columns
    misfit: float  # the worst share of a dependency that does not cancel
    error: float
    columns: tuple[int, ...]  # that take part

    @classmethod
    def in_place(cls, X: Matrix, Y: Matrix, start: Start, wanted: float) -> "Dependencies":
        """A null vector is a solution for y = 0 that has −1 in a dependent column, so X need not be copied."""
        factor, others = start.factor, np.array(start.factor.dependent)
        assert start.solutions is not None
        guesses, norms = start.solutions[len(Y) :], factor.norms + (factor.norms == 0)
        grid = np.exp2(np.round(np.log2(norms[others, None] / norms)) - _BITS)
        guesses[:] = np.round(guesses / grid) * grid  # most weights are 0 or ±1, and now exactly so
        guesses[np.arange(len(others)), others] = -1
        found, basis = refined(X, Y, start, wanted), factor.basis
        return cls.of(replace(found, beta=found.beta[:, :, basis]), basis, others, factor.norms)

    @classmethod
    def of(cls, found: Refined, basis: Vector, others: Vector, norms: Vector) -> "Dependencies":
        """From the fits on the basis of the targets, and then of the other columns."""
        targets = found.beta.shape[1] - len(others)
        weights, state = found.beta[:, targets:], found.state[:, targets:]
        sizes = (state[steps.GROWTH] * state[steps.Y_SIZE].clip(steps.TINY))[:, None]
        misfits, shares = state[steps.RESIDUAL, :, None] / sizes, np.abs(weights[0]) * norms[basis] / sizes
        # A weight at rounding level is a zero; left in, a change of units would magnify it.
        weights *= shares > np.maximum(EPS / 32, 4 * misfits)
        spans = np.zeros((2, len(basis), len(norms)))
        spans[0, np.arange(len(basis)), basis], spans[:, :, others] = 1, weights.transpose(0, 2, 1)
        columns = tuple(sorted([*basis[(shares > 1e-9).any(axis=0)].tolist(), *others.tolist()]))
        return cls(found.beta[:, :targets], spans, norms, float(misfits.max()), found.error, columns)

    def hold(self, hidden: float = 1.0) -> bool:
        """Clearly below the cut-off, even with a factor that scaling has `hidden`."""
        return self.misfit * hidden < RANK_CUTOFF / 4
