"""Boxes and arrows, for a model's structure or an experiment's design."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from toolkit.charts.channels import Chart
from toolkit.charts.library import alt
from toolkit.charts.theme import INK

_BOX = np.array([150, 58])
_PITCH = np.array([185, 96])


def diagram(rows: Sequence[Sequence[str]], arrows: Sequence[tuple[str, str]]) -> Chart:
    """Boxes laid out in `rows`, with "" for a gap. An arrow names two boxes by how their text begins."""
    centres = {text: _PITCH * (x, y) + _BOX / 2 for y, row in enumerate(rows) for x, text in enumerate(row) if text}
    links = []
    for ends in arrows:
        start, end = (next(centre for text, centre in centres.items() if text.startswith(name)) for name in ends)
        step = end - start
        inset = step / np.max(np.abs(step) / (_BOX / 2 + 6))
        links.append((*(start + inset), *(end - inset), np.degrees(np.arctan2(step[0], -step[1])) % 360))
    boxes = pd.DataFrame(
        [(text, *c, *(c - _BOX / 2), *(c + _BOX / 2)) for text, c in centres.items()],
        columns=["text", "x", "y", "left", "top", "right", "bottom"],
    )
    lines = alt.Chart(pd.DataFrame(links, columns=["x", "y", "x2", "y2", "angle"]))

    def at(x: str, y: str) -> tuple[alt.X, alt.Y]:
        return alt.X(f"{x}:Q", scale=None, axis=None), alt.Y(f"{y}:Q", scale=None, axis=None)

    return alt.layer(
        alt.Chart(boxes)
        .mark_rect(fill="#e8f2f8", stroke=INK, strokeWidth=0.6, cornerRadius=6)
        .encode(*at("left", "top"), x2="right", y2="bottom"),
        alt.Chart(boxes)
        .transform_calculate(words="split(datum.text, '\\n')")
        .mark_text(color=INK, fontSize=12, lineHeight=15, dy=alt.expr("-7.5 * (length(datum.words) - 1)"))
        .encode(*at("x", "y"), text="words:N"),
        lines.mark_rule(color=INK).encode(*at("x", "y"), x2="x2", y2="y2"),
        lines.mark_point(shape="triangle", filled=True, color=INK, opacity=1, size=60).encode(
            *at("x2", "y2"), angle=alt.Angle("angle:Q", scale=None)
        ),
    ).properties(width=int(boxes["right"].max()), height=int(boxes["bottom"].max()))
