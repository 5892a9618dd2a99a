import os

import daal4py

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.facts import Cost, Facts

FACTS = Facts(
    "Intel's oneDAL, normal equations",
    "X is tall and well conditioned",
    Cost(reads=5, gram_flops=1.4, cubic_flops=1, copies=0, squares=4, forms_gram=True),
    theory=(1, 2, 0, 2),
    in_default_sweep=False,
    requires="daal4py",
    extra="rivals",
    shares_process=False,
    is_trusted=False,
)

if (_threads := os.environ.get("OMP_NUM_THREADS", "")).isdigit():  # its own pool reads no variable
    daal4py.daalinit(int(_threads))


def solve(X: Matrix, y: Vector) -> Vector:
    """Through daal4py, which scikit-learn-intelex ships: its estimators add half a millisecond of checks."""
    precision = "float" if X.dtype == "float32" else "double"
    training = daal4py.linear_regression_training(fptype=precision, interceptFlag=False)
    with_intercept = training.compute(X, y.reshape(len(y), -1)).model.Beta
    return with_intercept[:, 1:].T.reshape(-1, *y.shape[1:])
