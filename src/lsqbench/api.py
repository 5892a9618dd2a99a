"""`lsqbench.run` and `lsqbench.load`: measuring, saving and reporting, put together."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from lsqbench.bench import cluster
from lsqbench.bench.description import describe
from lsqbench.bench.plan import Plan
from lsqbench.bench.preflight import require_solvers
from lsqbench.bench.runner import Progress, Runner, history_of, no_progress
from lsqbench.bench.shards import parse_shard, shard_of
from lsqbench.bench.sweep import make_sweep
from lsqbench.reports.run_report import write_run_report
from lsqbench.results.loading import load_run
from lsqbench.results.rows import Case
from lsqbench.results.run import Run
from lsqbench.results.store import Destination, open_store

Location = str | PathLike[str]


def run(
    sweep: Location | None = None,
    *,
    out: Location | None = None,
    name: str | None = None,
    resume: bool = False,
    shard: str | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Run:
    """Run a sweep, save it and write its report. The options are those of `lsqbench run`."""
    job = Job.of(Path(sweep) if sweep else None, options, Path(out) if out else None, name, resume, shard, scheduler)
    result = job.measure()
    write_run_report([result], job.destination.reports)
    return result


def load(path: Location) -> Run:
    """Open a saved run, a folder of its shards, or pytest-benchmark JSON."""
    return load_run(Path(path))


@dataclass(frozen=True)
class Job:
    """A checked request for a run. Nothing is written or timed until `measure`."""

    plan: Plan
    destination: Destination
    description: dict[str, Any]
    resume: bool
    scheduler: str | None

    @classmethod
    def of(
        cls,
        file: Path | None,
        options: dict[str, Any],
        out: Path | None,
        name: str | None,
        resume: bool,
        shard: str | None,
        scheduler: str | None,
    ) -> "Job":
        plan = Plan.of(make_sweep(file, options), remote=scheduler is not None)
        description, default_name = describe(plan), plan.sweep.name
        if shard is not None:
            index, total = description["sweep"]["shard"] = parse_shard(shard)
            plan, default_name = shard_of(plan, index, total), f"{default_name}-shard-{index}of{total}"
        if scheduler is not None:  # this machine times nothing; each row describes the one that did
            description["environment"] = {
                "machine": "a cluster",
                "lsqbench": description["environment"].get("lsqbench"),
            }
        return cls(plan, Destination.choose(default_name, name, out, resume), description, resume, scheduler)

    def measure(self, progress: Progress = no_progress) -> Run:
        sweep, folder = self.plan.sweep, self.destination.results
        require_solvers(sweep.solvers, sweep.timeout)
        if self.scheduler is None:
            with open_store(folder, self.description, self.resume) as store:
                Runner(self.plan, store, history_of(store.read().measurements), progress).run()
        else:
            with (
                cluster.connect(self.scheduler) as client,
                open_store(folder, self.description, self.resume) as store,
            ):
                done = {Case.of(row) for row in store.read().summary.to_dict("records")}
                rest = self.plan.only([case for case in self.plan.cases if case not in done])
                cluster.measure_on(client, rest, store, progress)
        return store.read()
