import numpy as np
import pytest
from exact import rational
from numpy.testing import assert_allclose

from lsqbench.solvers.kernels import symmetric
from lsqbench.solvers.kernels.double_double import gradients, residuals, widen
from lsqbench.solvers.kernels.gradient import gradient
from lsqbench.solvers.kernels.gram import gram, gram_noise

LAYOUTS = {"C": np.ascontiguousarray, "F": np.asfortranarray, "backwards": lambda X: X[::-1, ::-1].copy()[::-1, ::-1]}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("given", [np.float32, np.float64])
@pytest.mark.parametrize("wanted", [np.float32, np.float64])
def test_gram_and_gradients_are_exact_on_integers_at_every_edge_of_a_tile(given, wanted, layout):
    random = np.random.default_rng(0)
    shapes = [(n, p, k) for n in (1, 3, 128, 129, 300) for p in (1, 7, 8, 15, 16, 17, 31, 32, 33, 70) for k in (1, 40)]
    for rows, columns, targets in [*shapes, (50, 1200, 2), (70_001, 45, 2), (9000, 3, 70)]:
        X, Y = (1.0 * random.integers(-3, 4, (rows, each)) for each in (columns, targets))
        A, B = LAYOUTS[layout](X.astype(given)), LAYOUTS[layout](Y.astype(given)).T
        products, moments, squares = gram(A, B, wanted)
        assert np.array_equal(products, np.triu(X.T @ X))
        assert np.array_equal(moments, Y.T @ X) and np.array_equal(squares, (Y**2).sum(axis=0))
        if wanted is np.float64:
            beta, by = 1.0 * random.integers(-3, 4, (targets, columns)), np.triu(X[:1].T @ X[-1:])
            assert np.array_equal(gram(A, B, wanted, by)[0], np.triu((X @ by).T @ (X @ by)))
            assert np.array_equal(gradients(A, B, widen(beta))[0][0, :, :columns], (Y.T - beta @ X.T) @ X)
            assert np.array_equal(gradient(X.astype(given), Y[:, 0].copy(), X[0]), (Y[:, 0] - X @ X[0]) @ X)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_grams_noise_covers_terms_that_all_round_the_same_way(dtype):
    X = np.tile(np.random.default_rng(0).uniform(1, 2, 100), (300_000, 1))
    error = gram(X, X[:, :0].T, dtype)[0].diagonal() / (len(X) * X[0] ** 2) - 1
    assert np.abs(error).max() < gram_noise(*X.shape, dtype)


def test_double_double_survives_cancellation():
    random = np.random.default_rng(0)
    X, y = random.standard_normal((150, 9)), random.standard_normal(150)
    beta = np.linalg.lstsq(X, y)[0]
    (residual,), slope = residuals(X, y[None], beta[None]), gradients(X, y[None], widen(beta[None]))[0][:, 0, :9]
    exact_residual = rational(y) - rational(X) @ rational(beta)
    assert np.array_equal(residual, exact_residual.astype(float))
    assert_allclose(slope[0], (exact_residual @ rational(X)).astype(float), rtol=0, atol=1e-28)


@pytest.mark.parametrize("size", [20, 21, 24, 50])
def test_a_wide_gram_matrix_is_built_and_factorised_in_tiles(monkeypatch, size):
    monkeypatch.setattr(symmetric, "_WIDEST_WHOLE", 20)
    monkeypatch.setattr(symmetric, "_TILE", 8)
    X, lower = np.random.default_rng(size).standard_normal((70, size)), np.zeros((size, size), order="F")
    symmetric.add_products(lower, X)
    indefinite = lower.copy(order="F")
    indefinite[-1, -1] = 1e-3
    assert symmetric.factorise(lower) and not symmetric.factorise(indefinite)
    assert_allclose(lower, np.linalg.cholesky(X.T @ X), atol=1e-13)
