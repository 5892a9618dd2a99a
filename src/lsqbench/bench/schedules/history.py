"""Which commits to compare: a survey of evenly spaced ones, then a bisection of each stretch that changed.

Commits are known by their places in the range. The same answers lead to the same questions, so a history
is resumed by running this again over the comparisons that were saved.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import ceil, log2
from typing import Protocol

from lsqbench.analysis.steps import Findings, Key, Kind, Link
from lsqbench.bench.schedules.progress import Progress, no_progress
from lsqbench.records.grouping import grouped

SURVEY_STRETCHES = 16
_TRIES_AMONG_UNLOADABLE = 6  # after so many, only the ends of a spell of them are looked for
_COMPARISONS_A_HALVING, _COST_OF_A_CONFIRMATION = 1.5, 2

Span = tuple[int, int]


class Commits(Protocol):
    def loads(self, place: int, solver: str) -> bool: ...

    def compare(self, span: Span, keys: Sequence[Key], thorough: bool) -> list[Link]:
        """One for each key, in their order."""


def survey_points(commits: int, shortest: int | None, earlier: Collection[int] = ()) -> list[int]:
    """At most `shortest` apart, so that a change which lasts so many commits holds one. The `earlier` are kept."""
    shortest, points = shortest or ceil((commits - 1) / SURVEY_STRETCHES), [0]
    for start, end in pairwise(sorted({0, *earlier, commits - 1})):
        parts = ceil((end - start) / shortest)
        points += [start + (end - start) * part // parts for part in range(1, parts + 1)]
    return points


def comparisons_for_a_step(width: int) -> float:
    return _COMPARISONS_A_HALVING * log2(width) + _COST_OF_A_CONFIRMATION


@dataclass
class Search:
    commits: Commits
    points: list[int]
    progress: Progress = no_progress
    _unloadable: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    _steps: list[tuple[Span, Link]] = field(default_factory=list)
    _undecided: list[Link] = field(default_factory=list)
    _done: int = 0
    _expected: float = 0

    def run(self, keys: Sequence[Key]) -> Findings:
        own = {solver: self._points_of(solver) for solver in dict.fromkeys(solver for solver, _ in keys)}
        keys = [key for key in keys if len(own[key[0]]) > 1]
        ends = grouped(keys, lambda key: (own[key[0]][0], own[key[0]][-1]))
        stretches = grouped(((span, key) for key in keys for span in pairwise(own[key[0]])), lambda each: each[0])
        self._expected = len(ends) + len(stretches)
        overall = [link for span, some in ends.items() for link in self._compare(span, some, "end to end", True)]
        survey = [
            (span, link)
            for span, some in sorted(stretches.items())
            for link in self._compare(span, [key for _, key in some], "survey")
        ]
        changed = grouped((each for each in survey if each[1].changes), lambda each: each[0])
        self._expected += sum(comparisons_for_a_step(end - start) for start, end in changed)
        for span, some in changed.items():
            self._narrow(span, [link.key for _, link in some])
        self._bridge_failures()
        gradual = [link for span, some in changed.items() for link in self._gradual(span, [each for _, each in some])]
        steps = [link for _, link in sorted(self._steps, key=lambda each: each[0][::-1])]
        return Findings(overall, steps, gradual, self._undecided)

    def _narrow(self, span: Span, keys: list[Key]) -> None:
        """These keys changed somewhere in the span."""
        start, end = span
        for middle, some in grouped(keys, lambda key: self._between(span, key[0])).items():
            if middle is None:
                self._confirm(span, some)
                continue
            first = self._compare((start, middle), some, "narrowing")
            self._narrow((start, middle), [link.key for link in first if link.changes])
            # Where the first half is clean the second holds the change; otherwise it may hold another.
            clean = [link.key for link in first if not (link.changes or link.doubt)]
            second = self._compare((middle, end), [key for key in some if key not in clean], "narrowing")
            self._narrow((middle, end), clean + [link.key for link in second if link.changes])

    def _confirm(self, span: Span, keys: list[Key]) -> None:
        """In fresh processes, since a search favours what chance has made large."""
        self._steps += [(span, link) for link in self._compare(span, keys, "confirming", True) if link.changes]

    def _bridge_failures(self) -> None:
        """A solver may come back from a spell of failing changed in other ways."""
        statuses = [(span, link, change) for span, link in self._steps if (change := link.change_in(Kind.STATUS))]
        for key, own in grouped(statuses, lambda each: each[1].key).items():
            own.sort(key=lambda each: each[0])
            for (broken, _, down), (mended, _, up) in pairwise(own):
                if down.is_worse and not up.is_worse:
                    self._confirm((broken[0], mended[1]), [key])

    def _gradual(self, span: Span, surveyed: list[Link]) -> list[Link]:
        inside = [link for (start, end), link in self._steps if start < span[1] and end > span[0]]
        traced = {(link.key, change.kind) for link in inside for change in link.changes}

        def has_untraced(link: Link) -> bool:
            return any((link.key, change.kind) not in traced for change in link.changes)

        keys = [link.key for link in surveyed if has_untraced(link)]
        return list(filter(has_untraced, self._compare(span, keys, "confirming", True)))

    def _compare(self, span: Span, keys: list[Key], activity: str, thorough: bool = False) -> list[Link]:
        if not keys:
            return []
        self._report(f"{activity}, commits {span[0]} and {span[1]}")
        links = self.commits.compare(span, keys, thorough)
        self._done += 1
        self._undecided += [link for link in links if link.doubt]
        return links

    def _points_of(self, solver: str) -> list[int]:
        """Those of the survey, with stand-ins for any that cannot be loaded."""
        last, widest = self.points[-1], max(end - start for start, end in pairwise(self.points))

        def stand_ins(start: int, end: int) -> Iterator[int]:
            is_short = start >= 0 and end <= last and end - start <= widest
            if not is_short and (middle := self._between((start, end), solver)) is not None:
                yield from [*stand_ins(start, middle), middle, *stand_ins(middle, end)]

        good = [point for point in self.points if self._loads(point, solver)]
        return sorted(good + [each for span in pairwise([-1, *good, last + 1]) for each in stand_ins(*span)])

    def _between(self, span: Span, solver: str) -> int | None:
        """A commit inside the span that loads, near its middle."""
        while True:
            bad = sorted(each for each in self._unloadable[solver] if span[0] < each < span[1])
            gaps = list(pairwise([span[0], *bad, span[1]]))
            gaps = gaps if len(bad) < _TRIES_AMONG_UNLOADABLE else [gaps[0], gaps[-1]]
            start, end = max(gaps, key=lambda gap: gap[1] - gap[0])
            if end - start < 2:
                return None
            if self._loads(middle := (start + end) // 2, solver):
                return middle

    def _loads(self, place: int, solver: str) -> bool:
        self._report(f"loading commit {place}")
        if not (loads := self.commits.loads(place, solver)):
            self._unloadable[solver].add(place)
        return loads

    def _report(self, activity: str) -> None:
        self.progress(self._done / max(self._expected, self._done + 1), activity)
