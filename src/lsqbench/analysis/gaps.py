"""How far apart two contenders are on a case.

They are compared sample by sample, within the rounds that they share, so drift cancels.
A run looks at the gap again and again, and stops when it is clear; the error rates allow for the looks in LOOKS.
"""

from dataclasses import dataclass, replace
from functools import cache
from math import exp, inf, log, log1p
from statistics import NormalDist, fmean, geometric_mean, median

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

    by_round: dict[int, float]  # the logarithm of the ratio
    ratio: float
    least: float  # the ratio is clearly no smaller, with all the allowances that a lead needs
    most: float
    low: float = 0.0  # the 98% interval, which decides a tie; it takes three rounds
    high: float = inf

    @property
    def is_slower(self) -> bool:
        return self.least > 1

    @property
    def is_faster(self) -> bool:
        return self.most < 1

    @property
    def is_tie(self) -> bool:
        return self.low > 1 / (1 + TIE) and self.high < 1 + TIE


def gap(one: Result, other: Result) -> Gap:
    assert one.time and other.time
    theirs = other.time.samples
    logs = {round_: _log_ratio(own, theirs[round_]) for round_, own in one.time.samples.items() if round_ in theirs}
    return _gap_from(logs or {-1: log(one.seconds / other.seconds)})


def least_over_cases(gaps: list[Gap]) -> float:
    """What their geometric mean is clearly no smaller than.

    Cases share their processes, so they may share all of their noise. Two bounds hold even so: the mean of the cases'
    own, and that from each round's mean over the cases.
    """
    shared = set.intersection(*(set(each.by_round) for each in gaps))
    pooled = {round_: fmean(each.by_round[round_] for each in gaps) for round_ in shared}
    return max(geometric_mean(each.least for each in gaps), _gap_from(pooled).least if pooled else 0)


def _gap_from(by_round: dict[int, float]) -> Gap:
    logs = list(by_round.values())
    obvious = _obvious(len(logs))
    ratio, least, most = exp(median(logs)), min(logs) - obvious, max(logs) + obvious
    if len(logs) < _LEAST_ROUNDS_TO_TEST:
        return Gap(by_round, ratio, exp(least), exp(most))
    estimate = paired(logs, cut=(len(logs) - _LEAST_ROUNDS_TO_TEST) // 4)
    estimate = replace(estimate, error=max(estimate.error, LEAST_NOISE / len(logs) ** 0.5))
    centre, lead, tie = estimate.centre, estimate.margin(_LEAD_ALPHA) + log1p(_LEAST_LEAD), estimate.margin(_TIE_ALPHA)
    least, most = max(least, centre - lead), min(most, centre + lead)
    return Gap(by_round, ratio, exp(least), exp(most), exp(centre - tie), exp(min(centre + tie, 100)))


def _log_ratio(own: list[float], theirs: list[float]) -> float:
    """Contenders take their samples in turn, so neighbours share the machine's state."""
    return median(log(one / other) for one, other in zip(own, theirs, strict=False))


@cache
def _obvious(rounds: int) -> float:
    """A gap that a process's usual noise would not give in every one of so many rounds, however they scatter."""
    noise = NormalDist(0, PROCESS_NOISE * 2**0.5)
    return max(noise.inv_cdf(1 - _OBVIOUS_ALPHA ** (1 / rounds)), log1p(_LEAST_LEAD))
