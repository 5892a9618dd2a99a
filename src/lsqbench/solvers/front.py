"""`lsqbench.solve`: any backend behind one validation step."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from lsqbench.records.arrays import Vector
from lsqbench.records.errors import InputError, did_you_mean
from lsqbench.solvers.contract import Function
from lsqbench.solvers.inputs import checked
from lsqbench.solvers.loading import SolverNotFound, coefficients_in, load_function, prepared, with_parameters
from lsqbench.solvers.solver import Solver, solver_named


def solve(X: ArrayLike, y: ArrayLike, solver: str | Function = "auto") -> Vector:
    """The coefficients that minimise ‖Xβ − y‖; a drop-in for `numpy.linalg.lstsq(X, y)[0]`.

    X is the whole design matrix: no intercept is added. y is (n,) or (n, k). Neither is changed.
    Rows pair by position; two pandas objects must have the same index.
    """
    function, is_trusted = (solver, False) if callable(solver) else _named(solver)
    design, target = checked(X, y)
    if design.size == 0 or target.size == 0:
        return np.zeros((design.shape[1], *target.shape[1:]), design.dtype)
    if not is_trusted:  # it may write to its arguments
        design, target = design.copy(), target.copy()
    return np.asarray(coefficients_in(function(*prepared(function, design, target)), target.ndim))


def function_of(solver: Solver) -> Function:
    if solver.facts.missing:
        raise InputError(solver.facts.missing)
    try:
        function: Function = with_parameters(load_function(solver.location, solver.function), solver.parameters)
    except SolverNotFound as error:
        raise InputError(f'solver "{solver.name}": {error}{did_you_mean(error.wanted, error.candidates)}.') from None
    return function


@cache
def _named(name: str) -> tuple[Function, bool]:
    solver = solver_named(name)
    return function_of(solver), solver.facts.is_trusted
