from typing import Any

from numpy.typing import NDArray

Matrix = NDArray[Any]
Vector = NDArray[Any]
Design = Any  # a Matrix, a stack of them, or one of scipy's sparse arrays by rows


def is_sparse(X: Any) -> bool:
    return hasattr(X, "tocsr")


def dense(X: Design) -> Matrix:
    matrix: Matrix = X.toarray() if is_sparse(X) else X
    return matrix


def arrays_in(X: Design) -> list[Matrix]:
    return [X.data, X.indices, X.indptr] if is_sparse(X) else [X]
