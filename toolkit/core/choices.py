"""Did people choose between two options, or among more?"""

import numpy as np
import pandas as pd

from toolkit.core import cells
from toolkit.core.types import Array

# The keys may differ between these, without any one trial offering more than two.
_SETTINGS = ("participant", "phase", "task", "condition")
_MAX_SLIPS = 0.05  # the share of responses that may be a wrong key
_MIN_TRIALS = 10  # in a block, or of repeated errors, for them to show anything
_MAX_OPTIONS = 10  # a stimulus column with more values names items, not answers


def _rank_within(table: pd.DataFrame, name: str, groups: list[str]) -> Array:
    """For each row, 1 if its value is its group's commonest, 2 if the next, and so on."""
    group = cells.group_codes(table, groups)[0]
    pair = cells.group_codes(table, list(dict.fromkeys([*groups, name])))[0]
    group_of_pair = cells.owners(pair, group)
    return pd.Series(np.bincount(pair)).groupby(group_of_pair).rank(method="first", ascending=False).to_numpy()[pair]


def _options_beyond_two(trials: pd.DataFrame, name: str, by: list[str]) -> pd.DataFrame | None:
    """The trials of the task in which this column most often takes a third value, if any does so often."""
    if trials[name].nunique() <= 2:
        return None
    trials = trials[trials[name].notna()]
    settings = [column for column in dict.fromkeys([*by, *_SETTINGS]) if column in trials.columns and column != name]
    if "block" in trials.columns and "block" not in settings:
        n_blocks = cells.group_codes(trials, [*settings, "block"])[0].max() + 1
        if len(trials) >= _MIN_TRIALS * n_blocks:
            settings.append("block")
    task = cells.group_codes(trials, [column for column in ("task", "condition") if column in trials.columns])[0]
    shares = pd.Series(_rank_within(trials, name, settings) > 2).groupby(task).mean()
    return trials[task == shares.idxmax()] if shares.max() > _MAX_SLIPS else None


def _each_stimulus_has_one_foil(trials: pd.DataFrame) -> bool:
    """As when the response is the word chosen from a pair: errors on one stimulus then all agree."""
    if not {"stimulus", "correct"} <= set(trials.columns):
        return False
    errors = trials[(cells.correctness(trials) == 0) & trials["stimulus"].notna()]
    repeats = len(errors) - errors["stimulus"].nunique()
    return repeats >= _MIN_TRIALS and (_rank_within(errors, "response", ["stimulus"]) > 1).sum() <= _MAX_SLIPS * repeats


def _listed(column: pd.Series) -> str:
    counts = column.value_counts()
    usual = counts.index[counts > 0]
    return f"{len(usual):,} different answers ({', '.join(map(str, usual[:6]))}{', …' if len(usual) > 6 else ''})"


def more_than_two_options(trials: pd.DataFrame, by: list[str]) -> str | None:
    """If some task seems to have had more than two options, a sentence that says why."""
    if "response" in trials.columns:
        task = _options_beyond_two(trials, "response", by)
        if task is not None and not _each_stimulus_has_one_foil(task):
            return f"Column 'response' holds {_listed(task['response'])}, which suggests more than two options."
    elif "stimulus" in trials.columns:
        task = _options_beyond_two(trials, "stimulus", by)
        if task is not None and task["stimulus"].nunique() <= _MAX_OPTIONS:
            return f"Column 'stimulus' holds {_listed(task['stimulus'])}, which suggests more than two options."
    return None
