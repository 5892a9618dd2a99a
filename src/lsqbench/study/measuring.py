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
from lsqbench.bench.schedules.rounds import Rounds, races_of
from lsqbench.bench.sweeps import estimates
from lsqbench.bench.sweeps.description import describe
from lsqbench.bench.sweeps.forecast import forecast
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.sweeps.sweep import Sweep, make_sweep
from lsqbench.bench.workers.workspace import Workspace
from lsqbench.records.case import Case
from lsqbench.records.units import wait
from lsqbench.results.csv_files import append_rows, drop_torn_line
from lsqbench.results.run import Run
from lsqbench.results.store import Store, open_store
from lsqbench.solvers.registry import facts_of
from lsqbench.solvers.solver import solver_named
from lsqbench.study.published import LESSON_COLUMNS, LESSON_FILE, PUBLISHED, read_lesson

SOLVERS = ("inverse", "pinv", "pinv-normal", "qr", "svd", "cholesky", "sgd", "cg", "auto")
DEFAULT_TIMEOUT = 150.0
_LESSON_ROUNDS = 3


def study_sweep(quick: bool, timeout: str | float | None = None, max_memory: str | None = None) -> Sweep:
    features = sorted({features for _, features in PUBLISHED})[: 2 if quick else 3]
    samples = sorted({samples for samples, _ in PUBLISHED})
    built_in = {
        "name": "study-quick" if quick else "study",
        "solvers": SOLVERS,
        **({"repeats": 2, "patience": 0.7} if quick else {"max_rounds": 6}),
        "timeout": DEFAULT_TIMEOUT,
        "grid": [{"samples": tuple(samples), "features": (each,)} for each in features],  # cheap cells first
    }
    return make_sweep(None, {"timeout": timeout, "max_memory": max_memory}, built_in)


@dataclass(frozen=True)
class Study:
    plan: Plan
    quick: bool
    speed: estimates.Speed = field(default_factory=estimates.Speed.measure)

    def expected(self) -> tuple[float, float]:
        """Seconds, and bytes at the peak."""
        solvers = forecast(self.plan, self.speed, skip_slow=True)
        timed = [each.case for each in solvers.cases if "inverse" not in each.skipped]
        lesson = sum(estimates.call_seconds(solver_named("inverse"), case, self.speed) for case in timed)
        return solvers.seconds + 1.5 * lesson, solvers.peak_bytes

    def run(self, folder: Path, resume: bool, progress: Progress) -> Run:
        description = describe(self.plan, study="quick" if self.quick else "full")
        del description.sweep["timeout"]  # a resume may raise it, to measure what was skipped
        with open_store(folder, description, resume) as store, Workspace() as workspace:
            store.description.timeout = self.plan.sweep.timeout
            races = races_of(self.plan, [Environment()], store.read().records)
            engine = Engine(self.plan, workspace)
            Rounds(engine, races, store.add, lambda done, now: progress(0.85 * done, now), self._screen).run()
            store.description.lesson_note = facts_of("sklearn").missing or self._time_lesson(store, progress)
        return store.read()

    def _screen(self, contender: Contender, case: Case, races: Mapping[Case, Race]) -> str:
        """The estimate, corrected by how the solver did on the largest case that it has finished."""
        done = {each: seconds for each, race in races.items() if (seconds := race.records[contender].call_seconds)}
        if not done:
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
        rounds = {(case.samples, case.features): min(_LESSON_ROUNDS, time.rounds) for case, time in solves}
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
