import numpy as np
import pytest
from exact import rational
from numpy.testing import assert_allclose

from lsqbench.solvers.kernels import symmetric
from lsqbench.solvers.kernels.double_double import residual_and_gradient, widen
from lsqbench.solvers.kernels.gradient import gradient
from lsqbench.solvers.kernels.gram import gram


@pytest.mark.parametrize("given", [np.float32, np.float64])
@pytest.mark.parametrize("wanted", [np.float32, np.float64])
def test_gram_and_gradient_are_exact_on_integers_at_every_edge_of_a_tile(given, wanted):
    random = np.random.default_rng(0)
    shapes = [(n, p) for n in (1, 3, 128, 129, 300) for p in (1, 7, 8, 15, 16, 17, 31, 32, 33, 70)]
    for rows, columns in [*shapes, (50, 1200), (70_001, 45)]:
        X, targets = random.integers(-3, 4, (rows, columns)), random.integers(-3, 4, (2, rows)).astype(float)
        products, moments = gram(X.astype(given), targets, wanted)
        X = X.astype(float)
        assert np.array_equal(np.tril(products), np.tril(X.T @ X))
        assert np.array_equal(moments, targets @ X)
        assert np.array_equal(gradient(X.astype(given), targets[0], X[0]), (targets[0] - X @ X[0]) @ X)


def test_double_double_survives_cancellation():
    random = np.random.default_rng(0)
    X, y = random.standard_normal((150, 9)), random.standard_normal(150)
    beta = np.linalg.lstsq(X, y)[0]
    residual, slope = residual_and_gradient(X, y, widen(beta))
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
