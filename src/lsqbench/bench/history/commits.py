"""The commits of a history as trees to load and compare. What was saved is not measured again."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lsqbench.analysis.steps import Key, Link, link_of
from lsqbench.analysis.verdicts import Comparison
from lsqbench.bench.engine.engine import Engine
from lsqbench.bench.environments.environment import Contender
from lsqbench.bench.gate.imports import Imports
from lsqbench.bench.gate.profiling import profile
from lsqbench.bench.gate.suite import Collection, as_solvers
from lsqbench.bench.gate.trees import Tree, Trees
from lsqbench.bench.schedules.history import Span
from lsqbench.bench.schedules.pairs import Pairs
from lsqbench.bench.workers.process import Fault
from lsqbench.records.errors import BuildError
from lsqbench.records.measurement import NOT_LOADED
from lsqbench.records.privacy import without_paths
from lsqbench.results.history import History

_FIRST_LOOKS = {False: 4, True: 8}  # pairs, in a search and in a thorough comparison


@dataclass
class MeasuredCommits:
    history: History
    folder: Path  # where it is saved
    engine: Engine
    trees: Trees
    top: Path
    budget: float
    suite: Collection | None = None
    _exported: dict[int, Tree] = field(default_factory=dict)

    def use_newest_tests(self) -> None:
        """Every commit runs them, so that a change to a benchmark cannot pass for a step."""
        self.suite = Collection.of(self._tree(len(self.history.commits) - 1), self.engine)
        if self.suite.errors or not self.suite.tests:
            raise self.suite.no_tests()
        self._exported = {place: self.suite.marked(tree) for place, tree in self._exported.items()}
        self.engine.plan = self.engine.plan.with_solvers(as_solvers(self.suite.tests))

    def loads(self, place: int, solver: str) -> bool:
        causes, commit = self.history.causes, self.history.commits[place].id
        if solver not in causes.get(commit, {}):
            causes[commit] = self._try_to_load(place)
            self.history.save(self.folder)
        return not causes[commit][solver]

    def compare(self, span: Span, keys: Sequence[Key], thorough: bool) -> list[Link]:
        before, after = (self.history.commits[place].id for place in span)
        known = {
            each.key: each
            for each in self.history.links
            if (each.before, each.after, each.is_thorough) == (before, after, thorough)
        }
        if wanted := [key for key in keys if key not in known]:
            links = [link_of(each, before, after, thorough) for each in self._measure(span, wanted, thorough)]
            known |= {link.key: link for link in links}
            self.history.links += links
            self.history.save(self.folder)
        return [known[key] for key in keys]

    def profile(self, step: Link) -> None:
        assert step.timing and step.seconds
        trees = [self._tree(self.history.places[each]) for each in (step.before, step.after)]
        solver = self.engine.plan.solver(step.solver)
        self.history.profiles[step.after] = profile(self.engine, trees, solver, step.case, step.seconds, step.timing)
        self.history.save(self.folder)

    def _measure(self, span: Span, keys: list[Key], thorough: bool) -> list[Comparison]:
        base, new = (replace(self._tree(place), name=name) for place, name in zip(span, ("base", "new"), strict=True))
        imports, solver = Imports(base, new), self.engine.plan.solver
        pairs = Pairs(self.engine, (base.environment, new.environment), self.budget, both_ways=True)
        pairs.after_first_pair, pairs.first_look = imports.record, _FIRST_LOOKS[thorough]
        comparisons = pairs.run([(solver(name), case) for name, case in keys])
        return [imports.judged(solver(each.solver), each) for each in comparisons]

    def _try_to_load(self, place: int) -> dict[str, str]:
        """For each solver, the cause of its failure or nothing."""
        solvers = self.engine.plan.sweep.solvers
        try:
            environment = self._tree(place).environment
        except BuildError as error:
            cause = " / ".join(["the build failed", *error.build_output[-3:]])
            return {solver.name: without_paths(cause, self.trees.here) for solver in solvers}
        causes = {}
        with self.engine.round(0, 1, [Contender(solver, environment) for solver in solvers]) as round_:
            for solver in solvers:
                try:
                    round_.workers.load(Contender(solver, environment))
                    causes[solver.name] = ""
                except Fault as fault:
                    causes[solver.name] = environment.shareable(fault.note.removeprefix(NOT_LOADED))
        return causes

    def _tree(self, place: int) -> Tree:
        if place not in self._exported:
            commit = self.history.commits[place]
            tree = self.trees.of_commit(commit.short, commit.short, commit.id, self.top)
            self._exported[place] = self.suite.lend(tree, self.suite.files) if self.suite else tree
        return self._exported[place]
