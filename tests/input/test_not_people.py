"""Rows of a gradebook or survey that are nobody's."""

import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import toolkit as tk

TEST = {"n_items": 20, "guess": 0.25, "quiet": True}


def gradebook(n, seed, step=1):
    random = np.random.default_rng(seed)
    marks = (random.binomial(round(20 / step), random.beta(5, 3, (n, 2))) * step).round(1)
    names = ["".join(random.choice(list("aeiklmnorst"), 7)).title() for _ in range(n)]
    return pd.DataFrame({"name": names, "score": marks[:, 0], "estimate": marks[:, 1]})


def summary(people, label, statistic):
    return pd.DataFrame([{"name": label, **people[["score", "estimate"]].agg(statistic).round(2)}])


@pytest.mark.parametrize(("name", "separator"), [("not_people.csv", ","), ("german_footer.csv", ";")])
def test_twelve_people_remain(cases, name, separator):
    for source in (cases / name, pd.read_csv(cases / name, sep=separator)):
        for people in (tk.read_scores(source, **TEST).people, tk.read_estimates(source)):
            assert people.iloc[:, 2].tolist() == [f"S{k}" for k in range(1, 13)]


@pytest.mark.parametrize(
    "statistics",
    [["mean"], ["mean", "max"], ["max", "min", "mean"], ["mean", "std", "median", "count"], ["sum", "mean"], ["sum"]],
)
def test_a_footer_is_known_by_its_numbers(saved, reasons, statistics):
    people = gradebook(23, seed=1)
    rows = pd.concat([people, *(summary(people, f"Wiersz {k}x", name) for k, name in enumerate(statistics))])
    scores = tk.read_scores(saved(rows), **TEST)
    assert scores.people.name.tolist() == people.name.tolist()
    assert "Wiersz" not in str(reasons(scores))


def test_means_at_the_top_between_sections_and_among_fractions(saved):
    first, second, fine = gradebook(13, seed=2), gradebook(17, seed=3), gradebook(30, seed=4, step=0.1)
    both = pd.concat([first, second])
    sections = [first, summary(first, "Moy. A", "mean"), second, summary(second, "Moy. B", "mean")]
    for rows, people in [
        ([summary(first, "Moyenne", "mean"), first], first),
        ([*sections, summary(both, "Moyenne", "mean")], both),
        ([fine, summary(fine, "Moyenne", "mean")], fine),
    ]:
        assert tk.read_scores(saved(pd.concat(rows)), **TEST).people.name.tolist() == people.name.tolist()


def test_full_marks_or_an_average_without_an_identifier_are_refused(saved):
    people = gradebook(15, seed=5).assign(id=range(1001, 1016))[["name", "id", "score", "estimate"]]
    best = pd.DataFrame([{"name": "Punkte", "score": 20, "estimate": 20}])
    for rows in ([best, people], [people, summary(people, "Purata", "median")]):
        with pytest.raises(tk.DataError, match=r"lacks the others' kind of identifier.*Delete the row"):
            tk.read_scores(saved(pd.concat(rows)[people.columns]), **TEST)
    assert tk.read_scores(saved(pd.concat([best.assign(id=1000), people])), **TEST).n_people == 16
    assert tk.read_scores(saved(pd.concat([best.assign(score=19), people])), **TEST).n_people == 16


@pytest.mark.parametrize(
    ("label", "statistic"), [("Moyenne", "mean"), ("Mediana", "median"), ("平均", "mean"), ("Maximalpunktzahl", "max")]
)
def test_whole_numbers_are_a_summary_by_their_label_alone(label, statistic):
    people = gradebook(15, seed=5)
    for name, n_people in [(label, 15), ("Baker", 16)]:
        row = summary(people, name, statistic).round()
        for rows in ([row, people], [people, row]):
            assert tk.read_scores(pd.concat(rows), **TEST).n_people == n_people


