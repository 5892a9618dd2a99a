"""Bringing a run of an earlier format up to date, as it is read. Its files are never rewritten."""

from math import nan

import pandas as pd

# What every measurement of format 1 was, in the columns that it did not have.
_FORMAT_1 = {"environment": "", "layout": "C", "batch": 1, "density": nan, "prepare_seconds": nan}


def migrated(table: pd.DataFrame) -> pd.DataFrame:
    """Told by its columns, since the measurements alone must be enough. run.json only gained optional keys."""
    return table if table.columns.intersection(list(_FORMAT_1)).size else table.assign(**_FORMAT_1)
