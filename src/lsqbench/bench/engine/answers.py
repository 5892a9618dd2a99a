"""The worst of one contender's answers to one problem."""

from dataclasses import dataclass

import numpy as np

from lsqbench.bench.workers.process import Reply
from lsqbench.problems.batches import Batch
from lsqbench.problems.scoring import Problem, Score


@dataclass
class Answers:
    problem: Problem | Batch
    first: Score | None = None
    worst: Score | None = None

    def score(self, reply: Reply) -> Score | None:
        return self.problem.worst(map(np.array, reply["answers"])) if reply["answers"] else None

    def count(self, reply: Reply) -> bool:
        """Returns whether this is the first to fall far below the first answer."""
        if (score := self.score(reply)) is None:
            return False
        self.first = self.first or score
        is_new_lapse = self.is_lapse(score) and not self.is_lapse(self.worst)
        self.worst = min(self.worst or score, score, key=lambda each: each.merit)
        return is_new_lapse

    def is_lapse(self, score: Score | None) -> bool:
        return bool(score and self.first and score.is_far_below(self.first))
