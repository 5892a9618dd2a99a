"""The command that fits one model."""

import json
import math
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from lsqbench.cli.exits import Exit
from lsqbench.cli.options import TABLE, Out, takes
from lsqbench.fitting.settings import MODEL
from lsqbench.records.errors import InputError

if TYPE_CHECKING:
    from lsqbench.fitting.model import Model


@takes(("Model", MODEL), TABLE)
def fit(
    file: Annotated[Path, Argument(help="A table, a matrix or a NIST StRD file.", show_default=False)],
    solver: Annotated[str, Option(help="Any backend, or path/to/file.py:function.")] = "auto",
    predict: Annotated[Path | None, Option(metavar="FILE", help="New rows, matched by column name.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    plot: Annotated[bool, Option("--plot", help="Draw the fit and its residuals.")] = False,
    out: Out = None,
    **options: Any,
) -> Exit:
    """Fit one linear model with any backend."""
    from lsqbench.fitting import presenting
    from lsqbench.fitting.fit import fit_quietly
    from lsqbench.reports.document import Text
    from lsqbench.reports.formats.terminal import show, terminal
    from lsqbench.results.destination import Destination

    if options["local"] and not (predict or plot):
        raise InputError("--local changes only predictions; give --predict FILE or --plot too.")
    sys.path.append(str(Path.cwd()))  # as for a worker: a solver's module may be in this folder
    with redirect_stdout(sys.stderr):  # a solver's printing must not spoil the JSON
        model = fit_quietly(file, solver=solver, **options)
        predictions = model.predict(predict) if predict else None
        pictures = presenting.pictures(model, plot)
    remarks = terminal(stderr=as_json)
    show(map(Text, model.dataset.remarks), remarks)
    if as_json:
        print(json.dumps(_finite(_facts(model, predictions)), indent=2))
    else:
        show(presenting.summary(model, predictions))
    folder = Destination.choose(f"fit-{file.stem}", None, out).reports
    for picture in pictures:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / picture.file).write_bytes(picture.png)
        show([Text(f"Plot: {folder / picture.file}")], remarks)
    return Exit.DONE


def _facts(model: "Model", predictions: Any) -> dict[str, Any]:
    names = "coefficients rows r2 mse mean_absolute_residual rank condition dependent digits ridge solver targets"
    facts = {name: getattr(model, name) for name in names.split()}
    return facts if predictions is None else facts | {"predictions": predictions.tolist()}


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_finite(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
