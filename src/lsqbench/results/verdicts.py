"""The one policy for whether a solver got worse, shared by the live gate and by saved runs."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from math import exp, inf, log1p

from lsqbench.results import units
from lsqbench.results.ranking import Row, is_timed
from lsqbench.results.rows import Case, Status
from lsqbench.results.statistics import Estimate, paired

ALPHA = 0.05  # for all the intervals of one gate together
FIRST_LOOK = 8
_LOOK_GROWTH = 1.5
_MEMORY_FACTOR, _MEMORY_BYTES = 1.25, 3e6


class Verdict(StrEnum):
    """From worst to best."""

    REGRESSED = "regressed"
    INCONCLUSIVE = "inconclusive"
    INCOMPARABLE = "incomparable"
    UNCHANGED = "unchanged"
    IMPROVED = "improved"

    @property
    def order(self) -> int:
        return list(Verdict).index(self)


@dataclass(frozen=True)
class Timing:
    """New time over base time."""

    verdict: Verdict
    ratio: float
    low: float
    high: float
    cause: str = "slower"  # of a regression

    @property
    def resolution(self) -> float:
        """The smallest slowdown that would have stood clear of the noise."""
        return self.high / self.ratio - 1


def judge_time(estimate: Estimate, tolerance: float, alpha: float) -> Timing:
    margin = min(estimate.margin(alpha), 50.0)
    low, high, half = estimate.centre - margin, estimate.centre + margin, log1p(tolerance / 2)
    if low > half:
        verdict = Verdict.REGRESSED
    elif high < -half:
        verdict = Verdict.IMPROVED
    else:
        verdict = Verdict.UNCHANGED if high < log1p(tolerance) else Verdict.INCONCLUSIVE
    return Timing(verdict, exp(estimate.centre), exp(low), exp(high) if margin < 50 else inf)


@dataclass
class SequentialTest:
    """Takes the log ratios of each pair of processes, and looks at them at growing intervals.

    Look k spends 1/(k(k+1)) of this case's share of ALPHA, so any number of looks keeps to it. The
    upper tails of the two intervals together make up that share.
    """

    tolerance: float
    cases: int
    next_look: int = FIRST_LOOK
    _typical: list[float] = field(default_factory=list)
    _total: list[float] = field(default_factory=list)
    _look: int = 1
    _decision: Timing | None = None

    @property
    def is_open(self) -> bool:
        return self._decision is None

    def add(self, typical: float, total: float) -> None:
        self._typical.append(typical)
        self._total.append(total)
        if len(self._typical) >= self.next_look:
            if (timing := self.result()).verdict is not Verdict.INCONCLUSIVE:
                self._decision = timing
            self._look, self.next_look = self._look + 1, round(self.next_look * _LOOK_GROWTH)

    def result(self) -> Timing:
        if self._decision:
            return self._decision
        alpha = ALPHA / self.cases / (self._look * (self._look + 1))
        typical, total = (judge_time(paired(each), self.tolerance, alpha) for each in (self._typical, self._total))
        # The total is the noisier, but it alone shows a slowdown that spares most turns.
        if total.ratio > 1 + self.tolerance / 2 and total.verdict.order < typical.verdict.order:
            hidden = typical.verdict is not Verdict.INCONCLUSIVE
            return replace(total, cause="slower in some of its calls") if hidden else total
        return typical


@dataclass(frozen=True)
class Comparison:
    solver: str
    case: Case
    verdict: Verdict
    tolerance: float
    reason: str = ""
    timing: Timing | None = None
    base: Row | None = None
    new: Row | None = None
    blocks_pass: bool = False  # it should have been compared, and could not be


def compare_rows(base: Row | None, new: Row | None, tolerance: float, timing: Timing | None) -> Comparison:
    """Status, accuracy and memory come first: no gain in speed makes up for them."""
    either = new or base
    assert either
    blank = Comparison(either["solver"], either["case"], Verdict.INCOMPARABLE, tolerance, "", timing, base, new)
    if reason := _loss(base, new):
        return replace(blank, verdict=Verdict.REGRESSED, reason=reason)
    if base is None or new is None:
        return replace(blank, reason="new" if base is None else f"gone, but it was {base['status']}")
    if base["status"] != Status.OK:
        fixed = new["status"] == Status.OK and base["status"] != Status.SKIPPED
        reason = f"{base['status']} in the base: {base['note']}"
        return replace(blank, verdict=Verdict.IMPROVED if fixed else Verdict.INCOMPARABLE, reason=reason, timing=None)
    if timing is None:
        return replace(blank, blocks_pass=True)
    return replace(blank, verdict=timing.verdict, reason=timing.cause * (timing.verdict is Verdict.REGRESSED))


def _loss(base: Row | None, new: Row | None) -> str:
    if base is None or not is_timed(base):
        return ""
    if new is None:
        return "the case has vanished"
    if new["status"] not in (Status.OK, base["status"]):
        return f"now {new['status']}: {new['note']}"
    if base["status"] != Status.OK:
        return ""
    before, after = base["digits"], new["digits"]
    if after < before - 1 or after < new["min_digits"] <= before:
        return f"accuracy fell from {units.digits(before)} to {units.digits(after)} digits"
    if new["peak_bytes"] > max(_MEMORY_FACTOR * base["peak_bytes"], base["peak_bytes"] + _MEMORY_BYTES):
        return f"memory rose from {units.size(base['peak_bytes'])} to {units.size(new['peak_bytes'])}"
    return ""


@dataclass(frozen=True)
class Outcome:
    comparisons: list[Comparison]
    remarks: tuple[str, ...] = ()
    incomplete: bool = False

    @property
    def worst_first(self) -> list[Comparison]:
        return sorted(self.comparisons, key=lambda c: (c.verdict.order, -c.timing.ratio if c.timing else -inf))

    @property
    def failed(self) -> bool:
        return any(each.verdict is Verdict.REGRESSED for each in self.comparisons)

    @property
    def passed(self) -> bool:
        """Never where nothing was compared."""
        undecided = any(c.verdict is Verdict.INCONCLUSIVE or c.blocks_pass for c in self.comparisons)
        return any(c.timing for c in self.comparisons) and not (self.failed or undecided or self.incomplete)


@dataclass(frozen=True)
class SelfCheck:
    identical: list[Outcome]
    slowed: list[Outcome]

    @property
    def passed(self) -> bool:
        return all(each.passed for each in self.identical) and all(each.failed for each in self.slowed)
