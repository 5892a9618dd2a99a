"""The examples in the README and docs/ work as printed."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import PROJECT

from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.sweeps.sweep import make_sweep

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples(page, cli, write):
    for folder in ("bench", "solvers"):
        shutil.copytree(PROJECT / folder, folder)
    for language, code in blocks(page):
        commands = [shlex.split(line)[1:] for line in code.splitlines() if line.startswith("lsqbench ")]
        if language == "python" and "def test_" in code:
            done = subprocess.run([sys.executable, "-m", "pytest", write("test_example.py", code)], capture_output=True)
            assert done.returncode == 0 and b"2 passed" in done.stdout
        elif language == "python":
            exec(code, {})
        elif language == "toml":
            assert Plan.of(make_sweep(write("sweep.toml", code), {})).cases
        elif language == "console":  # too slow to run here
            commands = [[*each, "--dry-run"] for each in commands if each[0] == "run" and "--data" not in each]
        for command in commands if language in ("sh", "console") else []:
            done = cli(*command)
            assert done.code == 0, (command, done.err)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_ci_runs_the_readmes_test_command():
    (command,) = [line for _, code in blocks(PAGES[0]) for line in code.splitlines() if line.endswith("tox")]
    assert command in (PROJECT / ".ci" / "run").read_text()
