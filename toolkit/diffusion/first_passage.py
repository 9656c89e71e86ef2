"""When the evidence first reaches a bound.

Kernels work in units of the noise, so `bound` is a/σ and `drift` is v/σ. With u = time / bound²,
one series converges fast for small u and another for large u. At the switch, u = 2/π, three terms
of either reach rounding error.
"""

import math

from toolkit.core.kernels import inline, kernel
from toolkit.core.types import Array
from toolkit.core.vector_math import exp, logistic, normal_cdf

_SWITCH = 2 / math.pi
_PI_SQUARED = math.pi**2


@inline
def driftless_density(u: float, tilt: float) -> tuple[float, float, float]:
    """e**tilt times the density at one bound without drift, and its log's two derivatives in log u."""
    early = u < _SWITCH
    inverse = 1.0 / u
    x = 4.0 * inverse if early else _PI_SQUARED * u
    q = exp(-x) if x < 200.0 else 0.0  # q**3 must not become a slow subnormal number
    series = 1.0 - 3.0 * q + 5.0 * q * q * q
    front = 0.3989422804014327 * inverse * math.sqrt(inverse) if early else math.pi / 4
    reciprocal = 1.0 / series
    first = (3.0 * q - 15.0 * q * q * q) * reciprocal
    second = (45.0 * q * q * q - 3.0 * q) * reciprocal - first * first
    slope = x * (first - 0.125)
    return front * series * exp(tilt - 0.125 * x), -1.5 - slope if early else slope, slope + x * x * second


@kernel
def fill_density(rt: Array, drift: float, bound: float, non_decision: float, out: Array) -> None:
    """The density at the upper bound. Negate `drift` for the lower one."""
    scale = 1.0 / (bound * bound)
    for i in range(rt.size):
        time = rt[i] - non_decision
        time = 1e-30 if time < 1e-30 else 1e30 if time > 1e30 else time
        out[i] = scale * driftless_density(time * scale, drift * bound - 0.5 * drift * drift * time)[0]


@inline
def accuracy(drift: float, bound: float) -> float:
    return logistic(2.0 * drift * bound)


@kernel
def _tilted_tail(z: float, tilt: float) -> float:
    """e**tilt × Φ(−z), also where the first overflows and the second underflows."""
    if z < 30.0:
        return math.exp(tilt) * normal_cdf(-z)
    w = 1.0 / (z * z)
    return math.exp(tilt - 0.5 * z * z) * 0.3989422804014327 / z * (1.0 - w * (1.0 - 3.0 * w * (1.0 - 5.0 * w)))


@kernel
def decided(u: float, pull: float) -> tuple[float, float]:
    """The chances that the decision is and is not yet made, each accurate in its own tail.

    `pull` is |drift × bound|. From a central start, decision time is the same at both bounds.
    """
    if u <= 0.0:
        return 0.0, 1.0
    mirror = math.exp(-2.0 * pull)
    if u >= _SWITCH:
        waiting = 0.0
        for k in range(3):
            rate = 0.5 * pull * pull + (2 * k + 1) ** 2 * _PI_SQUARED / 8
            waiting += (1 - 2 * (k & 1)) * (2 * k + 1) * math.exp(pull - rate * u) / rate
        waiting *= math.pi / 4 * (1.0 + mirror)
        return 1.0 - waiting, waiting
    root = math.sqrt(u)
    lead = (pull * u - 1.0) / root
    small = normal_cdf(-abs(lead))
    before, after = (small, 1.0 - small) if lead < 0 else (1.0 - small, small)
    rest = mirror * before + (1.0 + mirror) * _tilted_tail((pull * u + 1.0) / root, 2.0 * pull)
    for k in range(1, 4):
        c = 2.0 * k + 1.0
        if c * c - 1.0 > 70.0 * u:
            break
        pair = _tilted_tail((c - pull * u) / root, pull * (1 - c)) + _tilted_tail((c + pull * u) / root, pull * (1 + c))
        rest += (1 - 2 * (k & 1)) * (1.0 + mirror) * pair
    return before + rest, after - rest


@kernel
def fill_distribution(rt: Array, drift: float, bound: float, non_decision: float, out: Array) -> None:
    """The chance of having reached the upper bound by each time."""
    share, pull = accuracy(drift, bound), abs(drift * bound)
    for i in range(rt.size):
        out[i] = math.nan if math.isnan(rt[i]) else share * decided((rt[i] - non_decision) / bound**2, pull)[0]
