"""What a schedule reports to as it goes."""

from collections.abc import Callable

from lsqbench.records.measurement import Trial

Progress = Callable[[float, str], None]  # the share that is done, and what is running
Sink = Callable[[Trial], None]


def no_progress(share: float, activity: str) -> None:
    pass
