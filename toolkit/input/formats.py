"""From a file to its sheets, by its format. A format that is not read is refused by name."""

import bz2
import codecs
import gzip
import lzma
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from toolkit.core.errors import DataError
from toolkit.input import files
from toolkit.input.sheets import Sheet, named_sheet
from toolkit.input.text_files import as_utf8, text_sheet
from toolkit.input.workbooks import workbook_sheets

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TEXT = (".csv", ".tsv", ".txt", ".tab", ".dat", ".json", "")
_TEXT_BUT_NO_TABLE = (".arff", ".md", ".por", ".sql", ".tex", ".toml", ".yaml", ".yml")
_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_READ = "CSV, TSV, JSON, Excel, ODS, SPSS (.sav), Stata (.dta) and Parquet"
# How files begin that are no table of text, whatever they are called.
_SIGNATURES = {
    rb"PK\x03\x04": "a zip archive, or an Office file",
    rb"\xd0\xcf\x11\xe0": "an Office 97–2003 file",
    rb"\x1f\x8b": "packed with gzip",
    rb"%PDF": "a PDF",
    rb"\{\\rtf": "rich text (RTF)",
    rb"\$FL[23]": "an SPSS file",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "a web page, or XML",
}


def _labelled_sheet(path: Path) -> Sheet:
    import pyreadstat

    read = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    table, about = read(str(path))
    labels = {table.columns.get_loc(name): words for name, words in about.variable_value_labels.items()}
    return named_sheet(path.name, table)._replace(value_labels=labels)


def _parquet_sheet(path: Path) -> Sheet:
    from pyarrow import parquet

    about = parquet.read_metadata(path)
    files.check_size(about.num_rows * about.num_columns, f"{path.name}, unpacked,")
    return named_sheet(path.name, pd.read_parquet(path))


def _unpacked(path: Path) -> tuple[bytes, str]:
    """A file's bytes, and the ending of its name, both from inside any compression."""
    unpack = _UNPACKERS.get(path.suffix.lower())
    if unpack is None:
        return path.read_bytes(), path.suffix.lower()
    with unpack(path) as file:
        data = file.read(files.MAX_BYTES + 1)
    if len(data) > files.MAX_BYTES:
        raise DataError(f"{path.name} unpacks to over {files.MAX_BYTES // 10**6} MB, the limit. Split it up.")
    return data, Path(path.stem).suffix.lower()


def _not_read(path: Path, kind: str, content: str) -> DataError:
    if kind == ".zip" or path.suffix.lower() in _UNPACKERS:
        return DataError(f"{path.name} is an archive, or a packed file that is not text. Unpack it first.")
    if kind in _TEXT:
        return DataError(f"{path.name} is {content}, not a table of text. Correct its ending, or save it as CSV.")
    return DataError(f"{path.name}: {kind} files are not read. Export it as CSV. The formats read are {_READ}.")


def _text(path: Path, encoding: str | None) -> bytes:
    data, kind = _unpacked(path)
    if kind in _TEXT_BUT_NO_TABLE:
        raise _not_read(path, kind, "marked-up text")
    for signature, content in _SIGNATURES.items():
        if re.match(signature, data):
            raise _not_read(path, kind, content)
    data = as_utf8(data, encoding)
    if b"\0" not in data:
        return data
    if kind not in _TEXT:
        raise _not_read(path, kind, "binary")
    raise DataError(f"{path.name} is not text: it holds NUL bytes. Save it as CSV UTF-8, or give encoding=.")


def check_encoding(encoding: str | None) -> None:
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise DataError(f"encoding={encoding!r} is not an encoding's name, as 'shift_jis' or 'cp1251' is.") from None


def open_sheets(path: Path, encoding: str | None = None) -> list[Sheet]:
    """One sheet, or each sheet of a workbook."""
    kind = path.suffix.lower()
    try:
        if kind in _WORKBOOKS:
            return workbook_sheets(path)
        if kind in (".sav", ".zsav", ".dta"):
            return [_labelled_sheet(path)]
        if kind in (".parquet", ".pq"):
            return [_parquet_sheet(path)]
        return [text_sheet(path.name, _text(path, encoding))]
    except (DataError, MemoryError):
        raise
    except Exception as error:  # each format's library has its own exceptions
        raise DataError(
            f"{path.name} could not be read as a {kind or 'text'} file ({error}). Save it again."
        ) from error
