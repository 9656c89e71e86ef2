"""Tests of the Dunning–Kruger pattern that apply to any scale."""

import numpy as np
import pandas as pd
from scipy import special

from toolkit.core.drawing import Drawing
from toolkit.core.errors import DataError
from toolkit.core.results import Result
from toolkit.core.types import Array
from toolkit.self_assessment.scores import Scores
from toolkit.statistics.estimates import Source, as_estimates, mean_interval, quartile_members
from toolkit.statistics.trend_tests import Parabola, TTest, bend_and_spread


def _jackknife(score: Array, estimate: Array) -> tuple[float, float]:
    """The standard error of Fisher's z, and Satterthwaite's df, which are few where it rests on few people.

    The error is NaN or infinite if one person alone makes a column vary.
    """
    x, y, n = score - score.mean(), estimate - estimate.mean(), score.size
    xy, xx, yy = (product.sum() - product * n / (n - 1) for product in (x * y, x * x, y * y))
    with np.errstate(invalid="ignore", divide="ignore"):
        left_out = np.arctanh(xy / np.sqrt(xx * yy))
        squares = (left_out - left_out.mean()) ** 2
        return np.sqrt(squares.mean() * (n - 1)), min(2 * n * squares.mean() ** 2 / squares.var(), n - 3)


def _row(statistic: str, value: float, test: TTest, low: float = np.nan, high: float = np.nan) -> tuple:
    return statistic, value, low, high, *test, test.p_value


def _correlation(r: float, n: int, pairs: tuple[Array, Array] | None) -> tuple:
    z = np.arctanh(np.clip(r, -1 + 1e-15, 1 - 1e-15))
    se, df = (np.nan, np.nan) if pairs is None else _jackknife(*pairs)
    if not 0 < se < np.inf:
        se, df = 1 / np.sqrt(n - 3), n - 3
    margin = special.stdtrit(df, 0.975) * se
    return _row("r", r, TTest(z / se, df), np.tanh(z - margin), np.tanh(z + margin))


def model_free_tests(data: Source) -> Result:
    """Three tests on `Scores`, or on a table with `score` and `estimate` columns.

    `correlation`: do estimates track scores? `quadratic`: does the trend bend (F against a line)?
    `spread`: does the size of the residuals change with score (Glejser's r)?

    `value` is each statistic as papers print it. `t` and `p_value` allow for scatter that differs between
    scores, and for estimates that are rounded or pile up at a floor or a ceiling. A positive `t` is a rising trend,
    an upward bend, or a spread that grows with score.
    """
    summary, pairs, simulated, notes, _ = as_estimates(data)
    n = summary.n_people
    parabola = Parabola(summary)
    flat, line, bend = (parabola.up_to(degree) for degree in range(3))
    sse_flat, sse_line, sse_bend = (float(summary.sse(curve)) for curve in (flat, line, bend))
    if sse_bend < 1e-18 * n:
        raise DataError("The estimates do not vary, or follow the scores exactly. Check that the columns differ.")
    r = np.sign(line[-1] - line[0]) * np.sqrt(max(1 - sse_line / sse_flat, 0))
    f, bend_test = max(sse_line - sse_bend, 0) / sse_bend * (n - 3), parabola.bend()
    notes.append("Each value is the classical statistic. Its t and p allow for unequal scatter.")
    spread = {}
    if pairs is None:
        notes.append(
            "These data have only means and SDs. Testing the spread, and allowing for a floor or a ceiling, "
            "need each person's estimate."
        )
    else:
        score, estimate = pairs
        bend_test, spread_test, limits = bend_and_spread(parabola, score, estimate)
        notes += limits
        with np.errstate(invalid="ignore"):
            glejser = np.corrcoef(score, np.abs(estimate - np.interp(score, summary.score[[0, -1]], line[[0, -1]])))[
                0, 1
            ]
        spread["spread"] = _row("r", glejser, spread_test)
    rows = {"correlation": _correlation(r, n, pairs), "quadratic": _row("F", f, bend_test), **spread}
    table = pd.DataFrame.from_dict(rows, "index", columns=["statistic", "value", "low", "high", "t", "df", "p_value"])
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
    for measure, found in estimates.items():
        summary = found.summary
        for name, members in {"everyone": summary.count > 0, **quartile_members(summary)}.items():
            interval = mean_interval(found, members, less_score=True)
            rows.append((measure, name, int(summary.count[members].sum()), *interval))
    table = pd.DataFrame(rows, columns=["measure", "who", "n", "mean", "low", "high"])
    return Result(
        title="Over- and underestimation",
        table=table,
        notes=[note for measure in estimates.values() for note in measure.notes],
        simulated=estimates["overestimation"].simulated,
        draw=Drawing("intervals", table, "who", "mean", panel="measure"),
    )
