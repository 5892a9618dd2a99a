"""The commands that give a verdict on two versions."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from lsqbench.cli.exits import Exit
from lsqbench.cli.options import SWEEP, TABLE, Name, Out, SweepFile, takes
from lsqbench.cli.report import SavedRun
from lsqbench.records.errors import InputError

if TYPE_CHECKING:
    from lsqbench.analysis.verdicts import Outcome


@takes(SWEEP, TABLE)
def gate(
    sweep: SweepFile = None,
    base: Annotated[str | None, Option(metavar="REF_OR_DIR", help="The version to compare with.")] = None,
    new: Annotated[Path | None, Option(metavar="DIR", help="Default: the working tree.")] = None,
    base_python: Annotated[str | None, Option(metavar="PYTHON", help="Run the base under this one.")] = None,
    tolerance: Annotated[str | None, Option(metavar="10%", help="The slowdown that must be caught.")] = None,
    budget: Annotated[float, Option(min=0.001, metavar="SECONDS", help="Sample open cases for so long.")] = 45,
    self_check: Annotated[bool, Option("--self-check", help="Measure the gate itself on this machine.")] = False,
    trials: Annotated[int | None, Option(min=1, help="Gates of each kind in the self-check. Default 3.")] = None,
    out: Out = None,
    name: Name = None,
    **options: Any,
) -> Exit:
    """Measure two versions side by side. Exit 0: passed; 1: regressed; 3: no verdict."""
    from lsqbench.bench.gate import session
    from lsqbench.bench.sweeps.plan import Plan
    from lsqbench.bench.sweeps.sweep import make_sweep
    from lsqbench.cli.progress import progress
    from lsqbench.reports.document import Text
    from lsqbench.reports.formats.page import write_page
    from lsqbench.reports.formats.terminal import show
    from lsqbench.reports.gate_report import self_check_summary
    from lsqbench.results.destination import Destination

    if base is not None and not base.strip():
        raise InputError("--base is empty; is a variable in the command unset?")
    if not (base or base_python or self_check):
        raise InputError("say what to compare with: --base REF_OR_DIR, or --base-python.")
    if self_check and (base or base_python):
        raise InputError("--self-check gates one tree against itself, so it takes no --base or --base-python.")
    if trials and not self_check:
        raise InputError("--trials is for --self-check; a gate's pairs are set by --repeats and --budget.")
    plan = Plan.of(make_sweep(sweep, options | {"tolerance": tolerance}, session.DEFAULT_SWEEP), default_threads=1)
    show(map(Text, plan.remarks))
    if self_check:
        with progress() as update:
            check = session.self_check(plan, new, budget, trials or 3, update)
        show(self_check_summary(check))
        if out or name:
            folder = Destination.choose("gate", name, out).reports / "self-check"
            print(f"\nReport: {write_page(folder, 'lsqbench gate --self-check', self_check_summary(check))}")
        return Exit.DONE if check.passed else Exit.NO_VERDICT
    with Destination.choose("gate", name, out).claimed() as destination, progress() as update:
        outcome = session.run_gate(plan, base, new, base_python, budget, destination.results, update)
    return _conclude(outcome, "lsqbench gate", destination.reports)


def compare(
    base: SavedRun,
    new: SavedRun,
    tolerance: Annotated[str, Option(help="The slowdown that must be caught; saved runs drift.")] = "100%",
    any_machine: Annotated[
        bool, Option("--any-machine", help="Compare times across CPUs, BLAS kernels and thread counts.")
    ] = False,
    min_digits: Annotated[str | None, Option(metavar="N", help="Default: the new run's.")] = None,
    out: Out = None,
) -> Exit:
    """Give the gate's verdicts for two saved runs, with nothing rerun."""
    from lsqbench.analysis.compare import compare_runs
    from lsqbench.bench.sweeps.sweep_file import PARSERS
    from lsqbench.records.parsing import parsed
    from lsqbench.results.loading import load_run

    asked = parsed({"tolerance": tolerance, "min_digits": min_digits}, PARSERS, "--")
    before, after = load_run(base), load_run(new)
    outcome = compare_runs(before, after, any_machine=any_machine, **asked)
    title = f"lsqbench compare: {after.name} against {before.name}"
    return _conclude(outcome, title, out or Path("reports", f"{after.name}-against-{before.name}"))


def _conclude(outcome: "Outcome", title: str, folder: Path) -> Exit:
    from lsqbench.reports.formats.junit import write_junit
    from lsqbench.reports.formats.markdown import markdown
    from lsqbench.reports.formats.page import write_page
    from lsqbench.reports.formats.terminal import show
    from lsqbench.reports.gate_report import shown_fields, verdicts
    from lsqbench.reports.plots.ratios import ratios

    blocks, plot = verdicts(outcome), ratios(outcome.worst_first, shown_fields(outcome))
    page = write_page(folder, title, [*blocks, plot] if plot else blocks)
    write_junit(folder / "junit.xml", outcome)
    show(blocks)
    print(f"\nReport: {page}")
    if step_summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(step_summary).open("a", encoding="utf-8") as file:
            file.write("\n" + markdown(title, blocks))
    return Exit.FAILED if outcome.failed else Exit.DONE if outcome.passed else Exit.NO_VERDICT
