"""How far apart two contenders are on a case.

They are compared sample by sample, within the rounds that they share, so drift cancels.
A run looks at the gap again and again, and stops when it is clear; the error rates allow for the looks in LOOKS.
"""

from dataclasses import dataclass, replace
from math import exp, inf, log, log1p
from statistics import NormalDist, median

from lsqbench.analysis.statistics import LEAST_NOISE, PROCESS_NOISE, paired
from lsqbench.records.result import Result

LOOKS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 22, 30)
TIE = 0.1  # contenders share the lead where a larger gap is ruled out
_LEAST_LEAD = 0.02  # how code happens to lie in memory can make this much, in every round
_LEAD_ALPHA, _OBVIOUS_ALPHA, _TIE_ALPHA = 0.013, 0.001, 0.02  # at each look
_LEAST_ROUNDS_TO_TEST = 3


@dataclass(frozen=True)
class Gap:
    """The time of one contender over that of another."""

    ratio: float
    is_slower: bool  # clearly
    is_faster: bool
    low: float = 0.0  # what is ruled out, for a tie
    high: float = inf

    @property
    def is_tie(self) -> bool:
        return self.low > 1 / (1 + TIE) and self.high < 1 + TIE


def gap(one: Result, other: Result) -> Gap:
    assert one.time and other.time
    theirs = other.time.samples
    logs = [_log_ratio(own, theirs[round_]) for round_, own in one.time.samples.items() if round_ in theirs]
    logs = logs or [log(one.seconds / other.seconds)]
    obvious = _obvious(len(logs))
    found = Gap(exp(median(logs)), is_slower=min(logs) > obvious, is_faster=max(logs) < -obvious)
    if len(logs) < _LEAST_ROUNDS_TO_TEST:
        return found
    estimate = paired(logs, cut=(len(logs) - _LEAST_ROUNDS_TO_TEST) // 4)
    estimate = replace(estimate, error=max(estimate.error, LEAST_NOISE / len(logs) ** 0.5))
    centre, tie_margin = estimate.centre, estimate.margin(_TIE_ALPHA)
    clear = abs(centre) > estimate.margin(_LEAD_ALPHA) + log1p(_LEAST_LEAD)
    slower, faster = found.is_slower or (clear and centre > 0), found.is_faster or (clear and centre < 0)
    return Gap(found.ratio, slower, faster, exp(centre - tie_margin), exp(min(centre + tie_margin, 100)))


def _log_ratio(own: list[float], theirs: list[float]) -> float:
    """Contenders take their samples in turn, so neighbours share the machine's state."""
    return median(log(one / other) for one, other in zip(own, theirs, strict=False))


def _obvious(rounds: int) -> float:
    """A gap that a process's usual noise would not give in every one of so many rounds, however they scatter."""
    noise = NormalDist(0, PROCESS_NOISE * 2**0.5)
    return max(noise.inv_cdf(1 - _OBVIOUS_ALPHA ** (1 / rounds)), log1p(_LEAST_LEAD))
