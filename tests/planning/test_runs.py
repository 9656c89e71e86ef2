import numpy as np
import pandas as pd
import pytest

import toolkit as tk


def test_jansens_parameters_are_recovered_with_honest_intervals():
    study = tk.JansenStudy()
    recovery = tk.parameter_recovery(study, 300, seed=1).table
    assert (abs(recovery.bias) < 0.01).all() and (recovery.rmse < 0.04).all()
    assert tk.interval_coverage(study, 2_000, seed=1).table.coverage.between(0.92, 0.98).all()


def test_van_marckes_parameters_are_recovered_with_honest_intervals():
    result = tk.interval_coverage(tk.VanMarckeStudy(), 20, seed=1)
    assert len(result.table) == 6 and result.table.coverage.between(0.92, 0.98).all()
    ratio = (result.runs.estimate / result.runs.true).groupby(result.runs.parameter).median()
    assert ratio.between(0.95, 1.05).all()


def test_false_alarms_stay_below_five_per_cent():
    no_effect = tk.JansenStudy(tk.SelfAssessor(prior_mean=0.17, epsilon=0.41))
    assert (tk.power(no_effect, [30, 300, 4_000], seed=1).table.power <= 0.05).all()


@pytest.mark.parametrize("options", [{}, {"method": "grid"}, {"prior_sd": 0.5}])
def test_a_planned_study_says_what_the_analysis_says_of_the_same_people(options):
    model = tk.SelfAssessor(epsilon=0.5, alpha=0.3)
    study, verdicts = tk.JansenStudy(model, 1_000, ability_sd=1.2, **options), set()
    for seed in range(12):
        result = tk.compare_accounts(model.simulate(1_000, seed=seed, ability_sd=1.2), **options)
        p_value, wins = study.test(1_000, np.random.default_rng(seed))
        assert (p_value, wins) == (pytest.approx(result.p_value), result.verdict == "performance-dependent")
        assert study.choices[study.select(1, np.random.default_rng(seed))].lower() == result.verdict
        verdicts.add(result.verdict)
    assert verdicts == {"performance-dependent", "undecided"}


def test_a_class_is_undecided_in_either_world():
    assert (tk.model_recovery(tk.JansenStudy(n_people=30), 50, seed=1).table.undecided > 0.95).all()


def test_bootstrap_power_from_the_summary_table():
    table = tk.power(tk.datasets.jansen("logic"), [30, 100, 250, 500, 1000], 1_000, method="grid", seed=1).table
    assert table.power.tolist() == pytest.approx([0.01, 0.14, 0.46, 0.77, 0.97], abs=0.05)  # 2.5 SE of both simulations


@pytest.mark.parametrize(
    ("study", "n"),
    [
        (tk.JansenStudy(tk.SelfAssessor(epsilon=0.5, alpha=0.3), 10_000, ability_sd=1.2), 100),
        (tk.VanMarckeStudy(n_participants=48), 2),
    ],
)
def test_model_recovery_at_a_sufficient_size(study, n):
    table = tk.model_recovery(study, n, seed=1).table
    assert all(table.loc[name, name] > 0.9 for name in study.models)


def test_power_follows_the_effect_of_feedback():
    strong, absent = (tk.power(tk.VanMarckeStudy(feedback_weight=w), 8, 20, seed=1).table.power[0] for w in (0.6, 0))
    assert strong > 0.9 and absent <= 0.2


def test_a_dask_cluster_gives_the_same_numbers():
    distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        for study, n in [(tk.JansenStudy(n_people=200), 60), (tk.VanMarckeStudy(n_participants=2), 2)]:
            there, here = (
                tk.parameter_recovery(study, n, seed=1, executor=executor).runs
                for executor in (client.get_executor(), None)
            )
            pd.testing.assert_frame_equal(there, here, check_exact=True)
