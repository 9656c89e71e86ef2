"""The posterior by Metropolis sampling over ability and every item's difficulty."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from toolkit.core.checks import check_count, check_range
from toolkit.core.drawing import Drawing
from toolkit.core.kernels import inline, kernel
from toolkit.core.parallel import run_jobs
from toolkit.core.random_streams import new_stream, normal, uniform
from toolkit.core.results import Result
from toolkit.core.types import Array, Seed
from toolkit.core.vector_math import exp, log, logistic
from toolkit.self_assessment.assumptions import Assumptions
from toolkit.self_assessment.convergence import effective_sample_size, r_hat
from toolkit.self_assessment.quadrature import believed
from toolkit.self_assessment.rasch import p_correct


@dataclass(kw_only=True, repr=False, eq=False)
class Chains(Result):
    """MCMC draws of ability after burn-in, one row of `ability` per chain, with their diagnostics."""

    ability: Array
    estimate: float
    estimate_se: float
    r_hat: float
    ess: float
    acceptance: float


@inline
def _likelihood(advantage: float, believed_right: bool, guess: float, epsilon: float) -> float:
    chance = (1.0 - guess) * logistic(advantage if believed_right else -advantage)
    return believed(guess + chance if believed_right else chance, epsilon)


@kernel
def _look_up(ability: float, abilities: Array, log_prior: Array) -> float:
    if not abilities[0] < ability < abilities[-1]:
        return -math.inf
    k = np.searchsorted(abilities, ability)
    share = (abilities[k] - ability) / (abilities[k] - abilities[k - 1])
    return share * log_prior[k - 1] + (1.0 - share) * log_prior[k]


@kernel
def _run_chain(
    draws: Array, ability: float, prior: tuple[Array, Array], items: Array, settings: Array, stream: np.uint64
) -> None:
    """`items` has three rows: standardised difficulties, and scratch for their proposals and thresholds."""
    score, guess, epsilon, mean, sd, step = settings
    z, proposed, threshold = items[0], items[1], items[2]
    for iteration in range(draws.size):
        jump, stream = normal(stream)
        chance, stream = uniform(stream)
        candidate = ability + step * jump
        log_ratio = _look_up(candidate, *prior) - _look_up(ability, *prior)
        for i in range(z.size):
            new = _likelihood(candidate - mean - sd * z[i], i < score, guess, epsilon)
            log_ratio += log(new / _likelihood(ability - mean - sd * z[i], i < score, guess, epsilon))
        if chance < exp(log_ratio):
            ability = candidate
        draws[iteration] = ability
        for i in range(z.size):
            jump, stream = normal(stream)
            threshold[i], stream = uniform(stream)
            proposed[i] = z[i] + 2.0 * jump
        for i in range(z.size):
            new = _likelihood(ability - mean - sd * proposed[i], i < score, guess, epsilon)
            old = _likelihood(ability - mean - sd * z[i], i < score, guess, epsilon)
            accept = threshold[i] * old < new * exp(0.5 * (z[i] ** 2 - proposed[i] ** 2))
            z[i] = proposed[i] if accept else z[i]


def run_chains(
    model: Assumptions, score: int, seed: Seed, chains: int, iterations: int, burn_in: int, step: float
) -> Chains:
    score = check_count("score", score, 0, model.n_items)
    chains = check_count("chains", chains, 1, 100)
    iterations = check_count("iterations", iterations, 20, 1_000_000)
    burn_in = check_count("burn_in", burn_in, 0, iterations - 20)
    check_range("step", step, 0, 100, open_low=True)
    nodes, log_weight = model.grid
    abilities = np.interp(np.arange(0, nodes.ability.size - 1, 1 / 32), np.arange(log_weight.size), nodes.ability)
    prior = (abilities, np.maximum(model.log_prior(abilities), -1e9))
    settings = np.array([score, model.guess, model.error_rate(score), model.difficulty_mean, model.difficulty_sd, step])
    prior_weights = np.exp(log_weight - log_weight.max())

    def run(rng: np.random.Generator) -> Array:
        draws = np.empty(iterations)
        start = rng.choice(nodes.ability, p=prior_weights / prior_weights.sum())
        _run_chain(draws, start, prior, rng.standard_normal((3, model.n_items)), settings, new_stream(rng))
        return draws[burn_in:]

    ability = np.array(run_jobs(run, np.random.default_rng(seed).spawn(chains), "Chains"))
    return _summarise(ability, model.n_items * p_correct(ability, model.difficulty_mean, model.guess), score)


def _summarise(ability: Array, estimates: Array, score: int) -> Chains:
    rows = [
        {"mean": draws.mean(), "sd": draws.std(), "r_hat": r_hat(draws), "ess": effective_sample_size(draws)}
        for draws in (ability, estimates)
    ]
    for row in rows:
        row["mc_error"] = row["sd"] / np.sqrt(row["ess"])
    settled = rows[0]["r_hat"] < 1.01 and rows[0]["ess"] > 400
    return Chains(
        title=f"MCMC draws after scoring {score}",
        table=pd.DataFrame(rows, index=pd.Index(["ability", "estimate"], name="quantity")),
        notes=[] if settled else ["The chains have not converged: run more iterations or change the step."],
        draw=Drawing("chains", ability),
        ability=ability,
        estimate=float(rows[1]["mean"]),
        estimate_se=float(rows[1]["mc_error"]),
        r_hat=float(rows[0]["r_hat"]),
        ess=float(rows[0]["ess"]),
        acceptance=float((np.diff(ability) != 0).mean()),
    )
