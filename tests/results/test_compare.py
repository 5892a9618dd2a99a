from dataclasses import replace

import pytest
from support import CASE, saved, timed

from lsqbench.results.rows import Measurement, Status

BASE, AGAIN = [1.0, 1.1, 0.9, 1.05, 0.95], [1.2, 1.1, 1.3, 1.25, 1.15]
STEADY = timed("steady", BASE)


@pytest.mark.parametrize(
    ("new", "code", "words"),
    [
        (timed("s", BASE), 0, "2 unchanged"),
        (timed("s", AGAIN), 0, "2 unchanged"),
        (timed("s", AGAIN) + timed("added", BASE), 0, "new"),
        (timed("s", [0.2] * 5), 0, "improved"),
        (timed("s", [3 * each for each in BASE]), 1, "slower"),
        (timed("s", [0.2] * 5, digits=12.9), 1, "accuracy fell"),
        (timed("s", AGAIN, digits=13.5, min_digits=13.8), 1, "accuracy fell"),
        (timed("s", AGAIN, peak_bytes=10**7), 1, "memory rose"),
        (timed("s", AGAIN, status=Status.WRONG), 1, "now wrong"),
        ([Measurement("s", CASE, status=Status.TIMEOUT)], 1, "now timeout"),
        ([], 1, "vanished"),
        (timed("s", [0.3, 1.8, 9]), 3, "inconclusive"),
        (timed("s", [9] * 5, machine="other"), 3, "incomparable"),
        (timed("s", AGAIN, machine="other", digits=2.0), 1, "accuracy fell"),
    ],
)
def test_verdicts_and_exit_codes(cli, new, code, words):
    done = cli("compare", saved("a", STEADY, timed("s", BASE)), saved("b", STEADY, new))
    assert done.code == code and words in done.out


def test_other_thread_counts_are_compared_only_on_request(cli):
    runs = saved("a", timed("s", BASE)), saved("b", timed("s", [9] * 5, replace(CASE, threads=2)))
    assert (cli("compare", *runs).code, cli("compare", *runs, "--any-machine").code) == (3, 1)


def test_runs_with_nothing_in_common_never_pass(cli):
    assert cli("compare", saved("a", STEADY), saved("b", timed("other", BASE))).code == 3
    assert cli("compare", saved("c"), saved("d")).code == 3
