"""Every statistical claim, by seeded simulation."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from support import simulated, timed

from lsqbench.analysis.compare import drifting_time
from lsqbench.analysis.evidence import Evidence
from lsqbench.analysis.gaps import gap
from lsqbench.analysis.ranking import rankings
from lsqbench.analysis.sequential import SequentialTest
from lsqbench.analysis.statistics import fisher_chance, welch_chance
from lsqbench.analysis.verdicts import Verdict, compare
from lsqbench.records.case import Case
from lsqbench.records.measurement import Status


def summaries(random, count, rounds, level=1.0, noise=0.2):
    centres = np.broadcast_to(level, count)
    times = [centre * np.exp(noise * random.standard_normal(rounds)) for centre in centres]
    return simulated(*(timed("s", each, Case("regression", i + 1, 1)) for i, each in enumerate(times))).results


@pytest.mark.parametrize("rounds", [2, 4, 5, 10, 20])
def test_intervals_cover_the_true_time(rounds):
    rows = summaries(np.random.default_rng(rounds), 2000, rounds)
    assert 0.95 <= np.mean([row.interval[0] < 1 < row.interval[1] for row in rows]) < 0.995


@pytest.mark.parametrize("rounds", [10, 20])
def test_intervals_cover_the_median_where_processes_come_in_two_speeds(rounds):
    random = np.random.default_rng(rounds)
    times = np.exp(random.choice([-0.2, 0.2], (1000, rounds)) + random.normal(0, 0.05, (1000, rounds)))
    summary = simulated(*(timed(str(index), each) for index, each in enumerate(times))).summary
    assert ((summary["seconds_low"] < 1) & (summary["seconds_high"] > 1)).mean() >= 0.95


def test_the_chances_agree_with_scipy():
    assert fisher_chance(1, 7, 5, 9) == pytest.approx(stats.fisher_exact([[1, 6], [5, 4]], "less").pvalue)
    lower, higher = [5.1, 6.0, 5.5], [6.2, 7.5, 6.1, 6.6]
    expected = stats.ttest_ind(lower, higher, equal_var=False, alternative="less").pvalue
    assert welch_chance(lower, higher) == pytest.approx(expected)


def random_solver(random, digits, spread, failing):
    rounds = timed("s", [1] * 8)
    rounds = [replace(each, digits=random.normal(digits, spread)) for each in rounds]
    failures = [replace(each, status=Status.FAILED) for each in rounds if random.random() < failing]
    return Evidence.of(rounds + failures)


@pytest.mark.parametrize(
    ("base", "new", "least", "most"),
    [
        ((6.3, 0.2, 0), (6.3, 0.2, 0), 0, 0.005),
        ((8, 1, 0), (8, 1, 0), 0, 0.005),
        ((14, 0, 0.1), (14, 0, 0.1), 0, 0.005),
        ((14, 0, 0.6), (14, 0, 0.6), 0, 0.005),
        ((8, 0.3, 0), (6, 0.3, 0), 0.95, 1),
        ((14, 0, 0), (14, 0, 1), 1, 1),
    ],
)
def test_a_random_solver_regresses_only_beyond_its_own_spread(base, new, least, most):
    random = np.random.default_rng(0)
    verdicts = [compare(random_solver(random, *base), random_solver(random, *new), 0.1, None) for _ in range(600)]
    assert least <= np.mean([each.verdict is Verdict.REGRESSED for each in verdicts]) <= most


@pytest.mark.parametrize("rounds", [1, 2, 3, 4, 5, 10])
def test_noise_is_no_lead_and_a_large_gap_is(rounds):
    random = np.random.default_rng(rounds)
    first, equal, slow = (summaries(random, 1000, rounds, level) for level in (1, 1, 4))
    assert np.mean([gap(a, b).is_slower or gap(a, b).is_faster for a, b in zip(first, equal, strict=True)]) < 0.06
    assert np.mean([gap(b, a).is_slower for a, b in zip(first, slow, strict=True)]) > 0.9


def test_many_samples_in_one_process_are_one_round():
    run = simulated(timed("a", [1.0]) * 500, timed("b", [1.2]) * 500)
    assert len(rankings(run.results)[0].leaders) == 2


def test_a_fast_wrong_or_rough_answer_never_wins():
    run = simulated(
        timed("wrong", [1] * 4) + timed("wrong", [1], status=Status.WRONG),
        timed("rough", [2] * 4, digits=5.99),
        timed("unscored", [3] * 4, digits=None),
        timed("right", [100] * 4),
    )
    assert [row.solver for row in rankings(run.results)[0].leaders] == ["right"]


def gate(random, slowdown=0.0, noise=0.03, pairs=45, occasional=0.0):
    """Six cases, with heavy tails and a disturbance that wanders and that all cases of a pair share.

    Stalls of the machine, and an `occasional` slowdown, reach the total alone.
    """
    tests, drift = [SequentialTest(0.1, cases=6) for _ in range(6)], 0.0
    for _ in range(pairs):
        drift = 0.5 * drift + noise / 3 * random.standard_normal()
        for index, test in enumerate(tests):
            if test.is_open:
                own, stalls = noise * random.standard_t(3, size=2) / 3**0.5
                typical = np.log1p(slowdown) * (index == 0) + drift + own
                test.add(typical, typical + stalls + np.log1p(occasional) * (index == 0))
    return {test.result().verdict for test in tests}, tests[0].result().verdict


def test_identical_code_fails_at_most_one_gate_in_a_hundred():
    random = np.random.default_rng(0)
    assert np.mean([gate(random)[0] != {Verdict.UNCHANGED} for _ in range(500)]) <= 0.01
    assert np.mean([Verdict.REGRESSED in gate(random, noise=0.15)[0] for _ in range(300)]) <= 0.01


@pytest.mark.parametrize(
    ("slowdown", "noise", "verdict", "least", "most"),
    [
        (0.10, 0.03, Verdict.REGRESSED, 0.95, 1),
        (0.10, 0.15, Verdict.UNCHANGED, 0, 0.02),
        (0.045, 0.03, Verdict.REGRESSED, 0, 0.02),
        (0.0, 0.6, Verdict.INCONCLUSIVE, 0.9, 1),
        (-0.3, 0.03, Verdict.IMPROVED, 0.95, 1),
    ],
)
def test_rates_of_each_verdict(slowdown, noise, verdict, least, most):
    random = np.random.default_rng(1)
    assert least <= np.mean([gate(random, slowdown, noise)[1] is verdict for _ in range(200)]) <= most


@pytest.mark.parametrize(("slowdown", "occasional"), [(0, 0.1), (0, 1.0), (-0.2, 0.5)])
def test_a_slowdown_that_spares_most_turns_is_caught(slowdown, occasional):
    random = np.random.default_rng(3)
    verdicts = [gate(random, slowdown, occasional=occasional)[1] for _ in range(200)]
    assert verdicts.count(Verdict.REGRESSED) >= 190


def test_saved_runs_allow_for_drift_that_their_rounds_do_not_show():
    random = np.random.default_rng(2)
    base, again, slow = (summaries(random, 1000, 5, k * np.exp(random.normal(0, 0.1, 1000)), 0.05) for k in (1, 1, 3))

    def verdicts(new):
        return Counter(
            drifting_time(a.time, b.time, tolerance=1.0, cases=6).verdict for a, b in zip(base, new, strict=True)
        )

    assert (
        verdicts(again)[Verdict.UNCHANGED] >= 975
        and verdicts(again)[Verdict.SLOWER] <= 25
        and verdicts(slow)[Verdict.REGRESSED] >= 990
    )
