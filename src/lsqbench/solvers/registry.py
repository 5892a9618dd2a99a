"""The built-in backends and the installed plug-ins. Imports none of them."""

import ast
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from lsqbench.solvers.facts import Cost, Facts, Parameter

ENTRY_POINT_GROUP = "lsqbench.solvers"
_MODULES = (
    "auto", "cholesky", "qr", "svd", "closed_form", "cg", "sgd", "inverse", "pinv", "pinv_normal",
    "peers.numpy", "peers.numpy_normal", "peers.scipy", "peers.lsqr", "peers.lsmr", "peers.sklearn",
    "peers.sklearn_sgd", "peers.statsmodels", "peers.aocl", "peers.onedal", "peers.faer", "peers.torch",
)  # fmt: skip
BACKENDS = {each.rpartition(".")[2].replace("_", "-"): f"lsqbench.solvers.{each}" for each in _MODULES}


@cache
def facts_of(name: str) -> Facts:
    """From the backend's source, since importing it can take seconds, or a library that is not installed."""
    path = Path(__file__).parent.joinpath(*BACKENDS[name].split(".")[2:])
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    assignments = (node for node in ast.parse(file.read_bytes()).body if isinstance(node, ast.Assign))
    value = next(node.value for node in assignments if ast.unparse(node.targets[0]) == "FACTS")
    code = compile(ast.Expression(value), file, "eval")
    facts: Facts = eval(code, {"Facts": Facts, "Cost": Cost, "Parameter": Parameter})
    return facts


def plugins() -> dict[str, str]:
    """The address of each."""
    found = entry_points(group=ENTRY_POINT_GROUP)
    return {each.name: f"{each.module}:{each.attr or 'solve'}" for each in found if each.name not in BACKENDS}
