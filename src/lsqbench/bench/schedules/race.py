"""One case: who needs another round. Clear losers stop early, and the rounds go where the answer is open."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median

from lsqbench.analysis.curves import MILESTONES
from lsqbench.analysis.gaps import LOOKS
from lsqbench.analysis.ranking import Ranking
from lsqbench.analysis.summary import result_of
from lsqbench.bench.environments.environment import Contender
from lsqbench.bench.sweeps.sweep import Sweep
from lsqbench.records.case import Case
from lsqbench.records.measurement import ANSWERED, Measurement, Status, Trial
from lsqbench.records.result import Standing

_SPARE_ROUNDS = 1  # to make good disturbed ones
_CLOSE = 1.3
_RISE, _DOUBLINGS_WITHOUT_RISE = 0.05, 3  # in digits
_MOST_DIGITS = 14.9
_MORE_WORK = 2


@dataclass
class Record:
    """What is known so far of one contender."""

    measurements: list[Measurement] = field(default_factory=list)  # apart from skips
    seconds: dict[int, float] = field(default_factory=dict)  # by round
    disturbed: list[float] = field(default_factory=list)  # a rough time from each round that had no clean one
    tried: set[int] = field(default_factory=set)
    closed: bool = False
    was_skipped: bool = False

    @property
    def call_seconds(self) -> float:
        """Roughly; 0 before the first round."""
        return median(self.seconds.values() or self.disturbed or [0.0])

    @property
    def rounds(self) -> int:
        return len(self.seconds) + len(self.disturbed[_SPARE_ROUNDS:])

    def add(self, measurements: Iterable[Measurement]) -> None:
        for each in measurements:
            if each.status is Status.SKIPPED:
                self.was_skipped = True
                continue
            self.measurements.append(each)
            self.closed |= each.status not in ANSWERED
            if each.seconds is not None:
                self.seconds[each.round] = each.seconds


class Race:
    def __init__(self, sweep: Sweep, case: Case, contenders: Sequence[Contender], saved: Iterable[Measurement]) -> None:
        """What was `saved` as skipped or disturbed is tried again: the memory or the quiet may be there now."""
        self.sweep, self.case = sweep, case
        self.records = {contender: Record() for contender in contenders}
        self.undecided: set[Contender] = set()
        by_name = {(each.solver.name, each.environment.name): record for each, record in self.records.items()}
        for measurement in saved:
            by_name.get((measurement.solver, measurement.environment), Record()).add([measurement])

    def add(self, contender: Contender, trial: Trial) -> None:
        record, first = self.records[contender], trial.measurements[0]
        record.add(trial.measurements)
        record.tried.add(first.round)
        record.closed |= trial.measurements[-1].status not in ANSWERED
        if first.round not in record.seconds and trial.seconds:
            record.disturbed.append(min(trial.seconds))

    def begin(self, round_: int) -> None:
        """Looks at the standings, but only as often as their error rates allow for."""
        if round_ in LOOKS and not self.sweep.repeats:
            self.undecided = self._undecided()

    def due(self, round_: int) -> list[Contender]:
        """Ask again after measuring them: the next point of a curve waits for the one before."""
        slowest = max((self.records[each].call_seconds for each in self.undecided), default=0.0)
        due = []
        for contender, record in self.records.items():
            if record.closed or round_ in record.tried or round_ in record.seconds:
                continue
            needs_more = record.rounds < self.rounds_for(contender, record.call_seconds)
            # Those that are compared go on together, or not at all.
            is_open = contender in self.undecided and round_ < self.sweep.rounds_for(slowest, undecided=True)
            if (needs_more or is_open) and (record.measurements or self._curve_goes_on_to(contender)):
                due.append(contender)
        return due

    def rounds_for(self, contender: Contender, call_seconds: float) -> int:
        """Those that it gets however it stands."""
        return self.sweep.rounds_for(call_seconds)

    def is_close(self, contender: Contender) -> bool:
        """Whether it is undecided, and so near to another that is that only precise rounds can part them."""
        own = self.records[contender].call_seconds
        others = (self.records[each].call_seconds for each in self.undecided - {contender})
        return contender in self.undecided and any(own / _CLOSE < each < own * _CLOSE for each in others)

    def is_finished(self) -> bool:
        self.begin(LOOKS[0])
        return not any(map(self.due, range(self.sweep.most_rounds)))

    def _undecided(self) -> set[Contender]:
        """All that may lead, where any of them is undecided: on the case, or among one solver's environments."""
        results = {result_of(r.measurements): contender for contender, r in self.records.items() if r.measurements}
        whole = Ranking("", self.case, list(results))
        rankings = [each for each in (whole, *whole.by_solver().values()) if each.outcome is Standing.UNDECIDED]
        return {results[result] for ranking in rankings for result in ranking.leaders}

    def _curve_goes_on_to(self, contender: Contender) -> bool:
        solver, before = contender.solver, []
        for other, record in self.records.items() if solver.curve else ():
            if other == contender:
                break
            if other.environment is contender.environment and other.solver.curve == solver.curve:
                before.append(record)
        if not before:
            return True
        if not all(each.measurements for each in before):
            return False
        return not self._curve_ends_after(before)

    def _curve_ends_after(self, before: list[Record]) -> bool:
        """Once the digits stop rising, or time runs out."""
        results = [result_of(each.measurements) for each in before]
        if results[-1].status is Status.TIMEOUT or 2 * before[-1].call_seconds > self.sweep.timeout:
            return True
        digits = [each.digits or 0.0 for each in results]
        earlier, latest = digits[:-_DOUBLINGS_WITHOUT_RISE], digits[-_DOUBLINGS_WITHOUT_RISE:]
        has_stalled = max(earlier, default=0) >= 1 and max(latest) < max(earlier) + _RISE
        has_converged = digits[-1] >= _MOST_DIGITS or (digits[-1] >= max(MILESTONES) and digits[-2:-1] == digits[-1:])
        # A range may also run from much work to little, and then its cheap end is still to come.
        works_harder = digits[-1] > digits[0] + 1 or before[-1].call_seconds > _MORE_WORK * before[0].call_seconds
        return works_harder and (has_stalled or has_converged)
