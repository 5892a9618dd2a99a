"""Verdicts for two saved runs, which drift apart by more than their own rounds show."""

from dataclasses import replace

from lsqbench.results.ranking import Row, is_timed, rows_of
from lsqbench.results.rows import Case
from lsqbench.results.run import Run
from lsqbench.results.statistics import unpaired
from lsqbench.results.verdicts import ALPHA, Comparison, Outcome, Timing, Verdict, compare_rows, judge_time

DRIFT = 0.12  # the standard deviation of a log ratio between honest reruns, beyond their rounds' noise
_LONE_ROUND_NOISE = 0.14
_ONE_SIDED_95 = 0.1


def compare_runs(
    base: Run, new: Run, tolerance: float, any_machine: bool = False, min_digits: float | None = None
) -> Outcome:
    before, after = rows_of([base]), rows_of([new])
    if min_digits is not None:
        after = [row | {"min_digits": min_digits} for row in after]
    # Where each run used one thread count, its cases pair up even if the counts differ.
    by_threads = any(len({row["threads"] for row in rows}) > 1 for rows in (before, after))

    def keyed(rows: list[Row]) -> dict[tuple[str, Case], Row]:
        return {(r["solver"], r["case"] if by_threads else replace(r["case"], threads=1)): r for r in rows}

    old, now = keyed(before), keyed(after)
    common = old.keys() & now.keys()
    data = [run.description.get("data", {}) for run in (base, new)]
    changed_data = {name for name in data[0].keys() & data[1].keys() if data[0][name] != data[1][name]}
    comparisons = []
    for key in old | now:
        pair = old.get(key), now.get(key)
        if key[1].problem in changed_data:
            comparisons.append(_unjudged(pair, tolerance, "the runs read different numbers from this file"))
        elif key not in now and (new.gaps or not common):
            comparisons.append(_unjudged(pair, tolerance, "not measured in the new run"))
        else:
            comparisons.append(_compare(*pair, tolerance, len(common), any_machine))
    return Outcome(comparisons, base.gaps + new.gaps, incomplete=bool(base.gaps or new.gaps))


def _unjudged(pair: tuple[Row | None, Row | None], tolerance: float, reason: str) -> Comparison:
    blank = compare_rows(*pair, tolerance, None)
    return replace(blank, verdict=Verdict.INCOMPARABLE, reason=reason, blocks_pass=True)


def _compare(base: Row | None, new: Row | None, tolerance: float, cases: int, any_machine: bool) -> Comparison:
    if not (base and new and is_timed(base) and is_timed(new)):
        return compare_rows(base, new, tolerance, None)
    unlike = [f"{key} {base[key]} against {new[key]}" for key in ("machine", "threads") if base[key] != new[key]]
    if not unlike or any_machine:
        return compare_rows(base, new, tolerance, drifting_time(base, new, tolerance, cases))
    # More threads take more workspace, so only status and accuracy can be judged.
    comparison = compare_rows(base | {"peak_bytes": float("nan")}, new, tolerance, None)
    return replace(comparison, reason=comparison.reason or f"{unlike[0]}; --any-machine compares the times anyway")


def drifting_time(base: Row, new: Row, tolerance: float, cases: int) -> Timing:
    if all(base[key] == new[key] for key in ("seconds", "fastest_round", "slowest_round")):
        return Timing(Verdict.UNCHANGED, 1.0, 1.0, 1.0)  # the very same measurements
    estimate = unpaired(base, new, DRIFT, _LONE_ROUND_NOISE)
    timing = judge_time(estimate, tolerance, _ONE_SIDED_95)
    # Among many cases some will stray; a change must also stand out with all of them counted.
    if abs(estimate.centre) < estimate.margin(ALPHA / cases):
        doubted = {Verdict.REGRESSED: Verdict.INCONCLUSIVE, Verdict.IMPROVED: Verdict.UNCHANGED}
        return replace(timing, verdict=doubted.get(timing.verdict, timing.verdict))
    return timing
