import pytest
from support import PROJECT

from lsqbench import InputError
from lsqbench.bench.sweeps.estimates import case_seconds
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.sweeps.shards import shard_of
from lsqbench.bench.sweeps.sweep import make_sweep
from lsqbench.solvers.solver import solvers_named


def plan(file=None, **options):
    return Plan.of(make_sweep(file, options))


def test_cases_are_the_product_of_the_lists():
    cases = plan(samples="1e2, 200,200", features="1,2,", dtype="float32,float64", threads="1").cases
    assert len(cases) == 8 and {case.samples for case in cases} == {100, 200}


def test_a_condition_number_that_the_shape_cannot_have_is_left_out():
    made = plan(problem="conditioned", samples=9, features="1,2", cond="1,1e3")
    assert [(case.features, case.cond) for case in made.cases] == [(1, 1), (2, 1), (2, 1e3)]
    assert "1 conditioned case left out" in made.remarks[-1]


def test_the_quick_sweep_has_one_feature_and_hard_cases():
    cases = plan().cases
    assert {case.problem for case in cases} == {"regression", "conditioned", "rank-deficient"}
    assert min(case.features for case in cases) == 1


def test_options_win_over_a_file_as_windows_saves_it(write):
    file = write(
        "s.toml",
        b"\xef\xbb\xbfseed = 3\r\nmin-digits = 9\r\n[[grid]]\r\nsamples = 10\r\nfeatures = [1, 2]\r\n",
    )
    made = plan(file, samples="50")
    assert [(case.samples, case.features, case.seed) for case in made.cases] == [(50, 1, 3), (50, 2, 3)]
    assert made.sweep.min_digits == 9


def test_tolerances_by_solver_and_case(write):
    text = 'tolerance = "20%"\n[[tolerances]]\nsolver = "qr"\nfeatures = [1]\ntolerance = 0.5'
    made = plan(write("s.toml", text), samples=9, features="1,2")
    found = [
        made.sweep.tolerance_for(solver, case, 0.1) for solver in solvers_named(["qr", "svd"]) for case in made.cases
    ]
    assert found == [0.5, 0.2, 0.2, 0.2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"solvers": "cholesy"}, 'did you mean "cholesky"'),
        ({"solvers": "mine.py"}, "mine.py:solve"),
        ({"problem": "polynomal"}, 'did you mean "polynomial"'),
        ({"samples": "10,000"}, "commas separate values"),
        ({"samples": "1.5"}, "whole number"),
        ({"timeout": "nan"}, "--timeout"),
        ({"max_memory": "8"}, "8GB"),
        ({"tolerance": "5"}, "write 5% or 0.05"),
        ({"cond": "10"}, "needs --problem conditioned"),
        ({"problem": "conditioned", "features": 1}, "no such case.*always 1"),
        ({"target": "y"}, "give --data too"),
        ({"threads": "9999"}, "cores"),
        ({"samples": range(1, 200), "features": range(1, 200)}, "the limit is 10,000"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        plan(**options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sample = 5", 'did you mean "samples"'),
        ("[[grid]]\nfeature = 1", 'did you mean "features"'),
        ("a = ", "line 1|end of"),
        pytest.param("samples = " + "[" * 5000 + "]" * 5000, "nested too deeply", id="deep"),
    ],
)
def test_bad_files_are_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        plan(write("s.toml", text))


@pytest.mark.parametrize("file", sorted((PROJECT / "bench").glob("*.toml")), ids=lambda file: file.name)
def test_the_projects_sweep_files_are_valid(file):
    assert plan(file).cases


def test_slow_calls_are_not_repeated_unless_asked():
    assert [make_sweep(None, {"samples": 9}).rounds_for(seconds) for seconds in (0.1, 4, 30)] == [3, 3, 1]
    assert make_sweep(None, {"samples": 9, "repeats": 4}).rounds_for(30) == 4


def test_shards_share_the_cases_evenly_by_cost():
    whole = plan(samples="1e3,3e3,1e4,2e4", features="10,100,300,500,700")
    shards = [shard_of(whole, index, 3).cases for index in (1, 2, 3)]
    costs = [sum(case_seconds(whole, case) for case in cases) for cases in shards]
    assert sorted(map(repr, (case for cases in shards for case in cases))) == sorted(map(repr, whole.cases))
    assert max(costs) < 1.15 * min(costs)
