"""What a report calls its cases and sources: as little as tells them apart."""

from dataclasses import dataclass, replace

from lsqbench.analysis.ranking import Ranking, Row
from lsqbench.records.case import Case, varying


@dataclass(frozen=True)
class Labels:
    shown: tuple[str, ...]

    @classmethod
    def of(cls, rows: list[Row]) -> "Labels":
        return cls(varying(list({row["case"] for row in rows})))

    def case(self, case: Case, source: str = "") -> str:
        shown = self.shown if case.problem != "regression" else tuple(set(self.shown) - {"problem"})
        return case.label(shown) + f" [{source}]" * bool(source)

    def ranking(self, ranking: Ranking) -> str:
        return self.case(ranking.case, ranking.source)

    def kind(self, case: Case, source: str = "") -> str:
        """The label without the shape."""
        details = replace(case, samples=1, features=1).label(self.shown).partition("1 × 1")[2]
        return case.problem + details + f" [{source}]" * bool(source)
