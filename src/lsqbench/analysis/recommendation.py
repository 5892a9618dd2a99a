"""The fastest solver that is accurate enough at a size that may not have been measured."""

from dataclasses import dataclass, replace
from math import exp
from typing import Any

from lsqbench.analysis.ranking import Row, grouped, has_answer, is_accurate, is_timed, kind_of, rows_of
from lsqbench.analysis.scaling import LEAST_SHAPES, MEMORY_TERMS, TIME_TERMS, CostModel, Points, Range, Terms
from lsqbench.analysis.statistics import PROCESS_NOISE
from lsqbench.analysis.summary import DISTURBED
from lsqbench.records import units
from lsqbench.records.case import Case, default_min_digits
from lsqbench.records.errors import InputError
from lsqbench.records.measurement import Status
from lsqbench.results.run import Run

_BORROWED_MARGIN = 1.5  # for growth that was measured on another kind of problem


@dataclass(frozen=True)
class Candidate:
    solver: str
    seconds: Range
    memory: Range | None
    digits: float  # the fewest seen
    basis: str  # where the time comes from


@dataclass(frozen=True)
class Recommendation:
    case: Case
    min_digits: float
    candidates: list[Candidate]  # the fastest first
    excluded: dict[str, str]
    evidence: list[Row]  # the rows on which accuracy was judged

    @property
    def rivals(self) -> list[Candidate]:
        """Those whose range overlaps the first's."""
        return [each for each in self.candidates[1:] if each.seconds.low <= self.candidates[0].seconds.high]


def recommend(
    run: Run,
    samples: int,
    features: int,
    cond: float | None = None,
    min_digits: float | None = None,
    **wanted: Any,
) -> Recommendation:
    """`wanted` picks among the run's problems, dtypes, thread counts and machines."""
    rows = _setting(run, wanted)
    problem = wanted.get("problem") or ("conditioned" if cond else rows[0]["problem"])
    kinds = _kinds([row for row in rows if row["problem"] == problem], problem, cond, run.name)
    case = replace(kinds[-1], samples=samples, features=features)
    needed = rows[0]["min_digits"] if min_digits is None else min_digits
    needed = needed if units.known(needed) else default_min_digits(case.dtype)
    evidence = _evidence([row for row in rows if kind_of(row["case"]) in kinds], case)
    candidates, excluded = [], {}
    for solver, own in grouped(rows, lambda row: row["solver"]).items():
        seen = [row for row in evidence if row["solver"] == solver]
        reason = _shortfall(seen, needed, case)
        if not reason and (candidate := _candidate(own, case, min(r["digits"] for r in seen if has_answer(r)))):
            candidates.append(candidate)
        elif not reason and any(has_answer(row) and not is_timed(row) for row in own):
            excluded[solver] = DISTURBED
        else:
            excluded[solver] = reason or f"a prediction needs {LEAST_SHAPES} timed shapes that vary towards this one"
    if DISTURBED in excluded.values():  # that solver might be the fastest
        candidates = []
    return Recommendation(case, needed, sorted(candidates, key=lambda c: c.seconds.value), excluded, evidence)


def _setting(run: Run, wanted: dict[str, Any]) -> list[Row]:
    rows = rows_of([run])
    if not rows:
        raise InputError(f"{run.name} holds no measurements.")
    for key in ("machine", "dtype", "threads"):
        present = sorted({row[key] for row in rows})
        choice = wanted.get(key)
        if key == "machine":
            matches = [each for each in present if (choice or "") in each]
        else:
            matches = [each for each in present if each == (choice or present[-1])]
        if len(matches) != 1:
            raise InputError(f"choose one --{key} of those in {run.name}: {'; '.join(map(str, present))}.")
        rows = [row for row in rows if row[key] == matches[0]]
    return [row for row in rows if row["source"] == rows[0]["source"]]


