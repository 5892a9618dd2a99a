"""Does other work inflate a speed-up? python bench/checks/load.py RUNS

Runs the quick sweep on the quiet machine with each thread count, then beside one busy process and beside one for
each core. Every ratio that could be printed is held against the quiet one for the same thread count.
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import lsqbench


def quick_sweep(folder, *options):
    out = tempfile.mkdtemp(dir=folder)
    done = subprocess.run([sys.executable, "-m", "lsqbench", "run", f"--out={out}", *options], capture_output=True)
    return lsqbench.load(out), done.returncode


def times(run):
    """By case, the solvers that are accurate enough; nothing where one of them has no clean time."""
    accurate = run.summary.query("status == 'ok' and digits >= min_digits")
    cases = accurate.groupby(["problem", "samples", "features", "threads"])
    return {case: rows.set_index("solver")["seconds"] for case, rows in cases if rows["seconds"].notna().all()}


def main(folder, runs):
    quiet = defaultdict(list)
    for threads in sorted({1, os.cpu_count() - 1, os.cpu_count()} - {0}):
        sweeps = [quick_sweep(folder, f"--threads={threads}")[0] for _ in range(3)]
        shares = [each.description.disturbed_samples / each.description.samples for each in sweeps]
        print(f"quiet, {threads} threads: retaken {', '.join(f'{share:.1%}' for share in shares)}", flush=True)
        for case, seconds in (item for each in sweeps for item in times(each).items()):
            quiet[case].append(seconds)
    for busy in (1, os.cpu_count()):
        inflations, codes = [], Counter()
        with ExitStack() as stack:
            for _ in range(busy):
                stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
            for _ in range(runs):
                run, code = quick_sweep(folder)
                codes[code] += 1
                for case, seconds in times(run).items():
                    first = seconds.idxmin()
                    other = "numpy" if first != "numpy" else seconds.drop(first).idxmin()
                    honest = median(each[other] / each[first] for each in quiet[case])
                    inflations.append((seconds[other] / seconds[first] / honest, case, first))
        print(f"{busy} busy: exit codes {dict(codes)}; {len(inflations)} cases ranked", flush=True)
        print("  largest speed-ups over the quiet ones:", [(f"{x:.2f}", *rest) for x, *rest in sorted(inflations)[-3:]])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]))
