"""Responses that are no decisions. Each is as likely to be right as wrong.

A trial's density is (1 − g − p) · DDM + g · guess + p · pause. A guess comes at any time up to an end,
which is fitted with the shares g and p. A pause has a long tail, so that no trial is too slow for it.
Times are measured against the cell's median, so that slow and fast tasks are treated alike.
"""

import math

import numpy as np

from toolkit.core.kernels import inline, kernel
from toolkit.core.types import Array
from toolkit.core.vector_math import logistic

USUAL_LAPSE = 0.02  # the field's fixed share of random responses
MIN_SHARE, MAX_SHARE = 1e-4, 0.45  # above 0, so that no trial is impossible
# In medians. Guesses that could come later would stand in for the errors of real people, and inflate their drift.
MIN_GUESS_END, USUAL_GUESS_END, MAX_GUESS_END = 0.01, 0.5, 0.75
GUESS_SHARPNESS = 12.0  # guesses fade out over a twelfth of the time to their end
PAUSE_MEDIAN = 5.0  # in medians
# Each share costs this many times log(1 − share), as if that many more trials had been decisions.
# Otherwise a short run of trials could be written off to make a few of them fit very well.
SHARE_PENALTY = 20.0
# The end costs half this times its squared log distance from the usual one, which settles it when nobody guessed.
END_PENALTY = 1.0


def pause_density(rt: Array, median: Array, low: Array, high: Array) -> Array:
    """A log-logistic density of shape 2, shared between both outcomes and scaled up to fill the window."""
    scale = PAUSE_MEDIAN * median
    in_window = 1 / (1 + (low / scale) ** 2) - 1 / (1 + (high / scale) ** 2)
    ratio = np.minimum(rt / scale, 1e30)
    return ratio / (1 + ratio**2) ** 2 / (scale * in_window)


@inline
def guess_shape(rt: float, end: float) -> tuple[float, float, float]:
    """A curve that falls from 1 to 0 around `end`, and its log's two derivatives in log `end`."""
    lateness = rt * (GUESS_SHARPNESS / end)
    height = logistic(GUESS_SHARPNESS - lateness)
    height = height if height > 1e-100 else 0.0  # subnormal numbers are slow
    slope = (1.0 - height) * lateness
    return height, slope, -slope * (1.0 + height * lateness)


@kernel
def _area_beyond(rt: float, end: float) -> tuple[float, float, float]:
    """Of `guess_shape`, in units of end / GUESS_SHARPNESS, with its two derivatives in log `end`."""
    lateness = min(rt * GUESS_SHARPNESS / end, 1e3)
    height = logistic(GUESS_SHARPNESS - lateness)
    slope = height * lateness
    return math.log1p(math.exp(GUESS_SHARPNESS - lateness)), slope, slope * ((1.0 - height) * lateness - 1.0)


@kernel
def guess_area(end: float, low: float, high: float) -> tuple[float, float, float]:
    """The area under `guess_shape` within the window, and its log's two derivatives in log `end`."""
    whole, lost = _area_beyond(low, end), _area_beyond(high, end)
    area = whole[0] - lost[0] + 1e-100
    slope, bend = (whole[1] - lost[1]) / area, (whole[2] - lost[2]) / area
    return area * end / GUESS_SHARPNESS, 1.0 + slope, bend - slope * slope
