"""The report as one HTML file, and its tables and figures as separate files."""

import base64
import io
import platform
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from toolkit.charts.theme import to_png, to_svg
from toolkit.core.checks import as_names
from toolkit.core.errors import DataError
from toolkit.core.progress import track
from toolkit.core.results import Result, is_simulated, labelled, table_html
from toolkit.core.saving import write_export, write_new
from toolkit.core.spreadsheet import csv_bytes
from toolkit.core.types import Columns
from toolkit.input.audit import History, history
from toolkit.input.participants import without_file_names
from toolkit.report.analyses import Analysis, Data, Settings, choose_analyses, describe, is_trials
from toolkit.self_assessment.scores import Scores

_MAX_ROWS = 300
_PACKAGES = ("confidence-lab", "numpy", "scipy", "pandas", "numba", "altair")
_RENAMED = (
    "The participants' ids came from the files' names, or from a column that was not named for this. As they may "
    "name people, this report calls each by the code within the id, or else numbers them in the order read."
)
_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 960px; margin: 2em auto; padding: 0 1em; color: #222 }
h2 { border-bottom: 1px solid #ccc; margin-top: 1.6em } img { max-width: 100% }
.scroll { overflow: auto; max-height: 430px } pre { background: #f5f5f5; padding: 1em; white-space: pre-wrap }
table { border-collapse: collapse; font-size: 13px }
th, td { padding: 2px 9px; border-bottom: 1px solid #e4e4e4; text-align: right }
</style>"""


def _table(table: pd.DataFrame) -> str:
    cut = f"<p>Only {_MAX_ROWS} of {len(table):,} rows are shown. The exported table has them all.</p>"
    return f'<div class="scroll">{table_html(table, _MAX_ROWS)}</div>{cut * (len(table) > _MAX_ROWS)}'


def _paragraphs(texts: list[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts)


def _warnings(result: Result) -> list[str]:
    """Rows that are not "ok", counted by reason."""
    counts = result.table["status"].value_counts().drop("ok", errors="ignore") if "status" in result.table else {}
    return [f"{result.title}: {n:,} of {len(result.table):,} rows say “{reason}”." for reason, n in counts.items()]


@dataclass(repr=False)
class Report:
    """`results` maps each analysis to its result, or to the reason why it could not run."""

    title: str
    data: Data
    history: History
    summary: pd.DataFrame
    analyses: list[Analysis]
    results: dict[str, Result | str]
    specs: dict[str, dict[str, Any]]
    renamed: bool  # whether participants have other ids here than in `data`

    @property
    def code(self) -> str:
        """The lines that reproduce every result, once the paths and any unrecorded steps are filled in."""
        printed = [f"print({analysis.code})" for analysis in self.analyses if analysis.function in self.specs]
        return "\n".join(["import toolkit as tk", "", *self.history.code, *printed])

    @property
    def _cannot_reproduce(self) -> str:
        return f"The code in this report cannot reproduce its results: {self.history.gap}."

    def _code_section(self) -> str:
        if self.history.gap:
            return f"<h2>Code, with gaps</h2>{_paragraphs([self._cannot_reproduce])}<pre>{escape(self.code)}</pre>"
        return f"<h2>Code that reproduces this</h2><pre>{escape(self.code)}</pre>"

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"data_summary": self.summary, "exclusions": self.history.steps}
        for name, result in self.results.items():
            if isinstance(result, Result):
                tables[name] = result.table
                tables |= {
                    f"{name}_{part}": getattr(result, part)
                    for part in ("estimates", "calibration", "by_participant")
                    if getattr(result, part, None) is not None
                }
        return tables

    @cached_property
    def figures(self) -> dict[str, str]:
        """Each analysis's figure as SVG."""
        return {name: to_svg(spec) for name, spec in self.specs.items()}

    @property
    def warnings(self) -> list[str]:
        found: list[str] = []
        for name, result in self.results.items():
            found += (
                [f"{name} could not run: {result}"]
                if isinstance(result, str)
                else [*_warnings(result), *getattr(result, "cautions", [])]
            )
        return [*found, self._cannot_reproduce] if self.history.edited else found

    def _section(self, name: str, result: Result) -> str:
        # As an image, a figure cannot run or load anything, whatever its labels say.
        source = base64.b64encode(self.figures[name].encode()).decode()
        figure = f'<img alt="{escape(result.title)}" src="data:image/svg+xml;base64,{source}">'
        intervals = self.tables.get(f"{name}_estimates")
        extra = "" if intervals is None else f"<h3>Estimates with 95% intervals</h3>{_table(intervals)}"
        return f"<h2>{escape(result.title)}</h2>{_paragraphs(result.notes)}{figure}{_table(result.table)}{extra}"

    @cached_property
    def body(self) -> str:
        left_out = self.tables["exclusions"]
        methods = " ".join(analysis.method for analysis in self.analyses if analysis.function in self.specs)
        versions = ", ".join(
            [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in _PACKAGES)]
        )
        parts = [
            f"<h1>{escape(self.title)}</h1><h2>Data</h2>{_table(self.tables['data_summary'])}",
            _paragraphs([_RENAMED] if self.renamed else []),
            f"<h2>Exclusions</h2>{_table(left_out) if len(left_out) else _paragraphs([self.history.note])}",
            f"<h2>Warnings</h2>{_paragraphs(self.warnings or ['None.'])}",
            *(self._section(name, result) for name, result in self.results.items() if isinstance(result, Result)),
            f"<h2>Methods</h2>{_paragraphs([methods, versions])}",
            self._code_section(),
        ]
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    @property
    def html(self) -> str:
        return f"{_HEAD}<title>{escape(self.title)}</title><body>{self.body}</body></html>"

    def files(self) -> dict[str, bytes]:
        """The page, every table as CSV, and every figure as SVG and PNG."""
        files = {
            "report.html": self.html.encode(),
            **{f"{name}.csv": csv_bytes(table) for name, table in self.tables.items()},
        }
        for name, spec in self.specs.items():
            files |= {f"{name}.svg": self.figures[name].encode(), f"{name}.png": to_png(spec)}
        return files

    def zipped(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in self.files().items():
                archive.writestr(name, content)
        return packed.getvalue()

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write the page, which opens with no network."""
        write_new({Path(path): self.html.encode()}, overwrite)

    def export(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write all of `files` into a folder. `overwrite` replaces an earlier export whole, and keeps other files."""
        write_export(Path(folder), self.files(), overwrite)

    def __repr__(self) -> str:
        return "\n".join([f"{self.title}: {', '.join(self.results)}", *self.warnings])


def make_report(
    data: Data,
    *,
    by: Columns = None,
    deadline: float | None = None,
    right_against_wrong: bool = False,
    anchors: Mapping[float, float] | None = None,
    high_is_sure: bool | None = None,
    reliability: float | None = None,
    title: str = "Confidence Lab report",
    progress: Callable[[float, str], None] | None = None,
) -> Report:
    """Run every analysis that suits what `read_scores`, `read_estimates` or `read_trials` returned.

    Trials are fitted separately for each participant, phase, condition and task, or as `by` says.
    `right_against_wrong` fits the DDM to a task with more than two options, with all wrong answers at one bound.
    `anchors` and `high_is_sure` tell `metacognition` what the ratings mean, and `reliability` goes to `noise_null`.
    `progress` is called with the share done and the next step's name.
    """
    by = None if by is None else as_names(by)
    if by and "source_file" in by:
        raise DataError("A report names no file. Use by='participant', or copy 'source_file' to a column of your own.")
    analyses = choose_analyses(data, Settings(by, deadline, right_against_wrong, anchors, high_is_sure, reliability))
    shown, renamed = without_file_names(data) if is_trials(data) else (data, False)
    results, specs = {}, {}
    for k, analysis in enumerate(track(analyses, len(analyses), "Analysing")):
        if progress:
            progress(k / len(analyses), analysis.function)
        results[analysis.function] = result = analysis.run(shown)
        if isinstance(result, Result):
            specs[analysis.function] = result.plot().to_dict(validate=False)
    simulated = data.simulated if isinstance(data, Scores) else is_simulated(data)
    return Report(labelled(title, simulated), data, history(data), describe(data), analyses, results, specs, renamed)
