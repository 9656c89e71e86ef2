"""A class's result files as one set of scores and one table of trials."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from toolkit.confidence import protocol
from toolkit.core.drawing import Drawing
from toolkit.core.errors import DataError
from toolkit.core.results import Result
from toolkit.course.reasoning_items import N_ITEMS, N_OPTIONS
from toolkit.course.sittings import FORMAT
from toolkit.input import tables, values
from toolkit.input.audit import Audit
from toolkit.input.selection import Selection
from toolkit.input.trials import read_trials
from toolkit.self_assessment.scores import Scores

_NUMBERS = (
    "step",
    "block",
    "trial",
    "count_left",
    "count_right",
    "correct",
    "rt",
    "confidence",
    "confidence_rt",
    "feedback",
)
_ESTIMATES = ("estimate_before", "estimate", "percentile")


@dataclass(kw_only=True, repr=False, eq=False)
class ClassResults(Result):
    """`table` says what became of each file. `scores` and `trials` are None if nobody did that study."""

    scores: Scores | None
    trials: pd.DataFrame | None


def _read_file(path: Path) -> pd.DataFrame:
    [table] = tables.read_tables(path, Selection(), Audit())
    if any(table.find(name) is None for name in ("format", "study", "participant", "step", "response")):
        raise DataError("not a Confidence Lab result file")
    names = [tables.key(name) for name in table.header if name.strip()]
    columns = {name: table.column(name)._replace(decimal=None) for name in names}
    if (values.numbers(columns["format"]) > FORMAT).any():
        raise DataError("written by a newer release: upgrade Confidence Lab")
    rows = pd.DataFrame(
        {name: values.numbers(c) if name in _NUMBERS else values.labels(c) for name, c in columns.items()}
    )
    return rows.dropna(subset=["step", "response", "rt"])


def _scores(rows: pd.DataFrame) -> tuple[Scores | None, int]:
    """Everyone who reached the second estimate, and how many did not."""
    items = rows[rows["kind"] == "item"].groupby("participant")["correct"].agg(["sum", "size"])
    estimates = rows[rows["kind"] != "item"].pivot(index="participant", columns="kind", values="response")
    people = estimates.reindex(columns=_ESTIMATES).astype(float).rename_axis(columns=None)
    people.insert(0, "score", items["sum"].where(items["size"] == N_ITEMS))
    people = people.dropna(subset=["score", "estimate"]).reset_index()
    scores = Scores.from_people(people, n_items=N_ITEMS, guess=1 / N_OPTIONS) if len(people) else None
    return scores, rows["participant"].nunique() - len(people)


def _trials(rows: pd.DataFrame) -> pd.DataFrame:
    trials = read_trials(
        rows.sort_values(["participant", "step"]), keep="study", feedback="feedback", rt_unit="s", quiet=True
    )
    conditions = dict.fromkeys(("negative", "hard", "average", "positive", "easy"))
    for name, order in {"phase": protocol.PHASES, "condition": conditions, "difficulty": protocol.DIFFICULTIES}.items():
        trials[name] = pd.Categorical(trials[name], list(order)).remove_unused_categories()
    return trials


def pool_results(folder: str | PathLike[str]) -> ClassResults:
    """Pool every result file under `folder` (or that one file), whatever the files are called.

    An answer that occurs in several files counts once. A file that cannot be read costs only itself.
    """
    root = Path(folder).expanduser()
    paths = [root] if root.is_file() else sorted(p for p in root.rglob("*") if p.suffix.lower() in (".csv", ".xlsx"))
    listed, parts, seen = [], [], set()
    for path in paths:
        try:
            rows = _read_file(path)
        except DataError as error:
            listed.append((path.name, 0, f"skipped: {error}"))
            continue
        answers = list(zip(rows["participant"], rows["step"], strict=True))
        fresh = rows[[answer not in seen and not seen.add(answer) for answer in answers]] if answers else rows  # type: ignore[func-returns-value]
        repeats = len(rows) - len(fresh)
        listed.append(
            (
                path.name,
                len(fresh),
                f"{repeats} answers were in another file" if repeats else "ok" if answers else "no answers",
            )
        )
        parts += [fresh] * bool(len(fresh))
    if not parts:
        reasons = "".join(f" {name}: {status}." for name, _, status in listed[:5])
        raise DataError(f"{root} holds no results from the class experiments.{reasons}")
    reasoning, perception = ([part for part in parts if ("kind" in part) == is_test] for is_test in (True, False))
    scores, unfinished = _scores(pd.concat(reasoning)) if reasoning else (None, 0)
    trials = _trials(pd.concat(perception, ignore_index=True)) if perception else None
    notes = [
        f"Reasoning test: {scores.n_people if scores else 0} finished, {unfinished} unfinished and left out."
    ] * bool(reasoning)
    if trials is not None:
        counts = trials.groupby("study")["participant"].nunique()
        notes.append(
            f"Participants in the perception tasks: {', '.join(f'{n} in {study}' for study, n in counts.items())}."
        )
    table = pd.DataFrame(listed, columns=["file", "answers", "status"])
    return ClassResults(
        title="Pooled results",
        table=table,
        notes=notes,
        draw=Drawing("bars", table, "file", "answers"),
        scores=scores,
        trials=trials,
    )
