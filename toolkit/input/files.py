"""From a file to rows of cells. Nothing here knows what the cells mean."""

import csv
import glob
import io
import itertools
import os
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from toolkit.core.errors import DataError

MAX_BYTES, MAX_FILES, MAX_COLUMNS = 500_000_000, 10_000, 5_000
TOP_ROWS = 60  # the header must be among these
_CHUNK_CELLS = 2_000_000
_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
Source = str | os.PathLike[str] | pd.DataFrame | Iterable[str | os.PathLike[str]]


class Sheet(NamedTuple):
    """`top` is the first rows as text. `chunks` are all rows, indexed by the row number that people see."""

    name: str
    top: list[list[str]]
    chunks: Iterable[pd.DataFrame]
    named: bool = False  # the format stores column names apart from the cells, as `top[0]`


def _natural_order(path: Path) -> list[Any]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", str(path))]


def expand(source: Any) -> list[Path]:
    """The files that a path, glob, folder or list of them names, once each."""
    patterns = [source] if isinstance(source, str | os.PathLike) else source
    if not isinstance(patterns, Iterable):
        raise DataError(f"Give a path, a glob, a list of paths or a DataFrame; got {type(source).__name__}.")
    paths: dict[Path, Path] = {}
    for pattern in patterns:
        if not isinstance(pattern, str | os.PathLike):
            raise DataError(f"A list must hold paths; got {type(pattern).__name__}. Join tables with pandas.concat.")
        path = Path(pattern).expanduser()
        if path.is_dir():
            raise DataError(f"{path} is a folder. Name its files with a glob, such as '{path / '*.csv'}'.")
        matches = (
            [path]
            if path.is_file()
            else map(Path, itertools.islice(glob.iglob(str(path), recursive=True), MAX_FILES + 1))
        )
        found = [
            match for match in matches if match.is_file() and not match.name.startswith("~$")
        ]  # Excel's lock files
        if not found:
            raise DataError(f"No file matches {str(pattern)!r}. The working folder is {Path.cwd()}.")
        paths |= {match.resolve(): match for match in sorted(found, key=_natural_order)}
    if not 0 < len(paths) <= MAX_FILES:
        raise DataError(f"Give 1 to {MAX_FILES:,} files at a time.")
    check_size(sum(path.stat().st_size for path in paths), "The input")
    return list(paths.values())


def distinct_stems(paths: list[Path]) -> list[str]:
    """File names without their endings; with their folders, such as sub1/data, where they would collide."""
    if len({(path.parent, path.stem) for path in paths}) == len({path.stem for path in paths}):
        return [path.stem for path in paths]
    shared = os.path.commonpath([path.absolute().parent for path in paths])
    return [path.absolute().relative_to(shared).with_suffix("").as_posix() for path in paths]


def check_size(n_bytes: int, what: str) -> None:
    if n_bytes > MAX_BYTES:
        raise DataError(f"{what} is {n_bytes / 1e6:,.0f} MB; the limit is {MAX_BYTES // 10**6} MB. Split it up.")


def _text_chunks(name: str, data: bytes, delimiter: str, width: int) -> Iterator[pd.DataFrame]:
    options = {"dtype": str, "na_filter": False, "skip_blank_lines": False, "index_col": False, "header": None}
    try:
        size = max(_CHUNK_CELLS // width, 100)
        reader = pd.read_csv(io.BytesIO(data), sep=delimiter, names=range(width), chunksize=size, **options)
        while True:
            with warnings.catch_warnings():
                warnings.simplefilter("error", pd.errors.ParserWarning)  # pandas would cut long rows short
                chunk = next(reader, None)
            if chunk is None:
                return
            yield chunk.set_axis(chunk.index + 1)
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        cause = str(error).rpartition("C error: ")[2].strip()
        raise DataError(f"{name}: {cause}. Look for a stray quote or separator there, and save again.") from None


def _text_sheet(path: Path, encoding: str | None) -> Sheet:
    import charset_normalizer
    import clevercsv

    decoded = charset_normalizer.from_bytes(
        path.read_bytes(), cp_isolation=[encoding] if encoding else _ENCODINGS, threshold=1
    ).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise DataError(
            f"{path.name} is not text in a known encoding, or holds NUL bytes. Save it as CSV UTF-8, or give encoding=."
        )
    head = text[:200_000].splitlines()[:TOP_ROWS]
    dialect = clevercsv.Sniffer().sniff("\n".join(head)[:20_000], delimiters=[",", ";", "\t", "|"])
    delimiter = dialect.delimiter if dialect and dialect.delimiter else ","
    top = list(itertools.islice(csv.reader(io.StringIO(text[:2_000_000], newline=None), delimiter=delimiter), TOP_ROWS))
    width = max(map(len, top), default=0) + 1  # the spare column shows rows that are too long
    return Sheet(path.name, top, _text_chunks(path.name, text.encode(), delimiter, width))


def named_sheet(name: str, table: pd.DataFrame) -> Sheet:
    cells = table.set_axis(range(table.shape[1]), axis=1).set_axis(pd.RangeIndex(1, len(table) + 1))
    return Sheet(name, [list(map(str, table.columns))], [cells], named=True)


def _workbook(path: Path) -> list[Sheet]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_size(sum(member.file_size for member in archive.infolist()), f"{path.name}, unpacked,")
    book = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine")
    sheets = []
    for title, cells in book.items():
        top = [list(map(str, row)) for row in cells.head(TOP_ROWS).to_numpy()]
        sheets.append(Sheet(str(title), top, [cells.set_axis(cells.index + 1)]))
    return sheets


def open_sheets(path: Path, encoding: str | None = None) -> list[Sheet]:
    """One sheet, or each sheet of a workbook."""
    kind = path.suffix.lower()
    try:
        if kind in _SPREADSHEETS:
            return _workbook(path)
        if kind in (".sav", ".zsav"):
            return [named_sheet(path.name, pd.read_spss(path, convert_categoricals=False))]
        if kind in (".parquet", ".pq"):
            from pyarrow import parquet

            about = parquet.read_metadata(path)
            check_size(about.num_rows * about.num_columns, f"{path.name}, unpacked,")
            return [named_sheet(path.name, pd.read_parquet(path))]
        return [_text_sheet(path, encoding)]
    except DataError:
        raise
    except Exception as error:  # each format's library has its own exceptions
        raise DataError(
            f"{path.name} could not be read as a {kind or 'text'} file ({error}). Save it again."
        ) from error
