"""Jansen, Rafferty & Griffiths' two studies, as read from the paper's figures."""

import pandas as pd

from toolkit.core.checks import check_choice
from toolkit.core.shipped import shipped
from toolkit.self_assessment.scores import Scores, Summary


def _rows(file: str, study: str) -> pd.DataFrame:
    check_choice("study", study, ("grammar", "logic"))
    table = pd.read_csv(shipped("data") / file)
    return table[table.pop("study") == study]


def jansen(study: str) -> Scores:
    """The "grammar" (N = 3,515) or "logic" (N = 3,543) study: 20 items with five options each."""
    score, count, mean, sd = _rows("jansen_by_score.csv", study).to_numpy(float).T.copy()
    summary = Summary(score, count, mean, (count - 1) * sd**2)
    return Scores.from_summary(summary, n_items=20, guess=0.2, name=f"Jansen et al.'s {study} study")


def jansen_published_curves(study: str) -> pd.DataFrame:
    """The two model curves drawn in the paper's Figure 5a or 6a, indexed by score."""
    return _rows("jansen_published_curves.csv", study).set_index("score")
