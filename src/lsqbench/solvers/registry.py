"""The built-in backends, and how a solver's name leads to its function. Imports none of them."""

from dataclasses import dataclass
from importlib.metadata import entry_points
from importlib.util import find_spec

from lsqbench.records.errors import InputError, did_you_mean

ENTRY_POINT_GROUP = "lsqbench.solvers"


@dataclass(frozen=True)
class Cost:
    """Rough needs, for estimates made before any timing. m = min(samples, columns)."""

    reads: float  # passes over X
    gram_flops: float  # per n·p·m, as if at the full speed of a matrix product
    cubic_flops: float  # per m³, likewise
    copies: float  # of X, at the peak
    squares: float  # of m × m, at the peak (p × p for the textbook lines that form XᵀX)


@dataclass(frozen=True)
class Backend:
    module: str
    method: str
    choose_when: str
    cost: Cost
    requires: str = ""  # a package of the `peers` extra

    @property
    def missing(self) -> str:
        if self.requires and find_spec(self.requires) is None:
            return f'{self.requires} is not installed: in the lsqbench folder, run pip install ".[peers]"'
        return ""


_DRIVER = Cost(reads=60, gram_flops=7, cubic_flops=25, copies=1.1, squares=1)
_FULL_SVD = Cost(reads=120, gram_flops=16, cubic_flops=45, copies=4.1, squares=6)
UNKNOWN_COST = _DRIVER

BACKENDS = {
    "auto": Backend("auto", "chooses a route and checks its answer",
                    "you want the right answer fast", Cost(5, 0.7, 0.3, 2.1, 4)),
    "cholesky": Backend("cholesky", "normal equations by Cholesky",
                        "X is tall and well conditioned", Cost(5, 1.4, 0.6, 0, 1.1)),
    "qr": Backend("qr", "Householder QR, Q never formed",
                  "X has full rank but may be ill conditioned", Cost(15, 3.3, 0, 1.1, 2)),
    "svd": Backend("svd", "divide-and-conquer SVD, cut off at 100·eps·σmax",
                   "X may be rank deficient, with columns of like size", Cost(15, 3.3, 25, 1.1, 3)),
    "closed-form": Backend("closed_form", "one-pass formula",
                           "there is one feature", Cost(1.5, 0, 0, 0, 0)),
    "cg": Backend("cg", "conjugate gradients, columns scaled",
                  "features are many and well conditioned, and memory is short", Cost(150, 0, 0, 0, 0)),
    "sgd": Backend("sgd", "minibatch SGD with averaging",
                   "samples are very many and three digits will do", Cost(100, 0, 0, 0, 0)),
    "inverse": Backend("inverse", "inv(X.T @ X) @ X.T @ y",
                       "you want to see what the textbook line costs", Cost(15, 3.6, 3.5, 1, 4)),
    "pinv": Backend("pinv", "pinv(X) @ y",
                    "you want to see what a full SVD costs", _FULL_SVD),
    "pinv-normal": Backend("pinv_normal", "pinv(X.T @ X) @ X.T @ y",
                           "you are checking code ported from Matlab", Cost(15, 3.6, 45, 1, 9)),
    "numpy": Backend("peers.numpy", "numpy.linalg.lstsq", "you need a peer to compare with", _DRIVER),
    "scipy": Backend("peers.scipy", "scipy.linalg.lstsq", "you need a peer to compare with", _DRIVER),
    "sklearn": Backend("peers.sklearn", "scikit-learn's LinearRegression", "you need a peer to compare with",
                       Cost(70, 7, 25, 2.1, 1), requires="sklearn"),
    "statsmodels": Backend("peers.statsmodels", "statsmodels' OLS", "you need a peer to compare with",
                           Cost(180, 23, 70, 4.1, 6), requires="statsmodels"),
}  # fmt: skip


@dataclass(frozen=True)
class Address:
    """Where a solver's function lives: in a file, or in a module."""

    location: str
    function: str

    @property
    def is_file(self) -> bool:
        return self.location.endswith(".py")


def plugins() -> dict[str, Address]:
    found = entry_points(group=ENTRY_POINT_GROUP)
    return {p.name: Address(p.module, p.attr or "solve") for p in found if p.name not in BACKENDS}


def address_of(name: str) -> Address:
    if name in BACKENDS:
        return Address(f"lsqbench.solvers.{BACKENDS[name].module}", "solve")
    location, _, function = name.rpartition(":")
    if location and all(part.isidentifier() for part in function.split(".")):
        return Address(location, function)
    installed = plugins()
    if name in installed:
        return installed[name]
    if name.endswith(".py"):
        raise InputError(f'solver "{name}" names no function; write it as {name}:solve.')
    names = [*BACKENDS, *installed]
    raise InputError(
        f'no solver "{name}"{did_you_mean(name, names)}. Choose from {", ".join(names)}, '
        "or give path/to/file.py:function or package.module:function."
    )
