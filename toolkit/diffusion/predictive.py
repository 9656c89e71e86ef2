"""Does a fitted DDM reproduce the accuracy and the response times that it was fitted to?"""

import numpy as np
import pandas as pd

from toolkit.core.types import Array
from toolkit.diffusion.conventions import NOISE
from toolkit.diffusion.design import KINDS, Design
from toolkit.diffusion.first_passage import accuracy, decided
from toolkit.diffusion.likelihood import GUESS
from toolkit.diffusion.quantile_fit import QUANTILES
from toolkit.diffusion.sampling import to_quantiles


def segment_keys(design: Design, segments: Array) -> dict[str, pd.Index]:
    """The values of the grouping and splitting columns in each segment."""
    keys = {name: values[design.cell_of_segment[segments]] for name, values in design.keys.items()}
    for kind, name in enumerate(KINDS):
        level = design.trials.segment_parameters[segments, kind] - np.argmax(design.kinds == kind)
        keys |= {column: values[level] for column, values in design.levels[name].items()}
    return keys


def predictive_table(design: Design, points: Array, values: Array) -> pd.DataFrame:
    """Observed against fitted, without guesses. Outcomes with under five trials get no quantiles."""
    design = design.without_guesses(np.where(np.isnan(values).all(axis=1, keepdims=True), np.nan, points))
    trials, rows, segments = design.trials, [], list[int]()
    for segment, cell in enumerate(design.cell_of_segment):
        bound, non_decision, drift = values[cell, trials.segment_parameters[segment, :GUESS]] / (NOISE, 1, NOISE)
        if np.isnan(bound):
            continue
        span = slice(*trials.segment_starts[segment : segment + 2])
        rt, correct = trials.rt[span], trials.sign[span] > 0
        ends = (trials.segment_windows[segment] - non_decision) / bound**2
        before, by_end = (decided(end, abs(drift * bound))[0] for end in ends)
        fitted = before + QUANTILES * (by_end - before)
        to_quantiles(fitted, drift, bound, non_decision)
        rows.append(("accuracy", np.nan, correct.mean(), accuracy(drift, bound)))
        for measure, times in {"correct RT": rt[correct], "error RT": rt[~correct]}.items():
            if times.size >= QUANTILES.size:  # already sorted
                observed = np.interp(QUANTILES * (times.size - 1), np.arange(times.size), times)
                rows += zip([measure] * QUANTILES.size, QUANTILES, observed, fitted, strict=True)
        segments += [segment] * (len(rows) - len(segments))
    checks = pd.DataFrame(rows, columns=["measure", "quantile", "observed", "fitted"])
    return pd.DataFrame({**segment_keys(design, np.array(segments, int)), **checks})
