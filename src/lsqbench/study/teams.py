"""SGD against the others: each team is judged by its quickest way to a few digits."""

from lsqbench.records.result import Result

DIGITS = (1, 2, 3)
LEAST_ROUNDS = 3  # on both sides of a ratio that is stated
LONGEST_POINT = 30.0  # seconds: a curve ends where its next point would take longer
LONG_CALL = 10.0  # from here on, only the best of its kind gets more
Team = tuple[str, ...]  # solvers, with any parameters

SGD: Team = ("sgd", "sklearn-sgd")
_RIVALS: Team = ("lsqr", "numpy-normal", "aocl")
OTHERS: Team = ("cg", "auto", *_RIVALS)
TEAMS: dict[str, Team] = {**{name: (name,) for name in (*SGD, "cg", "auto")}, "the strongest rival": _RIVALS}


def members(team: Team, results: list[Result]) -> list[Result]:
    return [each for each in results if each.base in team]


def has_curves(results: list[Result]) -> bool:
    return any(each.base in SGD and "epochs=" in each.solver for each in results)


def has_digits(result: Result, digits: float) -> bool:
    """Even where it is `wrong`, as any answer with fewer than two is."""
    return result.has_answer and (result.digits or 0) >= digits


def quickest(team: Team, digits: float, results: list[Result]) -> Result | None:
    """Chosen by the first round alone, so that the later rounds, which time only those chosen, cannot change it."""
    timed = {each: each.time for each in members(team, results) if each.time and has_digits(each, digits)}
    return min(timed, key=lambda each: timed[each].by_round[min(timed[each].samples)], default=None)
