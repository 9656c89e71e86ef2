"""One participant's run through a plan, saved row by row in a file that is only ever added to."""

import csv
import io
import os
import secrets
from pathlib import Path
from typing import Any

from toolkit.core.checks import check_choice
from toolkit.core.saving import write_new
from toolkit.course import plans

FORMAT = 1
_SHARED = ("format", "study", "participant", "step")
_COLUMNS = {
    "reasoning": (*_SHARED, "kind", "rule", "key", "response", "correct", "rt"),
    "perception": (
        *_SHARED,
        *("phase", "condition", "task", "block", "trial", "difficulty", "count_left", "count_right"),
        *("stimulus", "response", "correct", "rt", "confidence", "confidence_rt", "feedback"),
    ),
}


def study_name(form: str, manipulation: str) -> str:
    check_choice("form", form, plans.FORMS)
    check_choice("manipulation", manipulation, plans.MANIPULATIONS)
    return f"perception-{form}-{manipulation}"


class Sitting:
    """`study` is "reasoning" or a `study_name`. The participant is known only by a random code."""

    def __init__(self, folder: Path, study: str, code: str | None = None) -> None:
        self.study, self.code = study, code or f"p{secrets.token_hex(5)}"
        kind, *settings = study.split("-")
        self.columns, self.path = _COLUMNS[kind], folder / f"{study}-{self.code}.csv"
        self.steps, self.closing = (
            plans.perception_plan(self.code, *settings) if settings else plans.reasoning_plan(self.code)
        )
        self.pending = [k for k, step in enumerate(self.steps) if "record" in step]
        self.n_answers = len(self.pending)
        saved = {row["step"] for row in self.rows()}
        self.pending = [k for k in self.pending if str(k) not in saved]

    @classmethod
    def latest(cls, folder: Path, study: str) -> "Sitting":
        """The most recent sitting of this study in the folder, finished or not; or a new one."""
        paths = sorted(folder.glob(f"{study}-p{'[0-9a-f]' * 10}.csv"), key=lambda path: path.stat().st_mtime_ns)
        return cls(folder, study, paths[-1].stem.rpartition("-")[2] if paths else None)

    def rows(self) -> list[dict[str, str]]:
        """A line cut short by a crash is no row."""
        text = self.path.read_text(encoding="utf-8-sig") if self.path.exists() else ""
        rows = list(csv.DictReader(io.StringIO(text)))
        if rows and "step" not in rows[0]:
            raise ValueError(f"{self.path} was changed by another program. Move it to another folder and try again.")
        return [row for row in rows if None not in row.values()]

    def begin(self) -> None:
        if not self.path.exists():
            header = ",".join(self.columns) + "\n"
            write_new({self.path: header.encode()}, overwrite=False)

    def _row(self, answer: dict[str, Any]) -> dict[str, Any]:
        step = self.steps[answer["step"]]
        row = {"format": FORMAT, "study": self.study, "participant": self.code, **step["record"]}
        row |= {name: answer.get(name) for name in ("step", "response", "confidence")}
        row |= {name: round(answer[name], 4) for name in ("rt", "confidence_rt") if name in answer}
        if (right := row.get("key") or row.get("stimulus")) is not None:
            row["correct"] = int(answer["response"] == right)
        return row | ({"feedback": row["correct"]} if step.get("mark") else {})

    def save(self, answers: list[dict[str, Any]]) -> None:
        """Append the answers that are not saved yet. The browser repeats them until it hears back."""
        fresh = {answer["step"]: answer for answer in answers if answer["step"] in self.pending}
        self.begin()
        ends_cleanly = self.path.read_bytes().endswith(b"\n")
        with self.path.open("a", encoding="utf-8", newline="") as file:
            file.write("" if ends_cleanly else "\n")
            csv.DictWriter(file, self.columns, extrasaction="ignore", lineterminator="\n").writerows(
                self._row(fresh[k]) for k in sorted(fresh)
            )
            file.flush()
            os.fsync(file.fileno())
        self.pending = [k for k in self.pending if k not in fresh]
