"""Groups of people: each person is analysed alone, and the group is summarised across people.

Trials from one person are alike, so pooling many people's trials overstates what they show.
"""

import math
import re

import numpy as np
import pandas as pd
from scipy import special

from toolkit.core import cells
from toolkit.core.checks import check_columns
from toolkit.core.errors import DataError
from toolkit.core.types import Array

PERSON = "participant"
_USUAL_NAMES = re.compile(
    r"(participant|subject|subj|sub|sbj|person|observer|student|worker|user|pp|vp)(id|idx|nr|no|num|number|code|name)?"
    r"|id|pid|sid|prolificp?id"
)
_MIN_TRIALS = 5  # for each value, on average, or the column more likely numbers the trials


def mixes_people(trials: pd.DataFrame, by: list[str]) -> bool:
    """Whether some cell of `by` holds more than one participant."""
    return cells.varies_within(trials, people_column(trials), by)


def names_people(name: object) -> bool:
    """Whether this is a usual name for a column of participants, such as `subj`, `subject_nr` or `ID`."""
    return bool(_USUAL_NAMES.fullmatch(re.sub(r"[\W_]", "", str(name)).casefold()))


def _holds_people(name: object, values: pd.Series | pd.Index) -> bool:
    """A bare `id` may number the trials, so it needs many for each value."""
    if not names_people(name):
        return False
    return len(values) >= _MIN_TRIALS * values.nunique() if is_bare_id(name) else values.nunique() < len(values)


def is_bare_id(name: object) -> bool:
    return str(name).strip("_ ").casefold() == "id"


def people_column(trials: pd.DataFrame) -> str:
    """`participant`, or else a column that goes by another usual name and gives people several trials."""
    if PERSON in trials.columns:
        return PERSON
    usual = [name for name in filter(names_people, trials.columns) if _holds_people(name, trials[name])]
    if varying := [name for name in usual if trials[name].nunique() > 1]:
        return min(varying, key=is_bare_id)
    for name in filter(names_people, trials.index.names):
        values = trials.index.get_level_values(name)
        if name not in trials.columns and values.nunique() > 1 and _holds_people(name, values):
            raise DataError(f"The participants are in the table's index, {name!r}. Use trials.reset_index().")
    return PERSON


def units(trials: pd.DataFrame, by: list[str], pool: bool) -> list[str]:
    """The columns whose combinations are analysed separately: `by`, and the participant if it would mix them."""
    check_columns(trials, by)
    if pool:
        return by
    person = people_column(trials)
    return [*by, person] if cells.varies_within(trials, person, by) else by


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
