"""What each side really loads. A gate that ran the same code twice by mistake would always pass."""

from dataclasses import dataclass, field
from pathlib import Path

from lsqbench.bench.gate.sides import Side, started
from lsqbench.bench.machine import software
from lsqbench.bench.preflight import not_found
from lsqbench.bench.sweep import Sweep
from lsqbench.bench.timing.crew import Crew
from lsqbench.bench.timing.process import Fault
from lsqbench.bench.timing.workshop import Workshop
from lsqbench.errors import InputError
from lsqbench.results.rows import Status

_HARNESS = Path(__file__).resolve().parents[2]
_ANSWER_SECONDS = 60


@dataclass
class Survey:
    absent: dict[tuple[int, str], Fault] = field(default_factory=dict)  # by side and solver
    software: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def survey(workshop: Workshop, sides: tuple[Side, Side], sweep: Sweep) -> Survey:
    with started(workshop, sides, sweep.solvers, 1, sweep.timeout) as crews:
        return _inspect(sides, crews, sweep.solvers)


def _inspect(sides: tuple[Side, Side], crews: list[Crew], solvers: tuple[str, ...]) -> Survey:
    found, from_a_tree = Survey(), set()
    for index, crew in enumerate(crews):
        own, other = sides[index], sides[1 - index]
        versions: dict[str, str] = {}
        for solver in solvers:
            try:
                crew.load(solver)
                origins = crew.ask(solver, "origins", _ANSWER_SECONDS)
                versions |= origins["versions"]
                files = [Path(file).resolve() for file in origins["files"] if Path(file).is_absolute()]
                _require_apart(solver, own, other, files)
                if any(map(own.holds, files)):
                    from_a_tree.add(solver)
            except Fault as fault:
                if fault.candidates is not None:
                    found.absent[index, solver] = fault
                if fault.candidates is not None and index and (0, solver) in found.absent:
                    raise not_found(solver, fault) from None
        found.software.append(software(versions))
    if sides[0].site.python == sides[1].site.python and (installed := set(solvers) - from_a_tree):
        found.remarks.append(f"Both sides ran the same installed code for: {', '.join(sorted(installed))}.")
    return found


def _require_apart(solver: str, own: Side, other: Side, files: list[Path]) -> None:
    """An editable install or PYTHONPATH makes one side's tree importable from the other."""
    for file in files:
        # Where one tree lies inside the other, the inner one owns the file.
        belongs_here = own.holds(file) and own.tree.is_relative_to(other.tree)
        # A side with no lsqbench of its own uses the running one.
        if other.holds(file) and not belongs_here and not file.is_relative_to(_HARNESS):
            name = file.relative_to(other.tree)
            if (own.tree / name).exists():
                raise InputError(
                    f'solver "{solver}": the {own.name} side would import {name.as_posix()} from the {other.name} '
                    "side's tree. Run the gate from the folder that holds that package, or its src folder."
                )
            raise Fault(Status.SKIPPED, f"{name.as_posix()} is only on the {other.name} side", [])
