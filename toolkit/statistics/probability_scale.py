"""What a rating means as a chance of being right. The numbers alone cannot say: 0 may be "wrong" or "a guess"."""

from collections.abc import Mapping
from typing import NamedTuple

from toolkit.core.checks import check_range
from toolkit.core.errors import DataError
from toolkit.core.types import Array

_ROUNDING = 1e-9

UNKNOWN_MEANING = (
    "Overconfidence and the Brier score need the scale's meaning. Give each end's chance of being right: "
    "anchors={0: 0.5, 1: 1} if 0 means a guess between two options, or certainty=1 if ratings are probabilities."
)


class ProbabilityScale(NamedTuple):
    """The straight line through two ratings and their chances."""

    ratings: tuple[float, float]
    chances: tuple[float, float]

    @property
    def slope(self) -> float:
        return (self.chances[1] - self.chances[0]) / (self.ratings[1] - self.ratings[0])

    @property
    def description(self) -> str:
        return " and ".join(f"{rating:g} as {chance:.0%}" for rating, chance in zip(*self, strict=True))

    def chance(self, rating: Array) -> Array:
        low, high = self.ratings
        stray = (rating < low - _ROUNDING) | (rating > high + _ROUNDING)
        if stray.any():
            raise DataError(
                f"The scale was stated to run from {low:g} to {high:g}, but column 'confidence' holds "
                f"{rating[stray][0]:g}. Give the scale's two ends in anchors, or leave out such ratings."
            )
        return self.chances[0] + self.slope * (rating - low)


def stated_scale(anchors: Mapping[float, float] | None, certainty: float | bool | None) -> ProbabilityScale | None:
    if certainty is not None and certainty is not False:
        if anchors is not None:
            raise ValueError("Give anchors or certainty, not both.")
        anchors = {0: 0, check_range("certainty", certainty, 0, open_low=True): 1}
    if anchors is None:
        return None
    if not isinstance(anchors, Mapping) or len(anchors) != 2 or len(set(anchors.values())) != 2:
        raise ValueError(
            f"anchors must be the scale's two ends with different chances, such as {{1: 0.5, 6: 1}}; got {anchors!r}."
        )
    low, high = sorted(check_range("Each rating in anchors", rating) for rating in anchors)
    at_low, at_high = (check_range("Each chance in anchors", anchors[end], 0, 1) for end in (low, high))
    return ProbabilityScale((low, high), (at_low, at_high))
