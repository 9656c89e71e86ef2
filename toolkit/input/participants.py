"""Who is who, across files."""

import re

import pandas as pd

from toolkit.core.errors import DataError
from toolkit.input.audit import Audit
from toolkit.input.parts import Part
from toolkit.input.tables import key

SHARED_IDS = ("same person", "different people")
_PLACE_IN_STUDY = ("phase", "condition", "task", "block", "trial")
_SITTING = re.compile(r"(session|sess|run|day|visit|wave|part|time ?point|block) ?(n|no|nr|num|number|id)?").fullmatch


def _places(part: Part, who: str) -> pd.DataFrame:
    """Where in the study each of a participant's trials in this file belongs."""
    sittings = part.extras[[name for name in part.extras if _SITTING(key(name))]].astype(str)
    places = pd.concat([part.rows[[name for name in _PLACE_IN_STUDY if name in part.rows]], sittings], axis=1)
    return places[(part.rows["participant"] == who).to_numpy()].drop_duplicates()


def _number_in(label: str) -> int | None:
    return int(found[0]) if (found := re.search(r"\d+", label)) else None


def _is_one_person(who: str, parts: list[Part]) -> bool:
    """Whether the files' names agree that they are this participant's or, failing that, their trials never clash."""
    numbers = {_number_in(part.origin.code) for part in parts}
    if None not in numbers and all(part.rows["participant"].nunique() == 1 for part in parts):
        if len(numbers) > 1:
            return False
        if numbers == {_number_in(who)}:
            return True
    if not who.isdecimal() and all(re.search(rf"(?<![^\W_]){re.escape(who)}(?![^\W_])", p.origin.name) for p in parts):
        return len(who) > 1
    places = pd.concat([_places(part, who) for part in parts], join="inner", keys=range(len(parts)))
    distinct_in_each = sum(len(own.drop_duplicates()) for _, own in places.groupby(level=0))
    return places.shape[1] > 0 and len(places.drop_duplicates()) == distinct_in_each


def _shared(parts: list[Part]) -> dict[str, list[Part]]:
    files_of: dict[str, list[Part]] = {}
    for part in parts if len(parts) > 1 else ():
        for who in part.rows["participant"].dropna().unique() if "participant" in part.rows else ():
            files_of.setdefault(who, []).append(part)
    return {who: found for who, found in files_of.items() if len(found) > 1}


def _refuse_unless_one_person(who: str, parts: list[Part]) -> None:
    if not _is_one_person(who, parts):
        names = ", ".join(part.origin.name for part in parts[:3]) + (", …" if len(parts) > 3 else "")
        raise DataError(
            f"{len(parts):,} files ({names}) hold different trials of a participant {who!r}, and nothing shows that "
            "this is one person. Say which with shared_ids='same person' or shared_ids='different people'."
        )


def identify(parts: list[Part], shared_ids: str | None, audit: Audit) -> list[Part]:
    """Keep different people apart, and make a participant of each file that names none.

    That participant is the code in the file's name, such as s01, or else "file 1". The name itself may be a
    person's, so it goes into a column of its own, which no report shows.
    """
    shared = _shared(parts)
    for who, found in shared.items() if shared_ids is None else ():
        _refuse_unless_one_person(who, found)
    if shared_ids != "different people":
        rows = sum(part.rows["participant"].isin(list(shared)).sum() for part in parts if "participant" in part.rows)
        audit.record("kept", "the same participant in several files, taken as one person", rows if shared else 0)
    unnamed = [part.origin for part in parts if "participant" not in part.rows and len(part.rows)]
    has_codes = len({origin.code for origin in unnamed} - {""}) == len(unnamed)
    identified = []
    for part in parts:
        origin, rows = part.origin, part.rows
        if origin.label and "participant" not in rows:
            rows = rows.assign(participant=origin.code if has_codes else origin.label, file=origin.name)
        elif shared and shared_ids == "different people":
            rows = rows.assign(participant=f"{origin.label}: " + rows["participant"], file=origin.name)
        identified.append(part._replace(rows=rows))
    return identified
