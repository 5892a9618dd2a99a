"""From measurements to one row for each solver and case."""

import numpy as np
import pandas as pd

from lsqbench.analysis.statistics import MEDIAN_VARIANCE, median_rank, t_quantile
from lsqbench.records.case import CASE_COLUMNS
from lsqbench.records.measurement import ANSWERED, SETTING_COLUMNS, Status

_SEVERITY = {status.value: rank for rank, status in enumerate(Status)}
DISTURBED = "not timed: other work took the cores"
_KEY = ["solver", *SETTING_COLUMNS]
SUMMARY_COLUMNS = [
    *_KEY, "rank", "condition", "status", "seconds", "seconds_low", "seconds_high", "rounds", "spread",
    "fastest_round", "slowest_round", "first_seconds", "limit_seconds", "digits", "min_digits",
    "certified_digits", "r2", "mse", "peak_bytes", "note",
]  # fmt: skip


def summarise(measurements: pd.DataFrame) -> pd.DataFrame:
    if measurements.empty:
        return pd.DataFrame(columns=SUMMARY_COLUMNS)
    measurements = without_outdated_skips(measurements)
    rows = measurements.assign(
        group=measurements.groupby(_KEY, dropna=False, sort=False).ngroup(),
        severity=measurements["status"].map(_SEVERITY),
    )
    # The worst measurement speaks for all: one wrong answer among many makes the solver wrong.
    worst = rows.sort_values(["severity", "digits"], ascending=[False, True], kind="stable")
    summary = worst.drop_duplicates("group").set_index("group")
    groups = rows.groupby("group")
    summary["first_seconds"] = groups["first_seconds"].first()
    summary["peak_bytes"] = groups["peak_bytes"].max()

    by_round = rows.groupby(["group", "round"])["seconds"].median().dropna()
    by_round = by_round[summary["status"].isin(ANSWERED).loc[by_round.index.get_level_values(0)].to_numpy()]
    rounds = by_round.groupby("group")
    summary["seconds"] = rounds.median()
    summary["rounds"] = rounds.size().reindex(summary.index, fill_value=0)
    summary["spread"] = np.log(by_round).groupby("group").std()
    summary["fastest_round"], summary["slowest_round"] = rounds.min(), rounds.max()
    summary["seconds_low"], summary["seconds_high"] = _interval(summary, by_round)
    untimed = summary["status"].isin(ANSWERED) & summary["seconds"].isna()
    summary.loc[untimed, "note"] = (summary["note"][untimed] + f"; {DISTURBED}").str.removeprefix("; ")

    summary = summary.astype({"rank": "Int64", "peak_bytes": "Int64"})
    summary["family"] = summary["problem"].ne("regression")  # the plain problem leads
    return summary.sort_values(["family", *SETTING_COLUMNS, "solver"])[SUMMARY_COLUMNS].reset_index(drop=True)


def without_outdated_skips(measurements: pd.DataFrame) -> pd.DataFrame:
    """A case that one machine of a cluster skipped may since have been measured on another."""
    skipped = measurements["status"] == Status.SKIPPED.value
    if not skipped.any():
        return measurements
    keys = [measurements[name] for name in ("solver", *CASE_COLUMNS)]
    return measurements[~skipped | skipped.groupby(keys, dropna=False).transform("all")]


def _interval(summary: pd.DataFrame, by_round: pd.Series) -> tuple[pd.Series, pd.Series]:
    """For the median: Student's t, widened to the order statistics where those reach further."""
    several = summary["rounds"].clip(lower=2)
    margin = np.exp(t_quantile(0.05, several - 1) * summary["spread"] * np.sqrt(MEDIAN_VARIANCE / several))
    rounds = by_round.groupby("group")
    sizes, places = rounds.transform("size"), rounds.rank(method="first")
    k = sizes.map({size: median_rank(size) for size in sizes.unique()})
    low, high = (by_round[places == each].droplevel("round").reindex(summary.index) for each in (k, sizes + 1 - k))
    return np.fmin(summary["seconds"] / margin, low), np.fmax(summary["seconds"] * margin, high)
