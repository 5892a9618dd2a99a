import inspect
from pathlib import Path

import numpy as np
import pytest
from support import INSTALLED, by_solver, measure

import lsqbench
from lsqbench.solvers.front import function_of
from lsqbench.solvers.solver import solver_named

TUNABLE = """
    import time
    import numpy as np
    def rounded(X, y, places=15):
        return np.linalg.lstsq(X, y)[0].round(places)
    def on_lists(rows, values, *, places=15):
        assert type(rows) is list
        return rounded(np.array(rows), np.array(values), places), "a remark"
    def as_lists(X, y):
        time.sleep(0.05)
        return X.tolist(), y.tolist()
    on_lists.prepare = as_lists
"""


@pytest.mark.parametrize("name", INSTALLED)
def test_a_backend_declares_the_parameters_that_it_takes(name, cli):
    solver = solver_named(name)
    taken = list(inspect.signature(function_of(solver)).parameters)[2:]
    assert taken == list(solver.facts.parameters)
    assert all(each in cli("solvers").out for each in taken)


@pytest.mark.parametrize(
    ("solver", "message"),
    [
        ("sgd[bach=64]", 'did you mean "batch".*It takes: batch, rate, epochs'),
        ("qr[fast=true]", "It takes none"),
        ("sgd[batch=0]", "batch"),
        ("scipy[driver=gels]", "gelsy"),
        ("mine.py:rounded[place=3]", 'no parameter "place"; it takes places'),
    ],
)
def test_a_wrong_parameter_is_refused_before_any_timing(write, solver, message):
    write("mine.py", TUNABLE)
    with pytest.raises(lsqbench.InputError, match=message):
        measure(solvers=["numpy", solver])
    assert not Path("out").exists()


def test_parameters_reach_a_users_solver_and_name_its_rows(write):
    write("mine.py", TUNABLE)
    rows = by_solver(measure(solvers="mine.py:rounded[places=[1,9]],numpy.linalg:lstsq"))
    assert 2 < rows["rounded[places=1]"]["digits"] < 5 < 10 < rows["rounded[places=9]"]["digits"] < 13
    assert rows["lstsq"]["digits"] > 13


def test_prepare_is_outside_the_timer_and_has_its_own_column(write):
    write("mine.py", TUNABLE)
    rows = by_solver(measure(solvers="mine.py:on_lists[places=9],numpy"))
    row = rows["on_lists[places=9]"]
    assert row["seconds"] < 0.05 <= row["prepare_seconds"] and row["digits"] > 10
    assert np.isnan(rows["numpy"]["prepare_seconds"])
    assert lsqbench.solve([[1], [2]], [2, 4], "mine.py:on_lists[places=3]") == [2]


@pytest.mark.parametrize(
    "solver", ["cg[iterations={}]", "lsqr[iterations={}]", "lsmr[iterations={}]", "sgd[epochs={}]"]
)
def test_a_fixed_effort_returns_what_it_has(solver):
    random = np.random.default_rng(0)
    X, y = random.standard_normal((400, 30)), random.standard_normal(400)
    early, late = (
        np.abs(lsqbench.solve(X, y, solver.format(each)) - np.linalg.lstsq(X, y)[0]).max() for each in (1, 64)
    )
    assert late < early / 3


def test_a_curve_ends_where_its_digits_stop_rising_and_the_report_times_each_milestone(cli):
    done = cli(
        "run", "--solvers=cg[iterations=1..4096],numpy", "--samples=200", "--features=20", "--repeats=1", "--out=o"
    )
    curve = lsqbench.load("o").summary.query("solver != 'numpy'")
    assert list(curve["solver"][:5]) == [f"cg[iterations={each}]" for each in (1, 2, 4, 8, 16)]
    assert len(curve) < 9 and curve["digits"].iloc[0] < 2 and curve["digits"].iloc[-1] > 13
    (line,) = [each for each in done.out.splitlines() if "cg[iterations=…]" in each]
    for digits in (2, 6, 12):
        assert any(f"({name[14:-1]})" in line for name in curve[curve["digits"] >= digits]["solver"])
