"""The study's cells, and who runs in each."""

from dataclasses import dataclass

from lsqbench.bench.sweeps.sweep import Sweep, make_sweep
from lsqbench.study.published import PUBLISHED, Shape

DEFAULT_TIMEOUT = 150.0
_BACKENDS = ("inverse", "pinv", "pinv-normal", "qr", "svd", "cholesky", "cg", "auto")
_BESIDE_SGD = ("auto[digits=[1,2,3]]", "cg[iterations=1..128]", "lsqr[iterations=1..128]", "numpy-normal", "aocl")
_BATCH = 32


@dataclass(frozen=True)
class Cell:
    shape: Shape
    solvers: tuple[str, ...]


def cells(quick: bool) -> list[Cell]:
    """The cheap ones first."""
    lesson = sorted((shape for shape in PUBLISHED if shape[1] <= 1000 or not quick), key=lambda shape: shape[::-1])
    largest, tall = lesson[-1], (100_000, 100) if quick else (500_000, 500)
    found = [Cell(shape, _BACKENDS) for shape in lesson[:-1]]
    found += [Cell(largest, (*_BACKENDS, *_BESIDE_SGD, *_sgd_with_few_rows(largest[1])))]
    found += [Cell(tall, ("inverse", "auto", *_BESIDE_SGD, *_sgd_with_many_rows(tall[1])))]
    return sorted(found, key=lambda cell: cell.shape[1])


# A step of 2 / features for each row diverges. These shares of 1 / features did best in a search over 0.03 to 10,
# with batches of 1 to 256 and both of scikit-learn's schedules, on problems of the same proportions.
def _sgd_with_few_rows(features: int) -> list[str]:
    theirs = [f"schedule=constant,rate={share / features:g}" for share in (0.3, 1)] + [f"rate={3 / features:g}"]
    return _curves(features, (1, 1.5), theirs, most_epochs=512)


def _sgd_with_many_rows(features: int) -> list[str]:
    theirs = [f"average=1,rate={share / features:g}" for share in (1, 3)] + [f"rate={0.03 / features:g}"]
    return _curves(features, (0.1, 0.3), theirs, most_epochs=16)


def _curves(features: int, shares: tuple[float, ...], theirs: list[str], most_epochs: int) -> list[str]:
    ours = ["", *(f"rate={share * _BATCH / (features + _BATCH):.2g}," for share in shares)]
    epochs = f"epochs=1..{most_epochs}"
    return [*(f"sgd[{each}{epochs}]" for each in ours), *(f"sklearn-sgd[{each},{epochs}]" for each in theirs)]


def study_sweep(quick: bool, timeout: str | float | None = None, max_memory: str | None = None) -> Sweep:
    built_in = {
        "name": "study-quick" if quick else "study",
        "patience": 0.7 if quick else None,
        "solvers": tuple(dict.fromkeys(solver for cell in cells(quick) for solver in cell.solvers)),
        "max_rounds": 5,
        "timeout": DEFAULT_TIMEOUT,
        "grid": [{"samples": cell.shape[:1], "features": cell.shape[1:]} for cell in cells(quick)],
    }
    return make_sweep(None, {"timeout": timeout, "max_memory": max_memory}, built_in)
