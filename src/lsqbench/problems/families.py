"""Generated problems. Each depends on its case alone, so a seed can travel in place of the numbers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from lsqbench.records.arrays import Matrix
from lsqbench.records.case import Case
from lsqbench.records.dataset import Dataset

NOISE = 15.0
DEFAULT_COND, DEFAULT_RESIDUAL = 1e6, 1e-3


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


@dataclass(frozen=True)
class Family:
    build: Callable[[Case, Generator, bool], tuple[Matrix, Matrix]]
    has_spectrum: bool = False  # takes cond and residual; an intercept would disturb its spectrum


FAMILIES = {
    "regression": Family(regression),
    "conditioned": Family(conditioned, has_spectrum=True),
    "scaled": Family(scaled),
    "uncentred": Family(uncentred),
    "indicators": Family(indicators),
    "polynomial": Family(polynomial),
    "rank-deficient": Family(rank_deficient),
}


def is_possible(case: Case) -> bool:
    """A condition number above 1 takes two singular values."""
    return case.cond in (None, 1) or min(case.samples, case.features) > 1


def generate(case: Case, intercept: bool = True) -> Dataset:
    family = FAMILIES[case.problem]
    intercept = intercept and not family.has_spectrum
    X, Y = family.build(case, np.random.default_rng([case.seed, case.samples, case.features]), intercept)
    return Dataset(case.problem, X, Y[:, 0].copy() if case.targets == 1 else Y, intercept)
