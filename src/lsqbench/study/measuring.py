"""The timing study: the lesson's grid, with the lesson as written beside every backend."""

import json
import os
import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lsqbench.bench.engine.engine import Engine
from lsqbench.bench.environments.environment import Contender, Environment, thread_limits
from lsqbench.bench.schedules.progress import Progress
from lsqbench.bench.schedules.race import Race
from lsqbench.bench.schedules.rounds import Rounds
from lsqbench.bench.sweeps import estimates
from lsqbench.bench.sweeps.description import describe
from lsqbench.bench.sweeps.forecast import forecast
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.workers.workspace import Workspace
from lsqbench.records.case import Case
from lsqbench.records.grouping import grouped
from lsqbench.records.measurement import Measurement
from lsqbench.records.units import wait
from lsqbench.results.csv_files import append_rows, drop_torn_line
from lsqbench.results.run import Run
from lsqbench.results.store import Store, open_store
from lsqbench.solvers.registry import facts_of
from lsqbench.solvers.solver import solver_named, solvers_named
from lsqbench.study.plan import Cell
from lsqbench.study.published import LESSON_COLUMNS, LESSON_FILE, PUBLISHED, read_lesson
from lsqbench.study.race import StudyRace
from lsqbench.study.teams import LEAST_ROUNDS

_LESSON_ROUNDS = 3


@dataclass(frozen=True)
class Study:
    plan: Plan
    cells: list[Cell]
    quick: bool
    speed: estimates.Speed = field(default_factory=estimates.Speed.measure)

    def absences(self) -> list[str]:
        """What cannot be timed with the packages at hand."""
        needs = {"The lesson as written and scikit-learn's SGD": "sklearn", "The rival aocl": "aocl"}
        return [f"{what} will not be timed: {why}." for what, name in needs.items() if (why := facts_of(name).missing)]

    def expected(self) -> tuple[float, float]:
        """Seconds, and bytes at the peak."""
        seconds, peak = estimates.start_seconds(self.plan), 0.0
        for case, race in self._races([]).items():
            solvers = tuple(each.solver for each in race.records)
            (plain,) = forecast(
                self.plan.only([case]).with_solvers(tuple(s for s in solvers if not s.curve)),
                self.speed,
                skip_slow=True,
            ).cases
            # Every point of a curve once; inverse in its further rounds, and as written.
            further = [each for each in solvers if each.curve and not each.facts.missing]
            further += (
                [solver_named("inverse")]
                * (LEAST_ROUNDS if case.samples > case.features else 1)
                * ("inverse" not in plain.skipped)
            )
            seconds += plain.seconds + sum(estimates.call_seconds(each, case, self.speed) for each in further)
            peak = max(peak, plain.peak_bytes)
        return seconds, peak

    def _races(self, saved: list[Measurement]) -> dict[Case, Race]:
        here, by_case = Environment(), grouped(saved, lambda each: each.case)
        contenders = ([Contender(solver, here) for solver in solvers_named(cell.solvers)] for cell in self.cells)
        return {
            case: StudyRace(self.plan.sweep, case, own, by_case.get(case, []))
            for case, own in zip(self.plan.cases, contenders, strict=True)
        }

    def run(self, folder: Path, resume: bool, progress: Progress) -> Run:
        description = describe(self.plan, study="quick" if self.quick else "full")
        del description.sweep["timeout"]  # a resume may raise it, to measure what was skipped
        with open_store(folder, description, resume) as store, Workspace() as workspace:
            store.description.timeout = self.plan.sweep.timeout
            engine, races = Engine(self.plan, workspace), self._races(store.read().records)
            Rounds(engine, races, store.add, lambda done, now: progress(0.85 * done, now), self._screen).run()
            store.description.lesson_note = facts_of("sklearn").missing or self._time_lesson(store, progress)
        return store.read()

    def _screen(self, contender: Contender, case: Case, races: Mapping[Case, Race]) -> str:
        """The estimate, corrected by how the solver did on the largest case that it has finished."""
        records = {each: race.records[contender] for each, race in races.items() if contender in race.records}
        done = {each: record.call_seconds for each, record in records.items() if record.call_seconds}
        if not done or contender.solver.curve:
            return ""
        known = max(done, key=lambda each: (each.features, each.samples))
        now, then = (estimates.call_seconds(contender.solver, each, self.speed) for each in (case, known))
        predicted, limit = done[known] * now / then, self.plan.sweep.timeout
        return f"predicted to take {wait(predicted)}, past the limit of {wait(limit)}" if predicted > limit else ""

    def _time_lesson(self, store: Store, progress: Progress) -> str:
        """Returns what went wrong, or nothing."""
        file = store.folder / LESSON_FILE
        file.touch()
        drop_torn_line(file)
        saved = read_lesson(store.folder)
        done = Counter(zip(saved["samples"], saved["features"], strict=True))
        solves = [(each.case, each.time) for each in store.read().results if each.solver == "inverse" and each.time]
        rounds = {
            (case.samples, case.features): min(_LESSON_ROUNDS, self.plan.sweep.rounds_for(time.seconds))
            for case, time in solves
            if (case.samples, case.features) in PUBLISHED
        }
        command = [sys.executable, "-P", str(Path(__file__).with_name("lesson.py"))]
        note = ""
        with Workspace() as workspace:
            for round_ in range(_LESSON_ROUNDS):
                due = [f"{n},{p}" for (n, p), wanted in rounds.items() if done[n, p] <= round_ < wanted]
                if due:
                    progress(0.85 + 0.15 * round_ / _LESSON_ROUNDS, "the lesson as written")
                    process = workspace.start(command + due, env=os.environ | thread_limits(self.plan.cases[0].threads))
                    assert process.stdout
                    with process.stdout as lines:
                        for line in lines:
                            if (row := json.loads(line))["clean"]:
                                append_rows(file, LESSON_COLUMNS, [[row[name] for name in LESSON_COLUMNS]])
                            else:
                                note = "other work took the cores."
                    if code := process.wait():
                        return f"its process ended with code {code}"
        return note
