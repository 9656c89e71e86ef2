import numba
import numpy as np
import pytest
from scipy import optimize, stats

from toolkit.core import random_streams, vector_math
from toolkit.core.newton import advance, new_search
from toolkit.core.profile import profile_interval


@numba.njit
def apply(function, values):
    return np.array([function(value) for value in values])


@numba.njit
def normals(n, stream):
    out = np.empty(n)
    for i in range(n):
        out[i], stream = random_streams.normal(stream)
    return out


def test_exp_and_log_agree_with_numpy():
    x = np.random.default_rng(1).uniform(-699, 699, 20_000)
    np.testing.assert_allclose(apply(vector_math.exp, x), np.exp(x), rtol=1e-15)
    positive = np.concatenate([np.exp(x), 1 + x / 1e4])
    np.testing.assert_allclose(apply(vector_math.log, positive), np.log(positive), rtol=1e-15)


def test_ziggurat_is_normal_into_the_tails():
    draws = normals(5_000_000, np.uint64(7))
    edges = np.array([-np.inf, *np.arange(-4.25, 4.3, 0.125), np.inf])
    assert stats.chisquare(np.histogram(draws, edges)[0], draws.size * np.diff(stats.norm.cdf(edges))).pvalue > 0.01
    assert abs(np.corrcoef(draws[1:], draws[:-1])[0, 1]) < 3 / np.sqrt(draws.size)


@pytest.mark.parametrize(("high", "expected"), [(2.0, [1, 1]), (0.5, [0.5, 0.25])])
def test_newton_climbs_rosenbrock_inside_a_box(high, expected):
    search = new_search(np.array([-1.2, 1.0]), np.full(2, -2.0), np.array([high, 2.0]))
    while True:
        search.gradient[:], search.hessian[:] = (-optimize.rosen_der(search.point), -optimize.rosen_hess(search.point))
        if not advance(search, -optimize.rosen(search.point)):
            break
    np.testing.assert_allclose(search.best, expected, atol=1e-4)


def test_profile_interval_finds_crossings_and_stops_at_limits():
    assert profile_interval(1.0, (0.5, 50.0), lambda x: np.log(x) ** 2) == pytest.approx((0.5, np.e), abs=1e-3)
