"""Generated problems. Each depends on its case alone, so a seed can travel in place of the numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from lsqbench.records.arrays import Design, Matrix, Vector
from lsqbench.records.case import Case
from lsqbench.records.dataset import Dataset, with_intercept

NOISE = 15.0
DEFAULT_COND, DEFAULT_RESIDUAL = 1e6, 1e-3
DEFAULT_DENSITY = 0.01
_LEVEL_SHARES, _NUMERIC_COLUMNS = (1, 4, 16, 64), 5
ONE_HOT_ENTRIES = 1 + len(_LEVEL_SHARES) + _NUMERIC_COLUMNS  # in a row, at most


def _gaussian(case: Case, random: Generator, intercept: bool) -> Matrix:
    X = random.standard_normal((case.samples, case.features + intercept))
    X[:, : int(intercept)] = 1
    return X


def _response(X: Matrix, case: Case, random: Generator, intercept: bool) -> Matrix:
    """Up to ten informative features and the intercept, with coefficients from 0 to 100, plus noise."""
    used = [0] * intercept + (random.permutation(case.features)[:10] + intercept).tolist()
    signal = X[:, used] @ random.uniform(0, 100, (len(used), case.targets))
    return signal + NOISE * random.standard_normal(signal.shape)


def regression(case: Case, random: Generator, intercept: bool) -> tuple[Matrix, Matrix]:
    X = _gaussian(case, random, intercept)
    return X, _response(X, case, random, intercept)


def scaled(case: Case, random: Generator, intercept: bool) -> tuple[Matrix, Matrix]:
    """The regression problem in awkward units: sizes from 1e-6 to 1e6, offsets up to 1e4 deviations."""
    X, Y = regression(case, random, intercept)
    features = X[:, int(intercept) :]
    features += random.permutation(np.geomspace(1e4, 1, case.features))
    features *= random.permutation(np.geomspace(1e6, 1e-6, case.features))
    return X, Y


def uncentred(case: Case, random: Generator, intercept: bool) -> tuple[Matrix, Matrix]:
    """Features as they are measured: with means of 2 to 20 deviations."""
    X = _gaussian(case, random, intercept)
    X[:, int(intercept) :] += random.uniform(2, 20, case.features)
    return X, _response(X, case, random, intercept)


def indicators(case: Case, random: Generator, intercept: bool) -> tuple[Matrix, Matrix]:
    """Up to ten full sets of indicators, each of which adds up to the intercept."""
    X = np.zeros((case.samples, case.features + intercept))
    X[:, : int(intercept)] = 1
    for levels in np.array_split(np.arange(case.features) + intercept, int(np.clip(case.features // 2, 1, 10))):
        X[np.arange(case.samples), random.choice(levels, case.samples)] = 1
    return X, _response(X, case, random, intercept)


def polynomial(case: Case, random: Generator, intercept: bool) -> tuple[Matrix, Matrix]:
    """Powers of points in [0, 1]; the number of features is the degree."""
    X = random.uniform(0, 1, (case.samples, 1)) ** np.arange(1 - intercept, case.features + 1)
    signal = X @ random.standard_normal((X.shape[1], case.targets))
    return X, signal + 1e-3 * random.standard_normal(signal.shape)


def rank_deficient(case: Case, random: Generator, intercept: bool) -> tuple[Matrix, Matrix]:
    """A tenth of the features (1 to 10) are sums of other columns, on a grid where even float32 is exact."""
    X = np.round(_gaussian(case, random, intercept) * 256) / 256
    independent = X.shape[1] - int(np.clip(case.features // 10, 1, 10))
    for column in range(independent, X.shape[1]):
        parents = random.permutation(independent)[:3]
        X[:, column] = X[:, parents] @ random.choice([-2.0, -1.0, 1.0, 2.0], len(parents))
    return X, _response(X, case, random, intercept)


def conditioned(case: Case, random: Generator, intercept: bool) -> tuple[Matrix, Matrix]:
    """Singular values from 1 to 1/cond, evenly in the logarithm; ‖y − Xβ‖ = residual·‖Xβ‖."""
    rank = min(case.samples, case.features)
    U, V = (np.linalg.qr(random.standard_normal((size, rank)))[0] for size in (case.samples, case.features))
    X = U @ (V * np.geomspace(1, 1 / (case.cond or 1), rank)).T
    Y = X @ random.standard_normal((case.features, case.targets))
    if case.samples > rank:
        noise = random.standard_normal(Y.shape)
        for _ in range(2):  # twice, to be orthogonal to working precision
            noise -= U @ (U.T @ noise)
        Y += noise * ((case.residual or 0) * np.linalg.norm(Y, axis=0) / np.linalg.norm(noise, axis=0))
    return X, Y


def one_hot(case: Case, random: Generator, intercept: bool) -> tuple[Design, Matrix]:
    """Numeric columns, then factors whose kth level is drawn with a chance of 1/k. Each first level has no column."""
    rows, numeric = case.samples, min(_NUMERIC_COLUMNS, case.features // 2)
    first = intercept + numeric
    ends = first + (np.cumsum([0, *_LEVEL_SHARES]) * (case.features - numeric) / sum(_LEVEL_SHARES)).round().astype(int)
    columns, values = (
        np.zeros((rows, first + len(_LEVEL_SHARES)), np.int32),
        np.ones((rows, first + len(_LEVEL_SHARES))),
    )
    columns[:, :first], values[:, int(intercept) : first] = np.arange(first), random.standard_normal((rows, numeric))
    for factor, (start, end) in enumerate(pairwise(ends), first):
        chances = 1 / np.arange(1, end - start + 2)
        levels = random.choice(len(chances), rows, p=chances / chances.sum())
        some = random.choice(rows, min(rows, len(chances)), replace=False)
        levels[some] = np.arange(len(some))  # so that no column is empty
        columns[:, factor], values[:, factor] = start + levels - 1, levels > 0
    kept = values != 0
    starts = np.r_[0, np.cumsum(kept.sum(axis=1))].astype(np.int32 if kept.size < 2**31 else np.int64)
    return _with_response(_by_rows(values[kept], columns[kept], starts, ends[-1]), case, random)


def sparse(case: Case, random: Generator, intercept: bool) -> tuple[Design, Matrix]:
    """Gaussian entries in random places."""
    cells = case.samples * case.features
    number = max(1, round(cells * (case.density or DEFAULT_DENSITY)))
    rows, columns = np.divmod(np.sort(random.choice(cells, number, replace=False, shuffle=False)), case.features)
    kind = np.int32 if max(number, case.features) < 2**31 else np.int64
    places = columns.astype(kind), np.searchsorted(rows, np.arange(case.samples + 1)).astype(kind)
    features = _by_rows(random.standard_normal(number), *places, case.features)
    return _with_response(with_intercept(features, intercept), case, random)


def _by_rows(values: Vector, columns: Vector, starts: Vector, width: int) -> Design:
    from scipy.sparse import csr_array  # `--help` imports this file

    return csr_array((values, columns, starts), (len(starts) - 1, width))


def _with_response(X: Design, case: Case, random: Generator) -> tuple[Design, Matrix]:
    """Every column counts, since few rows see any one of them."""
    signal = X @ random.uniform(0, 100, (X.shape[1], case.targets))
    return X, signal + NOISE * random.standard_normal(signal.shape)


@dataclass(frozen=True)
class Family:
    build: Callable[[Case, Generator, bool], tuple[Design, Matrix]]
    has_spectrum: bool = False  # takes cond and residual; an intercept would disturb its spectrum
    is_sparse: bool = False


FAMILIES = {
    "regression": Family(regression),
    "conditioned": Family(conditioned, has_spectrum=True),
    "scaled": Family(scaled),
    "uncentred": Family(uncentred),
    "indicators": Family(indicators),
    "polynomial": Family(polynomial),
    "rank-deficient": Family(rank_deficient),
    "one-hot": Family(one_hot, is_sparse=True),
    "sparse": Family(sparse, is_sparse=True),
}


def is_possible(case: Case) -> bool:
    """A condition number above 1 takes two singular values."""
    return case.cond in (None, 1) or min(case.samples, case.features) > 1


def generate(case: Case, intercept: bool = True, index: int = 0) -> Dataset:
    """`index` is the problem's place in a batch."""
    family = FAMILIES[case.problem]
    intercept = intercept and not family.has_spectrum
    X, Y = family.build(case, np.random.default_rng([case.seed, case.samples, case.features, index]), intercept)
    return Dataset(case.problem, X, Y[:, 0].copy() if case.targets == 1 else Y, intercept)
