"""Timing logic, on a fake clock."""

from random import Random

import numpy as np
import pytest

from lsqbench.bench.gate.duel import alternate, log_ratios
from lsqbench.bench.timing import worker
from lsqbench.bench.timing.turn import take_samples


class Clock:
    def __init__(self, slowing=0.0):
        self.now, self.slowing = 0.0, slowing

    def timer(self, cost):
        def time_loops(loops):
            seconds = cost * (1 + self.slowing * self.now)
            self.now += loops * seconds
            return seconds

        return time_loops


@pytest.mark.parametrize("cost", [1e-7, 1e-5, 3e-3])
def test_fast_calls_are_looped_to_the_target(cost):
    clock = Clock()
    loops, samples = take_samples(clock.timer(cost), target=0.02)
    assert samples == [cost] * 3
    assert 0.014 <= loops * cost < 0.03 and clock.now < 0.1


def test_a_slow_call_is_sampled_once():
    clock = Clock()
    assert take_samples(clock.timer(30), target=0.02) == (1, [30])
    assert clock.now == 30


def test_taking_turns_cancels_drift():
    ratios = []
    for seed in range(40):
        clock = Clock(slowing=10)  # the machine ends up over twice as slow
        _, samples = alternate([clock.timer(1e-4), clock.timer(1.1e-4)], Random(seed))
        ratios.append(log_ratios(*samples))
        assert samples[0][-1] > 2e-4
    assert np.exp(np.mean(ratios, axis=0)) == pytest.approx([1.1, 1.1], abs=0.01)


def test_one_slow_turn_shows_in_the_total_alone():
    assert np.exp(log_ratios([1] * 10, [1] * 9 + [11])) == pytest.approx([1, 2])


def test_the_worker_times_the_calls_and_nothing_else(monkeypatch, write):
    np.save("X.npy", np.eye(2))
    np.save("y.npy", np.ones(2))
    file = write("ticking.py", "now = 0\ndef solve(X, y):\n    global now\n    now += 7\n    return y\n")
    session = worker.Session()
    session.load("s", str(file), "solve")
    session.problem(["X.npy", "y.npy"])
    with monkeypatch.context() as patch:
        patch.setattr(worker.time, "perf_counter", lambda: worker.sys.modules["ticking"].now)
        assert session.time("s", loops=5, slowdown=0) == {"seconds": 7, "answer": [1, 1]}
