"""The limits that a container, Slurm or systemd puts on this process, through Linux's control groups."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

_PROC = Path("/proc/self")


def cpu_quota() -> float:
    """In cores; infinite where there is none."""
    quotas = [math.inf]
    for folder in _folders("cpu"):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):
                quota, period = map(int, " ".join((folder / file).read_text() for file in files).split())
                quotas.append(quota / period if quota > 0 else math.inf)
    return min(quotas)


def throttled_seconds() -> float:
    """How long the quota has kept this process's groups off the cores."""
    stats = [_stat(folder / "cpu.stat") for folder in _folders("cpu")]
    return max((s.get("throttled_usec", 0) / 1e6 + s.get("throttled_time", 0) / 1e9 for s in stats), default=0.0)


def free_memory() -> float:
    """Under the tightest limit. The page cache does not count as used, since it gives way."""
    free = [math.inf]
    for folder in _folders("memory"):
        stat = _stat(folder / "memory.stat")
        used = sum(stat.get(key, 0) for key in ("anon", "shmem", "total_rss"))
        for file in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):
                free.append(max(0, int((folder / file).read_text()) - used))
    return min(free)


def _stat(file: Path) -> dict[str, int]:
    with suppress(OSError):
        return {key: int(value) for key, value in re.findall(r"(\S+) (\d+)", file.read_text())}
    return {}


@cache
def _folders(controller: str) -> list[Path]:
    """This process's group and those above it, in version 1 or 2: a limit on any of them holds."""
    with suppress(OSError):
        return list(_groups(controller, (_PROC / "cgroup").read_text(), (_PROC / "mountinfo").read_text()))
    return []


def _groups(controller: str, memberships: str, mounts: str) -> Iterator[Path]:
    for controllers, group in re.findall(r"^\d+:([^:]*):(.*)$", memberships, re.MULTILINE):
        for root, mount, version, options in re.findall(
            r"^(?:\S+ ){3}(\S+) (\S+) .* - cgroup(2?) \S+ (\S+)$", mounts, re.M
        ):
            both = set(controllers.split(",")) & set(options.split(","))
            if not controllers if version else controller in both:
                inside = Path(group).relative_to(root) if Path(group).is_relative_to(root) else Path()
                yield from (mount / each for each in (inside, *inside.parents))
