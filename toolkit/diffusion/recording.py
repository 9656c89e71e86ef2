"""What a fit assumes about the trials besides the DDM: which are strays, and which were never kept."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from toolkit.core import rt_window
from toolkit.core.checks import check_range
from toolkit.core.choices import more_than_two_options
from toolkit.core.errors import DataError
from toolkit.core.rt_window import Window
from toolkit.core.types import Array


@dataclass(frozen=True)
class Recording:
    """The arguments of `fit_ddm` that every fit built on the DDM shares."""

    lapse: float | None = None
    deadline: float | None = None
    rt_window: Window | None = None
    right_against_wrong: bool = False

    def __post_init__(self) -> None:
        if self.lapse is not None:
            check_range("lapse", self.lapse, 0, 0.5)
        if self.deadline is not None:
            check_range("deadline", self.deadline, 0.05, 600)
        if self.rt_window is not None:
            rt_window.check_window(self.rt_window)

    def check_two_options(self, trials: pd.DataFrame, by: list[str]) -> None:
        if not self.right_against_wrong and (cause := more_than_two_options(trials, by)):
            raise DataError(
                f"{cause} The DDM is a model of a choice between two. If each trial did offer only two, or to let "
                "one bound stand for all the wrong answers together, give right_against_wrong=True."
            )

    def windows(self, trials: pd.DataFrame) -> tuple[Array, Array]:
        """For each trial, the range of response times that would have been kept."""
        if self.lapse is None:
            low, high = rt_window.recorded(trials)
        else:  # the field's usual likelihood, which other packages can reproduce
            low, high = np.zeros(len(trials)), np.full(len(trials), np.inf)
        if self.rt_window is not None:
            fastest, slowest = rt_window.check_window(self.rt_window)
            low, high = np.maximum(low, fastest), np.minimum(high, slowest)
        return low, high if self.deadline is None else np.minimum(high, self.deadline)
