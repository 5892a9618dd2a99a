from dataclasses import replace

import numpy as np
import pytest

from lsqbench.problems.reference import reference_for
from lsqbench.problems.scoring import Problem
from lsqbench.records.dataset import Dataset, ordinary

X = np.array([[1.0, -1], [1, 1], [1, -1], [1, 1]])


def problem(X, y, ridge=0.0, **more):
    dataset = Dataset("test", X, np.array(y, float), True, **more)
    given = ordinary(dataset, ridge)
    return Problem(*given, dataset, reference_for(*given))


@pytest.mark.parametrize(
    ("error", "status", "digits"),
    [(0, "ok", 15), (1e-7, "ok", 7), (0.009, "ok", 2.05), (0.011, "wrong", 1.96)],
)
def test_digits_count_the_miss_against_the_spread(error, status, digits):
    score = problem(X, [99, 101, 99, 101]).score([100, 1 + error])
    assert (score.status, score.digits) == (status, digits)


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e308])
def test_nonsense_is_wrong(bad):
    score = problem(X, [0, 1, 2, 3]).score([bad, bad])
    assert (score.status, score.digits) == ("wrong", 0)


@pytest.mark.parametrize("level", [0, 0.1])
def test_a_constant_target(level):
    assert problem(X, [level] * 4).score([level, 0]).digits == 15
    assert problem(X, [level] * 4).score([level + 1, 0]).status == "wrong"


def test_another_minimiser_is_ok_with_few_digits():
    score = problem(X[:, [0, 1, 1]], [-2, 2, -2, 2]).score([0, 2, 0])
    assert score.status == "ok" and score.digits < 1


def test_the_worst_target_counts():
    assert problem(X, X * [1, 1e-9]).score([[1, 0], [0, 2e-9]]).status == "wrong"


def test_r2_and_mse_use_the_users_rows_under_ridge():
    score = problem(X, [-1, 1, -1, 1], ridge=4).score([0, 0.5])
    assert (score.digits, score.r2, score.mse) == (15, 0.75, 0.25)


def test_digits_are_empty_beyond_what_the_reference_knows():
    sure = problem(X, [-1, 1, -1, 1])
    unsure = replace(sure, reference=replace(sure.reference, error=1e-6))
    assert unsure.score([0, 1]).digits is None and "6 sure digits" in unsure.score([0, 1]).note
    assert unsure.score([0, 1.001]).digits == 3


def test_certified_digits_are_those_of_the_worst_coefficient():
    assert problem(X, [99, 101, 99, 101], certified=np.array([100, 1])).score([100, 1.0001]).certified_digits == 4
