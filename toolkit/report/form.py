"""The questions that stand in for a reader's arguments, for people who write no code."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from toolkit.core.errors import DataError
from toolkit.input.audit import rename_source
from toolkit.input.cleaning import clean_trials
from toolkit.input.scores import UNITS, read_estimates, read_scores
from toolkit.input.trials import STANDARD_NAMES, read_trials
from toolkit.report.document import Report, make_report

_SCORES, _ANY_SCALE, _TRIALS = ["scores"], ["scores", "estimates"], ["trials"]
_ALL = [*_ANY_SCALE, *_TRIALS]
_AUTOMATIC = {"": "as written"}
_TIME_UNITS = {"s": "seconds", "ms": "milliseconds"}
_KINDS = {
    "scores": "Test scores and estimates",
    "estimates": "Scores on another scale (such as IQ)",
    "trials": "Trials",
}
_TRIAL_LABELS = {
    "participant": "Participant (else: the file)",
    "correct": "Right or wrong",
    "stimulus": "Right answer (stimulus)",
    "response": "Answer given",
    "rt": "Response time",
    "confidence": "Confidence rating",
    "confidence_rt": "Time to rate",
    "condition": "Condition",
    "task": "Task",
    "phase": "Phase",
    "difficulty": "Difficulty",
}
# Name, label, the kinds of data it applies to, and what it takes: a column, text, or one of some choices.
_FIELDS: list[tuple[str, str, list[str], Any]] = [
    ("kind", "These files hold", _ALL, _KINDS),
    ("score", "True score", _ANY_SCALE, "column"),
    ("estimate", "Estimated score", _ANY_SCALE, "column"),
    ("n_items", "Items in the test", _SCORES, "text"),
    ("options", "Options per item (0 if open)", _SCORES, "text"),
    ("score_unit", "Scores are in", _SCORES, _AUTOMATIC | {unit: unit for unit in UNITS}),
    ("estimate_unit", "Estimates are in", _SCORES, _AUTOMATIC | {unit: unit for unit in UNITS}),
    ("group", "Group", _SCORES, "column"),
    ("percentile", "Estimated percentile", _ANY_SCALE, "column"),
    *((name, label, _TRIALS, "column") for name, label in _TRIAL_LABELS.items()),
    ("rt_unit", "Response times are in", _TRIALS, _TIME_UNITS),
    ("confidence_rt_unit", "Times to rate are in", _TRIALS, _TIME_UNITS),
    ("confidence_scale", "Rating scale (e.g. 1 to 6)", _TRIALS, "text"),
    ("rt_window", "Keep RTs, in s (e.g. 0.1 to 4)", _TRIALS, "text"),
    ("deadline", "Response deadline, in s", _TRIALS, "text"),
    ("where", "Only rows with (a = x; b = y)", _ALL, "text"),
    ("missing", "Codes for missing (a; b)", _ALL, "text"),
    ("decimal", "Decimal mark", _ALL, _AUTOMATIC | {".": "point", ",": "comma"}),
]
FIELDS = [dict(zip(("name", "label", "kinds", "takes"), field, strict=True)) for field in _FIELDS]
_LABELS = {name: label for name, label, *_ in _FIELDS}


def _numbers(form: dict[str, Any], name: str, count: int) -> Any:
    text = form.pop(name, None)
    if text is None:
        return None
    found = [float(part.replace(",", ".")) for part in re.findall(r"(?<![\d.])-?\d*[.,]?\d+", text)]
    if len(found) != count:
        raise DataError(f"“{_LABELS[name]}” needs {'a number' if count == 1 else 'two numbers'}; it says {text!r}.")
    tidy = tuple(int(number) if number.is_integer() else number for number in found)
    return tidy[0] if count == 1 else tidy


def _arguments(form: dict[str, str]) -> dict[str, Any]:
    kind = form["kind"]
    given: dict[str, Any] = {
        name: form[name].strip() for name, _, kinds, _ in _FIELDS[1:] if kind in kinds and form.get(name, "").strip()
    }
    for name in {"scores": ("score", "estimate", "n_items", "options"), "estimates": ("score", "estimate")}.get(
        kind, ()
    ):
        if name not in given:
            raise DataError(f"Please fill in “{_LABELS[name]}”.")
    if "where" in given:
        pairs = [part.partition("=") for part in given["where"].split(";") if part.strip()]
        if not all(equals for _, equals, _ in pairs):
            raise DataError("Write the rows to keep as column = value, with a semicolon between conditions.")
        given["where"] = {}
        for name, _, value in pairs:
            given["where"].setdefault(name.strip(), []).append(value.strip())
    if "missing" in given:
        given["missing"] = [mark.strip() for mark in given["missing"].split(";")]
    return given | {"sheet": form.get("sheet") or None, "quiet": True}


def report_from_form(paths: list[Path], form: dict[str, str], progress: Callable[[float, str], None]) -> Report:
    """Read and analyse as the filled-in form says. The report's code names the files without their folder."""
    arguments, deadline = _arguments(form), None
    data: Any
    if form["kind"] == "trials":
        scale, window, deadline = (
            _numbers(arguments, *field) for field in (("confidence_scale", 2), ("rt_window", 2), ("deadline", 1))
        )
        data = read_trials(
            paths,
            **arguments,
            confidence_scale=scale,
            ignore=[role for role in STANDARD_NAMES if role not in arguments],
        )
        data = table = clean_trials(data, rt_window=window, quiet=True) if window else data
    elif form["kind"] == "scores":
        n_items, options = _numbers(arguments, "n_items", 1), _numbers(arguments, "options", 1)
        if options and (options < 2 or options % 1):
            raise DataError(f"“{_LABELS['options']}” must be 0, or a whole number from 2 up.")
        data = read_scores(paths, **arguments, n_items=n_items, guess=options and 1 / options)
        table = data.people
    else:
        data = table = read_estimates(paths, **arguments)
    rename_source(table, [str(path) for path in paths], [path.name for path in paths])
    return make_report(data, deadline=deadline, progress=progress)
