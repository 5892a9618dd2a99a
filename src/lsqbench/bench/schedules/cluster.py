"""A sweep on a dask.distributed cluster: one task a case."""

import logging
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from lsqbench.bench.environments.environment import Environment
from lsqbench.bench.schedules.cluster_task import OtherVersion, SolverFiles, measure_case
from lsqbench.bench.schedules.progress import Progress, Sink
from lsqbench.bench.schedules.rounds import races_of
from lsqbench.bench.sweeps.estimates import case_seconds
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.records.case import Case
from lsqbench.records.dataset import Dataset
from lsqbench.records.errors import InputError
from lsqbench.records.grouping import grouped
from lsqbench.records.measurement import Measurement, Status, Trial
from lsqbench.records.privacy import without_paths
from lsqbench.solvers.sources import backends_digest

_CONNECT_SECONDS = 10
_WORKERLESS_SECONDS = 120
_RESUME = "Finished cases are saved; --resume carries on."


@contextmanager
def connect(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask: in the lsqbench folder, run pip install ".[cluster]"') from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its tracebacks become messages here
    try:
        client = Client(address.strip() or "?", timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({str(error).splitlines()[0]}).") from None
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close(timeout=_CONNECT_SECONDS)


def measure_on(client: Any, plan: Plan, saved: list[Measurement], sink: Sink, progress: Progress) -> None:
    """A case's rows arrive together or not at all, so Dask can rerun a lost worker's case anywhere."""
    races = races_of(plan, [Environment(each.name) for each in plan.sweep.env] or [Environment()], saved)
    plan = plan.only([case for case, race in races.items() if not race.is_finished()])
    costs = {case: case_seconds(plan, case) for case in plan.cases}
    pending = _submit(client, plan, saved, costs)
    last_worker_seen, seen = time.monotonic(), next(iter(saved), None)
    lost: dict[Case, str] = {}
    while pending:
        for case in [case for case, future in pending.items() if future.status == "finished"]:
            with suppress(TimeoutError):  # its worker died just now, and the case will run again
                for trial in _ask(client, pending[case].result, timeout=_CONNECT_SECONDS):
                    sink(trial)
                    seen = trial.measurements[0]
                del pending[case]
        for case in [case for case, future in pending.items() if future.status == "error"]:
            lost[case] = _cause(_ask(client, pending.pop(case).exception))
        if workers := len(_ask(client, client.nthreads)) if pending else 1:
            last_worker_seen = time.monotonic()
        elif time.monotonic() - last_worker_seen > _WORKERLESS_SECONDS:
            raise InputError(f"the cluster has had no workers for {_WORKERLESS_SECONDS} s. {_RESUME}")
        if any(future.cancelled() for future in pending.values()):
            raise _lost()
        left = sum(costs[case] for case in pending) / sum(costs.values())
        progress(1 - left, f"cases left: {len(pending)}, workers: {workers}")
        time.sleep(0.5 if pending else 0)
    where = (seen.machine, seen.software.partition(";")[0]) if seen else ("", "")  # or they would be a source apart
    for case, cause in lost.items():
        skip: dict[str, Any] = {"status": Status.SKIPPED, "note": cause}
        names = [(each.solver.name, each.environment.name) for each in races[case].records]
        sink(Trial([Measurement(solver, case, *where, environment=name, **skip) for solver, name in names]))


def _submit(client: Any, plan: Plan, saved: list[Measurement], costs: dict[Case, float]) -> dict[Case, Any]:
    sources = [SolverFiles.of(solver) for solver in {each.location: each for each in plan.sweep.solvers}.values()]
    by_case = grouped(saved, lambda each: each.case)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # As a task, not scattered: the scheduler can then send the data again when a worker is lost.
        data = {name: client.submit(_unchanged, each, pure=False) for name, each in plan.datasets.items()}
    return {
        case: client.submit(
            measure_case, Plan(plan.sweep, [case]), by_case.get(case, []), data.get(case.problem), sources,
            backends_digest(), pure=False, priority=costs[case],
        )
        for case in plan.cases
    }  # fmt: skip


def _cause(error: BaseException) -> str:
    """Why a case was lost. Only a fault that every case would meet ends the run."""
    from distributed import KilledWorker

    if isinstance(error, OtherVersion):
        raise InputError(f"a worker has another version of lsqbench; install the same one everywhere. {_RESUME}")
    if isinstance(error, InputError):  # such as an environment that is not there
        raise InputError(f"on a worker of the cluster, {error} {_RESUME}")
    if isinstance(error, KilledWorker):  # its own message holds the worker's address
        return "each Dask worker that tried this case died, as when memory runs out"
    return without_paths(f"the cluster could not measure it: {type(error).__name__}: {error}", Path.cwd())


def _lost() -> InputError:
    return InputError(f"the connection to the Dask scheduler was lost. {_RESUME}")


def _ask(client: Any, request: Any, **arguments: Any) -> Any:
    if client.status != "running":
        raise _lost()
    try:
        return request(**arguments)
    except Exception as error:  # Dask reports a lost scheduler under many types
        if isinstance(error, TimeoutError) and "timeout" in arguments:
            raise
        raise _lost() from error


def _unchanged(dataset: Dataset) -> Dataset:
    return dataset
