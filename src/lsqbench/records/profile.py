"""Where the time of a slowdown went."""

from dataclasses import dataclass

from lsqbench.records.case import Case


@dataclass(frozen=True)
class Place:
    """A line, or with no `line` a whole function."""

    file: str
    function: str
    line: int | None = None
    text: str = ""


@dataclass(frozen=True)
class Growth:
    """Seconds of one call, with those of the libraries that the place calls."""

    place: Place
    before: float
    after: float
    is_clear: bool  # it grew by more than the sampling can explain


@dataclass(frozen=True)
class Profile:
    """The places that grew most come first."""

    solver: str
    case: Case
    lines: tuple[Growth, ...] = ()
    functions: tuple[Growth, ...] = ()
    obstacle: str = ""  # why there is no profile
