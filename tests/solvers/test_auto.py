import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from exact import exact_solution, scaled_error
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_info

import lsqbench
from lsqbench.problems.reference import reference_for
from lsqbench.solvers.auto import answer_for, orthogonal, tall, wanted_error, wide
from lsqbench.tables.files.nist import read_nist

# Digits that the exact solution of the float64 design matrix has against NIST's certified values.
CEILINGS = {
    "Norris": 14.1, "Pontius": 13.5, "NoInt1": 14.7, "NoInt2": 15, "Filip": 7.6, "Longley": 14.6,
    "Wampler1": 15, "Wampler2": 13.2, "Wampler3": 15, "Wampler4": 15, "Wampler5": 15,
}  # fmt: skip


def with_condition(random, rows, columns, condition):
    U, _, Vt = np.linalg.svd(random.standard_normal((rows, columns)), full_matrices=False)
    return U * np.geomspace(1, 1 / condition, len(Vt)) @ Vt


def awkward_problem(seed):
    """Any shape, rank, scaling, condition and magnitude."""
    random = np.random.default_rng(seed)
    rows, columns = random.integers(1, 22), random.integers(1, 9)
    if seed % 2:
        X = with_condition(random, rows, columns, 10 ** random.uniform(0, 12))
    else:
        rank = random.integers(1, min(rows, columns) + 1)
        X = 1.0 * random.integers(-9, 10, (rows, rank)) @ random.integers(-3, 4, (rank, columns))
    span = random.choice([0, 5, 15, 40])
    X = X * 2.0 ** random.integers(-span, span + 1, columns)
    y = X @ (random.standard_normal(columns) / (np.abs(X).max(axis=0) + 1e-30))
    y += random.standard_normal(rows) * random.choice([0, 1e-6, 1, 1e3])
    return X * 2.0 ** random.choice([0, -500, 500]), y * 2.0 ** random.choice([0, -200, 200])


@pytest.mark.parametrize("batch", range(6))
def test_auto_and_the_reference_agree_with_exact_arithmetic(batch):
    for seed in range(100 * batch, 100 * batch + 100):
        X, y = awkward_problem(seed)
        truth, rank = exact_solution(X, y)
        reference = reference_for(X, y)
        assert reference.rank == rank, seed
        assert scaled_error(X, y, reference.coefficients[:, 0], truth) < 1e-14, seed
        assert scaled_error(X, y, lsqbench.solve(X, y), truth) < 1e-14, seed


def test_what_it_cannot_solve_it_does_not_return_quietly():
    warned = 0
    for seed in range(0, 600, 2):
        X, y = awkward_problem(seed)
        X = np.ldexp(X, -np.frexp(np.abs(X).max())[1])
        X *= 2.0 ** np.random.default_rng(seed).integers(-200, 201, X.shape[1])
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            beta = lsqbench.solve(X, y)
        warned += bool(caught)
        assert caught or scaled_error(X, y, beta, exact_solution(X, y)[0]) < 1e-9, seed
    assert warned < 30


def test_an_unclear_rank_is_a_warning():
    X = np.vander(np.linspace(0, 1, 80), 30)
    with pytest.warns(lsqbench.AccuracyWarning, match="not clear cut"):
        lsqbench.solve(X, np.random.default_rng(0).standard_normal(80))


@pytest.mark.parametrize(("name", "ceiling"), CEILINGS.items())
def test_nist_ceiling(data, name, ceiling):
    dataset = read_nist(data / "nist" / f"{name}.dat")
    error = np.abs(lsqbench.solve(dataset.X, dataset.y) / dataset.certified - 1).max()
    assert error <= 10 ** -(ceiling - 0.3)


