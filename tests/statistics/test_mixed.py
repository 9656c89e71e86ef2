import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.anova import AnovaRM

import toolkit as tk

# From lmerTest 3.1-3 and car: statistic and denominator df of each term, and the log-likelihood.
LMERTEST = [
    ("confidence", "condition + difficulty", [16.646, 159.707, 2.596], [46.99, 47.05, 30743.6], -89053.727 / 2),
    ("confidence", "condition", [16.637, 1384.92, 2.581], [46.99, 30837, 30837], -89326.644 / 2),
    ("rt", "condition", [2.057, 316.30, 1.024], [47, 30837, 30837], -23909.34 / 2),
    ("correct", "condition", [0.558, 2423.86, 4.528], [np.inf] * 3, -13888.361),
]


@pytest.mark.parametrize(("outcome", "slopes", "statistics", "df", "loglik"), LMERTEST)
def test_experiment_1_against_lmertest(real_test, outcome, slopes, statistics, df, loglik):
    table = tk.mixed_anova(f"{outcome} ~ condition * difficulty + (1 + {slopes} | participant)", real_test)
    assert list(table.index) == ["condition", "difficulty", "condition:difficulty"]
    np.testing.assert_allclose(table["chi2" if outcome == "correct" else "F"], statistics, rtol=0.005)
    np.testing.assert_allclose(table.df_den, df, rtol=0.005)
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
    np.testing.assert_allclose(tk.repeated_anova(data, "y", ["condition", "side"]).iloc[:, :4], classical)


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
