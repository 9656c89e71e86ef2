"""Repeated-measures F tests, for fitted parameters and other values with one per cell."""

from functools import reduce
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from toolkit.core import cells
from toolkit.core.checks import as_names, check_columns
from toolkit.core.errors import DataError
from toolkit.core.results import is_simulated
from toolkit.core.types import Columns
from toolkit.statistics.anova_table import AnovaTable, anova_table


def _contrasts(n_levels: int, tested: bool) -> np.ndarray:
    """Orthonormal columns that compare a factor's levels, or one that averages over them."""
    basis = np.linalg.qr(np.ones((n_levels, 1)), mode="complete")[0]
    return basis[:, 1:] if tested else basis[:, :1]


def repeated_anova(
    data: pd.DataFrame,
    outcome: str,
    within: Columns = "condition",
    *,
    participant: str = "participant",
    correction: bool = True,
) -> AnovaTable:
    """F tests of `outcome` across factors that vary within participants. Several rows per cell are averaged.

    `p_value` allows for differences between levels that vary unequally: Greenhouse and Geisser's correction
    multiplies both degrees of freedom by `sphericity`. With `correction=False` it is the classical p, and only
    `p_corrected` has the correction.
    """
    factors = as_names(within)
    check_columns(data, [participant, outcome, *factors])
    values = pd.Series(cells.numbers(data, outcome), data.index)
    wide = values.groupby([data[name] for name in [participant, *factors]], observed=True).mean().unstack(factors)
    sizes = [data[name].nunique() for name in factors]
    complete = wide.sort_index(axis=1).dropna().to_numpy()
    if min(sizes) < 2 or complete.shape[1] < np.prod(sizes) or len(complete) < 2:
        raise DataError(f"The test needs two or more participants with a value at every level of {', '.join(factors)}.")
    n, rows = len(complete), {}
    for term in (term for size in range(1, len(factors) + 1) for term in combinations(factors, size)):
        bases = [_contrasts(size, name in term) for name, size in zip(factors, sizes, strict=True)]
        scores = complete @ reduce(np.kron, bases)
        scatter, df = np.atleast_2d(np.cov(scores.T)), scores.shape[1]
        if np.trace(scatter) < 1e-24:
            raise DataError(f"Every participant shows exactly the same effect of {':'.join(term)}, so F is undefined.")
        f = n * (scores.mean(axis=0) ** 2).sum() / np.trace(scatter)
        sphericity = np.trace(scatter) ** 2 / (df * (scatter**2).sum())
        classical, corrected = (special.fdtrc(share * df, share * df * (n - 1), f) for share in (1, sphericity))
        rows[":".join(term)] = (f, df, df * (n - 1), corrected if correction else classical, corrected, sphericity)
    columns = ["F", "df_num", "df_den", "p_value", "p_corrected", "sphericity"]
    table, notes = pd.DataFrame.from_dict(rows, "index", columns=columns), []
    if correction and max(sizes) > 2:
        notes.append("p_value has Greenhouse and Geisser's correction: both df are multiplied by sphericity.")
    if n < len(wide):
        notes.append(f"Left out: {len(wide) - n} participants with an empty cell.")
    if incomplete := int((values.isna() | data[[participant, *factors]].isna().any(axis=1)).sum()):
        notes.append(f"Left out: {incomplete:,} rows with a missing value.")
    return anova_table(table.rename_axis("term"), f"Repeated-measures ANOVA of {outcome}", notes, is_simulated(data))
