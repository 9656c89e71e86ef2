"""How many people it would take to find an effect as large as the paper's."""

from typing import NamedTuple

import numpy as np
from scipy import special

from toolkit.core.types import Array
from toolkit.self_assessment import accounts, rivals
from toolkit.self_assessment.analysis import Analysis
from toolkit.self_assessment.curves import PRIOR_MEAN
from toolkit.self_assessment.least_squares import MAX_EPSILON, Fitter
from toolkit.self_assessment.quadrature import make_nodes
from toolkit.self_assessment.scores import Summary
from toolkit.self_assessment.simulation import ABILITY_SD, NOISE, Population
from toolkit.self_assessment.verdict import PAPER_ALPHA

_HALF_TRUSTED = 500  # a sample of this size weighs as much as the typical population
_NOMINAL_PEOPLE = 1e3  # in the noiseless study, which sets only how closely its searches end
# The noncentralities that give 80% power at 5%.
_TWO_SIDED, _ONE_SIDED = ((special.ndtri(0.8) + special.ndtri(level)) ** 2 for level in (0.975, 0.95))


class PeopleNeeded(NamedTuple):
    for_test: float  # the paper's χ² test
    for_verdict: float


def _population(analysis: Analysis, trust: float, effect: Array) -> tuple[Array, Array, Array]:
    """Scores, the share of people at each, and the variance of their estimates: the sample's, mixed with
    those of `SelfAssessor.simulate`."""
    fitter, summary = analysis.fitter, analysis.fitter.summary
    whole = np.arange(fitter.n_items + 1.0)
    typical = Population(
        fitter.curve(whole, effect),
        lambda ability: make_nodes(ability, fitter.n_items, fitter.guess),
        NOISE,
        ABILITY_SD,
    )
    scores, position = np.unique(np.concatenate([whole, summary.score]), return_inverse=True)
    shares = np.concatenate([(1 - trust) * typical.score_shares(), trust * summary.count / fitter.n_people]) + 1e-30
    variances = np.concatenate([typical.variances(), analysis.scatter(analysis.dependent).variance])
    share = np.bincount(position, shares)
    return scores, share, np.bincount(position, shares * variances) / share


def people_needed(analysis: Analysis) -> PeopleNeeded:
    """For 80% power. It hangs on the rarest scores, of which a class tells nothing, so a small sample has
    almost no say: the advice is then for typical people on a test of this length and guess rate."""
    fitter = analysis.fitter
    trust = fitter.n_people**2 / (fitter.n_people**2 + _HALF_TRUSTED**2)
    effect = fitter.point(trust * analysis.dependent.point[PRIOR_MEAN], MAX_EPSILON, PAPER_ALPHA)
    scores, share, variance = _population(analysis, trust, effect)
    curve, count = fitter.curve(scores, effect), _NOMINAL_PEOPLE * share
    noiseless = Fitter(Summary(scores, count, curve, 0 * count), fitter.n_items, fitter.guess, fitter.prior)
    bayesian = accounts.fit_bayesian(noiseless)

    def people_to_beat(other: Array, noncentrality: float, variance_at_score: Array | float) -> float:
        apart = share * (other - curve) ** 2 + 1e-30
        return float(noncentrality * (apart * variance_at_score).sum() / apart.sum() ** 2)

    for_test = people_to_beat(bayesian.curve, _TWO_SIDED, share @ variance)
    first = rivals.free_sd(noiseless, bayesian)
    every_rival = [first, *rivals.others(noiseless, bayesian, first.fit)]
    for_rivals = [people_to_beat(rival.fit.curve, _ONE_SIDED, variance) for rival in every_rival]
    return PeopleNeeded(for_test, max(for_test, *for_rivals))
