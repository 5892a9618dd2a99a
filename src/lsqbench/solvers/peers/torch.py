from typing import Any

import torch

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.facts import Cost, Facts, Parameter

FACTS = Facts(
    "torch.linalg.lstsq, by QR unless told otherwise",
    "X has full rank but may be ill conditioned",
    Cost(reads=30, gram_flops=4, cubic_flops=2, copies=1.1, squares=1),
    theory=(1, 2, 1, 1),
    parameters={"driver": Parameter.one_of("gels", "gelsy", "gelsd", "gelss")},
    in_default_sweep=False,
    requires="torch",
    extra="rivals",
    shares_process=False,
    is_trusted=False,
)


def solve(X: Any, y: Any, *, driver: str = "gels") -> Any:
    return torch.linalg.lstsq(X, y, driver=driver).solution


def _tensors(X: Matrix, y: Vector) -> tuple[Any, Any]:
    return torch.from_numpy(X), torch.from_numpy(y)


solve.prepare = _tensors  # type: ignore[attr-defined]
solve.batched = True  # type: ignore[attr-defined]
