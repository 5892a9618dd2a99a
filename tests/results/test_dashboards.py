"""The types here restate BenchmarkResult of github-action-benchmark, and Bencher's two JSON schemas."""

import msgspec
import pytest
from support import saved, timed

from lsqbench.records.measurement import Status


class BenchmarkResult(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    value: float
    unit: str
    range: str = ""
    extra: str = ""


class Metric(msgspec.Struct, forbid_unknown_fields=True):
    value: float
    lower_value: float = 0
    upper_value: float = 0


class Entry(msgspec.Struct, forbid_unknown_fields=True):
    measures: dict[str, dict[str, float]]


CASE = "regression 1,000 × 10, 1 thread"


@pytest.fixture
def export(cli):
    folder = saved("run", timed("right", [1, 2, 3]), timed("cheat", [0.1], status=Status.WRONG, digits=0.5))
    return lambda name, kind: msgspec.json.decode(cli("export", folder, "--format", name).out, type=kind)


def test_github_action_benchmark_gets_no_time_for_a_wrong_answer(export):
    assert {each.name: each.value for each in export("github-action-benchmark", list[BenchmarkResult])} == {
        f"cheat, {CASE}: digits lost": 15.5,
        f"right, {CASE}": 2e9,
        f"right, {CASE}: digits lost": 2,
    }


def test_bencher_gets_nanoseconds_and_digits(export):
    found = export("bencher", dict[str, dict[str, Metric]])
    latency = found[f"right, {CASE}"]["latency"]
    assert latency.lower_value < latency.value == 2e9 < latency.upper_value
    assert found[f"cheat, {CASE}"] == {"digits": Metric(0.5)}
    assert export("bencher-v1", dict[str, list[Entry]])[f"right, {CASE}"][0].measures["digits"] == {"value": 14}
