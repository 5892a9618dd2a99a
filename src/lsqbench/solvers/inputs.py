"""The one validation step in front of every backend."""

import numpy as np
from numpy.typing import ArrayLike

from lsqbench.errors import InputError
from lsqbench.solvers.contract import Matrix, Vector


def checked(X: ArrayLike, y: ArrayLike) -> tuple[Matrix, Vector]:
    """X and y as finite, C-contiguous arrays of one dtype: float32 if both are, else float64."""
    design, target = numbers("X", X), numbers("y", y)
    if design.ndim != 2:
        raise InputError(f"X must have 2 dimensions, not {design.ndim}; for one column use X[:, None].")
    if target.ndim not in (1, 2):
        raise InputError(f"y must have 1 or 2 dimensions, not {target.ndim}.")
    if len(design) != len(target):
        raise InputError(f"X has {len(design)} rows but y has {len(target)}.")
    dtype = np.float32 if design.dtype == target.dtype == np.float32 else np.float64
    design, target = (np.require(each, dtype, ["C", "A"]) for each in (design, target))
    require_finite("X", design)
    require_finite("y", target)
    return design, target


def numbers(name: str, values: ArrayLike) -> Matrix:
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked cells; drop those rows or fill them first.")
    try:
        array = np.asarray(values)
        array = array.astype(np.float64) if array.dtype == object else array
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not an array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}.")
    return array


def require_finite(name: str, array: Matrix) -> None:
    with np.errstate(all="ignore"):
        if np.isfinite(np.einsum("i->", array.reshape(-1))):  # one read, and no temporary
            return
    for cell in np.argwhere(~np.isfinite(array))[:1]:
        place = ", ".join(map(str, cell))
        raise InputError(f"{name}[{place}] is {array[tuple(cell)]}; every value must be finite.")
