from pathlib import Path

from support import TINY

from lsqbench.bench.schedules.progress import no_progress
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.sweeps.sweep import make_sweep
from lsqbench.study import teams
from lsqbench.study.measuring import Study
from lsqbench.study.plan import Cell
from lsqbench.study.published import read_lesson


def small_study(timeout):
    sweep = make_sweep(None, TINY | {"solvers": "inverse", "features": "3,4", "repeats": 3, "timeout": timeout})
    return Study(Plan.of(sweep), [Cell((60, p), ("inverse",)) for p in (3, 4)], quick=True)


def test_a_solver_predicted_to_be_slow_is_skipped_until_a_resume_gives_it_time(monkeypatch):
    monkeypatch.setattr("lsqbench.study.measuring.PUBLISHED", {(60, 3): 1, (60, 4): 1})
    with monkeypatch.context() as patch:
        patch.setattr("lsqbench.bench.sweeps.estimates.call_seconds", lambda _, case, speed=None: 1e8**case.features)
        first = small_study(timeout=5).run(Path("out"), False, no_progress).summary
    assert list(first["status"]) == ["ok", "skipped"] and "predicted to take" in first["note"][1]
    assert list(read_lesson(Path("out"))["features"]) == [3] * 3

    resumed = small_study(timeout=500).run(Path("out"), True, no_progress).summary
    assert list(resumed["status"]) == ["ok", "ok"]
    assert sorted(read_lesson(Path("out"))["features"]) == [3] * 3 + [4] * 3


def test_without_the_peers_it_says_so_and_measures_the_rest(monkeypatch):
    monkeypatch.setattr("lsqbench.solvers.facts.find_spec", lambda name: None)
    assert "The lesson as written and scikit-learn's SGD will not be timed" in small_study(timeout=5).absences()[0]
    run = small_study(timeout=5).run(Path("out"), False, no_progress)
    assert "[peers]" in run.description.lesson_note and list(run.summary["status"]) == ["ok", "ok"]


def test_a_curve_ends_at_three_digits_and_only_the_points_that_are_quoted_get_more_rounds():
    solvers = ("cg[iterations=1..64]", "sgd[epochs=1..2]")
    sweep = make_sweep(None, TINY | {"solvers": solvers, "features": 30, "repeats": None, "max_rounds": 3})
    run = Study(Plan.of(sweep), [Cell((60, 30), solvers)], quick=True).run(Path("out"), False, no_progress)
    points = [each for each in run.results if each.base == "cg"]
    assert [each.digits >= 3 for each in points] == [False] * (len(points) - 1) + [True]
    quoted = {teams.quickest(("cg",), digits, run.results) for digits in teams.DIGITS}
    assert [each.time.rounds for each in points] == [3 if each in quoted else 1 for each in points]
    assert len(quoted) < len(points)
