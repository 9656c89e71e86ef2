import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import toolkit as tk

CLEAN = pd.DataFrame(
    {
        "Subj_idx": [1, 1, 2, 2],
        "Stimulus": [1, 2, 1, 2],
        "Response": [1, 1, 1, 2],
        "Confidence": [4, 1, 3, 2],
        "RT_dec": [0.512, 1.25, 0.877, 0.64],
    }
)


def test_the_confidence_database_needs_no_arguments(tmp_path, reasons):
    CLEAN.assign(Notes="anything, at all").to_csv(tmp_path / "data.csv", index=False)
    trials = tk.read_trials(tmp_path / "data.csv")
    assert list(trials.columns) == ["participant", "stimulus", "response", "correct", "rt", "confidence", "Notes"]
    assert trials.correct.tolist() == [True, False, True, True] and trials.rt.tolist() == CLEAN.RT_dec.tolist()
    assert reasons(trials) == {}


@given(
    seed=st.integers(0, 10**6),
    words=st.sampled_from([("1", "0"), ("TRUE", "FALSE"), ("True", "False"), ("1.0", "0.0"), ("correct", "error")]),
    style=st.sampled_from([("s", 1, "."), ("s", 1, ","), ("ms", 1000, ".")]),
)
def test_units_marks_and_words_give_the_same_trials(tmp_path, seed, words, style):
    truth = tk.DDM().simulate(40, seed=seed).round(3)
    unit, scale, mark = style
    table = pd.DataFrame({"acc": np.where(truth.correct, *words), "Time": (truth.rt * scale).round(3)})
    table.to_csv(tmp_path / "p.csv", sep=";", decimal=mark, index=False)
    trials = tk.read_trials(tmp_path / "p.csv", correct="ACC", rt="time", rt_unit=unit)
    pd.testing.assert_frame_equal(trials[["rt", "correct"]], truth[["rt", "correct"]])


@pytest.mark.parametrize("slow", ["1,250", "1.250", "1 250", "1250 ms"])
def test_thousands_are_not_taken_for_decimals(slow):
    assert (
        tk.read_trials(CLEAN.assign(RT_dec=["512", slow, "877", "640"]), rt_unit="ms").rt.tolist()
        == CLEAN.RT_dec.tolist()
    )


def test_headers_with_spaces_and_full_width_digits():
    typed = CLEAN.astype(str).rename(columns={"RT_dec": "RT Dec"}).replace("0.512", "０．５１２")
    assert tk.read_trials(typed).rt.tolist() == CLEAN.RT_dec.tolist()


def test_one_file_per_participant(tmp_path):
    for name in ("s10", "s2", "s1"):
        CLEAN.drop(columns="Subj_idx").to_csv(tmp_path / f"{name}.csv", index=False)
    assert tk.read_trials(str(tmp_path / "*.csv")).participant.unique().tolist() == ["s1", "s2", "s10"]
    assert len(tk.read_trials([tmp_path / "s1.csv", tmp_path / "s1.csv", tmp_path / "s2.csv"])) == 8
    CLEAN.drop(columns=["Subj_idx", "Confidence"]).to_csv(tmp_path / "s2.csv", index=False)
    with pytest.raises(tk.DataError, match=r"s2\.csv has no column 'Confidence'"):
        tk.read_trials(str(tmp_path / "*.csv"), confidence="Confidence")


def test_labels_keep_their_meaning():
    trials = tk.read_trials(
        CLEAN.assign(Subj_idx=["007", "7", "ab", "AB"], Condition=["None", "easy", " Easy", "easy"])
    )
    assert trials.participant.tolist() == ["007", "7", "ab", "AB"]
    assert trials.condition.tolist() == ["None", "easy", "easy", "easy"]


def test_an_accent_is_one_letter_however_it_is_encoded():
    assert tk.read_trials(CLEAN.assign(Condition=["ais\u00e9", "aise\u0301"] * 2)).condition.nunique() == 1


def test_incomplete_trials_are_counted(reasons):
    extra = pd.DataFrame(
        {"Subj_idx": 3, "Stimulus": 1, "Response": [np.nan, 1, 1], "Confidence": [1, 1, np.nan], "RT_dec": [1, 0, 1]}
    )
    trials = tk.read_trials(pd.concat([CLEAN, extra]))
    assert len(trials) == 5
    assert reasons(trials) == {
        "no response in column 'Response'": 1,
        "response time missing, or not above 0": 1,
        "no rating": 1,
    }


