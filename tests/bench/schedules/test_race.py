"""Standings under rounds that go on while the answer is open, by seeded simulation."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from support import CASE, simulated, timed

from lsqbench.analysis.ranking import rankings
from lsqbench.bench.environments.environment import Contender, Environment
from lsqbench.bench.schedules.race import Race
from lsqbench.bench.sweeps.sweep import make_sweep
from lsqbench.records.measurement import Trial

NAMES = ("numpy", "qr", "svd")


def raced(random, levels, noise, **options):
    """The machine drifts from round to round, and each process adds noise with heavy tails."""
    sweep, here, measurements = make_sweep(None, {"solvers": NAMES[: len(levels)]} | options, {}), Environment(), []
    race, drift = Race(sweep, CASE, [Contender(each, here) for each in sweep.solvers], []), 0.0
    for round_ in range(sweep.most_rounds):
        race.begin(round_)
        drift += random.normal(0, 0.1)
        for contender in race.due(round_):
            seconds = levels[NAMES.index(contender.solver.name)] * np.exp(drift + noise * random.standard_t(3))
            measurements.append(replace(timed(contender.solver.name, [seconds])[0], round=round_))
            race.add(contender, Trial(measurements[-1:], [seconds]))
    (ranking,) = rankings(simulated(measurements).results)
    return [(ranking.standings[ranking.named(name)], ranking.named(name).time.rounds) for name in NAMES[: len(levels)]]


def rates(levels, noise, trials=400):
    """Of each solver's standings."""
    random = np.random.default_rng(0)
    races = [raced(random, levels, noise) for _ in range(trials)]
    counts = [Counter(standing for standing, _ in own) for own in zip(*races, strict=True)]
    return [Counter({standing: number / trials for standing, number in each.items()}) for each in counts]


@pytest.mark.parametrize("noise", [0.01, 0.04, 0.1])
def test_neither_of_two_equal_solvers_is_the_fastest(noise):
    one, other = rates((1e-3, 1e-3), noise)
    assert one["fastest"] + other["fastest"] <= 0.05
    assert noise > 0.04 or one["tied"] > 0.9


@pytest.mark.parametrize("noise", [0.01, 0.04, 0.1])
def test_a_quarter_slower_is_behind_and_not_tied(noise):
    _, slower = rates((1e-3, 1.25e-3), noise)
    assert slower["tied"] <= 0.01 and slower["behind"] >= 0.9


def test_rounds_go_to_those_who_may_lead():
    close, other, loser = raced(np.random.default_rng(0), (1e-3, 1.05e-3, 5e-3), 0.1)
    assert loser == ("behind", 3) and close[1] == other[1] > 6


def test_repeats_fixes_the_rounds_and_max_rounds_bounds_them():
    random = np.random.default_rng(0)
    assert [rounds for _, rounds in raced(random, (1, 1, 9), 0.2, repeats=5)] == [5, 5, 5]
    assert raced(random, (1e-3, 1e-3), 0.2, max_rounds=4) == [("undecided", 4)] * 2


def test_one_round_never_gives_a_tie():
    run = simulated(timed("a", [9.5]), timed("b", [16.6]), timed("c", [900]))
    assert list(run.summary["standing"]) == ["undecided", "undecided", "behind"]


@pytest.mark.parametrize(
    ("digits", "growth", "measured"),
    [
        ([0, 0, 0, 0, 0, 4, 15, 15], 2, 7),
        ([3, 3, 7, 7, 13, 13, 13, 13], 2, 6),
        ([2, 3, 3, 3, 3, 3, 3, 3], 2, 5),
        ([15, 15, 15, 15, 15, 8, 4, 2], 0.5, 8),
    ],
)
def test_a_curve_goes_on_until_more_work_brings_no_more_digits(digits, growth, measured):
    sweep, here = make_sweep(None, {"solvers": "cg[iterations=1..128]"}, {}), Environment()
    race, points = Race(sweep, CASE, [Contender(each, here) for each in sweep.solvers], []), 0
    while due := race.due(0):
        race.add(due[0], Trial(timed(due[0].solver.name, [1e-3 * growth**points], digits=digits[points])))
        points += 1
    assert points == measured
