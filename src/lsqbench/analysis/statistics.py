"""Intervals and ties. Times are compared as logarithms, and the round (a fresh process) is the unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb, log, pi
from typing import Any

import numpy as np
from scipy.special import bdtr, stdtr, stdtrit

PROCESS_NOISE = 0.2  # of one round, assumed where there is no second to measure it by
MEDIAN_VARIANCE = pi / 2  # at most, over that of a mean of as many normal values
_LEAST_NOISE = 0.02  # rounds that happen to agree more closely than this prove nothing more


@dataclass(frozen=True)
class Estimate:
    """A log ratio, with its standard error and degrees of freedom."""

    centre: float
    error: float
    freedom: float

    def margin(self, alpha: float) -> float:
        return float(t_quantile(alpha, self.freedom)) * self.error


def t_quantile(alpha: float, freedom: Any) -> Any:
    """For a two-sided interval."""
    return stdtrit(freedom, 1 - alpha / 2)


def median_rank(rounds: int) -> int:
    """The kth least and kth greatest round hold the median between them 95% of the time, whatever the
    distribution. 0 with fewer than six rounds, where no two do."""
    return int((2 * bdtr(np.arange(rounds), rounds, 0.5) <= 0.05).sum())


def paired(log_ratios: Sequence[float]) -> Estimate:
    """The mean with a tenth trimmed from each end (Tukey and McLaughlin), which resists stray pairs."""
    values = np.sort(log_ratios)
    cut = len(values) // 10
    kept = values[cut : len(values) - cut]
    if len(kept) < 2:
        return Estimate(float(kept.mean()), np.inf, 1)
    winsorised = values.clip(kept[0], kept[-1])
    variance = winsorised.var() * len(values) / (len(kept) * (len(kept) - 1))
    return Estimate(float(kept.mean()), float(variance**0.5), len(kept) - 1)


def unpaired(
    base: Mapping[str, Any], new: Mapping[str, Any], drift: float = 0.0, noise: float = PROCESS_NOISE
) -> Estimate:
    """Welch's estimate for two summary rows. `drift` is noise that their own rounds cannot show."""
    known, measured = drift**2, []
    for row in (base, new):
        if row["rounds"] > 1:
            # Two or three rounds say little of their spread, so the assumed noise makes up the rest.
            own, assumed = row["rounds"] - 1, max(0, 4 - row["rounds"])
            square = (own * max(row["spread"], _LEAST_NOISE) ** 2 + assumed * noise**2) / (own + assumed)
            measured.append((square / row["rounds"] * (MEDIAN_VARIANCE if own > 1 else 1), own + assumed))
        else:
            known += noise**2
    variance = known + sum(part for part, _ in measured)
    doubt = sum(part**2 / freedom for part, freedom in measured)
    return Estimate(log(new["seconds"] / base["seconds"]), variance**0.5, variance**2 / (doubt or 1e-12))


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


def clearly_slower(slow: Mapping[str, Any], fast: Mapping[str, Any]) -> bool:
    """Whether two summary rows differ by more than noise; equal solvers pass under 5% of the time."""
    estimate = unpaired(fast, slow)
    if estimate.centre > estimate.margin(0.02):
        return True
    # One stalled round inflates the spread, but cannot undo a complete separation (Mann and Whitney).
    chance = 2 / comb(int(slow["rounds"] + fast["rounds"]), int(fast["rounds"]))
    return bool(chance < 0.03 and slow["fastest_round"] > fast["slowest_round"] * (1 + _LEAST_NOISE))
