"""Encodings, quotes and file formats."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import toolkit as tk

TEST = {"n_items": 20, "guess": 0.25}
PAIRS = [[16, 14], [6, 13], [7, 10], [8, 9], [7, 15], [16, 16], [17, 8], [13, 9], [5, 12], [6, 12], [9, 17], [11, 13]]
CLASS = pd.DataFrame(PAIRS, columns=["score", "estimate"])


def pairs(source, **options):
    return tk.read_scores(source, **TEST, **options).people[["score", "estimate"]].to_numpy().tolist()


def test_ditto_marks_cost_no_rows(cases, reasons):
    assert pairs(cases / "ditto_marks.tsv") == PAIRS
    assert reasons(tk.read_estimates(cases / "ditto_marks.tsv")) == {"a stray quotation mark, read as text": 2}


@settings(max_examples=60)
@given(
    marks=st.dictionaries(
        st.tuples(st.integers(0, 11), st.sampled_from([0, 3, 4])), st.sampled_from(['"', '"late', '"a" b']), max_size=5
    ),
    separator=st.sampled_from(",;\t"),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_stray_quotes_anywhere_cost_no_rows(saved, marks, separator, newline):
    rows = [[f"s{k}", str(score), str(estimate), "", "ok"] for k, (score, estimate) in enumerate(PAIRS)]
    for (row, column), mark in marks.items():
        rows[row][column] = mark
    lines = map(separator.join, [["name", "score", "estimate", "note", "more"], *rows])
    assert pairs(saved(newline.join(lines))) == PAIRS


def test_a_quote_that_closes_rows_later_is_refused(saved):
    with pytest.raises(tk.DataError, match=r"line 2: a quotation mark opens a cell"):
        pairs(saved('score,estimate,note\n5,6,"late\n7,8,\n9,9,again"\n4,4,\n'))


@settings(max_examples=60)
@given(
    notes=st.lists(
        st.text('ab ,;"\n\t', max_size=12).map(lambda text: text.lstrip(" ,;\t\n")), min_size=12, max_size=12
    ),
    place=st.integers(0, 2),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_properly_quoted_text_is_left_alone(saved, notes, place, separator, quoting):
    table = CLASS.copy()
    table.insert(place, "note", notes)
    people = tk.read_estimates(saved(table.to_csv(index=False, sep=separator, quoting=quoting)))
    assert people[["score", "estimate"]].to_numpy().tolist() == PAIRS
    assert people.note.astype(str).fillna("").tolist() == [note.strip() for note in notes]


@pytest.mark.parametrize("options", [{}, {"encoding": "utf-8-sig"}, {"encoding": "utf8"}])
def test_greek_in_utf8(cases, options):
    assert set(tk.read_estimates(cases / "utf8_labels.csv", group="group", **options).group) == {"β", "control"}


@pytest.mark.parametrize(
    ("label", "encoding", "named"),
    [
        *((label, code, None) for label in ("β", "é", "中", "“a”") for code in ("utf-8", "utf-8-sig", "utf-16")),
        ("Grün “a”", "cp1252", None),
        ("β", "utf-8-sig", "utf-8-sig"),
        ("β", "utf-16-le", "utf-16-le"),
        ("группа", "cp1251", "cp1251"),
        ("実験", "shift_jis", "shift_jis"),
    ],
)
def test_encodings(saved, label, encoding, named):
    people = tk.read_estimates(saved(CLASS.assign(group=label), encoding), group="group", encoding=named)
    assert set(people.group) == {label}


def test_an_unknown_encoding_is_named(saved):
    with pytest.raises(tk.DataError, match="'klingon' is not an encoding"):
        pairs(saved(CLASS), encoding="klingon")


@pytest.mark.parametrize("size", [200_000, 3_000_000])
def test_a_very_long_cell(saved, size):
    trace = json.dumps([{"x": 1, "y": 2}] * (size // 18))
    assert pairs(saved(CLASS.assign(trace=[trace, *[""] * 11]))) == PAIRS


@pytest.mark.parametrize(("ending", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_text(tmp_path, monkeypatch, ending, module):
    path = tmp_path / f"exam.csv.{ending}"
    path.write_bytes(module.compress((CLASS.to_csv(index=False) + "\n" * 5000).encode()))
    assert pairs(path) == PAIRS
    monkeypatch.setattr("toolkit.input.files.MAX_BYTES", 1000)
    with pytest.raises(tk.DataError, match="unpacks to over"):
        pairs(path)


SCREENS = [
    {"trial_type": "instructions", "rt": 5210, "view_history": [{"page_index": 0}]},
    {"trial_type": "html-keyboard-response", "rt": 612.5, "response": "f", "correct": True, "coherence": 0.2},
    {"trial_type": "html-keyboard-response", "rt": None, "response": None, "correct": False, "coherence": 0.1},
    {"trial_type": "html-keyboard-response", "rt": 803, "response": "j", "correct": False, "coherence": 0.1},
    {"trial_type": "survey-text", "rt": 9000, "response": {"Q0": "fine"}},
]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(SCREENS),
        json.dumps(SCREENS, indent=2),
        json.dumps({"trials": SCREENS}),
        "\n".join(map(json.dumps, SCREENS)),
        json.dumps(SCREENS[:2]) + "\n" + json.dumps(SCREENS[2:]),
        pd.DataFrame(SCREENS).to_json(),
    ],
)
@pytest.mark.parametrize("name", ["s1.json", "s1.txt"])
def test_jspsych_json(saved, text, name):
    trials = tk.read_trials(saved(text, name=name), rt_unit="ms")
    assert trials[["correct", "rt", "coherence"]].to_numpy().tolist() == [[True, 0.6125, 0.2], [False, 0.803, 0.1]]


@pytest.mark.parametrize(("ending", "write"), [("sav", pyreadstat.write_sav), ("dta", pyreadstat.write_dta)])
def test_value_labels(tmp_path, ending, write):
    table = CLASS.assign(arm=[1, 2] * 6, sex=[1, 1, 2] * 4, mood=[1, 2, 3, 4] * 3)
    labels = {"arm": {1: "control", 2: "feedback"}, "sex": {1: "f", 2: "m"}, "mood": {1: "low", 4: "high"}}
    write(table, str(path := tmp_path / f"exam.{ending}"), variable_value_labels=labels | {"score": {16: "good"}})
    people = tk.read_scores(path, group="arm", **TEST).people
    assert people.group.tolist() == ["control", "feedback"] * 6 and people.sex.tolist() == ["f", "f", "m"] * 4
    assert people.score.tolist() == CLASS.score.tolist() and people.mood.tolist() == table.mood.tolist()
    assert pairs(path, where={"arm": 2}) == pairs(path, where={"arm": "feedback"}) == PAIRS[1::2]


@pytest.mark.parametrize("labelled", [["stimulus"], ["stimulus", "response"]])
def test_value_labels_in_trials(tmp_path, choices, labelled):
    table = choices(options=(1, 2)).assign(condition=1, confidence=[1, 2, 3, 4] * 50)
    labels = dict.fromkeys(labelled, {1: "left", 2: "right"})  # noqa: RUF024
    labels |= {"condition": {1: "speed"}, "correct": {1: "correct", 2: "wrong"}, "confidence": {1: "guess", 4: "sure"}}
    path = tmp_path / "trials.sav"
    pyreadstat.write_sav(table.assign(correct=2 - table.correct), str(path), variable_value_labels=labels)
    for trials in (tk.read_trials(path), tk.read_trials(path, ignore="correct")):
        assert trials.correct.tolist() == table.correct.tolist() and set(trials.condition) == {"speed"}
        assert trials.confidence.tolist() == table.confidence.tolist()
        assert set(trials.response) == ({"left", "right"} if "response" in labelled else {1, 2})


def zipped():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("exam.csv", "score,estimate\n1,2")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("exam.mat", b"MATLAB 5.0 MAT-file\0\0\1", r"\.mat files are not read"),
        ("exam.rds", gzip.compress(b"X\n\0\0"), r"\.rds files are not read"),
        ("exam.pdf", b"%PDF-1.4 score,estimate", r"\.pdf files are not read"),
        ("exam.html", b"<html><table>", r"\.html files are not read"),
        ("exam.yaml", b"score: 1", r"\.yaml files are not read"),
        ("exam.docx", zipped(), r"\.docx files are not read"),
        ("exam.zip", zipped(), "Unpack it first"),
        ("exam.csv", zipped(), "is a zip archive, or an Office file"),
        ("exam.json", b'[{"score": 1,', r"could not be read as a \.json file"),
        ("exam.json", b"[1, 2, 3]", "no list of rows"),
    ],
)
def test_other_formats_are_refused_by_name(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(tk.DataError, match=message) as refusal:
        pairs(tmp_path / name)
    assert "encoding" not in str(refusal.value)


def test_some_percent_cells_are_as_in_a_csv(cases):
    path = cases / "some_percent_cells.xlsx"
    with pytest.raises(tk.DataError, match="no % sign"):
        pairs(path)
    assert [pair[1] for pair in pairs(path, estimate_unit="points")] == [14, 12, 18, 10, 15, 16, 13, 14, 15, 12, 11, 17]


def outcome(read, path):
    try:
        data = read(path)
    except tk.DataError as error:
        return str(error).partition(", column")[2]
    return getattr(data, "people", data)[["score", "estimate"]].to_numpy().tolist()


def write_xlsx(path, rows):
    book = openpyxl.Workbook()
    for r, row in enumerate(rows, 1):
        for c, text in enumerate(row, 1):
            cell = book.active.cell(r, c, text if r == 1 else float(text.rstrip("%")) / (100 if "%" in text else 1))
            cell.number_format = "0.0%" if "%" in text else '0" %"'  # a quoted sign is decoration
    book.save(path)


def write_ods(path, rows):
    def cell(text):
        if text.isalpha():
            return f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
        kind, value = ("percentage", float(text[:-1]) / 100) if "%" in text else ("float", text)
        return f'<table:table-cell office:value-type="{kind}" office:value="{value}"/>'

    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        table = f'<table:table table:name="Marks">{body}</table:table>'
        archive.writestr("content.xml", f"<office:document-content {spaces}>{table}</office:document-content>")


@pytest.mark.parametrize(("ending", "write"), [("xlsx", write_xlsx), ("ods", write_ods)])
@pytest.mark.parametrize(
    "cells", [["70%", "55%", "100%"], ["70%", "55%", "105%"], ["70%", "75", "7%"], ["7", "5", "9"]]
)
def test_a_workbook_gives_what_its_csv_gives(tmp_path, saved, ending, write, cells):
    rows = [["score", "estimate"], *zip(["12", "14", "16"], cells, strict=True)]
    write(book := tmp_path / f"exam.{ending}", rows)
    text = saved("\n".join(map(",".join, rows)))
    for read in (tk.read_estimates, lambda path: tk.read_scores(path, **TEST)):
        assert outcome(read, book) == outcome(read, text)
    assert tk.read_estimates(book).estimate.tolist() == [float(cell.rstrip("%")) for cell in cells]


@pytest.mark.parametrize("estimates", [[0.7, 0.55, 1.05, 0.8], [0.7, 15, 12, 18], [0.7, 0.5, 0.9, 0.8]])
def test_shares_that_have_lost_their_sign_are_refused(estimates):
    table = pd.DataFrame({"score": [12, 14, 16, 15], "estimate": estimates})
    for read in (tk.read_estimates, pairs):
        with pytest.raises(tk.DataError, match=r"'0\.7' looks like a share"):
            read(table)


def test_a_share_among_percentiles_or_ratings_is_refused(choices):
    with pytest.raises(tk.DataError, match="looks like a share"):
        pairs(CLASS.assign(rank=[0.7, *range(40, 95, 5)]), percentile="rank")
    with pytest.raises(tk.DataError, match="looks like a share"):
        tk.read_trials(choices().assign(confidence=[0.7, 55, 75, 90] * 50))


def test_small_values_that_belong_are_read():
    random = np.random.default_rng(1)
    for values in (random.normal(size=(50, 2)), random.random((50, 2)), random.uniform(0, 100, (200, 2))):
        assert len(tk.read_estimates(pd.DataFrame(values.round(2), columns=["score", "estimate"]))) == len(values)
    assert pairs(CLASS.assign(score=[0.5, 0.25, *range(10)]))[1][0] == 0.25
    assert pairs(CLASS.assign(score=[0.7, 4.3, *range(10)]))[0][0] == 0.7
