import numpy as np
import pytest
from exact import exact_solution, scaled_error
from numpy.testing import assert_allclose
from support import DIRECT, INSTALLED, PROJECT

import lsqbench


def line(x):
    return np.column_stack([np.ones(len(x)), x])


def seeded_example():
    random = np.random.RandomState(42)
    x = 2 * random.rand(50)
    return x, 8 + 6 * x + random.randn(50)


WORKED = [
    ([14, 16, 27, 42, 39, 50, 83], [2, 5, 7, 9, 10, 13, 20], [-0.008282364934, 0.243756371], 0.97147070),
    (range(1, 10), [5, 16, 31, 59, 62, 78, 90, 98, 101], [-3.916666667, 12.78333333], 0.96542110),
    (*seeded_example(), [8.096689274, 5.888283002], 0.93234411),
]


@pytest.mark.parametrize("solver", DIRECT)
@pytest.mark.parametrize(("x", "y", "coefficients", "r2"), WORKED)
def test_worked_examples(solver, x, y, coefficients, r2):
    model = lsqbench.fit(np.array(x), np.array(y), solver=solver)
    assert_allclose(list(model.coefficients.values()), coefficients, rtol=1e-9)
    assert model.r2 == pytest.approx(r2, abs=1e-8)


@pytest.mark.parametrize("solver", INSTALLED)
@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-12), ("float32", 1e-4)])
def test_no_backend_assumes_ones_or_changes_its_input(solver, dtype, tolerance):
    random = np.random.default_rng(1)
    X = random.standard_normal((200, 2 if solver == "closed-form" else 5)).astype(dtype)
    Y = (X @ random.uniform(1, 9, (X.shape[1], 2)) + random.standard_normal((200, 2))).astype(dtype)
    before = X.copy(), Y.copy()
    beta = lsqbench.solve(X, Y, solver)
    assert np.array_equal(X, before[0]) and np.array_equal(Y, before[1])
    assert beta.dtype == dtype or solver in ("statsmodels", "lsqr", "lsmr")
    for found, y in zip(beta.T, Y.T, strict=True):
        assert scaled_error(X, y, found, exact_solution(X, y)[0]) < (tolerance if solver in DIRECT else 3e-3)


@pytest.mark.parametrize("solver", ["auto", "qr", "closed-form"])
def test_large_offset(solver):
    i = np.arange(50)
    assert_allclose(lsqbench.solve(line(4.2e9 + 200 * i), 7 + 3 * i, solver), [-62999993, 0.015], rtol=1e-9)


def test_numpy_is_wrong_under_a_large_offset():
    with pytest.raises(lsqbench.SolveError, match="numpy gave a wrong answer"):
        lsqbench.fit(4.2e9 + 200 * np.arange(50), 7 + 3 * np.arange(50), solver="numpy")


@pytest.mark.parametrize("solver", [*DIRECT, "sgd"])
def test_integers_do_not_overflow(solver):
    k = np.arange(1, 101, dtype=np.int32)
    beta = lsqbench.solve(np.column_stack([np.ones_like(k), 1000 * k]), 5 + k, solver)
    assert_allclose(beta, [5, 0.001], rtol=0.01 if solver == "sgd" else 1e-9)


@pytest.mark.parametrize("solver", DIRECT)
def test_column_vector(solver):
    x = np.linspace(0, 1, 20)
    assert_allclose(lsqbench.solve(line(x), (1 + 2 * x)[:, None], solver), [[1.0], [2.0]], rtol=1e-12, strict=True)


@pytest.mark.parametrize("solver", ["auto", "svd"])
def test_singular_gives_the_minimum_norm(solver):
    group = np.arange(30) // 10
    assert_allclose(lsqbench.solve(line(np.eye(3)[group]), 10 + 10 * group, solver), [15, -5, 5, 15])


@pytest.mark.parametrize("solver", ["cholesky", "qr"])
def test_wide_problems_fail_with_the_cause(solver):
    with pytest.raises(lsqbench.SolveError, match="3 columns outnumber 2 rows"):
        lsqbench.solve([[1, 2, 2], [1, 2, 2]], [9, 9], solver)


