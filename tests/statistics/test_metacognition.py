import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import toolkit as tk


def observer(n, noise=0.0, d_prime=1.5, criterion=0.2, seed=1):
    rng = np.random.default_rng(seed)
    stimulus = rng.integers(2, size=n)
    x = rng.normal((stimulus - 0.5) * d_prime) - criterion
    confidence = 1 + np.digitize(abs(x) + noise * rng.normal(size=n), [0.3, 0.6, 1, 1.4, 1.9])
    return pd.DataFrame({"stimulus": stimulus, "response": (x > 0).astype(int), "confidence": confidence})


def test_an_ideal_observer_has_an_m_ratio_of_one_and_noise_lowers_it():
    row = tk.metacognition(observer(300_000)).table.iloc[0]
    assert (row.d_prime, row.criterion, row.m_ratio) == pytest.approx((1.5, 0.2, 1), abs=0.015)
    assert tk.metacognition(observer(20_000, noise=1)).table.m_ratio[0] < 0.7


def test_against_metadpy(reference):
    """The counts were simulated here, and metadpy 0.1.2 fitted them as nR_S1 and nR_S2."""
    for row in reference("metadpy_fits.csv").itertuples():
        counts = np.array(row.counts.split(), int).reshape(2, 2, -1)
        stimulus, response, level = np.indices(counts.shape).reshape(3, -1).repeat(counts.ravel(), axis=1)
        trials = pd.DataFrame({"stimulus": stimulus, "response": response, "confidence": level + 1})
        found = tk.metacognition(trials, n_ratings=counts.shape[2]).table.iloc[0]
        assert (found.d_prime, found.meta_d, found.m_ratio) == pytest.approx(
            (row.d_prime, row.meta_d, row.m_ratio), abs=0.02
        )


def test_the_standard_error_matches_the_scatter():
    table = tk.metacognition(observer(200_000).assign(who=lambda t: t.index % 200), by="who").table
    assert table.meta_d_se.mean() == pytest.approx(table.meta_d.std(), rel=0.15)


def test_auroc_brier_and_calibration():
    trials = tk.DDM().simulate(4_000, seed=1, confidence_rt=0.4).round({"confidence": 2})
    result = tk.metacognition(trials, certainty=1)
    row, right, wrong = (result.table.iloc[0], trials.confidence[trials.correct], trials.confidence[~trials.correct])
    assert row.auroc2 == pytest.approx(stats.mannwhitneyu(right, wrong).statistic / len(right) / len(wrong))
    assert row.brier == pytest.approx(((trials.confidence - trials.correct) ** 2).mean())
    assert row.overconfidence == pytest.approx(trials.confidence.mean() - trials.correct.mean())
    np.testing.assert_allclose(result.calibration.confidence, result.calibration.accuracy, atol=0.03)
    assert "4 bins" in result.notes[0]
    assert "brier" not in tk.metacognition(observer(100)).table


def test_undefined_values_are_nan_with_a_reason():
    base = observer(400)
    cells = {
        "ok": base,
        "perfect accuracy": base.assign(response=base.stimulus),
        "one rating throughout": base.assign(confidence=3),
        "one response throughout": base.assign(response=1),
        "d′ below 0.2": observer(4_000, d_prime=0),
        "too few trials": base[:4],
        "d′ needs trials of exactly two stimuli": base[base.stimulus == 1],
    }
    table = tk.metacognition(pd.concat(cells, names=["why"]).reset_index(), by="why").table
    assert (table.status == table.why).all()
    assert (table.m_ratio.notna() == (table.why == "ok")).all()


def test_mismatches_are_errors():
    with pytest.raises(tk.DataError, match="n_ratings=4"):
        tk.metacognition(observer(200), n_ratings=4)
    with pytest.raises(tk.DataError, match="coded differently"):
        tk.metacognition(observer(200).assign(response=lambda t: t.response + 1))


