"""Does `seconds` agree with a bare timing loop? python bench/checks/timer.py

First a whole run against bare loops in fresh processes. Those differ by 20% among themselves, so then the
worker's own loop, which rewrites the problem between calls, takes turns with a bare one in this process.
"""

import subprocess
import sys
import tempfile
import timeit
from statistics import median

import numpy as np

import lsqbench
from lsqbench.bench.workers.program.calls import Calls
from lsqbench.bench.workers.program.inputs import Inputs
from lsqbench.solvers import loading
from lsqbench.solvers.cholesky import solve

SHAPES = [(200, 5), (2000, 20), (10_000, 100), (10_000, 1000), (20_000, 2400)]
BARE_LOOP = """
import sys, time, numpy as np
from lsqbench.solvers import loading
from lsqbench.solvers.cholesky import solve
X = np.random.default_rng(0).standard_normal((int(sys.argv[1]), int(sys.argv[2]) + 1))
y, calls = X.sum(axis=1), 0
solve(X, y)
start = time.perf_counter()
while time.perf_counter() - start < 0.3:
    solve(X, y)
    calls += 1
print((time.perf_counter() - start) / calls)
"""


def in_turns(samples, features, seconds):
    X = np.random.default_rng(0).standard_normal((samples, features + 1))
    calls, loops, ratios = Calls(solve, Inputs(X, X.sum(axis=1)), loading), int(0.02 / seconds) + 1, []
    for _ in range(min(50, int(5 / seconds))):
        calls.renew()
        ratios.append(calls.loop(loops) * loops / timeit.timeit(lambda: solve(*calls.inputs.arguments), number=loops))
    return median(ratios)


for samples, features in SHAPES:
    command = [sys.executable, "-c", BARE_LOOP, str(samples), str(features)]
    bare = [float(subprocess.check_output(command)) for _ in range(3)]
    with tempfile.TemporaryDirectory() as out:
        run = lsqbench.run(solvers="cholesky", samples=samples, features=features, out=out)
    bare += [float(subprocess.check_output(command)) for _ in range(3)]
    seconds = run.summary["seconds"][0]
    print(
        f"{samples} × {features}: lsqbench {seconds:.3g} s, bare loop {min(bare):.3g} to {max(bare):.3g} s; "
        f"ratio in turns {in_turns(samples, features, seconds):.2f}"
    )
