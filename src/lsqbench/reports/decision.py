"""What a report opens with: what to use, and why."""

from collections.abc import Iterator

from lsqbench.analysis.overall import Overall
from lsqbench.analysis.ranking import Ranking
from lsqbench.records import units
from lsqbench.records.result import Standing
from lsqbench.reports.caveats import alternatives, to_avoid
from lsqbench.reports.document import Banner, Block, Notes, beside, joined
from lsqbench.reports.labels import Labels
from lsqbench.reports.winners import BASELINE, MOST_NAMED, needed, on_one_case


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
    choice = joined(names, MOST_NAMED, "or") + " for most cases" * (share < 1)
    headline = f"Use {choice}." if share > 0.5 else "No one solver will do."
    notes = {"Better elsewhere": alternatives(overall, labels), "Avoid": to_avoid(overall, labels)}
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
        yield f"None has them on {labels.some(unsolved, overall.cases)}."
    where = " where it is accurate" * bool(most) + " (untimed cases aside)" * (overall.timed != overall.solvable)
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
