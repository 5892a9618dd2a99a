"""Whether `history` names the right commits among 200: python bench/checks/history_rates.py EXPERIMENT TRIALS

Each trial makes a repository with its changes at new, seeded places. Every commit edits a file, and the solver
is gated on two shapes. `steps` has a slowdown of 15%, a loss of digits, and a slowdown that is mended 20 commits
later; `creep` has ten slowdowns of 2%; `steady` has none.
"""

import csv
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMMITS, BLOCKS = 200, 100
SOLVER = """import numpy as np

def solve(X, y):
    size, gram, moments = len(X) // {blocks}, 0, 0
    for block in range({work}):
        rows = slice(block % {blocks} * size, (block % {blocks} + 1) * size)
        more = gram + X[rows].T @ X[rows], moments + y[rows] @ X[rows]
        if block < {blocks}:
            gram, moments = more
    return np.linalg.solve(gram, moments).astype("{dtype}")
"""


def steps(draw):
    """Each commit's factor on the work, and the commit that loses digits. The changes are 20 or more apart."""
    while True:
        slow, rough, passing = draw.sample(range(1, COMMITS - 20), 3)
        if min(abs(slow - passing), abs(slow - passing - 20)) >= 20 and rough not in (slow, passing, passing + 20):
            return {slow: 1.15, passing: 1.2, passing + 20: 1 / 1.2}, rough


EXPERIMENTS = {
    "steps": steps,
    "creep": lambda draw: (dict.fromkeys(draw.sample(range(1, COMMITS + 1), 10), 1.02), None),
    "steady": lambda draw: ({}, None),
}


def make_repository(folder, factors, rough):
    def git(*arguments):
        identity = ["-c", "user.name=check", "-c", "user.email=check@example.invalid"]
        subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)

    git("init")
    work, dtype = BLOCKS, "float64"
    for number in range(COMMITS + 1):
        work, dtype = work * factors.get(number, 1), "float32" if number == rough else dtype
        source = SOLVER.format(blocks=BLOCKS, work=round(work), dtype=dtype)
        (folder / "own.py").write_text(f"{source}# version {number}\n")
        git("add", "own.py")
        git("commit", "-m", str(number))


def trial(experiment, seed, folder):
    factors, rough = EXPERIMENTS[experiment](random.Random(seed))
    make_repository(folder, factors, rough)
    cases = ["--solvers=own.py:solve", "--samples=4000", "--features=10,30"]
    start = time.monotonic()
    done = subprocess.run(
        [sys.executable, "-m", "lsqbench", "history", "HEAD", *cases, "--out=out"],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    seconds = time.monotonic() - start
    with (folder / "out" / "steps.csv").open() as file:
        named = {int(row["subject"]) for row in csv.DictReader(file)}
    planted = {*factors, rough} if rough else set()
    is_right = named == planted and ("Creep in" in done.stdout) == (experiment == "creep") and done.returncode == 0
    print(
        f"seed {seed}: {'right' if is_right else 'WRONG'} in {seconds:.0f} s; {done.stdout.splitlines()[0]}", flush=True
    )
    if not is_right:
        print(f"planted {sorted(planted)}", done.stdout, flush=True)


if __name__ == "__main__":
    for seed in range(int(sys.argv[2])):
        with tempfile.TemporaryDirectory() as scratch:
            trial(sys.argv[1], seed, Path(scratch))
