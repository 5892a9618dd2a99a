"""The pytest-benchmark suite: tox -e bench. Each benchmark also asserts its accuracy."""

import pytest

import lsqbench

PLAIN = {"samples": 10_000, "features": [1, 100]}
DIRECT = "auto,cholesky,qr,svd,closed-form,cg,inverse,pinv,pinv-normal,numpy,scipy,sklearn,statsmodels"
BENCHMARKS = [
    *lsqbench.benchmarks(solvers=DIRECT, **PLAIN),
    *lsqbench.benchmarks(solvers="sgd", min_digits=3, **PLAIN),
    *lsqbench.benchmarks(solvers="auto,qr,svd", problem="conditioned", samples=2000, features=50, cond=1e6),
    *lsqbench.benchmarks(solvers="auto,svd", problem="rank-deficient", samples=2000, features=50),
]


@pytest.mark.parametrize("each", BENCHMARKS, ids=str)
def test_solver(benchmark, each):
    each.run(benchmark)
