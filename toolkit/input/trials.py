"""Reading trials of choices, response times and confidence."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from toolkit.core import rt_window
from toolkit.core.checks import as_names, check_choice
from toolkit.core.errors import DataError
from toolkit.core.types import Array
from toolkit.input import participants, plausibility, tables, trial_checks, values
from toolkit.input.answer_key import EXAMPLE, check_answer_key, right_responses
from toolkit.input.audit import Audit
from toolkit.input.extras import Extras
from toolkit.input.files import Source
from toolkit.input.parts import Part, without_copies
from toolkit.input.responses import accuracy, none_of, reconcile
from toolkit.input.summary_rows import without_summaries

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
_NEVER_A_KIND_OF_ROW = ["participant", "file", "condition", "difficulty", "stimulus"]  # these can be beyond someone


class _File(NamedTuple):
    part: Part
    accuracy_column: str | None
    verified: bool  # its stimulus, response and accuracy bear each other out
    unanswered_times: Array  # in seconds, of the rows that were no choice


def _find_columns(table: tables.Table, options: dict[str, Any], audit: Audit) -> dict[str, values.Column]:
    named = {role: options[role] for role in STANDARD_NAMES if options[role] is not None}
    columns = table.columns_for(named)
    taken = {tables.key(name) for name in (*named.values(), *as_names(options["ignore"]))}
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
    for option, roles in {"answer_key": ("stimulus", "response"), "responses": ("response",)}.items():
        if options[option] is not None and not set(roles) <= set(columns):
            raise DataError(f"{table.name}: {option} needs a column for the {' and one for the '.join(roles)}.")
    # Codes are compared where only one of the two has labels. A participant's label may be a name.
    answers = [role for role in ("stimulus", "response") if role in columns]
    as_codes = [] if all(columns[role].value_labels for role in answers) or options["answer_key"] else answers
    for role in {"participant", *as_codes} & set(columns):
        columns[role] = columns[role]._replace(value_labels={})
    ordered = {role: columns[role] for role in STANDARD_NAMES if role in columns}
    return values.spelt_alike(ordered, _MEASURES, options["missing"], options["decimal"])


def _parse(role: str, columns: dict[str, values.Column], options: dict[str, Any], audit: Audit) -> Any:
    column = columns[role]
    if role == "correct":
        return accuracy(columns)
    if role in ("rt", "confidence_rt"):
        return trial_checks.seconds(column, options[f"{role}_unit"] or options["rt_unit"], f"{role}_unit")
    if role == "confidence":
        return trial_checks.ratings(column, options["confidence_scale"], audit)
    if role == "feedback":
        try:
            feedback = values.numbers(column, words=values.TRUTH, unit="%")
            return np.where(values.ends_in_percent(column.cells), feedback / 100, feedback)
        except DataError:
            if options["feedback"] is not None:  # a column that was only found by name may hold any text
                raise
    return values.labels(column, answers=role in ("stimulus", "response"))


def _choices_only(
    columns: dict[str, values.Column], options: dict[str, Any], audit: Audit
) -> tuple[dict[str, values.Column], dict[str, Any]]:
    """The rows in which a choice was made, and their answers. Other rows' cells may hold anything."""
    parsed: dict[str, Any] = {}

    def leave_out(unwanted: Array, reason: str) -> None:
        audit.record("left out", reason, unwanted.sum())
        if unwanted.any():
            columns.update({role: column._replace(cells=column.cells[~unwanted]) for role, column in columns.items()})
            parsed.update({role: answers[~unwanted] for role, answers in parsed.items()})

    columns = dict(columns)
    if "response" in columns:
        parsed["response"] = _parse("response", columns, options, audit)
        leave_out(parsed["response"].isna().to_numpy(), f"no response in column {columns['response'].name!r}")
        if allowed := values.as_list(options["responses"]) or list(options["answer_key"] or ()):
            is_option = values.is_one_of(columns["response"].cells, allowed)
            if options["answer_key"] and columns["response"].value_labels and is_option.any():
                parsed["response"] = values.labels(columns["response"]._replace(value_labels={}))  # the key has codes
            is_option |= values.is_one_of(parsed["response"], allowed)
            leave_out(~is_option, none_of(list(map(str, allowed))))
    if "correct" in columns:
        parsed["correct"] = _parse("correct", columns, options, audit)
        leave_out(np.isnan(parsed["correct"]), f"no response in column {columns['correct'].name!r}")
    if options["answer_key"] is not None:
        parsed["stimulus"] = right_responses(columns["stimulus"], options["answer_key"])
        leave_out(parsed["stimulus"].isna().to_numpy(), "a stimulus level that calls for no response in answer_key")
    return columns, parsed


