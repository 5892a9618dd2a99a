"""Values from an option's text, a TOML file or a Python argument."""

import csv
import math
import re
from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any

from lsqbench.records.errors import InputError, unknown

Parser = Callable[[Any], Any]


def number(least: float, most: float = 1e300, whole: bool = False) -> Parser:
    def parse(value: Any) -> float:
        try:
            parsed = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError):
            parsed = math.nan
        if not least <= parsed <= most or (whole and not parsed.is_integer()):
            span = f"of at least {least:g}" if most == 1e300 else f"from {least:g} to {most:g}"
            hint = " (commas separate values: write 10000 or 1e4)" if re.fullmatch("00+", str(value)) else ""
            raise InputError(f'"{value}" is not a {"whole " * whole}number {span}{hint}.')
        return int(parsed) if whole else parsed

    return parse


def choice(kind: str, valid: Iterable[str]) -> Parser:
    def parse(value: Any) -> str:
        if value not in list(valid):
            raise unknown(kind, str(value), valid)
        return str(value)

    return parse


def _cells(text: str) -> list[str]:
    return next(csv.reader([text], skipinitialspace=True), [])


def several(parse_one: Parser, split: Callable[[str], list[str]] = _cells) -> Parser:
    def parse(value: Any) -> tuple[Any, ...]:
        if isinstance(value, str):
            value = [cell.strip() for cell in split(value.replace("\n", " ")) if cell.strip()]
        items = list(value) if isinstance(value, Iterable) and not isinstance(value, dict) else [value]
        if not items:
            raise InputError("the list is empty.")
        return tuple(dict.fromkeys(map(parse_one, items)))

    return parse


def text(value: Any) -> str:
    if callable(value):
        raise InputError('a worker process must import it, so name it as "file.py:function".')
    if isinstance(value, bool) or not isinstance(value, str | int | float | PathLike):
        raise InputError(f"{value!r} is not text.")
    return str(value)


def flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(f'"{value}" is neither true nor false.')
    return value


def byte_count(value: Any) -> int:
    match = re.fullmatch(r"(\d+\.?\d*(?:e\+?\d+)?) *(?:([kmgt])(i?))?b?", str(value).strip().lower())
    if match:
        amount = float(match[1]) * (1024 if match[3] else 1000) ** " kmgt".index(match[2] or " ")
        if 1e3 <= amount < 1e20:
            return int(amount)
    raise InputError(f'"{value}" is not an amount of memory, such as 500MB or 8GB.')


def share(value: Any) -> float:
    spelled = str(value).strip()
    amount = number(1e-3, 1e4)(spelled.removesuffix("%"))
    if spelled.endswith("%"):
        return amount / 100
    if amount >= 1:
        raise InputError(f'"{value}" could be a factor or a percentage; write {value}% or {amount / 100:g}.')
    return amount


def count(value: Any) -> int:
    return int(number(1, 1e15, whole=True)(value))


def parsed(values: Any, parsers: dict[str, Parser], prefix: str) -> dict[str, Any]:
    """Check every key and value. `prefix` says where they came from: "--", or a file's name."""
    if not isinstance(values, dict):
        raise InputError(f"{prefix}expected a table of settings, not {values!r}.")
    result = {}
    for key, value in values.items():
        name = key.replace("-", "_")
        if name not in parsers:
            error = unknown("setting", key, [each.replace("_", "-") for each in parsers])
            raise InputError(f"{prefix.lstrip('-')}{error}")
        if value is not None:
            try:
                result[name] = parsers[name](value)
            except InputError as error:
                raise InputError(f"{prefix}{name.replace('_', '-')}: {error}") from None
    return result
