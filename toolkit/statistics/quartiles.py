"""Kruger and Dunning's quartile plot, and how much of it noise alone produces."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from toolkit.core.checks import check_count, check_range
from toolkit.core.drawing import Drawing
from toolkit.core.errors import DataError
from toolkit.core.results import Result
from toolkit.core.types import Array, Seed
from toolkit.self_assessment.scores import Summary
from toolkit.statistics.estimates import Source, as_estimates, polynomial, pooled, quartile_members


def _quartile_table(summary: Summary, curves: dict[str, Array]) -> pd.DataFrame:
    rows = []
    for name, members in quartile_members(summary).items():
        n, estimate, se = pooled(summary, summary.mean, members)
        margin = special.stdtrit(max(n - 1, 1), 0.975) * se
        means = [pooled(summary, values, members)[1] for values in (summary.score, *curves.values())]
        rows.append((name, n, means[0], estimate, estimate - margin, estimate + margin, *means[1:]))
    return pd.DataFrame(rows, columns=["quartile", "n", "score", "estimate", "low", "high", *curves])


def quartiles(data: Source, curves: pd.DataFrame | None = None, *, percentile: bool = False) -> Result:
    """Mean score and estimate in each quartile of score, keeping tied scores together.

    `curves`, such as a comparison's, are averaged over the same people. `percentile=True` uses
    people's percentile estimates and their ranks in the sample.
    """
    summary, _, simulated, notes = as_estimates(data, percentile)
    drawn = {} if curves is None else {k: np.interp(summary.score, curves.index, curves[k]) for k in curves}
    table = _quartile_table(summary, drawn)
    draw = Drawing("quartile_plot", table, list(drawn), "Percentile" if percentile else "Score")
    return Result(title="Estimates by quartile", table=table, notes=notes, simulated=simulated, draw=draw)


@dataclass(kw_only=True, repr=False, eq=False)
class NoiseNull(Result):
    """`explained` is the null's bottom-minus-top difference in overestimation, over the observed one."""

    explained: float


def noise_null(data: Source, *, percentile: bool = False, simulations: int = 2_000, seed: Seed = None) -> NoiseNull:
    """Simulate samples in which everyone is equally accurate, and set their quartiles beside the real ones.

    In the null, an estimate is a straight-line function of the score plus noise of one size. It keeps
    the data's mean estimate (better than average) and correlation (regression to the mean), and no more.
    """
    summary, _, simulated, notes = as_estimates(data, percentile)
    simulations = check_count("simulations", simulations, 100, 1_000_000)
    line = polynomial(summary, 1)
    table = _quartile_table(summary, {"simulated_null": line}).drop(columns=["low", "high"])
    if len(table) < 2:
        raise DataError("Nearly everyone has the same score, so there are no quartiles to compare.")
    noise = np.sqrt(summary.sse(line) / (summary.n_people - 2) / table["n"].to_numpy())
    means = np.random.default_rng(seed).normal(table["simulated_null"], noise, (simulations, len(table)))
    table["null_low"], table["null_high"] = np.quantile(means, [0.025, 0.975], axis=0)
    gaps = table[["estimate", "simulated_null"]].sub(table["score"], axis=0)
    observed, null = gaps.iloc[0] - gaps.iloc[-1]
    finding = (
        f"Overestimation is {observed:.2f} greater in the lowest quartile than in the highest. "
        f"Simulated people who are all equally accurate show {null:.2f}."
    )
    band = table.rename(columns={"null_low": "low", "null_high": "high", "simulated_null": "simulated null"})
    return NoiseNull(
        title="Quartiles against a simulated null of noise plus better-than-average",
        table=table,
        notes=[finding, *notes],
        simulated=simulated,
        draw=Drawing("quartile_plot", band, ["simulated null"], "Percentile" if percentile else "Score"),
        explained=float(null / observed) if observed else np.nan,
    )


def noisy_guessers(correlation: float, optimism: float, n_people: int = 2_000, *, seed: Seed = None) -> pd.DataFrame:
    """Simulated people who are all equally accurate, on a test where scores average 10 with an SD of 3.

    Estimates vary as much as scores do, correlate with them by `correlation`, and are `optimism` points too high.
    """
    check_range("correlation", correlation, 0, 1)
    truth, noise = np.random.default_rng(seed).standard_normal((2, check_count("n_people", n_people, 4, 10**7)))
    score = np.round(10 + 3 * truth)
    estimate = (
        10 + check_range("optimism", optimism) + correlation * (score - 10) + 3 * np.sqrt(1 - correlation**2) * noise
    )
    return pd.DataFrame({"score": score, "estimate": estimate, "simulated": True})
