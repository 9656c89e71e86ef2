"""The chance that a response falls inside the window of times that were kept, by which its density is divided.

It depends on u = decision time / bound² at each end of the window, and on pull = drift × bound.
"""

import math

from toolkit.core.kernels import kernel
from toolkit.core.types import Array
from toolkit.diffusion.first_passage import decided, driftless_density

_STEP = 1e-4  # in pull, whose derivatives are taken by differences
_NEGLIGIBLE = 1e-13


@kernel
def chance_within(low: float, high: float, bound: float, non_decision: float, drift: float) -> float:
    pull = abs(drift * bound)
    done_low, waiting_low = decided((low - non_decision) / bound**2, pull)
    if math.isinf(high):
        return waiting_low
    done_high, waiting_high = decided((high - non_decision) / bound**2, pull)
    return done_high - done_low if done_low < 0.5 else waiting_low - waiting_high


@kernel
def _add_end(time: float, bound: float, drift: float, sign: float, out: Array) -> None:
    """Add `sign` × the gradient and Hessian of the chance of deciding by `time` to `out`."""
    u, pull = time / bound**2, drift * bound
    done, waiting = decided(u, abs(pull))
    if done == 0.0 or waiting == 0.0:
        return
    # Differences are taken of whichever of the two chances is the smaller, as that one is accurate.
    side, turn = (0, sign) if done < 0.5 else (1, -sign)
    up, down = decided(u, abs(pull + _STEP))[side], decided(u, abs(pull - _STEP))[side]
    by_pull = turn * (up - down) / (2 * _STEP)
    by_pull_pull = turn * (up + down - 2 * min(done, waiting)) / _STEP**2
    density, slope, _ = driftless_density(u, abs(pull) - 0.5 * pull * pull * u)
    by_u = sign * density * (1.0 + math.exp(-2.0 * abs(pull)))
    by_u_u, by_u_pull = by_u * (slope / u - 0.5 * pull * pull), by_u * (math.tanh(pull) - pull * u)
    # The chain rule, to log bound, non-decision time and drift.
    u_slopes, pull_slopes = (-2.0 * u, -1.0 / bound**2, 0.0), (pull, 0.0, bound)
    for i in range(3):
        out[0, i] += by_u * u_slopes[i] + by_pull * pull_slopes[i]
        for j in range(3):
            out[1 + i, j] += by_u_u * u_slopes[i] * u_slopes[j] + by_pull_pull * pull_slopes[i] * pull_slopes[j]
            out[1 + i, j] += by_u_pull * (u_slopes[i] * pull_slopes[j] + pull_slopes[i] * u_slopes[j])
    out[1, 0] += 4.0 * u * by_u + pull * by_pull
    for i, extra in ((1, 2.0 * by_u / bound**2), (2, bound * by_pull)):
        out[1, i] += extra
        out[1 + i, 0] += extra


@kernel
def truncation(low: float, high: float, bound: float, non_decision: float, drift: float, out: Array) -> float:
    """`chance_within`. The first row of `out` gets its log's gradient, and the other three its log's Hessian."""
    out.fill(0.0)
    if low <= non_decision and math.isinf(high):
        return 1.0
    chance = chance_within(low, high, bound, non_decision, drift) + 1e-200
    if chance > 1.0 - _NEGLIGIBLE:
        return 1.0
    _add_end(low - non_decision, bound, drift, -1.0, out)
    if math.isfinite(high):
        _add_end(high - non_decision, bound, drift, 1.0, out)
    for i in range(3):
        out[0, i] /= chance
    for i in range(3):
        for j in range(3):
            out[1 + i, j] = out[1 + i, j] / chance - out[0, i] * out[0, j]
    return chance
