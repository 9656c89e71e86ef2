"""Elementary functions for kernels.

The C library's exp and log stop a loop from vectorising. These agree with them to rounding error.
"""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from toolkit.core.kernels import inline

_LN2_HIGH = 0.6931471803691238
_LN2_LOW = 1.9082149292705877e-10
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits
_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD


@intrinsic
def _to_bits(_context: Any, _value: Any) -> Any:
    return types.int64(types.float64), lambda _, builder, __, args: builder.bitcast(args[0], ir.IntType(64))


@intrinsic
def _from_bits(_context: Any, _value: Any) -> Any:
    return types.float64(types.int64), lambda _, builder, __, args: builder.bitcast(args[0], ir.DoubleType())


to_bits: Any = _to_bits
from_bits: Any = _from_bits


@inline
def exp(x: float) -> float:
    """e**x. It is 0 below -700 and stops growing at 700."""
    clipped = -700.0 if x < -700.0 else 700.0 if x > 700.0 else x
    shifted = clipped * 1.4426950408889634 + _ROUNDER
    power = shifted - _ROUNDER
    r = clipped - power * _LN2_HIGH - power * _LN2_LOW
    r2 = r * r
    r4 = r2 * r2
    first = (1.0 + r) + r2 * (1 / 2 + r * (1 / 6))
    second = (1 / 24 + r * (1 / 120)) + r2 * (1 / 720 + r * (1 / 5040))
    third = (1 / 40320 + r * (1 / 362880)) + r2 * (1 / 3628800 + r * (1 / 39916800)) + r4 * (1 / 479001600)
    value = (first + r4 * (second + r4 * third)) * from_bits((to_bits(shifted) + 1023) << 52)
    return 0.0 if x < -700.0 else value


@inline
def log(x: float) -> float:
    """The natural logarithm of a positive number. At 0 it is about -709."""
    bits = to_bits(x)
    biased = (bits - _SQRT_HALF_BITS + (1023 << 52)) >> 52
    mantissa = from_bits(bits - ((biased - 1023) << 52))
    power = from_bits(biased | 0x4330000000000000) - (2.0**52 + 1023)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    z = s * s
    z2 = z * z
    z4 = z2 * z2
    first = (2.0 + z * (2 / 3)) + z2 * (2 / 5 + z * (2 / 7))
    second = (2 / 9 + z * (2 / 11)) + z2 * (2 / 13 + z * (2 / 15)) + z4 * (2 / 17 + z * (2 / 19))
    return power * 0.6931471805599453 + s * (first + z4 * second)


@inline
def logistic(x: float) -> float:
    return 1.0 / (1.0 + exp(-x))


@inline
def normal_cdf(z: float) -> float:
    return 0.5 * math.erfc(-z * 0.7071067811865476)


@inline
def normal_pdf(z: float) -> float:
    return 0.3989422804014327 * exp(-0.5 * z * z)
