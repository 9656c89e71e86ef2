"""Take part in the two papers' experiments. The browser draws and times; the kernel only saves."""

import base64
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import traitlets

from toolkit import charts, datasets
from toolkit.charts.theme import RED, to_svg
from toolkit.core.errors import DataError
from toolkit.course.pooling import pool_results
from toolkit.course.sittings import Sitting, study_name
from toolkit.self_assessment.scores import Scores
from widgets.base import LabWidget, script

FOLDER = "my-results"


class _Experiment(LabWidget):
    """Running the cell again carries on with the latest sitting in the folder."""

    _esm = script("stimuli.js", "steps.js", "experiment.js")
    stages: tuple[str, ...] = ()

    plan = traitlets.Dict().tag(sync=True)
    progress = traitlets.Dict().tag(sync=True)

    def __init__(self, folder: str | PathLike[str], study: str) -> None:
        super().__init__()
        self._open(Sitting.latest(Path(folder).expanduser().resolve(), study))

    @property
    def path(self) -> Path:
        """The CSV file of this sitting."""
        return self.sitting.path

    def outcome(self) -> tuple[str, Any]:
        """A sentence and a chart for someone who has finished."""
        raise NotImplementedError

    def _open(self, sitting: Sitting) -> None:
        self.sitting = sitting
        steps = [{name: value for name, value in step.items() if name != "record"} for step in sitting.steps]
        with self.hold_sync():
            self.plan = {"code": sitting.code, "steps": steps, "closing": sitting.closing, "answers": sitting.n_answers}
            self._report()

    def _report(self, problem: str = "") -> None:
        where = f"{self.path.parent.name}/{self.path.name}"
        progress: dict[str, Any] = {"pending": self.sitting.pending, "file": where, "problem": problem}
        if not self.sitting.pending:
            progress["sentence"], chart = self.outcome()
            progress["picture"] = (
                "data:image/svg+xml;base64," + base64.b64encode(to_svg(chart.to_dict()).encode()).decode()
            )
        self.progress = progress

    def receive(self, message: dict[str, Any], buffers: list[Any]) -> None:
        try:
            if message["action"] == "save" and message["code"] == self.sitting.code:
                self.sitting.save(message["answers"])
                self._report()
            elif message["action"] == "again":
                self._open(Sitting(self.path.parent, self.sitting.study))
            elif message["action"] == "download":
                self.send({"download": self.path.name}, [self.path.read_bytes()])
        except (OSError, DataError) as error:
            self.progress = {**self.progress, "problem": f"Your answers are kept in this browser, but: {error}"}

    def _saved(self, part: str) -> Any:
        return getattr(pool_results(self.path), part) if len(self.sitting.pending) < self.sitting.n_answers else None

    def still_spec(self) -> dict[str, Any]:
        names = [stage.partition("\n")[0] for stage in self.stages]
        chart = charts.diagram([self.stages], list(pairwise(names)))
        return chart.properties(title="Run this cell to take part").to_dict()


class ReasoningTest(_Experiment):
    """Jansen et al.'s study: estimate, answer 20 questions, estimate again, and see yourself on their curve."""

    stages = (
        "Estimate\nyour score",
        "Answer\n20 questions",
        "Judge again:\nscore and percentile",
        "See yourself\non the real curve",
    )

    def __init__(self, folder: str | PathLike[str] = FOLDER) -> None:
        super().__init__(folder, "reasoning")

    @property
    def scores(self) -> Scores | None:
        """Your score and estimates, once you have finished."""
        return self._saved("scores")

    def outcome(self) -> tuple[str, Any]:
        you, study = self._saved("scores").people.iloc[0], datasets.jansen("logic")
        rank = 100 * study.table["n"][study.table["score"] < you["score"]].sum() / study.n_people
        sentence = (
            f"You scored {you['score']:.0f}. You expected {you['estimate_before']:.0f} "
            f"before the test and {you['estimate']:.0f} after it, "
            f"and thought that {you['percentile']:.0f} in 100 would score lower. In "
            f"Jansen et al.'s logic study {rank:.0f} in 100 did, "
            "but their questions were different, so take the comparison lightly."
        )
        place = pd.DataFrame({"score": [you["score"]], "estimate": [you["estimate"]]})
        dot = charts.scatter(place, "score", "estimate", mark={"color": RED, "size": 260, "opacity": 1, "clip": False})
        return sentence, (study.plot() + dot).properties(title="You (red) among the logic study's 3,543 people")


class PerceptionTasks(_Experiment):
    """Van Marcke et al.'s three tasks.

    `form` is "short" (about five minutes) or "full" (1,008 trials). `manipulation` is "feedback", as in
    Experiment 1, or "difficulty", as in Experiment 2.
    """

    stages = (
        "Fixation cross\n500 ms",
        "Dots or letters\n200 ms",
        "Choose\nwith C or N",
        "Rate confidence\non six points",
    )

    def __init__(
        self, form: str = "short", manipulation: str = "feedback", folder: str | PathLike[str] = FOLDER
    ) -> None:
        super().__init__(folder, study_name(form, manipulation))

    @property
    def trials(self) -> pd.DataFrame | None:
        """The trials that you have finished, or None before the first."""
        return self._saved("trials")

    def outcome(self) -> tuple[str, Any]:
        test = self._saved("trials").query("phase == 'test'")
        tasks = test.groupby("condition", observed=True)["task"].first()
        sentence = f"Your conditions were {'; '.join(f'{name} in {task}' for name, task in tasks.items())}. "
        sentence += f"You got {test['correct'].mean():.0%} of the test trials right."
        return sentence, charts.means(test, "condition", "confidence", y_title="Your mean rating", y_range=(1, 6))
