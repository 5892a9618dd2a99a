"""NIST's Statistical Reference Datasets for linear regression, with their certified coefficients."""

import re
from pathlib import Path

import numpy as np

from lsqbench.records.dataset import Dataset, with_intercept
from lsqbench.records.errors import InputError


def is_nist(path: Path) -> bool:
    with path.open("rb") as file:
        return b"NIST/ITL StRD" in file.read(40)


def read_nist(path: Path) -> Dataset:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if not re.search(r"Procedure:\s+Linear Least Squares", text):
        raise InputError(f"{path.name} is a NIST file, but not one for linear least squares regression.")
    header, _, body = text.rpartition("\nData:")
    labels, *lines = body.splitlines() or [""]
    try:
        certified = {int(k): float(value) for k, value in re.findall(r"^\s*B(\d+)\s+(\S+)\s+\S+\s*$", header, re.M)}
        observations, parameters = (int(_stated(header, noun)) for noun in ("Observations", "Parameter"))
        data = np.array([line.split() for line in lines if line.strip()], float)
        if data.shape != (observations, len(labels.split())) or not np.isfinite(data).all():
            raise ValueError(f"its data are not the {observations} rows of numbers that its header states")
        terms = [k for k in certified if k]
        if len(certified) != parameters or data.shape[1] - 1 not in (1, len(terms)):
            raise ValueError("its certified values do not match its model")
    except ValueError as error:
        raise InputError(f"{path.name} is a damaged NIST file: {error}.") from None
    if data.shape[1] == 2:  # one predictor: the model is a polynomial in it
        features = np.column_stack([data[:, 1] ** k for k in terms])
        names = ["x" if k == 1 else f"x^{k}" for k in terms]
    else:
        features, names = data[:, 1:], labels.split()[1:]
    intercept = 0 in certified
    return Dataset(
        path.name,
        with_intercept(features, intercept),
        data[:, 0].copy(),
        intercept,
        feature_names=tuple(names),
        target_names=("y",),
        certified=np.array(list(certified.values())),
    )


def _stated(header: str, noun: str) -> str:
    if found := re.search(rf"(\d+) {noun}", header):
        return found[1]
    raise ValueError(f"its header gives no count of {noun.lower().rstrip('s')}s")
