"""Write docs/replication.md: each statistic that the two papers print, beside ours."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

import toolkit as tk
from toolkit.core.results import format_p
from toolkit.self_assessment.accounts import Account, likelihood_ratio

PAGE = Path(__file__).parents[1] / "docs" / "replication.md"
SAME = "same"
REASONS = {
    "sampler": "The authors' sampler centres each proposal on θ + μ with no "
    "Hastings correction, so their curves behave as "
    "if the prior mean were about three times the printed one. Our grid is exact, so its best point has a larger μ and "
    "fits slightly better. The conclusion is the same. Lesson 02b demonstrates it.",
    "grid mean": "The printed log Bayes factors omit a logarithm and count 4,961 "
    "grid points where 2,706 are valid. Ours "
    "are the log ratio of mean likelihoods over the 2,706 and the 451 valid points, on exact curves.",
    "phi": "The printed value equals χ²/√N. The usual effect size is √(χ²/N).",
    "49 people": "The printed degrees of freedom imply 49 participants. Keeping participant 49, whom the stated rule "
    "excludes, reproduces the printed values: see the rows marked “with participant 49”.",
    "optimiser": "These agree within 0.3%. The likely cause is the optimiser, and how the covariance is "
    "approximated: our χ² differs from lme4's by as much.",
    "slip": "χ²(2) = 1.4 has p = .50. The preprint rightly reads the effect as absent.",
    "exact route": "The authors fitted quantiles by simulation, redrew the feedback at random and searched for vₛ by "
    "simulation. We use maximum likelihood with fitted shares of guesses and pauses, the schedule's expected feedback "
    "and exact integrals, which remove that noise.",
}


class Row(NamedTuple):
    statistic: str
    printed: str
    ours: str = "no data"
    reason: str = ""


def row(statistic: str, printed: str, values: Any, reason: str = SAME) -> Row:
    """Ours are rounded as the printed values are."""
    digits = [len(number.partition(".")[2]) for number in printed.split("; ")]
    ours = "; ".join(f"{value:,.{n}f}" for value, n in zip(np.atleast_1d(values), digits, strict=True)).replace(
        "-", "−"
    )
    return Row(statistic, printed, ours, SAME if ours == printed else reason)


_PRINTED = {
    "grammar": (
        "3,515",
        "10.17; 3.40",
        "12.49; 3.91",
        "0.05; 0.40",
        "0.05; 0.45; 0.10",
        "49,591.58; 49,073.04",
        "19,303.07; 19,274.29",
        "36.95",
        "16.14",
        "34.25",
    ),
    "logic": (
        "3,543",
        "9.45; 3.59",
        "10.86; 4.05",
        "−0.10; 0.45",
        "−0.15; 0.50; 0.15",
        "55,801.41; 54,912.32",
        "19,846.55; 19,797.82",
        "56.91",
        "26.15",
        "56.87",
    ),
}


def _jansen_study(study: str) -> Iterator[Row]:
    n, score, estimate, simple, full, sse, bic, chi2, factor, f = _PRINTED[study]
    scores = tk.datasets.jansen(study)
    true, count, mean, _ = summary = scores.summary
    everyone, overall = np.repeat(true, count.astype(int)), np.average(mean, weights=count)
    yield row("N", n, scores.n_people)
    yield row("Score: mean; SD", score, [everyone.mean(), everyone.std(ddof=1)])
    yield row(
        "Estimate: mean; SD", estimate, [overall, np.sqrt(summary.sse(overall + 0 * mean) / (scores.n_people - 1))]
    )
    exact, curves = tk.compare_accounts(scores, method="grid"), tk.datasets.jansen_published_curves(study)
    fits = exact.bayesian, exact.performance_dependent
    drawn = [
        Account(fit.params, scores.sse(curves[name]), scores.n_people) for fit, name in zip(fits, curves, strict=True)
    ]
    yield row("Bayesian fit: μ; ε", simple, list(fits[0].params.values()), "sampler")
    yield row("Performance-dependent fit: μ; ε₀; α", full, list(fits[1].params.values()), "sampler")
    for source, pair, reason in (("from the published curves", drawn, SAME), ("exact", fits, "sampler")):
        yield row(f"SSE of each account, {source}", sse, [fit.sse for fit in pair], reason)
        yield row(f"BIC of each account, {source}", bic, [fit.bic for fit in pair], reason)
        yield row(f"χ²(1), {source} (p < .001)", chi2, likelihood_ratio(*pair)[0], reason)
    yield row("Log Bayes factor", factor, exact.log_bayes_factor, "grid mean")
    yield row("F, quadratic against linear (p < .001)", f, tk.model_free_tests(scores).table["value"]["quadratic"])
    if study == "grammar":
        yield row("φ", "0.62", np.sqrt(exact.chi2 / scores.n_people), "phi")
        yield row(
            "Curves in each account's grid", "451; 2,706", [(exact.landscape["alpha"] == 0).sum(), len(exact.landscape)]
        )


def _jansen_other(study: str) -> Iterator[Row]:
    """The per-score table lacks these. The logic study's participant file supplies some, where it is present."""
    path = Path(os.environ.get("CONFIDENCE_LAB_DATA", ""), "samples", "jansen_logic_participants.csv")
    is_logic = study == "logic"
    ratings = {
        "Percentile estimate": ("relAssess1", "58.48; 20.57", "52.44; 20.84"),
        "Difficulty for self": ("diffSelf1", "5.57; 2.26", "6.78; 2.04"),
        "Difficulty for others": ("diffOther1", "6.16; 1.84", "6.92; 1.79"),
    }
    for name, (column, *printed) in ratings.items():
        label = f"{name}: mean; SD"
        known = is_logic and path.exists()
        yield (
            row(label, printed[1], pd.read_csv(path)[column].agg(["mean", "std"]))
            if known
            else Row(label, printed[is_logic])
        )
    yield Row(
        "Responses; failed the check; too fast; repeated address; no address",
        ("3,860; 164; 80; 95; 6", "3,901; 154; 77; 55 addresses; 9")[is_logic],
    )
    yield Row(
        "Mean minutes taken; mean age; men; women",
        ("19.61; 36.54; 1,698; 1,780", "23.48; 36.59; 1,731; 1,778")[is_logic],
    )
    yield Row("Power at N = 4,000, from the pilot study", ("85.4%", "81.6%")[is_logic])


