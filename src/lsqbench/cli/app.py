"""The list of commands. Each imports what it needs when it runs, so that `--help` is quick."""

import gc
import io
import sys
import warnings
from importlib.metadata import version
from typing import Annotated

import typer

from lsqbench.cli import fit, gate, history, report, run, solvers
from lsqbench.cli.exits import guarded

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (
    run.run, run.study, report.report, report.recommend, gate.gate, history.history, gate.compare, report.export,
    fit.fit, solvers.solvers,
):  # fmt: skip
    app.command()(guarded(command))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"lsqbench {version('lsqbench')}")
        raise typer.Exit


@app.callback()
def lsqbench(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")] = False,
) -> None:
    """Find the fastest least-squares solver that is accurate enough, and keep it that way."""


def main() -> None:
    gc.set_threshold(100_000)  # or a fifth of the imports' time goes on collections that find nothing
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a legacy code page has no β
    warnings.formatwarning = lambda message, *_, **__: f"lsqbench: warning: {message}\n"
    app(prog_name="lsqbench")
