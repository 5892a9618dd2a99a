"""How right an answer is. docs/measuring.md defines each figure."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lsqbench.problems.reference import Reference, column_norms, product, residuals
from lsqbench.records.arrays import Design, Matrix, Vector, dense
from lsqbench.records.dataset import Dataset
from lsqbench.records.measurement import Status

_MOST_DIGITS = 15
_SURE_ENOUGH = 1e-13  # a reference this good only caps the digits; a worse one may leave them empty
_CORRECTLY_ROUNDED = 1e-18
_ROUNDING_DIGITS = 3
_MOST_MISS = 0.01  # of the spread of y
_MOST_ROUNDING = 0.5


@dataclass(frozen=True)
class Score:
    status: Status
    digits: float | None = None
    certified_digits: float | None = None
    r2: float | None = None
    mse: float | None = None
    note: str = ""

    @property
    def merit(self) -> tuple[bool, float]:
        """Sorts the worst first. An answer has no digits only where it matches all that the reference knows."""
        return self.status is Status.OK, np.inf if self.digits is None else self.digits

    def is_far_below(self, other: "Score") -> bool:
        """By more than rounding can explain."""
        if self.digits is None or other.digits is None:
            return self.status is Status.WRONG and other.status is Status.OK
        return self.digits < other.digits - _ROUNDING_DIGITS or (self.merit[0] < other.merit[0] and self.digits < 1)


@dataclass(frozen=True, eq=False)
class Problem:
    """The numbers that every solver gets, and all that is needed to score its answer."""

    X: Design
    y: Vector
    dataset: Dataset
    reference: Reference

    @property
    def rank_and_condition(self) -> tuple[int | None, float | None]:
        return self.reference.rank, self.reference.condition

    def score(self, coefficients: Vector) -> Score:
        return self.worst([coefficients])

    def worst(self, answers: Iterable[Vector]) -> Score:
        betas = (np.asarray(each, np.float64).reshape(self.X.shape[1], -1) for each in answers)
        with np.errstate(all="ignore"):
            score, beta = min(((self._judge(beta), beta) for beta in betas), key=lambda each: each[0].merit)
            quality = fit_quality(self.dataset, beta)
            certified = _certified_digits(beta[:, 0], self.dataset.certified)
        if not np.isfinite(quality.mean_absolute_residual).all():
            return score
        r2, mse = (None if np.isnan(mean := each.mean()) else float(mean) for each in (quality.r2, quality.mse))
        return replace(score, certified_digits=certified, r2=r2, mse=mse)

    def _judge(self, beta: Matrix) -> Score:
        reference, (y_size, spread) = self.reference, self._sizes
        difference = beta - reference.coefficients
        miss = column_norms(product(self.X, difference) - reference.shortfall)
        if not np.isfinite(miss).all():
            return Score(Status.WRONG, digits=0.0, note="its fitted values are not finite")
        size, rounding = self._reference_sizes
        distance = column_norms(reference.norms[:, None] * difference)
        error = float(np.nan_to_num([np.maximum(miss, rounding) / spread, distance / size]).max())
        score = Score(Status.OK, digits_of(max(error, reference.error)))
        if not reference.error <= max(error / 2, _SURE_ENOUGH):
            note = f"the reference has only {digits_of(reference.error):.0f} sure digits: {reference.doubt}"
            score = Score(Status.OK, note=note)
        allowed = _MOST_MISS * spread + 100 * np.finfo(self.X.dtype).eps * y_size
        if (miss > allowed).any() and not ((excess := self._excess(beta)) <= allowed + self._rounding_excess).all():
            note = f"its fit misses the best one by {float((excess / spread).max()):.2g} times the spread of y"
            return replace(score, status=Status.WRONG, note=note)
        return score

    def _excess(self, beta: Matrix) -> Vector:
        """√(‖r‖² − ‖r*‖²). That is the miss where the reference is a true minimiser, and 0 for a better fit."""
        own, least = column_norms(residuals(self.X, self._targets, beta)), self._least_residual
        return np.sqrt((own - least).clip(0)) * np.sqrt(own + least)

    @property
    def _targets(self) -> Matrix:
        return self.y.reshape(len(self.y), -1)

    @cached_property
    def _least_residual(self) -> Vector:
        return column_norms(residuals(self.X, self._targets, self.reference.coefficients) - self.reference.shortfall)

    @cached_property
    def _rounding_excess(self) -> Vector:
        """What the reference itself loses in the problem's dtype: no solver is wrong for that."""
        rounded = self.reference.coefficients.astype(self.X.dtype).astype(np.float64)
        return np.minimum(np.nan_to_num(self._excess(rounded)), _MOST_ROUNDING * self._sizes[1])

    @cached_property
    def _reference_sizes(self) -> tuple[Vector, Vector]:
        """What a distance from the reference is measured against, and the miss of the rounded exact solution."""
        reference = self.reference
        size = column_norms(reference.norms[:, None] * reference.coefficients)
        rounding = column_norms(reference.shortfall)
        if rounding.any() and reference.error > _CORRECTLY_ROUNDED:  # its last bits are luck, so allow half of each
            rounding = column_norms(reference.norms[:, None] * np.spacing(reference.coefficients)) / 2
        return np.maximum(size, self._sizes[0]), rounding

    @cached_property
    def _sizes(self) -> tuple[Vector, Vector]:
        """‖y‖ and the spread of y, for each target."""
        Y = self._targets.astype(np.float64)
        size = column_norms(Y)
        if not self.dataset.intercept:
            return size, size
        unit = dense(self.X[:, :1]) / self.reference.norms[:1]  # weights change the column of ones
        for _ in range(2):
            Y -= unit * (unit * Y).sum(axis=0)
        spread = column_norms(Y)
        return size, np.where(spread > 2 * np.finfo(self.y.dtype).eps * size, spread, size)


@dataclass(frozen=True, eq=False)
class Quality:
    """For each target, over the user's own rows, weighted where they have weights."""

    r2: Vector
    mse: Vector
    mean_absolute_residual: Vector


def fit_quality(dataset: Dataset, beta: Matrix) -> Quality:
    Y, weights = dataset.y.reshape(len(dataset.y), -1), dataset.weights
    unit = np.maximum(np.maximum(Y.max(axis=0), -Y.min(axis=0)), np.finfo(float).tiny)  # keeps the squares in range
    misses, centred = dataset.X @ beta, Y - Y[0] * dataset.intercept
    misses -= Y
    misses /= unit
    centred /= unit
    if dataset.intercept:
        centred -= np.average(centred, axis=0, weights=weights)
    absolute = np.average(np.abs(misses, out=misses), axis=0, weights=weights)
    mse, variance = (np.average(np.square(each, out=each), axis=0, weights=weights) for each in (misses, centred))
    with np.errstate(all="ignore"):
        return Quality(np.where(variance > 0, 1 - mse / variance, np.nan), mse * unit**2, absolute * unit)


def digits_of(error: float) -> float:
    return round(float(np.clip(-np.log10(max(error, 1e-300)), 0, _MOST_DIGITS)), 2) + 0.0


def _certified_digits(beta: Vector, certified: Vector | None) -> float | None:
    """NIST's log relative error, of the worst coefficient."""
    if certified is None:
        return None
    return digits_of(float((np.abs(beta - certified) / np.where(certified, np.abs(certified), 1)).max()))
