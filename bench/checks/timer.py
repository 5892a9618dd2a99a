"""Does `seconds` agree with a bare timing loop? python bench/checks/timer.py"""

import subprocess
import sys
import tempfile
from statistics import median

import lsqbench

SHAPES = [(200, 5), (2000, 20), (10_000, 100), (10_000, 1000), (20_000, 2400)]
BARE_LOOP = """
import sys, time, numpy as np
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

for samples, features in SHAPES:
    command = [sys.executable, "-c", BARE_LOOP, str(samples), str(features)]
    bare = [float(subprocess.check_output(command)) for _ in range(3)]
    with tempfile.TemporaryDirectory() as out:
        run = lsqbench.run(solvers="cholesky", samples=samples, features=features, out=out)
    bare += [float(subprocess.check_output(command)) for _ in range(3)]
    seconds = run.summary["seconds"][0]
    print(
        f"{samples} × {features}: lsqbench {seconds:.3g} s, bare loop {min(bare):.3g} to {max(bare):.3g} s, "
        f"ratio to its median {seconds / median(bare):.2f}"
    )
