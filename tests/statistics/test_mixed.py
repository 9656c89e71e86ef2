import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.anova import AnovaRM

import toolkit as tk

# From lmerTest 3.1-3 and car: statistic and denominator df of each term, and the log-likelihood.
LMERTEST = [
    ("confidence", "condition + difficulty", [16.646, 159.707, 2.596], [46.99, 47.05, 30743.6], -89053.727 / 2),
    ("confidence", "condition", [16.637, 1384.92, 2.581], [46.99, 30837, 30837], -89326.644 / 2),
    ("rt", "condition", [2.057, 316.30, 1.024], [47, 30837, 30837], -23909.34 / 2),
    ("correct", "condition", [0.558, 2423.86, 4.528], [47, np.inf, np.inf], -13888.361),
]


@pytest.mark.parametrize(("outcome", "slopes", "statistics", "df", "loglik"), LMERTEST)
def test_experiment_1_against_lmertest(real_test, outcome, slopes, statistics, df, loglik):
    table = tk.mixed_anova(f"{outcome} ~ condition * difficulty + (1 + {slopes} | participant)", real_test)
    assert list(table.index) == ["condition", "difficulty", "condition:difficulty"]
    np.testing.assert_allclose(table["chi2" if outcome == "correct" else "F"], statistics, rtol=0.005)
    np.testing.assert_allclose(table.df_den, df, rtol=0.005)
    interaction = table.iloc[2]
    assert interaction.p_value == pytest.approx(
        stats.chi2.sf(statistics[2] * (1 if df[2] == np.inf else 4), 4), abs=0.002
    )
    assert table.attrs["loglik"] == pytest.approx(loglik, abs=0.005)


def balanced(slope_sd, seed=1):
    rng = np.random.default_rng(seed)
    who, a, b, _ = np.indices((14, 3, 2, 12)).reshape(4, -1)
    y = rng.normal(size=14)[who] + slope_sd * rng.normal(size=(14, 3))[who, a] + 0.4 * a + rng.normal(size=who.size)
    return pd.DataFrame({"participant": who, "condition": a, "side": np.array(["x: 1", "y.2"])[b], "y": y})


def test_a_balanced_design_gives_the_classical_f():
    data = balanced(0.6).groupby(["participant", "condition"]).y.mean().reset_index()
    classical = AnovaRM(data, "y", "participant", ["condition"]).fit().anova_table.iloc[0].tolist()
    assert tk.mixed_anova("y ~ condition + (1 | participant)", data).iloc[0].tolist() == pytest.approx(
        classical, rel=1e-3
    )


def test_repeated_measures_against_statsmodels():
    data = balanced(0.6)
    classical = AnovaRM(data, "y", "participant", ["condition", "side"], aggregate_func="mean").fit().anova_table
    table = tk.repeated_anova(data, "y", ["condition", "side"], correction=False)
    np.testing.assert_allclose(table.iloc[:, :4], classical)


def test_the_default_p_allows_for_unequal_variances_of_differences():
    data = balanced(0.6).assign(y=lambda t: t.y * (1 + 3 * (t.condition == 0)))
    covariance = data.pivot_table("y", "participant", "condition").cov().to_numpy()
    centred = covariance - covariance.mean(axis=0) - covariance.mean(axis=1)[:, None] + covariance.mean()
    epsilon = np.trace(centred) ** 2 / (2 * (centred**2).sum())  # Box's formula
    row = tk.repeated_anova(data, "y").iloc[0]
    assert epsilon < 0.7
    assert (row.sphericity, row.p_value) == pytest.approx((epsilon, stats.f.sf(row.F, 2 * epsilon, 26 * epsilon)))


def test_slopes_are_kept_only_where_people_differ():
    chosen = tk.choose_random_slopes("y ~ condition * side", balanced(0.6), ["side", "condition"])
    assert chosen.formula == "y ~ condition * side + (1 + condition | participant)"
    assert chosen.table.df.tolist() == [2, 5]


def test_a_singular_fit_says_so():
    data = balanced(0)
    data["y"] -= data.groupby(["participant", "condition"]).y.transform("mean")
    with pytest.warns(UserWarning, match="Singular"):
        assert "Singular" in repr(tk.mixed_anova("y ~ side + (1 + condition | participant)", data))


def test_one_fit_per_level_with_missing_rows_counted():
    data = balanced(0.6)
    data.loc[0, "y"] = np.nan
    table = tk.mixed_anova("y ~ condition + (1 | participant)", data, by="side")
    assert (
        table.F["y.2", "condition"]
        == tk.mixed_anova("y ~ condition + (1 | participant)", data[data.side == "y.2"]).F.iloc[0]
    )
    assert "Left out: 1 rows" in repr(table)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ condtion + (1 | participant)", "Did you mean 'condition'"),
        ("y ~ condition", "random part"),
        ("y ~ condition:side + (1 | participant)", "lower terms|cannot be estimated"),
    ],
)
def test_bad_formulas(formula, message):
    with pytest.raises(ValueError, match=message):
        tk.mixed_anova(formula, balanced(0))


