"""Effects that a mixed model takes to be the same for everyone, although its residuals show that they differ.

Such a model counts each trial as fresh evidence for the effect, and so finds effects that are not there.
A unit is a level of a grouping: usually a participant, but an item can need a slope too.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from toolkit.core import cells
from toolkit.core.types import Array
from toolkit.statistics.mixed_backend import MixedFit, Working, random_parts

_ALPHA = 0.05
_NO_VARIANCE = 1e-9


class AcrossUnits(NamedTuple):
    """A fixed term's test in which each unit counts once."""

    term: str
    grouping: str
    slope: str  # that the formula lacks
    F: float
    df_num: int
    df_den: int
    p_value: float
    is_optional: bool  # an interaction's slope, in a formula that has other slopes


class _WithinUnits:
    """Each unit's own regression, as sums of products about its own means."""

    def __init__(self, working: Working, unit: Array) -> None:
        self.n_units, self.n_rows = unit.max() + 1, unit.size
        columns = np.column_stack([working.design, working.response, working.residual])
        products = []
        for rows in cells.group_rows(unit):
            own, weight = columns[rows], working.weight[rows]
            own = own - weight @ own / weight.sum()
            products.append(own.T @ (own * weight[:, None]))
        stacked = np.array(products)
        self.cross, self.with_response, self.with_residual = stacked[:, :-2, :-2], *stacked[:, -2:, :-2].swapaxes(0, 1)
        self.residual_squares = stacked[:, -1, -1].sum()
        # A column that is constant within units keeps only rounding error.
        self.varying = self.cross.sum(axis=0).diagonal() > _NO_VARIANCE * (working.weight @ working.design**2)

    def p_of_equal_effects(self, columns: list[int], binary: bool) -> float:
        """Would an effect of these columns for each unit explain more of the residuals than chance does?"""
        sizes, directions = np.linalg.eigh(self.cross[:, columns][:, :, columns])
        estimable = sizes > _NO_VARIANCE * sizes.max()
        along = np.einsum("uk,ukj->uj", self.with_residual[:, columns], directions)
        explained = (along[estimable] ** 2 / sizes[estimable]).sum()
        df, df_left = estimable.sum() - len(columns), self.n_rows - self.n_units - estimable.sum()
        if df < 1 or explained == 0 or (df_left < 1 and not binary):
            return 1.0
        if binary:
            return float(special.chdtrc(df, explained))
        left = max(self.residual_squares - explained, _NO_VARIANCE * explained)
        return float(special.fdtrc(df, df_left, explained / df / (left / df_left)))

    @cached_property
    def _jackknife(self) -> tuple[Array, Array]:
        """The coefficients, and their covariance from leaving out each unit in turn."""
        size = np.sqrt(self.cross.sum(axis=0).diagonal())
        scale = np.divide(1, size, out=np.zeros(size.size), where=self.varying)
        cross, with_response = self.cross * np.outer(scale, scale), self.with_response * scale
        coefficients = np.linalg.pinv(cross.sum(axis=0), hermitian=True) @ with_response.sum(axis=0)
        inverses = np.linalg.pinv(cross.sum(axis=0) - cross, hermitian=True)
        shifts = np.einsum("uij,uj->ui", inverses, with_response.sum(axis=0) - with_response) - coefficients
        return coefficients, shifts.T @ shifts * (self.n_units - 1) / self.n_units

    def hotelling(self, columns: list[int]) -> tuple[float, int, int, float]:
        """F, its df and p. In a balanced design this is Hotelling's test of each unit's own effects."""
        coefficients, covariance = self._jackknife
        effect, df_num, df_den = coefficients[columns], len(columns), int(self.n_units) - len(columns)
        if df_den < 1:
            return np.nan, df_num, 0, np.nan
        wald = effect @ np.linalg.pinv(covariance[np.ix_(columns, columns)], hermitian=True) @ effect
        f = wald * df_den / (df_num * (self.n_units - 1))
        return f, df_num, df_den, special.fdtrc(df_num, df_den, f)


def _varies_within(column: pd.Series, unit: Array) -> bool:
    """In most units, that is."""
    code = column.factorize()[0]
    some_code = cells.owners(unit, code)
    return bool((np.bincount(unit, code != some_code[unit]) > 0).mean() > 0.5)


def _groupings(formula: str, fit: MixedFit, predictors: pd.DataFrame) -> Iterator[tuple[str, Array, set[str], list]]:
    """Each grouping's name, each row's unit, the columns that vary within units, and its random slopes."""
    parts = random_parts(formula)
    for grouping in dict.fromkeys(part.grouping for part in parts):
        unit = cells.group_codes(predictors, list(grouping))[0]
        within = {name for name in [*fit.levels, *fit.centres] if _varies_within(predictors[name], unit)}
        slopes = [slope for part in parts if part.grouping == grouping for slope in part.slopes if slope]
        yield ":".join(grouping), unit, within, slopes


def limiting_units(formula: str, fit: MixedFit) -> dict[str, tuple[int, int]]:
    """The df and the number of units behind each term that compares units, or has a random slope across them."""
    limits: dict[str, tuple[int, int]] = {}
    for _, unit, within, slopes in _groupings(formula, fit, fit.working().predictors):
        between = sum(len(columns) for term, columns in fit.terms.items() if not within & set(term.split(":")))
        n_units = int(unit.max()) + 1
        limit = max(n_units - between - 1, 1), n_units
        for term in fit.terms:
            if within & set(term.split(":")) in [set(), *slopes]:
                limits[term] = min(limit, limits.get(term, limit))
    return limits


def tests_across_units(formula: str, fit: MixedFit) -> Iterator[AcrossUnits]:
    """For each fixed term whose test depends on a slope that the data need and the formula lacks."""
    working = fit.working()
    columns_of = {term: set(term.split(":")) for term in fit.terms}
    for grouping, unit, within, present in _groupings(formula, fit, working.predictors):
        absent = [slope for slope, own in columns_of.items() if own <= within and own not in present]
        if not absent:
            continue
        regressions = _WithinUnits(working, unit)
        for slope in absent:
            if regressions.p_of_equal_effects(fit.terms[slope], fit.binary) < _ALPHA:
                is_optional = bool(present) and len(columns_of[slope]) > 1
                for term in (term for term, own in columns_of.items() if own & within == columns_of[slope]):
                    test = regressions.hotelling(fit.terms[term])
                    yield AcrossUnits(term, grouping, slope, *test, is_optional)
