"""Type III tests in mixed models, as lmerTest and car give them."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from toolkit.core.checks import as_names, check_columns, check_range
from toolkit.core.drawing import Drawing
from toolkit.core.results import Result, is_simulated
from toolkit.core.types import Columns
from toolkit.statistics.anova_table import AnovaTable, anova_table
from toolkit.statistics.mixed_backend import MixedFit, fit_mixed

# In a table of trials these are categories even when they are coded as numbers.
_LABEL_COLUMNS = ("phase", "condition", "task", "block", "difficulty", "stimulus", "response", "group")


def _factors(table: pd.DataFrame, factors: Columns) -> list[str]:
    check_columns(table, [])
    return [name for name in _LABEL_COLUMNS if name in table.columns] if factors is None else as_names(factors)


def _test(fit: MixedFit, columns: list[int]) -> dict[str, float]:
    variances, directions = np.linalg.eigh(fit.covariance[np.ix_(columns, columns)])
    wald, size = float(((fit.coefficients[columns] @ directions) ** 2 / variances).sum()), len(columns)
    if fit.binary:
        return {"chi2": wald, "df_num": size, "df_den": np.inf, "p_value": special.chdtrc(size, wald)}
    # Independent contrasts each have their own df; the F whose mean matches their sum's gives one.
    each = fit.satterthwaite(directions.T @ np.eye(fit.coefficients.size)[columns])
    if size == 1 or each.min() <= 2:
        df = float(each[0]) if size == 1 else 2.0
    else:
        mean = (each / (each - 2)).sum()
        df = 2 * mean / (mean - size)
    return {"F": wald / size, "df_num": size, "df_den": df, "p_value": special.fdtrc(size, df, wald / size)}


def mixed_anova(formula: str, data: pd.DataFrame, *, by: str | None = None, factors: Columns = None) -> AnovaTable:
    """Test each fixed term of an lme4 formula: Satterthwaite's F, or Wald's χ² for an outcome of 0 and 1.

    Parameters
    ----------
    by : a column, such as "block", at each of whose levels the model is fitted separately.
    factors : numeric columns to treat as categories. Default: a trials table's label columns,
        such as condition and block. Text columns always are.

    A singular or unconverged fit warns, and says so under the table. `attrs["loglik"]` holds the
    (restricted) log-likelihood.
    """
    factors = _factors(data, factors)
    check_columns(data, as_names(by))
    parts = {None: data} if by is None else dict(iter(data.groupby(by, observed=True, dropna=False)))
    tables, notes, loglik = {}, [], 0.0
    for level, part in parts.items():
        fit = fit_mixed(formula, part, factors)
        tests = [_test(fit, columns) for columns in fit.terms.values()]
        tables[level] = pd.DataFrame(tests, index=pd.Index(list(fit.terms), name="term"))
        loglik += fit.loglik
        where = "" if by is None else f"{by} {level}: "
        notes += [where + text for text in fit.warnings]
        for text in fit.warnings:
            warnings.warn(where + text, stacklevel=2)
        if fit.n < len(part):
            notes.append(f"{where}Left out: {len(part) - fit.n:,} rows with a missing value.")
    table = tables[None] if by is None else pd.concat(tables, names=[by])
    return anova_table(table, formula, notes, is_simulated(data), loglik=loglik)


@dataclass(kw_only=True, repr=False, eq=False)
class SlopeChoice(Result):
    """Every slope that was tried, and the `formula` that was kept."""

    formula: str


def choose_random_slopes(
    fixed: str,
    data: pd.DataFrame,
    slopes: Columns,
    *,
    group: str = "participant",
    alpha: float = 0.05,
    factors: Columns = None,
) -> SlopeChoice:
    """Start from a random intercept, and add each of `slopes` in turn if a likelihood-ratio test favours it.

    `fixed` is the formula without its random part. A slope that makes the fit singular is not kept.
    """
    check_range("alpha", alpha, 0, 1, open_low=True)
    factors = _factors(data, factors)
    check_columns(data, as_names(slopes))
    data = data.dropna(subset=as_names(slopes))  # every model must see the same rows

    def formula(terms: list[str]) -> str:
        return f"{fixed} + ({' + '.join(['1', *terms])} | {group})"

    kept: list[str] = []
    current, rows = fit_mixed(formula(kept), data, factors, reml=False), []
    for slope in as_names(slopes):
        larger = fit_mixed(formula([*kept, slope]), data, factors, reml=False)
        chi2, df = max(2 * (larger.loglik - current.loglik), 0.0), larger.n_parameters - current.n_parameters
        p_value = special.chdtrc(df, chi2)
        decision = "no better" if p_value >= alpha else "singular or unconverged" if larger.warnings else "kept"
        rows.append((slope, chi2, df, p_value, decision))
        if decision == "kept":
            kept, current = [*kept, slope], larger
    table = pd.DataFrame(rows, columns=["slope", "chi2", "df", "p_value", "decision"])
    return SlopeChoice(
        title="Random slopes by likelihood ratio",
        table=table,
        notes=[f"Chosen: {formula(kept)}", *current.warnings],
        simulated=is_simulated(data),
        draw=Drawing("bars", table, "slope", "chi2"),
        formula=formula(kept),
    )
