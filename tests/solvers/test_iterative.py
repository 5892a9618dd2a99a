from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lsqbench
from lsqbench.problems.reference import reference_for
from lsqbench.solvers.auto import answer_for, iterative, wanted_error
from lsqbench.solvers.auto.normal import probes
from lsqbench.solvers.kernels import gradient


@pytest.fixture(autouse=True)
def as_if_wide(monkeypatch):
    """So that a small problem takes the route of one with thousands of columns."""
    monkeypatch.setattr(iterative, "_COLUMNS_FOR_AN_ITERATION", 1)


def problem(seed, dtype=np.float64):
    random = np.random.default_rng(seed)
    X = random.standard_normal((600 + seed, 100))
    y = X @ random.standard_normal(100) + random.standard_normal(len(X)) * 10.0 ** random.integers(-8, 3)
    return (X * 10.0 ** random.uniform(-3, 3, 100)).astype(dtype), y.astype(dtype)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("dtype", "digits"), [("f8", None), ("f8", 2), ("f8", 9), ("f4", None)])
def test_it_gives_the_digits_that_are_wanted(seed, dtype, digits):
    X, y = problem(seed, dtype)
    answer = answer_for(X, y, wanted := wanted_error(X, digits), X.dtype)
    exact, norms = reference_for(X, y).coefficients[:, 0], np.linalg.norm(X.astype("f8"), axis=0)
    size = max(np.linalg.norm(exact * norms), np.linalg.norm(y))
    assert answer.route.startswith("conjugate gradients")
    assert np.linalg.norm((answer.coefficients[0] - exact) * norms) < wanted * size
    assert answer.condition == pytest.approx(np.linalg.cond(X / norms), rel=0.1)


@pytest.mark.parametrize("digits", [None, 2])
@pytest.mark.parametrize("apart", [0, 1e-9, 1e-4])
def test_a_column_that_repeats_another_is_not_overlooked(apart, digits):
    X, y = problem(0)
    X[:, 7] = 3 * X[:, 8] * (1 + apart * np.random.default_rng(1).standard_normal(len(X)))
    assert iterative.solve(X, y[None], wanted_error(X, digits)) is None
    assert_allclose(lsqbench.solve(X, y, digits=digits)[7:9], reference_for(X, y).coefficients[7:9, 0], rtol=0.01)


def test_it_gives_up_on_a_hard_problem_within_a_few_reads(monkeypatch):
    (X, y), reads, products = problem(0), [], gradient.normal_products
    monkeypatch.setattr(gradient, "normal_products", lambda *arguments: reads.append(1) or products(*arguments))
    assert iterative.solve(np.cumsum(X / X.std(axis=0), axis=1), y[None], 1e-14) is None
    assert 0 < len(reads) < 10


def test_a_value_that_is_not_finite_is_still_named():
    X, y = problem(0)
    X[5, 6] = np.nan
    with pytest.raises(lsqbench.InputError, match="X"):
        lsqbench.solve(X, y)


def test_no_pair_of_columns_is_always_overlooked():
    def closest_pair(seed):
        (probe,) = probes(SimpleNamespace(scale=np.random.default_rng(seed).uniform(1, 2, 3000)), 1, 0)
        return probe.argsort()[np.diff(np.sort(probe)).argmin()]

    assert len({closest_pair(seed) for seed in range(5)}) == 5
