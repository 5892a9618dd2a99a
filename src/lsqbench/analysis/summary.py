"""From measurements to one result for each contender and case."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace
from functools import cache
from statistics import median

from lsqbench.analysis.statistics import time_of
from lsqbench.records.case import Case
from lsqbench.records.grouping import grouped
from lsqbench.records.measurement import ANSWERED, Measurement, Status
from lsqbench.records.result import Result

DISTURBED = "not timed: other work took the cores"


def by_contender(measurements: Iterable[Measurement]) -> list[list[Measurement]]:
    """A skip gives way to any measurement, even from another machine of a cluster."""
    groups: list[list[Measurement]] = []
    for own in grouped(measurements, lambda each: (each.solver, each.environment, each.case)).values():
        measured = [each for each in own if each.status is not Status.SKIPPED] or own[-1:]
        groups += grouped(measured, lambda each: each.setting).values()
    return groups


def summarise(measurements: Iterable[Measurement]) -> list[Result]:
    """By case, the plain problem first. Where a run holds several settings, each is a source of its own."""
    results = [result_of(group) for group in by_contender(measurements)]
    order = {case: _order(case) for case in {each.case for each in results}}
    results.sort(key=lambda each: (order[each.case], each.setting, _natural(each.solver), each.environment))
    differing = [index for index in (0, 1) if len({each.setting[index] for each in results}) > 1]
    return (
        [replace(each, source=", ".join(each.setting[i] for i in differing)) for each in results]
        if differing
        else results
    )


def _order(case: Case) -> tuple[object, ...]:
    return case.problem != "regression", *(0 if value is None else value for value in astuple(case))


@cache
def _natural(name: str) -> list[float | str]:
    """So that epochs=2 comes before epochs=16."""
    return [
        float(part) if index % 2 else part for index, part in enumerate(re.split(r"(?<==)(\d+\.?\d*(?:e-?\d+)?)", name))
    ]


def result_of(measurements: Sequence[Measurement]) -> Result:
    """The worst measurement speaks for all: one wrong answer among many makes the solver wrong."""
    worst = min(measurements, key=lambda m: (-m.status.severity, float("inf") if m.digits is None else m.digits))
    answered = worst.status in ANSWERED
    rounds = grouped((m for m in measurements if m.seconds is not None and answered), lambda m: m.round)
    time = time_of({round_: [m.seconds or 0 for m in own] for round_, own in rounds.items()}) if rounds else None
    preparing = [m.prepare_seconds for m in measurements if m.prepare_seconds is not None and answered]
    return Result(
        worst.solver, worst.environment, worst.case, worst.machine, worst.software, worst.status,
        note="; ".join(filter(None, [worst.note, DISTURBED * (answered and not time)])),
        time=time,
        first_seconds=next((m.first_seconds for m in measurements if m.first_seconds is not None), None),
        prepare_seconds=median(preparing) if preparing else None,
        limit_seconds=worst.limit_seconds,
        rank=worst.rank,
        condition=worst.condition,
        digits=worst.digits,
        min_digits=worst.min_digits,
        certified_digits=worst.certified_digits,
        r2=worst.r2,
        mse=worst.mse,
        peak_bytes=max((m.peak_bytes for m in measurements if m.peak_bytes is not None), default=None),
    )  # fmt: skip
