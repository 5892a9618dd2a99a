"""A sweep made concrete: its cases, and the problem for each."""

import hashlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from lsqbench.bench.host.machine import cores, free_cores, own_pools, quota_cores, usable_memory
from lsqbench.bench.sweeps.sweep import Grid, Sweep
from lsqbench.problems.batches import Batch
from lsqbench.problems.families import DEFAULT_COND, DEFAULT_DENSITY, DEFAULT_RESIDUAL, FAMILIES, generate, is_possible
from lsqbench.problems.reference import Reference, reference_for
from lsqbench.problems.scoring import Problem
from lsqbench.records.arrays import Design, arrays_in, dense, is_sparse
from lsqbench.records.case import Case
from lsqbench.records.dataset import Dataset, ordinary
from lsqbench.records.errors import InputError
from lsqbench.records.units import count
from lsqbench.solvers.solver import Solver
from lsqbench.tables.files.source import Draw
from lsqbench.tables.reading import read_datasets

MAX_CASES = 10_000
_DEFAULT_SHAPES: Grid = {"samples": (500, 5000), "features": (1, 10, 100)}
_THREADED_REFERENCE_FLOPS = 2e10
_POOL_SPIN_SECONDS = 0.3
_LAYOUTS: dict[str, Callable[[Design], Design]] = {
    "C": dense,
    "F": lambda X: np.asfortranarray(dense(X)),
    "csr": csr_array,
}
_ONE_SINGULAR_VALUE = "with one feature or one sample, the condition number is always 1"


@dataclass(frozen=True)
class Plan:
    sweep: Sweep
    cases: list[Case]
    datasets: dict[str, Dataset] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)  # for the user: what was read, and what was left out
    _references: dict[Case, list[Reference]] = field(default_factory=dict, init=False)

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
            rows = [max(grid["samples"]) * max(grid.get("batch", (1,))) for grid in sweep.grids if "samples" in grid]
            draw = Draw(max(rows), sweep.seed) if len(rows) == len(sweep.grids) else None
            found = read_datasets(Path(sweep.data), sweep.table, memory, draw)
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

    def problem(self, case: Case) -> Problem | Batch:
        # One thread: the numbers then do not depend on the cores, and no pool spins while a solver is timed.
        with own_pools().limit(limits=1):
            datasets = [self._dataset(case, index) for index in range(case.batch)]
        Xs, ys = zip(*(ordinary(dataset, case.ridge, case.dtype) for dataset in datasets), strict=True)
        Xs = tuple(X if is_sparse(X) else np.ascontiguousarray(X) for X in Xs)
        key = replace(case, threads=1, layout="C")
        if key not in self._references:
            large = Xs[0].size * min(Xs[0].shape) > _THREADED_REFERENCE_FLOPS
            with own_pools().limit(limits=None if large else 1):
                self._references[key] = list(map(reference_for, Xs, ys))
            time.sleep(_POOL_SPIN_SECONDS if large else 0)
        if case.batch > 1:
            return Batch(np.array(list(map(dense, Xs))), np.array(ys), datasets, self._references[key])
        return Problem(_LAYOUTS[case.layout](Xs[0]), ys[0], datasets[0], self._references[key][0])

    def _dataset(self, case: Case, index: int) -> Dataset:
        if not self.datasets:
            return generate(case, not self.sweep.table.no_intercept, index)
        dataset = self.datasets[case.problem].subset(case.samples, case.features, [case.seed, index])
        return replace(dataset, certified=None) if case.ridge or case.weighted else dataset

    def data_digests(self) -> dict[str, str]:
        digests = {}
        for name, dataset in self.datasets.items():
            digest = hashlib.sha256()
            for array in (*arrays_in(dataset.X), dataset.y, dataset.weights):
                digest.update(b"" if array is None else array.ravel().data)
            digests[name] = digest.hexdigest()[:16]
        return digests


def _check(sweep: Sweep, has_data: bool, remote: bool) -> None:
    given = {key for grid in sweep.grids for key in grid}
    problems = {name for grid in sweep.grids for name in grid.get("problem", ())}
    if has_data and (extra := given & {"problem", "cond", "residual", "targets", "density"}):
        raise InputError(f"--{min(extra)} describes a generated problem, so it cannot go with --data.")
    if (extra := given & {"cond", "residual"}) and not any(FAMILIES[name].has_spectrum for name in problems):
        raise InputError(f"--{min(extra)} needs --problem conditioned.")
    if "density" in given and "sparse" not in problems:
        raise InputError("--density needs --problem sparse.")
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
        density = grid.get("density", (DEFAULT_DENSITY,)) if name == "sparse" else (None,)
        grids.append(_default_layout(grid, FAMILIES[name].is_sparse) | full | {"problem": (name,), "density": density})
    for each in grids:
        for values in product(*each.values()):
            case = Case(seed=sweep.seed, **dict(zip(each, values, strict=True)))
            if case.batch > 1 and (case.layout, case.targets) != ("C", 1):
                raise InputError("--batch stacks dense problems by rows, each with one target; give --layout C.")
            yield case


def _default_layout(grid: Grid, is_sparse: bool) -> Grid:
    return {"layout": ("csr" if is_sparse and max(grid.get("batch", (1,))) == 1 else "C",)}


def _data_grid(grid: Grid, dataset: Dataset) -> Grid:
    whole: Grid = {"samples": (len(dataset.y),), "features": (dataset.features,)}
    for key, (available,) in whole.items():
        if (asked := max(grid.get(key, (0,)))) > available:
            raise InputError(f"--{key} {asked:,}: {dataset.name} has only {available:,} usable {key}.")
    if max(grid.get("batch", (1,))) > 1 and len(dataset.y) in (whole | grid)["samples"]:
        raise InputError(f"--batch draws each problem's rows from {dataset.name}, so give --samples below its size.")
    density = float(f"{dataset.X.nnz / prod(dataset.X.shape):.3g}") if is_sparse(dataset.X) else None
    facts = {
        "problem": dataset.name,
        "targets": dataset.targets,
        "weighted": dataset.weights is not None,
        "density": density,
    }
    return _default_layout(grid, is_sparse(dataset.X)) | whole | grid | {key: (value,) for key, value in facts.items()}
