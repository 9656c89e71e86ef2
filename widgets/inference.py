"""Widgets on one person's inference about their own ability."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from toolkit import charts
from toolkit.core.code_text import call_text
from toolkit.self_assessment.model import SelfAssessor
from toolkit.self_assessment.rasch import p_believed_correct, p_correct
from widgets.explorer import Explorer, Frame, Slider, named
from widgets.sliders import EPSILON, PRIOR_MEAN, SCORE

_ABILITY = pd.Index(np.linspace(-5, 5, 101), name="ability")


class ItemCurves(Explorer):
    """The chance of answering one item, and of believing so, against ability."""

    title = "One item"
    controls = (
        Slider("difficulty", "Difficulty β", 0.0, -3, 3, 0.1),
        Slider("guess", "Guess rate g", 0.0, 0, 0.5, 0.05),
        replace(EPSILON, value=0.1),
    )

    def chart(self) -> Any:
        return charts.lines(
            named("curves"), "ability", "value", "curve", y_title="Probability", y_range=(0, 1), x_range=(-5, 5)
        )

    def frame(self, difficulty: float, guess: float, epsilon: float) -> Frame:
        believed = p_believed_correct(_ABILITY.to_numpy(), difficulty, guess, epsilon)
        curves = pd.DataFrame(
            {"is right": p_correct(_ABILITY.to_numpy(), difficulty, guess), "believed right": believed}, _ABILITY
        )
        right, sure = curves.iloc[_ABILITY.size // 2]
        readout = f"At θ = 0 the answer is right with probability {right:.2f}, and believed right with {sure:.2f}."
        code = call_text("p_believed_correct", "np.linspace(-5, 5, 101)", **self.values)
        return Frame({"curves": charts.long_form(curves)}, readout, believed, code)


class PosteriorExplorer(Explorer):
    """Prior × likelihood → posterior, after a 20-item test."""

    title = "Prior × likelihood → posterior"
    controls = (SCORE, PRIOR_MEAN, Slider("prior_sd", "Prior SD", 1.0, 0.2, 2.5, 0.05), EPSILON)

    def chart(self) -> Any:
        return charts.densities(named("density"), x_range=(-5, 5))

    def frame(self, score: int, **settings: float) -> Frame:
        model = SelfAssessor(20, **settings)
        posterior = model.posterior(score)
        readout = (
            f"Posterior mean {posterior.mean:.2f}, SD {posterior.sd:.2f}. "
            f"Estimated score {posterior.estimate:.1f} of 20."
        )
        return Frame({"density": posterior.density}, readout, model, f"tk.{model!r}")


class ChainExplorer(Explorer):
    """Three short Markov chains, and the exact posterior that they should find."""

    title = "Three chains, and the exact posterior (black)"
    controls = (
        Slider("step", "Proposal step", 0.05, 0.05, 10, 0.05),
        Slider("iterations", "Iterations", 600, 200, 3000, 200),
    )
    assessor = SelfAssessor(epsilon=0.2)

    def chart(self) -> Any:
        return charts.traces_and_bins(named("traces"), named("bins"), self.assessor.posterior(15).density, (-3, 4))

    def frame(self, step: float, iterations: int) -> Frame:
        settings: dict[str, Any] = {"seed": 1, "chains": 3, "iterations": iterations, "burn_in": 0, "step": step}
        draws = self.assessor.sample(15, **settings)
        readout = (
            f"{draws.acceptance:.0%} of proposals accepted. R-hat "
            f"{draws.r_hat:.2f}; effective sample size {draws.ess:.0f}."
        )
        code = call_text("SelfAssessor(epsilon=0.2).sample", "15", **settings)
        return Frame(charts.chain_tables(draws.ability, np.linspace(-3, 4, 36)), readout, draws, code)


class AnswerByAnswer(Explorer):
    """Belief about ability through ten items, each believed right until a run of three believed wrong."""

    title = "Belief after each answer, ± 1 SD"
    controls = (
        Slider("first_wrong", "Wrong answers start at", 5, 1, 8, 1),
        Slider("difficulty", "Difficulty of those three", 0.0, -3, 3, 0.1),
        EPSILON,
    )

    def chart(self) -> Any:
        return charts.running_belief(named("beliefs"), y_range=(-2, 2.5))

    def frame(self, first_wrong: int, difficulty: float, epsilon: float) -> Frame:
        answers = [int(not first_wrong <= item < first_wrong + 3) for item in range(1, 11)]
        difficulties = [0 if answer else difficulty for answer in answers]
        result = SelfAssessor(n_items=10, epsilon=epsilon).update(answers, difficulties)
        last = result.table.iloc[-1]
        code = call_text(f"SelfAssessor(n_items=10, epsilon={epsilon}).update", str(answers), str(difficulties))
        return Frame(
            {"beliefs": result.table}, f"After ten answers: mean {last['mean']:.2f}, SD {last['sd']:.2f}.", result, code
        )
