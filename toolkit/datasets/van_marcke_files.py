"""Van Marcke et al.'s raw files as a table of trials."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from toolkit.confidence import protocol
from toolkit.core.checks import check_choice
from toolkit.core.code_text import call_text
from toolkit.core.errors import DataError
from toolkit.datasets.download import fetch
from toolkit.input.audit import Audit
from toolkit.input.cleaning import Windows, clean_trials

_CONDITION = {1: "selfconf", 2: "traindiffcond"}
_DIFFICULTY = {1: "difflevel", 2: "trialdifflevel"}
_CONDITION_CODES = {1: ("lowSC", "mediumSC", "highSC"), 2: protocol.DIFFICULTIES}
# Experiment 1's reproduces the preprint's statistics. Experiment 2's are in the authors' 1_preprocessing.R.
_RT_WINDOWS: dict[int, Windows] = {1: (0.1, 4.0), 2: {"training": (0.2, 5.0), "test": (0.1, 5.0)}}
_NUMBERS = ("block", "withinblocktrial", "rt", "cor", "cj", "RTconf")


def _read(path: Path, experiment: int, participant: int) -> pa.Table:
    """Demographics and free text are never converted. Free text may break the closing row, which is no trial."""
    text = ("running", "task", "resp", "cresp", _CONDITION[experiment], _DIFFICULTY[experiment])
    types = dict.fromkeys(text, pa.string()) | dict.fromkeys(_NUMBERS, pa.float64())
    wanted = csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=["", "-99"])
    parsing = csv.ParseOptions(
        newlines_in_values=True, invalid_row_handler=lambda row: "error" if "['" in row.text else "skip"
    )
    try:
        table = csv.read_csv(path, csv.ReadOptions(use_threads=False), parsing, wanted)
    except pa.ArrowException as error:
        raise DataError(f"{path} does not have Experiment {experiment}'s layout: {error}") from None
    return table.append_column("participant", pa.array(np.full(len(table), participant)))


def _recode(raw: pd.Series, codes: tuple[str, ...], labels: tuple[str, ...]) -> pd.Categorical:
    position = pd.Index(codes).get_indexer(raw)
    if (position < 0).any():
        raise DataError(f"Column {raw.name!r} holds {raw[position < 0].iloc[0]!r}; expected one of {codes}.")
    return pd.Categorical.from_codes(position, labels)


def _tidy(raw: pd.DataFrame, experiment: int) -> pd.DataFrame:
    training = (raw["running"] == "training").to_numpy()
    n_training_blocks, training_length = protocol.BLOCKS["training"]
    block = raw["block"].to_numpy(int) - np.where(training, 0, n_training_blocks)
    length = np.where(training, training_length, protocol.BLOCKS["test"][1])
    trials = pd.DataFrame(
        {
            "participant": raw["participant"],
            "phase": _recode(raw["running"], ("training", "main"), protocol.PHASES),
            "condition": _recode(
                raw[_CONDITION[experiment]], _CONDITION_CODES[experiment], protocol.CONDITIONS[experiment]
            ),
            "task": _recode(raw["task"], ("dotcolour", "dotnumber", "xotask"), protocol.TASKS),
            "block": block + 1,
            "trial": block * length + raw["withinblocktrial"].to_numpy(int) + 1,
            "difficulty": _recode(raw[_DIFFICULTY[experiment]], protocol.DIFFICULTIES, protocol.DIFFICULTIES),
            "stimulus": _recode(raw["cresp"], protocol.SIDES, protocol.SIDES),
            "response": _recode(
                raw["resp"].str[:4], ("['c'", "['n'"), protocol.SIDES
            ),  # the first key, if two were hit
            "correct": raw["cor"] == 1,
            "rt": raw["rt"] / 1000,
            "confidence": raw["cj"],
            "confidence_rt": raw["RTconf"] / 1000,
        }
    )
    if experiment == 2:
        return trials.assign(feedback=np.where(training, trials["correct"], np.nan))
    schedule = protocol.percentile_to_feedback(np.array(list(protocol.FEEDBACK_SCHEDULE.values())))
    low, high = np.where(training, schedule[trials["condition"].cat.codes, block].T, np.nan)
    return trials.assign(feedback=(low + high) / 2, feedback_spread=(high - low) / 2)


def van_marcke(experiment: int, *, clean: bool = True) -> pd.DataFrame:
    """Both phases of Experiment 1 or 2, downloaded on first use and cleaned as in the paper.

    Experiment 1's feedback was not saved: `feedback` is the schedule's expected value for the block, and
    `feedback_spread` is half its range. `exclusions(trials)` lists what cleaning left out.
    Experiment 2's reader has been tested only on generated files.
    """
    check_choice("experiment", experiment, (1, 2))
    paths = fetch(experiment)
    raw = pa.concat_tables(_read(path, experiment, k) for k, path in enumerate(paths, 1)).to_pandas()
    trials = _tidy(raw[raw["running"] != ""], experiment)
    code = call_text("datasets.van_marcke", str(experiment), clean=False)
    trials = Audit().finish(trials, f"data = {code}", quiet=True)
    return clean_trials(trials, rt_window=_RT_WINDOWS[experiment], above_chance="task", quiet=True) if clean else trials
