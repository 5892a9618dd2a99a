"""A solver's name with its parameters, as in `sgd[batch=64,epochs=8]`. Values are literals, never code."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from math import isfinite, prod
from typing import Any

from lsqbench.records.errors import InputError

MOST_SOLVERS = 500
_MOST_POINTS = 64  # on one curve
_WITH_PARAMETERS = re.compile(r"(.*?\S)\s*\[(\s*|\s*\w+\s*=.*|[^/\\:]*)\]", re.DOTALL)
_NUMBER = r"\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})")
_TOKENS = re.compile(r"""(?<![\w"'])(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|.""", re.DOTALL)
_QUOTED_CELL = re.compile(r'\s*"((?:[^"]|"")*)"\s*(?:,|$)')
_WORDS = {"true": True, "false": False, "none": None}


@dataclass(frozen=True)
class SolverName:
    base: str  # a built-in name, or an address
    arguments: tuple[tuple[str, str], ...] = ()  # each parameter, with its value as it was written

    @classmethod
    def of(cls, text: str) -> "SolverName":
        if not (match := _WITH_PARAMETERS.fullmatch(text.strip())):
            if re.search(r"\[\s*\w+\s*=", text):
                raise InputError(f'solver "{text}": its parameters must end with ], as in sgd[batch=64].')
            return cls(text.strip())
        pairs = [each.partition("=") for each in _parts(match[2]) if each.strip()]
        arguments = tuple((key.strip(), value.strip()) for key, _, value in pairs)
        if not all(key.isidentifier() and value for key, value in arguments):
            raise InputError(f'solver "{text}": write each parameter as name=value, as in sgd[batch=64,epochs=8].')
        if len(dict(arguments)) < len(arguments):
            raise InputError(f'solver "{text}" gives a parameter twice; for several values write name=[1,2].')
        return cls(match[1], arguments)

    def __str__(self) -> str:
        return self.base + f"[{','.join(map('='.join, self.arguments))}]" * bool(self.arguments)

    def values(self) -> dict[str, Any]:
        try:
            return {key: literal(value) for key, value in self.arguments}
        except InputError as error:
            raise InputError(f'solver "{self}": {error}') from None

    def with_value(self, key: str, value: str) -> "SolverName":
        return replace(self, arguments=tuple((dict(self.arguments) | {key: value}).items()))

    @property
    def swept(self) -> str | None:
        """The parameter that is given as a range."""
        ranges = [key for key, value in self.arguments if _RANGE.fullmatch(value)]
        if len(ranges) > 1:
            raise InputError(f'solver "{self}": a curve takes one range; give the others as lists.')
        return next(iter(ranges), None)

    def expanded(self) -> list["SolverName"]:
        """One for each value of its lists and its range."""
        choices = [[(key, each) for each in self._choices(value)] for key, value in self.arguments]
        if not 0 < (total := prod(map(len, choices))) <= MOST_SOLVERS:
            raise InputError(f'solver "{self}" stands for {total:,} solvers; it must be from 1 to {MOST_SOLVERS}.')
        return [replace(self, arguments=each) for each in product(*choices)]

    def _choices(self, value: str) -> list[str]:
        if value.startswith("[") and value.endswith("]"):
            return [each.strip() for each in _parts(value[1:-1]) if each.strip()]
        if not (ends := _RANGE.fullmatch(value)):
            return [value]
        first, last = literal(ends[1]), literal(ends[2])
        if not (first and last and max(first / last, last / first) < 2.0**_MOST_POINTS):
            raise InputError(
                f'solver "{self}": a range doubles, so it needs ends above 0, within {_MOST_POINTS} steps.'
            )
        whole = isinstance(first, int) and last == int(last) and first < last
        points = [first]
        while min(first, last) < (point := points[-1] * (2 if first < last else 0.5)) < max(first, last):
            points.append(point)
        return list(dict.fromkeys(str(int(each)) if whole else f"{each:g}" for each in [*points, last]))


def literal(text: str) -> Any:
    """A Python literal. A bare word is that text."""
    if re.fullmatch(r"[A-Za-z_][\w-]*", text):
        return _WORDS.get(text.lower(), text)
    try:
        value = ast.literal_eval(text)
        if isinstance(value, float) and not isfinite(value):
            raise ValueError
        return ast.literal_eval(repr(value))  # which is how it reaches a worker
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        raise InputError(f"{text[:60]} is not a number, a word, quoted text or a tuple of those.") from None


def split_solvers(text: str) -> list[str]:
    """At the commas outside brackets. As in any list, a name that holds a comma may be in double quotes."""
    names = []
    while text.strip():
        quoted = _QUOTED_CELL.match(text)
        names.append(quoted[1].replace('""', '"') if quoted else next(_parts(text)))
        text = text[quoted.end() if quoted else len(names[-1]) + 1 :]
    return names


def _parts(text: str) -> Iterator[str]:
    depth = start = 0
    for token in _TOKENS.finditer(text):
        depth += (token[0] in ("[", "(", "{")) - (token[0] in ("]", ")", "}"))
        if token[0] == "," and depth <= 0:
            yield text[start : token.start()]
            start = token.end()
    yield text[start:]
