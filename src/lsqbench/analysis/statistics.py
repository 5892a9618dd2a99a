"""Estimates and intervals. Times are compared as logarithms, and the round (a fresh process) is the unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from math import comb, exp, log, pi
from statistics import fmean, median

import numpy as np
from scipy.special import bdtr, stdtr, stdtrit

from lsqbench.records.result import Time

PROCESS_NOISE = 0.2  # of one round, assumed where there is no second to measure it by
_MEDIAN_VARIANCE = pi / 2  # at most, over that of a mean of as many normal values
LEAST_NOISE = 0.02  # rounds that happen to agree more closely than this prove nothing more


@dataclass(frozen=True)
class Estimate:
    """A log ratio, with its standard error and degrees of freedom."""

    centre: float
    error: float
    freedom: float

    def margin(self, alpha: float) -> float:
        return t_quantile(alpha, self.freedom) * self.error


@lru_cache(1000)
def t_quantile(alpha: float, freedom: float) -> float:
    """For a two-sided interval."""
    return float(stdtrit(freedom, 1 - alpha / 2))


def time_of(samples: dict[int, list[float]]) -> Time:
    """The median, with Student's t on the logarithms, widened to the order statistics where those reach further."""
    times, rounds = sorted(map(median, samples.values())), len(samples)
    middle, logs = median(times), [log(each) for each in times]
    if rounds == 1:
        return Time(middle, samples)
    mean = sum(logs) / rounds
    spread = (sum((each - mean) ** 2 for each in logs) / (rounds - 1)) ** 0.5
    margin = exp(min(t_quantile(0.05, rounds - 1) * spread * (_MEDIAN_VARIANCE / rounds) ** 0.5, 100))
    low, high = middle / margin, middle * margin
    if k := _median_rank(rounds):
        low, high = min(low, times[k - 1]), max(high, times[-k])
    return Time(middle, samples, spread, (low, high))


@cache
def _median_rank(rounds: int) -> int:
    """The kth least and kth greatest round hold the median between them 95% of the time, whatever the
    distribution. 0 with fewer than six rounds, where no two do."""
    return int((2 * bdtr(np.arange(rounds), rounds, 0.5) <= 0.05).sum())


def paired(log_ratios: Sequence[float], cut: int) -> Estimate:
    """The mean with `cut` values trimmed from each end (Tukey and McLaughlin), which resists stray pairs."""
    kept = sorted(map(float, log_ratios))[cut : len(log_ratios) - cut]
    if len(kept) < 2:
        return Estimate(fmean(kept), np.inf, 1)
    winsorised = kept + [kept[0], kept[-1]] * cut
    middle = fmean(winsorised)
    variance = sum((each - middle) ** 2 for each in winsorised) / (len(kept) * (len(kept) - 1))
    return Estimate(fmean(kept), variance**0.5, len(kept) - 1)


def unpaired(base: Time, new: Time, drift: float = 0.0, noise: float = PROCESS_NOISE) -> Estimate:
    """Welch's estimate, for times not measured side by side. `drift` is noise that their rounds cannot show."""
    known, measured = drift**2, []
    for time in (base, new):
        if time.spread is None:
            known += noise**2
        else:
            # Two or three rounds say little of their spread, so the assumed noise makes up the rest.
            own, assumed = time.rounds - 1, max(0, 4 - time.rounds)
            square = (own * max(time.spread, LEAST_NOISE) ** 2 + assumed * noise**2) / (own + assumed)
            measured.append((square / time.rounds * (_MEDIAN_VARIANCE if own > 1 else 1), own + assumed))
    variance = known + sum(part for part, _ in measured)
    doubt = sum(part**2 / freedom for part, freedom in measured)
    return Estimate(log(new.seconds / base.seconds), variance**0.5, variance**2 / (doubt or 1e-12))


def fisher_chance(before: int, of_before: int, after: int, of_after: int) -> float:
    """That at least so many of all the events fall among the later rounds, by Fisher's exact test."""
    events = before + after
    ways = sum(comb(of_after, k) * comb(of_before, events - k) for k in range(after, events + 1))
    return ways / comb(of_before + of_after, events)


def welch_chance(lower: Sequence[float], higher: Sequence[float]) -> float:
    """That the mean of `lower` falls so far below by chance. Values that never vary leave nothing to chance."""
    parts = [(np.var(each, ddof=1) / len(each), len(each) - 1) for each in (lower, higher) if np.ptp(each)]
    gap, variance = np.mean(lower) - np.mean(higher), sum(part for part, _ in parts)
    if not variance:
        return float(gap >= 0)
    return float(stdtr(variance**2 / sum(part**2 / freedom for part, freedom in parts), gap / variance**0.5))
