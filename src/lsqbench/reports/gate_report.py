"""The verdicts of a gate or a comparison."""

from collections import Counter

from lsqbench.analysis.verdicts import Comparison, Outcome, SelfCheck, Verdict
from lsqbench.records import units
from lsqbench.records.case import varying
from lsqbench.reports.document import Block, Table, Text, capped


def headline(outcome: Outcome) -> str:
    counts = Counter(each.verdict for each in outcome.comparisons)
    words = {verdict: str(verdict) for verdict in Verdict} | {Verdict.SLOWER: "slower, within the tolerance"}
    tally = ("; " if counts[Verdict.SLOWER] else ", ").join(f"{counts[v]} {words[v]}" for v in Verdict if counts[v])
    if outcome.failed or outcome.passed:
        return f"{'Failed' if outcome.failed else 'Passed'}: {tally}."
    nothing = "no time was compared; " * (not any(each.timing for each in outcome.comparisons))
    return f"No verdict: {nothing}{tally or 'no cases'}."


def interval(comparison: Comparison) -> str:
    timing = comparison.timing
    return f"{timing.low:.2f} – {timing.high:.2f}" if timing and timing.high < 1e4 else ""


def shown_fields(outcome: Outcome) -> tuple[str, ...]:
    return varying([each.case for each in outcome.comparisons])


def verdicts(outcome: Outcome) -> list[Block]:
    shown = shown_fields(outcome)
    rows = [
        [c.solver, c.label(shown), c.verdict, *map(units.duration, c.seconds),
         f"{c.timing.ratio:.3f}" if c.timing else "", interval(c), c.reason]
        for c in outcome.worst_first
    ]  # fmt: skip
    table = Table(["solver", "case", "verdict", "base", "new", "ratio", "interval", "why"], rows, range(3, 7))
    blocks = [Text(headline(outcome), strong=True), *capped(table, 200, "junit.xml")]
    if seen := [each.timing.resolution for each in outcome.comparisons if each.timing and each.timing.resolution]:
        tolerances = " or ".join(f"{100 * t:g}%" for t in sorted({each.tolerance for each in outcome.comparisons}))
        blocks.append(
            Text(
                f"The smallest slowdown that this run could have seen is {min(seen):.1%} in its quietest case and "
                f"{max(seen):.1%} in its noisiest. The tolerance is {tolerances}."
            )
        )
    return [*blocks, *map(Text, outcome.remarks)]


def self_check_summary(check: SelfCheck) -> list[Block]:
    def tally(name: str, outcomes: list[Outcome]) -> list[str]:
        passed, failed = sum(each.passed for each in outcomes), sum(each.failed for each in outcomes)
        return [name, *map(str, (len(outcomes), passed, failed, len(outcomes) - passed - failed))]

    rows = [
        tally("identical code", check.identical),
        tally("one solver slowed by the tolerance", check.slowed),
    ]
    alarms, caught = rows[0][3], rows[1][3]
    advice = "" if check.passed else " Raise --budget or --tolerance, or use a quieter runner."
    return [
        Text(
            f"False alarms: {alarms} of {len(check.identical)}. Caught: {caught} of {len(check.slowed)}.{advice}",
            True,
        ),
        Table(["gates on", "run", "passed", "failed", "no verdict"], rows, range(1, 5)),
        Text("A few gates show only gross trouble; more --trials measure the rates more closely."),
    ]
