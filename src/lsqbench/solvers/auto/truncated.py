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
from lsqbench.solvers.auto.answer import CONVERGED, Answer
from lsqbench.solvers.auto.factor import length
from lsqbench.solvers.kernels.double_double import residual_and_gradient, widen

_EPS = float(np.finfo(np.float64).eps)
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
        confirmed = answer.error <= CONVERGED
        # numpy's cut-off is lower than ours on a small matrix. With no gap in the spectrum, go past both.
        lowest = _EPS * min(100, max(self.X.shape))
        ranks = self._ranks(lowest if confirmed else max(_EPS, lowest / _CUTOFF_STEP**2))
        whole = confirmed and answer.rank >= ranks[-1]
        coefficients, replaced = answer.coefficients.copy(), False
        for beta, y, projection in zip(coefficients, targets, projected, strict=True):
            if whole and length(beta * self.norms) <= _HARMLESS_GROWTH * length(y):
                continue
            least, best = min(self._candidates(ranks, y, projection), key=lambda each: each[0])
            rounding = np.finfo(self.dtype).eps * max(100 * length(y), 16 * confirmed * length(best * self.norms))
            spread = length(y - y.mean()) or length(y)
            allowed = np.hypot(least * (1 + 100 * _EPS), np.clip(rounding, _LEAST_LOSS * spread, _MOST_LOSS * spread))
            if not self._evaluate(beta, y)[0] <= allowed:
                beta[:], replaced = best, True
        if not replaced:
            return answer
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

    def _candidates(self, ranks: list[int], y: Vector, projection: Vector) -> Iterator[tuple[float, Vector]]:
        """Rounded solutions with their residual norms, the lower ranks first."""
        U, spectrum, Vt = self._svd
        for rank in ranks:
            inverse = Vt[:rank].T / spectrum[:rank] / self.norms[:, None]
            beta = inverse @ (projection @ U[:, :rank])
            for _ in range(1 + _CORRECTIONS):
                residual, beta, slope = self._evaluate(beta, y)
                yield residual, beta
                beta = beta + inverse @ (slope @ inverse)

    def _evaluate(self, beta: Vector, y: Vector) -> tuple[float, Vector, Vector]:
        """The residual norm of β as the dtype would hold it, that β, and the gradient there."""
        mantissas, exponents = np.frexp(beta)
        rounded = np.ldexp(mantissas.astype(self.dtype).astype(np.float64), exponents)
        residual, (slope, _) = residual_and_gradient(self.X, y, widen(rounded))
        return float(np.nan_to_num(length(residual), nan=np.inf)), rounded, slope
