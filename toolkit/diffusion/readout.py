"""From evidence to confidence: the paper's heatmap, in closed form."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from toolkit.core.checks import check_range
from toolkit.core.types import Array
from toolkit.diffusion.conventions import NOISE

MAX_DRIFT = 3.0


def belief_mixture(belief: Any) -> tuple[Array, Array]:
    """The drifts an observer entertains and their weights, from a number, list, dict or SciPy distribution."""
    if hasattr(belief, "ppf"):
        points, weights = np.polynomial.legendre.leggauss(48)
        return np.abs(belief.ppf((points + 1) / 2)), weights / 2
    if isinstance(belief, Mapping):
        pairs = list(belief.items())
    else:
        is_list = isinstance(belief, Iterable) and not isinstance(belief, str)
        pairs = [(drift, 1.0) for drift in (belief if is_list else [belief])]
    if not pairs:
        raise ValueError("subjective_drift needs at least one drift.")
    drifts = np.array([check_range("subjective_drift", drift, 0, MAX_DRIFT) for drift, _ in pairs])
    weights = np.array([check_range("A subjective_drift weight", w, 0, open_low=True) for _, w in pairs])
    return drifts, weights / weights.sum()


def confidence(evidence: ArrayLike, time: ArrayLike, belief: Any) -> Array:
    """The believed chance of being right, given `evidence` for the choice after accumulating for `time`."""
    evidence, time = np.broadcast_arrays(np.asarray(evidence, float), np.asarray(time, float))
    drifts, weights = belief_mixture(belief)
    pull = np.abs(evidence)[..., None] * (drifts / NOISE**2)
    support = pull + np.log(weights) - time[..., None] * (drifts**2 / (2 * NOISE**2))
    support = np.exp(support - support.max(axis=-1, keepdims=True))
    favoured, other = support.sum(axis=-1), (support * np.exp(-2 * pull)).sum(axis=-1)
    return np.where(evidence < 0, other, favoured) / (favoured + other)
