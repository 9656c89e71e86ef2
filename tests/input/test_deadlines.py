"""Timeouts and their deadlines, in simulated trials."""

import numpy as np
import pandas as pd
import pytest

import toolkit as tk

HALF = np.arange(2000) // 1000
WITH_AND_WITHOUT_RESPONSES = pytest.mark.parametrize("left_out", [["stimulus"], ["stimulus", "response"]])


def cut_off(table, limit, jitter=0.0):
    """As a program saves trials that have a deadline, and which of them were answered."""
    late = table.rt >= limit
    clock = limit + np.random.default_rng(1).uniform(0, jitter, len(table))
    changes = {"rt": table.rt.mask(late, clock), "response": table.response.mask(late)}
    return table.assign(**changes, correct=table.correct.mask(late, 0)), ~late


@WITH_AND_WITHOUT_RESPONSES
@pytest.mark.parametrize("name", ["phase", "condition", "task", "block", "difficulty", "participant", "subject"])
def test_a_deadline_may_differ(choices, left_out, name):
    limit = np.take([0.8, 1.3], HALF)
    table, answered = cut_off(choices(2000).assign(**{name: HALF}), limit)
    trials = tk.read_trials(table.drop(columns=left_out))
    assert trials.rt.tolist() == table.rt[answered].tolist()
    assert trials.rt_window_high.tolist() == limit[answered].tolist()


@WITH_AND_WITHOUT_RESPONSES
def test_slower_practice_has_no_deadline(choices, saved, left_out):
    table, answered = cut_off(choices(2000).assign(phase="main"), 0.8)
    practice = choices(5).assign(phase="practice", rt=2.5)
    trials = tk.read_trials(saved(pd.concat([practice, table]).drop(columns=left_out)))
    assert trials.rt_window_high.fillna(0).tolist() == [0] * 5 + [0.8] * answered.sum()


@WITH_AND_WITHOUT_RESPONSES
@pytest.mark.parametrize("jitter", [0.017, 0.033, 0.05])
def test_a_clock_that_jitters(choices, left_out, jitter):
    table, answered = cut_off(choices(2000), 1.0, jitter)
    trials = tk.read_trials(table.drop(columns=left_out))
    assert trials.rt.tolist() == table.rt[answered].tolist()
    assert trials.rt_window_high.to_numpy() == pytest.approx(1, abs=0.002)


def test_a_deadline_that_differs_by_an_unnamed_column(choices, reasons):
    table, answered = cut_off(choices(2000).assign(cue=HALF), np.take([0.8, 1.3], HALF))
    with pytest.raises(tk.DataError, match=r"pile up at 0.8 s.*condition="):
        tk.read_trials(table[["cue", "correct", "rt"]])
    assert len(tk.read_trials(table[["cue", "correct", "rt"]], condition="cue")) == answered.sum()
    trials = tk.read_trials(table)
    assert "rt_window_high" not in trials and "condition=" in str(reasons(trials))


def test_timeouts_without_times_ask_for_the_deadline(choices, reasons):
    table, answered = cut_off(choices(), 0.8)
    untimed = table.assign(rt=table.rt.where(answered))
    for layout in (untimed, untimed[["correct", "rt"]]):
        assert "give deadline=" in str(reasons(tk.read_trials(layout)))


@pytest.mark.parametrize("accuracy", [0.3, 0.55, 0.8])
@pytest.mark.parametrize("digits", [1, 3])
def test_no_slow_error_is_lost_among_many_people(choices, accuracy, digits):
    table = choices(30_000, accuracy=accuracy)[["correct", "rt"]].round(digits)
    table = table.assign(participant=table.index // 100, condition=table.index % 2, block=table.index // 50 % 2)
    for kept in (table, table[table.rt < 0.8]):
        trials = tk.read_trials(kept)
        assert len(trials) == len(kept) and "rt_window_high" not in trials
