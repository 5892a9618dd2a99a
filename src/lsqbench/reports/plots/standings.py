"""Dot plots of who is ahead: on one case, and over all of them."""

from math import inf

from lsqbench.analysis.curves import LONG_CURVE, points_of
from lsqbench.analysis.overall import Overall, Tally
from lsqbench.analysis.ranking import Ranking
from lsqbench.records import units
from lsqbench.records.grouping import grouped
from lsqbench.records.measurement import Status
from lsqbench.records.result import Result
from lsqbench.reports.document import Picture, spread_over
from lsqbench.reports.labels import Labels, curve_name
from lsqbench.reports.plots.dots import MOST_ROWS, Row, dot_plot
from lsqbench.reports.plots.looks import Looks
from lsqbench.reports.plots.svg import Dot

_MOST_DOTS_A_ROW = 24


def case_times(ranking: Ranking, looks: Looks, title: str, name: str = "") -> Picture | None:
    """A long curve has one row, with a dot for each value."""
    ran = [each for each in ranking.results if each.status is not Status.SKIPPED]
    if ranking.untimed or not any(each.time for each in ran):
        return None
    long = points_of((each.solver for each in ran), LONG_CURVE)
    curves = sorted(grouped(ran, lambda each: curve_name(each, long)).values(), key=_order)
    is_repeated = any(each.time.rounds > 1 for each in ran if each.time)
    rows = [_case_row(own, looks, title, is_repeated) for own in curves[:MOST_ROWS]]
    with dot_plot(title, rows, "time of one call", units.duration) as figure:
        caption = "The time of each solver. A hollow dot has too few digits, or is wrong. A bar is a 95% interval."
        return figure.picture(name, caption + _rest(len(curves)))


def _order(results: list[Result]) -> tuple[bool, float]:
    """A fast wrong answer does not get the top row."""
    accurate = [each for each in results if each.is_accurate()]
    return not accurate, min((each.seconds for each in accurate or results if each.time), default=inf)


def _case_row(results: list[Result], looks: Looks, where: str, is_repeated: bool) -> Row:
    first, timed = results[0], [each for each in results if each.time]
    if not timed:
        note = "not timed" if first.has_answer else first.status
    elif len(results) > 1:
        note = f"up to {units.digits(max(each.digits or 0 for each in timed))} digits"
    else:
        digits = f"{units.digits(first.digits)} digits" if first.digits is not None else "unscored"
        note = f"{units.duration(first.seconds)}, {digits if first.status is Status.OK else first.status}"
        note += ", once" * (is_repeated and first.time is not None and first.time.rounds == 1)
    is_alone = len(results) == 1
    dots = [looks.dot(each, each.seconds, 0, where, each.interval if is_alone else None) for each in timed]
    label = looks.label(first, "" if is_alone else looks.curve(first))
    return Row(label, first.base, looks.colour(first), note, dots)


def slowdowns(overall: Overall, looks: Looks, labels: Labels, name: str) -> Picture | None:
    if not overall.best:
        return None
    rows = [_overall_row(each, len(overall.cases), looks, labels) for each in overall.tallies[:MOST_ROWS]]
    with dot_plot(overall.source, rows, "time over each case's best", lambda value: f"{value:,g}×", (1,)) as figure:
        caption = (
            "Slowdown against the best of each case. A small dot is a case on which the solver is accurate enough. The "
            "large one is their geometric mean, and is hollow if the solver missed or skipped any other case."
        )
        return figure.picture(name, caption + _rest(len(overall.tallies)))


def _overall_row(tally: Tally, cases: int, looks: Looks, labels: Labels) -> Row:
    head = looks.label(tally.sample), tally.sample.base, looks.colour(tally.sample)
    if not tally.slowdowns:
        return Row(*head, "not timed" if tally.accurate else "never accurate enough")
    small = [
        Dot(
            ratio,
            0,
            looks.dot(tally.accurate[case], 0, 0, labels.ranking(case)).tip + f"\n{units.times(ratio)} the best",
        )
        for case, ratio in spread_over(sorted(tally.slowdowns.items(), key=lambda item: item[1]), _MOST_DOTS_A_ROW)
    ]
    note, right = f"typically {units.times(tally.typical)}", len(tally.accurate)
    tip = f"{tally.name}\n{note} the best, at worst {units.times(tally.worst)}\naccurate enough on {right} of {cases}"
    return Row(*head, note, [Dot(tally.typical, 0, tip, is_hollow=right < cases)], small)


def _rest(rows: int) -> str:
    return f" {rows - MOST_ROWS:,} more solvers are left out." * (rows > MOST_ROWS)
