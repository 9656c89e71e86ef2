"""Widgets on the drift-diffusion model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from toolkit import charts
from toolkit.charts.library import alt
from toolkit.core.results import is_simulated
from toolkit.core.types import Array
from toolkit.diffusion.design import Design
from toolkit.diffusion.maximum_likelihood import loglik_at
from toolkit.diffusion.model import DDM
from toolkit.diffusion.quantile_fit import proportions_table
from widgets.explorer import Explorer, Frame, Slider, named
from widgets.sliders import BOUND, DRIFT, NON_DECISION, SEED, ddm_code

_HAND_FIT = (replace(DRIFT, value=0.05), replace(BOUND, value=0.05), replace(NON_DECISION, value=0.2))


def _densities(ddm: DDM, rt: Array) -> pd.DataFrame:
    return pd.DataFrame({"rt": rt, "correct": ddm.pdf(rt, True), "error": ddm.pdf(rt, False)})


class DiffusionPaths(Explorer):
    """Twelve walks to a bound, and the exact distribution of response times."""

    title, simulated = "Twelve walks, and the exact response times", True
    controls = (DRIFT, BOUND, NON_DECISION, SEED)

    def chart(self) -> Any:
        walks = charts.paths(named("paths"), named("bounds"), (0, 2.5), (-0.15, 0.15)).properties(width=480, height=170)
        return walks & charts.mirrored_densities(named("density"), x_range=(0, 2.5)).properties(width=480, height=140)

    def frame(self, seed: int, **settings: float) -> Frame:
        ddm = DDM(**settings)
        paths = ddm.paths(12, seed=seed)
        time = paths["time"].to_numpy() + ddm.non_decision
        drawn = ((np.arange(time.size) % 12 == 0) | paths["decided"].to_numpy() | (time == ddm.non_decision)) & (
            time < 2.55
        )
        columns = {name: paths[name].to_numpy()[drawn] for name in ("trial", "evidence", "correct")}
        tables = {
            "paths": pd.DataFrame({**columns, "time": time[drawn]}),
            "bounds": pd.DataFrame({"evidence": [-ddm.bound, ddm.bound]}),
            "density": _densities(ddm, ddm.non_decision + np.linspace(0, 2.5**0.5, 90) ** 2),
        }
        return Frame(
            tables, f"Accuracy {ddm.accuracy:.1%}. Mean response time {ddm.mean_rt:.3f} s.", ddm, ddm_code(ddm)
        )


class FitByHand(Explorer):
    """A DDM's densities over the histogram of `trials`, with its log-likelihood."""

    title = "The trials (bars) and your model (lines)"

    def __init__(self, trials: pd.DataFrame, **values: float) -> None:
        self.design, self.simulated = Design(trials), is_simulated(trials)
        rt = self.design.trials.rt
        self.times = np.linspace(0, 1.1 * np.quantile(rt, 0.99), 151)
        stretch = float(np.ceil(np.median(rt) / 1.2))  # slower tasks need longer sliders
        drift, bound, non_decision = _HAND_FIT
        sliders = (
            drift,
            replace(bound, high=round(bound.high * stretch**0.5, 2)),
            replace(non_decision, high=round(0.7 * stretch, 1)),
        )
        super().__init__(sliders, **values)

    def chart(self) -> Any:
        rt, sign = self.design.trials.rt, self.design.trials.sign
        correct, error = (charts.bin_counts(rt[sign == side], self.times[::5], rt.size) for side in (1, -1))
        bins = pd.concat([correct, error.assign(density=-error["density"])])
        reach = 1.4 * bins["density"].abs().max()
        limits = (min(-0.3 * reach, 1.4 * bins["density"].min()), reach)
        return charts.mirrored_densities(named("density"), bins, (0, self.times[-1]), limits)

    def frame(self, **settings: float) -> Frame:
        ddm = DDM(**settings)
        loglik = loglik_at(self.design, np.array([ddm.bound, ddm.non_decision, ddm.drift]))
        observed = self.design.n_correct[0] / self.design.n[0]
        readout = f"Log-likelihood {loglik:.1f}. Accuracy: model {ddm.accuracy:.0%}, trials {observed:.0%}."
        return Frame({"density": _densities(ddm, self.times)}, readout, ddm, ddm_code(ddm))


class QuantileMatch(Explorer):
    """The paper's objective: shares of `trials` between RT quantiles, observed and predicted."""

    title = "Share of trials in each quantile bin"
    controls = (*_HAND_FIT, Slider("walks", "Walks (0 is exact)", 0, 0, 5000, 100), SEED)

    def __init__(self, trials: pd.DataFrame, **values: float) -> None:
        self.design, self.simulated = Design(trials), is_simulated(trials)
        super().__init__(**values)  # type: ignore[arg-type]

    def chart(self) -> Any:
        shares = (
            alt.Chart(named("shares"))
            .transform_fold(["observed", "predicted"], as_=["source", "share"])
            .mark_bar(clip=True)
        )
        x = alt.X("bin:N", title="Bins from fastest to slowest", sort=None, axis={"labelAngle": -40})
        y = alt.Y("share:Q", title="Share", scale={"domain": [0, 0.4]})
        return shares.encode(x, y, alt.Color("source:N", title=None), xOffset="source:N").properties(
            width=480, height=220
        )

    def frame(self, walks: int, seed: int, **settings: float) -> Frame:
        ddm = DDM(**settings)
        table = proportions_table(self.design, np.array([ddm.bound, ddm.non_decision, ddm.drift]), walks, seed)
        sse = ((table["observed"] - table["predicted"]) ** 2).sum()
        return Frame({"shares": table}, f"Sum of squared differences: {sse:.5f}.", ddm, ddm_code(ddm))
