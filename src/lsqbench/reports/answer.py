"""The answer first: who is fastest, then each solver's time and digits, then what went wrong."""

from collections import Counter
from math import inf

from lsqbench.analysis.curves import points_of
from lsqbench.analysis.gaps import gap
from lsqbench.analysis.ranking import Ranking
from lsqbench.records import units
from lsqbench.records.case import Case
from lsqbench.records.grouping import grouped
from lsqbench.records.measurement import Status
from lsqbench.records.result import Result, Standing
from lsqbench.reports.document import Block, Table, Text, capped, joined
from lsqbench.reports.labels import Labels

BASELINE = "numpy"


def disturbance(rankings: list[Ranking]) -> list[Block]:
    untimed = sum(any(row.has_answer and not row.time for row in each.results) for each in rankings)
    cases = "this case" if len(rankings) == 1 else f"{untimed:,} of {len(rankings):,} cases"
    text = (
        f"Other work took the cores, so {cases} could not be timed cleanly. A disturbed time is never ranked. "
        "Stop that work and add --resume, or use fewer --threads."
    )
    return [Text(text, strong=True)] if untimed else []


def lead(rankings: list[Ranking]) -> list[Block]:
    if not rankings:
        return [Text("Nothing was measured.", strong=True)]
    by_source = grouped(rankings, lambda each: each.source)
    return [Text(f"{source}: " * bool(source) + _lead(each), True) for source, each in by_source.items()]


def _lead(rankings: list[Ranking]) -> str:
    rows = [row for ranking in rankings for row in ranking.results]
    if not any(row.has_answer for row in rows):
        return "No solver returned an answer."
    if all(row.digits is None for row in rows):
        return "Accuracy is unknown here, so no solver is named the fastest."
    needed = " or ".join(f"{d:g}" for d in sorted({r.min_digits for r in rows if r.min_digits is not None}))
    if len(rankings) == 1:
        return f"Fastest with at least {needed} digits: {'; '.join(filter(None, _verdict(rankings[0])))}."
    wins = Counter(each.leaders[0].name for each in rankings if each.outcome is Standing.FASTEST)
    outcomes = Counter(each.outcome for each in rankings if not each.untimed)
    tied, undecided, untimed = outcomes[Standing.TIED], outcomes[Standing.UNDECIDED], len(rankings) - outcomes.total()
    parts = [f"{solver} wins {number:,}" for solver, number in wins.most_common(5)]
    parts += [f"{tied:,} {'is a tie' if tied == 1 else 'are ties'}"] * bool(tied)
    parts += [f"{undecided:,} {'is' if undecided == 1 else 'are'} undecided"] * bool(undecided)
    parts += [f"no solver qualifies on {outcomes[None]:,}"] * bool(outcomes[None])
    parts += [f"{untimed:,} not timed"] * bool(untimed)
    text = f"Of {len(rankings):,} cases, with at least {needed} digits needed: {'; '.join(parts)}."
    solved = Counter(row.name for row in rows if row.is_accurate())
    if always := [solver for solver, number in solved.items() if number == len(rankings)]:
        text += f" Accurate enough on every case: {joined(always, most=8)}."
    return text


def _verdict(ranking: Ranking) -> tuple[str, str, str]:
    """Who wins, in what time, and how that compares."""
    if ranking.untimed:
        return "not known", "", f"no clean time for {joined([row.name for row in ranking.untimed], most=5)}"
    if not ranking.leaders:
        best = ranking.most_accurate
        return "none", "", f"the most accurate is {best.name}, with {units.digits(best.digits)} digits" if best else ""
    first, names = ranking.leaders[0], ", ".join(row.name for row in ranking.leaders)
    who = {Standing.TIED: "tie: ", Standing.UNDECIDED: "undecided: "}.get(
        ranking.outcome or Standing.FASTEST, ""
    ) + names
    baseline = next((r for r in ranking.results if (r.solver, r.environment) == (BASELINE, first.environment)), None)
    other = baseline if baseline and baseline.time and baseline is not first else None
    other = other or next((row for row in ranking.accurate if row not in ranking.leaders), None)
    remark = ""
    if other and (behind := gap(other, first)).is_slower:
        remark = f"{units.times(behind.ratio)} as fast as {other.name}"
    if baseline and baseline.has_answer and not baseline.is_accurate():
        named = remark and other is baseline
        remark = f"{remark}, which is not accurate enough" if named else f"{baseline.name} is not accurate enough"
    untimed_work = [
        f"{row.name} first takes {units.duration(row.prepare_seconds)} to prepare"
        for row in ranking.leaders
        if row.prepares_notably
    ]
    rate = f"{_rate(first)} solves a second" * (ranking.case.batch > 1)
    return who, units.duration(first.seconds), "; ".join(filter(None, [rate, remark, *untimed_work]))


def _rate(row: Result) -> str:
    return units.figures(float(f"{row.case.batch / row.seconds:.3g}")) if row.time else units.MISSING


