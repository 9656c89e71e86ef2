"""Excel and OpenDocument workbooks, with percentages as they are shown."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from toolkit.input.files import check_size
from toolkit.input.sheets import TOP_ROWS, Sheet

_PERCENT_STYLE = re.compile(rb'numFmtId="(9|10)"|formatCode="[^"]*%')
_LITERAL_TEXT = re.compile(r'"[^"]*"|\\.')  # in a number format, a % that is quoted does not multiply by 100
_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office"))
Place = tuple[str, int, int]  # the sheet's title, the row and the column, both from 0


def _excel_percentages(path: Path) -> Iterator[Place]:
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about features that it would lose on saving
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs state them wrongly
            for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value is not None):
                if "%" in cell.number_format and "%" in _LITERAL_TEXT.sub("", cell.number_format):
                    yield sheet.title, cell.row - 1, cell.column - 1


def _open_document_percentages(content: bytes) -> Iterator[Place]:
    for sheet in ElementTree.fromstring(content).iter(f"{_TABLE}table"):
        top = 0
        for row in sheet.iter(f"{_TABLE}table-row"):
            rows, left = range(top, top := top + int(row.get(f"{_TABLE}number-rows-repeated", 1))), 0
            for cell in row:
                columns = range(left, left := left + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
                if cell.get(f"{_OFFICE}value-type") == "percentage":
                    yield from ((sheet.get(f"{_TABLE}name", ""), r, c) for r in rows for c in columns)


def _percentages(path: Path) -> list[Place]:
    """The cells that show 70% and store 0.7. The binary formats do not tell; their readers check the values."""
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), f"{path.name}, unpacked,")
        members = archive.namelist()
        if "xl/styles.xml" in members and _PERCENT_STYLE.search(archive.read("xl/styles.xml")):
            return list(_excel_percentages(path))
        if "content.xml" in members and b'value-type="percentage"' in (content := archive.read("content.xml")):
            return list(_open_document_percentages(content))
    return []


def workbook_sheets(path: Path) -> list[Sheet]:
    percentages = _percentages(path)
    book = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine")
    grids = {str(title): cells.to_numpy(object, copy=True) for title, cells in book.items()}
    for title, row, column in percentages:
        if type(share := grids[title][row, column]) in (int, float):
            grids[title][row, column] = f"{100 * share:.12g}%"
    return [
        Sheet(
            title,
            [list(map(str, row)) for row in grid[:TOP_ROWS]],
            [pd.DataFrame(grid, pd.RangeIndex(1, len(grid) + 1), dtype=object)],
        )
        for title, grid in grids.items()
    ]
