"""What a solver says of itself. Each backend's file holds its own, as FACTS."""

from dataclasses import dataclass, field
from importlib.util import find_spec

from lsqbench.records.parsing import Parser, choice, count, number


@dataclass(frozen=True)
class Cost:
    """Rough needs, for estimates made before any timing. m = min(samples, columns). The default is an SVD driver's."""

    reads: float = 60  # passes over X
    gram_flops: float = 7  # per n·p·m, as if at the full speed of a matrix product
    cubic_flops: float = 25  # per m³, likewise
    copies: float = 1.1  # of X, at the peak
    squares: float = 1  # of m × m, at the peak
    forms_gram: bool = False  # even of a wide X, so that its squares are p × p


@dataclass(frozen=True)
class Parameter:
    meaning: str
    parse: Parser = count

    @classmethod
    def real(cls, meaning: str, least: float = 0) -> "Parameter":
        return cls(meaning, number(least))

    @classmethod
    def whole(cls, meaning: str) -> "Parameter":
        return cls(meaning, number(0, 2**32, whole=True))

    @classmethod
    def one_of(cls, *choices: str) -> "Parameter":
        return cls(f"{choices[0]} (default), {', '.join(choices[1:])}", choice("value", choices))


@dataclass(frozen=True)
class Facts:
    method: str
    choose_when: str
    cost: Cost = field(default_factory=Cost)
    theory: tuple[int, ...] = ()  # the exponents of samples and features in time, then in memory, where X is tall
    parameters: dict[str, Parameter] | None = field(default_factory=dict)  # None where only its function can tell
    takes_sparse: bool = False  # otherwise it is given a dense copy, inside its timer
    in_default_sweep: bool = True
    requires: str = ""  # a module that only the `extra` installs
    extra: str = ""
    shares_process: bool = True  # it leaves its process as it found it
    is_trusted: bool = True  # it starts up on import or by numba, keeps nothing between calls, and writes to no input

    @property
    def install_hint(self) -> str:
        return f'in the lsqbench folder, run pip install ".[{self.extra}]"'

    @property
    def missing(self) -> str:
        """Why this interpreter cannot run it, or nothing."""
        absent = self.requires and find_spec(self.requires) is None
        return f"{self.requires} is not installed: {self.install_hint}" if absent else ""


# A solver of the user's is given the benefit of the doubt on memory, and on nothing else.
UNKNOWN = Facts(
    "", "", Cost(copies=0, squares=0), parameters=None, takes_sparse=True, shares_process=False, is_trusted=False
)
