"""A DataFrame of tests that shows its notes."""

import io
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from toolkit import charts
from toolkit.core.results import Result, labelled, marked
from toolkit.core.saving import write_new


class AnovaTable(pd.DataFrame):
    """Indexed by term. `attrs` holds its title and notes; anything derived from it is a plain DataFrame."""

    def _result(self) -> Result:
        table = pd.DataFrame(self)
        statistic = "chi2" if "chi2" in table else "F"
        return Result(
            title=self.attrs["title"],
            table=table,
            notes=self.attrs["notes"],
            draw=lambda: charts.bars(table.reset_index(), "term", statistic),
        )

    def __repr__(self) -> str:
        return repr(self._result())

    def _repr_html_(self) -> str:
        return self._result().to_html()

    def plot(self) -> Any:
        return self._result().plot()

    def to_csv(self, path_or_buf: Any = None, *, overwrite: bool = False, **options: Any) -> str | None:
        """Save the table as any result does, replacing no file without `overwrite`. It also takes pandas's options."""
        appends = options.get("mode", "w").startswith("a")
        if appends or not isinstance(path_or_buf, str | PathLike):
            return super().to_csv(path_or_buf, **options)
        if options:
            formatted = io.BytesIO()
            super().to_csv(formatted, **options)
            write_new({Path(path_or_buf): formatted.getvalue()}, overwrite)
        else:
            self._result().to_csv(path_or_buf, overwrite=overwrite)
        return None


def anova_table(table: pd.DataFrame, title: str, notes: list[str], simulated: bool, **details: Any) -> AnovaTable:
    tests = AnovaTable(marked(table, simulated))
    tests.attrs = {"title": labelled(title, simulated), "notes": notes, **details}
    return tests
