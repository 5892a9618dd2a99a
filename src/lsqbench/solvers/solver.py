"""From a solver's name to where its function is, with what parameters, and what is known of it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from lsqbench.records.errors import InputError, did_you_mean
from lsqbench.records.grouping import grouped
from lsqbench.records.names import MOST_SOLVERS, SolverName, literal
from lsqbench.records.privacy import short_paths, without_secrets
from lsqbench.solvers import registry
from lsqbench.solvers.facts import UNKNOWN, Facts


@dataclass(frozen=True)
class Solver:
    name: str  # in the results
    given: str = field(compare=False)  # the name that it was expanded from, with any lists and range
    location: str = field(compare=False)  # a file or a module
    function: str = field(compare=False)
    facts: Facts = field(compare=False, repr=False)
    parameters: dict[str, Any] = field(compare=False, default_factory=dict)
    curve: str = field(compare=False, default="")  # the same for all the points of one range

    @property
    def is_file(self) -> bool:
        return self.location.endswith(".py")


def solvers_named(texts: Iterable[str]) -> tuple[Solver, ...]:
    """A list or a range gives several. Names are saved in every row, so absolute paths in them are shortened."""
    given = [SolverName.of(text) for text in texts]
    expanded = [(name, each) for name in given for each in name.expanded()]
    if len(expanded) > MOST_SOLVERS:
        raise InputError(f"that makes {len(expanded):,} solvers; the limit is {MOST_SOLVERS}.")
    paths = short_paths(dict.fromkeys(path for _, each in expanded for path in _paths(each)))

    def shown(name: SolverName) -> str:
        text = str(name)
        for path in sorted(paths, key=len, reverse=True):
            text = text.replace(path, paths[path])
        return without_secrets(text)

    solvers = []
    for name, each in expanded:
        curve = shown(each.with_value(name.swept, dict(name.arguments)[name.swept])) if name.swept else ""
        solvers.append(replace(_solver(each), name=shown(each), given=shown(name), curve=curve))
    for saved, same in grouped(solvers, lambda each: each.name).items():
        if any(each.parameters != same[0].parameters for each in same):
            raise InputError(f'two solvers would be saved as "{saved}", since passwords and queries are left out.')
    return tuple(dict.fromkeys(solvers))


def solver_named(text: str) -> Solver:
    solver, *others = solvers_named([text])
    if others:
        raise InputError(f'solver "{text}" stands for {1 + len(others)} solvers; give each parameter one value.')
    return solver


def _paths(name: SolverName) -> Iterator[str]:
    if (location := name.base.rpartition(":")[0]).endswith(".py"):
        yield location
    for _, text in name.arguments:
        with suppress(InputError):  # reported with the solver's name later
            if isinstance(value := literal(text), str) and len(value) > 1:
                yield value


def _solver(name: SolverName) -> Solver:
    if name.base in registry.BACKENDS:
        facts = registry.facts_of(name.base)
        return Solver(str(name), str(name), registry.BACKENDS[name.base], "solve", facts, _checked(name, facts))
    location, _, function = _address(name.base).rpartition(":")
    return Solver(str(name), str(name), location, function, UNKNOWN, name.values())


def _checked(name: SolverName, facts: Facts) -> dict[str, Any]:
    valid, values = facts.parameters or {}, name.values()
    for key, value in values.items():
        if key not in valid:
            raise no_such_parameter(str(name), key, list(valid))
        try:
            values[key] = valid[key].parse(value)
        except InputError as error:
            raise InputError(f'solver "{name}", {key}: {error}') from None
    return values


def no_such_parameter(solver: str, key: str, valid: list[str]) -> InputError:
    takes = f"It takes: {', '.join(valid)}" if valid else "It takes none"
    return InputError(f'solver "{solver}" has no parameter "{key}"{did_you_mean(key, valid)}. {takes}.')


def _address(name: str) -> str:
    location, _, function = name.rpartition(":")
    if location and all(part.isidentifier() for part in function.split(".")):
        return name
    installed = registry.plugins()
    if name in installed:
        return installed[name]
    if name.endswith(".py"):
        raise InputError(f'solver "{name}" names no function; write it as {name}:solve.')
    names = [*registry.BACKENDS, *installed]
    raise InputError(
        f'no solver "{name}"{did_you_mean(name, names)}. Choose from {", ".join(names)}, '
        "or give path/to/file.py:function or package.module:function."
    )
