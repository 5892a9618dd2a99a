"""What scipy's lsqr and lsmr share."""

from collections.abc import Callable
from typing import Any

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.contract import each_target, notes

_OUT_OF_ITERATIONS = 7


def iterate(
    method: Callable[..., Any], limit: str, X: Matrix, y: Vector, iterations: int | None, tolerance: float | None
) -> Vector:
    """`limit` is the method's name for its most iterations. Given those, nothing else stops it early."""
    options: dict[str, Any] = {limit: iterations, "atol": 0, "btol": 0, "conlim": 0} if iterations else {}
    options |= {} if tolerance is None else {"atol": tolerance, "btol": tolerance}

    def solve_one(target: Vector) -> Vector:
        coefficients, reason, taken = method(X, target, **options)[:3]
        if reason == _OUT_OF_ITERATIONS and not iterations:
            notes.info("stopped at scipy's limit")
        notes.info("%d iterations", taken)
        return coefficients

    return each_target(solve_one, y)