def winners(rankings: list[Ranking], labels: Labels, most: int) -> list[Block]:
    rows = [[labels.ranking(each), *_verdict(each)] for each in rankings if len(rankings) > 1]
    return capped(Table(["samples × features", "fastest accurate solver", "time", ""], rows, range(2, 3)), most)


def details(rankings: list[Ranking], labels: Labels, most: int, per_table: int) -> list[Block]:
    """For one case every figure; for several, time and digits with a column for each case."""
    if len(rankings) == 1:
        return capped(_one_case(rankings[0]), 200)
    blocks: list[Block] = []
    for start in range(0, min(most, len(rankings)), per_table):
        chunk = rankings[start : min(most, start + per_table)]
        solvers = dict.fromkeys(row.name for ranking in chunk for row in ranking.results)
        cells = [[solver, *(_cell(each.named(solver)) for each in chunk)] for solver in solvers]
        blocks.append(Table(["solver", *map(labels.ranking, chunk)], cells, range(1, len(chunk) + 1)))
    rest = f" {len(rankings) - most:,} more cases are in summary.csv." * (len(rankings) > most)
    return blocks and [
        *blocks,
        Text(f"Each cell is the time of one call, then its correct digits; a ! marks too few.{rest}"),
    ]


def _cell(row: Result | None) -> str:
    if row is None or row.status != Status.OK:
        return row.status if row else ""
    return f"{units.duration(row.seconds if row.time else None)} {_digits(row):\u00a0>5}"


def _digits(row: Result) -> str:
    return "!" * (row.digits is not None and row.digits < (row.min_digits or 0)) + units.digits(row.digits)


def _one_case(ranking: Ranking) -> Table:
    prepares = any(row.prepare_seconds is not None for row in ranking.results)
    is_batch = ranking.case.batch > 1

    def cells(row: Result) -> list[str]:
        if not row.has_answer:
            return [row.name, row.status, *[""] * (5 + prepares + is_batch)]
        seconds, interval = units.MISSING, "disturbed"
        if row.time:
            seconds = units.duration(row.seconds)
            interval = " – ".join(map(units.duration, row.time.interval)) if row.time.interval else "one round"
        r2 = units.MISSING if row.r2 is None else f"{row.r2:.8g}"
        figures = [
            seconds,
            interval,
            *[_rate(row)] * is_batch,
            *[units.duration(row.prepare_seconds)] * prepares,
            _digits(row),
            r2,
        ]
        return [row.name, ranking.standings.get(row, row.status), *figures, units.size(row.peak_bytes)]

    order = sorted(ranking.results, key=lambda r: (not r.is_accurate(), not r.has_answer, r.seconds if r.time else inf))
    header = [
        "solver",
        "status",
        "time",
        "95% interval",
        *["solves a second"] * is_batch,
        *["to prepare"] * prepares,
        "digits",
        "R²",
        "memory",
    ]
    return Table(header, list(map(cells, order)), range(2, len(header)))


def certified(rankings: list[Ranking], labels: Labels) -> list[Block]:
    chosen = [each for each in rankings if any(row.certified_digits is not None for row in each.results)][:30]
    lines = []
    for solver in dict.fromkeys(row.name for ranking in chosen for row in ranking.results):
        rows = [each.named(solver) for each in chosen]
        values = [row.certified_digits if row and row.certified_digits is not None else None for row in rows]
        mean = sum(value or 0 for value in values) / len(values)
        lines.append([solver, *(units.MISSING if each is None else f"{each:.1f}" for each in [*values, mean])])
    unique = len({each.case.problem for each in chosen}) == len(chosen)
    names = [each.case.problem.removesuffix(".dat") if unique else labels.ranking(each) for each in chosen]
    note = Text("Digits of the worst coefficient against NIST's certified values. No answer (–) counts as 0.")
    return [Table(["solver", *names, "mean"], lines, range(1, len(chosen) + 2)), note] if chosen else []


def _without_early_points(rows: list[Result]) -> list[Result]:
    """A curve starts far from the answer by design. That is no trouble, where it gets there."""
    points = points_of(row.solver for row in rows)

    def curve(row: Result) -> tuple[str, str, Case] | None:
        return (points[row.solver].curve, row.environment, row.case) if row.solver in points else None

    arrived = {curve(row) for row in rows if row.status is Status.OK} - {None}
    return [row for row in rows if not (row.status is Status.WRONG and curve(row) in arrived)]


def troubles(rows: list[Result], labels: Labels, most: int, named: int) -> list[Block]:
    """Every row that is not `ok`, or whose digits could not be counted, with its cause and `named` of its cases."""
    rows = _without_early_points(rows)
    troubled = [r for r in rows if r.status != Status.OK or (r.note and r.digits is None)]
    lines = []
    for (solver, status, note), same in grouped(troubled, lambda r: (r.name, r.status, r.note)).items():
        where = "; ".join(labels.case(row.case, row.source) for row in same[:named])
        where += f" and {len(same) - named:,} more" * (len(same) > named)
        lines.append([solver, status if status != Status.OK else "unscored", where, note])
    lines.sort(key=lambda line: (line[1] == Status.SKIPPED, line[0]))
    return capped(Table(["solver", "status", "case", "cause"], lines), most)
