"""A stack of problems, which is as right as the worst of them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lsqbench.problems.reference import Reference
from lsqbench.problems.scoring import Problem, Score
from lsqbench.records.arrays import Matrix, Vector
from lsqbench.records.dataset import Dataset
from lsqbench.records.measurement import Status

_JUDGED = 8  # by each of the two errors


@dataclass(frozen=True, eq=False)
class Batch:
    X: Matrix  # (b, n, p)
    y: Matrix  # (b, n)
    datasets: list[Dataset]
    references: list[Reference]

    @property
    def rank_and_condition(self) -> tuple[int | None, float | None]:
        return min(each.rank or 0 for each in self.references), max(each.condition or 0 for each in self.references)

    def worst(self, answers: Iterable[Matrix]) -> Score:
        """R² and MSE are the first problem's, since each solver has another worst one."""
        scored = ((score, answer) for answer in answers for score in self._scores(answer))
        worst, answer = min(scored, key=lambda each: each[0].merit)
        first = self._problem(0).score(answer[0])
        return replace(worst, r2=first.r2, mse=first.mse)

    def _problem(self, index: int) -> Problem:
        return Problem(self.X[index], self.y[index], self.datasets[index], self.references[index])

    def _scores(self, answer: Matrix) -> Iterable[Score]:
        """Both errors are worked out for all problems at once. Those with the largest then go to the judge."""
        best, norms, sizes, spreads = self._facts
        with np.errstate(all="ignore"):
            difference = answer - best
            misses = np.linalg.norm(np.einsum("bnp,bp->bn", self.X, difference), axis=1) / spreads
            distances = np.linalg.norm(norms * difference, axis=1) / sizes
        for index in np.unique(np.argsort([misses, distances], axis=1)[:, -_JUDGED:]):  # nan sorts last
            score = self._problem(index).score(answer[index])
            yield score if score.status is Status.OK else replace(score, note=f"in problem {index}, {score.note}")

    @cached_property
    def _facts(self) -> tuple[Matrix, Matrix, Vector, Vector]:
        best = np.array([each.coefficients[:, 0] for each in self.references])
        norms, y = np.array([each.norms for each in self.references]), self.y.astype(np.float64)
        lengths = np.linalg.norm(y, axis=1).clip(1e-300)
        if self.datasets[0].intercept:
            units = self.X[:, :, 0] / norms[:, :1]
            y -= units * (units * y).sum(axis=1, keepdims=True)
        spreads = np.linalg.norm(y, axis=1)
        spreads = np.where(spreads > 2 * np.finfo(self.y.dtype).eps * lengths, spreads, lengths)
        return best, norms, np.maximum(np.linalg.norm(norms * best, axis=1), lengths), spreads