def _one_file(table: tables.Table, options: dict[str, Any], extras: Extras, audit: Audit) -> _File:
    if table.origin.label:
        table = without_summaries(table, _wanted(options), audit)
    table = tables.select_rows(table, options["where"], audit)
    found = _find_columns(table, options, audit)
    columns, answers = _choices_only(found, options, audit)
    parsed = {role: answers[role] if role in answers else _parse(role, columns, options, audit) for role in columns}
    any_column = next(iter(columns.values()))
    trials = pd.DataFrame(parsed | table.simulated_label(), index=any_column.cells.index, copy=False)
    options_known = options["responses"] is not None or options["answer_key"] is not None
    trials, verified = reconcile(trials, columns, options_known, audit)
    further = extras.of(table, [column.name for column in found.values()])
    if options["answer_key"] is not None:
        further["stimulus_level"] = found["stimulus"].in_words().cells
    unanswered_times = np.zeros(0)
    if len(trials) < len(further):
        is_trial = further.index.isin(trials.index)
        further = further[is_trial]
        if "rt" in columns:
            per_second = trial_checks.PER_SECOND[trial_checks.time_unit(columns["rt"], options["rt_unit"])]
            unanswered_times = values.leading_numbers(found["rt"].cells[~is_trial]) / per_second
    part = Part(table.origin, trials, further, any_column.usual_decimal)
    return _File(part, columns["correct"].name if "correct" in columns else None, verified, unanswered_times)


def _without_timeouts(trials: pd.DataFrame, files: list[_File], audit: Audit) -> pd.DataFrame:
    """Leaving timeouts out cuts off the slow responses, so their deadline is recorded for the fits."""
    timed_out = plausibility.timed_out(trials)
    unanswered = np.concatenate([trials["rt"].to_numpy()[timed_out], *(file.unanswered_times for file in files)])
    trials = audit.drop(trials, timed_out, "an error at the time limit, taken as no response")
    deadline = plausibility.deadline(trials["rt"].to_numpy(), unanswered)
    if deadline is None or any(rt_window.HIGH in file.part.extras for file in files):
        return trials
    audit.record("kept", f"the timeouts show a deadline of {deadline:g} s, which fits allow for", len(trials))
    return trials.assign(**{rt_window.LOW: 0.0, rt_window.HIGH: deadline})


def _wanted(options: dict[str, Any]) -> list[str]:
    """The columns that are named, or looked for."""
    names = [
        name
        for role, aliases in STANDARD_NAMES.items()
        for name in ([options[role]] if options[role] is not None else [role, *aliases])
    ]
    return [*names, *(options["where"] or ()), *as_names(options["keep"]), "simulated"]


def _source_name(files: list[_File]) -> str:
    return files[0].part.origin.name if len(files) == 1 else f"The {len(files):,} files"