@pytest.mark.parametrize("solver", ["qr", "svd", "cg", "cholesky"])
def test_many_blocks_of_rows(solver):
    random = np.random.default_rng(2)
    X, y = random.standard_normal((40_001, 12)), random.standard_normal(40_001)
    assert_allclose(lsqbench.solve(X, y, solver), np.linalg.lstsq(X, y)[0], atol=1e-13)


def test_sgd_scales_features_itself():
    x = 500 + 15 * np.arange(200)
    assert_allclose(lsqbench.solve(line(x), 20000 + 150 * x, "sgd"), [20000, 150], rtol=0.01)


def test_sgd_is_seeded_and_averages_its_lanes():
    random = np.random.default_rng(3)
    X = line(random.standard_normal((250_000, 3)))
    y = X @ [5, 1, 2, 3] + random.standard_normal(len(X))
    first = lsqbench.solve(X, y, "sgd")
    assert np.array_equal(first, lsqbench.solve(X, y, "sgd"))
    assert_allclose(first, np.linalg.lstsq(X, y)[0], atol=5e-3)


@pytest.mark.parametrize(("solver", "smallest"), [("sgd", 1e-3), ("cg", 1e-10)])
def test_iterative_solvers_say_when_they_do_not_converge(solver, smallest):
    random = np.random.default_rng(4)
    U, _, Vt = np.linalg.svd(random.standard_normal((200, 80)), full_matrices=False)
    with pytest.raises(lsqbench.SolveError, match="did not converge"):
        lsqbench.solve(U * np.geomspace(1, smallest, 80) @ Vt, U.sum(axis=1), solver)


def test_closed_form_knows_its_limits():
    with pytest.raises(lsqbench.NotApplicable, match="one feature"):
        lsqbench.solve(np.eye(3), np.ones(3), "closed-form")
    with pytest.raises(lsqbench.SolveError, match="proportional"):
        lsqbench.solve(line(np.full(9, 0.1)), np.arange(9), "closed-form")
    assert_allclose(lsqbench.solve([[1], [2]], [2, 4], "closed-form"), [2])


def test_closed_form_recovers_when_its_pilot_rows_mislead():
    X = line(1e9 + np.arange(640.0))
    X[::10] = 0  # exactly the rows that it samples
    assert_allclose(lsqbench.solve(X, X @ [-3e9, 3], "closed-form"), [-3e9, 3], rtol=1e-9)


def test_the_example_backend_wins_back_digits():
    X = np.vander(np.linspace(0, 1, 30), 8)
    y = X.sum(axis=1)
    truth = exact_solution(X, y)[0]
    example = lsqbench.solve(X, y, f"{PROJECT}/solvers/corrected_cholesky.py:solve")
    assert scaled_error(X, y, example, truth) < scaled_error(X, y, lsqbench.solve(X, y, "cholesky"), truth) / 100


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 2], [3, np.inf]], [1, 2], r"X\[1, 1\] is inf"),
        ([[1], [2]], [1, np.nan], r"y\[1\] is nan"),
        ([1, 2], [1, 2], "2 dimensions"),
        ([[1], [2]], [1], "2 rows but y has 1"),
        ([[1j]], [1], "real numbers"),
        ([[1], [2, 3]], [1, 2], "not an array"),
        (np.ma.masked_equal([[1], [2]], 2), [1, 2], "masked"),
    ],
)
def test_bad_input_names_its_cause(X, y, message):
    with pytest.raises(lsqbench.InputError, match=message):
        lsqbench.solve(X, y, "svd")


def test_a_users_function_cannot_change_the_callers_arrays():
    X = np.eye(2)
    lsqbench.solve(X, [1, 1], lambda X, y: X.fill(0) or y)
    assert X.trace() == 2


def test_scikit_learns_sgd_nears_the_answer_with_more_epochs():
    random = np.random.default_rng(0)
    X = random.standard_normal((2000, 5))
    y = X.sum(axis=1) + random.standard_normal(2000)
    answers = [lsqbench.solve(X, y, f"sklearn-sgd[epochs={epochs},average=1]") for epochs in (1, 64)]
    early, late = np.linalg.norm(answers - np.linalg.lstsq(X, y)[0], axis=1)
    assert late < early / 10 < 0.05
