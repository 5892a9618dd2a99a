"""Least squares in exact rational arithmetic: the independent answer that tests compare with."""

from fractions import Fraction

import numpy as np


def rational(array):
    return np.vectorize(lambda value: Fraction(float(value)), otypes=[object])(array)


def reduced(matrix):
    """The reduced row echelon form without its zero rows, and the pivot columns."""
    matrix, pivots = matrix.copy(), []
    for column in range(matrix.shape[1]):
        row = len(pivots)
        found = [i for i in range(row, len(matrix)) if matrix[i, column] != 0]
        if found:
            matrix[[row, found[0]]] = matrix[[found[0], row]]
            pivot_row = matrix[row] / matrix[row, column]
            matrix -= np.outer(matrix[:, column], pivot_row)
            matrix[row] = pivot_row
            pivots.append(column)
    return matrix[: len(pivots)], pivots


def exact_solution(X, y):
    """The minimum-norm solution, rounded once at the end, and the exact rank."""
    X, y = rational(X), rational(y)
    constraints, pivots = reduced(X.T @ np.column_stack([X, y]))
    if not pivots:
        return np.zeros(X.shape[1]), 0
    M, b = constraints[:, :-1], constraints[:, -1]
    z = reduced(np.column_stack([M @ M.T, b]))[0][:, -1]
    return (M.T @ z).astype(float), len(pivots)


def scaled_error(X, y, beta, truth):
    size = np.abs(X).max(axis=0).astype(float)
    unit = np.abs(y).max() or 1.0
    norms = np.linalg.norm(X / np.where(size > 0, size, 1), axis=0)

    def length(vector):
        return np.linalg.norm(vector * size / unit * norms)

    return length(beta - truth) / (max(length(truth), np.linalg.norm(y / unit)) or 1.0)


def residual_norm(X, y, beta):
    """Of the coefficients exactly as they are."""
    residual = rational(y) - rational(X) @ rational(beta)
    return float(residual @ residual) ** 0.5
