from pathlib import Path

from support import TINY

from lsqbench.bench.schedules.progress import no_progress
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.sweeps.sweep import make_sweep
from lsqbench.study.measuring import Study
from lsqbench.study.published import read_lesson


def small_study(timeout):
    sweep = make_sweep(None, TINY | {"solvers": "inverse", "features": "3,4", "repeats": 2, "timeout": timeout})
    return Study(Plan.of(sweep), quick=True)


def test_a_solver_predicted_to_be_slow_is_skipped_until_a_resume_gives_it_time(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("lsqbench.bench.sweeps.estimates.call_seconds", lambda _, case, speed=None: 1e8**case.features)
        first = small_study(timeout=5).run(Path("out"), False, no_progress).summary
    assert list(first["status"]) == ["ok", "skipped"] and "predicted to take" in first["note"][1]
    assert list(read_lesson(Path("out"))["features"]) == [3, 3]

    resumed = small_study(timeout=500).run(Path("out"), True, no_progress).summary
    assert list(resumed["status"]) == ["ok", "ok"]
    assert sorted(read_lesson(Path("out"))["features"]) == [3, 3, 4, 4]


def test_without_the_peers_it_says_so_and_measures_the_rest(monkeypatch):
    monkeypatch.setattr("lsqbench.solvers.facts.find_spec", lambda name: None)
    run = small_study(timeout=5).run(Path("out"), False, no_progress)
    assert "[peers]" in run.description.lesson_note and list(run.summary["status"]) == ["ok", "ok"]