def test_accuracy_settles_differing_codes():
    trials = tk.read_trials(CLEAN.assign(Stimulus=CLEAN.Stimulus - 1, Accuracy=[1, 0, 1, 1]))
    assert trials.response.tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"RT_dec": [512, 1250, 877, 640]}, {}, r"column 'RT_dec', rows 1, 2, 3, 4.*rt_unit='ms'"),
        ({}, {"rt_unit": "ms"}, "rt_unit='s'"),
        ({"RT_dec": ["1,512", "1,250", "2,877", "1,640"]}, {}, "decimal="),
        ({"Stimulus": [0, 1, 0, 1]}, {}, "coded differently.*correct="),
        ({"Stimulus": [0, 1, 0, 1], "Response": 1}, {"confidence": "Confidnce"}, "Did you mean 'Confidence'"),
        ({"Accuracy": [1, 1, 1, 1]}, {}, "row 2.*disagrees"),
        ({"Accuracy": [1, -1, 1, 1]}, {}, "neither 1 nor 0"),
        ({}, {"confidence_scale": (1, 3)}, "row 1.*off the scale"),
        ({"Confidence": [99, 1, 3, 2]}, {}, "far off the scale"),
        ({}, {"where": {"Subj_idx": 5}}, "No usable trials.*Subj_idx is not 5"),
    ],
)
def test_ambiguity(change, options, message):
    with pytest.raises(tk.DataError, match=message):
        tk.read_trials(CLEAN.assign(**change), **options)


def test_cleaning_counts_each_rule_and_leaves_its_input_alone(reasons):
    trials = pd.concat(
        [
            tk.DDM(drift).simulate(200, seed=1).assign(participant=name)
            for name, drift in {"able": 0.2, "guessing": 0}.items()
        ]
    )
    before = trials.copy()
    cleaned = tk.clean_trials(trials, rt_window=(0.45, 2), above_chance=True)
    inside = trials[(trials.rt > 0.45) & (trials.rt < 2)]
    assert list(reasons(cleaned).values()) == [400 - len(inside), (inside.participant == "guessing").sum()]
    assert set(cleaned.participant) == {"able"} and trials.equals(before) and trials.attrs == {}


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr("toolkit.input.tables.MAX_ROWS", 3)
    with pytest.raises(tk.DataError, match="more than 3 rows"):
        tk.read_trials(CLEAN)


@pytest.mark.parametrize("answers", [("present", "absent"), (".", "-"), ("['c']", "['n']")])
def test_answers_that_look_like_missing_marks_are_answers(answers):
    named = dict(enumerate(answers, 1))
    trials = tk.read_trials(CLEAN.assign(Stimulus=CLEAN.Stimulus.map(named), Response=CLEAN.Response.map(named)))
    assert trials.correct.tolist() == [True, False, True, True]


def test_same_named_files_and_a_participant_called_max(tmp_path):
    for folder in ("one", "two"):
        (tmp_path / folder).mkdir()
        CLEAN.drop(columns="Subj_idx").to_csv(tmp_path / folder / "data.csv", index=False)
    people = tk.read_trials(tmp_path / "*" / "data.csv").groupby("participant").source_file.first()
    assert people.to_dict() == {"one/data": "one/data.csv", "two/data": "two/data.csv"}
    CLEAN.assign(Subj_idx=["a", "a", "Max", "Max"]).to_csv(tmp_path / "max.csv", index=False)
    assert len(tk.read_trials(tmp_path / "max.csv")) == 4


def test_files_that_differ_say_how(tmp_path, reasons):
    def read_with(other):
        CLEAN.to_csv(tmp_path / "a.csv", index=False)
        other.assign(Subj_idx=3).to_csv(tmp_path / "b.csv", index=False)
        return tk.read_trials(tmp_path / "*.csv")

    assert reasons(read_with(CLEAN.drop(columns="Stimulus").assign(Accuracy=1))) == {"b.csv has no stimulus": 4}
    assert reasons(read_with(CLEAN[:0])) == {"b.csv holds no data": 0}
    with pytest.raises(tk.DataError, match=r"b\.csv has no response times"):
        read_with(CLEAN.rename(columns={"RT_dec": "latency"}))
    with pytest.raises(tk.DataError, match=r"Ratings reach 4 in a\.csv and 64"):
        read_with(CLEAN.assign(Confidence=16 * CLEAN.Confidence))


@pytest.mark.parametrize("codes", [[98, 99, 99], [9]])
def test_codes_beyond_the_scale_are_refused(codes):
    with pytest.raises(tk.DataError, match="far off the scale"):
        tk.read_trials(pd.DataFrame({"correct": 1, "confidence": [*range(1, 7)] * 5 + codes}))


def test_ratings_on_rows_of_their_own_are_not_dropped_silently(reasons):
    table = pd.DataFrame({"acc": [1, None, 0, None], "confidence": [None, 4, None, 2]})
    assert any("'confidence'" in reason for reason in reasons(tk.read_trials(table, correct="acc")))


def test_feedback_filters_and_open_windows():
    trials = tk.read_trials(CLEAN.assign(feedback=[True, False, True, True]), where={"Subj_idx": range(1, 2)})
    assert trials.feedback.tolist() == [1, 0]
    assert tk.clean_trials(trials, rt_window=(0.6, None)).rt.tolist() == [1.25]
    with pytest.raises(tk.DataError, match="own column 'n'"):
        tk.fit_ddm(trials.assign(n=2), by="n")
