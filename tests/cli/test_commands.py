import subprocess
import sys
from pathlib import Path

import pytest
from support import GOOD_SOLVER, INSTALLED, TINY_OPTIONS, by_solver, grid, measure, saved

from lsqbench.solvers.registry import BACKENDS, facts_of

HEAVY = "[name for name in ('numba', 'scipy', 'pandas', 'matplotlib') if name in sys.modules]"


def test_help_imports_nothing_heavy():
    code = f"import atexit, sys; atexit.register(lambda: print({HEAVY})); import lsqbench.__main__"
    out = subprocess.run([sys.executable, "-c", code, "--help"], capture_output=True, check=True).stdout
    assert b"recommend" in out and out.split()[-1] == b"[]"


def test_every_backend_runs_in_a_worker_that_has_no_pandas_or_matplotlib(write):
    loads = "".join(f"import {module}\n" for name, module in BACKENDS.items() if not facts_of(name).requires)
    write("spy.py", f"{loads}import sys\nassert {HEAVY} == ['numba', 'scipy']\n{GOOD_SOLVER}")
    rows = by_solver(measure(solvers=[*INSTALLED, "spy.py:solve"], features=1))
    assert {row["status"] for row in rows.values()} == {"ok"} and len(rows) == len(INSTALLED) + 1
    assert "Cholesky" in rows["auto"]["note"]


def test_run_saves_results_and_report(cli):
    done = cli("run", *TINY_OPTIONS, "--solvers=numpy,closed-form", "--strict")
    assert done.code == 0 and "Fastest with at least 6 digits: numpy" in done.out and "one feature" in done.out
    assert {"measurements.csv", "summary.csv", "run.json"} <= {each.name for each in Path("results/sweep").iterdir()}
    assert Path("reports/sweep/report.html").exists()


def test_exit_codes_of_run(cli, write):
    write("bad.py", "def solve(X, y): 1 / 0\n")
    both = ["run", *TINY_OPTIONS, "--solvers=numpy,bad.py:solve"]
    assert (cli(*both).code, cli(*both, "--strict").code, cli(*both, "--solvers=bad.py:solve").code) == (
        0,
        1,
        3,
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "--sample=5"], "--samples"),
        (["run", "missing.toml"], "missing.toml"),
        (["run", "--shard=4/3"], "I/N"),
        (["run", "--resume"], "no run to resume"),
        (["run", "--data=nowhere.csv", "--target=y"], "no such file"),
        (["report", "."], "not a saved run"),
        (["gate"], "--base"),
        (["gate", "--base=nothing"], "no git checkout"),
        (["export", ".", "--format=csv"], "pytest-benchmark"),
    ],
)
def test_bad_calls_exit_2_with_the_cause(cli, arguments, words):
    done = cli(*arguments)
    assert done.code == 2 and words in done.err and not list(Path().iterdir())


def test_a_bug_exits_70_without_a_traceback(cli, monkeypatch):
    monkeypatch.setattr("lsqbench.solvers.registry.plugins", lambda: 1 / 0)
    done = cli("solvers")
    assert done.code == 70 and "ZeroDivisionError" in done.err and "Traceback" not in done.err


def test_solvers_lists_every_backend_and_parameter(cli):
    assert {*BACKENDS, "epochs", "driver", "cutoff"} <= set(cli("solvers").out.split())


def test_a_dry_run_measures_and_writes_nothing(cli):
    done = cli("run", "--dry-run", "--samples=1e4,1e12", "--features=1000", "--solvers=qr")
    assert done.code == 0 and "2 cases × 1 solver" in done.out and not list(Path().iterdir())


def test_recommend_says_when_it_extrapolates(cli):
    run = saved("a", grid("qr", lambda n, p: 1e-9 * n * p * p, condition=2.0))
    done = cli("recommend", run, "--samples=1e6", "--features=100")
    assert done.code == 0 and "Use qr" in done.out and "extrapolated" in done.out and "regression problems" in done.out
    assert cli("recommend", run, "--samples=1e6", "--features=100", "--min-digits=15").code == 3
