"""SGD against the others: each team is judged by its quickest way to a few digits."""

from lsqbench.records.result import Result

DIGITS = (1, 2, 3)
LEAST_ROUNDS = 3  # on both sides of a ratio that is stated
SGD = ("sgd", "sklearn-sgd")
RIVAL = "the strongest rival"
TEAMS = {**{name: (name,) for name in (*SGD, "cg", "auto")}, RIVAL: ("lsqr", "numpy-normal", "aocl")}


def members(team: str, results: list[Result]) -> list[Result]:
    return [each for each in results if each.base in TEAMS[team]]


def has_curves(results: list[Result]) -> bool:
    return any(each.base in SGD and "epochs=" in each.solver for each in results)


def has_digits(result: Result, digits: float) -> bool:
    """Even where it is `wrong`, as any answer with fewer than two is."""
    return result.has_answer and (result.digits or 0) >= digits


def quickest(team: str, digits: float, results: list[Result]) -> Result | None:
    """Chosen by the first round alone, so that the later rounds, which time only those chosen, cannot change it."""
    timed = {each: each.time for each in members(team, results) if each.time and has_digits(each, digits)}
    return min(timed, key=lambda each: timed[each].by_round[min(timed[each].samples)], default=None)
