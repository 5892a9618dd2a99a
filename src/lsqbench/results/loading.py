"""Opening whatever the user points at: runs, shards of one run, or pytest-benchmark JSON."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from lsqbench.records.errors import InputError
from lsqbench.records.grouping import grouped
from lsqbench.results.pytest_benchmark import read_json
from lsqbench.results.run import DESCRIPTION, MEASUREMENTS, Run, read_run


def load_runs(paths: Iterable[Path]) -> list[Run]:
    """Shards of one sweep come back as one run. A folder of runs stands for the runs in it."""
    found = {each.resolve(): each for path in paths for each in _expanded(path)}
    runs = [_read(path) for path in found.values()]
    runs = [_joined(shards) for shards in grouped(runs, _whole_run).values()]
    names = Counter(run.name for run in runs)
    return [replace(r, name=f"{r.name} ({i})") if names[r.name] > 1 else r for i, r in enumerate(runs, 1)]


def load_run(path: Path) -> Run:
    """`path` may also be several, separated by commas."""
    runs = load_runs([path] if path.exists() else map(Path, str(path).split(",")))
    if len(runs) > 1:
        raise InputError(f"{path} holds {len(runs)} different runs ({', '.join(r.name for r in runs)}); name one.")
    return runs[0]


def _read(path: Path) -> Run:
    describes_a_run = path.name == DESCRIPTION and (path.parent / MEASUREMENTS).exists()
    return read_json(path) if path.suffix == ".json" and not describes_a_run else read_run(path)


def _expanded(path: Path) -> list[Path]:
    if path.is_dir() and not (path / MEASUREMENTS).exists():
        return sorted(file.parent for file in path.glob(f"*/{MEASUREMENTS}")) or [path]
    return [path]


def _shard(run: Run) -> list[int]:
    return list(run.description.sweep.get("shard", []))


def _whole_run(run: Run) -> str | Run:
    if not _shard(run):
        return run
    about = run.description
    sweep = about.sweep | {"shard": _shard(run)[1]}
    return json.dumps([sweep, about.sources, about.data, about.git_commit], sort_keys=True)


def _joined(shards: list[Run]) -> Run:
    first = shards[0]
    if not _shard(first):
        return first
    total, present = _shard(first)[1], Counter(_shard(run)[0] for run in shards)
    if (twice := present.most_common(1)[0])[1] > 1:
        raise InputError(f"shard {twice[0]}/{total} is given twice; give the shards of one run at a time.")
    name = re.sub(r"-shard-\d+of\d+.*", "", first.name) if len(shards) > 1 else first.name
    gaps = [gap for run in shards for gap in run.gaps]
    if missing := [f"{index}/{total}" for index in range(1, total + 1) if index not in present]:
        gaps.append(f"{name} is missing shard{'s' * (len(missing) > 1)} {', '.join(missing)}.")
    sweep = {key: value for key, value in first.description.sweep.items() if key != "shard"}
    records = [each for run in shards for each in run.records]
    folder = first.folder if len(shards) == 1 else None
    return Run(name, records, replace(first.description, sweep=sweep), folder, tuple(gaps))
