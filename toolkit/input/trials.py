"""Reading trials of choices, response times and confidence."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from toolkit.core.checks import as_names, check_choice
from toolkit.core.errors import DataError
from toolkit.input import tables, trial_checks, values
from toolkit.input.audit import Audit
from toolkit.input.files import Source

# Each column of a trials table, and its names in the Confidence Database. These are found without being asked for.
STANDARD_NAMES = {
    "participant": ("Subj_idx",),
    "phase": (),
    "condition": (),
    "task": (),
    "block": (),
    "trial": (),
    "difficulty": (),
    "stimulus": (),
    "response": (),
    "correct": ("Accuracy",),
    "rt": ("RT_dec", "RT_decision", "RT_decConf"),
    "confidence": (),
    "confidence_rt": ("RT_conf", "RT_confidence"),
    "feedback": (),
}
_MEASURES = ("correct", "rt", "confidence", "confidence_rt", "feedback")


def _find_columns(table: tables.Table, options: dict[str, Any], audit: Audit) -> dict[str, values.Column]:
    named = {role: options[role] for role in STANDARD_NAMES if options[role] is not None}
    columns = {role: table.column(name) for role, name in named.items()}
    taken = {tables.key(name) for name in named.values()}
    for role, aliases in STANDARD_NAMES.items():
        present = [name for name in (role, *aliases) if table.find(name) is not None and tables.key(name) not in taken]
        if present and role not in named and role not in as_names(options["ignore"]):
            columns[role] = table.column(present[0])
    # Screens between trials can fill a column with a standard name that the trials themselves leave empty.
    answer = next((columns[role] for role in ("response", "correct") if role in named), None)
    is_trial = np.ones(len(table.cells), bool) if answer is None else ~values.blank(answer.cells)
    for role in [role for role in columns if role not in named]:
        if is_trial.any() and not values.has_value(columns[role].cells[is_trial], marks_missing=role in _MEASURES):
            ignored = columns.pop(role)
            reason = f"column {ignored.name!r}, which has values only where there is no response"
            audit.record("ignored", reason, values.labels(ignored, answers=True).count())
    if "correct" not in columns and not {"stimulus", "response"} <= set(columns):
        listed = ", ".join(title for title in table.header if title.strip())[:400]
        raise DataError(
            f"{table.name}: which answers were right? Name a column with correct=, or two with stimulus= "
            f"and response=. Its columns are: {listed}."
        )
    ordered = {role: columns[role] for role in STANDARD_NAMES if role in columns}
    return values.spelt_alike(ordered, _MEASURES, options["missing"], options["decimal"])


def _parse(role: str, column: values.Column, options: dict[str, Any], audit: Audit) -> Any:
    if role == "correct":
        return values.truth(column)
    if role in ("rt", "confidence_rt"):
        return trial_checks.seconds(column, options[f"{role}_unit"] or options["rt_unit"], f"{role}_unit")
    if role == "confidence":
        return trial_checks.ratings(column, options["confidence_scale"], audit)
    if role == "feedback":
        try:
            return values.numbers(column, words=values.TRUTH)
        except DataError:
            if options["feedback"] is not None:  # a column that was only found by name may hold any text
                raise
    return values.labels(column, answers=role in ("stimulus", "response"))


def _one_file(table: tables.Table, options: dict[str, Any], audit: Audit) -> pd.DataFrame:
    table = tables.select_rows(table, options["where"], audit)
    columns = _find_columns(table, options, audit)
    for role in [role for role in ("response", "correct") if role in columns]:
        unanswered = np.asarray(pd.isna(_parse(role, columns[role], options, audit)))
        if unanswered.any():
            table = table.without(unanswered, f"no response in column {columns[role].name!r}", audit)
            columns = {name: column._replace(cells=column.cells[~unanswered]) for name, column in columns.items()}
    parsed = {role: _parse(role, column, options, audit) for role, column in columns.items()}
    extra = {name: values.labels(table.column(name)) for name in as_names(options["keep"]) if name not in parsed}
    trials = pd.DataFrame(parsed | extra | table.simulated_label(), index=table.cells.index)
    if "participant" not in trials and table.stem:
        trials.insert(0, "participant", table.stem)
    return trial_checks.reconcile(trials, columns, audit)


def _complete(trials: pd.DataFrame, audit: Audit) -> pd.DataFrame:
    trials = audit.drop(trials, trials["correct"].isna(), "no outcome")
    if "participant" in trials:
        trials = audit.drop(trials, trials["participant"].isna(), "no participant")
    if "rt" in trials:
        trials = audit.drop(trials, ~(trials["rt"] > 0), "response time missing, or not above 0")
    if trials.empty:
        raise DataError(f"No usable trials were found.{audit.explain()}")
    if "confidence_rt" in trials:
        audit.record("kept", "confidence time of 0 or less read as missing", (trials["confidence_rt"] <= 0).sum())
        trials["confidence_rt"] = trials["confidence_rt"].where(trials["confidence_rt"] > 0)
    if "confidence" in trials:
        audit.record("kept", "no rating", trials["confidence"].isna().sum())
    for name in trials.select_dtypes(exclude=["number", "bool"]):
        trials[name], respelt = values.settle_labels(trials[name], merge_case=name != "participant")
        audit.record("kept", f"{name} respelt to match its usual spelling", respelt)
    return trials.assign(correct=trials["correct"] == 1)


def read_trials(
    source: Source,
    *,
    participant: str | None = None,
    phase: str | None = None,
    condition: str | None = None,
    task: str | None = None,
    block: str | None = None,
    trial: str | None = None,
    difficulty: str | None = None,
    stimulus: str | None = None,
    response: str | None = None,
    correct: str | None = None,
    rt: str | None = None,
    confidence: str | None = None,
    confidence_rt: str | None = None,
    feedback: str | None = None,
    rt_unit: str | None = None,
    confidence_rt_unit: str | None = None,
    confidence_scale: tuple[float, float] | None = None,
    where: dict[str, Any] | None = None,
    keep: str | Collection[str] | None = None,
    ignore: str | Collection[str] | None = None,
    missing: Collection[Any] | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    quiet: bool = False,
) -> pd.DataFrame:
    """Read trials into a plain DataFrame, with times in seconds.

    Parameters
    ----------
    source : a path, a glob, a list of paths or a DataFrame. CSV, TSV, Excel, SPSS or Parquet.
    participant, …, feedback : the file's name for each column. Columns that already have these names,
        or the Confidence Database's, are found. Without a participant column, each file is a participant.
    rt_unit, confidence_rt_unit : "s" or "ms". The second defaults to the first.
    confidence_scale : (lowest, highest). A rating outside it is an error.
    where : keep only rows with these values, such as {"Trialtype": "Main"}.
    keep, ignore : further columns to carry along; standard columns not to look for.
    missing : further marks or codes for a missing value.
    decimal, sheet, encoding : needed only if an error asks for them.
    quiet : do not print what was left out. `exclusions(trials)` lists it either way.
    """
    options = {name: value for name, value in locals().items() if name not in ("source", "quiet")}
    for argument in ("rt_unit", "confidence_rt_unit"):
        check_choice(argument, options[argument], (None, *trial_checks.PER_SECOND))
    check_choice("decimal", decimal, (None, ".", ","))
    trial_checks.check_scale(confidence_scale)
    audit, source = tables.start_audit(source)
    wanted = [
        name
        for role, aliases in STANDARD_NAMES.items()
        for name in ([options[role]] if options[role] else [role, *aliases])
    ]
    wanted += [*(where or ()), *as_names(keep), "simulated"]
    read = tables.read_tables(source, wanted, audit, sheet, encoding)
    parts = [(table.name, _one_file(table, options, audit)) for table in read]
    trial_checks.compare_files(dict(parts), confidence_scale is not None, audit)
    trials = _complete(pd.concat([part for _, part in parts], ignore_index=True), audit)
    ordered = [name for name in STANDARD_NAMES if name in trials]
    return audit.finish(
        trials[[*ordered, *trials.columns.drop(ordered)]], tables.reading_code("read_trials", source, options), quiet
    )