@pytest.mark.parametrize("n_items", [3, 5, 20])
def test_a_late_or_odd_student_stays_whatever_their_marks(n_items):
    for seed in range(48):
        random, n = np.random.default_rng(seed), 8 + seed % 20
        marks = random.binomial(n_items, random.uniform(0.05, 0.9), (n, 2))
        own = [marks.mean(0).round(), np.median(marks, 0).round(), marks.max(0), marks.min(0), [n_items] * 2]
        own.append(np.minimum(marks.sum(0), n_items))
        people = pd.DataFrame([*marks, own[seed % 6]], columns=["score", "estimate"])
        names = sorted(gradebook(n, seed).name)
        for ids in ([*names, "Baker"], [*(f"{name} Family" for name in names), "Baker"], [*range(1, n + 1), "X1234"]):
            table = people.assign(id=ids)[["id", "score", "estimate"]][:: 1 if seed < 24 else -1]
            assert tk.read_scores(table, n_items=n_items, guess=0, quiet=True).n_people == n + 1


def test_labels_after_the_marks_or_with_hard_spaces(cases, saved):
    table = pd.read_csv(cases / "not_people.csv")
    for layout in (table.iloc[:, ::-1], table.replace(" ", "\u00a0", regex=True)):
        assert tk.read_estimates(saved(layout)).Student.tolist() == [f"S{k}" for k in range(1, 13)]


def test_words_to_judge_are_no_summaries(saved, choices):
    words = [*gradebook(38, seed=1).name, "media", "average"]
    table = choices(40).assign(word=words)[["word", "correct", "rt"]]
    assert tk.read_trials(saved(table)).word.tolist() == words


def test_canvas_s_notes_above_the_points_possible(saved):
    top = "name,score,estimate\n,Manual Posting,\n    Points Possible,20.00,20.00\n"
    assert tk.read_scores(saved(top + gradebook(9, seed=1).to_csv(index=False, header=False)), **TEST).n_people == 9


def test_canvas_s_test_student_in_two_columns(saved):
    text = "LastName,FirstName,score,estimate\nFamily,A,5,6\nTest,B,7,8\nStudent,Test,20,20\n"
    assert tk.read_scores(saved(text), **TEST).people.FirstName.tolist() == ["A", "B"]


@pytest.mark.parametrize("step", [1, 0.5, 0.1])
def test_no_student_is_lost_from_ordinary_classes(step):
    for seed in range(60):
        people = gradebook(5 + seed % 30, seed, step).sort_values("score" if seed % 2 else "name")
        assert tk.read_scores(people, **TEST).n_people == len(people)
        with_mean = pd.concat([people, summary(people, "Average", "mean")])
        assert tk.read_scores(with_mean, **TEST).n_people == len(people)


# As in the value labels of Qualtrics' SPSS exports.
REAL = {0: "IP Address", 4: "Imported", 16: "Offline", 32: "EX", 48: "EX Offline"}
NOT_REAL = {1: "Survey Preview", 2: "Survey Test", 8: "Spam", 9: "Survey Preview Spam", 12: "Imported Spam"}
NOT_REAL |= {17: "Offline Survey Preview", 40: "EX Spam", 256: "Synthetic"}


@pytest.mark.parametrize("form", ["codes", "labels", "spss"])
def test_qualtrics_previews_and_spam(saved, tmp_path, reasons, form):
    statuses = REAL | NOT_REAL
    table = pd.DataFrame({"Status": list(statuses), "Finished": 1, "score": range(13), "estimate": 5})
    if form == "spss":
        path = tmp_path / "survey.sav"
        pyreadstat.write_sav(table.assign(ResponseId="R_1"), str(path), variable_value_labels={"Status": statuses})
    else:
        table = table.assign(Status=list(statuses.values())) if form == "labels" else table
        headers = pd.DataFrame([{name: text(name) for name in table} for text in (str.upper, import_id)])
        path = saved(pd.concat([headers, table]))
    scores = tk.read_scores(path, **TEST)
    assert scores.people.score.tolist() == [0, 1, 2, 3, 4] and reasons(scores)["survey preview or spam"] == 8


def import_id(name):
    return json.dumps({"ImportId": name})


def test_a_gradebook_s_own_status_column_means_nothing():
    assert tk.read_scores(gradebook(10, seed=1).assign(Status=1), **TEST).n_people == 10
