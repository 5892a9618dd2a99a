"""Who is fastest on each case."""

from collections import Counter

from lsqbench.analysis.ranking import Ranking
from lsqbench.records import units
from lsqbench.records.result import Result, Standing
from lsqbench.reports.document import Block, Table, Text, joined, spread_over
from lsqbench.reports.labels import Labels

BASELINE = "numpy"
MOST_NAMED = 4


def needed(rankings: list[Ranking]) -> str:
    needs = {each.min_digits or row.min_digits for each in rankings for row in each.results}
    return " or ".join(f"{each:g}" for each in sorted(each for each in needs if each is not None))


def on_one_case(ranking: Ranking) -> str:
    return f"Fastest with at least {needed([ranking])} digits: {'; '.join(filter(None, _verdict(ranking)))}."


def wins(rankings: list[Ranking]) -> str:
    winners = Counter(each.leaders[0].name for each in rankings if each.outcome is Standing.FASTEST)
    outcomes = Counter(each.outcome for each in rankings if not each.untimed)
    tied, undecided, untimed = outcomes[Standing.TIED], outcomes[Standing.UNDECIDED], len(rankings) - outcomes.total()
    parts = [f"{solver} wins {number:,}" for solver, number in winners.most_common(5)]
    parts += [f"others win {rest:,}"] if (rest := sum(number for _, number in winners.most_common()[5:])) else []
    parts += [f"{tied:,} {'is a tie' if tied == 1 else 'are ties'}"] * bool(tied)
    parts += [f"{undecided:,} {'is' if undecided == 1 else 'are'} undecided"] * bool(undecided)
    parts += [f"no solver qualifies on {outcomes[None]:,}"] * bool(outcomes[None])
    parts += [f"{untimed:,} not timed"] * bool(untimed)
    return f"Of {units.count(len(rankings), 'case')}: {'; '.join(parts)}."


def _verdict(ranking: Ranking) -> tuple[str, str, str]:
    """Who wins, in what time, and how that compares."""
    if ranking.untimed:
        return "not known", "", f"no clean time for {joined([row.name for row in ranking.untimed], most=5)}"
    if not ranking.leaders:
        best = ranking.most_accurate
        return "none", "", f"the most accurate is {best.name}, with {units.digits(best.digits)} digits" if best else ""
    first, more = ranking.leaders[0], len(ranking.leaders) - MOST_NAMED
    names = ", ".join(row.name for row in ranking.leaders[:MOST_NAMED]) + f" and {more} more" * (more > 0)
    who = {Standing.TIED: "tie: ", Standing.UNDECIDED: "undecided: "}.get(
        ranking.outcome or Standing.FASTEST, ""
    ) + names
    baseline = next((r for r in ranking.results if (r.solver, r.environment) == (BASELINE, first.environment)), None)
    other = baseline if baseline and baseline.time and baseline is not first else None
    other = other or next((row for row in ranking.accurate if row not in ranking.leaders), None)
    remark = ""
    if other and (behind := ranking.gap(other, first)).is_slower:
        remark = f"{units.times(behind.ratio)} as fast as {other.name}"
    if baseline and baseline.has_answer and not baseline.is_accurate(ranking.min_digits):
        named = remark and other is baseline
        remark = f"{remark}, which is not accurate enough" if named else f"{baseline.name} is not accurate enough"
    untimed_work = [
        f"{row.name} first takes {units.duration(row.prepare_seconds)} to prepare"
        for row in ranking.leaders
        if row.prepares_notably
    ]
    each_second = f"{rate(first)} solves a second" * (ranking.case.batch > 1)
    return who, units.duration(first.seconds), "; ".join(filter(None, [each_second, remark, *untimed_work]))


def rate(row: Result) -> str:
    return units.figures(float(f"{row.case.batch / row.seconds:.3g}")) if row.time else units.MISSING


def winners(rankings: list[Ranking], labels: Labels, most: int, with_remarks: bool = True) -> list[Block]:
    header = ["samples × features", "fastest accurate solver", "time", ""][: 3 + with_remarks]
    rows = [[labels.ranking(each), *_verdict(each)][: len(header)] for each in spread_over(rankings, most)]
    rest = Text(f"These are {most:,} of {len(rankings):,} cases, evenly spread; summary.csv has them all.")
    return [Table(header, rows, range(2, 3)), *[rest] * (len(rankings) > most)]
