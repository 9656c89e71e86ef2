"""What a comparison of the accounts does and does not show."""

from collections.abc import Iterator
from enum import Enum

from toolkit.self_assessment.analysis import Analysis
from toolkit.self_assessment.contests import Contests, one_sided_p
from toolkit.self_assessment.least_squares import CLOSE, MAX_EPSILON, Fit, Limits
from toolkit.self_assessment.priors import PRIOR_SD_RANGE
from toolkit.self_assessment.scatter import FTest

VERDICTS = ("bayesian", "performance-dependent", "undecided")
PAPER_ALPHA = 0.17  # both studies' fits, rounded
_PAPER_EPSILONS = (0.45, MAX_EPSILON)  # the range of its printed fits
_SD_STARTS = (0.5, 1.0, 2.0)
MISFIT_LEVEL = 0.01
LEVEL = 0.05
# Below this size even the paper's test misses its effect half the time, so a bare p < .05 is often chance.
_SMALL_SAMPLE, _SMALL_SAMPLE_LEVEL = 250, 0.001


class Finding(Enum):
    BEATS_RIVALS = "unequal insight beats every rival"
    RIVAL_STANDS = "the curve bends, but a rival explains that too"
    EFFECT_RULED_OUT = "there is no bend, and the paper's effect is ruled out"
    NEITHER_FITS = "there is no bend, but a constant error rate misses the means"
    TOO_FEW = "neither the bend nor its absence is shown"

    @property
    def verdict(self) -> str:
        bayesian, dependent, undecided = VERDICTS
        return {Finding.BEATS_RIVALS: dependent, Finding.EFFECT_RULED_OUT: bayesian}.get(self, undecided)


def _leads_over_paper_effect(analysis: Analysis, free_sd: Fit) -> Iterator[FTest]:
    """A constant ε against the paper's α: under the given prior at any ε₀, then at the paper's ε₀ and any SD.

    With both free, a narrow prior and a low ε₀ could hide that α in any data.
    """
    fitter, level = analysis.fitter, analysis.fitter.level
    held: Limits = {"alpha": PAPER_ALPHA}
    starts = [analysis.dependent.point, fitter.point(level, _PAPER_EPSILONS[0])]
    yield analysis.scatter(analysis.bayesian).lead_over(fitter.fit(starts, held, CLOSE))
    starts = [fitter.point(level, _PAPER_EPSILONS[0], prior_sd=sd) for sd in _SD_STARTS]
    any_width = fitter.fit(starts, held | {"epsilon": _PAPER_EPSILONS, "prior_sd": PRIOR_SD_RANGE}, CLOSE)
    yield analysis.scatter(free_sd).lead_over(any_width)


def judge(analysis: Analysis, contests: Contests) -> Finding:
    """Every test here allows for unequal scatter, and uses the best curves whether or not they lie on the grid."""
    level = LEVEL if analysis.fitter.n_people >= _SMALL_SAMPLE else _SMALL_SAMPLE_LEVEL
    first = contests.first
    if first.p_value < level and contests.closest().p_value < level:
        return Finding.BEATS_RIVALS
    bend = analysis.scatter(analysis.dependent).lead_over(analysis.bayesian)
    if min(bend.p_value, first.lead.p_value) < level:
        return Finding.RIVAL_STANDS
    if not all(one_sided_p(lead) < level for lead in _leads_over_paper_effect(analysis, first.rival.fit)):
        return Finding.TOO_FEW
    if analysis.lack_of_fit(first.rival.fit).p_value < MISFIT_LEVEL:
        return Finding.NEITHER_FITS
    return Finding.EFFECT_RULED_OUT
