"""Item difficulties, and the sampler of one person's ability."""

import numpy as np

import toolkit as tk
from scripts.calibration.scenarios import COVERAGE, Scenario, at_least, at_most, between, one_by_one, relative_bias

TITLE = "Difficulties and abilities"

DIFFICULTIES = np.linspace(-2, 2, 20)
HARD = DIFFICULTIES > 1
Z_95 = 1.96


def _answers(
    rng: np.random.Generator, n_people: int, guess: float, missing: float = 0.0, two_classes: bool = False
) -> np.ndarray:
    ability = rng.standard_normal((n_people, 1))
    if two_classes:
        ability = 0.8 * ability + 0.6 * rng.choice([-1, 1], ability.shape)
    right = rng.random((n_people, DIFFICULTIES.size)) < tk.p_correct(ability, DIFFICULTIES, guess)
    return np.where(rng.random(right.shape) < missing, np.nan, right)


def _difficulties(data: str, guess: float, missing: float = 0.0, two_classes: bool = False) -> Scenario:
    def study(rng: np.random.Generator) -> dict[str, float]:
        fit = tk.fit_rasch(_answers(rng, 1_000, guess, missing, two_classes), guess)
        error = fit.table["difficulty"].to_numpy() - DIFFICULTIES
        return {
            "Bias of the hard items": error[HARD].mean(),
            "Bias of the ability SD": fit.ability_sd - 1,
            "Share of items covered": (np.abs(error) <= Z_95 * fit.table["se"]).mean(),
        }

    standards = {
        "Bias of the hard items": between(-0.1, 0.1),
        "Bias of the ability SD": relative_bias(0.04),
        "Share of items covered": COVERAGE._replace(is_rate=False),
    }
    return Scenario("fit_rasch", data, one_by_one(study), standards, 20, 200)


def _refusals(data: str, n_people: int, guess: float) -> Scenario:
    def study(rng: np.random.Generator) -> dict[str, float]:
        try:
            tk.fit_rasch(_answers(rng, n_people, guess))
        except tk.DataError:
            return {"Refused": True}
        return {"Refused": False}

    return Scenario(
        "fit_rasch", data, one_by_one(study), {"Refused": at_least(0.8) if guess else at_most(0.05)}, 30, 200
    )


def _sampler(rng: np.random.Generator) -> dict[str, float]:
    model = tk.SelfAssessor(prior_mean=rng.uniform(-1, 1), epsilon=rng.uniform(0, 0.5))
    score = int(rng.integers(model.n_items + 1))
    chains = model.sample(score, seed=rng, chains=4, iterations=3_000)
    error = chains.estimate - model.posterior(score).estimate
    return {
        "Bias of the estimate, in points": error,
        "Coverage of the exact value": abs(error) <= Z_95 * chains.estimate_se,
    }


SCENARIOS = [
    _difficulties("1,000 people, 20 open questions", 0.0),
    _difficulties("Four options", 0.25),
    _difficulties("Four options, 30% not asked", 0.25, missing=0.3),
    _difficulties("Four options, two classes of unequal ability", 0.25, two_classes=True),
    _refusals("No guess rate given; 300 people, four options", 300, 0.25),
    _refusals("No guess rate given; 30 people, open questions", 30, 0.0),
    Scenario(
        "SelfAssessor.sample",
        "Any score, ε and prior mean",
        one_by_one(_sampler),
        {"Bias of the estimate, in points": between(-0.02, 0.02), "Coverage of the exact value": COVERAGE},
        40,
        400,
    ),
]
