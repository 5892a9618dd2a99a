"""`lsqbench.solve`: any backend behind one validation step."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from lsqbench.records.arrays import Vector
from lsqbench.records.errors import InputError, did_you_mean
from lsqbench.solvers.contract import Function
from lsqbench.solvers.inputs import as_arrays, require_finite
from lsqbench.solvers.loading import SolverNotFound, coefficients_in, load_function, prepared, with_parameters
from lsqbench.solvers.solver import Solver, solver_named


def solve(X: ArrayLike, y: ArrayLike, solver: str | Function = "auto", *, digits: float | None = None) -> Vector:
    """The coefficients that minimise ‖Xβ − y‖; a drop-in for `numpy.linalg.lstsq(X, y)[0]`.

    X is the whole design matrix: no intercept is added. y is (n,) or (n, k). Neither is changed.
    Rows pair by position; two pandas objects must have the same index. With `digits`, the solver
    auto does only the work that so many correct digits need.
    """
    if digits is not None and not (solver == "auto" and isinstance(digits, int | float | np.number) and digits >= 0):
        raise InputError("digits must be a number from 0 up, and only the solver auto takes it.")
    function, is_trusted = (solver, False) if callable(solver) else _named(solver)
    design, target = as_arrays(X, y)
    if solver == "auto" and design.size and target.size:  # it meets any value that is not finite in its own first read
        return function(design, target, digits=digits)
    require_finite("X", design)
    require_finite("y", target)
    if design.size == 0 or target.size == 0:
        return np.zeros((design.shape[1], *target.shape[1:]), design.dtype)
    copy = None if is_trusted else True  # it may write to its arguments
    design, target = (np.array(each, order="C", copy=copy) for each in (design, target))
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
