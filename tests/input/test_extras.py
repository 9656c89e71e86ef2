"""Columns that have no role."""

import numpy as np
import pandas as pd
import pytest

import toolkit as tk


@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}, "xlsx", "parquet", "frame"])
def test_numbers_stay_numbers_and_text_stays_text(saved, choices, tmp_path, style):
    extras = pd.DataFrame(
        {
            "group": ["patient", "control"] * 100,
            "Contrast": [0.125, 1.25, np.nan, 2.5] * 50,
            "age": range(18, 218),
            "code": ["007", "010"] * 100,
            "drug": ["None", "absent"] * 100,
        }
    )
    source = table = pd.concat([choices(), extras], axis=1)
    if style == "xlsx":
        table.to_excel(source := tmp_path / "a.xlsx", index=False)
    elif style == "parquet":
        table.to_parquet(source := tmp_path / "a.parquet")
    elif style != "frame":
        source = saved(table.to_csv(index=False, **style))
    pd.testing.assert_frame_equal(tk.read_trials(source)[list(extras)], extras)


def test_extras_follow_their_rows_across_files(saved, choices):
    first, second = (choices(seed=k).assign(level=lambda table: table.rt * 2) for k in (1, 2))
    first = first.assign(response=first.response.mask(first.index % 7 == 0), only_here="x")
    first.loc[first.response.isna(), "level"] = np.nan
    second = second.assign(rt=second.rt.mask(second.index % 5 == 0)).rename(columns={"level": "LEVEL"})
    paths = [saved(first, name="s1.csv"), saved(second.to_csv(index=False, sep=";", decimal=","), name="s2.csv")]
    trials = tk.read_trials(paths)
    np.testing.assert_allclose(trials.level, trials.rt * 2)
    assert (trials.only_here.notna() == (trials.participant == "s1")).all()


def test_codes_count_only_beyond_a_column_s_values(saved, choices):
    table = choices().assign(age=[20, 30, 999, -99] * 50, x=range(-100, 100), size=[*["NA"] * 100, *range(100)])
    trials = tk.read_trials(saved(table), missing=[999, 99])
    assert trials.age.dropna().unique().tolist() == [20, 30] and trials.x.tolist() == table.x.tolist()
    assert trials["size"].dropna().tolist() == list(range(100))


def test_an_extra_never_takes_a_role(saved, choices):
    trials = tk.read_trials(
        saved(choices().assign(latency=0.5, email="a", confidence=3)), rt="latency", ignore=["email", "confidence"]
    )
    assert (
        list(trials.columns[-2:]) == ["source_file", "rt_in_file"]
        and set(trials.rt) == {0.5}
        and "confidence" not in trials
    )
    people = tk.read_estimates(pd.DataFrame({"score": [5, 6], "estimate": 7, "group": "a", "correct": 1, "Name": "b"}))
    assert list(people.columns[2:]) == ["group_in_file", "correct_in_file", "Name"]


def test_columns_that_outgrow_the_budget_are_named(saved, choices, reasons, monkeypatch):
    monkeypatch.setattr("toolkit.input.selection.MAX_EXTRA_BYTES", 30_000)
    paths = [saved(choices(seed=k).assign(trace="x" * 100, age=20), name=f"s{k}.csv") for k in range(3)]
    trials = tk.read_trials(paths)
    assert "trace" not in trials and trials.age.count() == 600 and "column 'trace', too large" in str(reasons(trials))
    assert tk.read_trials(paths, keep="trace").trace.count() == 600


@pytest.mark.parametrize("high", [3.0, np.nan])
def test_a_recorded_window_comes_back_as_numbers(saved, choices, high):
    table = choices().assign(rt_window_low=0.0, rt_window_high=high)
    window = ["rt_window_low", "rt_window_high"]
    pd.testing.assert_frame_equal(tk.read_trials(saved(table))[window], table[window])


def test_a_table_s_own_types_are_kept(choices):
    extras = pd.DataFrame({"clicks": [[1, 2]] * 200, "raw": b"\xff", "day": pd.Timestamp(2020, 1, 1), "arm": "a"})
    table = pd.concat([extras.astype({"arm": "category"}), choices().assign(score=5, estimate=6)], axis=1)
    for read in (tk.read_trials, tk.read_estimates):
        pd.testing.assert_frame_equal(read(table)[list(extras)], table[list(extras)])
