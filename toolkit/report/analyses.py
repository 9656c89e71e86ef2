"""Which analyses suit which data. One that cannot run gives its reason, and the rest go on."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

import toolkit
from toolkit.core import rt_window
from toolkit.core.code_text import call_text
from toolkit.core.errors import DataError
from toolkit.core.results import Result
from toolkit.input.trials import STANDARD_NAMES
from toolkit.self_assessment.scores import Scores

Data: TypeAlias = Scores | pd.DataFrame
_CELLS = ("participant", "phase", "condition", "task")
_MAX_LEVELS = 8  # of difficulty, for a drift each
_SCORE_COLUMNS = ("score", "estimate", "percentile")
_LABELS = ("participant", "group", "block", "trial", "stimulus", "response", "condition")


class Analysis(NamedTuple):
    """A public function with its options, so that what runs and the code that is shown cannot differ."""

    function: str
    method: str
    options: dict[str, Any]

    @property
    def code(self) -> str:
        return call_text(self.function, "data", **self.options)

    def run(self, data: Data) -> Result | str:
        analyse: Callable[..., Result] = getattr(toolkit, self.function)
        try:
            return analyse(data, **self.options)
        except DataError as error:
            return str(error)


_ACCOUNTS = (
    "The rational model of self-assessment (Jansen, Rafferty & Griffiths, 2021) was fitted to the estimates by least "
    "squares, with a constant and with a score-dependent error rate. The two were compared by a likelihood-ratio "
    "test and BIC, and parameters have 95% profile intervals."
)
_GROUPS = "Groups were compared by an F test of separate curves against a common one."
_GAPS = "Overestimation is estimate minus score, with 95% t intervals; quartiles keep tied scores together."
_MODEL_FREE = (
    "Without a model, we tested the correlation of estimate with score, a quadratic against a linear trend, and the "
    "correlation of score with the absolute residual."
)
_NULL = (
    "Quartile means were set against 2,000 simulated samples with the same linear trend and equal noise for everyone."
)
_DDM = (
    "A drift-diffusion model with bounds at ±a, an unbiased start and σ = 0.1 was fitted to choices and response "
    "times by maximum likelihood from several starting points, together with the shares of fast guesses and of long "
    "pauses. One person's estimates have 95% Wald intervals, and means across people have t intervals."
)
_METACOGNITION = (
    "Meta-d′ (Maniscalco & Lau, 2012) was fitted by maximum likelihood with "
    "equal variances, after adding 1/(2 × levels) "
    "to every count; M-ratio is meta-d′ over d′. Type 2 AUROC uses the ratings as given."
)


def is_trials(data: Data) -> bool:
    return isinstance(data, pd.DataFrame) and "correct" in data.columns


def _for_scores(data: Data) -> list[Analysis]:
    people = data.people if isinstance(data, Scores) else data
    columns = [] if people is None else people.columns
    chosen = [Analysis("compare_accounts", _ACCOUNTS, {})] * isinstance(data, Scores)
    chosen += [Analysis("compare_groups", _GROUPS, {})] * (isinstance(data, Scores) and "group" in columns)
    chosen += [Analysis("overestimation", _GAPS, {}), Analysis("model_free_tests", _MODEL_FREE, {})]
    chosen += [Analysis("noise_null", _NULL, {"seed": 1})]
    return chosen + [Analysis("quartiles", "", {"percentile": True})] * ("percentile" in columns)


def _ddm(trials: pd.DataFrame, by: list[str], deadline: float | None, right_against_wrong: bool) -> Analysis:
    method = [_DDM]
    options: dict[str, Any] = {
        "by": by or None,
        "deadline": deadline,
        "right_against_wrong": right_against_wrong or None,
    }
    if "difficulty" in trials and "difficulty" not in by and 1 < trials["difficulty"].nunique() <= _MAX_LEVELS:
        method.append("Drift was split by difficulty.")
        options["drift_by"] = "difficulty"
    if deadline:
        method.append(f"The density was truncated at the deadline of {deadline} s.")
    if rt_window.is_recorded(trials):
        method.append("The density was truncated to the window of response times that was kept.")
    if right_against_wrong:
        method.append("One bound stood for the right answer, and the other for all wrong ones.")
    return Analysis("fit_ddm", " ".join(method), options)


def _for_trials(
    trials: pd.DataFrame, by: list[str] | None, deadline: float | None, right_against_wrong: bool
) -> list[Analysis]:
    if by is None:
        by = [name for name in _CELLS if name in trials and trials[name].nunique() > 1]
    chosen = []
    if "rt" in trials:
        chosen.append(_ddm(trials, by, deadline, right_against_wrong))
    if "confidence" in trials:
        chosen.append(Analysis("metacognition", _METACOGNITION, {"by": by or None}))
    if not chosen:
        raise DataError("These trials have neither response times nor ratings. Name a column with rt= or confidence=.")
    return chosen


def choose_analyses(
    data: Data, by: list[str] | None, deadline: float | None, right_against_wrong: bool
) -> list[Analysis]:
    if is_trials(data):
        return _for_trials(data, by, deadline, right_against_wrong)
    if isinstance(data, Scores) or (isinstance(data, pd.DataFrame) and {"score", "estimate"} <= set(data.columns)):
        return _for_scores(data)
    raise DataError("A report needs what read_scores, read_estimates or read_trials returns.")


def describe(data: Data) -> pd.DataFrame:
    """How many values each standard column has, and their range. Other columns may be private, and stay out."""
    people = data.people if isinstance(data, Scores) else data
    if people is None:
        return data.table
    standard = STANDARD_NAMES if is_trials(data) else (*_SCORE_COLUMNS, "group")
    rows = []
    for name in (name for name in people.columns if name in standard):
        column = people[name]
        is_measure = column.dtype.kind in "biuf" and name not in _LABELS
        spread = column.astype(float).agg(["mean", "std", "min", "max"]).tolist() if is_measure else [np.nan] * 4
        rows.append((name, column.count(), column.nunique(), *spread))
    return pd.DataFrame(rows, columns=["column", "values", "distinct", "mean", "sd", "lowest", "highest"])
