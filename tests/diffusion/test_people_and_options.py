import numpy as np
import pandas as pd
import pytest
from scipy import stats

import toolkit as tk


@pytest.fixture(scope="module")
def groups():
    rng = np.random.default_rng(1)
    people = [tk.DDM(rng.normal(0.12, 0.04), 0.08).simulate(150, seed=rng).assign(participant=k) for k in range(16)]
    return pd.concat(people).assign(group=lambda t: np.where(t.participant < 8, "a", "b"))


def test_a_group_is_the_mean_of_its_people_with_a_t_interval(groups):
    fit, own = tk.fit_ddm(groups, by="group"), tk.fit_ddm(groups, by=["group", "participant"]).table
    assert fit.by_participant.equals(own) and fit.table.n_people.tolist() == [8, 8]
    row, drifts = fit.estimates.query("parameter == 'drift'").iloc[1], own.drift[8:]
    assert [row.estimate, fit.table.drift[1]] == pytest.approx([drifts.mean()] * 2)
    assert (row.low, row.high) == pytest.approx(tuple(stats.ttest_1samp(drifts, 0).confidence_interval()))
    assert fit.bic == pytest.approx(own.bic.sum())


def test_everyone_is_one_group_without_by(groups):
    assert tk.fit_ddm(groups).table.bound[0] == pytest.approx(tk.fit_ddm(groups, "participant").table.bound.mean())


def test_pooling_is_asked_for_by_name(groups):
    as_one = tk.fit_ddm(groups.drop(columns="participant"), by="group").table
    assert tk.fit_ddm(groups, by="group", pool=True).table.equals(as_one)


def test_a_person_who_cannot_be_fitted_is_counted_and_left_out_of_the_mean(groups):
    fit = tk.fit_ddm(groups[145:], by="group")
    assert fit.table.status[0].startswith("1 of 8 people") and fit.estimates.n_people.tolist() == [7] * 3 + [8] * 3


def four_choice(accuracy=0.5, n=400):
    rng = np.random.default_rng(1)
    stimulus, correct = rng.integers(4, size=n), rng.random(n) < accuracy
    response = np.where(correct, stimulus, (stimulus + rng.integers(1, 4, n)) % 4)
    trials = tk.Rater(tk.DDM(subjective_drift=0.1)).simulate(n, seed=rng)
    return trials.assign(stimulus=stimulus, response=response, correct=correct, participant=1)


@pytest.mark.parametrize("fit", [tk.fit_ddm, tk.fit_confidence])
def test_more_than_two_options_are_refused_unless_asked_for(fit):
    with pytest.raises(tk.DataError, match=r"4 different answers.*right_against_wrong=True"):
        fit(four_choice())
    assert fit(four_choice(), right_against_wrong=True).table.equals(
        fit(four_choice().drop(columns=["stimulus", "response"])).table
    )


def test_the_report_gives_the_cause_and_takes_the_request():
    assert "more than two options" in tk.make_report(four_choice()).results["fit_ddm"]
    assert tk.make_report(four_choice(), right_against_wrong=True).results["fit_ddm"].table.status[0] == "ok"


def test_one_four_choice_task_among_others_is_noticed(simulated_test):
    trials = pd.concat([simulated_test.astype({"response": str, "task": str}), four_choice(n=40).assign(task="quiz")])
    with pytest.raises(tk.DataError, match="more than two options"):
        tk.fit_ddm(trials.astype({"response": str}), by="task")


def test_other_keys_for_other_people_and_a_few_wrong_keys_are_two_options(simulated_test):
    keys = simulated_test.response.astype(str) + simulated_test.participant.astype(str)
    trials = simulated_test.assign(response=keys.mask(simulated_test.trial % 50 == 0, "space"))
    assert tk.fit_ddm(trials, "participant").table.equals(tk.fit_ddm(simulated_test, "participant").table)


def test_chance_is_not_one_half_with_four_options():
    trials = pd.concat([four_choice(0.45), four_choice(0.25).assign(participant=2)])
    with pytest.raises(tk.DataError, match="chance="):
        tk.clean_trials(trials, above_chance=True)
    assert set(tk.clean_trials(trials, above_chance=True, chance=0.25, quiet=True).participant) == {1}


@pytest.mark.parametrize("name", ["subject", "Subj_idx", "subject_nr", "ID"])
def test_people_under_another_usual_name_are_not_pooled(groups, name):
    renamed = groups.rename(columns={"participant": name})
    assert tk.fit_ddm(renamed, "group").estimates.equals(tk.fit_ddm(groups, "group").estimates)
    with pytest.raises(tk.DataError, match="reset_index"):
        tk.fit_ddm(renamed.set_index(name))


def test_an_id_for_each_trial_is_no_participant(groups):
    assert tk.fit_ddm(groups.drop(columns="participant").assign(id=range(len(groups)))).by_participant is None


def test_four_stimuli_are_noticed_without_a_response_column():
    with pytest.raises(tk.DataError, match="'stimulus' holds 4"):
        tk.fit_ddm(four_choice().drop(columns="response"))


def test_pairs_of_words_and_keys_that_change_by_block_are_two_options():
    trials = tk.DDM().simulate(400, seed=1).assign(pair=np.arange(400) % 20, block=np.arange(400) // 200)
    words = trials.assign(stimulus=2 * trials.pair, response=2 * trials.pair + ~trials.correct)
    keys = trials.assign(response=2 * trials.block + trials.pair % 2)
    for table in (words, keys):
        assert tk.fit_ddm(table).table.equals(tk.fit_ddm(trials).table)
