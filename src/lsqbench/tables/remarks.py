"""Saying in Python what the commands print."""

import warnings
from collections.abc import Sequence


class DataWarning(UserWarning):
    """Some of the data were left out, or may not have been used as you meant."""


def warn(remarks: Sequence[str]) -> None:
    """At the line that called the caller."""
    if remarks:
        warnings.warn(" ".join(remarks), DataWarning, stacklevel=3)
