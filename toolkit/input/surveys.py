"""What is particular to a Qualtrics export: extra header rows, and responses that are nobody's."""

import re

import numpy as np

from toolkit.core.types import Array
from toolkit.input import values

MARKERS = ("ResponseId", "RecordedDate", "DistributionChannel")
COLUMNS = ("Status", "Finished", *MARKERS)
# A status is a sum of flags, so 9 is a preview that is also spam. Imported (4), offline (16) and EX (32) are real.
_PREVIEW, _TEST, _SPAM, _SYNTHETIC = 1, 2, 8, 256
_NOT_REAL = r".*\b(preview|test|spam|synthetic)\b.*"


def extra_header_rows(following: list[list[str]]) -> int:
    """Qualtrics follows the names with the questions' wording and, in newer exports, with import ids."""
    for count, row in enumerate(following[:2], 1):
        if any(re.match(r'\{"?ImportId', cell) for cell in row):
            return count
    wording = {cell.strip().lower().replace("_", " ") for row in following[:1] for cell in row}
    return 1 if wording & {"start date", "response id"} else 0


def is_not_real(status: values.Column) -> Array:
    """By the status's code, or by its label."""
    flags = np.nan_to_num(values.leading_numbers(status.cells)).astype(np.int64)
    return (flags & (_PREVIEW | _TEST | _SPAM | _SYNTHETIC) > 0) | values.matches(status.cells, _NOT_REAL)
