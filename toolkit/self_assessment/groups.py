"""Do groups of people assess themselves differently?"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from toolkit.core.drawing import Drawing
from toolkit.core.errors import DataError
from toolkit.core.results import Result, state_p
from toolkit.self_assessment.compare import NAMES, compare_accounts
from toolkit.self_assessment.scores import Scores, check_scores

MAX_GROUPS = 100


@dataclass(kw_only=True, repr=False, eq=False)
class GroupComparison(Result):
    """A row per group, and an F test of one curve for each group against one for all."""

    f: float
    p_value: float


def compare_groups(scores: Scores) -> GroupComparison:
    """Fit the performance-dependent account to each `group` named in `read_scores`."""
    people = check_scores(scores).people
    if people is None or "group" not in people or not 2 <= people["group"].nunique() <= MAX_GROUPS:
        raise DataError(f"Comparing needs 2 to {MAX_GROUPS} groups. Name their column: read_scores(..., group=...).")
    subset = partial(Scores.from_people, n_items=scores.n_items, guess=scores.guess)
    rows, curves, fitted, separate = [], {}, [], 0.0
    for group, members in people.groupby("group", observed=True, dropna=False):
        row = {"group": group, "n": len(members), "overestimation": (members["estimate"] - members["score"]).mean()}
        try:
            comparison = compare_accounts(subset(members))
        except DataError:
            rows.append({**row, "status": "too few people or scores"})
            continue
        account = comparison.performance_dependent
        for name, (low, high) in account.intervals.items():
            row |= {name: account.params[name], f"{name}_low": low, f"{name}_high": high}
        limited = account.on_limits()
        rows.append({**row, "status": f"on a limit: {', '.join(limited)}" if limited else "ok"})
        curves[str(group)] = comparison.curves[NAMES[1]]
        fitted.append(members)
        separate += account.sse
    f, p_value, note = np.nan, np.nan, "Fewer than two groups could be fitted, so there is no test."
    if len(fitted) >= 2:
        together = compare_accounts(subset(pd.concat(fitted))).performance_dependent
        df_num, df_den = 3 * (len(fitted) - 1), together.n_people - 3 * len(fitted)
        f = max(together.sse - separate, 0) / df_num / (max(separate, 1e-12) / df_den)
        p_value = float(special.fdtrc(df_num, df_den, f))
        note = f"A curve for each group against one for all: F({df_num}, {df_den}) = {f:.2f}, {state_p(p_value)}."
    table = pd.DataFrame(rows)
    return GroupComparison(
        title="Self-assessment by group",
        table=table[[*table.columns.drop("status"), "status"]],
        notes=[note],
        simulated=scores.simulated,
        draw=Drawing("estimates_by_score", scores.n_items, None, pd.DataFrame(curves)),
        f=f,
        p_value=p_value,
    )
