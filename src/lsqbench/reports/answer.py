"""The answer first: who is fastest, then each solver's time and digits, then what went wrong."""

from collections import Counter

from lsqbench.analysis.ranking import Ranking, Row, grouped, has_answer, is_accurate, is_timed
from lsqbench.analysis.statistics import clearly_slower
from lsqbench.records import units
from lsqbench.records.measurement import Status
from lsqbench.reports.document import Block, Table, Text, capped, joined
from lsqbench.reports.labels import Labels

BASELINE = "numpy"


def disturbance(rankings: list[Ranking]) -> list[Block]:
    untimed = sum(any(has_answer(row) and not is_timed(row) for row in each.rows) for each in rankings)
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
    rows = [row for ranking in rankings for row in ranking.rows]
    if not any(map(has_answer, rows)):
        return "No solver returned an answer."
    if not any(units.known(row["digits"]) for row in rows):
        return "Accuracy is unknown here, so no solver is named the fastest."
    needed = " or ".join(f"{d:g}" for d in sorted({r["min_digits"] for r in rows if units.known(r["min_digits"])}))
    if len(rankings) == 1:
        return f"Fastest with at least {needed} digits: {'; '.join(filter(None, _verdict(rankings[0])))}."
    wins = Counter(s.winners[0]["solver"] for s in rankings if len(s.winners) == 1)
    tied, untimed = sum(len(s.winners) > 1 for s in rankings), sum(bool(s.untimed) for s in rankings)
    unsolved = len(rankings) - wins.total() - tied - untimed
    parts = [f"{solver} wins {number:,}" for solver, number in wins.most_common(5)]
    parts += [f"{tied:,} {'is a tie' if tied == 1 else 'are ties'}"] * bool(tied)
    parts += [f"no solver qualifies on {unsolved:,}"] * bool(unsolved)
    parts += [f"{untimed:,} not timed"] * bool(untimed)
    text = f"Of {len(rankings):,} cases, with at least {needed} digits needed: {'; '.join(parts)}."
    solved = Counter(row["solver"] for row in rows if is_accurate(row))
    if always := [solver for solver, number in solved.items() if number == len(rankings)]:
        text += f" Accurate enough on every case: {joined(always)}."
    return text


def _verdict(ranking: Ranking) -> tuple[str, str, str]:
    """Who wins, in what time, and how that compares."""
    if ranking.untimed:
        return "not known", "", f"no clean time for {joined([row['solver'] for row in ranking.untimed][:5])}"
    if not ranking.winners:
        best = ranking.most_accurate
        return (
            "none",
            "",
            f"the most accurate is {best['solver']}, with {units.digits(best['digits'])} digits" if best else "",
        )
    first, names = ranking.winners[0], [row["solver"] for row in ranking.winners]
    who = names[0] if len(names) == 1 else f"tie: {', '.join(names)}"
    baseline, remark = ranking.row(BASELINE), ""
    other = baseline if baseline and is_timed(baseline) and baseline is not first else None
    other = other or next((row for row in ranking.accurate if row not in ranking.winners), None)
    if other and clearly_slower(other, first):
        remark = f"{units.times(other['seconds'] / first['seconds'])} as fast as {other['solver']}"
    if baseline and has_answer(baseline) and not is_accurate(baseline):
        named = remark and other is baseline
        remark = f"{remark}, which is not accurate enough" if named else f"{BASELINE} is not accurate enough"
    return who, units.duration(first["seconds"]), remark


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
        solvers = dict.fromkeys(row["solver"] for ranking in chunk for row in ranking.rows)
        cells = [[solver, *(_cell(each.row(solver)) for each in chunk)] for solver in solvers]
        blocks.append(Table(["solver", *map(labels.ranking, chunk)], cells, range(1, len(chunk) + 1)))
    rest = f" {len(rankings) - most:,} more cases are in summary.csv." * (len(rankings) > most)
    return blocks and [
        *blocks,
        Text(f"Each cell is the time of one call, then its correct digits; a ! marks too few.{rest}"),
    ]


def _cell(row: Row | None) -> str:
    if row is None or row["status"] != Status.OK:
        return row["status"] if row else ""
    return f"{units.duration(row['seconds'])} {_digits(row):\u00a0>5}"


def _digits(row: Row) -> str:
    return "!" * bool(row["digits"] < row["min_digits"]) + units.digits(row["digits"])


def _one_case(ranking: Ranking) -> Table:
    def cells(row: Row) -> list[str]:
        if not has_answer(row):
            return [row["solver"], row["status"], *[""] * 5]
        low, high = (units.duration(row[key]) for key in ("seconds_low", "seconds_high"))
        interval = f"{low} – {high}" if row["rounds"] > 1 else "one round" if row["rounds"] else "disturbed"
        r2 = f"{row['r2']:.8g}" if units.known(row["r2"]) else units.MISSING
        figures = [units.duration(row["seconds"]), interval, _digits(row), r2, units.size(row["peak_bytes"])]
        return [row["solver"], row["status"], *figures]

    order = sorted(ranking.rows, key=lambda r: (not is_accurate(r), not is_timed(r), not has_answer(r), r["seconds"]))
    return Table(
        ["solver", "status", "time", "95% interval", "digits", "R²", "memory"],
        list(map(cells, order)),
        range(2, 7),
    )


def certified(rankings: list[Ranking], labels: Labels) -> list[Block]:
    chosen = [each for each in rankings if any(units.known(row["certified_digits"]) for row in each.rows)][:30]
    lines = []
    for solver in dict.fromkeys(row["solver"] for ranking in chosen for row in ranking.rows):
        rows = [each.row(solver) for each in chosen]
        values = [row["certified_digits"] if row and units.known(row["certified_digits"]) else None for row in rows]
        mean = sum(value or 0 for value in values) / len(values)
        lines.append([solver, *(units.MISSING if each is None else f"{each:.1f}" for each in [*values, mean])])
    unique = len({each.case.problem for each in chosen}) == len(chosen)
    names = [each.case.problem.removesuffix(".dat") if unique else labels.ranking(each) for each in chosen]
    note = Text("Digits of the worst coefficient against NIST's certified values. No answer (–) counts as 0.")
    return [Table(["solver", *names, "mean"], lines, range(1, len(chosen) + 2)), note] if chosen else []


def troubles(rows: list[Row], labels: Labels, most: int, named: int) -> list[Block]:
    """Every row that is not `ok`, or whose digits could not be counted, with its cause and `named` of its cases."""
    troubled = [r for r in rows if r["status"] != Status.OK or (r["note"] and not units.known(r["digits"]))]
    lines = []
    for (solver, status, note), same in grouped(troubled, lambda r: (r["solver"], r["status"], r["note"])).items():
        where = "; ".join(labels.case(row["case"], row["source"]) for row in same[:named])
        where += f" and {len(same) - named:,} more" * (len(same) > named)
        lines.append([solver, status if status != Status.OK else "unscored", where, note])
    lines.sort(key=lambda line: (line[1] == Status.SKIPPED, line[0]))
    return capped(Table(["solver", "status", "case", "cause"], lines), most)