def _complete(trials: pd.DataFrame, files: list[_File], options: dict[str, Any], audit: Audit) -> pd.DataFrame:
    trials = audit.drop(trials, trials["correct"].isna(), "no outcome")
    if "participant" in trials:
        trials = audit.drop(trials, trials["participant"].isna(), "no participant")
    if "rt" in trials:
        trials = audit.drop(trials, ~(trials["rt"] > 0), "response time missing, or not above 0")
    if trials.empty:
        advice = f" Each response comes first, as in {EXAMPLE}." if options["answer_key"] else ""
        raise DataError(f"No usable trials were found.{audit.explain()}{advice}")
    if "rt" in trials:
        trials = _without_timeouts(trials, files, audit)
    if "response" in trials and options["responses"] is None:
        trials = plausibility.without_slips(trials, audit)
    plausibility.check(
        trials,
        _source_name(files),
        next((file.accuracy_column for file in files if file.accuracy_column), None),
        verified=options["answer_key"] is not None or all(file.verified for file in files if len(file.part.rows)),
        options_known=options["responses"] is not None,
        audit=audit,
    )
    if "confidence_rt" in trials:
        audit.record("kept", "confidence time of 0 or less read as missing", (trials["confidence_rt"] <= 0).sum())
        trials["confidence_rt"] = trials["confidence_rt"].where(trials["confidence_rt"] > 0)
    if "confidence" in trials:
        audit.record("kept", "no rating", trials["confidence"].isna().sum())
    for name in trials.select_dtypes(exclude=["number", "bool"]).columns.intersection(list(STANDARD_NAMES)):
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
    answer_key: Mapping[Any, Any] | None = None,
    responses: Collection[Any] | None = None,
    shared_ids: str | None = None,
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
    source : a path, a glob, a list of paths or a DataFrame. CSV, TSV, JSON, Excel, SPSS, Stata or Parquet.
    participant, …, feedback : the file's name for each column. Columns that already have these names,
        or the Confidence Database's, are found. Without a participant column, each file is a participant.
    rt_unit, confidence_rt_unit : "s" or "ms". The second defaults to the first.
    confidence_scale : (lowest, highest). A rating outside it is an error.
    answer_key : the stimulus levels that call for each response, such as {"left": [1, 2, 3], "right": "> 4"}.
        `stimulus` then holds the right response, and `stimulus_level` the level. Other levels are left out.
    responses : the task's options, such as ["f", "j"]. Rows with any other response are left out.
    shared_ids : "same person" or "different people", for a participant's id that several files have.
    where : keep only rows with these values, such as {"Trialtype": "Main"}.
    keep, ignore : all further columns are carried along, unless they are huge. `keep` insists on one. `ignore`
        drops one, or stops a standard column from being looked for.
    missing : further marks or codes for a missing value.
    decimal, sheet, encoding : needed only if an error asks for them.
    quiet : do not print what was left out. `exclusions(trials)` lists it either way.
    """
    options = {name: value for name, value in locals().items() if name not in ("source", "quiet")}
    for argument in ("rt_unit", "confidence_rt_unit"):
        check_choice(argument, options[argument], (None, *trial_checks.PER_SECOND))
    check_choice("decimal", decimal, (None, ".", ","))
    trial_checks.check_scale(confidence_scale)
    check_answer_key(answer_key)
    check_choice("shared_ids", shared_ids, (None, *participants.SHARED_IDS))
    audit, source = tables.start_audit(source)
    selection = tables.Selection(_wanted(options), as_names(ignore))
    extras = Extras(selection, STANDARD_NAMES, options)
    read = tables.read_tables(source, selection, audit, sheet, encoding)
    files = [_one_file(table, options, extras, audit) for table in read]
    parts = without_copies([file.part for file in files], ["rt", "confidence", "correct"], audit)
    parts = participants.identify(parts, shared_ids, audit)
    trial_checks.compare_files(parts, confidence_scale is not None, audit)
    trials = _complete(pd.concat([part.rows for part in parts], ignore_index=True), files, options, audit)
    ordered = [name for name in STANDARD_NAMES if name in trials]
    further, source_name = [(part.extras, part.decimal) for part in parts], _source_name(files)
    del files, parts  # their text need not outlast its conversion
    trials = extras.beside(trials[[*ordered, *trials.columns.drop(ordered)]], further, audit)
    if "response" not in trials:
        plausibility.check_kinds_of_row(trials, trials.columns.difference(_NEVER_A_KIND_OF_ROW), source_name)
    return audit.finish(trials, tables.reading_code("read_trials", source, options), quiet)
