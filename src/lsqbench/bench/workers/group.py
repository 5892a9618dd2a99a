"""The workers of one round.

The built-in backends share a process, which saves its start-up. Any other solver has its own, so
whatever it does to its process harms no other row.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lsqbench.bench.engine.disturbance import Monitor
from lsqbench.bench.workers.process import Fault, Reply, Site, Worker
from lsqbench.bench.workers.workspace import Workspace
from lsqbench.records.measurement import NOT_LOADED, Status
from lsqbench.solvers.registry import BACKENDS, address_of

_LOAD_SECONDS = 20.0  # on top of the time limit
_TRANSFER_SECONDS = 3600.0


@dataclass
class _Member:
    worker: Worker
    loaded: set[str] = field(default_factory=set)
    files: list[str] = field(default_factory=list)


class Workers:
    def __init__(self, workspace: Workspace, site: Site, threads: int, timeout: float) -> None:
        self.workspace, self.site, self.threads, self.timeout = workspace, site, threads, timeout
        self.monitor = Monitor(threads)
        self._members: dict[str, _Member] = {}

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *exception: object) -> None:
        while self._members:
            self._members.popitem()[1].worker.stop()

    def load(self, solver: str) -> None:
        """Start the solver's worker and import the solver, unless that is done."""
        key = _key(solver)
        if key not in self._members:
            self._members[key] = _Member(Worker(self.workspace, self.site, self.threads))
        if solver not in self._members[key].loaded:
            address = address_of(solver)
            location = str(self.site.files.get(solver, address.location))
            seconds = self.timeout + _LOAD_SECONDS
            try:
                self.ask(solver, "load", seconds, solver=solver, location=location, function=address.function)
            except Fault as fault:
                if fault.candidates is not None or fault.status is Status.SKIPPED:
                    raise
                status = Status.FAILED if fault.status is Status.TIMEOUT else fault.status  # no call was timed
                raise Fault(status, f"{NOT_LOADED}{fault.note}") from None
            self._members[key].loaded.add(solver)

    def give(self, solver: str, files: Sequence[Path]) -> None:
        self.load(solver)
        member, names = self._members[_key(solver)], [str(file) for file in files]
        if member.files != names:
            self.ask(solver, "problem", _TRANSFER_SECONDS, files=names)
            member.files = names

    def clear(self) -> None:
        """Free the workers' copies of the problem."""
        for key, member in list(self._members.items()):
            try:
                member.worker.ask("problem", self.timeout + _LOAD_SECONDS, files=[])
                member.files = []
                member.worker.pause()
            except Fault:  # it died while idle; its solver gets a new one
                self._members.pop(key).worker.stop()

    def ask(self, name: str, do: str, seconds: float, /, **arguments: Any) -> Reply:
        try:
            return self._members[_key(name)].worker.ask(do, seconds, **arguments)
        except Fault as fault:
            if name not in BACKENDS or fault.status in (Status.TIMEOUT, Status.CRASHED):
                self._members.pop(_key(name)).worker.stop()
            raise

    def rest(self, solver: str) -> list[dict[str, Any]]:
        """End a solver's turn. Returns its thread pools, which are checked against the limit."""
        if _key(solver) not in self._members:
            return []
        pools = self.ask(solver, "rest", self.timeout + _LOAD_SECONDS, limit=self.threads)["pools"]
        if solver not in BACKENDS:
            self.pause(solver)
        return list(pools)

    def pin(self, solver: str, core: int) -> None:
        self._members[_key(solver)].worker.pin(core)

    def pause(self, solver: str) -> None:
        self._members[_key(solver)].worker.pause()


def _key(solver: str) -> str:
    return "" if solver in BACKENDS else solver
