import numpy as np
import pytest
from scipy import stats

import toolkit as tk
from toolkit.self_assessment.curves import CURVE, Design, exact_curve, rational_curve

NORMAL = np.empty(0), np.empty(0)


@pytest.mark.parametrize("n_items", [4, 20, 1_000])
@pytest.mark.parametrize(
    ("shape", "location", "scale", "epsilon", "alpha", "difficulty_sd"),
    [(0, 0.3, 1, 0.4, 0.2, 1), (0, -4, 0.15, 0.01, 0, 0.2), (5, -1, 4, 0.45, 0.4, 3), (-12, 2, 0.5, 0.1, 0, 1)],
)
def test_the_searchs_curve_is_the_models_and_its_slopes_are_its_differences(
    n_items, shape, location, scale, epsilon, alpha, difficulty_sd
):
    prior, scores = stats.skewnorm(shape, location, scale), np.linspace(0, n_items, 9)
    model = tk.SelfAssessor(n_items, 0.25, epsilon=epsilon, alpha=alpha, difficulty_sd=difficulty_sd, prior=prior)
    design = Design(n_items, 0.25, *NORMAL)
    point = np.array([prior.mean(), epsilon, alpha, prior.std(), shape / np.hypot(1, shape), difficulty_sd])
    rows = exact_curve(design, scores, point)
    np.testing.assert_allclose(rows[CURVE], model.predict(scores), atol=1e-6 * n_items)
    for slope, step in zip(rows, 1e-6 * np.eye(point.size), strict=False):
        above, below = (exact_curve(design, scores, point + side * step)[CURVE] for side in (1, -1))
        np.testing.assert_allclose(slope, (above - below) / 2e-6, atol=1e-3 * n_items)


@pytest.mark.parametrize("n_items", [100, 1_000])
@pytest.mark.parametrize(("epsilon", "alpha"), [(0, 0), (0.3, 0), (0.5, 0.17), (0.5, 0.5)])
def test_many_scores_are_interpolated_closely(n_items, epsilon, alpha):
    point = np.array([0.2, epsilon, alpha, 1, 0, 1])
    curve = rational_curve(Design(n_items, 0.25, *NORMAL), np.arange(n_items + 1.0), point)[CURVE]
    np.testing.assert_allclose(
        curve, tk.SelfAssessor(n_items, 0.25, 0.2, 1, epsilon, alpha).predict(), atol=1e-4 * n_items
    )
