"""Factors of a tall matrix from its Gram matrix, the cheapest first. Whoever takes one must check its answer."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.auto.factor import Factor
from lsqbench.solvers.kernels import triangle
from lsqbench.solvers.kernels.factorise import cholesky
from lsqbench.solvers.kernels.gram import fits_a_tile, gram, gram_noise
from lsqbench.solvers.kernels.routines import routine
from lsqbench.solvers.kernels.steps import in_range

_LEAST_SAVING = 3e6  # multiplications: with fewer, a further pass costs more in overhead than float32 saves
_SINGLE_DIGITS = 3e-6, 1e-12  # the error after no pass of refinement, and after one
_ROWS_TO_SAMPLE_FIRST = 40  # for each column
_GAP = 1e4  # between the last pivot that counts and rounding


@dataclass(frozen=True)
class Start:
    """A factor, and what the same read of X told of each target."""

    factor: Factor
    moments: Matrix  # Xᵀy
    squares: Vector  # yᵀy
    solutions: Matrix | None = None  # first guesses for each target, then for each dependent column as a target


def starts(X: Matrix, Y: Matrix, wanted: float) -> Iterator[Start]:
    """There are none where a value is not finite, or too large or small to be squared.

    With no error `wanted` there is only plain Cholesky: the reference takes no route that was made for speed.
    """
    if _is_single_quicker(X, max(1, len(Y)), wanted) and (start := _in_single(X, Y)):
        yield start
    products, moments, squares = gram(X, Y, np.float64)
    if not (_is_safe(products.diagonal().copy(), X.T, 8) and _is_safe(squares, Y, 8)):
        return
    noise = gram_noise(len(X), len(products), np.float64)
    if factor := Factor.of_gram(products.copy(), noise):
        yield Start(factor, moments, squares)
    if not wanted:
        return
    if not factor and (factor := pivoted(products, noise)):
        others = list(factor.dependent)
        guesses = np.concatenate([moments, products[others] + products.T[others]])
        triangle.solve_each(factor.upper, guesses)
        yield Start(factor, moments, squares, guesses)
    if found := _twice(X, Y, products, noise):
        yield Start(found[0], moments, squares, found[1])


def _is_single_quicker(X: Matrix, targets: int, wanted: float) -> bool:
    """float32 halves the time of XᵀX, but more passes of refinement must follow (Higham and Pranesh 2021)."""
    rows, columns = X.shape
    passes = sum(wanted < each for each in _SINGLE_DIGITS)
    cost_of_pass = targets * X.itemsize * (12 if X.flags.c_contiguous else 36)  # in columns
    return wanted > 0 and rows * columns**2 > _LEAST_SAVING and columns > passes * cost_of_pass and rows > 1.2 * columns


def _in_single(X: Matrix, Y: Matrix) -> Start | None:
    rows, columns = X.shape
    if rows >= _ROWS_TO_SAMPLE_FIRST * columns:  # a failure would be dear, and a sample can foretell it
        every = slice(None, None, rows // (3 * columns))
        if not _in_single(X[every], Y[:0, every]):
            return None
    products, moments, squares = gram(X, Y, np.float32)
    if not (_is_safe(products.diagonal().astype(np.float64), X.T, 4) and _is_safe(squares, Y, 4)):
        return None
    factor = Factor.of_gram(products, gram_noise(rows, columns, np.float32))
    return Start(factor, moments, squares) if factor else None


def _is_safe(squares: Vector, rows: Matrix, itemsize: int) -> bool:
    if in_range(squares, itemsize):
        return True
    return in_range(squares[squares != 0], itemsize) and not any(rows[i].any() for i in np.flatnonzero(squares == 0))


def _scaled(products: Matrix) -> tuple[Matrix, Vector]:
    norms = np.sqrt(products.diagonal())
    by = 1 / (norms + (norms == 0))
    return products * by * by[:, None], norms


def pivoted(products: Matrix, noise: float) -> Factor | None:
    """Of the columns that Cholesky with pivoting takes, where it leaves the others with nothing but rounding."""
    scaled, norms = _scaled(products)
    rounding = 100 * noise
    # The blocked routine wakes the threads of BLAS, which would spin through the next kernel.
    factorise = routine("pstf2" if fits_a_tile(len(norms), np.float64) else "pstrf", scaled.dtype)
    lower, order, rank, _ = factorise(scaled.T, tol=rounding, lower=True, overwrite_a=True)
    if not 0 < rank < len(norms) or lower[rank - 1, rank - 1] ** 2 < _GAP * rounding:
        return None
    basis = np.sort(order[:rank] - 1)
    factor = Factor.of_gram(products[basis[:, None], basis], noise)
    return factor and factor.among(basis, norms)


def _twice(X: Matrix, Y: Matrix, products: Matrix, noise: float) -> tuple[Factor, Matrix] | None:
    """Shifted Cholesky QR (Fukaya, Kannan, Nakatsukasa, Yamamoto and Yanagisawa 2020), and its solutions.

    A shift at the level of rounding lets Cholesky finish. X·R⁻¹ is then so much better conditioned that
    a second Cholesky completes a factor as good as Householder's.
    """
    shifted, norms = _scaled(products)
    shifted.ravel()[:: len(norms) + 1] += noise * np.abs(shifted).sum(axis=0).max()
    if not norms.all() or (first := cholesky(shifted)) is None:
        return None
    first *= norms
    inverse = triangle.inverse(first)
    second_products, solutions, _ = gram(X, Y, np.float64, by=inverse)
    if (second := Factor.of_gram(second_products, noise)) is None:
        return None
    triangle.solve_each(second.upper, solutions)
    factor = Factor.of_triangle(triangle.times(second.upper, first), "Cholesky QR")
    return (factor, np.einsum("ij,kj->ki", inverse, solutions, order="C")) if factor.is_clear() else None
