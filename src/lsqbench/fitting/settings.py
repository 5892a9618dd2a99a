"""The settings of a fit, beside those of its table."""

from lsqbench.bench.sweeps.settings import RUN, Setting
from lsqbench.fitting.scaling import METHODS
from lsqbench.records.parsing import byte_count, choice, number

MODEL = {
    "ridge": Setting(
        lambda value: value if value == "auto" else number(0)(value),
        "λ|auto",
        "Penalise λ·‖β‖², intercept aside; auto chooses λ by cross-validation.",
    ),
    "folds": Setting(number(2, whole=True), "K", "For --ridge auto. Default 5."),
    "seed": Setting(RUN["seed"].parse, "N", "For the folds. Default 0."),
    "scale": Setting(
        choice("scale", METHODS), "std|range", "Centre and scale the features; coefficients keep the original units."
    ),
    "local": Setting(
        number(1e-300), "BANDWIDTH", "Give each predicted row its own fit, with Gaussian weights by distance."
    ),
    "max_memory": Setting(byte_count, "SIZE", "Refuse a file that needs more. Default: 85% of what is free."),
}
