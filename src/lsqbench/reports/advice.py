"""A recommendation in words."""

from collections.abc import Callable

from lsqbench.analysis.recommendation import Recommendation
from lsqbench.analysis.scaling import Range
from lsqbench.records import units
from lsqbench.reports.document import Block, Bullets, Table, Text, joined, section


def advice(found: Recommendation) -> list[Block]:
    where = f"{found.case.label(('problem', 'dtype', 'threads'))}, with at least {found.min_digits:g} digits"
    excluded = [Bullets([f"{solver}: {reason}" for solver, reason in found.excluded.items()])] * bool(found.excluded)
    if not found.candidates:
        scored = [row for row in found.evidence if row.status == "ok" and row.digits is not None]
        best = max(scored, key=lambda row: row.digits or 0, default=None)
        most = f" The most accurate seen is {best.name}, with {units.digits(best.digits)} digits." if best else ""
        return [Text(f"This run supports no recommendation for {where}.{most}", True), *excluded]
    first, rivals = found.candidates[0], [each.solver for each in found.rivals]
    conditions = [row.condition for row in found.evidence if row.condition is not None]
    up_to = f" with condition numbers up to {max(conditions):.2g}" if conditions else ""
    rows = [
        [
            c.solver,
            _span(c.seconds, units.duration),
            _span(c.memory, units.size),
            units.digits(c.digits),
            c.basis,
        ]
        for c in found.candidates
    ]
    preparing = [row.name for row in found.evidence if row.prepares_notably]
    return [
        Text(f"Use {first.solver} for {where}: {_span(first.seconds, units.duration)}, {first.basis}.", True),
        *[Text(f"Too close to call: the range overlaps that of {joined(rivals)}.")] * bool(rivals),
        *(Text(f"The time of {name} leaves out its prepare, which is not small.") for name in dict.fromkeys(preparing)),
        Text(f"Accuracy was seen on {found.case.problem} problems{up_to}; on harder ones it may be lower."),
        Table(["solver", "time", "memory beyond the input", "fewest digits", "basis"], rows, range(1, 4)),
        *section("Left out", excluded),
    ]


def _span(found: Range | None, spell: Callable[[float], str]) -> str:
    if found is None:
        return units.MISSING
    ends = f" ({spell(found.low)} – {spell(found.high)})" if found.low < found.high else ""
    return spell(found.value) + ends
