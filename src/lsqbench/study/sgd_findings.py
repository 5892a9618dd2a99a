"""What the measurements say of the advice to move to SGD."""

from collections.abc import Iterator

from lsqbench.analysis.ranking import Ranking
from lsqbench.records import units
from lsqbench.records.grouping import grouped
from lsqbench.records.result import Result
from lsqbench.reports.document import Table, joined
from lsqbench.study.lesson_findings import name_of
from lsqbench.study.ratios import sound_gap, spelled
from lsqbench.study.teams import DIGITS, LEAST_ROUNDS, OTHERS, SGD, TEAMS, Team, members, quickest


def _best(side: Team, digits: int, cell: Ranking) -> Result | None:
    """Of its teams' quickest ways, preferring those that were timed again."""
    found = filter(None, (quickest(team, digits, cell.results) for team in TEAMS.values() if team[0] in side))
    return min(found, key=lambda each: (not each.time or each.time.rounds < LEAST_ROUNDS, each.seconds), default=None)


def sgd_verdict(cell: Ranking) -> str:
    if any(each.has_answer and not each.time for each in members(SGD + OTHERS, cell.results)):
        return f"At {name_of(cell)} other work took the cores, so SGD is not judged."
    reached = {digits: found for digits in DIGITS if (found := _best(SGD, digits, cell))}
    if not all(each.time and each.time.rounds >= LEAST_ROUNDS for each in reached.values()):
        return f"At {name_of(cell)} SGD was not timed in {LEAST_ROUNDS} rounds, so it is not judged."
    sentences = []
    for subject, opponent, find in (
        (f"At {name_of(cell)}, SGD at its best", "the lesson's line", lambda _: cell.named("inverse")),
        ("It", "the best other method", lambda digits: _best(OTHERS, digits, cell)),
    ):
        outcomes = grouped(reached, lambda digits: _outcome(reached[digits], find(digits)))  # noqa: B023
        parts = [
            f"{outcome} {opponent if index == 0 else 'that'} to {_digits(own)}"
            for index, (outcome, own) in enumerate(outcomes.items())
        ]
        sentences += [f"{subject} is {', and '.join(parts)}."] * bool(parts)
    if missed := [digits for digits in DIGITS if digits not in reached]:
        who = "It" if reached else f"At {name_of(cell)}, SGD"
        sentences.append(f"{who} did not reach {_digits(missed[:1])} in the time that it got: {_closest(SGD, cell)}.")
    return " ".join(sentences)


def _outcome(sgd: Result, other: Result | None) -> str:
    if not (found := sound_gap(sgd, other)):
        return "not compared with"
    return "slower than" if found.is_slower else "faster than" if found.is_faster else "not clearly apart from"


def _digits(values: list[int]) -> str:
    return f"{joined(list(map(str, values)))} digit{'s' * (values != [1])}"


def sgd_ratios(cells: list[Ranking]) -> Table:
    def rows() -> Iterator[list[str]]:
        for cell in cells:
            for digits in DIGITS:
                if sgd := _best(SGD, digits, cell):
                    other = _best(OTHERS, digits, cell)
                    gaps = (sound_gap(sgd, each) for each in (cell.named("inverse"), other))
                    ratios = (spelled(each) if each else units.MISSING for each in gaps)
                    yield [
                        name_of(cell),
                        str(digits),
                        units.duration(sgd.seconds),
                        *ratios,
                        other.name if other else "",
                    ]

    header = ["samples × features", "digits", "best SGD", "over the lesson's line", "over the best other", "which is"]
    return Table(header, list(rows()), range(1, 5))


def sgd_settings(cells: list[Ranking]) -> Table:
    rows = [
        [name_of(cell), team, str(digits), *_attempt(TEAMS[team], digits, cell)]
        for cell in cells
        for team in TEAMS
        for digits in DIGITS
    ]
    return Table(["samples × features", "method", "digits", "time", "rounds", "with"], rows, range(2, 5))


def _attempt(team: Team, digits: int, cell: Ranking) -> list[str]:
    if (found := quickest(team, digits, cell.results)) and found.time:
        return [units.duration(found.seconds), str(found.time.rounds), found.name]
    return [units.MISSING, units.MISSING, _closest(team, cell)]


def _closest(team: Team, cell: Ranking) -> str:
    timed = [each for each in members(team, cell.results) if each.time]
    best = max(timed, key=lambda each: each.digits or 0, default=None)
    return f"at most {units.digits(best.digits)} digits, after {units.duration(best.seconds)}" if best else "not timed"
