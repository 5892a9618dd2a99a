"""How many calls make a sample, how many samples make a turn, and when to take one again."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

from lsqbench.bench.engine.disturbance import LONG_SAMPLE_SECONDS, Condition

SAMPLES = 3
LONG_CALL_SECONDS = 1.0  # so long a call needs no warming up and is its own sample
_MOST_RETAKES = 6
_UNSURE_RETAKES = 2


@dataclass(frozen=True)
class Sample:
    loops: int
    seconds: float  # of one call
    length: float  # of the whole loop, with the untimed work between its calls
    condition: Condition = Condition.CLEAN

    @property
    def is_clean(self) -> bool:
        return self.condition is Condition.CLEAN


Timer = Callable[[int], Sample]


def calibrate(timer: Timer, target: float, loops: int = 1) -> Sample:
    """The first sample that fills about `target` seconds."""
    while (sample := timer(loops)).length < 0.7 * target:
        loops = ceil(sample.loops * min(target / sample.length, 1000))
    return sample


def take_samples(timer: Timer, target: float, loops: int = 1, first: Sample | None = None) -> list[Sample]:
    """All that were taken, the disturbed ones too. `first` is a call that was long enough to count."""
    samples, enough = [first or calibrate(timer, target, loops)], max(LONG_CALL_SECONDS, SAMPLES * target)
    while True:
        clean, lost = [each for each in samples if each.is_clean], [each for each in samples if not each.is_clean]
        if len(clean) == SAMPLES or sum(each.length for each in clean) >= enough:
            return samples
        if len(lost) > _MOST_RETAKES or sum(each.length for each in lost[1:]) >= enough:
            return samples
        if not clean and [each.condition for each in lost].count(Condition.UNSURE) > _UNSURE_RETAKES:
            return [*samples, calibrate(timer, LONG_SAMPLE_SECONDS, samples[-1].loops)]
        samples.append(calibrate(timer, target, samples[-1].loops))
