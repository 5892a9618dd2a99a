"""What a report opens with: what to use and why, where something else is better, and what to avoid."""

from collections.abc import Iterator

from lsqbench.analysis.gaps import TIE
from lsqbench.analysis.overall import Overall, Tally
from lsqbench.analysis.ranking import Ranking
from lsqbench.records import units
from lsqbench.records.grouping import grouped
from lsqbench.records.measurement import Status
from lsqbench.records.result import Result, Standing
from lsqbench.reports.document import Banner, Block, Notes, Table, Text, beside, capped, joined, without_empty_columns
from lsqbench.reports.labels import Labels
from lsqbench.reports.winners import BASELINE, needed, on_one_case

_MANY_CASES = 20
_SLOW = 3  # times the time of the one to use
_MOST_NAMED, _MOST_ALTERNATIVES = 4, 3
_FAULTS = ("Wrong, with no error", "Too few digits", "No answer")  # the worst first


def disturbance(rankings: list[Ranking]) -> list[Block]:
    untimed = sum(any(row.has_answer and not row.time for row in each.results) for each in rankings)
    cases = "this case" if len(rankings) == 1 else f"{untimed:,} of {len(rankings):,} cases"
    advice = "A disturbed time is never ranked. Stop that work and add --resume, or use fewer --threads."
    banner = Banner(f"Other work took the cores, so {cases} could not be timed cleanly.", advice, "unsure")
    return [banner] if untimed else []


def decision(overall: Overall, labels: Labels) -> list[Block]:
    source = f"{overall.source}: " * bool(overall.source)
    if not overall.best:
        headline, detail = _no_decision(overall)
        return [Banner(source + headline, detail, "unsure" if overall.solvable else "bad")]
    if len(overall.cases) == 1:
        (case,) = overall.cases
        names, why = [each.name for each in case.leaders], on_one_case(case)
        is_sure = case.outcome is not Standing.UNDECIDED
    else:
        names, why = [each.name for each in overall.best], " ".join(filter(None, _reasons(overall, labels)))
        is_sure = not names[1:]
    is_whole = len(overall.best[0].accurate) == len(overall.cases) == len(overall.timed)
    share = len(overall.best[0].accurate) / len(overall.cases)
    choice = joined(names, _MOST_NAMED, "or") + " for most cases" * (share < 1)
    headline = f"Use {choice}." if share > 0.5 else "No one solver will do."
    notes = {"Better elsewhere": _alternatives(overall, labels), "Avoid": _warnings(overall, labels)}
    return [
        Banner(source + headline, why, "good" if is_whole and is_sure else "unsure"),
        *beside(Notes(source + title, found) for title, items in notes.items() if (found := list(items))),
    ]


def _no_decision(overall: Overall) -> tuple[str, str]:
    rows = [row for case in overall.cases for row in case.results]
    if not any(row.has_answer for row in rows):
        return "No solver returned an answer.", ""
    if all(row.digits is None for row in rows):
        return "Accuracy is unknown here, so no solver is named the fastest.", ""
    detail = on_one_case(overall.cases[0]) if len(overall.cases) == 1 else ""
    if overall.solvable:
        return "No decision: too little was timed cleanly.", detail
    return f"No solver is accurate enough for {needed(overall.cases)} digits.", detail


def _reasons(overall: Overall, labels: Labels) -> Iterator[str]:
    (first, *equals), cases = overall.best, len(overall.cases)
    if equals:
        yield "Over all cases, the measurements do not put one ahead."
    whole = f"all {cases:,}" if cases > 2 else "both"
    right = whole if len(first.accurate) == cases else f"{len(first.accurate):,} of {cases:,}"
    most = ", and no solver on more" * (len(first.accurate) < cases)
    who = first.name if equals or most else "It"
    yield f"{who} has the {needed(overall.cases)} digits needed on {right} cases{most}."
    if unsolved := [each for each in overall.cases if not (each.leaders or each.untimed)]:
        yield f"None has them on {_where(unsolved, overall, labels)}."
    where = " where it is accurate" * bool(most) + " among the timed cases" * (overall.timed != overall.solvable)
    if not any(each.slowdowns for each in overall.everyone if each is not first):
        yield "No other solver is known to be accurate enough on any." * bool(overall.everyone[1:])
    elif first.leads == len(first.slowdowns):
        yield f"No other is clearly faster on any case{where}."
    else:
        typical, worst = units.times(first.typical), units.times(first.worst)
        yield f"{first.name if most else 'It'} typically takes {typical} the best time{where}, and at worst {worst}."
    others = [each for each in overall.tallies if each not in overall.best]
    for other in [*(each for each in others if each.sample.solver == BASELINE), *others][:1]:
        if ratio := other.clearly_over(first):
            shared = " where both are accurate" * (other.slowdowns.keys() != first.slowdowns.keys())
            yield f"It is typically {units.times(ratio)} as fast as {other.name}{shared}."
    for tally in overall.best:
        if preparing := [each.prepare_seconds or 0 for each in tally.accurate.values() if each.prepares_notably]:
            yield f"That leaves out what {tally.name} takes to prepare: up to {units.duration(max(preparing))}."


