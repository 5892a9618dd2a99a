"""Options that several commands share. They arrive as text, and bench/settings.py parses them."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Argument, Option

Command = TypeVar("Command", bound=Callable[..., Any])
Group = tuple[str, dict[str, tuple[str, str]]]  # a help panel, and each option's placeholder and help

SWEEP: Group = "Sweep (lists are comma-separated; each option is also a key of the sweep file)", {
    "solvers": ("LIST", "Built-in names, path/to/file.py:function or package.module:function."),
    "problem": ("LIST", "regression (default), conditioned, scaled, polynomial, rank-deficient."),
    "samples": ("LIST", "Numbers of rows; 1e4 is accepted. With --data, seeded subsets."),
    "features": ("LIST", "Numbers of columns, without the intercept."),
    "cond": ("LIST", "Condition numbers, for conditioned. Default 1e6."),
    "residual": ("LIST", "Residual over fit, for conditioned. Default 1e-3."),
    "targets": ("LIST", "Numbers of targets, for generated problems."),
    "ridge": ("LIST", "Ridge penalties; the intercept is not penalised."),
    "dtype": ("LIST", "float64 (default), float32."),
    "threads": ("LIST", "Thread limits. Default: every core for run, one for gate."),
    "seed": ("N", "Default 0."),
    "repeats": ("N", "Rounds of fresh processes. Default: 5, fewer for slow calls; for gate, 8 pairs or more."),
    "patience": ("SECONDS", "Stop repeating a solver once its calls add up to this. Default 10."),
    "sample_seconds": ("SECONDS", "Fast calls are looped to this length. Default 0.02."),
    "timeout": ("SECONDS", "For one call. Default 120."),
    "max_memory": ("SIZE", "Such as 8GB. Default: 85% of what is free."),
    "min_digits": ("N", "Needed to be named the fastest. Default 6; 3 for float32."),
    "data": ("FILE_OR_DIR", "A table, .npy, .npz, or NIST StRD files, in place of generated problems."),
}  # fmt: skip
TABLE: Group = "Your table (a column is a name, or a number from 1)", {
    "target": ("LIST", "The column or columns to predict."),
    "columns": ("LIST", "The features. Default: every other numeric column."),
    "weights": ("COLUMN", "Row weights; none may be negative."),
    "no_intercept": ("", "Add no column of ones."),
    "na_values": ("LIST", "More marks for a gap, such as -200."),
    "encoding": ("NAME", "Default utf-8."),
    "delimiter": ("CHAR", "Or tab, semicolon, bar, comma, space. Default: detected."),
    "decimal": ("MARK", "A point or a comma. Default: detected."),
    "header": ("LINE", "The line of the column names; 0 for none. Default: detected."),
}  # fmt: skip

SweepFile = Annotated[Path | None, Argument(metavar="[SWEEP.toml]", help="Options win over it.", show_default=False)]
Out = Annotated[Path | None, Option(metavar="DIR", help="Write here, not under results/ and reports/.")]
Name = Annotated[str | None, Option(help="The folder's name under results/ and reports/.")]
Resume = Annotated[bool, Option("--resume", help="Finish an interrupted run; give the same options again.")]


def takes(*groups: Group) -> Callable[[Command], Command]:
    """Declare the groups' options on a command, which receives them in its **options."""

    def declare(command: Command) -> Command:
        own = inspect.signature(command).parameters.values()
        parameters = [each for each in own if each.kind is not each.VAR_KEYWORD]
        for panel, options in groups:
            for name, (metavar, text) in options.items():
                flag = f"--{name.replace('_', '-')}"
                option = Option(flag, metavar=metavar or None, help=text, rich_help_panel=panel, show_default=False)
                kind: Any = str if metavar else bool
                annotation = command.__annotations__[name] = Annotated[kind | None, option]
                parameters.append(
                    inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
                )
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return command

    return declare
