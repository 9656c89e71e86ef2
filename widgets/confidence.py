"""Widgets on beliefs and confidence."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from toolkit import charts
from toolkit.charts.library import alt
from toolkit.confidence.protocol import percentile_to_feedback
from toolkit.confidence.subjective_drift import belief_from_feedback
from toolkit.core.checks import check_columns
from toolkit.core.code_text import call_text
from toolkit.core.results import is_simulated, state_p
from toolkit.diffusion.model import DDM
from toolkit.statistics.repeated_measures import repeated_anova
from widgets.explorer import Explorer, Frame, Slider, named
from widgets.sliders import DRIFT, POST_DECISION_TIME, SEED, SUBJECTIVE_DRIFT, ddm_code

_LIMITS = (0, 2.4), (-0.2, 0.35)
_TIME = pd.Index(np.linspace(*_LIMITS[0], 24), name="time")
_EVIDENCE = pd.Index(np.linspace(*_LIMITS[1], 80), name="evidence")


class TwoBeliefs(Explorer):
    """One trial, read under a modest and a bold belief (Van Marcke et al.'s Figure 1)."""

    title, simulated = "The same trial under two beliefs", True
    controls = (
        replace(SUBJECTIVE_DRIFT, name="modest", label="Left observer's vₛ", value=0.02),
        replace(SUBJECTIVE_DRIFT, name="bold", label="Right observer's vₛ", value=0.12),
        replace(POST_DECISION_TIME, high=0.8),
        Slider("spread", "Doubt about difficulty", 0.0, 0, 1, 0.05),
        replace(SEED, label="Which trial", value=2),
    )

    def chart(self) -> Any:
        sides = {"modest": "Left observer", "bold": "Right observer"}
        return alt.hconcat(
            *(
                charts.trial_on_heatmap(
                    named(side), named("path"), named(f"{side}_end"), named("bounds"), title, *_LIMITS
                )
                for side, title in sides.items()
            )
        )

    def frame(self, modest: float, bold: float, post_decision_time: float, spread: float, seed: int) -> Frame:
        trial = DDM(0.1, 0.07).paths(1, seed=seed, confidence_rt=post_decision_time)
        right = bool(trial["correct"].iloc[0])
        time, evidence = trial["time"].to_numpy(), trial["evidence"].to_numpy() * (1 if right else -1)
        decided = trial["decided"].to_numpy()
        evidence = evidence - decided * (evidence[decided][0] - 0.07)  # a walk overshoots the bound; the model does not
        tables = {
            "path": pd.DataFrame({"time": time[::-10], "evidence": evidence[::-10]}),
            "bounds": pd.DataFrame({"evidence": [-0.07, 0.07]}),
        }
        models, readings = [], []
        for side, belief in {"modest": modest, "bold": bold}.items():
            drifts = [round(belief * (1 + k * spread), 5) for k in (-1, 0, 1)] if spread else belief
            models.append(ddm := DDM(0.1, 0.07, subjective_drift=drifts))
            readings.append(ddm.confidence(evidence[-1], time[-1]))
            tables[side] = charts.heat_image(
                pd.DataFrame(ddm.confidence(_EVIDENCE.to_numpy()[:, None], _TIME.to_numpy()), _EVIDENCE, _TIME)
            )
            tables[f"{side}_end"] = pd.DataFrame(
                {"time": time[-1:], "evidence": evidence[-1:], "reading": readings[-1:]}
            )
        readout = (
            f"The choice was {'right' if right else 'wrong'}. Confidence: left "
            f"{readings[0]:.2f}, right {readings[1]:.2f}."
        )
        return Frame(tables, readout, tuple(models), ", ".join(map(ddm_code, models)))


class FeedbackToBelief(Explorer):
    """The gap between confidence and feedback at each subjective drift, and where it is least."""

    title = "Which belief best explains the feedback?"
    controls = (
        Slider("percentile", "Feedback (percentile)", 50, 5, 95, 1),
        replace(DRIFT, low=0.0, label="True drift v"),
    )

    def chart(self) -> Any:
        axes: dict[str, Any] = {
            "y_title": "Mean squared gap from the feedback",
            "x_range": (0, 0.3),
            "y_range": (0, 0.2),
        }
        best = charts.scatter(
            named("best"), "subjective_drift", "gap", mark={"size": 110, "color": "#D55E00", "opacity": 1}, **axes
        )
        return charts.lines(named("gaps"), "subjective_drift", "gap", **axes) + best

    def frame(self, percentile: int, drift: float) -> Frame:
        feedback = float(percentile_to_feedback(percentile))
        belief, gaps = belief_from_feedback(DDM(drift, 0.07), feedback, 0.35)
        ddm = DDM(drift, 0.07, subjective_drift=round(belief, 4))
        best = pd.DataFrame({"subjective_drift": [belief], "gap": gaps.min()})
        readout = (
            f"Feedback {feedback:.3f} gives vₛ = {belief:.3f} and mean confidence "
            f"{ddm.expected_confidence(0.35):.2f}. True accuracy is {ddm.accuracy:.2f}."
        )
        return Frame({"gaps": gaps.reset_index(), "best": best}, readout, ddm, ddm_code(ddm))


class GrowingSample(Explorer):
    """Each participant's mean rating by condition, and the test of it, as participants are added."""

    title = "Each participant's mean rating (grey) and the group's (black)"

    def __init__(self, trials: pd.DataFrame, **values: float) -> None:
        check_columns(trials, ["participant", "condition", "confidence"])
        self.simulated = is_simulated(trials)
        self.means = trials.groupby(["participant", "condition"], observed=True)["confidence"].mean().reset_index()
        if self.simulated:
            self.means["simulated"] = True
        self.people = self.means["participant"].unique()
        super().__init__(
            (Slider("n_participants", "Participants", min(5, len(self.people)), 2, len(self.people), 1),), **values
        )

    def chart(self) -> Any:
        limits = [float(self.means["confidence"].min()), float(self.means["confidence"].max())]
        base = alt.Chart(named("means")).encode(
            alt.X("condition:N", title="Condition", sort=None, axis={"labelAngle": 0})
        )
        y = alt.Y("confidence:Q", title="Mean rating", scale={"domain": limits})
        each = base.mark_line(color="#999", strokeWidth=0.7).encode(y, detail="participant:N")
        return (each + base.mark_line(color="#222", strokeWidth=3).encode(y.aggregate("mean"))).properties(width=360)

    def frame(self, n_participants: int) -> Frame:
        means = self.means[self.means["participant"].isin(self.people[:n_participants])]
        table = repeated_anova(means, "confidence")
        test = table.iloc[0]
        readout = f"F({test['df_num']:.0f}, {test['df_den']:.0f}) = {test['F']:.2f}, {state_p(test['p_value'])}."
        chosen = f"test[test.participant.isin(sorted(test.participant.unique())[:{n_participants}])]"
        return Frame(
            {"means": means.astype({"condition": str})},
            readout,
            table,
            call_text("repeated_anova", chosen, "'confidence'"),
        )
