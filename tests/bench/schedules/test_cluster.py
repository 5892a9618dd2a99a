"""A real scheduler and two workers, on loopback only."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import psutil
import pytest
from support import AS_IF_QUIET, GOOD_SOLVER, measure, wait_until

import lsqbench
from lsqbench.bench.host.lock import machine_lock

LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


@contextmanager
def cluster(workers, *options):
    """Its processes start in an empty folder, so they see none of the test's files."""
    folder = Path("cluster")
    folder.mkdir(exist_ok=True)
    (folder / "scheduler.json").unlink(missing_ok=True)
    (folder / "quiet.py").write_text(AS_IF_QUIET)
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file=scheduler.json", *LOOPBACK]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port=0")
        wait_until(lambda: any(file.read_text().rstrip().endswith("}") for file in folder.glob("scheduler.json")))
        for _ in range(workers):
            start("worker", "--no-nanny", "--nthreads=2", "--preload=quiet.py", *options)
        yield json.loads((folder / "scheduler.json").read_text())["address"], processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture
def sweep(write):
    log = Path("calls.log").resolve()
    write("own/helper.py", GOOD_SOLVER)
    write(
        "own/mine.py",
        f"""
        import os, time, helper
        def solve(X, y):
            with open({str(log)!r}, "a") as log:
                print(os.getppid(), os.getpid(), X.shape[1], file=log)
            time.sleep(0.05)
            return helper.solve(X, y)
        """,
    )
    write("t.csv", "a,b,c,d,y\n" + "".join(f"{i},{i * i % 7},{i**3 % 11},{i % 5},{i % 3}\n" for i in range(60)))
    return {
        "solvers": "own/mine.py:solve,inverse",
        "data": "t.csv",
        "target": "y",
        "features": "1,2,3,4",
        "repeats": 2,
    }


def calls():
    return [
        tuple(map(int, line.split())) for file in Path().glob("calls.log") for line in file.read_text().splitlines()
    ]


def outcomes(run):
    return run.summary[["solver", "features", "status", "digits", "rounds", "machine"]].to_numpy().tolist()


def test_a_cluster_that_loses_a_worker_and_shards_both_match_a_local_run(sweep):
    with cluster(workers=2) as (address, processes), ThreadPoolExecutor() as pool:
        running = pool.submit(measure, "clustered", scheduler=address, **sweep)
        wait_until(lambda: calls() or running.done())
        victim = calls()[-1][0]
        assert victim in [process.pid for process in processes[1:]]
        psutil.Process(victim).kill()
        clustered = running.result(timeout=120)
    survivors = [columns for parent, _, columns in calls() if parent != victim]
    assert sum(a != b for a, b in pairwise(survivors)) == 3  # four cases, never interleaved
    assert clustered.measurements.groupby(["solver", "features", "round"]).size().max() <= 3

    for index in (1, 2, 3):
        measure(f"shards/{index}", shard=f"{index}/3", **sweep)
    local = measure("local", **sweep)
    assert outcomes(clustered) == outcomes(local) == outcomes(lsqbench.load("shards"))
    assert set(local.summary["status"]) == {"ok"}
    assert "missing shard 2/3" in lsqbench.load("shards/1,shards/3").gaps[0]


def test_a_lost_scheduler_is_a_message_and_resume_carries_on(sweep):
    file = Path("out/measurements.csv")
    with cluster(workers=1) as (address, processes), ThreadPoolExecutor() as pool:
        running = pool.submit(measure, scheduler=address, **sweep)
        wait_until(lambda: running.done() or (file.exists() and file.read_text().count("\n") > 1))
        processes[0].kill()
        with pytest.raises(lsqbench.InputError, match=r"scheduler was lost.*--resume"):
            running.result(timeout=120)
    assert 0 < len(lsqbench.load("out").summary) < 8
    with cluster(workers=1) as (address, _):
        run = measure(scheduler=address, resume=True, **sweep)
    assert list(run.summary["rounds"]) == [2] * 8 and len(run.measurements) <= 8 * 2 * 3


def test_a_case_beyond_a_workers_memory_is_skipped_and_a_resume_tries_it_again():
    sweep = {"solvers": "cholesky", "samples": "60,3e6", "features": 9}
    with cluster(1, "--memory-limit=600MB") as (address, _):
        first = measure(scheduler=address, **sweep).summary
    assert list(first["status"]) == ["ok", "skipped"] and "of memory" in first["note"][1]
    with cluster(1, "--memory-limit=0") as (address, _):
        again = measure(scheduler=address, resume=True, **sweep).summary
    assert list(again["status"]) == ["ok", "ok"] and again["seconds"][0] == first["seconds"][0]


def test_a_case_that_kills_its_workers_does_not_end_the_run(write, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    kills = "    if X.shape[1] == 2: __import__('psutil').Process().parent().kill()\n    return"
    write("deadly.py", GOOD_SOLVER.replace("    return", kills))
    with cluster(1) as (address, _):
        summary = measure(scheduler=address, solvers="deadly.py:solve", features="1").summary
    assert list(summary["status"]) == ["skipped"] and "died" in summary["note"][0]


@pytest.mark.skipif(os.name != "posix", reason="Windows gives each user a temporary folder")
def test_the_machine_lock_needs_no_right_to_write_its_file(tmp_path):
    with machine_lock(tmp_path):
        Path("lsqbench-machine.lock").chmod(0o444)
    tmp_path.chmod(0o1777)
    user = os.geteuid()
    os.seteuid(user or 65534)  # root may write to anything
    try:
        with machine_lock(Path()), open("lsqbench-machine.lock") as file, pytest.raises(BlockingIOError):  # noqa: PTH123
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    finally:
        os.seteuid(user)
