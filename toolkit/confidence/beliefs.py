"""From training feedback to a subjective drift, and from that to test confidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from toolkit.confidence import subjective_drift as solve
from toolkit.confidence.phases import Cell, Phases
from toolkit.core import people
from toolkit.core.cells import keyed_table
from toolkit.core.checks import as_names, check_choice
from toolkit.core.drawing import Drawing
from toolkit.core.parallel import batches, run_jobs
from toolkit.core.results import Result, is_simulated, marked
from toolkit.core.rt_window import Window
from toolkit.core.types import Columns, Seed
from toolkit.diffusion.conventions import CONVENTION
from toolkit.diffusion.fit import status_notes
from toolkit.diffusion.post_decision import mean_confidence
from toolkit.diffusion.recording import Recording

_MEASURES = ["subjective_drift", "predicted_confidence"]


@dataclass(kw_only=True, repr=False, eq=False)
class BeliefFit(Result):
    """A row per cell. `by_difficulty` has the predicted confidence at each difficulty level.

    Where a cell holds several people, it has their means; `by_participant` then has their own rows, and
    `estimates` the means' 95% t intervals.
    """

    by_difficulty: pd.DataFrame
    by_participant: pd.DataFrame | None
    estimates: pd.DataFrame | None


def _subjective_drift(cell: Cell, rng: np.random.Generator | None) -> float:
    if rng is not None:
        return solve.search_subjective_drift(cell.training.bound, cell.training.drifts, cell.times, cell.feedback, rng)
    targets = cell.feedback.after_correct[None], cell.feedback.after_error[None]
    return float(solve.best_subjective_drift(cell.evidence(cell.training), *targets)[0])


def fit_beliefs(
    trials: pd.DataFrame,
    by: Columns = ("participant", "condition"),
    *,
    drift_by: Columns = "difficulty",
    phases: Sequence[Any] | None = None,
    deadline: float | None = None,
    rt_window: Window | None = None,
    lapse: float | None = None,
    pool: bool = False,
    right_against_wrong: bool = False,
    method: str = "exact",
    seed: Seed = None,
    threads: int | None = None,
) -> BeliefFit:
    """Infer each cell's subjective drift from its training feedback, and predict test confidence.

    No rating is read. The trials need `phase`, `rt`, `correct`, `feedback` (0 to 1, in training) and
    `confidence_rt` (in the test). As far as feedback follows the outcome and the difficulty of single trials
    within a `block`, it is paired with those of the model's own trials.

    Parameters
    ----------
    phases : the names of the training and the test phase, if they are not "training" and "test".
    by, drift_by, deadline, rt_window, lapse, pool, right_against_wrong : as in `fit_ddm`.
    method : "exact" treats Eq. 2 as an integral. "search" is the paper's simulation, and takes a `seed`.
    """
    check_choice("method", method, ("exact", "search"))
    by, recording = as_names(by), Recording(lapse, deadline, rt_window, right_against_wrong)
    units = people.units(trials, by, pool)
    fitted = Phases(trials, units, drift_by, phases, recording, threads)
    n_cells = len(fitted.cells)
    streams = np.random.default_rng(seed).spawn(n_cells) if method == "search" else [None] * n_cells
    belief, predicted = np.full(n_cells, np.nan), np.full((n_cells, fitted.n_levels), np.nan)
    overall, status = np.full(n_cells, np.nan), np.empty(n_cells, object)

    def fit(batch: range) -> None:
        for k in batch:
            cell = fitted.cells[k]
            if isinstance(cell, str):
                status[k] = cell
                continue
            belief[k] = _subjective_drift(cell, streams[k])
            by_level = mean_confidence(cell.evidence(cell.test), belief[k : k + 1])[0]
            predicted[k, cell.test.levels], overall[k] = by_level, by_level.mean()
            on_limit = not 0 < belief[k] < solve.MAX_SUBJECTIVE_DRIFT
            status[k] = "on a limit: subjective_drift" if on_limit and cell.status == "ok" else cell.status

    run_jobs(fit, batches(n_cells, 12), "Beliefs", threads=threads)
    table = keyed_table(fitted.keys, {"subjective_drift": belief, "predicted_confidence": overall, "status": status})
    cell, level = np.nonzero(~np.isnan(predicted))
    keys = {name: key[cell] for name, key in fitted.keys.items()} | {
        name: key[level] for name, key in fitted.levels.items()
    }
    by_difficulty = pd.DataFrame({**keys, "predicted_confidence": predicted[cell, level]})
    notes, simulated = [CONVENTION, *fitted.notes, *status_notes(status)], is_simulated(trials)
    draw = Drawing("panels", table, by[-1] if by else "status", _MEASURES)
    by_participant = estimates = None
    if units != by:
        estimates = marked(people.mean_estimates(table, by, _MEASURES), simulated)
        table, by_participant = people.group_table(table, by, _MEASURES, []), marked(table, simulated)
        notes.append(people.SUMMARY_NOTE)
    return BeliefFit(
        title="Subjective drift and predicted test confidence",
        table=table,
        notes=notes,
        simulated=simulated,
        draw=draw,
        by_difficulty=marked(by_difficulty, simulated),
        by_participant=by_participant,
        estimates=estimates,
    )