def test_factors_add_to_the_label_columns_and_the_table_says_how_each_was_treated():
    data = balanced(0).assign(site=lambda t: t.participant % 3, difficulty=lambda t: t.index % 3)
    data["y"] += (data.condition - 1) * (data.difficulty - 1)
    formula = "y ~ condition * difficulty + site + (1 | participant)"
    table = tk.mixed_anova(formula, data, factors=["site"])
    as_text = tk.mixed_anova(formula, data.astype(dict.fromkeys(["condition", "difficulty", "site"], str)))
    np.testing.assert_allclose(table, as_text)
    assert "Factors: condition (3 levels), difficulty (3 levels), site (3 levels)." in repr(table)
    lines = tk.mixed_anova(formula, data, covariates="difficulty")
    assert lines.df_num.to_dict() == {"condition": 2, "difficulty": 1, "condition:difficulty": 2, "site": 1}
    assert "difficulty (centred at 1), site (centred at 0.9286)" in repr(lines)
    with pytest.raises(tk.DataError, match="covariates='difficulty'"):
        tk.mixed_anova(formula, data.assign(difficulty=data.index))
    with pytest.raises(ValueError, match="both"):
        tk.mixed_anova(formula, data, factors="site", covariates="site")


def with_ages():
    return balanced(0.6).assign(age=lambda t: 18 + t.participant * 7 % 13, sex=lambda t: 1 + (t.participant > 3))


def proportional_slopes():
    rng = np.random.default_rng(3)
    who, condition, _ = np.indices((20, 2, 20)).reshape(3, -1)
    y = rng.normal(size=20)[who] * (1 + 0.6 * condition) + rng.normal(size=who.size)
    return pd.DataFrame({"participant": who, "condition": condition, "y": y})


def test_other_terms_are_tested_at_a_covariates_mean():
    """lmerTest 3.1-3 gave these with age centred and sex as a factor."""
    formula = "y ~ condition * age + condition * sex + (1 + condition | participant)"
    table = tk.mixed_anova(formula, with_ages())
    np.testing.assert_allclose(table.F, [3.2268, 0.0025936, 1.7176, 0.57724, 1.9933], rtol=0.002)
    assert "age (centred at 23.57)" in repr(table)
    born = tk.mixed_anova(formula, with_ages().assign(age=lambda t: 2020 - t.age))
    np.testing.assert_allclose(born, table, rtol=0.002)


def test_a_slope_that_improves_the_fit_is_kept_although_singular():
    chosen = tk.choose_random_slopes("y ~ condition", proportional_slopes(), "condition")
    assert chosen.table.decision.tolist() == ["kept"]
    with pytest.warns(UserWarning, match="Singular"):
        row = tk.mixed_anova(chosen.formula, proportional_slopes()).iloc[0]
    assert (row.F, row.df_den) == pytest.approx((0.015086, 19.332), rel=0.002)  # from lmerTest 3.1-3


def test_an_effect_that_differs_but_has_no_slope_is_tested_across_people():
    data, formula = balanced(0.6), "y ~ condition + side + (1 | participant)"
    changes = data.pivot_table("y", "participant", "condition").diff(axis=1).iloc[:, 1:]
    hotelling = 14 * changes.mean() @ np.linalg.solve(changes.cov(), changes.mean())
    table, as_written = tk.mixed_anova(formula, data), tk.mixed_anova(formula, data, pool=True)
    assert table.p_value["condition"] == pytest.approx(stats.f.sf(hotelling * 12 / 26, 2, 12))
    assert as_written.p_value["condition"] < 1e-6 and table.p_value["side"] == as_written.p_value["side"]
    assert table.F.equals(as_written.F) and "condition differs by participant" in repr(table)


def test_a_random_part_that_leaves_out_the_people_is_refused():
    data = balanced(0).assign(item=lambda t: t.index % 12, person=lambda t: t.participant + 100)
    data["y"] += data["item"] / 4
    with pytest.raises(tk.DataError, match=r"Add \(1 \| participant\)"):
        tk.mixed_anova("y ~ condition + (1 | item)", data)
    assert len(tk.mixed_anova("y ~ condition + (1 | item)", data, pool=True)) == 1
    assert len(tk.mixed_anova("y ~ condition + (1 | person)", data)) == 1


@pytest.mark.parametrize(("name", "n_items"), [("subject", 3), ("ID", 8)])
def test_people_must_be_modelled_under_another_name(name, n_items):
    rng = np.random.default_rng(1)
    person, item = np.indices((20, n_items)).reshape(2, -1)
    y = rng.normal(rng.normal(size=20)[person] + item)
    data = pd.DataFrame({name: person, "item": item, "group": person % 2, "y": y})
    with pytest.raises(tk.DataError, match=rf"Add \(1 \| {name}\)"):
        tk.mixed_anova("y ~ group + (1 | item)", data)
    assert tk.mixed_anova(f"y ~ group + (1 | {name}) + (1 | item)", data).df_den["group"] == pytest.approx(18, abs=0.1)


def test_a_school_subject_is_not_the_participant():
    rng = np.random.default_rng(1)
    student, subject = np.indices((20, 6)).reshape(2, -1)
    data = pd.DataFrame({"subject": subject, "student": student, "group": student % 2, "y": rng.normal(student % 5)})
    assert tk.mixed_anova("y ~ group + (1 | student)", data).df_den["group"] == pytest.approx(18, abs=0.1)


def test_a_logistic_test_across_few_people_is_near_the_t_test_of_their_log_odds():
    rng = np.random.default_rng(1)
    person, condition, _ = np.indices((8, 2, 2_000)).reshape(3, -1)
    log_odds = rng.normal([0, 0.8], 0.7, (8, 2))
    correct = rng.logistic(log_odds[person, condition]) > 0
    data = pd.DataFrame({"participant": person, "condition": condition, "correct": correct.astype(int)})
    row = tk.mixed_anova("correct ~ condition + (1 + condition | participant)", data).loc["condition"]
    own = stats.logistic.ppf(data.groupby(["participant", "condition"]).correct.mean().unstack())
    assert (row.df_den, row.p_value) == pytest.approx((7, stats.ttest_rel(*own.T).pvalue), rel=0.05)
