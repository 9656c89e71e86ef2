"""Meta-d′ and overconfidence, on ratings drawn from the meta-d′ model itself."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special, stats

import toolkit as tk
from scripts.calibration.scenarios import (
    COVERAGE,
    FALSE_ALARMS,
    Scenario,
    Standard,
    at_least,
    at_most,
    between,
    one_by_one,
    relative_bias,
)
from toolkit.core.types import Array

TITLE = "Metacognition"

M_RATIO, CRITERION = 0.7, 0.15
CRITERIA = (0.3, 0.6, 1.0, 1.4, 1.9)

Rng = np.random.Generator


def _observer(rng: Rng, d_prime: Array, m_ratio: Array | float = M_RATIO, boost: Array | float = 0.0) -> pd.DataFrame:
    """A trial for each d′. `boost` raises confidence, as seeing that a trial is easy does."""
    stimulus = rng.integers(2, size=d_prime.size)
    mean = (stimulus - 0.5) * d_prime - CRITERION
    response = (rng.normal(mean) > 0).astype(int)
    lean = (2 * response - 1) * mean * m_ratio
    evidence = lean - special.ndtri(rng.random(d_prime.size) * special.ndtr(lean))  # beyond the criterion
    confidence = 1 + np.digitize(evidence + boost, CRITERIA)
    return pd.DataFrame({"stimulus": stimulus, "response": response, "confidence": confidence})


def _recovery(data: str, n_trials: int, d_primes: Array, column: str | None, quick: int = 150) -> Scenario:
    def studies(rng: Rng, count: int) -> dict[str, Array]:
        d_prime = rng.choice(d_primes, count * n_trials)
        trials = _observer(rng, d_prime, boost=0.3 * (d_prime - d_primes.mean()))
        trials["participant"] = np.arange(d_prime.size) // n_trials
        if column is not None:
            trials[column] = d_prime
        ratio = tk.metacognition(trials, "participant").estimates.query("parameter == 'm_ratio'")
        return {
            "M-ratio: bias": ratio.estimate / M_RATIO - 1,
            "M-ratio: coverage": (ratio.low <= M_RATIO) & (ratio.high >= M_RATIO),
        }

    standards = {"M-ratio: bias": relative_bias(0.05), "M-ratio: coverage": COVERAGE}
    return Scenario("metacognition", f"{n_trials} trials, {data}", studies, standards, quick, 2_000)


def _two_groups(rng: Rng, difference: float) -> dict[str, float]:
    n_people, n_trials = 30, 300
    person = np.arange(n_people).repeat(n_trials)
    own_ratio = rng.normal(M_RATIO + difference * (np.arange(n_people) % 2), 0.3)
    d_prime, boost = rng.uniform(1, 2.2, n_people), rng.normal(0, 0.3, n_people)
    trials = _observer(rng, d_prime[person], own_ratio[person], boost[person])
    result = tk.metacognition(trials.assign(participant=person, group=person % 2), "group")
    table, first = result.table, result.estimates.query("parameter == 'm_ratio'").iloc[0]
    t = np.ptp(table.meta_d.to_numpy()) / np.hypot(*table.meta_d_se)
    differs = t > stats.t.ppf(0.975, n_people - 2)
    return {"false alarms": differs, "power": differs, "mean M-ratio: coverage": first.low <= M_RATIO <= first.high}


def _reversal(data: str, m_ratio: float, standard: Standard) -> Scenario:
    """Ratings are turned upside down, which leaves those with no insight as uninformative as they were."""

    def study(rng: Rng) -> dict[str, float]:
        trials = _observer(rng, np.full(300, 1.5), m_ratio)
        try:
            tk.metacognition(trials.assign(confidence=7 - trials.confidence))
        except tk.DataError:
            return {"refused as reversed": True}
        return {"refused as reversed": False}

    standards = {"refused as reversed": standard}
    return Scenario("metacognition", f"300 trials, {data}", one_by_one(study), standards, 100, 1_000)


def _slider(rng: Rng, count: int) -> dict[str, Array]:
    slider = rng.random(count * 200)
    trials = pd.DataFrame({"confidence": slider, "correct": rng.random(slider.size) < 0.5 + slider / 2})
    result = tk.metacognition(trials.assign(participant=trials.index // 200), "participant", anchors={0: 0.5, 1: 1})
    return {"overconfidence": result.table.overconfidence}


_THREE_LEVELS = np.array([0.5, 1.3, 2.5])

SCENARIOS = [
    _recovery("one difficulty", 400, np.array([1.5]), None),
    _recovery("three difficulties", 400, _THREE_LEVELS, "difficulty"),
    _recovery("three difficulties", 120, _THREE_LEVELS, "difficulty"),
    _recovery("a continuum of difficulty", 400, np.linspace(0.3, 2.7, 100), "difficulty"),
    _recovery("a hard and a very easy level, in a column named Contrast", 400, np.array([0.5, 4.0]), "Contrast"),
    _recovery("a staircase that barely moves, named Ease", 200, np.linspace(1.3, 1.5, 16), "Ease"),
    _recovery("an easy and a hard task", 400, np.array([0.8, 2.2]), "task"),
    Scenario(
        "metacognition",
        "two like groups of 15 people who differ",
        one_by_one(partial(_two_groups, difference=0)),
        {"false alarms": FALSE_ALARMS, "mean M-ratio: coverage": COVERAGE},
        60,
        500,
    ),
    Scenario(
        "metacognition",
        "two groups of 15 whose M-ratios differ by 0.6",
        one_by_one(partial(_two_groups, difference=0.6)),
        {"power": at_least(0.8)},
        20,
        100,
    ),
    _reversal("a reversed scale", 1, at_least(0.95)),
    _reversal("ratings with no insight", 0, at_most(0.01)),
    Scenario(
        "metacognition",
        "200 calibrated trials, a slider whose 0 is a guess",
        _slider,
        {"overconfidence": between(-0.01, 0.01)},
        50,
        500,
    ),
]
