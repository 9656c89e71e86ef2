"""What a report says about where its data came from."""

import pandas as pd
import pytest

import toolkit as tk
from toolkit.input.suggestions import preview
from toolkit.report.form import report_from_form

PEOPLE = tk.SelfAssessor().simulate(40, seed=1).people.drop(columns="simulated")


def text_of(report):
    return "".join([report.html, report.code, repr(report), *(table.to_csv() for table in report.tables.values())])


def test_no_path_or_file_name_reaches_a_report(tmp_path):
    (folder := tmp_path / "homefolder").mkdir()
    tables = {
        "given.family@example.org": tk.DDM().simulate(100, seed=1),
        "given.family@example.org (1)": tk.DDM().simulate(100, seed=1),
        "surname_b": tk.DDM(drift=0).simulate(100, seed=2).assign(block=1),
        "surname_c": tk.DDM().simulate(100, seed=3)[:0],
    }
    paths = [folder / f"{name}.csv" for name in tables]
    for path, table in zip(paths, tables.values(), strict=True):
        table.assign(email="private@example.org").to_csv(path, index=False)
    trials = tk.clean_trials(tk.read_trials(paths), above_chance=True)
    assert "given.family@example.org.csv has no block" in tk.exclusions(trials).table.reason.tolist()
    by_form = report_from_form(paths, preview(paths[0]).suggested, lambda *_: None)
    for report in (tk.make_report(trials), by_form):
        text = text_of(report)
        assert "in file 2, and already in file 1" in text and "file 4 holds no data" in text
        assert [
            word
            for word in ("homefolder", "given.family", "example", "surname_b", "surname_c", tmp_path.name)
            if word in text
        ] == []


def test_no_sheet_name_reaches_a_report(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "surname_b.xlsx") as book:
        PEOPLE.to_excel(book, sheet_name="surname_a", index=False)
        PEOPLE[["score"]].to_excel(book, sheet_name="surname_c", index=False)
    text = text_of(tk.make_report(tk.read_estimates(path)))
    assert "another sheet" in text and not any(word in text for word in ("surname_a", "surname_b", "surname_c"))


@pytest.fixture
def path(tmp_path):
    tk.DDM().simulate(200, seed=1).assign(score=PEOPLE.score, estimate=PEOPLE.estimate).to_csv(tmp_path / "a.csv")
    return tmp_path / "a.csv"


def in_place(table, name):
    table.loc[0, name] = table[name][0] + 0.5
    return table


@pytest.mark.parametrize(
    "edit",
    [
        lambda trials: trials[trials.rt < 1],
        lambda trials: trials.assign(rt=trials.rt + 0.1),
        lambda trials: trials.assign(participant=["a", "b"] * 100),
        lambda trials: in_place(trials, "rt"),
        lambda trials: tk.clean_trials(in_place(trials, "rt"), rt_window=(0.1, 9)),
        lambda trials: tk.read_trials(in_place(trials, "rt")),
    ],
)
def test_edited_trials_cannot_be_reproduced(path, edit):
    report = tk.make_report(edit(tk.read_trials(path)))
    assert "cannot reproduce" in report.warnings[-1] and "your own changes" in report.code
    assert "Code that reproduces" not in report.html and "Nothing was left out" not in report.html


def test_edited_scores_cannot_be_reproduced(path):
    scores = tk.read_scores(path, n_items=20, guess=0.2)
    rebuilt = tk.Scores.from_people(scores.people.assign(estimate=scores.people.estimate / 2), n_items=20, guess=0.2)
    in_place(scores.people, "estimate")
    for data in (scores, rebuilt, in_place(tk.read_estimates(path), "score")):
        assert "edited after they were read" in tk.make_report(data).html


def test_a_table_of_unknown_origin_claims_nothing():
    html = tk.make_report(PEOPLE).html
    assert "cannot reproduce" in html and "no record" in html and "Nothing was left out" not in html


@pytest.mark.parametrize(
    "step",
    [
        lambda scores: scores,
        lambda scores: scores.people.copy(),
        lambda scores: tk.Scores.from_people(scores.people, n_items=25, guess=0),
        lambda scores: tk.read_scores(
            tk.exclude_people(scores.people, attention="correct_in_file"), n_items=20, guess=0
        ),
    ],
)
def test_recorded_steps_are_reproduced(path, step):
    data = step(tk.read_scores(path, n_items=20, guess=0.2))
    report, names = tk.make_report(data), {}
    exec(report.code.replace("'PATH'", repr(str(path))).partition("\nprint")[0], names)
    assert "cannot reproduce" not in report.html and repr(names["data"]) == repr(data)
    assert getattr(names["data"], "guess", None) == getattr(data, "guess", None)


def test_a_later_edit_does_not_change_a_report(path):
    trials = tk.read_trials(path)
    report = tk.make_report(trials)
    trials["rt"] = 77.0
    assert "Code that reproduces" in report.html and 77 not in report.tables["data_summary"]["mean"].tolist()


def test_a_report_is_not_split_by_file_name(path):
    with pytest.raises(tk.DataError, match="names no file"):
        tk.make_report(tk.read_trials(path), by="source_file")
