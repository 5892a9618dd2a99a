"""Sparse problems, against exact arithmetic. Small ones would be made dense, so here that route is closed."""

import numpy as np
import pytest
from exact import exact_solution, scaled_error
from scipy import sparse
from support import INSTALLED

import lsqbench
from lsqbench.problems.families import generate
from lsqbench.problems.reference import reference_for
from lsqbench.records.case import Case
from lsqbench.solvers import auto
from lsqbench.solvers.auto import sparse as routes

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=["Cholesky", "conjugate gradients"])
def route(request, monkeypatch):
    for limit in ("SMALL_CELLS", "_REFERENCE_CELLS", "MOST_DENSE_CELLS"):
        monkeypatch.setattr(routes, limit, 0)
    monkeypatch.setattr(routes, "_MOST_CHOLESKY_COLUMNS", 100 * (request.param == "Cholesky"))
    return request.param


def indicators(random, rows, levels):
    return np.eye(levels)[np.r_[:levels, random.integers(levels, size=rows - levels) ** 2 // levels]]


def problem(kind, random):
    X = generate(Case("one-hot", 90, 14, seed=int(random.integers(1000)))).X.toarray()
    if kind == "full sets":
        X = np.column_stack([X[:, :3], *(indicators(random, 90, levels) for levels in (3, 4, 6))])
    if kind == "empty and repeated columns":
        X = np.column_stack([X, np.zeros(90), X[:, 2], 4 * X[:, -1]])
    if kind == "units":
        X = X * 10.0 ** random.integers(-30, 30, X.shape[1])
    if kind == "nearly dependent":
        X[:, 1] = X[:, 2] + 1e-4 * X[:, 1]
    return X, random.standard_normal(90) + 1000 * (kind == "offset")


@pytest.mark.parametrize(
    "kind", ["plain", "offset", "units", "nearly dependent", "full sets", "empty and repeated columns"]
)
def test_each_route_gives_the_exact_minimum_norm_solution(route, kind):
    for seed in range(3):
        X, y = problem(kind, np.random.default_rng(seed))
        truth, rank = exact_solution(X, y)
        answer = auto.answer_for(sparse.csr_array(X), y, 1e-14, X.dtype)
        assert route in answer.route and answer.rank == rank
        assert scaled_error(X, y, answer.coefficients[0], truth) < 1e-14
        reference = reference_for(sparse.csr_array(X), y)
        assert scaled_error(X, y, reference.coefficients[:, 0], truth) < max(2 * reference.error, 1e-15)


def test_a_wide_matrix_gets_the_shortest_solution_and_no_rank(route):
    X = generate(Case("sparse", 12, 40, density=0.3)).X
    y = np.arange(12.0)
    assert scaled_error(X.toarray(), y, lsqbench.solve(X, y), exact_solution(X.toarray(), y)[0]) < 1e-12
    assert reference_for(X, y).rank is None


@pytest.mark.parametrize("closeness", [1e-6, 1e-8, 1e-10, 1e-12])
def test_what_is_too_ill_conditioned_is_never_quietly_wrong(route, closeness):
    for seed in range(3):
        X, y = problem("plain", np.random.default_rng(seed))
        X[:, 1] = X[:, 2] + closeness * X[:, 1]
        try:
            beta = lsqbench.solve(sparse.csr_array(X), y)
        except (lsqbench.SolveError, lsqbench.AccuracyWarning):
            continue
        assert scaled_error(X, y, beta, exact_solution(X, y)[0]) < 1e-10


def test_several_targets_float32_and_fewer_digits(route):
    X, y = problem("full sets", np.random.default_rng(0))
    X, Y = X.astype("f4"), np.column_stack([y, np.zeros(90), X[:, 1]]).astype("f4")
    found = lsqbench.solve(sparse.csr_array(X), Y, digits=5)
    assert found.dtype == np.float32 and found == pytest.approx(lsqbench.solve(X, Y), abs=1e-5)


@pytest.mark.parametrize("form", [sparse.coo_matrix, sparse.csc_array, sparse.lil_matrix, sparse.csr_matrix])
def test_any_of_scipys_forms_is_taken_and_left_unchanged(form):
    X = form(np.array([[1, 0], [1, 1], [1, 2]], np.int8))
    assert lsqbench.solve(X, [1, 3, 5]).tolist() == [1, 2] and X.dtype == np.int8


def test_repeated_and_unsorted_entries_add_up(route):
    X = sparse.csr_array(([1.0, 0.5, 0.5, 2, 1, 1], [1, 0, 0, 1, 0, 0], [0, 3, 5, 6]), (3, 2))
    assert lsqbench.solve(X, [3, 5, 1]) == pytest.approx([1, 2]) and X.indices.tolist() == [1, 0, 0, 1, 0, 0]


def test_a_value_that_is_not_finite_is_named(route):
    with pytest.raises(lsqbench.InputError, match=r"X\[1, 1\] is inf"):
        lsqbench.solve(sparse.csr_array([[1, 0], [0, np.inf], [1, 2]]), [1, 2, 3])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("solver", [name for name in INSTALLED if name != "closed-form"])
def test_every_backend_takes_a_sparse_matrix(solver):
    dataset = generate(Case("one-hot", 400, 12))
    beta = np.linalg.lstsq(dataset.X.toarray(), dataset.y)[0]
    assert lsqbench.solve(dataset.X, dataset.y, solver) == pytest.approx(beta, abs=2)
