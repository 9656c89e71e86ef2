"""A diffusion observer who reports confidence on a rating scale: this project's extension."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from toolkit.confidence.protocol import N_RATINGS
from toolkit.core.checks import check_count, check_range
from toolkit.core.types import Array, Seed
from toolkit.diffusion.conventions import NOISE
from toolkit.diffusion.model import DDM, MAX_TRIALS, check_times, label_responses
from toolkit.diffusion.post_decision import draw_evidence

MAX_DRIFT_RATIO, MAX_NOISE = 10.0, 1.0


def literal_criteria(n_ratings: int) -> Array:
    """The log odds at which someone moves up a rating if they take its equal steps as probabilities."""
    return special.logit((np.arange(1, n_ratings) - 0.5) / (n_ratings - 1))


@dataclass(frozen=True)
class Rater:
    """After the choice, evidence drifts on at `drift_ratio` times the drift, and is read with normal `noise`.

    The subjective drift turns that reading into log odds, and `criteria` cut the log odds into ratings
    1, 2, 3, … The default criteria are those of a six-point scale taken literally.
    """

    ddm: DDM
    drift_ratio: float = 1.0
    noise: float = 0.0
    criteria: Sequence[float] | Array = tuple(literal_criteria(N_RATINGS).tolist())

    def __post_init__(self) -> None:
        if not isinstance(self.ddm, DDM) or not isinstance(self.ddm.subjective_drift, Real):
            raise ValueError("ddm must be a DDM with a single subjective_drift.")
        check_range("drift_ratio", self.drift_ratio, -MAX_DRIFT_RATIO, MAX_DRIFT_RATIO)
        check_range("noise", self.noise, 0, MAX_NOISE)
        if not (len(self.criteria) and np.isfinite(self.criteria).all() and (np.diff(self.criteria) >= 0).all()):
            raise ValueError("criteria must be one or more finite log odds, in rising order.")

    @property
    def _thresholds(self) -> Array:
        return np.asarray(self.criteria) * NOISE**2 / (2 * max(self.ddm.subjective_drift, 1e-12))

    def rate(self, correct: Array, times: Array, rng: np.random.Generator) -> Array:
        evidence = draw_evidence(correct, self.drift_ratio * self.ddm.drift, self.ddm.bound, times, rng)
        return 1 + np.searchsorted(self._thresholds, evidence + self.noise * rng.standard_normal(correct.size))

    def simulate(self, n: int, *, confidence_rt: ArrayLike = 0.3, seed: Seed = None) -> pd.DataFrame:
        """Simulated trials whose `confidence` is a rating. `confidence_rt` is a time or a list to draw from."""
        rng = np.random.default_rng(seed)
        rt, correct = self.ddm.draw(check_count("n", n, 1, MAX_TRIALS), rng)
        times = rng.choice(check_times("confidence_rt", confidence_rt), rt.size)
        columns = {**label_responses(correct, rng), "correct": correct, "rt": rt, "confidence_rt": times}
        return pd.DataFrame({**columns, "confidence": self.rate(correct, times, rng), "simulated": True})

    def rating_shares(self, confidence_rt: ArrayLike = 0.3) -> pd.DataFrame:
        """The exact share of each rating after correct responses and after errors."""
        times = check_times("confidence_rt", confidence_rt)[:, None]
        sd, shares = np.sqrt(NOISE**2 * times + self.noise**2 + 1e-18), {}
        for outcome, sign in {"correct": 1, "error": -1}.items():
            mean = self.ddm.bound + sign * self.drift_ratio * self.ddm.drift * times
            shares[outcome] = np.diff(special.ndtr((self._thresholds - mean) / sd).mean(axis=0), prepend=0, append=1)
        return pd.DataFrame(shares, index=pd.RangeIndex(1, len(self.criteria) + 2, name="rating"))
