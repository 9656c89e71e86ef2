"""Each student's own simulated data for the assignments."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd

from toolkit.core.checks import check_choice
from toolkit.datasets.van_marcke_simulation import simulate_van_marcke
from toolkit.diffusion.model import DDM
from toolkit.self_assessment.model import SelfAssessor


def _self_assessment(rng: np.random.Generator) -> Any:
    n_items, guess = int(rng.integers(15, 41)), 1 / int(rng.integers(3, 6))
    return SelfAssessor(n_items, guess, rng.uniform(-0.2, 0.9), epsilon=rng.uniform(0.25, 0.42)).simulate(400, seed=rng)


def _model_comparison(rng: np.random.Generator) -> Any:
    alpha = rng.choice([0, 1]) * rng.uniform(0.2, 0.3)
    model = SelfAssessor(prior_mean=rng.uniform(-0.4, 0.5), epsilon=rng.uniform(0.36, 0.42) + alpha / 4, alpha=alpha)
    return model.simulate(int(rng.integers(2_500, 4_000)), seed=rng)


def _ddm(rng: np.random.Generator) -> Any:
    before = rng.uniform([0.08, 0.055, 0.28], [0.16, 0.08, 0.42])
    after = before * (1 + np.eye(3)[changed := rng.integers(3)] * (0.9, 0.4, 0.3)[changed])
    conditions = {"before": before, "after": after}
    return pd.concat(
        [DDM(*values).simulate(600, seed=rng).assign(condition=name) for name, values in conditions.items()],
        ignore_index=True,
    )


def _confidence(rng: np.random.Generator) -> Any:
    return simulate_van_marcke(1, seed=rng, n_participants=12, feedback_weight=rng.uniform(0.2, 0.6))


_MAKERS = {
    "self-assessment": _self_assessment,
    "model-comparison": _model_comparison,
    "ddm": _ddm,
    "confidence": _confidence,
}


def assignment_data(assignment: str, student_id: str) -> Any:
    """The simulated scores or trials for one assignment. Capitals and spaces around the id do not matter."""
    check_choice("assignment", assignment, _MAKERS)
    student = str(student_id).strip().casefold()
    if not student:
        raise ValueError("Type your student id between the quotes of STUDENT_ID, and run that cell again.")
    digest = hashlib.sha256(f"{assignment} {student}".encode()).digest()
    return _MAKERS[assignment](np.random.default_rng(int.from_bytes(digest[:16])))
