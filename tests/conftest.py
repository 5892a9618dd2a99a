import os
import signal
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import PROJECT

from lsqbench.bench.engine import disturbance
from lsqbench.bench.host import machine
from lsqbench.cli.app import app


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for variable in ("GITHUB_STEP_SUMMARY", "PYTEST_XDIST_WORKER"):  # the second turns off a child's benchmarks
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture(autouse=True)
def as_if_quiet(request, monkeypatch):
    """The suite must pass on a busy machine, so only the tests marked `real_load` notice other work."""
    if not request.node.get_closest_marker("real_load"):
        monkeypatch.setattr(disturbance, "condition_of", lambda *_: disturbance.Condition.CLEAN)
        monkeypatch.setattr("lsqbench.bench.sweeps.plan.free_cores", machine.cores)


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("LSQBENCH_DATA", PROJECT.parent / "shared" / "data"))
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("LSQBENCH_REQUIRE_DATA") else pytest.skip
        stop("the reference data sets are not here; name their folder in LSQBENCH_DATA")
    return folder


@pytest.fixture
def write():
    def write(name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    return write


@dataclass
class Finished:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    def cli(*arguments):
        handler = signal.getsignal(signal.SIGTERM)
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            app([str(each) for each in arguments], prog_name="lsqbench")
        signal.signal(signal.SIGTERM, handler)
        return Finished(stop.value.code, *capsys.readouterr())

    return cli
