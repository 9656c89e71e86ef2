"""Tests of the Dunning–Kruger pattern that apply to any scale."""

import numpy as np
import pandas as pd
from scipy import special

from toolkit.core.drawing import Drawing
from toolkit.core.errors import DataError
from toolkit.core.results import Result
from toolkit.self_assessment.scores import Scores
from toolkit.statistics.estimates import Source, as_estimates, polynomial, pooled, quartile_members


def _correlation(r: float, n: int) -> tuple:
    r = float(np.clip(r, -1 + 1e-15, 1 - 1e-15))
    low, high = np.tanh(np.arctanh(r) + np.array([-1.96, 1.96]) / np.sqrt(n - 3))
    return "r", r, low, high, special.fdtrc(1, n - 2, (n - 2) * r * r / (1 - r * r))


def model_free_tests(data: Source) -> Result:
    """Three tests on `Scores`, or on a table with `score` and `estimate` columns.

    `correlation`: do estimates track scores? `quadratic`: does the trend bend (F against a line)?
    `spread`: does the size of the residuals change with score (Glejser's test)?
    """
    summary, pairs, simulated, notes = as_estimates(data)
    n = summary.n_people
    flat, line, bend = (polynomial(summary, degree) for degree in range(3))
    sse_flat, sse_line, sse_bend = (float(summary.sse(curve)) for curve in (flat, line, bend))
    if sse_bend < 1e-18 * n:
        raise DataError("The estimates do not vary, or follow the scores exactly. Check that the columns differ.")
    f = max(sse_line - sse_bend, 0) / sse_bend * (n - 3)
    rows = {
        "correlation": _correlation(np.sign(line[-1] - line[0]) * np.sqrt(max(1 - sse_line / sse_flat, 0)), n),
        "quadratic": ("F", f, np.nan, np.nan, special.fdtrc(1, n - 3, f)),
    }
    if pairs is None:
        notes.append("The spread test needs each person's estimate, and these data have only means and SDs.")
    else:
        residual = np.abs(pairs[1] - np.interp(pairs[0], summary.score, line))
        with np.errstate(invalid="ignore"):
            rows["spread"] = _correlation(np.corrcoef(pairs[0], residual)[0, 1], n)
    table = pd.DataFrame.from_dict(rows, "index", columns=["statistic", "value", "low", "high", "p_value"])
    trend = pd.DataFrame({"score": summary.score, "mean_estimate": summary.mean, "line": line, "quadratic": bend})
    return Result(
        title=f"Model-free tests on {n:,} people",
        table=table.rename_axis("test"),
        notes=notes,
        simulated=simulated,
        draw=Drawing("trend", trend),
    )


def overestimation(data: Source) -> Result:
    """Mean estimate minus score, overall and by quartile, with 95% intervals. Negative is underestimation.

    Where people also gave percentiles, `overplacement` is that percentile minus their rank in the sample.
    """
    people = data.people if isinstance(data, Scores) else data
    estimates = {"overestimation": as_estimates(data)}
    if people is not None and "percentile" in people:
        estimates["overplacement"] = as_estimates(data, percentile=True)
    rows = []
    for measure, (summary, *_) in estimates.items():
        for name, members in {"everyone": summary.count > 0, **quartile_members(summary)}.items():
            n, mean, se = pooled(summary, summary.mean - summary.score, members)
            margin = special.stdtrit(max(n - 1, 1), 0.975) * se
            rows.append((measure, name, n, mean, mean - margin, mean + margin))
    table = pd.DataFrame(rows, columns=["measure", "who", "n", "mean", "low", "high"])
    return Result(
        title="Over- and underestimation",
        table=table,
        notes=[note for measure in estimates.values() for note in measure.notes],
        simulated=estimates["overestimation"].simulated,
        draw=Drawing("intervals", table, "who", "mean", panel="measure"),
    )
