"""The paper's random walk (Eq. 1). It overshoots the bound, so its decisions run a little slow."""

import math

import numpy as np

from toolkit.core.kernels import kernel
from toolkit.core.random_streams import normal
from toolkit.core.types import Array

TIME_STEP = 0.001


@kernel
def walk(drift: float, bound: float, step: float, max_steps: int, stream: np.uint64) -> tuple[int, float, np.uint64]:
    """One walk: how many steps it took, where it ended, and the stream to use next."""
    push, scatter = drift * step, math.sqrt(step)
    position, steps = 0.0, 0
    while abs(position) < bound and steps < max_steps:
        noise, stream = normal(stream)
        position += push + scatter * noise
        steps += 1
    return steps, position, stream


@kernel
def fill_walks(
    rt: Array, correct: Array, drift: float, bound: float, non_decision: float, step: float, stream: np.uint64
) -> None:
    for i in range(rt.size):
        steps, position, stream = walk(drift, bound, step, 2**62, stream)
        rt[i], correct[i] = non_decision + steps * step, position > 0


@kernel
def trace(drift: float, bound: float, step: float, steps_after: int, stream: np.uint64) -> Array:
    """Every position of one walk, which goes on for `steps_after` past its decision."""
    path = np.zeros(1 + walk(drift, bound, step, 2**62, stream)[0] + steps_after)
    for i in range(1, path.size):
        _, move, stream = walk(drift, math.inf, step, 1, stream)
        path[i] = path[i - 1] + move
    return path
