"""Van Marcke et al.'s experiments, run on simulated observers."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from toolkit.confidence import protocol
from toolkit.confidence.rater import Rater, literal_criteria
from toolkit.confidence.subjective_drift import best_subjective_drift
from toolkit.core.checks import check_choice, check_count, check_range
from toolkit.core.types import Array, Seed
from toolkit.diffusion.model import DDM, label_responses
from toolkit.diffusion.post_decision import final_evidence
from toolkit.diffusion.strays import USUAL_LAPSE

# Typical values: Experiment 1's from fits to its trials, Experiment 2's from its printed training accuracy.
_DRIFTS = {1: np.array([0.04, 0.15, 0.22]), 2: np.array([0.03, 0.1, 0.23])}
_BOUND, _NON_DECISION, _CONFIDENCE_RT, _OWN_BELIEF, _READ_OUT_NOISE = 0.068, 0.37, 0.32, 0.05, 0.05
_TIME_SPREAD = 0.45 * np.array([-1.53, -0.89, -0.49, -0.16, 0.16, 0.49, 0.89, 1.53])
_ORDERS = list(permutations(range(3)))
_PHASE = np.repeat([0, 1], [count * length for count, length in protocol.BLOCKS.values()])
_TRAINING = _PHASE == 0
_BLOCK = np.concatenate([np.arange(count).repeat(length) for count, length in protocol.BLOCKS.values()])
_TRIAL = np.concatenate([np.arange(count * length) for count, length in protocol.BLOCKS.values()])


@dataclass(frozen=True)
class Experiment:
    """The arguments of `simulate_van_marcke`."""

    number: int = 1
    feedback_weight: float = 0.25
    belief_sd: float = 0.3
    criterion_shift: float = 0.0

    def __post_init__(self) -> None:
        check_choice("experiment", self.number, (1, 2))
        check_range("feedback_weight", self.feedback_weight, 0, 1)
        check_range("belief_sd", self.belief_sd, 0, 1)
        check_range("criterion_shift", self.criterion_shift, -5, 5)

    def _feedback(self, condition: int, rng: np.random.Generator) -> Array:
        low, high = np.array(list(protocol.FEEDBACK_SCHEDULE.values())[condition]).T
        return protocol.percentile_to_feedback(rng.integers(low, high + 1))[_BLOCK]

    def _task(self, condition: int, person: Array, rng: np.random.Generator) -> tuple[dict[str, Array], list[float]]:
        """One task's trials, and its true bound, non-decision time, drifts and subjective drift."""
        own = person * np.exp(rng.normal(0, [0.12, 0.06, 0.15, 0.1, self.belief_sd]))
        bound, non_decision, drifts, pace, own_belief = (own[0], own[1], own[2] * _DRIFTS[self.number], own[3], own[4])
        level = np.lexsort([rng.random(_BLOCK.size), _BLOCK, _PHASE]) % 3  # shuffled within blocks
        if self.number == 2:
            level[_TRAINING] = condition
            trained, targets = drifts[[condition]], np.array([[1.0], [0.0]])
        else:
            feedback = self._feedback(condition, rng)
            trained, targets = drifts, np.full((2, 1), feedback[_TRAINING].mean())
        induced = best_subjective_drift(final_evidence(bound, trained, pace * np.exp(_TIME_SPREAD)), *targets)[0]
        belief = float(induced**self.feedback_weight * own_belief ** (1 - self.feedback_weight))
        criteria = literal_criteria(protocol.N_RATINGS) - self.criterion_shift * (condition - 1)
        times = pace * np.exp(rng.normal(0, 0.45, level.size))
        rt, correct, rating = np.empty(level.size), np.empty(level.size, bool), np.empty(level.size)
        for k, drift in enumerate(drifts):
            rater, rows = Rater(DDM(drift, bound, non_decision, belief), 1, _READ_OUT_NOISE, criteria), level == k
            rt[rows], correct[rows] = rater.ddm.draw(rows.sum(), rng)
            rating[rows] = rater.rate(correct[rows], times[rows], rng)
        guessed, slipped = rng.random((2, level.size)) < USUAL_LAPSE
        rt[guessed], correct[guessed] = (rng.uniform(0, rt.max(), guessed.sum()), rng.random(guessed.sum()) < 0.5)
        rating[slipped] = rng.integers(1, protocol.N_RATINGS + 1, slipped.sum())
        columns = {"difficulty": level, **label_responses(correct, rng), "correct": correct, "rt": rt}
        columns |= {
            "confidence": np.where(_TRAINING, np.nan, rating),
            "confidence_rt": np.where(_TRAINING, np.nan, times),
        }
        columns["feedback"] = np.where(_TRAINING, correct if self.number == 2 else feedback, np.nan)
        return columns, [bound, non_decision, *drifts, belief]

    def run(self, n_participants: int, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The trials, and the true parameters of each participant and condition."""
        n_participants = check_count("n_participants", n_participants, 1, 5_000)
        typical = np.array([_BOUND, _NON_DECISION, 1, _CONFIDENCE_RT, _OWN_BELIEF])
        keys, tasks = [], []
        for k in range(n_participants):
            person = typical * np.exp(rng.normal(0, [0.18, 0.12, 0.2, 0.2, 0.4]))
            for task, condition in zip(_ORDERS[k // 6 % 6], _ORDERS[k % 6], strict=True):
                keys.append((k + 1, condition, task))
                tasks.append(self._task(condition, person, rng))
        participant, condition_code, task_code = np.array(keys).T
        conditions = pd.Categorical.from_codes(condition_code, protocol.CONDITIONS[self.number])
        columns = {
            "participant": participant.repeat(_PHASE.size),
            "phase": pd.Categorical.from_codes(np.tile(_PHASE, len(keys)), protocol.PHASES),
            "condition": conditions.repeat(_PHASE.size),
            "task": pd.Categorical.from_codes(task_code.repeat(_PHASE.size), protocol.TASKS),
            "block": np.tile(_BLOCK + 1, len(keys)),
            "trial": np.tile(_TRIAL + 1, len(keys)),
            **{name: np.concatenate([trials[name] for trials, _ in tasks]) for name in tasks[0][0]},
        }
        for name, labels in {
            "difficulty": protocol.DIFFICULTIES,
            "stimulus": protocol.SIDES,
            "response": protocol.SIDES,
        }.items():
            columns[name] = pd.Categorical.from_codes(columns[name], labels)
        names = ["bound", "non_decision", *(f"drift_{level}" for level in protocol.DIFFICULTIES), "subjective_drift"]
        truth = pd.DataFrame([values for _, values in tasks], columns=names)
        return pd.DataFrame({**columns, "simulated": True}), truth.assign(participant=participant, condition=conditions)


def simulate_van_marcke(
    experiment: int = 1,
    *,
    seed: Seed = None,
    n_participants: int = 48,
    feedback_weight: float = 0.25,
    belief_sd: float = 0.3,
    criterion_shift: float = 0.0,
) -> pd.DataFrame:
    """Simulated trials in the full design: three tasks, each with 120 training and 216 test trials.

    Parameters
    ----------
    feedback_weight : how far training moves the log subjective drift, from 0 (not at all) to 1 (the
        paper's model). The default gives an effect on ratings about as large as people's.
    belief_sd : how much a person's own log subjective drift differs from task to task.
    criterion_shift : log odds by which each step up in condition lowers the rating criteria.

    2% of responses and of ratings are lapses.
    """
    design = Experiment(experiment, feedback_weight, belief_sd, criterion_shift)
    return design.run(n_participants, np.random.default_rng(seed))[0]
