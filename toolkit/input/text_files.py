"""Delimited text and JSON."""

import csv
import io
import itertools
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa

from toolkit.core.errors import DataError
from toolkit.input.quotes import QuoteMender
from toolkit.input.sheets import RUN, TOP_ROWS, Sheet, named_sheet

MAX_JSON_BYTES = 100_000_000  # parsed, it takes ten times as much memory
_CHUNK_CELLS, _CHUNK_BYTES = 1_000_000, 20_000_000
_TOP_BYTES = 2_000_000
_SNIFFED_LINES, _SNIFFED_CHARACTERS = 8, 20_000
_QUOTED_OR_STRAY = re.compile(r'"(?:[^"]++|"")*+"|"')
_TEXT = pd.ArrowDtype(pa.string())  # pandas fills it five times as fast as its usual text type
_DELIMITERS = [",", ";", "\t", "|"]
_JSON_START = re.compile(rb'\s*(\[\s*)*\{\s*"').match
_JSON_GAP = re.compile(r"\s*")


def as_utf8(data: bytes, encoding: str | None) -> bytes:
    from bs4 import UnicodeDammit

    text = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=["utf-8", "windows-1252"]).unicode_markup
    return (text or "").encode()


def _chunks(name: str, data: bytes, delimiter: str, width: int) -> Iterator[pd.DataFrame]:
    options = {"dtype": _TEXT, "na_filter": False, "skip_blank_lines": False, "index_col": False, "header": None}
    bytes_per_line = len(data) // (data.count(b"\n") or data.count(b"\r") or 1) + 1
    size = max(min(_CHUNK_CELLS // width, _CHUNK_BYTES // bytes_per_line), 100)
    try:
        reader = pd.read_csv(io.BytesIO(data), sep=delimiter, names=range(width), chunksize=size, **options)
        while True:
            with warnings.catch_warnings():
                warnings.simplefilter("error", pd.errors.ParserWarning)  # pandas would cut long rows short
                chunk = next(reader, None)
            if chunk is None:
                return
            chunk.index += 1
            yield chunk
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        cause = str(error).rpartition("C error: ")[2].strip()
        raise DataError(f"{name}: {cause}. Look for a stray quote or separator there, and save again.") from None


def _top_text(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data[:_TOP_BYTES]), "utf-8", errors="ignore")  # the cut may split a character


def _delimiter(data: bytes) -> str:
    import clevercsv

    # What is quoted says nothing about the separator, and sniffing every line of a wide file is slow.
    unquoted = _QUOTED_OR_STRAY.sub("x", "".join(itertools.islice(_top_text(data), TOP_ROWS)))
    lines = [line for line in unquoted.split("\n") if line.strip()]
    sample = lines[:_SNIFFED_LINES] + lines[_SNIFFED_LINES:][-_SNIFFED_LINES:]
    dialect = clevercsv.Sniffer().sniff("\n".join(sample)[:_SNIFFED_CHARACTERS], delimiters=_DELIMITERS)
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _delimited_sheet(name: str, data: bytes) -> Sheet:
    delimiter = _delimiter(data)
    mender = QuoteMender(name, data, delimiter)
    data = mender.mended() if b'"' in data else data
    csv.field_size_limit(max(csv.field_size_limit(), _TOP_BYTES))
    top = list(itertools.islice(csv.reader(_top_text(data), delimiter=delimiter), TOP_ROWS))
    width = max(map(len, top), default=0) + 1  # the spare column shows rows that are too long
    return Sheet(name, top, _chunks(name, data, delimiter, width), stray_quotes=mender.rows_mended)


def _json_documents(text: str) -> Iterator[Any]:
    """One document or, as JATOS and JSON Lines have it, one after another."""
    decoder, position = json.JSONDecoder(), 0
    while (gap := _JSON_GAP.match(text, position)) and gap.end() < len(text):
        document, position = decoder.raw_decode(text, gap.end())
        yield document


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _json_rows(document: Any) -> list[dict[str, Any]]:
    """From a list of rows, or from an object that holds one beside facts that apply to every row."""
    if _is_rows(document):
        return document
    if isinstance(document, list):
        return [row for item in document for row in _json_rows(item)]
    if not isinstance(document, dict):
        raise ValueError("it holds no list of rows")
    nested = [name for name, value in document.items() if _is_rows(value)]
    inner = max(nested, key=lambda name: len(document[name]), default=None)
    if inner is None:
        return [document]
    shared = {name: value for name, value in document.items() if not isinstance(value, list | dict)}
    return [shared | row for row in document[inner]]


def _json_cell(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _json_sheet(name: str, data: bytes) -> Sheet:
    if len(data) > MAX_JSON_BYTES:
        raise DataError(f"{name} is over {MAX_JSON_BYTES // 10**6} MB, the limit for JSON. Split it, or save as CSV.")
    documents = list(_json_documents(data.decode()))
    is_one_per_line = len(documents) > 1 and all(isinstance(row, dict) and "trial_type" in row for row in documents)
    runs = [documents] if is_one_per_line else [_json_rows(document) for document in documents]
    rows = [row for run in runs for row in run]
    if len(rows) == 1 and all(isinstance(value, list | dict) for value in rows[0].values()):
        rows = pd.DataFrame(rows[0], dtype=object).to_dict("records")  # stored column by column
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {title: [_json_cell(row.get(title)) for row in rows] for title in names}
    if 1 < len(runs) < len(rows):
        columns.setdefault(RUN, [str(line) for line, run in enumerate(runs, 1) for _ in run])
    return named_sheet(name, pd.DataFrame(columns, dtype=str))


def text_sheet(name: str, data: bytes) -> Sheet:
    """`data` is UTF-8."""
    is_json = name.lower().endswith(".json") or _JSON_START(data)
    return _json_sheet(name, data) if is_json else _delimited_sheet(name, data)
