"""Charts of what many simulated studies found."""

import numpy as np
import pandas as pd

from toolkit.charts.basic import bin_counts, binned, diagonal, lines, rule, scatter
from toolkit.charts.channels import Chart, Data, category, number, title_of
from toolkit.charts.library import alt
from toolkit.charts.theme import INK


def recovery(runs: pd.DataFrame) -> Chart:
    """Estimates against true values; or, where there is one true value, their histogram around it."""
    panels = []
    for name, rows in runs.dropna(subset="estimate").groupby("parameter", sort=False):
        true, estimate = rows["true"], rows["estimate"]
        if true.nunique() == 1:
            bins = bin_counts(estimate, np.histogram_bin_edges(estimate, 25), len(rows))
            panel = binned(bins, "Estimate") + rule(true.iloc[0], "x", color=INK)
        else:
            shown = rows[["true", "estimate"]].iloc[:: len(rows) // 600 + 1]
            dots = scatter(shown, "true", "estimate", mark={"size": 10, "opacity": 0.5}, y_title="Estimate")
            panel = dots + diagonal(true.min(), true.max(), "true", "estimate", y_title="Estimate")
        panels.append(
            panel.properties(width=180, height=160, title=alt.Title(title_of(str(name)), fontWeight="normal"))
        )
    return alt.concat(*panels, columns=3)


def confusion(shares: pd.DataFrame) -> Chart:
    tidy = shares.stack().rename("share").reset_index()
    base = alt.Chart(tidy).encode(category(alt.X, "chosen", "Chosen"), category(alt.Y, "true", "True"))
    tiles = base.mark_rect().encode(
        alt.Color("share:Q", scale={"domain": [0, 1], "range": ["#f7f7f7", "#56B4E9"]}, legend=None)
    )
    return (tiles + base.mark_text(color=INK).encode(text=alt.Text("share:Q", format=".0%"))).properties(
        width=330, height=160
    )


def power_curve(table: Data) -> Chart:
    """Power by sample size, with the error of simulation as a band and 80% dashed."""
    x = number(alt.X, "size", type="log", nice=False)
    band = alt.Chart(table).mark_area(opacity=0.2).encode(x, number(alt.Y, "low", "Power", (0, 1)), y2="high:Q")
    return band + lines(table, "size", "power", mark={"point": True}).encode(x) + rule(0.8)
