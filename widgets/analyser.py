"""From uploaded files to a report, with no code."""

import re
import tempfile
from pathlib import Path
from typing import Any

import traitlets

from toolkit import charts
from toolkit.core.errors import DataError
from toolkit.input.files import MAX_BYTES, MAX_FILES, check_size
from toolkit.input.suggestions import preview
from toolkit.report.document import Report
from toolkit.report.form import FIELDS, report_from_form
from widgets.base import LabWidget, script


class DataAnalyser(LabWidget):
    """Upload files, confirm their columns and units, and download a report. Afterwards it is in `report`.

    Uploads go to a temporary folder where the kernel runs, which is removed with the widget.
    """

    _esm = script("analyser.js")

    setup = traitlets.Dict({"fields": FIELDS, "maxBytes": MAX_BYTES, "maxFiles": MAX_FILES}).tag(sync=True)
    upload = traitlets.Dict().tag(sync=True)
    status = traitlets.Dict().tag(sync=True)
    results = traitlets.Unicode().tag(sync=True)

    def __init__(self) -> None:
        self.report: Report | None = None
        self.serial = 0
        super().__init__()
        self._clear({}, [])

    def _say(self, message: str = "", done: float | None = None) -> None:
        self.serial += 1
        self.status = {"serial": self.serial, "message": message, "done": done}

    def _clear(self, message: dict[str, Any], buffers: list[Any]) -> None:
        self.folder, self.size = tempfile.TemporaryDirectory(prefix="confidence-lab-"), 0
        self.paths: dict[int, Path] = {}
        self.upload, self.results, self.report = {}, "", None

    def _chunk(self, message: dict[str, Any], buffers: list[Any]) -> None:
        """Files come in pieces, because Jupyter's server drops any message over 10 MB."""
        self.size += len(buffers[0])
        check_size(self.size, "The upload")
        name = re.sub(r"[/\\:]", "_", message["name"])
        path = self.paths.setdefault(message["file"], Path(self.folder.name, str(int(message["file"])), name))
        path.parent.mkdir(exist_ok=True)
        with path.open("ab") as file:
            file.write(buffers[0])

    def _preview(self, message: dict[str, Any], buffers: list[Any]) -> None:
        self.upload = {"files": [path.name for path in self.paths.values()], "sheet": message.get("sheet", "")}
        self.upload = self.upload | preview(self.paths[0], message.get("sheet") or None)._asdict()

    def _run(self, message: dict[str, Any], buffers: list[Any]) -> None:
        self.results, self.report = "", None
        self._say("Reading…", 0.05)
        report = report_from_form(
            list(self.paths.values()),
            message["form"],
            lambda done, name: self._say(f"Running {name}…", 0.2 + 0.7 * done),
        )
        self._say("Drawing…", 0.9)
        self.results, self.report = report.body, report

    def _download(self, message: dict[str, Any], buffers: list[Any]) -> None:
        if self.report:
            content = self.report.zipped() if message["what"] == "zip" else self.report.html.encode()
            self.send({"download": f"report.{message['what']}"}, [content])

    def receive(self, message: dict[str, Any], buffers: list[Any]) -> None:
        actions = {
            "clear": self._clear,
            "chunk": self._chunk,
            "preview": self._preview,
            "run": self._run,
            "download": self._download,
        }
        try:
            actions[message["action"]](message, buffers)
        except (DataError, ValueError) as error:
            self._say(str(error))
        except Exception as error:  # whatever happens, the person at the page needs a sentence and a way on
            self._say(f"These data could not be analysed ({type(error).__name__}: {error}). Check the columns chosen.")
        else:
            self._say()

    def still_spec(self) -> dict[str, Any]:
        stages = ["Upload\nyour files", "Confirm\ncolumns and units", "Analyse", "Download\nthe report"]
        arrows = [("Upload", "Confirm"), ("Confirm", "Analyse"), ("Analyse", "Download")]
        return charts.diagram([stages], arrows).properties(title="Run this cell to analyse your own files").to_dict()
