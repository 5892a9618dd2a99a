import numpy as np
import pytest
from exact import exact_solution, scaled_error

import lsqbench


def stack(number=6):
    random = np.random.default_rng(0)
    return random.standard_normal((number, 20, 4)), random.standard_normal((number, 20))


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_singular_problem_does_not_spoil_the_others(order):
    X, y = stack()
    X[1, :, 3], X[2], X[4, :, 0] = X[1, :, 0], 0, X[4, :, 1] + 1e-9 * X[4, :, 0]
    found = lsqbench.solve(np.asarray(X, order=order), y)
    assert max(scaled_error(*each, exact_solution(*each[:2])[0]) for each in zip(X, y, found, strict=True)) < 1e-14


@pytest.mark.parametrize("solver", ["numpy-normal", "qr", "numpy", np.linalg.lstsq])
def test_other_solvers_take_the_stack_whole_or_in_a_loop(solver):
    X, y = stack()
    assert lsqbench.solve(X, y, solver) == pytest.approx(lsqbench.solve(X, y))


def test_an_error_names_its_problem():
    X, y = stack()
    X[3] = 0
    with pytest.raises(lsqbench.SolveError, match="problem 3 of the stack"):
        lsqbench.solve(X, y, "cholesky")
    X[4, 5, 1] = np.nan
    with pytest.raises(lsqbench.InputError, match=r"problem 4 of the stack: X\[5, 1\]"):
        lsqbench.solve(X, y)
    with pytest.raises(lsqbench.InputError, match=r"y must be \(6, 20\)"):
        lsqbench.solve(X, y[0])
    assert lsqbench.solve(X[:0], y[:0]).shape == (0, 4)