@given(st.integers(0, 10**6))
def test_row_order_labels_and_rating_units_change_nothing(seed):
    trials, names = observer(300, noise=0.5, seed=seed), ["d_prime", "meta_d", "auroc2"]
    changed = trials.sample(frac=1, random_state=seed).assign(confidence=lambda t: 40 + 10 * t.confidence)
    for column in ("stimulus", "response"):
        changed[column] = changed[column].map({0: "z", 1: "a"})
    np.testing.assert_allclose(tk.metacognition(changed).table[names], tk.metacognition(trials).table[names], atol=1e-4)


def three_levels(n, seed=1, name="difficulty"):
    """Ratings are higher on easier trials, as people's are, and noisy at every level."""
    levels = [observer(n, 0.7, d_prime, seed=seed + k) for k, d_prime in enumerate((0.6, 1.4, 2.4))]
    return pd.concat([t.assign(confidence=t.confidence + 2 * k, **{name: k}) for k, t in enumerate(levels)])


@pytest.mark.parametrize(
    "name", ["difficulty", "task", "condition", "Contrast", "Ease", "motionCoherence", "set_size", "SOA (ms)"]
)
def test_a_mixture_has_the_m_ratio_and_auroc_of_its_levels(name):
    trials = three_levels(10_000, name=name)
    each, result = tk.metacognition(trials, name).table, tk.metacognition(trials)
    row, mixed = result.table.iloc[0], tk.metacognition(trials, split_by=[]).table.iloc[0]
    assert each.m_ratio.min() <= row.m_ratio <= each.m_ratio.max() < mixed.m_ratio - 0.25
    assert each.auroc2.min() <= row.auroc2 <= each.auroc2.max()
    assert row.d_prime == pytest.approx(each.d_prime.mean())
    assert f"Each level of {name}" in repr(result)


def test_signed_and_continuous_difficulty_are_split_too():
    trials = three_levels(5_000)
    expected = tk.metacognition(trials).table.m_ratio[0]
    signed = trials.assign(difficulty=(trials.difficulty + 1) * (2 * trials.stimulus - 1))
    assert tk.metacognition(signed).table.m_ratio[0] == pytest.approx(expected, abs=1e-4)
    staircase = trials.assign(difficulty=trials.difficulty + np.random.default_rng(1).random(len(trials)))
    assert tk.metacognition(staircase).table.m_ratio[0] == pytest.approx(expected, abs=0.08)


def test_levels_that_cannot_have_a_d_prime_stay_mixed_and_say_so():
    trials = observer(200)
    for column, reason in ((trials.stimulus, "one stimulus at each level"), (trials.index.astype(str), "too few")):
        result = tk.metacognition(trials.assign(condition=column))
        assert result.table.m_ratio[0] == tk.metacognition(trials).table.m_ratio[0]
        assert reason in repr(result)


def test_each_task_may_have_its_own_two_labels():
    trials = three_levels(500, name="task")
    relabelled = trials.assign(stimulus=trials.stimulus + 2 * trials.task, response=trials.response + 2 * trials.task)
    pd.testing.assert_frame_equal(tk.metacognition(relabelled).table, tk.metacognition(trials).table)


def test_more_than_two_options_leave_only_the_measures_that_apply():
    trials = observer(2_000).assign(correct=lambda t: t.stimulus == t.response)
    auroc = tk.metacognition(trials).table.auroc2[0]
    lures = trials.assign(response=trials.response.where(trials.correct, 2 + trials.index % 2))
    for choices in (lures, trials.assign(stimulus=trials.index % 4).drop(columns="response")):
        row = tk.metacognition(choices).table.iloc[0]
        assert "more than two options" in row.status and np.isnan([row.d_prime, row.m_ratio]).all()
        assert row.auroc2 == auroc
    slip = trials.assign(response=trials.response.where(trials.index != trials.correct.idxmin(), 9))
    assert tk.metacognition(slip).table.m_ratio[0] == tk.metacognition(trials).table.m_ratio[0]


