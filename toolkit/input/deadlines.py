"""Timeouts, and the deadline that they show, which may differ between parts of a study or between people."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from toolkit.core import cells, rt_window
from toolkit.core.errors import DataError
from toolkit.core.types import Array
from toolkit.input.audit import Audit

DESIGN = ("phase", "condition", "task", "block", "difficulty")
FILE, PERSON = "file", "person"
_FEWEST_TIMEOUTS, _TRIALS_BEFORE = 3, 20
_JITTER, _DRIFT = 0.06, 0.01  # timeouts' times differ by a few frames, in seconds, or by this share of a long wait
_UNLIKELY, _BEYOND_DOUBT = 1e-4, 1e-12
_NEARLY_ALL, _MOST = 0.9, 2 / 3
_MANY = 0.02  # as a share of the trials: enough timeouts to bias a fit
_MOST_LISTED = 4


def _slack(time: Array | float) -> Array:
    return np.maximum(_JITTER, _DRIFT * time)


def _groupings(places: pd.DataFrame) -> Iterator[Array]:
    """Each row's group, in each way that a deadline may differ, from the coarsest to the finest."""
    codes = {
        name: places[name].factorize(use_na_sentinel=False)[0] for name in (*DESIGN, FILE, PERSON) if name in places
    }
    cell, person = ("phase", "condition", "task"), (FILE, PERSON)
    ways = [(), *((name,) for name in DESIGN), cell, (*cell, "block"), (*cell, "difficulty")]
    ways += [person, (*cell, *person), (*cell, *person, "block")]
    for names in dict.fromkeys(tuple(name for name in way if name in codes and codes[name].any()) for way in ways):
        group = codes[names[0]] if names else np.zeros(len(places), int)
        for name in names[1:]:
            group = cells.crossed(group, codes[name])
        yield group


def _slowest(rt: Array, answered: Array, group: Array) -> Array:
    """Of each group's answered trials."""
    slowest = np.zeros(group.max() + 1)
    np.maximum.at(slowest, group, np.where(answered, rt, 0))
    return slowest


def _groups_with_several(marked: Array, group: Array) -> Iterator[Array]:
    """The rows of each group in which enough are `marked` to be a pile."""
    has_several = np.bincount(group[marked], minlength=group.max() + 1) >= _FEWEST_TIMEOUTS
    rows = np.flatnonzero(has_several[group])
    for positions in pd.Series(rows).groupby(group[rows]).indices.values():
        yield rows[positions]


def _beta_binomial(errors: int, hits: int, earlier_errors: int, earlier_hits: int) -> float:
    """The probability of these counts, allowing for how little the earlier trials say about the error rate."""
    a, b = earlier_errors + 1, earlier_hits + 1
    orders = -np.log(errors + hits + 1) - special.betaln(errors + 1, hits + 1)
    return float(np.exp(orders + special.betaln(a + errors, b + hits) - special.betaln(a, b)))


def _piled_errors(rt: Array, right: Array, level: float) -> Array:
    """The slowest errors, if they pile up at one time as a program's timeouts do."""
    last = rt >= rt.max() - _slack(rt.max())
    times, position = np.unique(-rt[last], return_inverse=True)
    start = -times[np.bincount(position, np.where(right[last], -1, 1)).cumsum().argmax()]  # errors prevail from here
    middle = np.median(rt[rt >= start])
    span = rt >= max(start, middle - 3 * (rt.max() - middle))  # an exact clock sets apart the real errors just before
    size, n_before = int((span & ~right).sum()), min(_TRIALS_BEFORE, int((~span).sum()))
    if size < max(_FEWEST_TIMEOUTS, _NEARLY_ALL * span.sum()) or not right[~span].any():
        return np.zeros(len(rt), bool)
    # How likely are so many trials so close together, and so many wrong, if they are like those just before them?
    before = np.argpartition(np.where(span, 0, rt), -n_before)[-n_before:]
    times = np.unique([*rt[before], *rt[span]])
    width = np.ptp(rt[span]) + np.diff(times).min()
    so_close = special.bdtrc(size - 2, size - 1 + n_before, min(width / np.ptp(times), 1))
    so_wrong = _beta_binomial(size, int(span.sum()) - size, int((~right[before]).sum()), int(right[before].sum()))
    return span & ~right & (so_close * so_wrong < level)


def _piled(times: Array) -> Array:
    middle = np.median(times)
    return np.abs(times - middle) <= _slack(middle)


