"""Random numbers inside kernels that need billions of them.

A call into NumPy's generator costs more than a step of a random walk, so these kernels carry one
integer, seeded by NumPy: Steele, Lea & Flood's SplitMix64, with Marsaglia & Tsang's ziggurat for normals.
"""

import math

import numpy as np

from toolkit.core.kernels import inline
from toolkit.core.types import Array
from toolkit.core.vector_math import exp, log

_LAYERS = 256
_TAIL = 3.6541528853610088


def _layer_widths() -> Array:
    height = math.exp(-0.5 * _TAIL**2)
    area = _TAIL * height + math.sqrt(math.pi / 2) * math.erfc(_TAIL / math.sqrt(2))
    widths = [area / height, _TAIL]
    while len(widths) < _LAYERS:
        widths.append(math.sqrt(-2 * math.log(area / widths[-1] + math.exp(-0.5 * widths[-1] ** 2))))
    return np.array([*widths, 0.0])


_WIDTH = _layer_widths()
_SCALE, _INNER = _WIDTH * 2.0**-52, _WIDTH[1:].copy()
# Not np.exp, whose last digit depends on the processor: a kernel is compiled anew when its constants differ.
_HEIGHT = np.array([math.exp(-0.5 * width**2) for width in _WIDTH])


def new_stream(rng: np.random.Generator) -> np.uint64:
    return rng.integers(2**64, dtype=np.uint64)


@inline
def _bits(stream: np.uint64) -> tuple[np.int64, np.uint64]:
    stream += np.uint64(0x9E3779B97F4A7C15)
    mixed = (stream ^ (stream >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(mixed ^ (mixed >> np.uint64(31))), stream


@inline
def uniform(stream: np.uint64) -> tuple[float, np.uint64]:
    """A number strictly between 0 and 1, and the stream to use next."""
    bits, stream = _bits(stream)
    return (float(bits >> 12) + 0.5) * 2.0**-52 + 0.5, stream


@inline
def normal(stream: np.uint64) -> tuple[float, np.uint64]:
    """A standard normal number, and the stream to use next. Any call in here would slow the caller's loop."""
    while True:
        bits, stream = _bits(stream)
        layer = np.uint8(bits)  # one of 256, and unsigned so that indexing needs no check
        x = float(bits >> 11) * _SCALE[layer]
        if abs(x) < _INNER[layer]:
            return x, stream
        while layer == 0:
            first, stream = uniform(stream)
            second, stream = uniform(stream)
            excess = -log(first) / _TAIL
            if -2.0 * log(second) > excess * excess:
                return math.copysign(_TAIL + excess, x), stream
        chance, stream = uniform(stream)
        if _HEIGHT[layer] + chance * (_HEIGHT[layer + 1] - _HEIGHT[layer]) < exp(-0.5 * x * x):
            return x, stream
