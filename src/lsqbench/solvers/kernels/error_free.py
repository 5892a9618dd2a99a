"""The sum and product of Ogita, Rump and Oishi, "Accurate sum and dot product" (2005).

A number in double-double is a pair (high, low) of float64: about 32 digits on every platform.
These only work where every rounding is as written, so only in a strict kernel.
"""

from typing import Any

from numba.extending import register_jitable

from lsqbench.solvers.kernels.lanes import fma, splat


@register_jitable(fastmath=False, _nrt=False)
def two_sum(a: Any, b: Any) -> tuple[Any, Any]:
    """For numbers, arrays or lanes."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


@register_jitable(fastmath=False, _nrt=False)
def add_product(high: Any, low: Any, lanes: Any, by_high: float, by_low: float) -> tuple[Any, Any]:
    """As two_sum of the product, whose own rounding joins in on the way."""
    total = high + lanes * splat(by_high)
    added = total - high
    error = fma(lanes, splat(by_low), high - (total - added)) + fma(lanes, splat(by_high), splat(-0.0) - added)
    return total, low + error
