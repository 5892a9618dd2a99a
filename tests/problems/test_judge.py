"""`Problem.score` and `auto` together, against exact arithmetic."""

import numpy as np
import pytest
from exact import exact_solution, residual_norm

import lsqbench
from lsqbench.problems.families import generate
from lsqbench.problems.reference import reference_for
from lsqbench.problems.scoring import Problem
from lsqbench.records.case import Case
from lsqbench.records.dataset import Dataset, ordinary

pytestmark = pytest.mark.filterwarnings("ignore::lsqbench.AccuracyWarning")


def problem_of(X, y, dtype="float64", intercept=False):
    dataset = Dataset("test", X, y, intercept)
    X, y = ordinary(dataset, dtype=dtype)
    return Problem(X, y, dataset, reference_for(X, y))


def numpy_on_scaled_columns(X, y):
    """By powers of two, which changes no digit; the answer is in the dtype of X."""
    units = np.ldexp(1.0, np.frexp(np.abs(X).max(axis=0).astype(float))[1])
    return (np.linalg.lstsq(X / units, y.astype(float))[0] / units).astype(X.dtype)


def float32_problem(random):
    columns = int(random.integers(2, 7))
    shape = int(random.integers(columns + 1, 30)), columns
    case = Case(
        "conditioned", *shape, 10 ** random.uniform(0, 7), random.choice([0, 1e-3, 1]), seed=random.integers(99)
    )
    dataset = generate(case)
    return problem_of(dataset.X * 10 ** random.uniform(-3, 3, columns), dataset.y, "float32")


def unlike_columns(random):
    rows, columns = random.integers(2, 16), random.integers(2, 8)
    rank = random.integers(1, min(rows, columns) + 1)
    X = 1.0 * random.integers(-9, 10, (rows, rank)) @ random.integers(-3, 4, (rank, columns))
    y = X @ random.standard_normal(columns) + random.choice([1e-6, 1]) * random.standard_normal(rows)
    return problem_of(X * np.ldexp(1.0, random.integers(-299, 300, columns)), y)  # 1e-90 to 1e90


def raw_polynomial(random):
    x = np.sort(random.uniform(0.05, 1, random.integers(5, 40))) * 10 ** random.uniform(-2, 5)
    y = np.log(x) + random.choice([0, 1e-3, 1]) * random.standard_normal(len(x))
    return problem_of(x[:, None] ** np.arange(random.integers(2, 30)), y, intercept=True)


@pytest.mark.parametrize("family", [float32_problem, unlike_columns, raw_polynomial])
def test_statuses_follow_the_exact_residuals_and_auto_fits_as_well_as_numpy(family):
    for seed in range(120):
        problem = family(np.random.default_rng(seed))
        X, y = problem.X, problem.y
        spread = np.linalg.norm(y - y.mean() * problem.dataset.intercept)
        answers = {"auto": lsqbench.solve(X, y), "numpy": numpy_on_scaled_columns(X, y), "zero": 0 * X[0]}
        if family is not raw_polynomial:
            answers["exact"] = exact_solution(X, y)[0].astype(X.dtype)
        squares = {name: (residual_norm(X, y, beta) / spread) ** 2 for name, beta in answers.items()}
        assert squares["auto"] <= squares["numpy"] + (1e-4 if X.dtype == "f4" else 1e-6), seed
        for name, beta in answers.items():
            lost, score = squares[name] - min(squares.values()), problem.score(beta)
            assert score.status == "ok" or lost > 0.9e-4, (seed, name)
            assert score.status == "wrong" or lost < (0.27 if X.dtype == "f4" else 1e-3), (seed, name)
        assert problem.score(answers["auto"]).status == "ok", seed
        assert family is not float32_problem or problem.score(answers["exact"]).status == "ok", seed


def test_a_large_offset_in_float32():
    t = np.arange(1.0, 32)
    problem = problem_of(np.column_stack([t**0, 2460000 + t]), 7 + 3 * t, "float32", intercept=True)
    assert problem.reference.rank == 2
    for solver in ("auto", "numpy"):
        score = problem.score(lsqbench.solve(problem.X, problem.y, solver))
        assert (score.status, score.r2) == ("ok", pytest.approx(1))
    assert problem.score([0, problem.y.mean() / 2460016]).status == "wrong"


def test_the_conditioned_family_is_scored_in_float32():
    dataset = generate(Case("conditioned", 500, 10, 1e6, 1e-3))
    problem = problem_of(dataset.X, dataset.y, "float32")
    assert problem.score(lsqbench.solve(problem.X, problem.y)).digits > 4


@pytest.mark.parametrize("degree", [18, 25, 40, 60])
def test_the_fit_comes_before_the_minimum_norm(degree):
    x = np.linspace(5e3, 1e5, 80)
    problem = problem_of(x[:, None] ** np.arange(degree + 1), np.log(x), intercept=True)
    for beta in (lsqbench.solve(problem.X, problem.y), numpy_on_scaled_columns(problem.X, problem.y)):
        score = problem.score(beta)
        assert score.status == "ok" and score.r2 > 0.999999
    assert problem.score(np.zeros(degree + 1)).status == "wrong"


@pytest.mark.parametrize("cond", [1e12, 1e13])
def test_no_solver_outscores_the_exact_solution_in_any_order_of_the_rows(cond):
    dataset = generate(Case("conditioned", 500, 10, cond, 1.0))
    exact, scores = exact_solution(dataset.X, dataset.y)[0], []
    for seed in range(5):
        order = np.random.default_rng(seed).permutation(500)
        problem = problem_of(dataset.X[order], dataset.y[order])
        scores.append(problem.score(exact).digits)
        assert problem.score(lsqbench.solve(problem.X, problem.y)).digits <= scores[-1] + 0.3
    assert np.ptp(scores) < 0.1
