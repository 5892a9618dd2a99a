"""The columns that a factor leaves out, as sums of those that it keeps: B·W, for the basis B."""

from dataclasses import dataclass

import numpy as np

from lsqbench.records.arrays import Matrix
from lsqbench.solvers.auto.factor import EPS, RANK_CUTOFF
from lsqbench.solvers.auto.factoring import Start
from lsqbench.solvers.auto.refinement import refined
from lsqbench.solvers.kernels import steps
from lsqbench.solvers.kernels.double_double import Pair

_BITS = 30


@dataclass(frozen=True)
class Dependencies:
    fits: Pair  # of each target, on the basis alone
    spans: Pair  # [I W] in the columns' own order: X = B·spans
    misfit: float  # the worst share of a dependency that does not cancel
    error: float
    columns: tuple[int, ...]  # that take part

    @classmethod
    def of(cls, X: Matrix, Y: Matrix, start: Start, wanted: float) -> "Dependencies":
        """A null vector is a solution for y = 0 that has −1 in a dependent column, so one read refines them all."""
        factor, targets, left_out = start.factor, len(Y), np.array(start.factor.dependent)
        assert start.solutions is not None
        guesses, norms = start.solutions[targets:], factor.norms + (factor.norms == 0)
        grid = np.exp2(np.round(np.log2(norms[left_out, None] / norms)) - _BITS)
        guesses[:] = np.round(guesses / grid) * grid  # most weights are 0 or ±1, and now exactly so
        guesses[np.arange(len(left_out)), left_out] = -1
        found = refined(X, Y, start, wanted)
        nulls, state = found.beta[:, targets:], found.state[:, targets:]
        sizes = state[steps.GROWTH] * steps.TINY
        misfits = state[steps.RESIDUAL] / sizes
        # A weight at rounding level is a zero; left in, a change of units would magnify it.
        shares = np.abs(nulls[0]) * factor.norms / sizes[:, None]
        nulls *= shares > np.maximum(EPS / 32, 4 * misfits)[:, None]
        is_kept = factor.upper.diagonal() < np.inf
        spans = np.zeros((2, factor.rank, len(is_kept)))
        spans[0][:, is_kept], spans[:, :, left_out] = np.eye(factor.rank), nulls[:, :, is_kept].transpose(0, 2, 1)
        columns = tuple(np.flatnonzero((shares > 1e-9).any(axis=0) | ~is_kept).tolist())
        return cls(found.beta[:, :targets, is_kept], spans, float(misfits.max()), found.error, columns)

    def hold(self, hidden: float = 1.0) -> bool:
        """Clearly below the cut-off, even with a factor that scaling has `hidden`."""
        return self.misfit * hidden < RANK_CUTOFF / 4
