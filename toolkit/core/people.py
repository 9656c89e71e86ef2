"""Groups of people: each person is analysed alone, and the group is summarised across people.

Trials from one person are alike, so pooling many people's trials overstates what they show.
"""

import numpy as np
import pandas as pd
from scipy import special

from toolkit.core import cells

PERSON = "participant"


def mixes_people(trials: pd.DataFrame, by: list[str]) -> bool:
    """Whether some cell of `by` holds more than one participant."""
    return cells.varies_within(trials, PERSON, by)


def units(trials: pd.DataFrame, by: list[str], pool: bool) -> list[str]:
    """The columns whose combinations are analysed separately: `by`, and the participant if it would mix them."""
    return [*by, PERSON] if not pool and mixes_people(trials, by) else by


def mean_estimates(by_participant: pd.DataFrame, by: list[str], measures: list[str]) -> pd.DataFrame:
    """A row per group and measure: the mean over the people who have a value, and its 95% t interval."""
    group, keys = cells.group_codes(by_participant, by)
    grouped = by_participant[measures].astype(float).groupby(group)
    mean, se, count = (table.to_numpy().ravel() for table in (grouped.mean(), grouped.sem(), grouped.count()))
    margin = special.stdtrit(np.maximum(count - 1, 1), 0.975) * se
    columns = {
        "parameter": np.tile(measures, grouped.ngroups),
        "estimate": mean,
        "se": se,
        "low": mean - margin,
        "high": mean + margin,
        "n_people": count,
    }
    return cells.keyed_table({name: key.repeat(len(measures)) for name, key in keys.items()}, columns)


def group_table(by_participant: pd.DataFrame, by: list[str], means: list[str], sums: list[str]) -> pd.DataFrame:
    """A row per group, with `means` averaged over people and `sums` added up. `status` counts those not "ok"."""
    group, keys = cells.group_codes(by_participant, by)
    grouped = by_participant.groupby(group)
    n_people = np.bincount(group)
    n_troubled = np.bincount(group, by_participant["status"] != "ok").astype(int)
    status = [
        f"{troubled:,} of {people:,} people need a look: see by_participant" if troubled else "ok"
        for troubled, people in zip(n_troubled, n_people, strict=True)
    ]
    columns = {name: grouped[name].mean().to_numpy() for name in means}
    columns |= {name: grouped[name].sum(min_count=1).to_numpy() for name in sums}
    return cells.keyed_table(keys, {**columns, "n_people": n_people, "status": status})


SUMMARY_NOTE = (
    "Each participant was analysed alone (see by_participant), and these are means across people. "
    "pool=True treats all the trials as one person's."
)
