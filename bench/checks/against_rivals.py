"""`lsqbench.solve` against each case's best rival: python bench/checks/against_rivals.py SWEEP

One round of the sweep finds the rivals that are accurate enough, and within twice the time of the fastest. A run of
five rounds then gives the ratios to the best of them, for `solve` at its default and at that rival's whole digits.
"""

import sys
import tempfile
from statistics import geometric_mean

import lsqbench
from lsqbench.analysis.gaps import gap
from lsqbench.analysis.ranking import rankings
from lsqbench.records.units import duration

OURS = "lsqbench:solve"
SETTINGS = ("problem", "samples", "features", "cond", "residual", "targets", "dtype", "layout", "threads")


def ranked(*sweep, **options):
    with tempfile.TemporaryDirectory() as folder:
        return rankings(lsqbench.run(*sweep, out=folder, **options).results)


ratios = []
print("| Input | Best rival | Time | Digits | `solve` | Digits | Speed-up | At the rival's digits |")
for first in ranked(sys.argv[1], repeats=1):
    least = min(each.seconds for each in first.accurate if each.solver != OURS)
    rivals = {
        each.solver: f"{OURS}[digits={min(14, int(each.digits))}]"
        for each in first.accurate
        if each.solver != OURS and each.seconds < 2 * least
    }
    case = {name: getattr(first.case, name) for name in SETTINGS}
    (final,) = ranked(solvers=[OURS, *rivals, *rivals.values()], repeats=5, patience=4, **case)
    best = next(each for each in final.accurate if each.solver in rivals)
    full, matched = final.named(OURS), final.named(rivals[best.solver])
    assert matched.digits >= min(14, int(best.digits))
    ratios.append([gap(best, each).ratio for each in (full, matched)])
    cells = [first.case.label(("problem",)).removeprefix("regression "), f"`{best.solver}`"]
    cells += [cell for each in (best, full) for cell in (duration(each.seconds), f"{each.digits:.1f}")]
    print(f"| {' | '.join(cells)} | {ratios[-1][0]:.2f} | {ratios[-1][1]:.2f} |", flush=True)
print("Geometric means:", *(f"{geometric_mean(each):.2f}" for each in zip(*ratios, strict=True)))
