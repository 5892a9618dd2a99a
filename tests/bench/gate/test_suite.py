"""Real gates on pytest-benchmark suites, only on changes that noise cannot flip."""

from pathlib import Path

import pytest
from support import commit, git, verdicts

GATE = ["gate", "--base=HEAD", "--pytest=bench", "--repeats=3", "--out=out", "--tolerance=300%", "--budget=120"]
PACK = """
import time
def wait(): time.sleep(0.001)
def total(values): return sum(values)
def drain(values): values.pop(); time.sleep(0.001)
"""


def by_test():
    return {name.partition("::")[2] or name: text for name, text in verdicts().items()}


def test_an_ordinary_suite_is_gated_as_it_is(cli, write, tmp_path):
    write("src/pack.py", PACK)
    write("pyproject.toml", '[tool.pytest.ini_options]\naddopts = "--benchmark-skip --benchmark-autosave"\n')
    write(
        "bench/conftest.py",
        f"""
        import os, pytest

        @pytest.fixture(scope="session")
        def values():
            mark = {str(tmp_path / "held")!r} + str(os.getpid())
            os.mkdir(mark)
            yield [1, 2, 3]
            os.rmdir(mark)
        """,
    )
    write(
        "bench/test_pack.py",
        """
        import pack, pytest

        @pytest.mark.parametrize("times", [1, 100])
        def test_total(benchmark, values, times):
            assert benchmark(pack.total, values * times) == 6 * times

        def test_wait(benchmark):
            benchmark(pack.wait)

        def test_setup(benchmark):
            benchmark.pedantic(pack.drain, setup=lambda: (([1],), {}), rounds=3)

        @pytest.mark.parametrize("rounds", [1, 40])
        def test_counted(benchmark, rounds):
            values = [0] * rounds
            benchmark.pedantic(pack.drain, (values,), rounds=rounds)
            assert not values and benchmark.stats.stats.rounds == rounds

        def test_skipped(benchmark):
            pytest.skip("not here")

        def test_no_benchmark():
            assert False
        """,
    )
    commit()
    write(
        "src/pack.py",
        PACK.replace("sum(values)", "max(values)").replace("wait(): time.sleep(0.001)", "wait(): time.sleep(0.05)"),
    )
    before = git("status", "--porcelain", "--ignored")
    done = cli(*GATE, "--repeats=4")
    found = by_test()
    assert done.code == 1 and "new side's tests" in done.out
    assert found.pop("test_wait").startswith("regressed") and "not here" in found.pop("test_skipped")
    assert "now failed: assert 3 ==" in found.pop("test_total[1]") and "now failed" in found.pop("test_total[100]")
    assert found == dict.fromkeys(["test_setup", "test_counted[1]", "test_counted[40]"], "")
    assert git("status", "--porcelain", "--ignored") == before + "?? out/\n" and not list(tmp_path.glob("held*"))


def test_a_changed_benchmark_is_no_change_in_speed(cli, write):
    test = "import pack\ndef test_wait(benchmark): benchmark(lambda: [pack.wait() for _ in range({})])\n"
    write("pack.py", PACK)
    write("bench/test_work.py", test.format(1))
    write("bench/test_names.py", "from pack import wait\ndef test_old(benchmark): benchmark(wait)\n")
    write("bench/test_gone.py", "def test_gone(benchmark): benchmark(int)\n")
    commit()
    write("pack.py", PACK + "added = wait\n")
    write("bench/test_work.py", test.format(9) + "def test_new(benchmark): benchmark(pack.added)\n")
    write("bench/test_names.py", "from pack import added\ndef test_old(benchmark): benchmark(added)\n")
    Path("bench/test_gone.py").unlink()
    done = cli(*GATE)
    assert done.code == 0 and "1 incomparable, 2 unchanged" in done.out and "cannot run" in by_test()["test_new"]
    assert "not measured: bench/test_work.py." in done.out and "ran its own: bench/test_names.py." in done.out
    assert "not run: bench/test_gone.py::test_gone." in done.out


def test_a_suite_that_no_longer_imports_has_regressed(cli, write):
    write("pack.py", PACK)
    write("bench/test_pack.py", "import pack\ndef test_wait(benchmark): benchmark(pack.wait)\n")
    commit()
    write("pack.py", "raise KeyError('oops')\n")
    assert cli(*GATE).code == 1 and "oops" in by_test()["test_wait"]


def test_code_that_lives_in_the_tests_is_never_passed(cli, write):
    test = "import time\ndef test_wait(benchmark): benchmark(time.sleep, {})\n"
    write("bench/test_pack.py", test.format(0.001))
    commit()
    write("bench/test_pack.py", test.format(0.01))
    assert cli(*GATE).code == 3 and "the same code" in by_test()["test_wait"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "no selected test"),
        (["--pytest=gone"], "gone"),
        (["--samples=9"], "own inputs"),
        (["--pytest=.."], "outside"),
    ],
)
def test_what_is_no_suite_is_refused(cli, write, options, cause):
    write("bench/test_plain.py", "def test_plain(): assert True\n")
    commit()
    done = cli(*GATE, *options)
    assert done.code == 2 and cause in done.err
