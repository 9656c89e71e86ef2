"""From a folder of submitted notebooks to a table of marks."""

import ast
import json
import os
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd

from toolkit.core.parallel import run_jobs

_MAX_BYTES = 50_000_000
_CELL_TIMEOUTS = 4  # a whole submission gets this many times a cell's limit, and time to start


def _about(cell: Any) -> dict[str, Any]:
    return cell.get("metadata", {}).get("nbgrader", {})


def _is_test(cell: Any) -> bool:
    return bool(_about(cell).get("grade")) and not _about(cell).get("solution")


def _cells_to_run(source: Any, submitted: Any, student: str) -> list[tuple[str | None, str]]:
    """The source's cells in the source's order, with the student's answers and their own added cells.

    Tests always come from the source, and always see the id under which the work was handed in.
    """
    known = {_about(cell).get("grade_id") for cell in source.cells} - {None}
    own: dict[str | None, list[str]] = {None: []}
    current = None
    for cell in submitted.cells:
        name = _about(cell).get("grade_id")
        if name in known and name not in own:
            own[current := name] = [cell.source]
        elif cell.cell_type == "code" and not re.match(r"\s*STUDENT_ID\s*=", cell.source):
            own[current].append(cell.source)
    identify = (None, f"STUDENT_ID = {student!r}")
    cells: list[tuple[str | None, str]] = [identify, *((None, code) for code in own[None])]
    for cell in source.cells:
        name = _about(cell).get("grade_id")
        answer, *added = own.get(name, [""]) if name else [""]
        if name and cell.cell_type == "code":
            cells += [(None, answer)] if _about(cell).get("solution") else [identify, (name, cell.source)]
        cells += [(None, code) for code in added]
    return cells


def _execute(cells: list[tuple[str | None, str]], seconds: float) -> tuple[set[str], list[str]]:
    """The cells that passed, and anything that cut the run short."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        job, record, working = Path(folder, "cells.json"), Path(folder, "outcomes.txt"), Path(folder, "work")
        job.write_text(json.dumps(cells), encoding="utf-8")
        record.touch()
        working.mkdir()
        command = [sys.executable, "-m", "toolkit.course.run_cells", str(job), str(record), str(seconds)]
        silent: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        try:
            environment = os.environ | {"CONFIDENCE_LAB_QUIET": "1", "NUMBA_NUM_THREADS": "1"}
            subprocess.run(
                command, cwd=working, env=environment, timeout=_CELL_TIMEOUTS * seconds + 10, check=False, **silent
            )
        except subprocess.TimeoutExpired:
            pass  # the record shows how far it got
        outcomes = [json.loads(line) for line in record.read_text(encoding="utf-8").splitlines()]
    notes = ["a cell timed out"] * any(status == "timed out" for _, status in outcomes)
    notes += ["hung or crashed before the end"] * (len(outcomes) < len(cells))
    return {name for name, status in outcomes if status == "ok"}, notes


def _typed_id(submitted: Any) -> str | None:
    for cell in submitted.cells:
        if found := re.match(r"""\s*STUDENT_ID\s*=\s*("[^"\\\n]*"|'[^'\\\n]*'|[1-9]\d*)""", cell.source):
            return str(ast.literal_eval(found[1])).strip()
    return None


def _grade_one(source: Any, seconds: float, submission: tuple[str, Path]) -> dict[str, Any]:
    student, path = submission
    passed, notes, answers = set[str](), [], {}
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError(f"over {_MAX_BYTES // 10**6} MB")
        submitted = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        cells, typed = _cells_to_run(source, submitted, student), _typed_id(submitted)
        answers = {_about(cell).get("grade_id"): cell.source for cell in reversed(submitted.cells)}
    except Exception as error:  # a damaged file fails in many ways, and must cost only its own mark
        notes.append(f"not a readable notebook ({type(error).__name__})")
    else:
        passed, notes = _execute(cells, seconds)
        if typed is not None and typed.casefold() != student.strip().casefold():
            notes.append(f"the notebook's STUDENT_ID is {typed!r}, so its data were not this student's")
        if not answers.keys() & {_about(cell)["grade_id"] for cell in source.cells if _about(cell).get("solution")}:
            notes.append("none of this assignment's answer cells")
    tests = {_about(cell)["grade_id"]: _about(cell)["points"] for cell in source.cells if _is_test(cell)}
    marks = {name: points * (name in passed) for name, points in tests.items()}
    written = [_about(cell) for cell in source.cells if _about(cell).get("grade") and not _is_test(cell)]
    return {
        "student": student,
        "points": sum(marks.values()),
        "out_of": sum(tests.values()),
        "percent": round(100 * sum(marks.values()) / sum(tests.values()), 1),
        "status": "; ".join(notes) or "ok",
        **marks,
        **{
            f"{about['grade_id']} (mark by rubric, out of {about['points']})": answers.get(about["grade_id"], "")
            for about in written
        },
        "file": path.name,
    }


def find_submissions(folder: Path, assignment: str) -> list[tuple[str, Path]]:
    """ID.ipynb, or a folder called ID with the notebook anywhere inside. Anything else gets a row that says so."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder.")
    found = []
    for path in sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__"))):
        if path.is_file():
            found.append((path.stem, path))
            continue
        notebooks = [p for p in sorted(path.rglob("*.ipynb")) if ".ipynb_checkpoints" not in p.parts]
        found += [
            (path.name, notebook) for notebook in [p for p in notebooks if p.stem == assignment] or notebooks or [path]
        ]
    if not found:
        raise ValueError(f"{folder} holds no submissions.")
    return found


def grade(source: Path, folder: Path, seconds: float = 60) -> pd.DataFrame:
    """A row per submission. `points` covers the tests; written answers are copied in, to be marked by a person."""
    mark = partial(_grade_one, nbformat.read(source, as_version=4), seconds)
    return pd.DataFrame(run_jobs(mark, find_submissions(folder, source.stem), "Grading"))
