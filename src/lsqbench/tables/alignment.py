"""Pairing the rows of pandas objects by their labels."""

from typing import Any

import numpy as np
import pandas as pd

from lsqbench.records.errors import InputError


def aligned(parts: dict[str, Any]) -> dict[str, Any]:
    """In the row order of the first part that has an index. A part without one goes with those before it."""
    result, first, reordered = dict(parts), None, None
    for name, part in parts.items():
        if not isinstance(part, pd.Series | pd.DataFrame):
            if reordered:
                raise InputError(
                    f"{first} and {reordered} have their rows in different orders, and {name} could follow either. "
                    "Give them all an index, or one order."
                )
        elif first is None:
            first = name
        elif not part.index.equals(parts[first].index):
            positions = _positions(parts[first].index, part.index)
            if positions is None:
                raise InputError(
                    f"{first} and {name} have different indexes. Give them the same labels, each once, "
                    "or pair their rows by position with .to_numpy()."
                )
            result[name], reordered = part.iloc[positions], name
    return result


def _positions(wanted: pd.Index, index: pd.Index) -> np.ndarray | None:
    """Where each wanted label is; None unless both have the same labels, each once."""
    if len(wanted) != len(index) or not (wanted.is_unique and index.is_unique):
        return None
    if wanted.nlevels > 1 and wanted.names != index.names:  # the levels may be swapped
        return None
    positions = index.to_flat_index().astype(object).get_indexer(wanted.to_flat_index().astype(object))
    return positions if (positions >= 0).all() else None
