"""Participants in a column with another name, or on the lines of a JSON file."""

import numpy as np
import pandas as pd
import pytest

import toolkit as tk
from toolkit.input.suggestions import preview

SIX_PEOPLE = np.arange(240) // 40 + 1


@pytest.mark.parametrize("name", ["subject", "subj", "sub", "subject_id", "participant_id", "ID", "subject_nr"])
def test_a_usual_name_is_the_participant(saved, choices, reasons, name):
    path = saved(choices(240).assign(**{name: SIX_PEOPLE}))
    trials = tk.read_trials(path)
    assert trials.participant.tolist() == trials[name].tolist() == SIX_PEOPLE.tolist()
    assert reasons(trials) == {f"column {name!r} taken as the participant": 240}
    assert tk.read_trials(path, ignore=name).participant.nunique() == 1
    assert preview(path).suggested["participant"] == name


def test_several_columns_must_agree(saved, choices):
    table = choices(240).assign(subject_nr=0, id=range(240), subject=SIX_PEOPLE, worker_id=SIX_PEOPLE + 100)
    assert tk.read_trials(saved(table)).participant.tolist() == SIX_PEOPLE.tolist()
    with pytest.raises(tk.DataError, match=r"'subject' and 'worker_id'.*participant="):
        tk.read_trials(saved(table.assign(worker_id=SIX_PEOPLE // 2)))
    with pytest.raises(tk.DataError, match=r"is empty.*participant='subject'"):
        tk.read_trials(saved(table.assign(subject=table.subject.where(table.id > 3))))


def test_an_id_of_trials_or_items_is_no_participant(saved, choices):
    for n_ids in (240, 120, 60):
        assert tk.read_trials(saved(choices(240).assign(id=np.arange(240) % n_ids))).participant.nunique() == 1
    assert "participant" not in preview(saved(choices(240).assign(id=range(240)))).suggested
    with pytest.raises(tk.DataError, match=r"people, or items.*ignore='id'"):
        tk.read_trials(saved(choices(240).assign(id=np.arange(240) % 6)))


@pytest.mark.parametrize(("numbers", "expected"), [((0, 0, 0), ["a", "b", "c"]), ((4, 5, 6), [4, 5, 6])])
def test_files_of_one_person(saved, choices, numbers, expected):
    paths = [saved(choices(seed=k).assign(subject_nr=numbers[k]), name=f"{name}.csv") for k, name in enumerate("abc")]
    assert tk.read_trials(paths).participant.unique().tolist() == expected


def test_a_report_hides_names_in_a_column_that_nobody_chose(saved, choices):
    path = saved(choices().assign(student=np.repeat(["Firstname", "Secondname"], 100)))
    assert "Firstname" not in tk.make_report(tk.read_trials(path)).html


def test_each_line_of_results_is_a_run(saved, choices):
    def read(runs, **options):
        return tk.read_trials(saved("\n".join(run.to_json(orient="records") for run in runs), name="a.txt"), **options)

    runs = [choices(40, seed=k) for k in range(3)]
    assert read(runs).participant.value_counts().tolist() == [40] * 3
    assert read(runs, ignore="result_line").participant.nunique() == 1
    assert read([run.assign(subject=k // 2) for k, run in enumerate(runs)]).participant.nunique() == 2
    assert len(read([runs[0], runs[0]])) == 40
    assert read([pd.DataFrame([{"consent": "yes"}]), runs[0]]).participant.unique().tolist() == ["a"]
