"""Copies, and who is who across files."""

import pandas as pd
import pytest

import toolkit as tk


@pytest.mark.parametrize("ids", [{}, {"participant": "p7"}])
@pytest.mark.parametrize("name", ["a (1).csv", "other.csv"])
@pytest.mark.parametrize("rows", [200, 50])
def test_a_copy_or_an_earlier_save_counts_once(saved, choices, reasons, ids, name, rows):
    table = choices().assign(**ids)
    trials = tk.read_trials([saved(table[:rows], name=name), saved(table, name="a.csv")])
    assert trials.rt.tolist() == table.rt.tolist() and trials.participant.nunique() == 1
    assert reasons(trials) == {f"in {name}, and already in a.csv": rows}


def test_copies_in_other_forms(saved, choices, tmp_path):
    people = [choices(seed=k).assign(participant=k) for k in range(3)]
    each = [saved(table, name=f"{k}.csv") for k, table in enumerate(people)]
    people[0].to_excel(tmp_path / "first.xlsx", index=False)
    assert len(tk.read_trials([*each, saved(pd.concat(people), name="all.csv"), tmp_path / "first.xlsx"])) == 600
    assert len(tk.read_trials(saved(2 * each[0].read_text()))) == 200
    assert len(tk.read_trials([saved(people[0][:3], name=name) for name in ("a.csv", "a - Copy.csv")])) == 3


def test_gradebooks_count_once_and_single_rows_never_merge(saved):
    people = tk.SelfAssessor().simulate(30, seed=1).people
    copies = [people, people[:20], people.sort_values("score")]
    assert len(tk.read_estimates([saved(table, name=f"{k}.csv") for k, table in enumerate(copies)])) == 30
    assert len(tk.read_estimates([saved(people[:1], name=f"result ({k}).csv") for k in range(3)])) == 3


def test_people_who_share_an_id_are_refused(saved, choices):
    for names in (["first", "second", "third"], ["s1", "s2", "s3"]):
        paths = [
            saved(choices(seed=k).assign(participant=1, trial=range(200), date=k), name=f"{name}.csv")
            for k, name in enumerate(names)
        ]
        with pytest.raises(tk.DataError, match=r"3 files.*participant '1'.*shared_ids="):
            tk.read_trials(paths)
    assert tk.read_trials(paths, shared_ids="same person").participant.nunique() == 1
    assert tk.read_trials(paths, shared_ids="different people").participant.value_counts().tolist() == [200] * 3


@pytest.mark.parametrize(
    ("names", "columns"),
    [
        ("a b", lambda k: {"Session": k}),
        ("a b", lambda k: {"block": k, "trial": range(200)}),
        ("a b", lambda k: {"trial": range(200 * k, 200 * k + 200)}),
        ("s7_dots s7_letters", lambda k: {"task": ["dots", "letters"][k]}),
        ("sub-07_day1 sub-07_day2", lambda k: {}),
    ],
)
def test_one_person_s_sittings_are_joined(saved, choices, names, columns):
    paths = [
        saved(choices(seed=k).assign(participant=7, **columns(k)), name=f"{name}.csv")
        for k, name in enumerate(names.split())
    ]
    assert tk.read_trials(paths).participant.value_counts().to_dict() == {7: 400}


@pytest.mark.parametrize(
    ("names", "ids", "in_reports"),
    [
        (["s01.csv", "s03.csv"], ["s01", "s03"], ["s01", "s03"]),
        (["7.csv", "12.csv"], [7, 12], [7, 12]),
        (["sub-04_name.csv", "sub-09_other.csv"], ["sub-04_name", "sub-09_other"], ["sub-04", "sub-09"]),
        (["p1/data.csv", "p2/data.csv"], ["p1/data", "p2/data"], ["p1", "p2"]),
        (["name@example.org.csv", "b.csv"], ["name@example.org", "b"], ["participant 1", "participant 2"]),
    ],
)
def test_a_file_names_its_participant_except_in_a_report(saved, choices, names, ids, in_reports):
    trials = tk.read_trials([saved(choices(seed=k), name=name) for k, name in enumerate(names)])
    for table in (trials, trials.drop(columns="source_file"), trials.merge(trials[["participant"]].drop_duplicates())):
        assert tk.make_report(table).results["fit_ddm"].table.participant.tolist() == in_reports
    assert trials.participant.unique().tolist() == ids and trials.source_file.unique().tolist() == names


@pytest.mark.parametrize("name", ["y_{}.csv", "{}/subject-1.csv", "{}_subject-1.csv"])
@pytest.mark.parametrize("role", ["condition", "task", "note"])
def test_one_id_in_every_file_may_be_a_default(saved, choices, name, role):
    paths = [
        saved(choices(seed=k).assign(participant=1, **{role: "ABC"[k]}), name=name.format(who))
        for k, who in enumerate(["first", "second", "third"])
    ]
    with pytest.raises(tk.DataError, match="shared_ids="):
        tk.read_trials(paths)


@pytest.mark.parametrize("column", ["participant", "subject"])
@pytest.mark.parametrize(("name", "role"), [("{0}{1}.csv", "condition"), ("{0}/subject-{1}.csv", "note")])
def test_a_study_with_a_file_for_each_person_and_condition(saved, choices, column, name, role):
    paths = [
        saved(choices(seed=2 * who + k).assign(**{column: who, role: level}), name=name.format(level, who))
        for who in (1, 2, 3)
        for k, level in enumerate(["speed", "care"])
    ]
    assert tk.read_trials(paths).participant.value_counts().to_dict() == {1: 400, 2: 400, 3: 400}
