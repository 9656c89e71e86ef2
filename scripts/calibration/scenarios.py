"""A scenario simulates many studies with a known truth, and holds what an analysis says of them to a standard."""

import math
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

# A mean of simulations is itself noisy. A result fails when it is this many standard errors outside its range.
STANDARD_ERRORS = 3.0


class Standard(NamedTuple):
    """The range in which a measure's mean must lie. A rate is the mean of True and False."""

    low: float
    high: float
    is_rate: bool = True
    as_percent: bool = True


def at_most(rate: float) -> Standard:
    return Standard(0.0, rate)


def at_least(rate: float) -> Standard:
    return Standard(rate, 1.0)


def relative_bias(limit: float) -> Standard:
    """For estimate / truth − 1."""
    return Standard(-limit, limit, is_rate=False)


def between(low: float, high: float) -> Standard:
    """For a number in its own units, such as estimate − truth."""
    return Standard(low, high, is_rate=False, as_percent=False)


COVERAGE = at_least(0.93)  # of a 95% interval
FALSE_ALARMS = at_most(0.06)  # of a test at 5%

Studies = Callable[[np.random.Generator, int], Mapping[str, ArrayLike]]


def one_by_one(study: Callable[[np.random.Generator], Mapping[str, float]]) -> Studies:
    """Repeat a function that simulates and analyses one study."""

    def repeat(rng: np.random.Generator, count: int) -> dict[str, list[float]]:
        outcomes = [study(stream) for stream in rng.spawn(count)]
        return {measure: [outcome[measure] for outcome in outcomes] for measure in outcomes[0]}

    return repeat


class Finding(NamedTuple):
    measure: str
    mean: float
    se: float
    standard: Standard
    holds: bool


def _judge(measure: str, values: ArrayLike, standard: Standard) -> Finding:
    numbers = np.asarray(values, dtype=float)
    mean, se = float(numbers.mean()), float(numbers.std(ddof=1) / math.sqrt(numbers.size))
    nearest = min(max(mean, standard.low), standard.high)
    noise = math.sqrt(nearest * (1 - nearest) / numbers.size) if standard.is_rate else se
    return Finding(measure, mean, se, standard, bool(abs(mean - nearest) <= STANDARD_ERRORS * noise))


@dataclass(frozen=True)
class Scenario:
    """`studies(rng, count)` gives each measure's value in each study. The tests run `quick`; the manual, `full`."""

    analysis: str
    data: str
    studies: Studies
    standards: dict[str, Standard]
    quick: int
    full: int

    def run(self, count: int) -> list[Finding]:
        # Seeded by its name, so that adding a scenario changes no other.
        rng = np.random.default_rng(zlib.crc32(f"{self.analysis}: {self.data}".encode()))
        outcomes = self.studies(rng, count)
        return [_judge(measure, outcomes[measure], standard) for measure, standard in self.standards.items()]
