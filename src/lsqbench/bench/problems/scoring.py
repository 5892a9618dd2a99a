"""How right an answer is. docs/measuring.md defines each figure."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lsqbench.bench.problems.dataset import Dataset
from lsqbench.bench.problems.reference import Reference, column_norms
from lsqbench.results.rows import Status
from lsqbench.solvers.contract import Matrix, Vector

_MOST_DIGITS = 15
_SURE_ENOUGH = 1e-13  # a reference this good only caps the digits; a worse one may leave them empty
_BLOCK_ELEMENTS = 2**22


@dataclass(frozen=True)
class Score:
    status: Status
    digits: float | None = None
    certified_digits: float | None = None
    r2: float | None = None
    mse: float | None = None
    note: str = ""


@dataclass(frozen=True, eq=False)
class Problem:
    """The numbers that every solver gets, and all that is needed to score its answer."""

    X: Matrix
    y: Vector
    dataset: Dataset
    reference: Reference

    def score(self, coefficients: Vector) -> Score:
        with np.errstate(all="ignore"):
            return self._score(np.asarray(coefficients, np.float64).reshape(self.X.shape[1], -1))

    def _score(self, beta: Matrix) -> Score:
        reference, (y_size, spread) = self.reference, self._sizes
        difference = beta - reference.coefficients
        miss = column_norms(_product(self.X, difference))
        if not np.isfinite(miss).all():
            return Score(Status.WRONG, digits=0.0, note="its fitted values are not finite")
        D = reference.norms[:, None]
        size = np.maximum(column_norms(D * reference.coefficients), y_size)
        error = float(np.nan_to_num([miss / spread, column_norms(D * difference) / size]).max())
        digits: float | None = _digits(max(error, reference.error))
        status, note = Status.OK, ""
        if not reference.error <= max(error / 2, _SURE_ENOUGH):
            digits = None
            note = f"the reference has only {_digits(reference.error):.0f} sure digits: {reference.doubt}"
        if (miss > 0.01 * spread + 100 * np.finfo(self.X.dtype).eps * y_size).any():
            status = Status.WRONG
            note = f"its fit misses the best one by {float((miss / spread).max()):.2g} times the spread of y"
        quality = fit_quality(self.dataset, beta)
        certified = _certified_digits(beta[:, 0], self.dataset.certified)
        return Score(status, digits, certified, float(quality.r2.mean()), float(quality.mse.mean()), note)

    @cached_property
    def _sizes(self) -> tuple[Vector, Vector]:
        """‖y‖ and the spread of y, for each target."""
        Y = self.y.reshape(len(self.y), -1).astype(np.float64)
        size = column_norms(Y)
        if not self.dataset.intercept:
            return size, size
        unit = self.X[:, :1] / self.reference.norms[:1]  # weights change the column of ones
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
    unit = np.maximum(np.abs(Y).max(axis=0), np.finfo(float).tiny)  # keeps the squares in range
    residuals = (Y - dataset.X @ beta) / unit
    Y = (Y - Y[0] if dataset.intercept else Y) / unit
    centred = Y - np.average(Y, axis=0, weights=weights) if dataset.intercept else Y
    mse, variance, absolute = (
        np.average(each, axis=0, weights=weights) for each in (residuals**2, centred**2, np.abs(residuals))
    )
    with np.errstate(all="ignore"):
        return Quality(np.where(variance > 0, 1 - mse / variance, np.nan), mse * unit**2, absolute * unit)


def _product(X: Matrix, B: Matrix) -> Matrix:
    """In float64, a block at a time, so that a float32 X is never converted whole."""
    rows = max(1, _BLOCK_ELEMENTS // X.shape[1])
    return np.concatenate([X[start : start + rows] @ B for start in range(0, len(X), rows)])


def _digits(error: float) -> float:
    return round(float(np.clip(-np.log10(max(error, 1e-300)), 0, _MOST_DIGITS)), 2) + 0.0


def _certified_digits(beta: Vector, certified: Vector | None) -> float | None:
    """NIST's log relative error, of the worst coefficient."""
    if certified is None:
        return None
    return _digits(float((np.abs(beta - certified) / np.where(certified, np.abs(certified), 1)).max()))
