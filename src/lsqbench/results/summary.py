"""From measurements to one row for each solver and case."""

import numpy as np
import pandas as pd

from lsqbench.results.rows import SETTING_COLUMNS, TIMED, Status
from lsqbench.results.statistics import t_quantile

_SEVERITY = {status.value: rank for rank, status in enumerate(Status)}
_KEY = ["solver", *SETTING_COLUMNS]
SUMMARY_COLUMNS = [
    *_KEY, "rank", "condition", "status", "seconds", "seconds_low", "seconds_high", "rounds", "spread",
    "fastest_round", "slowest_round", "first_seconds", "limit_seconds", "digits", "min_digits",
    "certified_digits", "r2", "mse", "peak_bytes", "note",
]  # fmt: skip


def summarise(measurements: pd.DataFrame) -> pd.DataFrame:
    if measurements.empty:
        return pd.DataFrame(columns=SUMMARY_COLUMNS)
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
    by_round = by_round[summary["status"].isin(TIMED).loc[by_round.index.get_level_values(0)].to_numpy()]
    rounds = by_round.groupby("group")
    summary["seconds"] = rounds.median()
    summary["rounds"] = rounds.size().reindex(summary.index, fill_value=0)
    summary["spread"] = np.log(by_round).groupby("group").std()
    summary["fastest_round"], summary["slowest_round"] = rounds.min(), rounds.max()
    several = summary["rounds"].clip(lower=2)
    margin = np.exp(t_quantile(0.05, several - 1) * summary["spread"] / np.sqrt(several))
    summary["seconds_low"], summary["seconds_high"] = summary["seconds"] / margin, summary["seconds"] * margin

    summary = summary.astype({"rank": "Int64", "peak_bytes": "Int64"})
    summary["family"] = summary["problem"].ne("regression")  # the plain problem leads
    return summary.sort_values(["family", *SETTING_COLUMNS, "solver"])[SUMMARY_COLUMNS].reset_index(drop=True)
