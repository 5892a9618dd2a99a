import numpy as np
import pytest
from exact import exact_solution

from lsqbench.problems.families import FAMILIES, generate
from lsqbench.problems.reference import reference_for
from lsqbench.records.arrays import dense
from lsqbench.records.case import Case
from lsqbench.records.dataset import ordinary


@pytest.mark.parametrize("problem", FAMILIES)
@pytest.mark.parametrize(("samples", "features"), [(40, 6), (5, 9), (1, 1)])
def test_families_are_seeded_in_every_shape(problem, samples, features):
    first, again, other = (generate(Case(problem, samples, features, 1e4, 0.1, 2, seed=seed)) for seed in (0, 0, 1))
    assert (first.X.shape[0], first.features, first.y.shape) == (samples, features, (samples, 2))
    assert np.array_equal(dense(first.X), dense(again.X)) and np.array_equal(first.y, again.y)
    assert not np.array_equal(first.y, other.y)


def test_regression_has_ten_informative_features_and_noise_of_15():
    dataset = generate(Case("regression", 50_000, 30))
    beta = np.linalg.lstsq(dataset.X, dataset.y)[0]
    assert (dataset.X[:, 0] == 1).all()
    assert (beta[1:] > 0.4).sum() == 10 and beta.max() < 101
    assert np.std(dataset.y - dataset.X @ beta) == pytest.approx(15, rel=0.02)


def test_conditioned_has_the_chosen_spectrum_and_residual():
    dataset = generate(Case("conditioned", 200, 10, cond=1e7, residual=0.25))
    fit = dataset.X @ np.linalg.lstsq(dataset.X, dataset.y)[0]
    assert np.linalg.cond(dataset.X) == pytest.approx(1e7, rel=1e-6)
    assert np.linalg.norm(dataset.y - fit) / np.linalg.norm(fit) == pytest.approx(0.25)
    scaled = dataset.X / np.linalg.norm(dataset.X, axis=0)
    assert reference_for(dataset.X, dataset.y).condition == pytest.approx(np.linalg.cond(scaled), rel=1e-3)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_dependencies_are_exact_in_the_dtype(dtype):
    X, y = ordinary(generate(Case("rank-deficient", 30, 20)), dtype=dtype)
    assert exact_solution(X, y)[1] == reference_for(X, y).rank == 19


def test_subsets_are_nested():
    whole = generate(Case("regression", 50, 8))
    small, large = whole.subset(10, 2, seed=1), whole.subset(30, 5, seed=1)
    assert small.X.shape == (10, 3) and (small.X[:, 0] == 1).all()
    assert set(small.X.flat) < set(large.X.flat) and set(small.y) < set(large.y)
