"""One solver on one case, in one pair of processes: the two sides take short turns in random order."""

from collections.abc import Callable, Sequence
from math import log
from random import Random
from statistics import median

from lsqbench.bench.timing.turn import calibrate

TURN_SECONDS = 0.003
_TURNS = 16
_SECONDS_PER_SIDE = 0.25  # slow calls get fewer turns, and so more pairs

Timer = Callable[[int], float]


def alternate(timers: Sequence[Timer], order: Random) -> tuple[int, list[list[float]]]:
    """The loops in a turn, and each side's seconds a call, turn by turn."""
    sides = range(len(timers))
    calibrated = [calibrate(timers[side], TURN_SECONDS) for side in order.sample(sides, len(sides))]
    loops = min(loops for loops, _ in calibrated)  # equal, so that a cold first loop weighs the same on both
    slowest = max(seconds for _, seconds in calibrated) * loops
    samples: list[list[float]] = [[] for _ in sides]
    for _ in range(max(1, min(_TURNS, int(_SECONDS_PER_SIDE / slowest)))):
        for side in order.sample(sides, len(sides)):
            samples[side].append(timers[side](loops))
    return loops, samples


def log_ratios(base: list[float], new: list[float]) -> tuple[float, float]:
    """Of the typical turn, and of all turns together."""
    # Neighbouring turns share the machine's state, so drift cancels in their ratio.
    typical = median(log(after / before) for before, after in zip(base, new, strict=True))
    return typical, log(sum(new) / sum(base))
