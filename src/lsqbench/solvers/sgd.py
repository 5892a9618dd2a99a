from dataclasses import dataclass

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.contract import SolveError, each_target, notes
from lsqbench.solvers.facts import Cost, Facts, Parameter
from lsqbench.solvers.kernels.compiling import kernel
from lsqbench.solvers.kernels.gradient import gradient
from lsqbench.solvers.kernels.threads import in_parallel, over_rows, row_slices

FACTS = Facts(
    "minibatch SGD with averaging",
    "samples are very many and three digits will do",
    Cost(reads=100, gram_flops=0, cubic_flops=0, copies=0, squares=0),
    theory=(1, 1, 1, 0),
    parameters={
        "batch": Parameter("rows a step; default 4 to 32"),
        "rate": Parameter.real("the first step, on a batch's mean gradient in standardised units", least=1e-12),
        "epochs": Parameter("return what it has after so many"),
        "tolerance": Parameter.real("of the gradient, relative to the spread of y; default 3e-4, or 0 with epochs"),
        "seed": Parameter.whole("of the order of the batches; default 0"),
    },
)

_TOLERANCE = 3e-4  # of the scaled gradient, relative to the spread of y, up to 100 columns
_MIN_EPOCHS_ALLOWED = 300
_MIN_UPDATES_ALLOWED = 200_000
_ROWS_PER_LANE = 100_000


