"""The action's gate. It hands its exit code on to a later step, so that a failure gets its comment too."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path


def git(*arguments: str) -> str:
    return subprocess.run(["git", *arguments], capture_output=True, text=True).stdout.strip()


def merge_base() -> str:
    """By default a pull request is checked out merged into its base, which is then the first parent."""
    merge = os.environ["GITHUB_SHA"]
    if os.environ["GITHUB_EVENT_NAME"] != "pull_request" or git("rev-parse", "HEAD") != merge:
        raise ValueError("this is not the merge commit of a pull request, so give the input base")
    if not git("rev-parse", "--verify", "--quiet", "HEAD^1"):
        git("fetch", "--no-tags", "--depth=2", "origin", merge)
    return "HEAD^1"


def gate(report: Path, summary: Path) -> int:
    try:
        arguments = [f"--base={os.environ['BASE'] or merge_base()}", *shlex.split(os.environ["ARGUMENTS"])]
    except ValueError as error:
        print(f"::error::lsqbench: {error}.")
        return 2
    command = [sys.executable, "-P", "-m", "lsqbench", "gate", *arguments, f"--out={report}"]
    return subprocess.run(command, env=os.environ | {"GITHUB_STEP_SUMMARY": str(summary)}).returncode


def append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(text)


if __name__ == "__main__":
    folder = Path(tempfile.mkdtemp(prefix="lsqbench-", dir=os.environ["RUNNER_TEMP"]))
    report, summary = folder / "report", folder / "summary.md"
    code = gate(report, summary)
    if not summary.exists():  # or the comment would go on showing an earlier verdict
        summary.write_text("# lsqbench gate\n\n**No verdict: the gate could not run.** The job's log says why.\n")
    append("GITHUB_STEP_SUMMARY", summary.read_text(encoding="utf-8"))
    append("GITHUB_OUTPUT", f"exit-code={code}\nreport={report}\nsummary={summary}\n")
