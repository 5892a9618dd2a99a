"""A solver's time at each measured commit, from the ratios between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np

from lsqbench.analysis.steps import Link

_LEAST_MARGIN = 0.005


@dataclass(frozen=True)
class Level:
    """Over the time at the first commit."""

    ratio: float
    low: float
    high: float


def levels(links: Sequence[Link], first: str) -> dict[str, Level]:
    """The log times that best fit all the paired ratios, by weighted least squares. Raw times would show drift."""
    timed = [(link, link.timing) for link in links if link.timing]
    commits = _reached([link for link, _ in timed], first)
    timed = [(link, timing) for link, timing in timed if link.before in commits]
    design, logs = np.zeros((len(timed), len(commits))), np.array([log(timing.ratio) for _, timing in timed])
    for row, (link, _) in enumerate(timed):
        design[row, [commits.index(link.before), commits.index(link.after)]] = -1, 1
    margins = np.array([max(log(timing.ratio / timing.low), _LEAST_MARGIN) for _, timing in timed])
    inverse = np.linalg.pinv(design[:, 1:] / margins[:, None])
    fitted = zip(commits[1:], inverse @ (logs / margins), np.linalg.norm(inverse, axis=1), strict=True)
    return {first: Level(1, 1, 1)} | {each: Level(*np.exp([mid, mid - far, mid + far])) for each, mid, far in fitted}


def _reached(links: list[Link], first: str) -> list[str]:
    found = [first]
    for commit in found:
        for link in links:
            if commit in (ends := (link.before, link.after)):
                found += [each for each in ends if each not in found]
    return found