def _mixed(outcome: str, data: pd.DataFrame, fixed: str = "", slopes: str = "", by: str | None = None) -> pd.DataFrame:
    formula = f"{outcome} ~ condition * difficulty{fixed} + (1 + condition{slopes} | participant)"
    return tk.mixed_anova(formula, data, by=by)


def _performance(test: pd.DataFrame, suffix: str, reason: str) -> Iterator[Row]:
    rt, accuracy = _mixed("rt", test), _mixed("correct", test)
    blocks = _mixed("confidence", test, by="block").xs("condition", level="term")
    fading = _mixed("confidence", test, " * block").loc["condition:block"]
    yield row(
        f"RT by condition: F; df; p{suffix}", "1.97; 48; 0.15", rt.loc["condition", ["F", "df_den", "p_value"]], reason
    )
    yield row(f"RT by difficulty: F; df{suffix}", "315.03; 31,430", rt.loc["difficulty", ["F", "df_den"]], reason)
    yield row(f"Accuracy by condition: χ²{suffix}", "1.4", accuracy["chi2"]["condition"], reason)
    inexact = "optimiser" if reason == SAME else reason
    yield row(f"Accuracy by difficulty: χ²{suffix}", "2,438.88", accuracy["chi2"]["difficulty"], inexact)
    yield row(f"Rating by condition in blocks 1–3: F{suffix}", "21.79; 14.20; 9.51", blocks["F"], inexact)
    yield row(f"Condition × block: F; df{suffix}", "4.98; 31,412", fading[["F", "df_den"]], reason)


