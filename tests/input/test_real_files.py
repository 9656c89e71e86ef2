"""Ten files as researchers published them. They are not ours to ship, so these tests skip without them."""

import numpy as np
import pytest

import toolkit as tk
from toolkit.input.suggestions import preview
from toolkit.report.form import report_from_form


def test_jansens_participants_give_the_fit_of_the_summary_table(samples):
    scores = tk.read_scores(
        samples / "jansen_logic_participants.csv", estimate="absAssess1", percentile="relAssess1", n_items=20, guess=0.2
    )
    own, shipped = (
        tk.compare_accounts(data).table.select_dtypes("number") for data in (scores, tk.datasets.jansen("logic"))
    )
    np.testing.assert_allclose(own, shipped, rtol=1e-5)
    assert scores.people.percentile.mean() == pytest.approx(52.44, abs=0.005)
    power = tk.power(scores, [30, 100, 250, 500, 1000], 1_000, method="grid", seed=1).table.power
    np.testing.assert_allclose(power, [0.01, 0.14, 0.46, 0.77, 0.97], atol=0.05)  # 2.5 SE of both simulations


def test_pennycook(samples):
    scores = tk.read_scores(samples / "pennycook_crt.csv", score="CRT_sum", estimate="Estimate", n_items=8, guess=0)
    assert [scores.n_people, *scores.people.mean()] == pytest.approx([183, 3.88, 5.59], abs=0.005)


def test_gignac(samples):
    names = {"score": "Raven_IQ", "estimate": "SAI_winsorized_IQ"}
    values = tk.model_free_tests(tk.read_estimates(samples / "gignac_iq.csv", **names)).table.value
    assert values[["correlation", "spread"]].tolist() == pytest.approx([0.280, -0.060], abs=0.0005)
    assert values["quadratic"] == pytest.approx(0.37, abs=0.005)
    with pytest.raises(tk.DataError, match="outside 0 to 36"):
        tk.read_scores(samples / "gignac_iq.csv", **names, n_items=36, guess=0.125)


def test_faivre(samples):
    trials = tk.read_trials(samples / "data_Faivre_2018_bioRxiv.csv")
    assert (len(trials), round(trials.correct.mean(), 3), trials.confidence.min(), trials.confidence.max()) == (
        8_092,
        0.748,
        1,
        6,
    )


def test_lebreton(samples):
    with pytest.raises(tk.DataError, match="rt_unit='ms'"):
        tk.read_trials(samples / "data_Lebreton_2018.csv")
    trials = tk.read_trials(samples / "data_Lebreton_2018.csv", rt_unit="ms")
    assert trials.rt.median() == 0.539 and set(trials.stimulus) == {-1, 1} and "confidence_rt" not in trials
    assert "brier" in tk.metacognition(trials, certainty=1).table


def test_siedlecka(samples):
    trials = tk.read_trials(samples / "data_Siedlecka_2016.csv")
    assert (len(trials), round(trials.correct.mean(), 2)) == (2_905, 0.74)
    assert ((trials.stimulus == trials.response) == trials.correct).all()
    with pytest.raises(tk.DataError, match="coded differently"):
        tk.read_trials(samples / "data_Siedlecka_2016.csv", ignore="correct")


def test_pereira(samples):
    trials = tk.read_trials(samples / "data_Pereira_2018.csv")
    assert trials.confidence.min() == 0 and 62 in tk.exclusions(trials).table.rows.tolist()
    with pytest.raises(tk.DataError, match="and 57 more"):
        tk.read_trials(samples / "data_Pereira_2018.csv", confidence_scale=(0, 1))


def test_mazancieux(samples):
    trials = tk.read_trials(samples / "data_Mazancieux_2018.csv")
    assert (
        trials.participant.nunique(),
        trials.task.nunique(),
        trials.confidence.max(),
        trials.confidence_rt.median(),
    ) == (181, 4, 10, 3.657)
    assert tk.fit_ddm(trials, ["participant", "task"]).table.loglik.notna().all()


def test_psychopy(samples):
    names = {
        "participant": "subject",
        "stimulus": "cor_resp",
        "response": "resp",
        "correct": "cor",
        "rt": "RTdec",
        "confidence": "SR_conf",
    }
    trials = tk.read_trials(samples / "psychopy_rdm.csv", **names, where={"Trialtype": "Main", "scale": "conf"})
    assert (len(trials), trials.confidence.count(), trials.confidence.min()) == (288, 285, -0.98)


def test_jspsych(samples):
    trials = tk.read_trials(
        samples / "jspsych_game.csv",
        participant="subjectID",
        stimulus="CorrAns",
        response="GivenAns",
        confidence="confidence",
    )
    assert (len(trials), trials.correct.sum()) == (64, 39) and "rt" not in trials


@pytest.mark.parametrize(
    ("name", "rows"),
    [("psychopy_rdm", 288), ("jspsych_game", 64), ("gignac_iq", 929), ("data_Lebreton_2018", 25_320)],
)
def test_the_suggestions_alone_lead_to_a_report(samples, name, rows):
    path = samples / f"{name}.csv"
    report = report_from_form([path], preview(path).suggested, lambda *_: None)
    refused = [analysis for analysis, result in report.results.items() if isinstance(result, str)]
    assert len(report.data) == rows
    assert refused == (["noise_null"] if name == "gignac_iq" else [])  # IQ points do not show their reliability
