"""Do people change in the same way from condition to condition, or each in their own?"""

import numpy as np
import pandas as pd

from toolkit.core.types import Array
from toolkit.statistics.repeated_measures import repeated_anova

_CLIPPED_SHARE = 0.1  # a few fits run to a limit, so the largest effects count as no more than the next largest


def tamed(effects: Array) -> Array:
    """Effects, with a row per person and a column per condition, about each person's mean and with extremes clipped.

    Someone who lacks a condition gets a row of NaN.
    """
    centred = effects - effects.mean(axis=1, keepdims=True)
    known = np.abs(centred[~np.isnan(centred)])
    limit = np.quantile(known, 1 - _CLIPPED_SHARE) if known.size else 0.0
    return centred.clip(-limit, limit)


def from_the_others(effects: Array) -> Array:
    """For each person, the mean effects of everyone else, measured from the first condition."""
    known = ~np.isnan(effects)
    own = np.where(known, effects, 0.0)
    means = (own.sum(axis=0) - own) / (known.sum(axis=0) - known)
    return means - means[:, :1]


def p_value(effects: Array) -> float:
    """Of a repeated-measures test that the conditions' mean effects are equal."""
    if np.nanstd(effects, axis=0).max() < 1e-9:  # as when no rating depends on this parameter
        return 1.0
    long = pd.DataFrame(effects).rename_axis(index="participant", columns="condition").stack().rename("effect")
    return float(repeated_anova(long.reset_index(), "effect")["p_corrected"].iloc[0])