def _alternatives(overall: Overall, labels: Labels) -> Iterator[str]:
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
        (len(own), f"{name} on {_where(own, overall, labels)}, where {first.name} will not do.")
        for name, own in needed_on.items()
    ]
    for name, ratios in sorted(faster_on.items(), key=lambda item: -max(item[1].values())):
        span = " to ".join(dict.fromkeys(units.times(pick(ratios.values())) for pick in (min, max)))
        lines.append((len(ratios), f"{name} is {span} as fast on {_where(list(ratios), overall, labels)}."))
    yield from (text for _, text in lines[:_MOST_ALTERNATIVES])
    if rest := sum(number for number, _ in lines[_MOST_ALTERNATIVES:]):
        yield f"Others, on {units.count(rest, 'more case')}."


def _with_prepare(result: Result) -> str:
    return result.name + ", not counting its prepare," * result.prepares_notably


def _where(cases: list[Ranking], overall: Overall, labels: Labels) -> str:
    features, names = cases[0].case.features, [labels.brief(each.case) for each in cases[:2]]
    if cases[2:] and cases == [each for each in overall.cases if each.case.features == features]:
        return f"every case with {units.count(features, 'feature')}"
    return f"{len(cases):,} cases, such as {joined(names)}" if cases[2:] else joined(names)


def _warnings(overall: Overall, labels: Labels) -> Iterator[str]:
    """Each solver once, for its worst fault. One that is named the best is not spared a wrong answer."""
    faults = {each: _faults(each) for each in overall.tallies}
    named = (each for each, own in faults.items() if (0 in own if each in overall.best else own))
    by_fault = grouped(named, lambda each: min(faults[each]))
    for fault, own in sorted(by_fault.items()):
        by_cases = grouped(own, lambda each: _share(faults[each][fault], overall, labels))  # noqa: B023
        parts = [joined([each.name for each in some], _MOST_NAMED) + where for where, some in by_cases.items()]
        rest = sum(map(len, list(by_cases.values())[_MOST_NAMED:]))
        yield f"{_FAULTS[fault]}: {'; '.join(parts[:_MOST_NAMED] + [f'{rest} more'] * bool(rest))}."
    if any(each.prepares_notably for each in overall.best[0].accurate.values()):
        return  # with that work counted, the others may not be slower at all
    ratios = {each.name: each.clearly_over(overall.best[0]) or 0 for each, own in faults.items() if not own}
    if slow := sorted((name for name in ratios if ratios[name] >= _SLOW), key=lambda name: -ratios[name]):
        names = joined([f"{name} ({units.times(ratios[name])})" for name in slow], _MOST_NAMED)
        yield f"Slower than {overall.best[0].name}: {names}."


def _faults(tally: Tally) -> dict[int, list[Ranking]]:
    """The cases that it missed, by their place in _FAULTS. Where no solver qualifies, only a wrong answer is one."""
    known = {
        case: own
        for case, own in tally.missed.items()
        if own.status is Status.WRONG or (case.standings and (own.status is not Status.OK or own.digits is not None))
    }
    return grouped(known, lambda case: {Status.WRONG: 0, Status.OK: 1}.get(known[case].status, 2))


def _share(cases: list[Ranking], overall: Overall, labels: Labels) -> str:
    if len(overall.cases) == 1:
        return ""
    if len(cases) == 1:
        return f" on {labels.brief(cases[0].case)}"
    return " on every case" if len(cases) == len(overall.cases) else f" on {len(cases):,} cases"


def ranking_table(overall: Overall, labels: Labels, most: int) -> list[Block]:
    if not overall.best:
        return []

    def cells(tally: Tally) -> list[str]:
        ratios = [tally.typical, tally.worst] if tally.slowdowns else []
        absent = len(overall.cases) - len(tally.accurate) - len(tally.missed)
        missed = "; ".join(labels.brief(each.case).removeprefix("the ").removesuffix(" case") for each in tally.missed)
        missed = missed if len(tally.missed) <= 2 else f"{len(tally.missed):,} cases"
        right = f"{len(tally.accurate):,} of {len(overall.cases):,}"
        return [
            tally.name,
            *([*map(units.times, ratios)] or [units.MISSING] * 2),
            right,
            "; ".join(filter(None, [missed, f"not run on {absent:,}" * bool(absent)])),
        ]

    header = ["solver", "typical slowdown", "worst", "accurate enough on", "but not on"]
    table = without_empty_columns(Table(header, list(map(cells, overall.tallies)), range(1, 4)))
    return capped(table, most)


RANKING_NOTE = Text(
    "Solvers are ranked by how many cases they get right, then by their typical slowdown: the geometric mean of their "
    "time over each case's best. Neighbours may be within noise of each other."
)
