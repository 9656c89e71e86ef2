import json

import numpy as np
import pytest

import toolkit as tk
import widgets
from widgets.explorer import Explorer

EXPLORERS = [
    name for name in widgets.__all__ if isinstance(kind := getattr(widgets, name), type) and issubclass(kind, Explorer)
]


@pytest.mark.parametrize("name", EXPLORERS)
def test_every_slider_works_at_both_ends_and_the_code_recreates_the_model(name, simulated_trials, simulated_test):
    needs_trials = name in ("FitByHand", "QuantileMatch", "GrowingSample")
    data = (
        [tk.fit_learning(simulated_trials, folds=2, seed=1)]
        if name == "LearningCurves"
        else [simulated_test] * needs_trials
    )
    widget = getattr(widgets, name)(*data)
    start = dict(widget.values)
    for end in ("low", "high"):
        for slider in widget.sliders.values():
            widget.set(**{slider.name: getattr(slider, end)})
            json.dumps(widget.shown, allow_nan=False)
    widget.reset()
    assert widget.values == start
    assert repr(eval(widget.code, {"tk": tk, "np": np, "test": simulated_test})) == repr(widget.model)


def test_alpha_cannot_pass_epsilon():
    widget = widgets.DunningKrugerCurve(epsilon=0.4, alpha=0.3)
    widget.set(epsilon=0.1)
    assert (widget.model.epsilon, widget.model.alpha) == (0.1, 0.1)
    with pytest.raises(ValueError, match=r"alpha .*\[0, 0.1\]"):
        widget.set(alpha=0.2)


def test_the_live_sse_is_the_fits():
    widget = widgets.DunningKrugerCurve(tk.datasets.jansen("grammar"), prior_mean=0.1, epsilon=0.5, alpha=0.2)
    assert widget.readout.startswith("SSE 49,016.")