def known_solution(rows, columns, spread):
    """Integers throughout, with a residual exactly orthogonal to X: the answer is known at any size."""
    random = np.random.default_rng(columns)
    half = random.integers(-20, 21, (rows // 2, columns)) + spread * random.integers(-20, 21, (rows // 2, 1))
    beta, noise = random.integers(-9, 10, columns), random.integers(-99, 100, rows // 2)
    return (
        np.vstack([half, half]).astype(float),
        np.r_[half @ beta + noise, half @ beta - noise] / 8,
        beta / 8,
    )


@pytest.mark.parametrize(
    ("rows", "columns", "spread", "route"),
    [
        (4000, 200, 0, "float32 Cholesky, refined in float64"),
        (5000, 1150, 0, "float32 Cholesky, refined in float64"),
        (300_000, 11, 0, "float64 Cholesky, one pass"),
        (300, 50, 0, "float64 Cholesky, refined in float64"),
        (2000, 160, 1000, "float64 Cholesky, refined in double-double"),
        (2000, 600, 1000, "float64 Cholesky, refined in double-double"),
        (4000, 30, 10**9, "Cholesky QR, refined in double-double"),
        (2000, 600, 10**8, "Cholesky QR, refined in double-double"),
        (4000, 30, 2 * 10**12, "QR, refined in double-double"),
    ],
)
def test_each_route_is_taken_and_is_accurate(rows, columns, spread, route):
    X, y, truth = known_solution(rows, columns, spread)
    answer = answer_for(X, y, wanted_error(X), X.dtype)
    assert answer.route == route
    assert scaled_error(X, y, answer.coefficients[0], truth) < 1e-14


def test_quick_routes_decline_what_does_not_suit_them():
    X, y, _ = known_solution(2000, 160, 0)
    assert tall.solve(X * 1e25, y[None], 1e-14, 2e-16).route.startswith("float64")
    assert tall.solve(X * 1e160, y[None], 1e-14, 2e-16) is None
    X[:, 0] = X[:, 1] + X[:, 2]
    assert tall.solve(X, y[None], 1e-14, 2e-16).dependent == (0, 1, 2)
    assert orthogonal.any_rank(X, y[None], X.dtype).dependent == (0, 1, 2)


def test_wide_problems_get_the_shortest_solution():
    assert_allclose(lsqbench.solve([[1, 2, 2], [1, 2, 2]], [9, 9]), [1, 2, 2])
    random = np.random.default_rng(0)
    X, Y = random.standard_normal((40, 300)), random.standard_normal((40, 3))
    assert_allclose(wide.solve(X, Y.T, 1e-14, 2e-16).coefficients.T, np.linalg.pinv(X) @ Y, atol=1e-14)


def test_rounding_over_millions_of_rows_does_not_hide_a_dependency():
    group = np.arange(9_000_000) // 3_000_000
    X = np.column_stack([np.ones(len(group)), group == 0, group == 1, group == 2])
    assert_allclose(lsqbench.solve(X, 10.0 + 10 * group), [15, -5, 5, 15])


@pytest.mark.parametrize("x_size", [1e-150, 1, 1e150])
@pytest.mark.parametrize("y_size", [1e-150, 1, 1e150])
def test_extreme_magnitudes(x_size, y_size):
    X, y, truth = known_solution(2000, 160, 0)
    assert_allclose(lsqbench.solve(X * x_size, y * y_size) * x_size / y_size, truth, atol=1e-13)


def test_it_is_a_drop_in_for_numpy():
    random = np.random.default_rng(0)
    X, Y = random.standard_normal((60, 8)), random.standard_normal((60, 3))
    for a, b in [
        (np.asfortranarray(X), Y), (X[::-2, ::2], Y[::2, 0]), ((9 * X).astype(int), Y.tolist()), (X > 0, Y),
        (X.astype(">f8"), Y), (0 * X, Y), (X, 0 * Y), (X[:0], Y[:0]), (X[:, :0], Y), (X.astype("f4"), Y),
    ]:  # fmt: skip
        assert_allclose(lsqbench.solve(a, b), np.linalg.lstsq(a, b)[0], atol=1e-13, strict=True)


def test_float32_rank_is_judged_in_double_precision():
    t = np.arange(1, 32, dtype="f4")
    assert lsqbench.solve(np.column_stack([t**0, 2460000 + t]), 7 + 3 * t).tolist() == [7 - 3 * 2460000, 3]


def test_subnormal_columns():
    x = np.ldexp(np.arange(1.0, 6), -1060)
    assert lsqbench.solve(x[:, None], np.ldexp(x, 40)).tolist() == [2**40]


@pytest.mark.parametrize("shape", [(100_000, 20), (20_000, 200)])
def test_no_copy_of_a_tall_well_conditioned_matrix(shape):
    X, y, _ = known_solution(*shape, 0)
    lsqbench.solve(X, y)
    tracemalloc.start()
    lsqbench.solve(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4


def test_threads_can_solve_at_once_and_leave_the_limits_as_they_were():
    X, y, truth = known_solution(20_000, 60, 0)
    before = threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        for beta in pool.map(lambda _: lsqbench.solve(X, y), range(12)):
            assert_allclose(beta, truth, atol=1e-13)
    assert threadpool_info() == before
