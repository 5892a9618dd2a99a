import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from support import AS_IF_QUIET, CASE, PROJECT, saved, timed

import lsqbench
from lsqbench.records.measurement import Status
from lsqbench.records.run import Description
from lsqbench.results.destination import Destination
from lsqbench.results.store import open_store

FIRST_FORMAT = PROJECT / "tests" / "fixtures" / "format-1" / "plain"


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("run.json", '"format_version": 1', '"format_version": 3', "newer lsqbench"),
        ("run.json", "{", "", "run.json is damaged"),
        ("run.json", '"sweep": {', '"sweep": 5, "rest": {', "run.json is damaged"),
        ("measurements.csv", ",ok,", ",fine,", r'line \d+ has "fine" for status'),
        ("measurements.csv", ",200,", ",2oo,", r'line \d+ has "2oo" for samples'),
        ("measurements.csv", "digits,", "digitz,", "no column digits"),
        ("measurements.csv", ",ok,", ",ok,,,,", "damaged"),
    ],
)
def test_newer_and_damaged_runs_get_a_message(file, old, new, message):
    path = Path(shutil.copytree(FIRST_FORMAT, "run"), file)
    path.write_text(path.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
    with pytest.raises(lsqbench.InputError, match=message):
        lsqbench.load("run")


def test_a_run_that_has_lost_rows_says_so():
    file = saved("run", timed("qr", [1, 2, 3])) / "measurements.csv"
    file.write_bytes(file.read_bytes()[:-9])
    assert "saved with 3 measurements, and now has 2" in lsqbench.load("run").gaps[0]


def test_text_stays_text_in_a_spreadsheet_and_comes_back_unchanged():
    names = ["=1+1", "-x", "@a", "'quoted", "NA", "007", 'a,"b"', "é"]
    folder = saved("run", *(timed(name, [1], replace(CASE, problem=name), note=name) for name in names))
    for file in ("measurements.csv", "summary.csv"):
        cells = [cell for row in csv.reader((folder / file).read_text(encoding="utf-8").splitlines()) for cell in row]
        assert not [cell for cell in cells if cell[:1] in tuple("=+-@")]
    summary = lsqbench.load(folder).summary
    assert set(summary["solver"]) == set(summary["problem"]) == set(summary["note"]) == set(names)


def test_runs_are_numbered_rather_than_overwritten():
    for _ in range(2):
        saved(Destination.choose("quick", None, None).results)
    assert Destination.choose("quick", None, None).reports == Path("reports/quick-3")
    assert Destination.choose("quick", None, None, resume=True).results == Path("results/quick-2")


def test_two_runs_that_chose_one_number_each_get_their_own():
    first, second = (Destination.choose("quick", None, None) for _ in range(2))
    with first.claimed() as one, second.claimed() as other:
        assert (one.results.name, other.results.name, other.reports.name) == ("quick", "quick-2", "quick-2")
    assert not list(Path().iterdir())


def test_two_writers_cannot_share_a_run():
    with open_store(Path("run"), Description()), pytest.raises(lsqbench.InputError, match="another lsqbench"):
        open_store(Path("run"), Description(), resume=True).__enter__()


def test_pytest_benchmark_loads_an_export_which_holds_no_wrong_answer(cli):
    folder = saved("run", timed("right", [1, 2, 3]), timed("cheat", [0.1], status=Status.WRONG))
    Path("run.json").write_text(cli("export", folder, "--format", "pytest-benchmark").out)
    command = [sys.executable, "-m", "pytest_benchmark", "compare", "run.json"]
    table = subprocess.run(command, capture_output=True, check=True).stdout
    assert b"right[" in table and b"cheat" not in table
    back = lsqbench.load("run.json").summary.iloc[0]
    assert (back["solver"], back["seconds"], back["rounds"], back["digits"]) == ("right", 2, 3, 14)


def test_a_users_pytest_benchmark_suite_is_checked_reported_and_compared(cli, write):
    write(
        "test_mine.py",
        """
        import lsqbench, pytest
        EACH = lsqbench.benchmarks(solvers="qr,closed-form", samples=50, features=3)

        @pytest.mark.parametrize("each", EACH, ids=str)
        def test_solver(benchmark, each):
            each.run(benchmark)

        def test_cheat(benchmark):
            EACH[0].run(benchmark, lambda X, y: X[0])

        def test_unrelated(benchmark):
            benchmark(sum, [1, 2])

        def test_keeps(benchmark, kept=[]):
            def keeps(X, y):
                kept.append(kept[0] if kept else lsqbench.solve(X, y, "numpy"))
                return kept[0]
            EACH[0].run(benchmark, keeps)

        @pytest.mark.parametrize("solver", ["numpy", "svd"])
        def test_namesakes(benchmark, solver):
            def solve(X, y):
                return lsqbench.solve(X, y, solver)
            EACH[0].run(benchmark, solve)
        """,
    )
    write("conftest.py", AS_IF_QUIET)
    command = [sys.executable, "-m", "pytest", "--benchmark-json=a.json", "--benchmark-max-time=0.01"]
    assert b"2 failed, 4 passed, 1 skipped" in subprocess.run(command, capture_output=True).stdout
    summary = lsqbench.load("a.json").summary.set_index("solver")
    assert summary["digits"]["qr"] > 12 and summary["status"]["<lambda>"] == "wrong"
    assert summary["status"]["keeps"] == "wrong" and summary.index.str.startswith("solve (").sum() == 2
    assert cli("report", "a.json").code == 0
    for factor, code in ((1.05, 0), (4, 1)):
        content = json.loads(Path("a.json").read_text())
        for entry in content["benchmarks"]:
            entry["stats"]["median"] *= factor if entry["name"] == "test_unrelated" else 0.97
        assert cli("compare", "a.json", write("b.json", json.dumps(content))).code == code
