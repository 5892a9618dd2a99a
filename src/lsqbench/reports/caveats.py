"""What goes with a decision: where something else is better, and what to avoid."""

from collections.abc import Iterator

from lsqbench.analysis.gaps import TIE
from lsqbench.analysis.overall import Overall, Tally
from lsqbench.analysis.ranking import Ranking
from lsqbench.records import units
from lsqbench.records.grouping import grouped
from lsqbench.records.measurement import Status
from lsqbench.records.result import Result
from lsqbench.reports.document import joined
from lsqbench.reports.labels import Labels
from lsqbench.reports.winners import MOST_NAMED

_MANY_CASES = 20
_SLOW = 3  # times the time of the one to use
_MOST_ALTERNATIVES = 3
_WRONG, _IMPRECISE, _NO_ANSWER = range(3)  # the worst first
_FAULTS = {_WRONG: "Wrong, with no error", _IMPRECISE: "Too few digits", _NO_ANSWER: "No answer"}


def alternatives(overall: Overall, labels: Labels) -> Iterator[str]:
    """To the first of the best: wherever it is not accurate enough, or another is clearly faster."""
    first = overall.best[0]
    least = 1 + TIE * (len(overall.cases) > _MANY_CASES)  # among so many, a few narrow leads would be accidents
    needed_on: dict[str, list[Ranking]] = {}
    faster_on: dict[str, dict[Ranking, float]] = {}
    for case in overall.timed if overall.cases[1:] else ():
        if not (own := first.accurate.get(case)):
            needed_on.setdefault(case.leaders[0].name, []).append(case)
        elif own not in case.leaders and (
            leader := next((r for r in case.leaders if case.gap(own, r).least > least), None)
        ):
            faster_on.setdefault(_with_prepare(leader), {})[case] = case.gap(own, leader).ratio
    lines = [
        (len(own), f"{name} on {labels.some(own, overall.cases)}, where {first.name} will not do.")
        for name, own in needed_on.items()
    ]
    for name, ratios in sorted(faster_on.items(), key=lambda item: -max(item[1].values())):
        span = " to ".join(dict.fromkeys(units.times(pick(ratios.values())) for pick in (min, max)))
        lines.append((len(ratios), f"{name} is {span} as fast on {labels.some(list(ratios), overall.cases)}."))
    yield from (text for _, text in lines[:_MOST_ALTERNATIVES])
    if rest := sum(number for number, _ in lines[_MOST_ALTERNATIVES:]):
        yield f"Others, on {units.count(rest, 'more case')}."


def _with_prepare(result: Result) -> str:
    return result.name + ", not counting its prepare," * result.prepares_notably


def to_avoid(overall: Overall, labels: Labels) -> Iterator[str]:
    """Each solver once, for its worst fault. One that is named the best is not spared a wrong answer."""
    faults = {each: _faults(each) for each in overall.tallies}
    named = (each for each, own in faults.items() if (_WRONG in own if each in overall.best else own))
    by_fault = grouped(named, lambda each: min(faults[each]))
    for fault, own in sorted(by_fault.items()):
        by_cases = grouped(own, lambda each: _share(faults[each][fault], overall, labels))  # noqa: B023
        parts = [joined([each.name for each in some], MOST_NAMED) + where for where, some in by_cases.items()]
        rest = sum(map(len, list(by_cases.values())[MOST_NAMED:]))
        yield f"{_FAULTS[fault]}: {'; '.join(parts[:MOST_NAMED] + [f'{rest} more'] * bool(rest))}."
    if any(each.prepares_notably for each in overall.best[0].accurate.values()):
        return  # with that work counted, the others may not be slower at all
    ratios = {each.name: each.clearly_over(overall.best[0]) or 0 for each, own in faults.items() if not own}
    if slow := sorted((name for name in ratios if ratios[name] >= _SLOW), key=lambda name: -ratios[name]):
        names = joined([f"{name} ({units.times(ratios[name])})" for name in slow], MOST_NAMED)
        yield f"Slower than {overall.best[0].name}: {names}."


def _faults(tally: Tally) -> dict[int, list[Ranking]]:
    """The cases that it missed, by fault. Where no solver qualifies, only a wrong answer is one."""
    known = {
        case: own
        for case, own in tally.missed.items()
        if own.status is Status.WRONG or (case.standings and (own.status is not Status.OK or own.digits is not None))
    }
    return grouped(
        known, lambda case: {Status.WRONG: _WRONG, Status.OK: _IMPRECISE}.get(known[case].status, _NO_ANSWER)
    )


def _share(cases: list[Ranking], overall: Overall, labels: Labels) -> str:
    if len(overall.cases) == 1:
        return ""
    if len(cases) == 1:
        return f" on {labels.brief(cases[0].case)}"
    return " on every case" if len(cases) == len(overall.cases) else f" on {len(cases):,} cases"
