"""Whose version of a test is gated.

Both sides always run the same one, so that a change to a benchmark cannot pass for a change in speed. That is the new
side's or, where the base cannot run it, the base's.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from lsqbench.analysis.verdicts import Comparison, Verdict
from lsqbench.bench.gate.collection import Collection, lies_in
from lsqbench.bench.gate.trees import Tree, Trees
from lsqbench.tables.table import listed

_WHY = "Both sides ran the new side's tests, so that a changed benchmark cannot pass for a change in speed."
_NEITHER = "neither side can run the other's version of this test; change the test and the code in separate steps"
_MOST_NAMED = 10


@dataclass(frozen=True)
class Suite:
    trees: Trees
    base: Collection
    new: Collection

    @property
    def tests(self) -> list[str]:
        """A file that no longer loads has lost all of its tests. One that never did stands for itself."""
        unloaded = [*self.new.errors, *self.new.skips]
        lost = [test for test in self.base.tests if any(lies_in(test, place) for place in unloaded)]
        if not (self.new.tests or lost):
            raise self.new.no_tests()
        return [*self.new.tests, *lost, *(p for p in self.new.errors if not any(lies_in(test, p) for test in lost))]

    def with_tests_of(self, side: Collection) -> tuple[Tree, Tree]:
        base, new = (
            side.lend(self.trees.copied(tree) if side.differing_in(tree) else tree)
            for tree in (self.base.tree, self.new.tree)
        )
        return base, new

    def needs_the_bases_version(self, comparison: Comparison) -> bool:
        return self._may_not_fit_the_base(comparison) and comparison.solver in self.base.tests

    def judged(self, first: Comparison, second: Comparison | None) -> Comparison:
        """From the comparison with the new side's version of the test, and any with the base's."""
        assert first.base and first.new
        unjudged = replace(first, verdict=Verdict.INCOMPARABLE, timing=None, blocks_pass=False)
        if second is None:
            is_added = self._may_not_fit_the_base(first) and first.new.is_ever_right
            return replace(unjudged, reason=f"new; the base cannot run it: {first.base.note}") if is_added else first
        assert second.base and second.new
        if not second.base.is_ever_right:
            return first
        if not first.new.is_ever_right:
            return replace(unjudged, verdict=Verdict.REGRESSED, reason=f"now {first.new.status}: {first.new.note}")
        if not second.new.is_ever_right:
            return replace(unjudged, reason=f"{_NEITHER} ({second.new.note})", blocks_pass=True)
        return replace(second, reason="; ".join(filter(None, [second.reason, "with the base's version of the test"])))

    def remarks(self) -> list[str]:
        return [
            _WHY,
            *_naming("So a change within these files is not measured", self._edited),
            *_naming("These tests are gone, and were not run", set(self.base.tests) - set(self.tests)),
        ]

    @cached_property
    def _edited(self) -> list[Path]:
        return self.new.differing_in(self.base.tree)

    def _may_not_fit_the_base(self, comparison: Comparison) -> bool:
        return bool(comparison.base and not comparison.base.is_ever_right and self._edited)


def _naming(statement: str, things: Iterable[str | Path]) -> Iterator[str]:
    if names := sorted(each.as_posix() if isinstance(each, Path) else each for each in things):
        yield f"{statement}: {listed(names, _MOST_NAMED)}."
