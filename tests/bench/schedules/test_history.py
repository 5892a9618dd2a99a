"""The search of a history, on simulated commits."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pytest
from support import CASE, timed

from lsqbench.analysis.evidence import Evidence
from lsqbench.analysis.sequential import SequentialTest
from lsqbench.analysis.steps import Kind, creep, link_of
from lsqbench.analysis.timeline import levels
from lsqbench.analysis.verdicts import Verdict, compare
from lsqbench.bench.schedules.history import Search, survey_points
from lsqbench.records.measurement import Status


@dataclass
class Simulated:
    """`factors` are on the time from a commit on. The noise of a pair has heavy tails."""

    factors: dict = field(default_factory=dict)
    rough_from: float = np.inf
    broken: range = range(0)
    failing: range = range(0)
    length: int = 201
    seed: int = 0
    links: list = field(default_factory=list)
    loaded: set = field(default_factory=set)

    def loads(self, place, solver):
        self.loaded.add(place)
        return place not in self.broken

    def seconds(self, place):
        return np.prod([factor for start, factor in self.factors.items() if start <= place])

    def compare(self, span, keys, thorough):
        assert not set(span) & set(self.broken)
        random, test = (
            np.random.default_rng([self.seed, *span, thorough]),
            SequentialTest(0.1, 2, 4 + 4 * thorough, True),
        )
        for noise in 0.012 * random.standard_t(3, 60):
            test.add(*[np.log(self.seconds(span[1]) / self.seconds(span[0])) + noise] * 2)
        sides = (
            timed("s", [1] * 6, digits=7.0 if place >= self.rough_from else 14.0,
                  status=Status.FAILED if place in self.failing else Status.OK)
            for place in span
        )  # fmt: skip
        self.links.append(link_of(compare(*map(Evidence.of, sides), 0.1, test.result()), *map(str, span), thorough))
        return self.links[-1:]

    def search(self, shortest=None):
        return Search(self, survey_points(self.length, shortest)).run([("s", CASE)])


def named(findings):
    return [
        (int(each.before), int(each.after), each.changes[0].kind, each.changes[0].is_worse) for each in findings.steps
    ]


def test_each_planted_commit_is_named_and_no_other():
    right = 0
    for seed in range(50):
        slow, passing, rough = np.random.default_rng(seed).integers([1, 90, 1], [70, 180, 200]).tolist()
        findings = Simulated({slow: 1.15, passing: 1.15, passing + 20: 1 / 1.15}, rough, seed=seed).search()
        is_exact = {step[:2] for step in named(findings)} == {(c - 1, c) for c in (slow, passing, passing + 20, rough)}
        right += is_exact and creep(findings.overall[0], findings.steps).verdict is Verdict.UNCHANGED
    assert right >= 48


def test_steady_commits_have_no_step_and_no_creep():
    for seed in range(50):
        findings = Simulated(seed=seed).search()
        assert not (findings.steps or findings.gradual or findings.overall[0].changes)


@pytest.mark.parametrize("places", [range(10, 200, 19), range(101, 111)])
def test_small_slowdowns_add_up_to_creep(places):
    findings = Simulated(dict.fromkeys(places, 1.02) | {50: 1.5}).search()
    left = creep(findings.overall[0], findings.steps)
    assert named(findings) == [(49, 50, Kind.TIME, True)] and bool(findings.gradual) == (places.step == 1)
    assert left.verdict is Verdict.REGRESSED and left.low < 1.02**10 < left.high


def test_two_steps_in_one_stretch_are_both_found():
    assert [step[1] for step in named(Simulated({101: 1.2, 103: 1.2, 110: 1.2}).search())] == [101, 103, 110]


@pytest.mark.parametrize("start", range(30, 36))
def test_a_slowdown_of_the_stated_length_is_found_wherever_it_lies(start):
    assert [step[1] for step in named(Simulated({start: 2, start + 5: 0.5}).search(shortest=5))] == [start, start + 5]


def test_the_cost_grows_with_the_logarithm_of_the_range():
    small, large = (Simulated({length // 3: 1.3}, length=length) for length in (200, 200_000))
    assert [named(each.search())[0][1] for each in (small, large)] == [66, 66_666]
    assert len(small.links) < 30 and len(large.links) < len(small.links) + 2 * 10


@pytest.mark.parametrize(
    ("broken", "step"),
    [(range(95, 106), (94, 106)), (range(100, 101), (99, 101)), (range(96), (99, 100)), (range(101, 201), (99, 100))],
)
def test_commits_that_do_not_load_are_passed_over(broken, step):
    commits = Simulated({100: 1.3}, broken=broken)
    assert named(commits.search()) == [(*step, Kind.TIME, True)] and len(commits.loaded) < 70


def test_a_slowdown_hidden_by_a_spell_of_failure_is_a_range():
    assert named(Simulated({97: 1.3}, failing=range(95, 103)).search()) == [
        (94, 95, Kind.STATUS, True),
        (94, 103, Kind.TIME, True),
        (102, 103, Kind.STATUS, False),
    ]


def test_a_longer_range_keeps_the_earlier_survey():
    earlier = survey_points(201, None)
    later = survey_points(231, None, earlier)
    assert later[: len(earlier)] == earlier and later[-1] == 230 and max(b - a for a, b in pairwise(later)) <= 15


def test_the_timeline_holds_the_true_times():
    held = []
    for seed in range(30):
        commits = Simulated({40: 1.3, 120: 0.5}, seed=seed)
        commits.search()
        held += [each.low <= commits.seconds(int(at)) <= each.high for at, each in levels(commits.links, "0").items()]
    assert len(held) > 30 * 17 and np.mean(held) >= 0.95
