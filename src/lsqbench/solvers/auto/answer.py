from dataclasses import dataclass

from lsqbench.records.arrays import Matrix
from lsqbench.solvers.auto.factor import Factor


@dataclass(frozen=True)
class Answer:
    coefficients: Matrix  # one row a target
    error: float  # estimated, relative, in units where every column has norm 1
    route: str
    rank: int | None  # None where it was not found
    factor: Factor | None
    doubt: str = "X is too close to a matrix of lower rank"
    dependent: tuple[int, ...] = ()  # the columns that take part in a dependency
    condition: float | None = None  # where there is no factor to tell it
