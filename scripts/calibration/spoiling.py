"""What ordinary participants and experimenters do to a table of simulated trials."""

from typing import Any

import numpy as np
import pandas as pd

import toolkit as tk

Generator = np.random.Generator


def untouched(trials: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return trials


def guesses(
    trials: pd.DataFrame, rng: Generator, share: float, times: tuple[float, float] = (0.1, 0.3)
) -> pd.DataFrame:
    """Some responses become random answers at these times, with the lowest rating."""
    guessed, n = rng.random(len(trials)) < share, len(trials)
    replaced: dict[str, Any] = {"rt": rng.uniform(*times, n), "correct": rng.random(n) < 0.5, "confidence": 1}
    return trials.assign(
        **{name: np.where(guessed, new, trials[name]) for name, new in replaced.items() if name in trials}
    )


def guesses_and_a_minute(trials: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """5% guesses, and the first trial of each study takes 60 s."""
    trials = guesses(trials, rng, 0.05)
    return trials.assign(rt=trials["rt"].where(trials["study"].duplicated(), 60.0))


def pauses(trials: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    paused = rng.random(len(trials)) < 0.03
    return trials.assign(rt=trials["rt"] + paused * rng.uniform(2, 10, len(trials)))


def trimmed(trials: pd.DataFrame, rng: Generator, window: tuple[float, float]) -> pd.DataFrame:
    return tk.clean_trials(trials, rt_window=window, quiet=True)


def slips(trials: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    slipped = rng.random(len(trials)) < 0.05
    return trials.assign(confidence=np.where(slipped, rng.integers(1, 7, len(trials)), trials["confidence"]))
