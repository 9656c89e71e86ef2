"""Who is who, across files."""

import re

import pandas as pd

from toolkit.core.errors import DataError
from toolkit.input.audit import Audit, has_private_ids
from toolkit.input.files import participant_code
from toolkit.input.parts import Part
from toolkit.input.selection import key

SHARED_IDS = ("same person", "different people")
_PLACE_IN_STUDY = ("phase", "condition", "task", "block", "trial")
_SITTING = re.compile(r"(session|sess|run|day|visit|wave|part|time ?point|block) ?(n|no|nr|num|number|id)?").fullmatch


def _places(part: Part) -> pd.DataFrame:
    """Each participant, with the places in the study that their trials in this file fill."""
    sittings = part.extras[[name for name in part.extras if _SITTING(key(name))]].astype(str)
    return pd.concat([part.rows.filter(["participant", *_PLACE_IN_STUDY]), sittings], axis=1)


def _clashing(parts: list[Part]) -> set[str]:
    """The participants who fill one place, such as the first trial of the first session, in two files."""
    each = [_places(part) for part in parts if "participant" in part.rows and len(part.rows)]
    places = pd.concat(each, join="inner", keys=range(len(each))).reset_index(level=0, names="_file")
    places = places.drop_duplicates().drop(columns="_file")
    return set(places["participant"][places.duplicated()])


def _number_in(label: str) -> int | None:
    return int(found[0]) if (found := re.search(r"\d+", label)) else None


def _is_one_person(who: str, parts: list[Part], clashes: bool) -> bool:
    """Whether the files' names agree that they are this participant's or, failing that, their trials never clash."""
    numbers = {_number_in(participant_code(part.origin.name)) for part in parts}
    if None not in numbers and all(part.rows["participant"].nunique() == 1 for part in parts):
        if len(numbers) > 1:
            return False
        if numbers == {_number_in(who)}:
            return True
    as_word = re.compile(rf"(?<![^\W_]){re.escape(who)}(?![^\W_])")
    is_telling = len(who) > 1 and not who.isdecimal()  # a number in a name may be a date's, or an experiment's
    return not clashes or (is_telling and all(as_word.search(part.origin.name) for part in parts))


def _shared(parts: list[Part]) -> dict[str, list[Part]]:
    files_of: dict[str, list[Part]] = {}
    for part in parts if len(parts) > 1 else ():
        for who in part.rows["participant"].dropna().unique() if "participant" in part.rows else ():
            files_of.setdefault(who, []).append(part)
    return {who: found for who, found in files_of.items() if len(found) > 1}


def _refuse_doubtful(shared: dict[str, list[Part]], clashing: set[str]) -> None:
    for who, parts in shared.items():
        if not _is_one_person(who, parts, who in clashing):
            names = ", ".join(part.origin.name for part in parts[:3]) + (", …" if len(parts) > 3 else "")
            raise DataError(
                f"{len(parts):,} files ({names}) hold different trials of a participant {who!r}, and nothing shows "
                "that this is one person. Say which with shared_ids='same person' or shared_ids='different people'."
            )


def identify(parts: list[Part], shared_ids: str | None, audit: Audit) -> list[Part]:
    """Keep different people apart, and make a participant of each file that names none."""
    shared = _shared(parts)
    if shared and shared_ids is None:
        _refuse_doubtful(shared, _clashing(parts))
    if shared and shared_ids != "different people":
        rows = sum(part.rows["participant"].isin(list(shared)).sum() for part in parts if "participant" in part.rows)
        audit.record("kept", "the same participant in several files, taken as one person", rows)
    identified = []
    for part in parts:
        origin, rows = part.origin, part.rows
        if origin.label and "participant" not in rows:
            rows = rows.assign(participant=origin.stem, source_file=origin.name)
        elif shared and shared_ids == "different people":
            rows = rows.assign(participant=f"{origin.stem}: " + rows["participant"], source_file=origin.name)
        audit.private_ids |= "source_file" in rows
        identified.append(part._replace(rows=rows))
    return identified


def without_file_names(trials: pd.DataFrame) -> tuple[pd.DataFrame, bool]:
    """For a report. Ids made from files' names, which may be people's, become the codes within them, or numbers.

    Also says whether any id changed.
    """
    if "participant" not in trials or not has_private_ids(trials):
        return trials, False
    ids = trials["participant"].dropna().unique().tolist()
    labels = [participant_code(str(who)) for who in ids]
    if labels == [str(who) for who in ids]:
        return trials, False
    if len(set(labels) - {""}) < len(ids):
        labels = [f"participant {number}" for number in range(1, len(ids) + 1)]
    renamed = trials["participant"].map(dict(zip(ids, labels, strict=True)))
    return trials.assign(participant=pd.Categorical(renamed, labels)), True
