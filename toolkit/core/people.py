"""Groups of people: each person is analysed alone, and the group is summarised across people.

Trials from one person are alike, so pooling many people's trials overstates what they show.
"""

import math

import numpy as np
import pandas as pd
from scipy import special

from toolkit.core import cells
from toolkit.core.types import Array

PERSON = "participant"


def mixes_people(trials: pd.DataFrame, by: list[str]) -> bool:
    """Whether some cell of `by` holds more than one participant."""
    return cells.varies_within(trials, PERSON, by)


def units(trials: pd.DataFrame, by: list[str], pool: bool) -> list[str]:
    """The columns whose combinations are analysed separately: `by`, and the participant if it would mix them."""
    return [*by, PERSON] if not pool and mixes_people(trials, by) else by


def _mean_and_se(values: Array, trim: float) -> tuple[float, float, int]:
    """With `trim`, Tukey and McLaughlin's trimmed mean and its standard error. Last, how many values it averages."""
    known = np.sort(values[~np.isnan(values)])
    cut = int(trim * known.size)
    kept = known[cut : known.size - cut]
    if kept.size < 2:
        return (kept[0] if kept.size else np.nan), np.nan, kept.size
    winsorised = known.clip(kept[0], kept[-1])
    return kept.mean(), math.sqrt(winsorised.var() * known.size / (kept.size * (kept.size - 1))), kept.size


def mean_estimates(by_participant: pd.DataFrame, by: list[str], measures: list[str], trim: float = 0.0) -> pd.DataFrame:
    """A row per group and measure: the mean over the people who have a value, and its 95% t interval.

    `trim` is the share of people to set aside at each end, for measures that run wild in a few.
    """
    group, keys = cells.group_codes(by_participant, by)
    values = by_participant[measures].to_numpy(float)
    columns_of_groups = [column for rows in cells.group_rows(group) for column in values[rows].T]
    mean, se, n_averaged = np.array([_mean_and_se(column, trim) for column in columns_of_groups]).T
    margin = special.stdtrit(np.maximum(n_averaged - 1, 1), 0.975) * se
    columns = {
        "parameter": np.tile(measures, group.max() + 1),
        "estimate": mean,
        "se": se,
        "low": mean - margin,
        "high": mean + margin,
        "n_people": [np.count_nonzero(~np.isnan(column)) for column in columns_of_groups],
    }
    return cells.keyed_table({name: key.repeat(len(measures)) for name, key in keys.items()}, columns)


def group_table(
    by_participant: pd.DataFrame, by: list[str], means: list[str], sums: list[str], trim: float = 0.0
) -> pd.DataFrame:
    """A row per group, with `means` averaged over people and `sums` added up. `status` counts those not "ok"."""
    group, keys = cells.group_codes(by_participant, by)
    grouped = by_participant.groupby(group)
    n_people = np.bincount(group)
    n_troubled = np.bincount(group, by_participant["status"] != "ok").astype(int)
    status = [
        f"{troubled:,} of {people:,} people need a look: see by_participant" if troubled else "ok"
        for troubled, people in zip(n_troubled, n_people, strict=True)
    ]
    averages = mean_estimates(by_participant, by, means, trim)["estimate"].to_numpy().reshape(-1, len(means))
    columns = dict(zip(means, averages.T, strict=True))
    columns |= {name: grouped[name].sum(min_count=1).to_numpy() for name in sums}
    return cells.keyed_table(keys, {**columns, "n_people": n_people, "status": status})


SUMMARY_NOTE = (
    "Each participant was analysed alone (see by_participant), and these are means across people. "
    "pool=True treats all the trials as one person's."
)
