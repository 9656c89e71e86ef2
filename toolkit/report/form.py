"""The questions that stand in for a reader's arguments, for people who write no code."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from toolkit.core.errors import DataError
from toolkit.input.answer_key import EXAMPLE
from toolkit.input.cleaning import clean_trials
from toolkit.input.participants import SHARED_IDS
from toolkit.input.scores import UNITS, read_estimates, read_scores
from toolkit.input.trials import read_trials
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
    "stimulus": "Right answer, or stimulus",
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
    ("reliability", "Test's reliability, if known (0 to 1)", _ANY_SCALE, "text"),
    *((name, label, _TRIALS, "column") for name, label in _TRIAL_LABELS.items()),
    ("answer_key", "Answer key (left = 1 to 3; right = 5, 6, 7)", _TRIALS, "text"),
    ("responses", "Only these responses (such as f; j)", _TRIALS, "text"),
    ("shared_ids", "Shared ids in several files", _TRIALS, {"": "(not said)"} | {kind: kind for kind in SHARED_IDS}),
    ("rt_unit", "Response times are in", _TRIALS, _TIME_UNITS),
    ("confidence_rt_unit", "Times to rate are in", _TRIALS, _TIME_UNITS),
    ("confidence_scale", "Rating scale (e.g. 1 to 6)", _TRIALS, "text"),
    ("high_is_sure", "Ratings that mean sure are", _TRIALS, {"": "(not said)", "high": "high", "low": "low"}),
    ("anchors", "Scale's ends as % right (e.g. 50 to 100)", _TRIALS, "text"),
    ("rt_window", "Keep RTs, in s (e.g. 0.1 to 4)", _TRIALS, "text"),
    ("deadline", "Response deadline, in s", _TRIALS, "text"),
    ("right_against_wrong", "With more than two options", _TRIALS, {"": "no DDM", "yes": "right against wrong"}),
    ("where", "Only rows with (a = x; b = y)", _ALL, "text"),
    ("missing", "Codes for missing (a; b)", _ALL, "text"),
    ("decimal", "Decimal mark", _ALL, _AUTOMATIC | {".": "point", ",": "comma"}),
]
FIELDS = [dict(zip(("name", "label", "kinds", "takes"), field, strict=True)) for field in _FIELDS]
_LABELS = {name: label for name, label, *_ in _FIELDS}
_REMEDIES = {
    re.escape(f"as in {EXAMPLE}"): "under “Answer key”, as in left = 1, 2, 3; right = > 4",
    r"in responses=\[\.\.\.\]": "under “Only these responses”",
    r"with shared_ids='same person' or shared_ids='different people'": f"under “{_LABELS['shared_ids']}”",
    r"with condition= or phase=": f"under “{_LABELS['condition']}” or “{_LABELS['phase']}”",
    r"with correct=": f"under “{_LABELS['correct']}”",
    r"with stimulus='[^']*'": f"under “{_LABELS['stimulus']}”, and set “{_LABELS['correct']}” to (none)",
    r"with where=\{'([^']*)': '([^']*)'\}": r"by writing \1 = \2 under “Only rows with”",
    r"give ignore='response'": f"set “{_LABELS['response']}” to (none)",
}


def _numbers(form: dict[str, Any], name: str, count: int) -> Any:
    text = form.pop(name, None)
    if text is None:
        return None
    found = [float(part.replace(",", ".")) for part in re.findall(r"(?<![\d.])-?\d*[.,]?\d+", text)]
    if len(found) != count:
        raise DataError(f"“{_LABELS[name]}” needs {'a number' if count == 1 else 'two numbers'}; it says {text!r}.")
    tidy = tuple(int(number) if number.is_integer() else number for number in found)
    return tidy[0] if count == 1 else tidy


def _pairs(text: str, layout: str) -> dict[str, list[str]]:
    """From "a = x; a = y; b = z"."""
    pairs: dict[str, list[str]] = {}
    for name, equals, value in (part.partition("=") for part in text.split(";") if part.strip()):
        if not (equals and name.strip() and not name.rstrip().endswith(("<", ">"))):
            raise DataError(f"Write {layout}.")
        pairs.setdefault(name.strip(), []).append(value.strip())
    return pairs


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
        layout = "the rows to keep as column = value, with a semicolon between conditions"
        given["where"] = _pairs(given["where"], layout)
    if "answer_key" in given:
        layout = "the answer key as response = stimulus levels, such as left = 1, 2, 3; right = > 4"
        given["answer_key"] = {
            response: [level.strip() for text in texts for level in text.split(",")]
            for response, texts in _pairs(given["answer_key"], layout).items()
        }
    if "missing" in given:
        given["missing"] = [mark.strip() for mark in given["missing"].split(";")]
    if "responses" in given:
        given["responses"] = [option.strip() for option in re.split("[;,]", given["responses"]) if option.strip()]
    return given | {"sheet": form.get("sheet") or None, "quiet": True}


def _in_the_forms_words(message: str) -> str:
    """A remedy for a table's responses or ids, by the field that applies it."""
    for code, words in _REMEDIES.items():
        message = re.sub(code, words, message)
    return message


def _read(paths: list[Path], kind: str, arguments: dict[str, Any]) -> Any:
    if kind == "trials":
        scale, window = _numbers(arguments, "confidence_scale", 2), _numbers(arguments, "rt_window", 2)
        not_chosen = [role for role in _TRIAL_LABELS if role not in arguments]
        trials = read_trials(paths, **arguments, confidence_scale=scale, ignore=not_chosen)
        return clean_trials(trials, rt_window=window, quiet=True) if window else trials
    if kind == "estimates":
        return read_estimates(paths, **arguments)
    n_items, options = _numbers(arguments, "n_items", 1), _numbers(arguments, "options", 1)
    if options and (options < 2 or options % 1):
        raise DataError(f"“{_LABELS['options']}” must be 0, or a whole number from 2 up.")
    return read_scores(paths, **arguments, n_items=n_items, guess=options and 1 / options)


def _settings(arguments: dict[str, Any]) -> dict[str, Any]:
    """Take out the answers that are for the report, and not for the reader."""
    settings = {name: _numbers(arguments, name, 1) for name in ("deadline", "reliability")}
    settings["right_against_wrong"] = bool(arguments.pop("right_against_wrong", ""))
    settings["high_is_sure"] = {"high": True, "low": False}.get(arguments.pop("high_is_sure", ""))
    if percentages := _numbers(arguments, "anchors", 2):
        ends = _numbers(dict(arguments), "confidence_scale", 2)  # the reader needs it too
        if ends is None or not 1 < max(percentages) <= 100:
            raise DataError(f"“{_LABELS['anchors']}” needs two percentages, and “{_LABELS['confidence_scale']}”.")
        settings["anchors"] = {end: percentage / 100 for end, percentage in zip(ends, percentages, strict=True)}
    return settings


def report_from_form(paths: list[Path], form: dict[str, str], progress: Callable[[float, str], None]) -> Report:
    """Read and analyse as the filled-in form says."""
    arguments = _arguments(form)
    settings = _settings(arguments)
    try:
        data = _read(paths, form["kind"], arguments)
    except DataError as error:
        raise DataError(_in_the_forms_words(str(error))) from error
    return make_report(data, **settings, progress=progress)