def crowd(n_people=12):
    members = [observer(300, noise=k % 5 / 4, seed=k).assign(participant=k, group=k % 2) for k in range(n_people)]
    return pd.concat(members, ignore_index=True)


def test_groups_are_summarised_across_people():
    trials = crowd()
    alone, result = tk.metacognition(trials, ["group", "participant"]).table, tk.metacognition(trials, "group")
    pd.testing.assert_frame_equal(result.by_participant, alone)
    first = alone[alone.group == 0]
    row = result.table.iloc[0]
    assert (row.m_ratio, row.meta_d_se, row.n_people) == pytest.approx(
        (first.m_ratio.mean(), stats.sem(first.meta_d), 6)
    )
    interval = result.estimates.set_index(["group", "parameter"]).loc[(0, "m_ratio"), ["low", "high"]]
    assert interval.tolist() == pytest.approx(stats.ttest_1samp(first.m_ratio, 0).confidence_interval())
    assert tk.metacognition(trials).table.n_people.tolist() == [12]
    as_one = tk.metacognition(trials.drop(columns="participant"), "group").table
    pd.testing.assert_frame_equal(tk.metacognition(trials, "group", pool=True).table, as_one)


def test_a_person_with_no_ratings_costs_only_their_own_row():
    for absent in (0, 2, 3):
        trials = crowd(4).assign(difficulty=lambda t: t.index % 2)
        trials.loc[trials.participant == absent, "confidence"] = np.nan
        table = tk.metacognition(trials, "participant").table
        assert (table.status == "ok").tolist() == [person != absent for person in range(4)]


def test_a_reversed_scale_is_named_and_can_be_stated():
    trials = crowd()
    backwards = trials.assign(confidence=7 - trials.confidence)
    for data in (backwards, backwards[backwards.participant == 0]):
        with pytest.raises(tk.DataError, match=r"looks reversed.*high_is_sure=False"):
            tk.metacognition(data)
    expected = tk.metacognition(trials, anchors={1: 0.5, 6: 1}).table.iloc[0]
    assert tk.metacognition(backwards, high_is_sure=False).table.m_ratio[0] == pytest.approx(expected.m_ratio)
    stated = tk.metacognition(backwards, anchors={1: 1, 6: 0.5}).table.iloc[0]
    assert (stated.m_ratio, stated.brier) == pytest.approx((expected.m_ratio, expected.brier))
    assert tk.metacognition(backwards, high_is_sure=True).table.m_ratio[0] < -0.5


def test_one_person_who_reversed_the_scale_is_flagged_and_left_out_of_the_mean():
    trials = crowd()
    trials["confidence"] = trials.confidence.where(trials.participant != 0, 7 - trials.confidence)
    result = tk.metacognition(trials)
    assert result.by_participant.status.str.contains("reversed").tolist() == [True] + [False] * 11
    assert result.table.m_ratio[0] == pytest.approx(tk.metacognition(trials.query("participant > 0")).table.m_ratio[0])


def test_a_scale_from_sure_left_to_sure_right_is_named():
    trials = observer(500)
    trials["confidence"] = np.where(trials.response, 6 + trials.confidence, 7 - trials.confidence)
    assert "ratings give the response" in tk.metacognition(trials).table.status[0]


def test_overconfidence_waits_for_the_meaning_of_the_scale():
    rng = np.random.default_rng(1)
    slider = rng.random(20_000)
    calibrated = pd.DataFrame({"confidence": slider, "correct": rng.random(slider.size) < 0.5 + slider / 2})
    unknown = tk.metacognition(calibrated)
    assert not {"overconfidence", "brier"} & set(unknown.table) and "anchors=" in repr(unknown)
    row = tk.metacognition(calibrated, anchors={0: 0.5, 1: 1}).table.iloc[0]
    assert (row.overconfidence, row.brier) == pytest.approx((0, 1 / 6), abs=0.006)
    with pytest.raises(tk.DataError, match=r"from 0\.5 to 1"):
        tk.metacognition(calibrated, anchors={0.5: 0.5, 1: 1})
    for anchors in ((0, 1), {0: 50, 1: 100}, {0: 1, 1: 1}):
        with pytest.raises(ValueError, match="anchors"):
            tk.metacognition(calibrated, anchors=anchors)


