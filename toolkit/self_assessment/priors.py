"""The prior on ability that a fit assumes. Its shape and spread are given, and its mean is fitted."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from toolkit.core.checks import check_range
from toolkit.core.types import Array
from toolkit.self_assessment.assumptions import Assumptions
from toolkit.self_assessment.quadrature import even_abilities, panel_abilities

MAX_PRIOR_MEAN = 5.0
PRIOR_SD_RANGE = (0.1, 5.0)
_NORMAL_QUARTILE_RANGE = 1.349


@dataclass(frozen=True)
class Prior:
    """A normal prior with this `sd`, or a frozen SciPy `distribution` that has this `mean` and `sd`."""

    sd: float = 1.0
    distribution: Any = None
    mean: float = 0.0

    def standard_nodes(self, n_items: int) -> tuple[Array, Array]:
        """Standardised abilities and their log weights. A normal prior has none, as the kernel places its own."""
        if self.distribution is None:
            return np.empty(0), np.empty(0)
        even = even_abilities(n_items, (-MAX_PRIOR_MEAN, MAX_PRIOR_MEAN), self.sd)
        ability, log_weight = panel_abilities(self.distribution, self.mean + even)
        return (ability - self.mean) / self.sd, log_weight

    def settings(self, mean: float) -> dict[str, Any]:
        """`SelfAssessor`'s arguments for this prior, moved to `mean`."""
        if self.distribution is None:
            return {"prior_mean": mean, "prior_sd": self.sd}
        family = self.distribution.dist
        names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
        given = dict(zip(names, self.distribution.args, strict=False)) | self.distribution.kwds
        return {"prior": family(**given | {"loc": given.get("loc", 0.0) + mean - self.mean})}


def moments(distribution: Any) -> tuple[float, float]:
    """The mean and SD. Where the SD is not finite, the quartiles stand in for both."""
    if math.isfinite(sd := distribution.std()):
        return float(distribution.mean()), float(sd)
    low, median, high = distribution.ppf([0.25, 0.5, 0.75]).tolist()
    return median, (high - low) / _NORMAL_QUARTILE_RANGE


def read_prior(prior_sd: float = 1.0, distribution: Any = None) -> Prior:
    """From the arguments that `SelfAssessor` takes."""
    if distribution is None:
        return Prior(check_range("prior_sd", prior_sd, *PRIOR_SD_RANGE))
    if prior_sd != 1:
        raise ValueError("Give either prior or prior_sd; not both.")
    mean, sd = moments(Assumptions(prior=distribution).prior)
    return Prior(check_range("The prior's standard deviation", sd, *PRIOR_SD_RANGE), distribution, mean)
