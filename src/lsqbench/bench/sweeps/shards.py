"""Splitting a sweep among machines that cannot talk to each other."""

import re

from lsqbench.bench.sweeps.estimates import case_seconds
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.records.errors import InputError


def parse_shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d+)\s*/\s*(\d{1,4})\s*", str(text))
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError(f'--shard: "{text}" is not I/N with I from 1 to N, such as 2/3.')
    return int(match[1]), int(match[2])


def shard_of(plan: Plan, index: int, total: int) -> Plan:
    """Costliest case first, each to the lightest shard. Costs are a typical machine's, so all agree."""
    costs = {case: case_seconds(plan, case) for case in plan.cases}
    loads, own = [0.0] * total, set()
    for case in sorted(plan.cases, key=lambda each: -costs[each]):
        lightest = loads.index(min(loads))
        loads[lightest] += costs[case]
        if lightest == index - 1:
            own.add(case)
    return plan.only([case for case in plan.cases if case in own])
