"""Random numbers inside kernels that need billions of them.

A call into NumPy's generator costs more than a step of a random walk, so these kernels carry one
integer, seeded by NumPy: Steele, Lea & Flood's SplitMix64, with Marsaglia & Tsang's ziggurat for normals.
"""

import math

import numpy as np

from toolkit.core.kernels import inline, kernel
from toolkit.core.types import Array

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
_HEIGHT = np.exp(-0.5 * _WIDTH**2)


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
def _candidate(stream: np.uint64) -> tuple[float, np.int64, np.uint64]:
    bits, stream = _bits(stream)
    layer = bits & (_LAYERS - 1)
    return float(bits >> 11) * 2.0**-52 * _WIDTH[layer], layer, stream


@kernel
def _normal_at_edge(x: float, layer: int, stream: np.uint64) -> tuple[float, np.uint64]:
    while abs(x) >= _WIDTH[layer + 1]:
        first, stream = uniform(stream)
        if layer == 0:
            second, stream = uniform(stream)
            excess = -math.log(first) / _TAIL
            if -2.0 * math.log(second) > excess * excess:
                return math.copysign(_TAIL + excess, x), stream
        elif _HEIGHT[layer] + first * (_HEIGHT[layer + 1] - _HEIGHT[layer]) < math.exp(-0.5 * x * x):
            break
        else:
            x, next_layer, stream = _candidate(stream)
            layer = int(next_layer)
    return x, stream


@inline
def normal(stream: np.uint64) -> tuple[float, np.uint64]:
    """A standard normal number, and the stream to use next."""
    x, layer, stream = _candidate(stream)
    if abs(x) < _WIDTH[layer + 1]:
        return x, stream
    return _normal_at_edge(x, int(layer), stream)
