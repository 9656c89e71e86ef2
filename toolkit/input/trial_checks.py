"""The ambiguities of trial data: time units, response codes and rating scales."""

import numpy as np
import pandas as pd

from toolkit.core.cells import MAX_TYPICAL_RT
from toolkit.core.errors import DataError
from toolkit.core.types import Array
from toolkit.input import values
from toolkit.input.audit import Audit

PER_SECOND = {"s": 1, "ms": 1000}
_MIN_TYPICAL_TIME = 0.03


def seconds(column: values.Column, unit: str | None, argument: str) -> Array:
    """Times in seconds, from `unit` or from a unit typed after every number."""
    codes, text = values.distinct_text(column.cells)
    ends = np.array([cell[-2:].lower() if cell[-1:].isalpha() and cell[0].isdigit() else "" for cell in text], "U2")[
        codes
    ]
    typed = {"ms": ends == "ms", "s": (ends != "ms") & (ends != "")}
    unit = unit or ("ms" if typed["ms"].any() else "s")
    column.refuse(typed["s" if unit == "ms" else "ms"], f"is not in {unit}", "Use one unit in a column")
    times = values.numbers(column, unit="ms|s|secs?") / PER_SECOND[unit]
    positive = times > 0
    typical = np.median(times[positive]) if positive.any() else 1.0
    if typical > MAX_TYPICAL_RT:
        remedy = f"If the times are milliseconds, give {argument}='ms'" if unit == "s" else "Convert them to seconds"
        column.refuse(times > MAX_TYPICAL_RT, f"is too slow for {unit}, with a median of {typical:g} seconds", remedy)
    if typical < _MIN_TYPICAL_TIME:
        problem = f"is too fast for {unit}, with a median of {typical:g} seconds"
        column.refuse(positive & (times < _MIN_TYPICAL_TIME), problem, f"If the times are seconds, give {argument}='s'")
    return times


def ratings(column: values.Column, scale: tuple[float, float] | None, audit: Audit) -> Array:
    """Ratings, with NaN for a lone negative code such as −1 on an otherwise positive scale."""
    rating = values.numbers(column, unit="%")
    if scale is not None:
        remedy = "Correct confidence_scale, or list codes for no rating in missing=[...]"
        column.refuse(
            (rating < scale[0]) | (rating > scale[1]), f"is off the scale from {scale[0]:g} to {scale[1]:g}", remedy
        )
        return rating
    distinct = np.unique(rating[~np.isnan(rating)])
    if (distinct < 0).sum() == 1 and (distinct > 0).sum() >= 3 and distinct[0] in (-1, -9):
        audit.record("kept", f"rating of {distinct[0]:g} read as missing, as no other is negative", (rating < 0).sum())
        rating = np.where(rating < 0, np.nan, rating)
    # Codes for no rating lie beyond a gap: 98 and 99 after 7, or a lone 9 after 6.
    below, above = distinct[2:-1], distinct[3:]
    beyond = (below > 0) & (above >= 9) & ((above > 2 * below) | ((above == 9) & (distinct[-1:] == 9) & (below <= 6)))
    for top in below[beyond]:
        if (rating > top).sum() <= max(1, 0.2 * rating.size):
            remedy = "If it means no rating, list it in missing=[...]; if it is a rating, give confidence_scale"
            column.refuse(rating > top, f"is far off the scale of the other ratings, which end at {top:g}", remedy)
    return rating


def _codes(labels: pd.Series) -> str:
    return ", ".join(sorted(labels.dropna().unique())[:6])


def reconcile(trials: pd.DataFrame, columns: dict[str, values.Column], audit: Audit) -> pd.DataFrame:
    """Make `stimulus`, `response` and `correct` agree, deriving `correct` where it is not given."""
    if not {"stimulus", "response"} <= set(trials):
        return trials
    stimulus, response = trials["stimulus"].str.casefold(), trials["response"].str.casefold()
    both = (stimulus.notna() & response.notna()).to_numpy()
    shown, given = set(stimulus.dropna().unique()), set(response[both].unique())
    # A short block may happen to show one stimulus only.
    same_codes = given <= shown or (len(shown) == 1 and len(given) == 2 and shown < given)
    if "correct" not in trials:
        if not same_codes:
            problem = (
                f"is coded differently from the stimulus (responses {_codes(response)}; stimuli {_codes(stimulus)})"
            )
            remedy = (
                "Name a column of accuracy with correct=, recode one column, or "
                "list codes for no response in missing=[...]"
            )
            columns["response"].refuse(both & ~response.isin(shown).to_numpy(), problem, remedy)
        return trials.assign(correct=np.where(both, stimulus == response, np.nan))
    right = (trials["correct"] == 1).to_numpy()
    judged = both & trials["correct"].notna().to_numpy()
    if len(shown) > 2 or not (judged & right).any():
        return trials  # the stimulus column names items, not answers
    # Correct trials show which response goes with which stimulus.
    pairs = pd.crosstab(response[judged & right], trials["stimulus"][judged & right]).idxmax(axis=1)
    recoded = trials["response"] if same_codes else response.map(pairs)
    agrees = (recoded.str.casefold() == stimulus).to_numpy()
    remedy = "Check which columns were named, or leave one out with ignore=[...]"
    columns["correct"].refuse(judged & (agrees != right), "disagrees with that row's stimulus and response", remedy)
    if same_codes:
        return trials
    renamed = ", ".join(f"{old} as {new}" for old, new in pairs.items())
    audit.record("kept", f"response recoded to match the stimulus, by the accuracy column ({renamed})", both.sum())
    return trials.assign(response=recoded.fillna(trials["response"]))


def compare_files(parts: dict[str, pd.DataFrame], scale_is_known: bool, audit: Audit) -> None:
    """Files that are read together should have the same columns, and one rating scale."""
    parts = {name: part for name, part in parts.items() if len(part)}
    everywhere = dict.fromkeys(
        role for part in parts.values() for role in part.columns.drop("simulated", errors="ignore")
    )
    for name, part in parts.items():
        for role in (role for role in everywhere if role not in part):
            if role == "rt":
                raise DataError(f"{name} has no response times, where other files do. Give its column the same name.")
            audit.record("kept", f"{name} has no {role}", len(part))
    tops = {
        name: part["confidence"].max()
        for name, part in parts.items()
        if "confidence" in part and part["confidence"].nunique() > 2
    }
    if tops and not scale_is_known and max(tops.values()) > 5 * min(tops.values()) > 0:
        low, high = min(tops, key=tops.__getitem__), max(tops, key=tops.__getitem__)
        raise DataError(
            f"Ratings reach {tops[low]:g} in {low} and {tops[high]:g} in {high}. If the scales differ, read the "
            "files separately; if not, give confidence_scale."
        )


def check_scale(scale: tuple[float, float] | None) -> None:
    if scale is not None and not (np.shape(scale) == (2,) and scale[0] < scale[1]):
        raise DataError(f"confidence_scale must be (lowest, highest); got {scale!r}.")
