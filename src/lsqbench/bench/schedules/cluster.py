"""Measuring on a dask.distributed cluster: one task a case, through the same runner as a local run."""

import logging
import math
import os
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import psutil

from lsqbench.bench.host.lock import machine_lock
from lsqbench.bench.host.machine import usable_memory
from lsqbench.bench.schedules.rounds import History, Progress, Record, Runner, Sink, blank_measurement
from lsqbench.bench.sweeps.estimates import case_seconds
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.workers.process import Site
from lsqbench.bench.workers.workspace import Workspace
from lsqbench.records.case import Case
from lsqbench.records.dataset import Dataset
from lsqbench.records.errors import InputError
from lsqbench.records.measurement import Measurement, Status
from lsqbench.records.privacy import without_paths
from lsqbench.solvers.registry import BACKENDS, address_of
from lsqbench.solvers.sources import is_installed, source_digest, source_of

_CONNECT_SECONDS = 10
_WORKERLESS_SECONDS = 120
_SAFE_SHARE = 0.75  # of a worker's memory limit
_RESUME = "Finished cases are saved; --resume carries on."


class _OtherVersion(Exception):
    pass


@dataclass
class _Collected:
    measurements: list[Measurement] = field(default_factory=list)
    pools: list[dict[str, Any]] = field(default_factory=list)
    taken: int = 0
    disturbed: int = 0

    def add(self, measurements: list[Measurement]) -> None:
        self.measurements += measurements

    def add_pools(self, pools: list[dict[str, Any]]) -> None:
        self.pools += [pool for pool in pools if pool not in self.pools]

    def add_samples(self, taken: int, disturbed: int) -> None:
        self.taken, self.disturbed = self.taken + taken, self.disturbed + disturbed


@dataclass(frozen=True)
class _SolverFiles:
    """A user's solver with the files that it imports from beside it."""

    solver: str
    files: dict[str, bytes]
    entry: str | None  # its own file, where it is named by path

    @classmethod
    def of(cls, solver: str, located: str) -> "_SolverFiles":
        (root, files), address = source_of(located), address_of(located)
        entry = Path(address.location).resolve().relative_to(root).as_posix() if address.is_file else None
        sent = [] if is_installed(root) and not entry else files
        return cls(solver, {file.relative_to(root).as_posix(): file.read_bytes() for file in sent}, entry)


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


def measure_on(client: Any, plan: Plan, sink: Sink, history: History, progress: Progress) -> None:
    """A case's rows arrive together or not at all, so Dask can rerun a lost worker's case anywhere."""
    sweep = plan.sweep
    plan = plan.only([case for case in plan.cases if any(history[s, case].rounds_left(sweep) for s in sweep.solvers)])
    sources = [_SolverFiles.of(solver, sweep.located(solver)) for solver in sweep.solvers if solver not in BACKENDS]
    backends, costs = source_digest("auto"), {case: case_seconds(plan, case) for case in plan.cases}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # As a task, not scattered: the scheduler can then send the data again when a worker is lost.
        data = {name: client.submit(_unchanged, each, pure=False) for name, each in plan.datasets.items()}
    pending = {
        case: client.submit(
            _measure_case, Plan(sweep, [case]), [history[solver, case] for solver in sweep.solvers],
            data.get(case.problem), sources, backends, pure=False, priority=costs[case],
        )
        for case in plan.cases
    }  # fmt: skip
    last_worker_seen, seen = time.monotonic(), None
    lost: dict[Case, str] = {}
    while pending:
        for case in [case for case, future in pending.items() if future.status == "finished"]:
            with suppress(TimeoutError):  # its worker died just now, and the case will run again
                collected = _ask(client, pending[case].result, timeout=_CONNECT_SECONDS)
                sink.add(collected.measurements)
                sink.add_pools(collected.pools)
                sink.add_samples(collected.taken, collected.disturbed)
                seen = next(iter(collected.measurements), seen)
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
    where: dict[str, Any] = {"machine": seen.machine, "software": seen.software} if seen else {}
    for case, cause in lost.items():
        blanks = [blank_measurement(plan, solver, case, 0) for solver in sweep.solvers]
        sink.add([replace(each, status=Status.SKIPPED, note=cause, **where) for each in blanks])


def _cause(error: BaseException) -> str:
    """Why a case was lost. Only a fault that every case would meet ends the run."""
    from distributed import KilledWorker

    if isinstance(error, _OtherVersion):
        raise InputError(f"a worker has another version of lsqbench; install the same one everywhere. {_RESUME}")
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


def _measure_case(
    plan: Plan, records: list[Record], dataset: Dataset | None, sources: list[_SolverFiles], backends: str
) -> _Collected:
    if source_digest("auto") != backends:
        raise _OtherVersion
    # Dask sets this for its own sake; inherited, it would slow solvers that allocate.
    os.environ.pop("MALLOC_TRIM_THRESHOLD_", None)
    collected = _Collected()
    history = defaultdict(Record, {(s, plan.cases[0]): r for s, r in zip(plan.sweep.solvers, records, strict=True)})
    with machine_lock(), Workspace() as workspace:
        sweep = replace(plan.sweep, max_memory=int(min(plan.sweep.max_memory or usable_memory(), _room_in_worker())))
        plan = replace(plan, sweep=sweep, datasets={dataset.name: dataset} if dataset else {})
        Runner(plan, collected, history, site=_unpack(sources, workspace)).run()
    return collected


def _room_in_worker() -> float:
    """Dask pauses, and then kills, a worker that nears its memory limit."""
    from distributed import get_worker

    limit = get_worker().memory_manager.memory_limit
    return max(1, _SAFE_SHARE * limit - psutil.Process().memory_info().rss) if limit else math.inf


def _unpack(sources: list[_SolverFiles], workspace: Workspace) -> Site:
    roots, entries = [], {}
    for source in sources:
        root = workspace.new_path()
        for name, content in source.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        if source.entry:
            entries[source.solver] = root / source.entry
        else:
            roots.append(root)
    return Site(workspace.scratch, tuple(roots), files=entries)
