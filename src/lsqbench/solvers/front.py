"""`lsqbench.solve`: any backend behind one validation step."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from lsqbench.records.arrays import Vector
from lsqbench.records.errors import InputError
from lsqbench.solvers.contract import Function
from lsqbench.solvers.inputs import checked
from lsqbench.solvers.loading import SolverNotFound, load_function
from lsqbench.solvers.registry import BACKENDS, address_of


def solve(X: ArrayLike, y: ArrayLike, solver: str | Function = "auto") -> Vector:
    """The coefficients that minimise ‖Xβ − y‖; a drop-in for `numpy.linalg.lstsq(X, y)[0]`.

    X is the whole design matrix: no intercept is added. y is (n,) or (n, k). Neither is changed.
    Rows pair by position; two pandas objects must have the same index.
    """
    function = solver if callable(solver) else function_named(solver)
    design, target = checked(X, y)
    if design.size == 0 or target.size == 0:
        return np.zeros((design.shape[1], *target.shape[1:]), design.dtype)
    if solver not in BACKENDS:  # someone else's function may write to its arguments
        design, target = design.copy(), target.copy()
    return np.asarray(function(design, target))


@cache
def function_named(name: str) -> Function:
    if name in BACKENDS and BACKENDS[name].missing:
        raise InputError(BACKENDS[name].missing)
    address = address_of(name)
    try:
        return load_function(address.location, address.function)
    except SolverNotFound as error:
        raise InputError(f'solver "{name}": {error}.') from None
