"""The only module that knows `mixedlm`, which fits the mixed models."""

import warnings
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import mixedlm
import numpy as np
import pandas as pd
from mixedlm.inference.ddf import _vcov_derivatives
from scipy import special

from toolkit.core.checks import check_columns
from toolkit.core.errors import DataError
from toolkit.core.types import Array

_MAX_LEVELS = 50
_LEAST_CHANCE = 1e-9
_SINGULAR = (
    "Singular fit: a random effect has no variance of its own, or follows another exactly. "
    "That is no reason to drop a slope that improves the fit."
)


class Coding(NamedTuple):
    """Numeric columns that are to be categories, and those that are to be numbers whatever they hold."""

    factors: list[str]
    covariates: list[str]

    def is_covariate(self, column: pd.Series) -> bool:
        if column.name in self.covariates:
            return True
        return column.dtype.kind in "iuf" and column.name not in self.factors and column.nunique() > 2


class RandomPart(NamedTuple):
    grouping: tuple[str, ...]
    slopes: list[set[str]]  # each as the columns that it multiplies


class Working(NamedTuple):
    """The fit as a weighted linear regression. A logistic fit has a row for each set of identical trials."""

    predictors: pd.DataFrame
    design: Array
    weight: Array
    response: Array
    residual: Array  # what the fixed and the random effects leave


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
    levels: dict[str, int]  # of each fixed factor
    centres: dict[str, float]  # of each covariate
    _model: Any
    _rows: pd.DataFrame

    def working(self) -> Working:
        fitted, design = np.asarray(self._model.fitted()), np.asarray(self._model.matrices.X)
        observed = self._rows[self._model.formula.response].to_numpy()
        if not self.binary:
            return Working(self._rows, design, np.ones(fitted.size), observed, observed - fitted)
        n, chance = self._rows["_trials"].to_numpy(), np.clip(fitted, _LEAST_CHANCE, 1 - _LEAST_CHANCE)
        weight = n * chance * (1 - chance)
        residual = (observed - n * chance) / weight
        return Working(self._rows, design, weight, special.logit(chance) + residual, residual)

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


def _columns_of(term: Any) -> list[Any]:
    return list(getattr(term, "variables", None) or ([term.name] if hasattr(term, "name") else []))


def columns_in(formula: str) -> set[str]:
    return _parse(formula).all_variables


def random_parts(formula: str) -> list[RandomPart]:
    return [
        RandomPart(part.grouping_factors, [set(_columns_of(term)) for term in part.expr])
        for part in _parse(formula).random
    ]


def _frame(parsed: Any, table: pd.DataFrame, coding: Coding) -> tuple[pd.DataFrame, dict[str, int], dict[str, float]]:
    """Complete rows, each factor's number of levels, and each covariate's mean.

    Factors become level numbers, so that no label can upset the library's parsing. Covariates are centred,
    as a type III test of any other term is its effect where they are 0.
    """
    names = sorted(parsed.all_variables)
    check_columns(table, names)
    frame = table[names].dropna().reset_index(drop=True)
    if not pd.api.types.is_numeric_dtype(frame[parsed.response]) or frame[parsed.response].nunique() < 2:
        raise DataError(f"The outcome {parsed.response!r} must be numbers that vary, in rows with no missing value.")
    levels, centres = {}, {}
    for name in names:
        if name == parsed.response:
            frame[name] = frame[name].astype(float)
        elif name not in parsed.grouping_factors and coding.is_covariate(frame[name]):
            centres[name] = float(frame[name].astype(float).mean())
            frame[name] = frame[name].astype(float) - centres[name]
        else:
            codes, kinds = frame[name].factorize(sort=True)
            if len(kinds) < 2 or (len(kinds) > _MAX_LEVELS and name not in parsed.grouping_factors):
                remedy = f" For a straight-line effect, pass covariates={name!r}." if len(kinds) > 1 else ""
                raise DataError(
                    f"Column {name!r} has {len(kinds)} levels here; a factor needs 2 to {_MAX_LEVELS}.{remedy}"
                )
            frame[name] = pd.Categorical.from_codes(codes, [f"L{k:07}" for k in range(len(kinds))])
            levels[name] = len(kinds)
    return frame, levels, centres


def _term_columns(parsed: Any, levels: dict[str, int], names: list[str]) -> dict[str, list[int]]:
    terms = {}
    for term in parsed.fixed.terms:
        parts = _columns_of(term)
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


def _fit_linear(parsed: Any, frame: pd.DataFrame, quick: bool, **options: Any) -> tuple[Any, float, pd.DataFrame]:
    control = mixedlm.lmerControl(optimizer="L-BFGS-B", use_analytic_gradient=True, ftol=1e-14) if quick else None
    model = mixedlm.lmer(parsed, frame, control=control, **options)
    return model, float(model.logLik()), frame


def _fit_logistic(parsed: Any, frame: pd.DataFrame, quick: bool, **options: Any) -> tuple[Any, float, pd.DataFrame]:
    """Identical rows are counted first, which leaves the fit unchanged and makes it much faster."""
    outcome = parsed.response
    counted = frame.groupby(list(frame.columns.drop(outcome)), observed=True)[outcome].agg(["sum", "size"])
    hits, n = counted.to_numpy(float).T
    data = counted.index.to_frame(index=False).assign(**{outcome: hits, "_trials": n})
    control = mixedlm.glmerControl(optimizer="L-BFGS-B", tolPwrss=1e-11, ftol=1e-12) if quick else None
    counts = replace(parsed, response_denominator="_trials")
    model = mixedlm.glmer(counts, data, mixedlm.families.Binomial(), control=control, **options)
    orderings = special.gammaln(n + 1) - special.gammaln(hits + 1) - special.gammaln(n - hits + 1)
    return model, float(model.logLik()) - orderings.sum(), data


def fit_mixed(formula: str, table: pd.DataFrame, coding: Coding, reml: bool = True) -> MixedFit:
    """A linear model, or a logistic one if the outcome is 0 or 1, with sum contrasts."""
    parsed = _parse(formula)
    frame, levels, centres = _frame(parsed, table, coding)
    contrasts: dict[str, Any] = dict.fromkeys(levels, "sum")
    binary = bool(frame[parsed.response].isin([0, 1]).all())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the fit's own flags are reported below
        fit = _fit_logistic if binary else partial(_fit_linear, REML=reml)
        model, loglik, rows = fit(parsed, frame, True, contrasts=contrasts)
        if model.isSingular() or not model.converged:  # gradients vanish at zero variance, so check without them
            careful = fit(parsed, frame, False, contrasts=contrasts)
            model, loglik = careful[:2] if careful[1] > loglik - 1e-4 else (model, loglik)
    problems = {
        _SINGULAR: model.isSingular(),
        "The fit did not converge. Check these tests against repeated_anova.": not model.converged,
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
        levels={name: count for name, count in levels.items() if name in parsed.fixed_variables},
        centres=centres,
        _model=model,
        _rows=rows,
    )
