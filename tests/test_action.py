"""The steps of action.yml, run as a runner would run them, against a stand-in for gh."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import GOOD_SOLVER, PROJECT, SINGLE_SOLVER, commit, git

pytestmark = pytest.mark.skipif(os.name != "posix", reason="runs bash")
ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
GH = """
import json, os, pathlib, sys
store, words = pathlib.Path(os.environ["COMMENTS"]), sys.argv[1:]
comments = json.loads(store.read_text())
if words[:3] == ["pr", "view", "7"]:
    sys.exit(print(json.dumps({"comments": comments})))
if os.environ["GH_TOKEN"] != "may-write":
    sys.exit("HTTP 403")
method, path, body = words[2], words[3].removeprefix("repos/owner/name/issues/"), json.load(sys.stdin)["body"]
if (method, path) == ("POST", "7/comments"):
    comments.append({"url": f"pull/7#issuecomment-{len(comments)}", "viewerDidAuthor": True, "body": body})
else:
    assert method == "PATCH"
    comments[int(path.removeprefix("comments/"))]["body"] = body
store.write_text(json.dumps(comments))
"""


@pytest.fixture
def job(write, tmp_path):
    write("bin/gh", f"#!{sys.executable}\n{GH}").chmod(0o755)
    write(
        "comments.json", json.dumps([{"url": "", "viewerDidAuthor": False, "body": "<!-- lsqbench gate --> a quote"}])
    )

    def run(folder, event="pull_request", **inputs):
        """Returns the last step's exit code, and what all printed. lsqbench is installed already."""
        values = {f"inputs.{name}": inputs.get(name, each.get("default")) for name, each in ACTION["inputs"].items()}
        values["github.event.pull_request.number"] = "7"
        runner = {
            "PATH": os.pathsep.join([str(tmp_path / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]),
            "GITHUB_SHA": git("-C", folder, "rev-parse", "HEAD").strip(), "GITHUB_EVENT_NAME": event,
            "GITHUB_ACTION_PATH": PROJECT, "GITHUB_REPOSITORY": "owner/name", "RUNNER_TEMP": tmp_path,
            "GITHUB_OUTPUT": write(tmp_path / "output", ""), "GITHUB_STEP_SUMMARY": write(tmp_path / "step.md", ""),
            "COMMENTS": tmp_path / "comments.json",
        }  # fmt: skip
        printed = ""
        for step in ACTION["runs"]["steps"][1:]:
            own = {name: values[text.strip("${ }")] for name, text in step["env"].items()}
            command = ["bash", "-eo", "pipefail", "-c", step["run"]]
            done = subprocess.run(command, cwd=folder, env=os.environ | runner | own, capture_output=True, text=True)
            printed += done.stdout + done.stderr
            outputs = (line.split("=", 1) for line in (tmp_path / "output").read_text().splitlines())
            values |= {f"steps.gate.outputs.{name}": value for name, value in outputs}
            assert done.returncode == 0 or step is ACTION["runs"]["steps"][-1], printed
        return done.returncode, printed

    return run


def test_a_pull_request_is_gated_and_keeps_one_comment(job, write, monkeypatch, tmp_path):
    def comments():
        return [each["body"] for each in json.loads(Path("comments.json").read_text())]

    monkeypatch.chdir(write("origin/my solver.py", GOOD_SOLVER).parent)
    commit()
    write("my solver.py", SINGLE_SOLVER)
    commit()
    monkeypatch.chdir(tmp_path)
    git("clone", "-q", "--depth=1", (tmp_path / "origin").as_uri(), "checkout")
    arguments = "--solvers 'my solver.py:solve' --samples 60 --features 3 --repeats 3 --tolerance 300%"
    assert job("checkout", arguments=arguments, token="may-write")[0] == 1
    assert "accuracy fell" in comments()[1] and "accuracy fell" in Path("step.md").read_text()
    code, printed = job("checkout", "push", arguments=arguments, token="may-write")
    assert code == 2 and "give the input base" in printed
    assert len(comments()) == 2 and comments()[0].endswith("a quote") and "could not run" in comments()[1]
    code, printed = job("checkout", arguments="'$(touch hacked)'", token="read-only")
    assert code == 2 and "::notice::" in printed and "403" in printed and not Path("checkout/hacked").exists()


@pytest.mark.actionlint
def test_actionlint_accepts_the_action_and_its_example(write):
    """actionlint reads an action's metadata where a workflow uses it, but checks steps only in a workflow."""
    (example,) = re.findall(r"```yaml\n(.*?)```", (PROJECT / "docs" / "ci.md").read_text(), re.DOTALL)
    shutil.copy(PROJECT / "action.yml", ".")
    write(".github/workflows/example.yml", example.replace("OWNER/lsqbench@REF", "./"))
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    write(
        ".github/workflows/steps.yml", yaml.dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"gate": job}})
    )
    git("init", "-q")
    done = subprocess.run(["actionlint"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
