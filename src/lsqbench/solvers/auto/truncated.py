"""The fit comes before the minimum norm.

Rounding β moves the fitted values by about eps·‖Dβ‖, with D the column norms. Where the columns differ
greatly in size, the shortest β can make that larger than y itself. A truncated SVD of the scaled columns
has the least ‖Dβ‖ for its rank, so it takes over wherever its true residual is smaller.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import svd

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.auto.answer import Answer
from lsqbench.solvers.auto.factor import EPS, row_norms
from lsqbench.solvers.kernels.double_double import gradients, widen

_CONFIRMED = 1e-13
_HARMLESS_GROWTH = 1e3  # of ‖Dβ‖ over ‖y‖
_LEAST_LOSS, _MOST_LOSS = 1e-9, 0.005  # of the spread of y: bounds on what an answer may lose to rounding
_CUTOFF_STEP = 4
_CORRECTIONS = 2


@dataclass(frozen=True, eq=False)
class Truncations:
    X: Matrix  # = QR
    R: Matrix
    norms: Vector
    spectrum: Vector  # of R with its columns scaled
    dtype: np.dtype

    def keep_the_fit(self, answer: Answer, targets: Matrix, projected: Matrix) -> Answer:
        """The answer itself, unless a truncated one fits clearly better. `projected` is Qᵀy."""
        confirmed = answer.error <= _CONFIRMED
        # numpy's cut-off is lower than ours on a small matrix. With no gap in the spectrum, go past both.
        lowest = EPS * min(100, max(self.X.shape))
        ranks = self._ranks(lowest if confirmed else max(EPS, lowest / _CUTOFF_STEP**2))
        whole = confirmed and (answer.rank or 0) >= ranks[-1]
        sizes, beta = row_norms(targets), answer.coefficients
        doubted = np.flatnonzero(~(whole & (row_norms(beta * self.norms) <= _HARMLESS_GROWTH * sizes)))
        if not len(doubted):
            return answer
        Y, sizes = targets[doubted], sizes[doubted]
        least, best = np.full(len(Y), np.inf), np.zeros((len(Y), len(self.norms)))
        for residuals, candidates in self._candidates(ranks, Y, projected[doubted]):
            best[residuals < least] = candidates[residuals < least]
            least = np.minimum(least, residuals)
        rounding = np.finfo(self.dtype).eps * np.maximum(100 * sizes, 16 * confirmed * row_norms(best * self.norms))
        spreads = row_norms(Y - Y.mean(axis=1, keepdims=True))
        spreads = np.where(spreads > 0, spreads, sizes)
        allowed = np.hypot(least * (1 + 100 * EPS), np.clip(rounding, _LEAST_LOSS * spreads, _MOST_LOSS * spreads))
        if not (is_worse := ~(self._evaluate(beta[doubted], Y)[0] <= allowed)).any():
            return answer
        coefficients = beta.copy()
        coefficients[doubted[is_worse]] = best[is_worse]
        return replace(
            answer,
            coefficients=coefficients,
            error=1.0,
            route=f"rank {answer.rank} of {len(self.norms)}: truncated SVD, the best fit",
            doubt="the rank of X is not clear cut, or the shortest solution would not survive rounding",
        )

    def _ranks(self, lowest: float) -> list[int]:
        """At cut-offs from the lowest to where the dtype's rounding stops mattering."""
        cutoffs = np.exp(np.arange(np.log(lowest), np.log(1e4 * np.finfo(self.dtype).eps), np.log(_CUTOFF_STEP)))
        return sorted({int((self.spectrum > cutoff * self.spectrum[0]).sum()) for cutoff in cutoffs})

    @cached_property
    def _svd(self) -> tuple[Matrix, Vector, Matrix]:
        return svd(self.R / self.norms, full_matrices=False, check_finite=False)

    def _candidates(self, ranks: list[int], Y: Matrix, projected: Matrix) -> Iterator[tuple[Vector, Matrix]]:
        """Rounded solutions with their residual norms, the lower ranks first."""
        U, spectrum, Vt = self._svd
        for rank in ranks:
            inverse = Vt[:rank] / spectrum[:rank, None] / self.norms
            beta = projected @ U[:, :rank] @ inverse
            for _ in range(1 + _CORRECTIONS):
                residuals, beta, slopes = self._evaluate(beta, Y)
                yield residuals, beta
                beta = beta + slopes @ inverse.T @ inverse

    def _evaluate(self, beta: Matrix, Y: Matrix) -> tuple[Vector, Matrix, Matrix]:
        """The residual norms of β as the dtype would hold it, that β, and the gradients there."""
        mantissas, exponents = np.frexp(beta)
        rounded = np.ldexp(mantissas.astype(self.dtype).astype(np.float64), exponents)
        slopes, squares = gradients(self.X, Y, widen(rounded))
        return np.where(squares >= 0, np.sqrt(squares), np.inf), rounded, slopes[0, :, : len(self.norms)]
