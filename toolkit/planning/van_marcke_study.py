"""A simulated belief-manipulation experiment and its analyses."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from toolkit.confidence.held_out import compare_confidence_accounts
from toolkit.confidence.joint_design import ACCOUNTS
from toolkit.confidence.joint_fit import fit_confidence
from toolkit.core.checks import check_count
from toolkit.datasets.van_marcke_simulation import Experiment
from toolkit.diffusion.fit import fit_ddm
from toolkit.statistics.repeated_measures import repeated_anova

_CELL = ["participant", "condition"]
_RIVAL_SHIFT = 0.2  # log odds per condition: about the same effect on mean ratings as the default


@dataclass(frozen=True)
class VanMarckeStudy:
    """One of the paper's experiments on simulated observers, with `simulate_van_marcke`'s settings."""

    experiment: int = 1
    n_participants: int = 48
    feedback_weight: float = 0.25
    belief_sd: float = 0.3

    models = ACCOUNTS
    batch_size = 1
    simulated_by_default = 100

    def __post_init__(self) -> None:
        check_count("n_participants", self.n_participants, 2, 5_000)
        self._design()

    @property
    def size(self) -> int:
        return self.n_participants

    def _design(self) -> Experiment:
        return Experiment(self.experiment, self.feedback_weight, self.belief_sd)

    @staticmethod
    def _test_phase(design: Experiment, size: int, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
        trials, truth = design.run(size, rng)
        return trials[trials["phase"] == "test"], truth

    def recover(self, rng: np.random.Generator, intervals: bool) -> list[tuple]:
        """Every cell's DDM by `fit_ddm`, and its subjective drift from the ratings by `fit_confidence`."""
        test, truth = self._test_phase(self._design(), self.size, rng)
        ddm = fit_ddm(test, _CELL, drift_by="difficulty").estimates
        free = ["subjective_drift", "noise"]
        joint = fit_confidence(
            test, "participant", drift_by="difficulty", condition="condition", free=free, n_ratings=6
        )
        beliefs = joint.estimates[joint.estimates["parameter"].str.startswith("subjective_drift")]
        condition = beliefs["parameter"].str.removeprefix("subjective_drift_")
        estimates = pd.concat([ddm, beliefs.assign(condition=condition, parameter="subjective_drift")])
        paired = estimates.merge(truth.melt(_CELL, var_name="parameter", value_name="true"))
        return list(paired[["parameter", "true", "estimate", "low", "high"]].itertuples(index=False, name=None))

    def select(self, true_model: int, rng: np.random.Generator) -> int:
        """By `compare_confidence_accounts`: "none" unless people share an effect, and then the better account."""
        account = ACCOUNTS[true_model]
        weight = self.feedback_weight if account == "belief" else 0.0
        design = Experiment(self.experiment, weight, self.belief_sd, _RIVAL_SHIFT if account == "shift" else 0.0)
        test = self._test_phase(design, self.size, rng)[0]
        comparison = compare_confidence_accounts(test, drift_by="difficulty", folds=2, seed=rng)
        return 0 if comparison.verdict == "none" else 1 + int(comparison.table["held_out_loglik"][1:].argmax())

    def test(self, size: int, rng: np.random.Generator) -> float:
        """The repeated-measures test of condition on mean rating."""
        return float(repeated_anova(self._test_phase(self._design(), size, rng)[0], "confidence")["p_value"].iloc[0])