def _find(rt: Array, right: Array, answered: Array, places: pd.DataFrame) -> tuple[Array, Array]:
    """The rows that are still taken as answered, and each row's deadline, which is infinite where none shows."""
    answered, deadline = answered.copy(), np.full(len(rt), np.inf)
    for group in _groupings(places):
        slowest = _slowest(rt, answered, group)
        is_late = rt >= (slowest - _slack(slowest))[group]
        for rows in _groups_with_several(is_late & answered & ~right, group):
            own = rows[answered[rows]]
            answered[own] = ~_piled_errors(rt[own], right[own], _UNLIKELY / slowest.size)
        for rows in _groups_with_several(is_late & ~answered, group):
            late, last_answer = rt[rows[is_late[rows] & ~answered[rows]]], rt[rows].max(where=answered[rows], initial=0)
            piled = _piled(late)
            if piled.mean() > _NEARLY_ALL and last_answer > 0:
                limit = max(late[piled].min(), np.nextafter(last_answer, np.inf))
                deadline[rows] = np.where(limit < deadline[rows] - _slack(limit), limit, deadline[rows])
    return answered, deadline


def _refuse_errors_at_one_time(rt: Array, right: Array, source: str) -> None:
    """A pile of errors with slower trials beyond it: a deadline held for some trials, and no column says which."""
    errors = np.sort(rt[~right])
    if errors.size < _TRIALS_BEFORE:
        return
    start = errors[(np.searchsorted(errors, errors + _slack(errors)) - np.arange(errors.size)).argmax()]
    span, before = (rt >= start) & (rt < start + _slack(start)), np.flatnonzero(rt < start)
    size, n_wrong = int(span.sum()), int((span & ~right).sum())
    if n_wrong < _MOST * size or before.size < size:
        return
    before = before[np.argpartition(rt[before], -size)[-size:]]
    usual = ((~right[before]).sum() + 1) / (size + 2)
    if n_wrong > 2 * usual * size and special.bdtrc(n_wrong - 1, size, usual) < _BEYOND_DOUBT:
        raise DataError(
            f"{source}: {n_wrong:,} errors pile up at {np.median(rt[span & ~right]):.3g} s, like timeouts, but other "
            "trials are slower. If the deadline differed, name the column that says where, with condition= or "
            "phase=. Otherwise empty the timeouts' accuracy cells."
        )


def _recorded(trials: pd.DataFrame, deadline: Array, audit: Audit) -> pd.DataFrame:
    limits = deadline[np.isfinite(deadline)]
    if not limits.size:
        return trials
    distinct = np.unique(limits)
    shown = f"a deadline of {distinct[0]:g} s"
    if distinct.size > _MOST_LISTED:
        shown = f"deadlines from {distinct[0]:g} to {distinct[-1]:g} s"
    elif distinct.size > 1:
        shown = f"deadlines of {' and '.join(f'{limit:g}' for limit in distinct)} s"
    audit.record("kept", f"the timeouts show {shown}, which fits allow for", limits.size)
    return rt_window.record(trials, np.zeros(len(trials)), deadline)


def without_timeouts(
    trials: pd.DataFrame, places: pd.DataFrame, source: str, audit: Audit, *, has_window: bool
) -> pd.DataFrame:
    """`places` has a row for each trial and then one for each row without a response, with its `rt` if known."""
    n = len(trials)
    rt = places["rt"].to_numpy(float, copy=True) if "rt" in places else np.full(len(places), np.nan)
    right = np.zeros(len(places), bool)
    rt[:n], right[:n] = trials["rt"], trials["correct"] == 1
    answered, deadline = _find(rt, right, np.arange(len(places)) < n, places)
    trials = audit.drop(trials, ~answered[:n], "an error at the time limit, taken as no response")
    if "response" not in trials:
        _refuse_errors_at_one_time(rt[answered], right[answered], source)
    if has_window:
        return trials
    many = max(_FEWEST_TIMEOUTS, _MANY * n)
    early = rt[~answered & (rt > 0) & (rt < deadline - _slack(rt))]
    if early.size >= many and _piled(early).sum() >= max(many, _MOST * early.size):
        reason = (
            f"many rows have no response at {np.median(early):.3g} s, though other trials are slower. If the deadline "
            "differed, name the column that says where with condition= or phase=, or fit each part with its deadline="
        )
        audit.record("kept", reason, len(trials))
        return trials
    if (~answered & ~(rt > 0) & np.isinf(deadline)).sum() >= many:
        reason = "many rows have no response, and no time shows a deadline. If there was one, give deadline= to the fit"
        audit.record("kept", reason, np.isinf(deadline[answered]).sum())
    return _recorded(trials, deadline[answered], audit)
