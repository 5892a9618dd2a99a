"""The study's cells, and who runs in each."""

from dataclasses import dataclass

from lsqbench.bench.sweeps.sweep import Sweep, make_sweep
from lsqbench.study.published import PUBLISHED, Shape

DEFAULT_TIMEOUT = 150.0
_BACKENDS = ("inverse", "pinv", "pinv-normal", "qr", "svd", "cholesky", "cg", "auto")
_BESIDE_SGD = ("auto[digits=[1,2,3]]", "cg[iterations=1..64]", "lsqr[iterations=1..64]", "aocl")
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
    found += [Cell(largest, (*_BACKENDS, *_BESIDE_SGD, *_sgd_curves(*largest)))]
    found += [Cell(tall, ("inverse", "auto", "numpy-normal", *_BESIDE_SGD, *_sgd_curves(*tall)))]
    return sorted(found, key=lambda cell: cell.shape[1])


def _sgd_curves(samples: int, features: int) -> list[str]:
    """Three settings of ours and three of scikit-learn's. Their steps for each row are shares of 1 / features.

    They come from a search over shares from 0.03 to 10, batches from 1 to 256, and both of scikit-learn's schedules
    with and without averaging, at 2,000 × 1,000 and at 50,000 × 50.
    """
    decay = samples**0.25  # of scikit-learn's default schedule, in one epoch
    if samples < 10 * features:
        ours, epochs = (1.0, 1.5), "epochs=1..256"
        theirs = [("schedule=constant,", 0.3), ("schedule=constant,", 1), ("", 0.45 * decay)]
    else:
        ours, epochs = (0.1, 0.3), "epochs=1..32"
        theirs = [("average=1,", 3), ("average=1,", 5), ("", 0.002 * decay)]
    return [
        f"sgd[{epochs}]",
        *(f"sgd[rate={share * _BATCH / (features + _BATCH):.2g},{epochs}]" for share in ours),
        *(f"sklearn-sgd[{options}rate={share / features:.2g},{epochs}]" for options, share in theirs),
    ]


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
