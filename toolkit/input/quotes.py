"""Stray quotation marks, such as ditto marks, which would swallow the cells and rows after them."""

import itertools
import re
from functools import cached_property

from toolkit.core.errors import DataError
from toolkit.input.sheets import TOP_ROWS

_QUOTED = rb'"(?:[^"]++|"")*+"'
_NUMBER = re.compile(rb' *"?[-+]?\d[\d.,/% ]*"? *').fullmatch
_LINE = re.compile(rb"[^\r\n]*+")
_FILLED_LINE = re.compile(rb"[^\r\n]++")
_LINES_COMPARED = 20


class QuoteMender:
    """Finds the rows that do not add up because of a quotation mark, and makes that mark plain text."""

    def __init__(self, name: str, data: bytes, delimiter: str) -> None:
        self.name, self.data, self.delimiter = name, data, delimiter.encode()
        self.rows_mended = 0
        mark = re.escape(self.delimiter)
        cell_start, cell_end = rb"(?<![^%b\r\n])" % mark, rb" *+(?![^%b\r\n])" % mark
        proper_close = rb'(?<!%b)"%b' % (mark, cell_end)  # a closing quote that stands alone may be a ditto mark
        proper_cell = rb'"(?!%b)(?:[^"\r\n]++|"")*+%b|""%b' % (mark, proper_close, cell_end)
        self._skip_harmless = re.compile(rb'(?:[^"]++|(?<=[^%b\r\n])"|%b)*+' % (mark, proper_cell)).match
        self._closed_cell = re.compile(_QUOTED + cell_end).match
        self._lone_quote = re.compile(cell_start + b'"' + cell_end).match
        self._literal_cell = re.compile(rb"%b(?:%b|[^%b]*+)" % (cell_start, proper_cell, mark))

    def mended(self) -> bytes:
        if not self._encloses_a_boundary():
            return self.data
        data, pieces, copied, position = self.data, [], 0, 0
        while (position := self._next_suspect(position)) < len(data):
            cell = self._closed_cell(data, position)
            if cell and not self._swallows_data(position, cell.end()):
                position = cell.end()
                continue
            end = self._line_end(position)
            cells = self._literal_cell.findall(data[position:end])
            pieces += [data[copied:position], self.delimiter.join(map(self._as_text, cells))]
            copied = position = end
            self.rows_mended += 1
        return b"".join([*pieces, data[copied:]]) if pieces else data

    def _encloses_a_boundary(self) -> bool:
        """A quick look, which settles most files: is any pair of quotes split by a separator or a line's end?"""
        others = bytes(set(range(256)) - set(b'"\r\n' + self.delimiter))
        outline = self.data.translate(None, others)
        return outline.count(b'"') != 2 * outline.count(b'""')

    def _next_suspect(self, position: int) -> int:
        skipped = self._skip_harmless(self.data, position)
        return skipped.end() if skipped else position

    def _line_start(self, position: int) -> int:
        newline = self.data.rfind(b"\n", 0, position)
        return max(newline, self.data.rfind(b"\r", newline + 1, position)) + 1

    def _line_end(self, position: int) -> int:
        line = _LINE.match(self.data, position)
        return line.end() if line else position

    def _as_text(self, cell: bytes) -> bytes:
        if not cell.startswith(b'"') or self._closed_cell(cell):
            return cell
        return b'"%b"' % cell.replace(b'"', b'""')

    def _swallows_data(self, opening: int, end: int) -> bool:
        """Whether what lies between two quotes is really further cells or rows, and not one cell's text."""
        start, line_end = self._line_start(opening), self._line_end(opening)
        own = self._literal_cell.findall(self.data[start:line_end])
        closes_alone = bool(self._lone_quote(self.data, self.data.rindex(b'"', opening, end)))
        if end <= line_end:
            return closes_alone and len(own) == self._usual_width
        lines = itertools.takewhile(lambda line: line.start() < end, _FILLED_LINE.finditer(self.data, line_end))
        both_alone = closes_alone and bool(self._lone_quote(self.data, opening)) and len(own) >= self._usual_width
        alike = [
            _is_like(self._literal_cell.findall(line[0]), own, both_alone)
            for line in itertools.islice(lines, _LINES_COMPARED)
        ]
        if 2 * sum(alike) < len(alike):
            return False
        if not closes_alone:
            raise DataError(
                f"{self.name}, line {len(self.data[: opening + 1].splitlines())}: a quotation mark opens a cell that "
                "runs on over lines which look like rows. Remove the stray quote, or that cell's line breaks."
            )
        return True

    @cached_property
    def _usual_width(self) -> int:
        lines = itertools.islice(_FILLED_LINE.finditer(self.data), TOP_ROWS)
        widths = [len(self._literal_cell.findall(line[0])) for line in lines]
        return max(widths, key=lambda width: (width > 1, widths.count(width), width))


def _is_like(cells: list[bytes], row: list[bytes], between_lone_quotes: bool) -> bool:
    """Whether a line has a row's shape: its numbers in the same places, or some of them and as many cells."""
    places = [k for k, cell in enumerate(row) if _NUMBER(cell)]
    shared = sum(k < len(cells) and bool(_NUMBER(cells[k])) for k in places)
    if len(cells) == len(row):
        return between_lone_quotes or 2 * shared > len(places) > 0
    return shared == len(places) > 1 and (between_lone_quotes or len(cells) == len(row) - 1)
