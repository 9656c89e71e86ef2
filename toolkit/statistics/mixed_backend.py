"""The only module that knows `mixedlm`, which fits the mixed models."""

import warnings
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import mixedlm
import numpy as np
import pandas as pd
from mixedlm.inference.ddf import _vcov_derivatives
from scipy import special

from toolkit.core.checks import check_columns
from toolkit.core.errors import DataError
from toolkit.core.types import Array

_MAX_LEVELS = 50


@dataclass
class MixedFit:
    terms: dict[str, list[int]]  # each fixed term's coefficients
    coefficients: Array
    covariance: Array
    loglik: float
    n_parameters: int
    n: int
    binary: bool
    warnings: list[str]
    _model: Any

    def satterthwaite(self, contrasts: Array) -> Array:
        """The degrees of freedom of each row of `contrasts`."""
        gradients, uncertainty = _vcov_derivatives(self._model)
        variances = np.einsum("ci,ij,cj->c", contrasts, self.covariance, contrasts)
        slopes = np.einsum("ci,kij,cj->ck", contrasts, np.array(gradients), contrasts) / variances[:, None]
        return 2 / (((slopes @ uncertainty) * slopes).sum(axis=1) + 2 / (self.n - self.coefficients.size))


def _parse(formula: str) -> Any:
    try:
        parsed = mixedlm.parse_formula(formula)
    except (ValueError, TypeError) as error:
        raise ValueError(
            f"formula must look like 'y ~ a * b + (1 + a | participant)', with column names only: {error}"
        ) from None
    if not parsed.random or not parsed.fixed.has_intercept:
        raise ValueError("formula needs an intercept and a random part, such as (1 | participant).")
    return parsed


def _frame(parsed: Any, table: pd.DataFrame, factors: list[str]) -> tuple[pd.DataFrame, dict[str, int]]:
    """Complete rows, with factors as level numbers so that no label can upset the library's parsing."""
    names = sorted(parsed.all_variables)
    check_columns(table, names + factors)
    frame = table[names].dropna().reset_index(drop=True)
    if not pd.api.types.is_numeric_dtype(frame[parsed.response]) or frame[parsed.response].nunique() < 2:
        raise DataError(f"The outcome {parsed.response!r} must be numbers that vary, in rows with no missing value.")
    levels = {}
    for name in names:
        is_number = frame[name].dtype.kind in "iuf" and name not in [*factors, *parsed.grouping_factors]
        if name == parsed.response or is_number:
            frame[name] = frame[name].astype(float)
            continue
        codes, kinds = frame[name].factorize(sort=True)
        if len(kinds) < 2 or (len(kinds) > _MAX_LEVELS and name not in parsed.grouping_factors):
            raise DataError(f"Column {name!r} has {len(kinds)} levels here; a factor needs 2 to {_MAX_LEVELS}.")
        frame[name] = pd.Categorical.from_codes(codes, [f"L{k:07}" for k in range(len(kinds))])
        levels[name] = len(kinds)
    return frame, levels


def _term_columns(parsed: Any, levels: dict[str, int], names: list[str]) -> dict[str, list[int]]:
    terms = {}
    for term in parsed.fixed.terms:
        parts = getattr(term, "variables", None) or ([term.name] if hasattr(term, "name") else [])
        if hasattr(term, "exponent") or not all(isinstance(part, str) for part in parts):
            raise ValueError("Put a power in a column of its own, and name that column in the formula.")
        coded = [[f"{part}.{k}" for k in range(1, levels[part])] if part in levels else [part] for part in parts]
        wanted = [":".join(combination) for combination in product(*coded)] if parts else []
        if not set(wanted) <= set(names):
            raise DataError(f"Term {':'.join(parts)} cannot be estimated: some of its cells are empty or redundant.")
        if parts:
            terms[":".join(parts)] = [names.index(name) for name in wanted]
    for term in terms:
        parts = term.split(":")
        known = [set(other.split(":")) for other in terms]
        if len(parts) > 1 and any(set(parts) - {part} not in known for part in parts):
            raise ValueError(f"Type III tests of {term} need its lower terms too: write {' * '.join(parts)}.")
    return terms


def _fit_linear(parsed: Any, frame: pd.DataFrame, quick: bool, **options: Any) -> tuple[Any, float]:
    control = mixedlm.lmerControl(optimizer="L-BFGS-B", use_analytic_gradient=True, ftol=1e-14) if quick else None
    model = mixedlm.lmer(parsed, frame, control=control, **options)
    return model, float(model.logLik())


def _fit_logistic(parsed: Any, frame: pd.DataFrame, quick: bool, **options: Any) -> tuple[Any, float]:
    """Identical rows are counted first, which leaves the fit unchanged and makes it much faster."""
    outcome = parsed.response
    counted = frame.groupby(list(frame.columns.drop(outcome)), observed=True)[outcome].agg(["sum", "size"])
    hits, n = counted.to_numpy(float).T
    data = counted.index.to_frame(index=False).assign(**{outcome: hits, "_trials": n})
    control = mixedlm.glmerControl(optimizer="L-BFGS-B", tolPwrss=1e-11, ftol=1e-12) if quick else None
    counts = replace(parsed, response_denominator="_trials")
    model = mixedlm.glmer(counts, data, mixedlm.families.Binomial(), control=control, **options)
    orderings = special.gammaln(n + 1) - special.gammaln(hits + 1) - special.gammaln(n - hits + 1)
    return model, float(model.logLik()) - orderings.sum()


def fit_mixed(formula: str, table: pd.DataFrame, factors: list[str], reml: bool = True) -> MixedFit:
    """A linear model, or a logistic one if the outcome is 0 or 1, with sum contrasts."""
    parsed = _parse(formula)
    frame, levels = _frame(parsed, table, factors)
    contrasts: dict[str, Any] = dict.fromkeys(levels, "sum")
    binary = bool(frame[parsed.response].isin([0, 1]).all())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the fit's own flags are reported below
        fit = _fit_logistic if binary else partial(_fit_linear, REML=reml)
        model, loglik = fit(parsed, frame, True, contrasts=contrasts)
        if model.isSingular() or not model.converged:  # gradients vanish at zero variance, so check without them
            careful = fit(parsed, frame, False, contrasts=contrasts)
            model, loglik = careful if careful[1] > loglik - 1e-4 else (model, loglik)
    problems = {
        "Singular fit: a random effect has no variance of its own. Simplify the random part.": model.isSingular(),
        "The fit did not converge. Do not rely on these tests; simplify the random part.": not model.converged,
    }
    return MixedFit(
        terms=_term_columns(parsed, levels, list(model.matrices.fixed_names)),
        coefficients=np.asarray(model.beta),
        covariance=np.asarray(model.vcov()),
        loglik=loglik,
        n_parameters=len(model.beta) + len(model.theta),
        n=len(frame),
        binary=binary,
        warnings=[text for text, applies in problems.items() if applies],
        _model=model,
    )
