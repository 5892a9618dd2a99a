"""One solver on one case, in one pair of processes: the two sides take short turns in random order."""

from collections.abc import Iterator, Sequence
from math import log
from random import Random
from statistics import median

from lsqbench.bench.engine.sampling import Sample, Timer, calibrate

TURN_SECONDS = 0.003
_TURNS = 16
_SECONDS_PER_SIDE = 0.25  # slow calls get fewer turns, and so more pairs


def alternate(timers: Sequence[Timer], order: Random, length: float = TURN_SECONDS) -> Iterator[list[Sample]]:
    """A sample from each side, turn by turn."""
    sides = range(len(timers))
    calibrated = [calibrate(timers[side], length) for side in order.sample(sides, len(sides))]
    loops = min(each.loops for each in calibrated)  # equal, so that a cold first loop weighs the same on both
    slowest = max(each.length / each.loops for each in calibrated) * loops
    for _ in range(max(1, min(_TURNS, int(_SECONDS_PER_SIDE / slowest)))):
        samples = {side: timers[side](loops) for side in order.sample(sides, len(sides))}
        yield [samples[side] for side in sides]


def log_ratios(turns: Sequence[Sequence[Sample]]) -> tuple[float, float]:
    """Of the typical turn, and of all turns together."""
    # Neighbouring turns share the machine's state, so drift and other work cancel in their ratio.
    typical = median(log(new.seconds / base.seconds) for base, new in turns)
    return typical, log(sum(new.seconds for _, new in turns) / sum(base.seconds for base, _ in turns))
