"""From training feedback to a subjective drift, and from that to test confidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from toolkit.confidence import subjective_drift as solve
from toolkit.confidence.phases import Cell, Phases
from toolkit.core.cells import keyed_table
from toolkit.core.checks import check_choice
from toolkit.core.drawing import Drawing
from toolkit.core.parallel import batches, run_jobs
from toolkit.core.results import Result, is_simulated
from toolkit.core.types import Columns, Seed
from toolkit.diffusion.conventions import CONVENTION
from toolkit.diffusion.fit import status_notes
from toolkit.diffusion.post_decision import mean_confidence


@dataclass(kw_only=True, repr=False, eq=False)
class BeliefFit(Result):
    """A row per cell. `by_difficulty` has the predicted confidence at each difficulty level."""

    by_difficulty: pd.DataFrame


def _subjective_drift(cell: Cell, rng: np.random.Generator | None) -> float:
    if rng is not None:
        return solve.search_subjective_drift(cell.training.bound, cell.training.drifts, cell.times, cell.feedback, rng)
    targets = [[1.0], [0.0]] if cell.feedback.is_accuracy else [[cell.mean_feedback]] * 2
    return float(solve.best_subjective_drift(cell.evidence(cell.training), *np.array(targets))[0])


def fit_beliefs(
    trials: pd.DataFrame,
    by: Columns = ("participant", "condition"),
    *,
    drift_by: Columns = "difficulty",
    method: str = "exact",
    seed: Seed = None,
    threads: int | None = None,
) -> BeliefFit:
    """Infer each cell's subjective drift from its training feedback, and predict test confidence.

    No rating is read. The trials need `phase` ("training" or "test"), `rt`, `correct`, `feedback`
    (0 to 1, in training) and `confidence_rt` (in the test). Feedback that equals `correct` on every
    trial is trial feedback, and is paired with the outcome of the model's own trial.

    `method="exact"` treats Eq. 2 as an integral. `method="search"` is the paper's simulation, and takes a `seed`.
    """
    check_choice("method", method, ("exact", "search"))
    phases = Phases(trials, by, drift_by, threads)
    n_cells = len(phases.cells)
    streams = np.random.default_rng(seed).spawn(n_cells) if method == "search" else [None] * n_cells
    belief, predicted = np.full(n_cells, np.nan), np.full((n_cells, phases.fit.values.shape[1] - 2), np.nan)
    overall, status = np.full(n_cells, np.nan), np.empty(n_cells, object)

    def fit(batch: range) -> None:
        for k in batch:
            cell = phases.cells[k]
            if isinstance(cell, str):
                status[k] = cell
                continue
            belief[k] = _subjective_drift(cell, streams[k])
            by_level = mean_confidence(cell.evidence(cell.test), belief[k : k + 1])[0]
            predicted[k, cell.test.levels], overall[k] = by_level, by_level.mean()
            on_limit = not 0 < belief[k] < solve.MAX_SUBJECTIVE_DRIFT
            status[k] = "on a limit: subjective_drift" if on_limit and cell.status == "ok" else cell.status

    run_jobs(fit, batches(n_cells, 12), "Beliefs", threads=threads)
    table = keyed_table(phases.keys, {"subjective_drift": belief, "predicted_confidence": overall, "status": status})
    cell, level = np.nonzero(~np.isnan(predicted))
    keys = {name: key[cell] for name, key in phases.keys.items()} | {
        name: key[level] for name, key in phases.levels.items()
    }
    by_difficulty = pd.DataFrame({**keys, "predicted_confidence": predicted[cell, level]})
    simulated = is_simulated(trials)
    names = list(phases.keys)
    return BeliefFit(
        title="Subjective drift and predicted test confidence",
        table=table,
        notes=[CONVENTION, *phases.fit.design.notes(), *status_notes(status)],
        simulated=simulated,
        draw=Drawing("panels", table, names[-1] if names else "status", ["subjective_drift", "predicted_confidence"]),
        by_difficulty=by_difficulty.assign(simulated=True) if simulated else by_difficulty,
    )
