"""A belief that starts somewhere and forgets: this project's extension of the paper's model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from toolkit.core.checks import check_range
from toolkit.core.kernels import kernel
from toolkit.core.types import Array

MAX_PRIOR_WEIGHT, MAX_FORGETTING = 100_000.0, 0.5


@kernel
def fill_beliefs(
    trial: Array, feedback: Array, prior_belief: float, prior_weight: float, forgetting: float, out: Array
) -> None:
    """Rows are runs of rising trial numbers; a number that does not rise starts a new run."""
    told = weight = 0.0
    for i in range(trial.size):
        elapsed = trial[i] - trial[i - 1] if i else 0
        kept = 0.0 if elapsed <= 0 else 1.0 - forgetting if elapsed == 1 else (1.0 - forgetting) ** float(elapsed)
        told, weight = kept * told, kept * weight
        total = prior_weight + weight
        out[i] = (
            (prior_weight * prior_belief + told) / total if total > 1e-290 else out[i - 1] if kept else prior_belief
        )
        if not np.isnan(feedback[i]):
            told, weight = told + feedback[i], weight + 1.0


@dataclass(frozen=True)
class BeliefLearner:
    """The level of performance someone expects: a weighted mean of their prior belief and their feedback.

    Parameters
    ----------
    prior_belief : the level expected on arrival, on the feedback's scale from 0.5 to 1.
    prior_weight : how many trials of feedback that belief is worth.
    forgetting : the share of the feedback's weight that is lost on every trial.

    The defaults, with no prior and no forgetting, are the paper's model.
    """

    prior_belief: float = 0.75
    prior_weight: float = 0.0
    forgetting: float = 0.0

    def __post_init__(self) -> None:
        check_range("prior_belief", self.prior_belief, 0.5, 1)
        check_range("prior_weight", self.prior_weight, 0, MAX_PRIOR_WEIGHT)
        check_range("forgetting", self.forgetting, 0, MAX_FORGETTING)

    def track(self, feedback: ArrayLike, trial: Array | None = None) -> Array:
        """The belief held on each trial, before its feedback. NaN means that none was given."""
        told = np.array(feedback, dtype=float)
        if told.ndim != 1 or ((told < 0) | (told > 1)).any():
            raise ValueError("feedback must be a list of values in [0, 1], with NaN for none.")
        beliefs, numbers = np.empty(told.size), np.arange(told.size) if trial is None else trial
        fill_beliefs(numbers, told, float(self.prior_belief), float(self.prior_weight), float(self.forgetting), beliefs)
        return beliefs