def solve(
    X: Matrix,
    y: Vector,
    *,
    batch: int | None = None,
    rate: float | None = None,
    epochs: int | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> Vector:
    """Minibatch stochastic gradient descent with averaging, on standardised features.

    It gives about three digits for a few passes over the data, in almost no memory.
    It stops when the full gradient is small, and fails where that takes too long.
    Given its `epochs`, it returns what it has by then.
    """
    scaling, (rows, columns) = _Scaling.of(X), X.shape
    batch = min(batch, rows) if batch else int(np.clip(rows // 256, 4, 32))
    if tolerance is None:  # the noise of a step grows with the columns
        tolerance = 0.0 if epochs else _TOLERANCE * float(np.clip(columns / 100, 1, 100)) ** 0.3
    settings = _Settings(batch, rate, epochs, tolerance, seed)
    with np.errstate(over="ignore", invalid="ignore"):  # a step that diverges is undone
        return each_target(lambda target: _descend(X, target, scaling, settings), y).astype(X.dtype)


@dataclass(frozen=True)
class _Settings:
    batch: int
    rate: float | None
    epochs: int | None
    tolerance: float
    seed: int


@dataclass(frozen=True)
class _Scaling:
    """Features as z = (x − centre)·scale, centred only where the first column is constant."""

    centre: Vector
    scale: Vector
    constant: float  # the first column's value, or 0 where it varies

    @classmethod
    def of(cls, X: Matrix) -> "_Scaling":
        origin = X[0].astype(np.float64)
        offset, square = np.add.reduce(over_rows(lambda rows: _moments(X[rows], origin), X.shape)) / len(X)
        mean, variance = origin + offset, (square - offset**2).clip(0)
        constant = float(origin[0]) if square[0] == 0 else 0.0
        centre = np.r_[0, mean[1:]] if constant else np.zeros_like(mean)
        spread = np.sqrt(variance + (mean - centre) ** 2)
        if not np.isfinite(spread).all():
            raise SolveError("the squares of the features overflow; rescale them or use auto")
        return cls(centre, np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0), constant)

    def coefficients(self, weights: Vector) -> Vector:
        """From weights on the centred features to weights on X."""
        beta = weights.copy()
        beta[0] -= np.sum(weights * self.centre) / (self.constant or 1)
        return beta

    def slope(self, X: Matrix, y: Vector, beta: Vector) -> float:
        raw = gradient(X, y, beta) / len(y)
        return float(np.sqrt(np.sum(((raw - self.centre * raw[0] / (self.constant or 1)) * self.scale) ** 2)))


def _descend(X: Matrix, y: Vector, scaling: _Scaling, settings: _Settings) -> Vector:
    (rows, columns), batch, tolerance = X.shape, settings.batch, settings.tolerance
    level = float(y.mean(dtype=np.float64)) if scaling.constant else 0.0
    spread = float(np.sqrt(np.mean(np.square(y - np.float64(level)))))
    weights = np.zeros(columns)
    weights[0] = level / (scaling.constant or 1)
    # Lanes descend on their own rows and are averaged. Their number does not depend on the cores,
    # so neither does the answer.
    lanes = row_slices(rows, 2 ** int(np.log2(np.clip(rows // max(_ROWS_PER_LANE, 200 * columns), 1, 8))))
    # One epoch should forget its start, but no step may overshoot.
    step = settings.rate / batch if settings.rate else min(0.5 / (columns + batch), 100 * len(lanes) / rows)
    random = np.random.default_rng(settings.seed)
    enough = tolerance * spread + 1e-13 * abs(level)

    def run_lane(job: tuple[slice, Vector]) -> Vector:
        lane, order = job
        rates = step * scaling.scale**2
        return _epoch(X[lane], y[lane], order, batch, scaling.centre, rates, weights) * len(y[lane]) / rows

    epochs = settings.epochs or max(_MIN_EPOCHS_ALLOWED, min(3000, _MIN_UPDATES_ALLOWED * batch // rows))
    settled, since_change, stalled, best = weights, 0, 0, np.inf
    for epoch in range(1, epochs + 1):
        jobs = [(lane, random.permutation(-(-len(y[lane]) // batch))) for lane in lanes]
        last, average = np.add.reduce(in_parallel(run_lane, jobs))
        since_change += 1
        settled = settled + (average - settled) * 3 / (since_change + 2)  # later epochs weigh more
        beta = scaling.coefficients(settled)
        slope = scaling.slope(X, y, beta)
        if slope <= enough or epoch == settings.epochs:
            notes.info("%d epochs", epoch)
            return beta
        diverging = not slope < 10 * spread * columns**0.5
        weights, settled = (weights, weights) if diverging else (last, settled)
        # The further an epoch can travel, the sooner slow progress means noise rather than distance.
        reach = step * rows / len(lanes)
        stalled, best = (0, slope) if slope < best * max(0.5, 0.98 - reach / 30) else (stalled + 1, best)
        if diverging or stalled > epoch // 8:
            step, since_change, stalled, best = step / 2, 0, 0, np.inf
    left = slope / (spread or 1)
    raise SolveError(f"did not converge in {epochs} epochs (gradient {left:.2g}, needs {tolerance:.2g})")


@kernel
def _moments(X: Matrix, origin: Vector) -> Matrix:
    sums = np.zeros((2, X.shape[1]))
    for i in range(len(X)):
        for j in range(X.shape[1]):
            shifted = X[i, j] - origin[j]
            sums[0, j] += shifted
            sums[1, j] += shifted * shifted
    return sums


@kernel
def _epoch(X: Matrix, y: Vector, order: Vector, batch: int, centre: Vector, rates: Vector, start: Vector) -> Matrix:
    """Visit runs of `batch` rows in the given order. Returns the last weights and the later ones' mean."""
    columns = X.shape[1]
    state = np.zeros((3, columns))
    weights, average, direction = state[0], state[1], state[2]
    for j in range(columns):
        weights[j] = start[j]
    skipped = len(order) // 16
    for count in range(len(order)):
        first = np.uint64(order[count] * batch)
        for i in range(first, min(first + np.uint64(batch), np.uint64(len(y)))):
            fit = 0.0
            for j in range(columns):
                fit += (X[i, j] - centre[j]) * weights[j]
            miss = y[i] - fit
            for j in range(columns):
                direction[j] += (X[i, j] - centre[j]) * miss
        share = (count >= skipped) / (len(order) - skipped)
        for j in range(columns):
            weights[j] += rates[j] * direction[j]
            average[j] += share * weights[j]
            direction[j] = 0.0
    return state[:2]
