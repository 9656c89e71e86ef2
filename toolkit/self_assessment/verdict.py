"""What a comparison of the accounts does and does not show, in plain words."""

import math

import numpy as np
from scipy import special

from toolkit.core.results import state_p
from toolkit.self_assessment.accounts import BAYESIAN, Account
from toolkit.self_assessment.least_squares import Fitter
from toolkit.self_assessment.scores import Summary

PAPER_EPSILON, PAPER_ALPHA = 0.5, 0.17  # both studies' fits, rounded
_NONCENTRALITY = {0.5: 3.841, 0.8: 7.849}  # at which a χ²(1) test at 5% has this power


def people_needed(fitter: Fitter, summary: Summary, full: Account) -> float:
    """How many people like these give 80% power against an effect as large as the paper's."""
    effect = np.array([full.params["prior_mean"], PAPER_EPSILON, PAPER_ALPHA])
    noiseless = Summary(summary.score, summary.count, fitter.curve(summary.score, effect), np.zeros(1))
    start = np.array([effect[0], PAPER_EPSILON - PAPER_ALPHA / 2, 0])
    misfit = fitter.fit(noiseless, start, BAYESIAN)[1]
    variance = full.sse / (summary.n_people - 3)
    return summary.n_people * _NONCENTRALITY[0.8] * variance / max(misfit, 1e-12)


def judge(p_value: float, n_people: int, needed: float) -> tuple[str, str]:
    """The verdict and its sentence. A study that would usually miss the paper's effect names no winner."""
    half_power = needed * _NONCENTRALITY[0.5] / _NONCENTRALITY[0.8]
    if p_value < (0.05 if n_people >= half_power else 0.001):
        return "performance-dependent", "The data favour performance-dependent estimation."
    if n_people >= needed:
        return "bayesian", (
            "The data show no sign that ε depends on performance, although a sample of this size "
            "would usually reveal an effect as large as the paper's."
        )
    rounded = math.ceil(needed / (unit := 10 ** max(len(str(int(needed))) - 2, 0))) * unit
    caution = f" In so small a sample, {state_p(p_value)} is weak evidence." if p_value < 0.05 else ""
    return "undecided", (
        f"These {n_people:,} people cannot tell the accounts apart.{caution} About {rounded:,} would give "
        "an 80% chance of detecting an effect as large as the paper's."
    )


def lack_of_fit(summary: Summary, full: Account) -> list[str]:
    """A warning if the better curve misses the mean estimates by more than their scatter explains."""
    between_df, within_df, within = (
        summary.score.size - 3,
        summary.n_people - summary.score.size,
        summary.squares.sum(),
    )
    if within_df < 1 or within == 0:
        return []
    f = max(full.sse - within, 0) / between_df / (within / within_df)
    if (p_value := special.fdtrc(between_df, within_df, f)) >= 0.01:
        return []
    return [f"Even the better curve misses the means by more than chance (lack of fit: {state_p(p_value)})."]
