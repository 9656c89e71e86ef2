"""Each account's likelihood averaged over its parameters: all that the fit searches, or the paper's grid."""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from toolkit.core.types import Array
from toolkit.self_assessment.accounts import log_likelihood
from toolkit.self_assessment.curves import ALPHA, CURVE, EPSILON, PRIOR_MEAN, rational_curve
from toolkit.self_assessment.grid import IS_BAYESIAN
from toolkit.self_assessment.least_squares import CLOSE, MAX_EPSILON, Fit, Fitter
from toolkit.self_assessment.priors import MAX_PRIOR_MEAN

_NODES, _WEIGHTS = (values.tolist() for values in np.polynomial.legendre.leggauss(8))
_MAX_WIDTHS = 20.0  # how far from a peak an integral reaches
_NEGLIGIBLE = 6.0  # a walk away from the peak stops this far below it, in log-likelihood
_MAX_REFITS = 8
_LEAST_SD = 1e-4  # as a share of the test: noiseless data would have a peak of no width


def on_grid(grid_sse: Array, n_people: int) -> float:
    """The log of the mean likelihood over the whole grid against the mean over its Bayesian part."""
    loglik = log_likelihood(grid_sse, n_people)

    def log_mean(values: Array) -> float:
        return float(values.max() + np.log(np.exp(values - values.max()).mean()))

    return log_mean(loglik) - log_mean(loglik[IS_BAYESIAN])


def over_range(fitter: Fitter, bayesian: Fit, dependent: Fit) -> float:
    """The log Bayes factor when each account's parameters are uniform over their range."""
    surface = _Surface(fitter)

    def at_alpha(alpha: float) -> float:
        return surface.over_epsilon(fitter.fit([dependent.point], {"alpha": alpha}, CLOSE))

    width = surface.width(dependent, ALPHA)
    full = _log_integral(at_alpha, dependent.point[ALPHA], width, 0.0, MAX_EPSILON) - math.log(MAX_EPSILON**2 / 2)
    return full - (surface.over_epsilon(bayesian) - math.log(MAX_EPSILON))


def _log_integral(log_height: Callable[[float], float], peak: float, width: float, low: float, high: float) -> float:
    """Gauss–Legendre on each side of a peak, with nodes that spread out as sinh does, to suit any sample size."""
    terms, highest = [], -math.inf
    for limit in (low, high):
        reach = math.asinh(min(abs(limit - peak) / width, _MAX_WIDTHS))
        if reach == 0:
            continue
        for node, weight in zip(_NODES, _WEIGHTS, strict=True):
            stretched = reach * (node + 1) / 2
            height = log_height(peak + math.copysign(width * math.sinh(stretched), limit - peak))
            terms.append(height + math.log(weight * reach / 2 * width * math.cosh(stretched)))
            highest = max(highest, height)
            if height < highest - _NEGLIGIBLE:
                break
    return float(np.logaddexp.reduce(terms))


class _Surface:
    """The likelihood of one set of scores, less a constant."""

    def __init__(self, fitter: Fitter) -> None:
        self.design, self.summary, self.n_people = fitter.design, fitter.summary, fitter.n_people
        self.scatter = fitter.scatter + fitter.n_people * (_LEAST_SD * fitter.n_items) ** 2

    def _linearise(self, point: Array, parameters: slice) -> tuple[float, Array, Array]:
        """The variance of the residuals, and the log-likelihood's gradient and information."""
        rows = rational_curve(self.design, self.summary.score, point)
        gap = self.summary.mean - rows[CURVE]
        variance = (self.scatter + gap**2 @ self.summary.count) / self.n_people
        weighted = rows[parameters] * (self.summary.count / variance)
        return variance, weighted @ gap, weighted @ rows[parameters].T

    def width(self, fit: Fit, parameter: int) -> float:
        """The peak's width in a parameter, with those before it refitted. A peak against a limit is narrower."""
        _, gradient, information = self._linearise(fit.point, slice(parameter + 1))
        variance = np.linalg.inv(information + np.eye(parameter + 1))[parameter, parameter]
        return 1 / math.sqrt(1 / variance + gradient[parameter:].sum() ** 2)

    def over_epsilon(self, fit: Fit) -> float:
        point = fit.point.copy()

        def at_epsilon(epsilon: float) -> float:
            point[EPSILON] = epsilon
            return self._over_prior_mean(point)

        return _log_integral(at_epsilon, fit.point[EPSILON], self.width(fit, EPSILON), point[ALPHA], MAX_EPSILON)

    def _over_prior_mean(self, point: Array) -> float:
        """Laplace's method, cut off at the limits. It leaves `point` near the peak, as the next call's start."""
        for _ in range(_MAX_REFITS):
            variance, gradients, informations = self._linearise(point, slice(PRIOR_MEAN + 1))
            gradient, information = gradients.item(), informations.item() + 1e-9
            start, root = point[PRIOR_MEAN], math.sqrt(information)
            peak = start + gradient / information
            point[PRIOR_MEAN] = min(max(peak, start - 1, -MAX_PRIOR_MEAN), start + 1, MAX_PRIOR_MEAN)
            if abs(point[PRIOR_MEAN] - start) * root < 0.5:
                break
        nearer, further = (special.log_ndtr((limit - abs(peak)) * root) for limit in (MAX_PRIOR_MEAN, -MAX_PRIOR_MEAN))
        inside = nearer + math.log1p(-math.exp(further - nearer))
        return -self.n_people / 2 * math.log(variance) + gradient**2 / information / 2 + inside - math.log(root)