def _experiment_1() -> Iterator[Row]:
    trials = tk.datasets.van_marcke(1)
    test = trials[trials["phase"] == "test"]
    yield row("Participants kept", "48", trials["participant"].nunique())
    for block, printed in {
        None: "4.41; 4.64; 4.79",
        1: "4.34; 4.60; 4.79",
        2: "4.44; 4.67; 4.81",
        3: "4.46; 4.65; 4.76",
    }.items():
        part = test if block is None else test[test["block"] == block]
        means = part.groupby(["condition", "participant"])["confidence"].mean().groupby("condition").mean()
        yield row(
            "Mean rating: negative; average; positive" if block is None else f"The same in block {block}",
            printed,
            means,
        )
    ratings = _mixed("confidence", test, slopes=" + difficulty")
    yield row("Rating by condition: F; df", "16.65; 47", ratings.loc["condition", ["F", "df_den"]])
    yield row("Rating by difficulty: F; df", "159.71; 47", ratings.loc["difficulty", ["F", "df_den"]], "optimiser")
    yield row("Their interaction: F; df; p", "2.60; 30,744; 0.034", ratings.iloc[2][["F", "df_den", "p_value"]])
    yield from _performance(test, "", "49 people")
    everyone = tk.clean_trials(tk.datasets.van_marcke(1, clean=False), rt_window=(0.1, 4), quiet=True)
    yield from _performance(everyone.query("phase == 'test' and participant != 10"), ", with participant 49", SAME)
    yield row("p for χ²(2) = 1.4", "0.05", stats.chi2.sf(1.4, 2), "slip")

    beliefs = tk.fit_beliefs(trials)
    for suffix, fit in {"": beliefs, ", with `lapse=0.02`": tk.fit_beliefs(trials, lapse=0.02)}.items():
        f = tk.repeated_anova(fit.table, "subjective_drift")["F"]
        yield row(f"Subjective drift by condition{suffix}: F(2, 94)", "450.1", f, "exact route")
    fits = tk.fit_ddm(test, ["participant", "condition"], drift_by="difficulty").table
    fits["drift"] = fits.filter(like="drift_").mean(axis=1)
    p_values = [
        tk.repeated_anova(fits, name, correction=False)["p_value"].iloc[0]
        for name in ("drift", "bound", "non_decision")
    ]
    yield row("Smallest p for drift, bound and non-decision time", "0.36", min(p_values), "exact route")
    predicted = _mixed("predicted_confidence", beliefs.by_difficulty)
    yield row(
        "Predicted confidence by condition: F; df",
        "274.48; 47",
        predicted.loc["condition", ["F", "df_den"]],
        "exact route",
    )
    yield row(
        "Predicted confidence by difficulty: F; df",
        "344.91; 282",
        predicted.loc["difficulty", ["F", "df_den"]],
        "exact route",
    )
    interaction = format_p(predicted["p_value"].iloc[2])
    yield Row("Their interaction: p", "< 0.001", interaction, SAME if interaction == "< 0.001" else "exact route")
    yield Row(
        "Aware of the feedback's influence; demographics",
        "18 of 49; mean age 19",
        "not read",
        "We leave free text and demographics unread.",
    )


_EXPERIMENT_2 = {
    "Participants kept": "47",
    "Training accuracy: hard; average; easy": "60%; 79%; 95%",
    "Mean rating after each": "4.64; 4.86; 4.88",
    "The same in blocks 1, 2 and 3": "4.60; 4.87; 4.88 / 4.65; 4.84; 4.87 / 4.67; 4.87; 4.9",
    "Rating: F for condition; difficulty; interaction": "8.19; 2,122.11; 1.64",
    "Accuracy: χ² for the same": "2.35; 3,089.45; 1.6",
    "RT: F for the same": "0.01; 563.52; 1.52",
    "Rating by condition in blocks 1–3: F": "15.97; 9.83; 10.69",
    "Condition × block: F": "2.3",
    "Subjective drift by condition: F(2, 92)": "38.04",
    "Smallest p for the other parameters": "0.31",
    "Predicted confidence: F for condition; difficulty": "98.54; 472.20",
}


def sections() -> dict[str, list[Row]]:
    return {
        **{
            f"Jansen, Rafferty & Griffiths: {study}": [*_jansen_study(study), *_jansen_other(study)]
            for study in _PRINTED
        },
        "Van Marcke et al.: Experiment 1": list(_experiment_1()),
        "Van Marcke et al.: Experiment 2": [Row(*pair) for pair in _EXPERIMENT_2.items()],
    }


def page(tables: dict[str, list[Row]]) -> str:
    lines = [(PAGE.parent.parent / "scripts" / "replication_preface.md").read_text(encoding="utf-8")]
    for title, rows in tables.items():
        lines += [f"## {title}\n", "| Statistic | Printed | Ours | Why they differ |", "|---|---|---|---|"]
        lines += [f"| {' | '.join(entry)} |" for entry in rows] + [""]
    return "\n".join([*lines, "## Reasons\n", *(f"- **{name}.** {text}" for name, text in REASONS.items()), ""])


if __name__ == "__main__":
    PAGE.write_text(page(sections()), encoding="utf-8")
