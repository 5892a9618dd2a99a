"""How time and memory grow: measured exponents, and cost models for prediction."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from lsqbench.analysis.statistics import t_quantile
from lsqbench.records.case import Case
from lsqbench.records.measurement import Status
from lsqbench.records.result import Result

Array = NDArray[np.float64]
Terms = dict[str, Callable[[Array, Array], Array]]

_TIME_TERMS: Terms = {
    "overhead": lambda n, p: np.ones_like(n),
    "n·p": lambda n, p: n * p,
    "n·p²": lambda n, p: n * p * np.minimum(n, p),
    "p³": lambda n, p: np.minimum(n, p) ** 3,
}
MEMORY_TERMS: Terms = {
    "overhead": lambda n, p: np.ones_like(n),
    "n": lambda n, p: n,
    "n·p": lambda n, p: n * p,
    "p²": lambda n, p: np.minimum(n, p) ** 2,
}
LEAST_SHAPES = 4
MEMORY_RESOLUTION = 3e5  # bytes
_LEAST_MISFIT = 0.1
_MISFIT_PER_EXTRAPOLATION = 0.1  # for each factor of e beyond the measured shapes


def time_terms(case: Case) -> Terms:
    """The entries of a sparse X may grow with its rows alone."""
    return (
        {"overhead": _TIME_TERMS["overhead"], "n": MEMORY_TERMS["n"]} | _TIME_TERMS
        if case.layout == "csr"
        else _TIME_TERMS
    )


@dataclass(frozen=True)
class Range:
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Points:
    """One solver's measurements over shapes. A `bound` is a time-out: the true value is larger."""

    samples: Array
    features: Array
    values: Array
    bound: NDArray[np.bool_]

    @classmethod
    def of_time(cls, rows: list[Result]) -> "Points":
        usable = [row for row in rows if row.time or (row.status == Status.TIMEOUT and row.limit_seconds)]
        return cls._of(usable, lambda row: row.seconds if row.time else row.limit_seconds or 0)

    @classmethod
    def of_memory(cls, rows: list[Result]) -> "Points":
        usable = [row for row in rows if row.has_answer and row.peak_bytes is not None]
        return cls._of(usable, lambda row: max(row.peak_bytes or 0, MEMORY_RESOLUTION))

    @classmethod
    def _of(cls, rows: list[Result], value: Callable[[Result], float]) -> "Points":
        table = np.array(
            [[r.case.samples, r.case.features, value(r), not r.has_answer] for r in rows if r.case.samples]
        )
        samples, features, values, bound = table.astype(float).reshape(-1, 4).T
        return cls(samples, features, values, bound > 0)

    def varies(self, axis: str) -> bool:
        return len(set(getattr(self, axis)[~self.bound])) > 1

    def counted(self, predict: Callable[[NDArray[np.bool_]], Array]) -> NDArray[np.bool_]:
        """The measured points, and each bound that a fit would otherwise pass below."""
        chosen = ~self.bound
        while (violated := ~chosen & (predict(chosen) < self.values)).any():
            chosen = chosen | violated
        return chosen


def exponents(points: Points) -> dict[str, Range]:
    """The power law's exponent, with a 95% interval, for each axis. Empty where the grid is too small."""
    axes = [axis for axis in ("samples", "features") if points.varies(axis)]
    design = np.column_stack([np.ones_like(points.values), *(np.log(getattr(points, axis)) for axis in axes)])
    measured, logs = design[~points.bound], np.log(points.values)
    if not axes or len(measured) < len(axes) + 2 or np.linalg.matrix_rank(measured) <= len(axes):
        return {}
    chosen = points.counted(lambda some: np.exp(design @ np.linalg.lstsq(design[some], logs[some])[0]))
    inverse = np.linalg.pinv(design[chosen])
    fit, freedom = inverse @ logs[chosen], chosen.sum() - len(axes) - 1
    deviation = np.sqrt(np.sum((logs - design @ fit)[chosen] ** 2) / freedom)
    margins = t_quantile(0.05, int(freedom)) * deviation * np.linalg.norm(inverse, axis=1)
    return {axis: Range(fit[i], fit[i] - margins[i], fit[i] + margins[i]) for i, axis in enumerate(axes, 1)}


@dataclass(frozen=True, eq=False)
class CostModel:
    """A sum of terms with weights that are never negative, fitted for the least relative error."""

    terms: Terms
    points: Points
    weights: Array
    refits: Array  # the weights with each point left out in turn
    misfit: float  # the standard deviation of log(measured / fitted)

    @classmethod
    def fit(cls, points: Points, terms: Terms) -> "CostModel | None":
        if (~points.bound).sum() < LEAST_SHAPES:
            return None
        design = _design(terms, points.samples, points.features) / points.values[:, None]
        scale = design.max(axis=0)

        def solve(some: NDArray[np.bool_]) -> Array:
            return nnls(design[some] / scale, np.ones(some.sum()), maxiter=1000)[0] / scale

        chosen = points.counted(lambda some: design @ solve(some) * points.values)
        weights, index = solve(chosen), np.arange(len(chosen))
        largest = np.flatnonzero(chosen)[np.argsort(points.values[chosen])[-20:]]
        refits = np.array([solve(chosen & (index != left_out)) for left_out in largest])
        freedom = max(1, chosen.sum() - np.count_nonzero(weights))
        return cls(terms, points, weights, refits, np.sqrt(np.sum(np.log(design[chosen] @ weights) ** 2) / freedom))

    def reaches(self, samples: int, features: int) -> bool:
        """A model says nothing along an axis on which it saw one value."""
        asked = {"samples": samples, "features": features}
        measured = ~self.points.bound
        return all(self.points.varies(a) or getattr(self.points, a)[measured][0] == v for a, v in asked.items())

    def beyond(self, samples: int, features: int) -> float:
        """How many times the shape lies outside the measured ones; 1 inside them."""
        factor = 1.0
        for value, seen in ((samples, self.points.samples), (features, self.points.features)):
            factor *= max(1, value / seen[~self.points.bound].max(), seen.min() / value)
        return factor

    def predict(self, samples: int, features: int) -> Range:
        terms = _design(self.terms, np.array([float(samples)]), np.array([float(features)]))[0]
        value, refitted = float(terms @ self.weights), self.refits @ terms
        doubt = np.hypot(
            max(self.misfit, _LEAST_MISFIT),
            _MISFIT_PER_EXTRAPOLATION * np.log(self.beyond(samples, features)),
        )
        margin = float(np.exp(2 * doubt))
        return Range(value, min(value / margin, float(refitted.min())), max(value * margin, float(refitted.max())))


def _design(terms: Terms, samples: Array, features: Array) -> Array:
    return np.column_stack([term(samples, features + 1) for term in terms.values()])
