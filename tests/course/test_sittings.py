import shutil

import pandas as pd
import pytest

import toolkit as tk
from toolkit.course.plans import perception_plan
from toolkit.course.sittings import Sitting

# The paper's Table 1, from hard to easy.
TABLE_1 = {
    "feedback": {
        "dot colour": [(41, 45), (51, 55), (61, 65)],
        "dot number": [(1, 5), (11, 15), (21, 25)],
        "letters": [(41, 45), (51, 55), (70, 75)],
    },
    "difficulty": {
        "dot colour": [(41, 45), (46, 50), (61, 65)],
        "dot number": [(1, 5), (11, 15), (21, 25)],
        "letters": [(42, 46), (53, 57), (70, 74)],
    },
}


@pytest.mark.parametrize("manipulation", TABLE_1)
def test_the_full_form_is_the_papers_design(manipulation):
    steps, closing = perception_plan("p1", "full", manipulation)
    trials = pd.DataFrame(step["record"] for step in steps if "record" in step)
    assert trials.groupby(["phase", "task"]).size().tolist() == [216] * 3 + [120] * 3
    assert ((trials.count_left > trials.count_right) == (trials.stimulus == "left")).all()
    counts = trials[["count_left", "count_right"]]
    trials["strength"] = counts.max(axis=1).where(
        trials.task != "dot number", abs(trials.count_left - trials.count_right)
    )
    for task, ranges in TABLE_1[manipulation].items():
        found = (
            trials[trials.task == task]
            .groupby("difficulty")
            .strength.agg(["min", "max"])
            .loc[["hard", "average", "easy"]]
        )
        assert list(found.itertuples(index=False, name=None)) == ranges
    assert sum(step["type"] == "feedback" for step in steps) == (15 if manipulation == "feedback" else 0)
    assert ("were false" in closing) == (manipulation == "feedback")


def answers(sitting, n_right=12):
    given, items = [], 0
    for k in sitting.pending:
        step = sitting.steps[k]
        if step["type"] == "choice":
            items += 1
            response = next(
                option for option in step["options"] if (option == step["record"]["key"]) == (items <= n_right)
            )
        else:
            response = 15 if step["type"] == "number" else "left"
        given.append(
            {"step": k, "response": response, "rt": 0.5}
            | ({"confidence": 5, "confidence_rt": 0.3} if step.get("scale") else {})
        )
    return given


def test_a_sitting_resumes_after_a_crash_and_saves_each_answer_once(tmp_path):
    first = Sitting(tmp_path, "reasoning")
    given = answers(first)
    first.save(given[:5])
    with first.path.open("a") as file:
        file.write("1,reasoning,")  # the power failed here
    second = Sitting.latest(tmp_path, "reasoning")
    assert (second.code, second.steps, len(second.pending)) == (first.code, first.steps, 18)
    second.save(given)
    before = second.path.read_bytes()
    Sitting(tmp_path, "reasoning").begin()
    assert second.path.read_bytes() == before and len(second.rows()) == 23
    assert tk.pool_results(tmp_path).scores.people.iloc[0, 1:].tolist() == [12, 15, 15, 15]


def test_pooling_survives_what_a_class_hands_in(tmp_path):
    for n_right in (3, 9, 20):
        sitting = Sitting(tmp_path, "reasoning")
        sitting.save(answers(sitting, n_right))
    shutil.copy(sitting.path, tmp_path / "renamed (1).csv")
    unfinished = Sitting(tmp_path, "reasoning")
    unfinished.save(answers(unfinished)[:9])
    tasks = Sitting(tmp_path / "nested", "perception-short-difficulty")
    tasks.save(answers(tasks))
    pd.read_csv(tasks.path).to_csv(tasks.path, sep=";", decimal=",", index=False)  # opened and saved in Excel
    (tmp_path / "essay.csv").write_text("not,results\n1,2\n")

    pooled = tk.pool_results(tmp_path)
    assert sorted(pooled.scores.people.score) == [3, 9, 20] and "1 unfinished" in pooled.notes[0]
    assert len(pooled.trials) == 135 and set(pooled.trials.rt) == {0.5}
    training = pooled.trials[pooled.trials.phase == "training"]
    assert (training.feedback == training.correct).all()
    assert (
        pooled.table.status.str.contains("skipped").sum() == pooled.table.status.str.contains("another file").sum() == 1
    )


def test_files_of_format_1_open(tmp_path):
    header = (
        "format,study,participant,step,phase,condition,task,block,trial,difficulty,count_left,count_right,"
        "stimulus,response,correct,rt,confidence,confidence_rt,feedback"
    )
    row = "perception-short-feedback,p0123456789,22,test,positive,letters,1,1,easy,72,8,left,left,1,0.6125,5,0.31,"
    (tmp_path / "old.csv").write_text(f"{header}\n1,{row}\n")
    (tmp_path / "future.csv").write_text(f"{header}\n2,{row}\n")
    pooled = tk.pool_results(tmp_path)
    assert pooled.trials.loc[0, ["condition", "correct", "rt", "confidence"]].tolist() == ["positive", True, 0.6125, 5]
    assert "newer release" in pooled.table.status[0]