@pytest.mark.parametrize(
    ("name", "options", "top"), [("Lebreton", {"rt_unit": "ms"}, 1), ("Pereira", {}, 1), ("Mazancieux", {}, 10)]
)
def test_real_scales_are_not_taken_for_probabilities(samples, name, options, top):
    trials = tk.read_trials(samples / f"data_{name}_2018.csv", **options)
    result = tk.metacognition(trials)
    assert "brier" not in result.table and "anchors=" in repr(result)
    assert not result.by_participant.status.str.contains("reversed").any()
    expected = (trials.confidence / top - trials.correct).groupby(trials.participant).mean().mean()
    stated = tk.metacognition(trials, certainty=top, high_is_sure=True)
    assert stated.table.overconfidence[0] == pytest.approx(expected)


def test_difficulty_is_split_first_where_trials_are_few():
    notes = tk.metacognition(three_levels(27).assign(task=np.arange(81) % 3)).notes
    assert "Each level of difficulty has" in notes[0] and "Levels of task stay mixed" in notes[1]


def test_outcomes_and_trial_numbers_are_never_split_on():
    trials = observer(2_000, noise=0.5)
    right, rng = trials.stimulus == trials.response, np.random.default_rng(1)
    hint = right + rng.normal(size=right.size)
    expected = tk.metacognition(trials)
    by_name = dict.fromkeys(["rt", "key_resp.rt", "evidence", "difficulty_rating", "feedback", "trial_level_rt"], hint)
    by_value = [right, trials.response, trials.confidence, trials.stimulus, trials.stimulus + hint / 3, trials.index]
    for columns in [by_name, {"notes": [[1]] * len(trials)}, *({"Contrast": values} for values in by_value)]:
        result = tk.metacognition(trials.assign(**columns))
        pd.testing.assert_frame_equal(result.table, expected.table)
        assert "Each level" not in repr(result)
    assert tk.metacognition(trials.assign(**by_name)).notes == expected.notes


def test_an_unknown_column_that_goes_with_accuracy_is_pointed_out():
    trials = three_levels(500, name="x").assign(hand=np.arange(1_500) % 2)
    assert "Accuracy differs with x, whose" in repr(tk.metacognition(trials))
    assert "Accuracy differs" not in repr(tk.metacognition(trials, split_by="x"))


def test_a_real_staircase_is_split_under_its_own_name(samples):
    trials = tk.read_trials(samples / "data_Faivre_2018_bioRxiv.csv")
    result = tk.metacognition(trials)
    pd.testing.assert_frame_equal(result.table, tk.metacognition(trials.rename(columns={"Ease": "difficulty"})).table)
    assert "Each level of Ease" in repr(result)


@pytest.mark.parametrize("name", ["subject", "Subj_idx", "ID"])
def test_people_are_kept_apart_under_another_name(name):
    trials = crowd()
    renamed = trials.rename(columns={"participant": name})
    result = tk.metacognition(renamed, "group")
    pd.testing.assert_frame_equal(result.table, tk.metacognition(trials, "group").table)
    assert result.by_participant[name].nunique() == 12
    with pytest.raises(tk.DataError, match="reset_index"):
        tk.metacognition(renamed.set_index(name))


def test_an_id_for_trials_or_items_is_not_the_participant():
    trials = crowd().rename(columns={"participant": "subject"})
    with_items = pd.concat([pd.Series(trials.index % 20, name="id"), trials], axis=1)
    assert tk.metacognition(with_items).table.n_people.tolist() == [12]
    assert tk.metacognition(observer(200).rename_axis("id")).by_participant is None
