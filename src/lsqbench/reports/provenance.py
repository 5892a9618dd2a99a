"""Where a run came from, and how to repeat it."""

import json
import shlex
from typing import Any

from lsqbench.reports.document import Block, Code, Table, Text
from lsqbench.results.run import Run


def environment(runs: list[Run]) -> list[Block]:
    columns = [_facts(run) for run in runs]
    names = dict.fromkeys(name for facts in columns for name, value in facts.items() if value)
    rows = [[name, *(facts.get(name) or "" for facts in columns)] for name in names]
    return [Table(["", *(run.name for run in runs)], rows)] if rows else []


def _facts(run: Run) -> dict[str, str]:
    description = run.description
    system = description.get("environment", {})
    pools = [
        " ".join(filter(None, [pool["library"], pool["version"], pool["kernel"], f"× {pool['threads']}"]))
        for pool in description.get("thread_pools", [])
    ]
    return {
        "machine": "; ".join(run.summary["machine"].unique()),
        "libraries": "; ".join(run.summary["software"].unique()),
        "system": ", ".join(
            f"{key} {system[key]}" for key in ("system", "python", "lsqbench") if key in system
        ).removeprefix("system "),
        "thread pools": "; ".join(sorted(pools)),
        "samples": _samples(description),
        "git commit": description.get("git_commit") or "",
        "started": description.get("started", ""),
    }


def _samples(description: dict[str, Any]) -> str:
    taken = description.get("samples")
    return f"{taken:,}, of which {description['disturbed_samples']:,} were disturbed and left out" if taken else ""


def commands(runs: list[Run]) -> list[Block]:
    blocks: list[Block] = []
    for run in runs:
        if sweep := run.description.get("sweep"):
            blocks += [Text(f"{run.name}:")] * (len(runs) > 1) + _command(dict(sweep), run.description)
    return blocks


def _command(sweep: dict[str, Any], description: dict[str, Any]) -> list[Block]:
    if study := sweep.get("study"):
        return [Code(f"lsqbench study{' --quick' * (study == 'quick')} --timeout {description['timeout']:g}")]
    grids, shard = sweep.pop("grid"), sweep.pop("shard", None)
    command = ["lsqbench", "run", *([f"--shard={shard[0]}/{shard[1]}"] if shard else [])]
    if len(grids) == 1:
        return [Code(shlex.join([*command, *(_option(*each) for each in (sweep | grids[0]).items())]))]
    tables = [_toml(sweep), *(f"[[grid]]\n{_toml(grid)}" for grid in grids)]
    return [
        Code(shlex.join([*command, "sweep.toml"])),
        Text("where sweep.toml holds:"),
        Code("\n\n".join(tables)),
    ]


def _option(key: str, value: Any) -> str:
    if isinstance(value, list):
        cells = (str(each) for each in value)
        value = ",".join('"{}"'.format(c.replace('"', '""')) if "," in c or '"' in c else c for c in cells)
    return f"--{key}" if value is True else f"--{key}={value}"


def _toml(values: dict[str, Any]) -> str:
    # JSON's strings, numbers and lists are also TOML's.
    return "\n".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items())
