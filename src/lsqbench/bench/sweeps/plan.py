"""A sweep made concrete: its cases, and the problem for each."""

import hashlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from pathlib import Path

import numpy as np

from lsqbench.bench.host.machine import cores, free_cores, own_pools, quota_cores, usable_memory
from lsqbench.bench.sweeps.sweep import Grid, Sweep
from lsqbench.problems.families import DEFAULT_COND, DEFAULT_RESIDUAL, FAMILIES, generate, is_possible
from lsqbench.problems.reference import Reference, reference_for
from lsqbench.problems.scoring import Problem
from lsqbench.records.case import Case
from lsqbench.records.dataset import Dataset, ordinary
from lsqbench.records.errors import InputError
from lsqbench.records.units import count
from lsqbench.solvers.solver import Solver
from lsqbench.tables.datasets import read_datasets

MAX_CASES = 10_000
_DEFAULT_SHAPES: Grid = {"samples": (500, 5000), "features": (1, 10, 100)}
_THREADED_REFERENCE_FLOPS = 2e10
_POOL_SPIN_SECONDS = 0.3
_ONE_SINGULAR_VALUE = "with one feature or one sample, the condition number is always 1"


@dataclass(frozen=True)
class Plan:
    sweep: Sweep
    cases: list[Case]
    datasets: dict[str, Dataset] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)  # for the user: what was read, and what was left out
    _references: dict[Case, Reference] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, sweep: Sweep, default_threads: int | None = None, remote: bool = False) -> "Plan":
        """Reads the data and checks the settings, but generates nothing.

        Without `default_threads`, a grid that gives none gets the cores that are free now.
        """
        chosen = any("threads" not in grid for grid in sweep.grids)
        threads = (default_threads or (free_cores() if chosen else 1),)
        sweep = replace(sweep, grids=tuple({"threads": threads} | grid for grid in sweep.grids))
        memory = sweep.max_memory or usable_memory()
        if isinstance(sweep.data, str):
            found = read_datasets(Path(sweep.data), sweep.table, memory)
        else:  # the plan holds it from here on, so that a cluster's task can travel without it
            found, sweep = [sweep.data] if sweep.data else [], replace(sweep, data=None)
        _check(sweep, bool(found), remote)
        cases = [case for grid in sweep.grids for case in _cases(sweep, grid, found)]
        possible = [case for case in dict.fromkeys(cases) if is_possible(case)]
        if not possible:
            raise InputError(f"there is no such case: {_ONE_SINGULAR_VALUE}.")
        remarks = [remark for dataset in found for remark in dataset.remarks]
        if chosen and not default_threads and threads[0] < cores():
            cause = "other work keeps the rest busy" if threads[0] < quota_cores() else "the CPU quota allows no more"
            remarks.append(f"Using {threads[0]} of {cores()} cores: {cause}. --threads chooses another number.")
        if left_out := len(set(cases)) - len(possible):
            remarks.append(f"{count(left_out, 'conditioned case')} left out: {_ONE_SINGULAR_VALUE}.")
        return cls(sweep, possible, {dataset.name: dataset for dataset in found}, remarks)

    def only(self, cases: list[Case]) -> "Plan":
        needed = {case.problem for case in cases}
        return replace(self, cases=cases, datasets={name: d for name, d in self.datasets.items() if name in needed})

    def with_solvers(self, solvers: tuple[Solver, ...]) -> "Plan":
        return replace(self, sweep=replace(self.sweep, solvers=solvers))

    def solver(self, name: str) -> Solver:
        return next(each for each in self.sweep.solvers if each.name == name)

    def problem(self, case: Case) -> Problem:
        # One thread: the numbers then do not depend on the cores, and no pool spins while a solver is timed.
        with own_pools().limit(limits=1):
            if self.datasets:
                dataset = self.datasets[case.problem].subset(case.samples, case.features, case.seed)
            else:
                dataset = generate(case, not self.sweep.table.no_intercept)
        if case.ridge or case.weighted:
            dataset = replace(dataset, certified=None)
        X, y = ordinary(dataset, case.ridge, case.dtype)
        X = np.ascontiguousarray(X)
        key = replace(case, threads=1, layout="C")
        if key not in self._references:
            large = X.size * min(X.shape) > _THREADED_REFERENCE_FLOPS
            with own_pools().limit(limits=None if large else 1):
                self._references[key] = reference_for(X, y)
            time.sleep(_POOL_SPIN_SECONDS if large else 0)
        return Problem(np.asfortranarray(X) if case.layout == "F" else X, y, dataset, self._references[key])

    def data_digests(self) -> dict[str, str]:
        digests = {}
        for name, dataset in self.datasets.items():
            digest = hashlib.sha256()
            for array in (dataset.X, dataset.y, dataset.weights):
                digest.update(b"" if array is None else array.ravel().data)
            digests[name] = digest.hexdigest()[:16]
        return digests


def _check(sweep: Sweep, has_data: bool, remote: bool) -> None:
    given = {key for grid in sweep.grids for key in grid}
    problems = {name for grid in sweep.grids for name in grid.get("problem", ())}
    if has_data and (extra := given & {"problem", "cond", "residual", "targets"}):
        raise InputError(f"--{min(extra)} describes a generated problem, so it cannot go with --data.")
    if (extra := given & {"cond", "residual"}) and not any(FAMILIES[name].has_spectrum for name in problems):
        raise InputError(f"--{min(extra)} needs --problem conditioned.")
    most = max(max(grid["threads"]) for grid in sweep.grids)
    if most > cores() and not remote:
        raise InputError(f"--threads {most}: this machine has {cores()} cores; more threads only queue.")
    if (total := sum(prod(map(len, grid.values())) for grid in sweep.grids)) > MAX_CASES:
        raise InputError(f"the sweep has {total:,} cases; the limit is {MAX_CASES:,}.")


def _cases(sweep: Sweep, grid: Grid, datasets: list[Dataset]) -> Iterator[Case]:
    if sweep.pytest:
        yield from (Case("benchmarks", 0, 0, threads=threads) for threads in grid["threads"])
        return
    grids = [_data_grid(grid, dataset) for dataset in datasets]
    for name in () if datasets else grid.get("problem", ("regression",)):
        full = _DEFAULT_SHAPES | {"cond": (DEFAULT_COND,), "residual": (DEFAULT_RESIDUAL,)} | grid
        if not FAMILIES[name].has_spectrum:
            del full["cond"], full["residual"]
        grids.append(full | {"problem": (name,)})
    for each in grids:
        for values in product(*each.values()):
            yield Case(seed=sweep.seed, **dict(zip(each, values, strict=True)))


def _data_grid(grid: Grid, dataset: Dataset) -> Grid:
    whole: Grid = {"samples": (len(dataset.X),), "features": (dataset.features,)}
    for key, (available,) in whole.items():
        if (asked := max(grid.get(key, (0,)))) > available:
            raise InputError(f"--{key} {asked:,}: {dataset.name} has only {available:,} usable {key}.")
    weighted = dataset.weights is not None
    return whole | grid | {"problem": (dataset.name,), "targets": (dataset.targets,), "weighted": (weighted,)}
