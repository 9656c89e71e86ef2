"""Unequal insight against each of its rivals."""

from typing import NamedTuple

from toolkit.self_assessment import rivals
from toolkit.self_assessment.analysis import Analysis
from toolkit.self_assessment.least_squares import CLOSE, Limits
from toolkit.self_assessment.priors import PRIOR_SD_RANGE
from toolkit.self_assessment.rivals import Rival
from toolkit.self_assessment.scatter import FTest

_WIDEST_SD = 2.0  # beyond this a wider prior and a smaller α only trade off
_FALLING_START = {"epsilon": 0.5, "alpha": 0.2, "prior_sd": 1.0}  # a curve that falls at first is another optimum


def one_sided_p(lead: FTest) -> float:
    """Where one curve is true, another leads it by so much at most this often, however far apart they lie."""
    return lead.p_value / 2 if lead.f > 0 else 1.0


class Contest(NamedTuple):
    """A rival, and the performance-dependent account's lead over it."""

    rival: Rival
    lead: FTest

    @property
    def p_value(self) -> float:
        return one_sided_p(self.lead)


class Contests:
    """As the rivals' prior has a free SD, so has the performance-dependent `contender`.

    `first` is against the same prior with a constant ε. The others are fitted only when they are asked for.
    """

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, fitter = analysis, analysis.fitter
        constant = rivals.free_sd(fitter, analysis.bayesian)
        widest = max(_WIDEST_SD, fitter.prior.sd, constant.params["prior_sd"])
        limits: Limits = {"prior_sd": (PRIOR_SD_RANGE[0], widest)}
        falling = fitter.point(fitter.level, **_FALLING_START)
        self.contender = fitter.fit([analysis.dependent.point, constant.fit.point, falling], limits, CLOSE)
        self._scatter = analysis.scatter(self.contender)
        self.first = self._against(constant)
        self._all: list[Contest] = []

    def _against(self, rival: Rival) -> Contest:
        return Contest(rival, self._scatter.lead_over(rival.fit))

    def all(self) -> list[Contest]:
        if not self._all:
            others = rivals.others(self._analysis.fitter, self._analysis.bayesian, self.first.rival.fit)
            self._all = [self.first, *map(self._against, others)]
        return self._all

    def closest(self) -> Contest:
        """Of rivals that tie, the first is the simpler."""
        return max(self.all(), key=lambda contest: (contest.p_value, -round(contest.lead.f, 1)))
