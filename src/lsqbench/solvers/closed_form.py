from collections.abc import Callable

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.contract import NotApplicable, SolveError, each_target, require_tall
from lsqbench.solvers.facts import Cost, Facts
from lsqbench.solvers.kernels.compiling import kernel
from lsqbench.solvers.kernels.threads import over_rows

FACTS = Facts(
    "one-pass formula",
    "there is one feature",
    Cost(reads=1.5, gram_flops=0, cubic_flops=0, copies=0, squares=0),
    theory=(1, 1, 0, 0),
)

_PILOT_ROWS = 64


def solve(X: Matrix, y: Vector) -> Vector:
    """One feature, in one pass over the data.

    With columns u and v, a few rows give a guess at the parts of v and y that lie
    along u (their means, where u is constant). Sums are taken with those parts
    removed, so a large offset cancels before it is squared.
    """
    if X.shape[1] > 2:
        raise NotApplicable("it takes one feature: at most 2 columns, the intercept included")
    require_tall(X)
    X = np.ascontiguousarray(X)
    with np.errstate(all="ignore"):
        coefficients = each_target(lambda target: (_line if X.shape[1] == 2 else _ratio)(X, target), y)
    if not np.isfinite(coefficients).all():
        raise SolveError("a column is zero, or its squares leave the range of float64; use auto")
    return coefficients.astype(X.dtype)


def _line(X: Matrix, y: Vector) -> Vector:
    v_shift, y_shift = _pilot(X, y)
    for _ in range(3):
        uu, uv, uy, vv, vy = _total(_two_column_sums, X, y, v_shift, y_shift)
        v_mean, y_mean = v_shift + uv / uu, y_shift + uy / uu
        spread = vv - uv * (uv / uu)
        if not spread <= vv / 16:  # otherwise the pilot rows misled: pass again with the true shifts
            break
        v_shift, y_shift = v_mean, y_mean
    if spread <= (10 * np.finfo(X.dtype).eps * v_mean) ** 2 * uu:
        raise SolveError("the two columns are proportional (is the feature constant?); use auto or svd")
    slope = (vy - uv * (uy / uu)) / spread if np.isfinite(spread) else np.nan
    return np.array([y_mean - slope * v_mean, slope])


def _ratio(X: Matrix, y: Vector) -> Vector:
    uu, uy = _total(_one_column_sums, X, y)
    return np.array([uy / uu if np.isfinite(uu) else np.nan])


def _total(sums: Callable[..., tuple[float, ...]], X: Matrix, y: Vector, *shifts: float) -> Vector:
    return np.add.reduce(over_rows(lambda rows: sums(X[rows].ravel(), y[rows], *shifts), X.shape))


@kernel
def _pilot(X: Matrix, y: Vector) -> tuple[float, float]:
    uu = uv = uy = 0.0
    for i in range(0, len(y), max(1, len(y) // _PILOT_ROWS)):
        u = np.float64(X[i, 0])
        uu, uv, uy = uu + u * u, uv + u * X[i, 1], uy + u * y[i]
    return (uv / uu, uy / uu) if uu > 0 else (0.0, 0.0)


@kernel
def _two_column_sums(pairs: Vector, y: Vector, v_shift: float, y_shift: float) -> tuple[float, ...]:
    uu = uv = uy = vv = vy = 0.0
    for i in range(len(y)):
        u = np.float64(pairs[2 * i])
        v, target = pairs[2 * i + 1] - v_shift * u, y[i] - y_shift * u
        uu, uv, uy, vv, vy = uu + u * u, uv + u * v, uy + u * target, vv + v * v, vy + v * target
    return uu, uv, uy, vv, vy


@kernel
def _one_column_sums(column: Vector, y: Vector) -> tuple[float, ...]:
    uu = uy = 0.0
    for i in range(len(y)):
        u = np.float64(column[i])
        uu, uy = uu + u * u, uy + u * y[i]
    return uu, uy
