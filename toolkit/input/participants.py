"""Who is who, across files."""

import re

import pandas as pd

from toolkit.core.errors import DataError
from toolkit.input.audit import Audit, has_private_ids
from toolkit.input.files import participant_code
from toolkit.input.participant_column import repeats
from toolkit.input.parts import Part
from toolkit.input.selection import key
from toolkit.input.sheets import RUN

SHARED_IDS = ("same person", "different people")
_PLACE_IN_TIME = ("phase", "block", "trial")
_TREATMENT = ("condition", "task")  # these differ between people as often as within one
_SITTING_WORD = r"(session|sess?|run|day|visit|wave|part|time ?point|block)"
_SITTING = re.compile(rf"{_SITTING_WORD} ?(n|no|nr|num|number|id)?").fullmatch


def _places(part: Part, roles: tuple[str, ...]) -> pd.DataFrame:
    """Each participant, with the places in the study that their trials in this file fill."""
    sittings = part.extras[[name for name in part.extras if _SITTING(key(name))]].astype(str)
    return pd.concat([part.rows.filter(["participant", *roles]), sittings], axis=1)


def _clashing(parts: list[Part], roles: tuple[str, ...]) -> set[str]:
    """The participants who fill one place, such as the first trial of the first session, in two files."""
    each = [_places(part, roles) for part in parts if "participant" in part.rows and len(part.rows)]
    places = pd.concat(each, join="inner", keys=range(len(each))).reset_index(level=0, names="_file")
    places = places.drop_duplicates().drop(columns="_file")
    return set(places["participant"][places.duplicated()])


def _number_in(label: str) -> int | None:
    return int(found[0]) if (found := re.search(r"\d+", label)) else None


def _as_word(pattern: str) -> str:
    return rf"(?<![^\W_])({pattern})(?![^\W_])"


def _name_without_sitting(part: Part) -> str:
    """The file's name without the words, such as day2 or its condition, that say which of a person's files it is."""
    labels = [label for _, cells in part.rows.filter(["phase", *_TREATMENT]).items() for label in cells.dropna()[:1]]
    words = "|".join([rf"{_SITTING_WORD}[-_ ]?\d+", "pre|post|practice|main", *map(re.escape, labels)])
    return re.sub(rf"{_as_word(words)}|[\W_]", "", part.origin.stem, flags=re.IGNORECASE)


def _is_one_person(who: str, parts: list[Part], clashes: bool, may_be_default: bool) -> bool:
    """Whether their trials never clash, or the files' names agree that they are this participant's."""
    numbers = {_number_in(participant_code(part.origin.name)) for part in parts}
    has_codes = None not in numbers and all(part.rows["participant"].nunique() == 1 for part in parts)
    if has_codes and len(numbers) > 1:
        return False
    is_telling = len(who) > 1 and not who.isdecimal()  # a number in a name may be a date's, or an experiment's
    is_named = is_telling and all(re.search(_as_word(re.escape(who)), part.origin.name) for part in parts)
    is_named |= has_codes and numbers == {_number_in(who)}
    if may_be_default:  # programs name their files after a default id too
        is_named &= len(set(map(_name_without_sitting, parts))) == 1
    return is_named or not clashes


def _shared(parts: list[Part]) -> dict[str, list[Part]]:
    files_of: dict[str, list[Part]] = {}
    for part in parts if len(parts) > 1 else ():
        for who in part.rows["participant"].dropna().unique() if "participant" in part.rows else ():
            files_of.setdefault(who, []).append(part)
    return {who: found for who, found in files_of.items() if len(found) > 1}


def _refuse_doubtful(shared: dict[str, list[Part]], all_parts: list[Part]) -> None:
    """Several ids that each have several files show a study's design. One alone may be a default left unchanged."""
    may_be_default = len(shared) == 1
    clashing = _clashing(all_parts, _PLACE_IN_TIME if may_be_default else (*_PLACE_IN_TIME, *_TREATMENT))
    for who, parts in shared.items():
        if not _is_one_person(who, parts, who in clashing, may_be_default):
            names = ", ".join(part.origin.name for part in parts[:3]) + (", …" if len(parts) > 3 else "")
            raise DataError(
                f"{len(parts):,} files ({names}) hold different trials of a participant {who!r}, and nothing shows "
                "that this is one person. Say which with shared_ids='same person' or shared_ids='different people'."
            )


def _named_after_file(part: Part, audit: Audit) -> str | pd.Series:
    """A file is one participant, unless it holds several runs."""
    runs = part.extras.get(RUN)
    if runs is None or runs.nunique() < 2 or not repeats(runs):
        return part.origin.stem
    reason = f"each line of results taken as a participant (if they are one person's, give ignore={RUN!r})"
    audit.record("kept", reason, len(runs))
    return f"{part.origin.stem}, line " + runs.astype(str)


def identify(parts: list[Part], shared_ids: str | None, audit: Audit) -> list[Part]:
    """Keep different people apart, and make a participant of each file that names none."""
    shared = _shared(parts)
    if shared and shared_ids is None:
        _refuse_doubtful(shared, parts)
    if shared and shared_ids != "different people":
        rows = sum(part.rows["participant"].isin(list(shared)).sum() for part in parts if "participant" in part.rows)
        audit.record("kept", "the same participant in several files, taken as one person", rows)
    identified = []
    for part in parts:
        origin, rows = part.origin, part.rows
        if origin.label and "participant" not in rows:
            rows = rows.assign(participant=_named_after_file(part, audit), source_file=origin.name)
        elif shared and shared_ids == "different people":
            rows = rows.assign(participant=f"{origin.stem}: " + rows["participant"], source_file=origin.name)
        audit.private_ids |= "source_file" in rows
        identified.append(part._replace(rows=rows))
    return identified


def without_file_names(trials: pd.DataFrame) -> tuple[pd.DataFrame, bool]:
    """For a report. Ids that the reader chose, which may be people's names, become the codes within them, or numbers.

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