def _kinds(rows: list[Row], problem: str, cond: float | None, name: str) -> list[Case]:
    """The kinds of case that must all be solved well; the last is the hardest, and gives the time."""
    kinds = list(dict.fromkeys(kind_of(row["case"]) for row in rows))
    if not kinds:
        how = f"--problem {problem}" + (f" --cond {cond:g}" if cond else "")
        raise InputError(f"{name} has no {problem} cases. Measure some with: lsqbench run {how}")
    if cond:
        covering = [kind.cond for kind in kinds if kind.cond and kind.cond >= cond]
        if not covering:
            most = max(kind.cond or 0 for kind in kinds)
            raise InputError(f"{name} does not cover --cond {cond:g}; its {problem} cases reach {most:g}.")
        kinds = [kind for kind in kinds if kind.cond == min(covering)]
    plainest = min((kind.targets, kind.ridge) for kind in kinds)
    return [kind for kind in kinds if (kind.targets, kind.ridge) == plainest]


def _evidence(rows: list[Row], case: Case) -> list[Row]:
    """Tall problems say nothing of wide ones, and wider ones than needed are not held against a solver."""
    alike = [row for row in rows if (row["samples"] > row["features"]) == (case.samples > case.features)]
    widest = min((row["features"] for row in alike if row["features"] >= case.features), default=case.features)
    return [row for row in alike if row["features"] <= widest]


def _shortfall(rows: list[Row], needed: float, case: Case) -> str:
    for row in rows:
        no_larger = row["samples"] <= case.samples and row["features"] <= case.features
        if row["status"] in (Status.SKIPPED, Status.TIMEOUT) and not no_larger:
            continue
        if not is_accurate(row, needed):
            what = f"{units.digits(row['digits'])} digits" if row["status"] == Status.OK else row["status"]
            return f"{what} on {row['case'].label()}"
    shape = "tall" if case.samples > case.features else "wide"
    return "" if any(map(has_answer, rows)) else f"its accuracy was not seen on a {shape} problem of this kind"


def _candidate(rows: list[Row], case: Case, digits: float) -> Candidate | None:
    solver = rows[0]["solver"]
    for row in rows:
        if row["case"] == case and is_timed(row):
            seconds, margin, peak = row["seconds"], exp(2 * PROCESS_NOISE), row["peak_bytes"]
            ends = (
                (row["seconds_low"], row["seconds_high"]) if row["rounds"] > 1 else (seconds / margin, seconds * margin)
            )
            memory = Range(peak, peak, peak) if units.known(peak) else None
            return Candidate(solver, Range(seconds, *ends), memory, digits, "measured at this size")
    time = _predict(rows, case, Points.of_time, TIME_TERMS)
    predicted_memory = _predict(rows, case, Points.of_memory, MEMORY_TERMS)
    return time and Candidate(solver, time[0], predicted_memory and predicted_memory[0], digits, time[1])


def _predict(rows: list[Row], case: Case, points_of: Any, terms: Terms) -> tuple[Range, str] | None:
    """By the model of this kind of case or, failing that, the plain problem's, scaled to meet it."""
    by_kind = grouped(rows, lambda row: kind_of(row["case"]))
    own = points_of(by_kind.get(kind_of(case), []))
    plain = points_of(by_kind.get(replace(kind_of(case), problem="regression", cond=None, residual=None), []))
    for points in (own, plain):
        model = CostModel.fit(points, terms)
        if model and model.reaches(case.samples, case.features) and len(own.values):
            found, beyond = (
                model.predict(case.samples, case.features),
                model.beyond(case.samples, case.features),
            )
            basis = f"extrapolated {units.times(beyond)} past the measured shapes" if beyond > 1 else "interpolated"
            if points is own:
                return found, basis
            at = own.values.argmax()
            ratio = own.values[at] / model.predict(own.samples[at], own.features[at]).value
            low, high = found.low * ratio / _BORROWED_MARGIN, found.high * ratio * _BORROWED_MARGIN
            return Range(found.value * ratio, low, high), f"{basis}, with the growth of the regression problem"
    return None
