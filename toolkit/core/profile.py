"""Profile-likelihood intervals, which stay valid when an estimate is on a limit."""

import math
from collections.abc import Callable


def profile_interval(centre: float, limits: tuple[float, float], loss: Callable[[float], float]) -> tuple[float, float]:
    """The range around `centre` in which `loss` is at most 1.

    `loss(value)` is what fixing the parameter there costs after refitting the rest, over what is allowed.
    """

    def excess(value: float) -> float:  # on the square-root scale a profile is nearly a line
        return math.sqrt(max(loss(value), 0.0)) - 1

    low, high = (limit if abs(limit - centre) < 1e-9 else _end(centre, limit, excess) for limit in limits)
    return low, high


def _end(centre: float, limit: float, excess: Callable[[float], float]) -> float:
    inside, inside_excess = centre, -1.0
    value = centre + 0.02 * (limit - centre)
    while (value_excess := excess(value)) < 0:
        if value == limit:
            return limit
        inside, inside_excess = value, value_excess
        value = centre + min(4.0, 1.15 / (value_excess + 1.001)) * (value - centre)
        value = min(value, limit) if limit > centre else max(value, limit)
    for _ in range(40):  # false position, Illinois variant
        guess = value - value_excess * (value - inside) / (value_excess - inside_excess)
        if abs(guess_excess := excess(guess)) < 1e-4:
            break
        if guess_excess * value_excess < 0:
            inside, inside_excess = value, value_excess
        else:
            inside_excess /= 2
        value, value_excess = guess, guess_excess
    return guess
