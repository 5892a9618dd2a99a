"""The columns that depend on each other, exactly or nearly."""

from math import prod

import numpy as np
from scipy.linalg import svd

from lsqbench.problems.reference import Reference
from lsqbench.records.arrays import dense, is_sparse
from lsqbench.records.dataset import Dataset, ordinary
from lsqbench.solvers.auto.sparse import MOST_DENSE_CELLS
from lsqbench.solvers.kernels.householder import triangularise

_NEAR = 1e-5  # a column's distance from the span of the others, as a share of its length
_NEARLY_CONSTANT = 1e-10  # the same from the intercept alone, to which any date or other large offset is near


def dependent_columns(dataset: Dataset, ridge: float, reference: Reference) -> list[int]:
    is_too_large = is_sparse(dataset.X) and prod(dataset.X.shape) > MOST_DENSE_CELLS
    if (
        (reference.condition or 1) * _NEAR < 1 or not reference.rank or is_too_large
    ):  # no distance is below 1 / condition
        return list(reference.dependent)
    X = dense(ordinary(dataset, ridge)[0])
    R, _ = triangularise(X, X[:, :0])
    _, spectrum, directions = svd(R / np.where(reference.norms > 0, reference.norms, 1), full_matrices=False)
    # The diagonal of (XᵀX)⁻¹ holds the inverse squares of the distances. Exact dependencies are known already.
    kept = slice(reference.rank)
    closeness = np.linalg.norm(directions[kept] / spectrum[kept, None].clip(1e-17), axis=0)
    near = np.flatnonzero(closeness * _NEAR > 1).tolist()
    if dataset.intercept and len(near) == 2 and near[0] == 0 and closeness.max() * _NEARLY_CONSTANT < 1:
        near = []
    return sorted({*near, *reference.dependent})
