"""Exclusion rules as reusable steps, each with a count."""

from collections.abc import Sized

import numpy as np
import pandas as pd
from scipy import special

from toolkit.core import cells
from toolkit.core.checks import as_names, check_columns, check_range
from toolkit.core.code_text import call_text
from toolkit.core.errors import DataError
from toolkit.core.types import Columns
from toolkit.input import values
from toolkit.input.audit import Audit


def _at_chance(trials: pd.DataFrame, within: list[str]) -> pd.Series:
    """Participants whose test accuracy is not above one half (one-sided binomial, p > .05) somewhere."""
    check_columns(trials, ["participant", *within])
    is_test = trials["phase"].isin(["test"]) if "phase" in trials else np.zeros(len(trials), bool)
    judged = trials[is_test] if is_test.any() else trials
    correct = pd.Series(cells.correctness(judged), judged.index)
    counts = correct.groupby([judged[name] for name in ["participant", *within]], dropna=False).agg(["sum", "count"])
    p_value = special.bdtrc(counts["sum"].to_numpy() - 1, counts["count"].to_numpy(), 0.5)
    return counts.index.get_level_values(0)[p_value > 0.05].unique()


def clean_trials(
    trials: pd.DataFrame,
    *,
    rt_window: tuple[float, float | None] | None = None,
    above_chance: bool | Columns = None,
    require: Columns = None,
    quiet: bool = False,
) -> pd.DataFrame:
    """Apply the rules given, in this order, and report what each left out.

    Parameters
    ----------
    require : columns that must not be missing.
    rt_window : keep responses strictly between these two times, in seconds. The second may be None.
    above_chance : True drops participants who are not above 50% correct (one-sided binomial test, in
        the test phase if there is one). A column such as "task" demands it at each of its levels.
    """
    check_columns(trials, as_names(require))
    audit = Audit(trials)
    above_chance = bool(above_chance) if isinstance(above_chance, np.bool_) else above_chance
    for name in as_names(require):
        trials = audit.drop(trials, trials[name].isna(), f"no {name}", always=True)
    if rt_window is not None:
        if not isinstance(rt_window, Sized) or len(rt_window) != 2:
            raise ValueError(f"rt_window must be a pair of times in seconds, such as (0.1, 4); got {rt_window!r}.")
        low, high = check_range("The start of rt_window (seconds)", rt_window[0], 0, 60), np.inf
        if rt_window[1] not in (None, np.inf):
            high = check_range("The end of rt_window (seconds)", rt_window[1], low, 1000, open_low=True)
        rt_window = (low, None if high == np.inf else high)
        rt = cells.seconds(trials, "rt")
        outside = ~((rt > low) & (rt < high))
        trials = audit.drop(trials, outside, f"response time not between {low:g} and {high:g} s", always=True)
    if above_chance:
        guessing = _at_chance(trials, [] if above_chance is True else as_names(above_chance))
        named = ", ".join(map(str, guessing[:20])) + ", …" * (len(guessing) > 20) or "none"
        reason = f"participants not above chance ({named})"
        trials = audit.drop(trials, trials["participant"].isin(guessing), reason, always=True)
    if trials.empty:
        raise DataError("These rules leave no trials. Check that rt_window is in seconds.")
    code = call_text("clean_trials", "data", rt_window=rt_window, above_chance=above_chance, require=require)
    return audit.finish(trials, f"data = {code}", quiet)


def exclude_people(
    people: pd.DataFrame,
    *,
    attention: str | None = None,
    duration: str | None = None,
    min_duration: float = 300,
    identifier: str | None = None,
    quiet: bool = False,
) -> pd.DataFrame:
    """Jansen et al.'s three rules, in their order. A person counts under the first rule they fail.

    Parameters
    ----------
    attention : a column that is true for those who passed the attention check.
    duration, min_duration : a column of time taken, and the least allowed, in that column's unit.
    identifier : a column such as an IP address. Every row that shares one goes, and so do rows without.
    """
    check_columns(people, [name for name in (attention, duration, identifier) if name is not None])
    audit = Audit(people)
    if attention is not None:
        passed = values.truth(values.Column.of(people, attention))
        people = audit.drop(people, passed != 1, "failed the attention check", always=True)
    if duration is not None:
        taken = values.numbers(values.Column.of(people, duration))
        hasty = ~(taken >= check_range("min_duration", min_duration, 0))
        people = audit.drop(people, hasty, f"{duration} under {min_duration:g} or missing", always=True)
    if identifier is not None:
        label = values.labels(values.Column.of(people, identifier))
        repeated = (label.duplicated(keep=False) & label.notna()).to_numpy()
        people = audit.drop(people, repeated, f"repeated {identifier}", always=True)
        people = audit.drop(people, label.isna().to_numpy()[~repeated], f"no {identifier}", always=True)
    options = {"attention": attention, "duration": duration, "min_duration": min_duration, "identifier": identifier}
    return audit.finish(people, f"data = {call_text('exclude_people', 'data', **options)}", quiet)
