"""Real runs on sparse problems and on batches."""

import numpy as np
import pytest
from support import TINY_OPTIONS, by_solver, measure

import lsqbench
from lsqbench.bench.sweeps import estimates
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.sweeps.sweep import make_sweep
from lsqbench.bench.workers.program.inputs import Inputs
from lsqbench.problems.scoring import Problem
from lsqbench.solvers.solver import solver_named

SOLVERS = """
import numpy as np
def sparse_only(X, y): return np.linalg.lstsq(X.toarray(), y)
def writes(X, y):
    X.data[0] += 1
    return sparse_only(X, y)
def one_at_a_time(X, y): return np.linalg.lstsq(X, y)
one_at_a_time.prepare = lambda X, y: (X.copy(), y)
def spoils_one(X, y):
    beta = (np.linalg.pinv(X) @ y[..., None])[..., 0]
    beta[17] = 0
    return beta
spoils_one.batched = True
"""


def plan(**options):
    return Plan.of(make_sweep(None, {"threads": 1} | options))


def test_sparse_runs_are_scored_as_dense_ones(write):
    write("mine.py", SOLVERS)
    rows = by_solver(
        measure(problem="one-hot", features=12, ridge=0.5, solvers="auto,lsmr,cg,qr,mine.py:sparse_only,mine.py:writes")
    )
    assert "changed its input X" in rows.pop("writes")["note"]
    assert {(row["status"], row["layout"], row["rank"]) for row in rows.values()} == {("ok", "csr", 13)}
    assert rows.pop("lsmr")["digits"] > 3 and min(row["digits"] for row in rows.values()) > 12


def test_the_worst_problem_of_a_batch_counts(cli, write):
    write("mine.py", SOLVERS)
    solvers = "auto,numpy-normal,qr,mine.py:one_at_a_time,mine.py:spoils_one"
    done = cli("run", *TINY_OPTIONS, "--batch=40", f"--solvers={solvers}", "--out=out")
    rows = by_solver(lsqbench.load("out"))
    assert (rows["spoils_one"]["status"], rows.pop("spoils_one")["note"][:13]) == ("wrong", "in problem 17")
    assert min(row["digits"] for row in rows.values()) > 13 and rows["one_at_a_time"]["prepare_seconds"] > 0
    assert "solves a second" in done.out and np.ptp([row["r2"] for row in rows.values()]) < 1e-12


def test_a_batch_scores_as_the_least_of_its_problems():
    own = plan(problem="scaled", samples=30, features=3, batch=50)
    batch = own.problem(own.cases[0])
    problems = list(map(Problem, batch.X, batch.y, batch.datasets, batch.references))
    answers = np.linalg.solve(batch.X.mT @ batch.X, batch.X.mT @ batch.y[..., None])[..., 0]
    assert batch.worst([answers]).digits == min(p.score(a).digits for p, a in zip(problems, answers, strict=True))
    assert len({each.tobytes() for each in batch.y}) == 50


@pytest.mark.parametrize(
    "options", [{"problem": "sparse", "density": 0.4}, {"batch": 3}, {"layout": "csr", "targets": 2}]
)
def test_new_numbers_have_the_same_solution(options):
    own = plan(samples=40, features=5, **options)
    problem = own.problem(own.cases[0])
    inputs, seen = Inputs(problem.X.copy(), problem.y.copy()), set()
    for change in (inputs.scramble, inputs.step, inputs.step, lambda: inputs.scramble(True, True), inputs.restore):
        change()
        answer = lsqbench.solve(*inputs.arguments)
        assert problem.worst(inputs.original_answers(answer[None], [inputs.flips])).digits > 14
        seen.add(answer.tobytes())
    assert len(seen) >= 3


def test_a_dense_backend_is_skipped_where_its_copy_would_not_fit():
    (case,) = plan(problem="one-hot", samples=1e6, features=1e4).cases
    assert "dense copy" in estimates.obstacle(solver_named("qr"), case, 3e9)
    assert not estimates.obstacle(solver_named("auto"), case, 3e9)


@pytest.mark.parametrize(
    ("options", "cause"), [(["--density=0.1"], "needs --problem sparse"), (["--batch=2", "--layout=csr"], "--layout C")]
)
def test_what_does_not_go_together_is_refused(cli, options, cause):
    assert cause in cli("run", *options).err
