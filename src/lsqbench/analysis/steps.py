"""What changed between two commits, for better or worse, by the gate's own policy."""

from dataclasses import dataclass, replace
from enum import StrEnum
from math import exp, hypot, log, log1p

from lsqbench.analysis.evidence import Evidence
from lsqbench.analysis.verdicts import Comparison, Timing, Verdict, lost_accuracy, lost_reliability, more_memory
from lsqbench.records import units
from lsqbench.records.case import Case

Key = tuple[str, Case]  # a solver's name, and a case


class Kind(StrEnum):
    STATUS = "status"
    ACCURACY = "accuracy"
    MEMORY = "memory"
    TIME = "time"


@dataclass(frozen=True)
class Change:
    kind: Kind
    is_worse: bool
    text: str


@dataclass(frozen=True)
class Link:
    """One paired comparison of two commits."""

    solver: str
    case: Case
    before: str
    after: str
    is_thorough: bool  # a whole gate, rather than the quicker look of a search
    tolerance: float
    changes: tuple[Change, ...] = ()
    doubt: str = ""  # why something may have changed unseen
    timing: Timing | None = None
    seconds: float | None = None  # at `before`
    digits: tuple[float | None, float | None] = (None, None)

    @property
    def key(self) -> Key:
        return self.solver, self.case

    def change_in(self, kind: Kind) -> Change | None:
        return next((each for each in self.changes if each.kind is kind), None)


def link_of(comparison: Comparison, before: str, after: str, is_thorough: bool) -> Link:
    base, new, timing = comparison.base, comparison.new, comparison.timing
    assert base and new
    blank = Link(comparison.solver, comparison.case, before, after, is_thorough, comparison.tolerance)
    if comparison.wrong_code:
        return replace(blank, doubt=comparison.wrong_code)
    changes, doubts = [], []
    checks = {Kind.STATUS: lost_reliability}
    if both_work := base.is_ever_right and new.is_ever_right:  # a wrong answer has no time to speak of
        checks |= {Kind.ACCURACY: lost_accuracy, Kind.MEMORY: more_memory}
    for kind, check in checks.items():
        for is_worse, finding in ((True, check(base, new)), (False, check(new, base))):
            if finding and finding[0] is Verdict.REGRESSED:
                changes.append(Change(kind, is_worse, _described(kind, base, new)))
            elif finding and is_worse:
                doubts.append(finding[1])
    timing = replace(timing, high=min(timing.high, 1e99)) if timing and both_work else None
    if timing and timing.verdict in (Verdict.REGRESSED, Verdict.IMPROVED):
        changes.append(Change(Kind.TIME, timing.ratio > 1, time_change(timing.ratio)))
    if both_work and comparison.verdict in (Verdict.INCONCLUSIVE, Verdict.INCOMPARABLE):
        doubts.append(comparison.reason)
    elif timing and timing.verdict is Verdict.INCONCLUSIVE:
        doubts.append("its time is too noisy to tell; raise --budget or --tolerance")
    digits = min(base.digits, default=None), min(new.digits, default=None)
    doubt = next(iter(doubts), "")
    return replace(blank, changes=tuple(changes), doubt=doubt, timing=timing, seconds=base.seconds, digits=digits)


def time_change(ratio: float) -> str:
    return f"{ratio - 1:.0%} more time" if ratio > 1 else f"{1 - ratio:.0%} less time"


def _described(kind: Kind, base: Evidence, new: Evidence) -> str:
    if kind is Kind.ACCURACY:
        return f"from {units.digits(min(base.digits))} to {units.digits(min(new.digits))} digits"
    if kind is Kind.MEMORY:
        return f"memory from {units.size(max(base.peaks))} to {units.size(max(new.peaks))}"
    return f"from {base.status} to {new.status}" + f" ({new.note})" * (not new.is_ever_right)


def creep(overall: Link, steps: list[Link]) -> Timing | None:
    """The change in time from end to end that the steps of its solver and case do not explain."""
    if not overall.timing:
        return None
    timed = [step.timing for step in steps if step.key == overall.key and step.timing and step.change_in(Kind.TIME)]
    centre = log(overall.timing.ratio) - sum(log(each.ratio) for each in timed)
    margin = min(hypot(*(log(each.ratio / each.low) for each in [overall.timing, *timed])), 50)
    is_clear = abs(centre) - margin > log1p(overall.tolerance / 2)
    verdict = (Verdict.REGRESSED if centre > 0 else Verdict.IMPROVED) if is_clear else Verdict.UNCHANGED
    return Timing(verdict, exp(centre), exp(centre - margin), exp(centre + margin))


@dataclass(frozen=True)
class Findings:
    overall: list[Link]  # from the first commit that loads to the last
    steps: list[Link]  # in the order of their commits
    gradual: list[Link]  # stretches that changed, though none of their commits does so alone
    undecided: list[Link]
