import json

import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

import toolkit as tk

CLEAN = pd.DataFrame({"Name": ["a", "b", "c", "d"], "Points": [7, 4.5, 10, 0], "Predicted": [8, 6, 9.5, 3]})
EXPECTED = [[7, 8], [4.5, 6], [10, 9.5], [0, 3]]
CSV = CLEAN.to_csv(index=False)


def read(source, **options):
    return tk.read_scores(
        source, **{"score": "Points", "estimate": "Predicted", "n_items": 10, "guess": 0.25, **options}
    )


def pairs(scores):
    return scores.people[["score", "estimate"]].to_numpy().tolist()


@given(
    halves=st.lists(st.tuples(st.integers(3, 20), st.integers(3, 20)), min_size=1, max_size=30),
    dialect=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("\t", "."), ("|", ".")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from([[], ["Prüfung, Herbst"], ["Exam", "", "Exported today"]]),
    header=st.sampled_from(["{}", " {} ", '"{}"']),
    cell=st.sampled_from(["{}", " {} ", '"{}"', "{} / 10"]),
)
def test_any_usual_way_of_saving_gives_the_same_scores(
    tmp_path, halves, dialect, encoding, newline, title, header, cell
):
    separator, mark = dialect
    rows = [["Élève", *(cell.format(f"{half / 2:g}".replace(".", mark)) for half in pair)] for pair in halves]
    lines = [
        *title,
        separator.join(map(header.format, ["Name", "POINTS", "predicted"])),
        *map(separator.join, rows),
        separator * 2,
        "",
    ]
    (tmp_path / "exam.csv").write_bytes(newline.join(lines).encode(encoding))
    assert pairs(read(tmp_path / "exam.csv")) == [[a / 2, b / 2] for a, b in halves]


def test_excel_spss_parquet_and_frames(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"notes": ["see the other sheet"]}).to_excel(book, sheet_name="Notes")
        CLEAN.to_excel(book, sheet_name="Marks", startrow=3, startcol=2, index=False)
    pyreadstat.write_sav(CLEAN, str(tmp_path / "a.sav"))
    CLEAN.to_parquet(tmp_path / "a.parquet")
    for source in [*tmp_path.iterdir(), CLEAN, CLEAN.astype(str), CLEAN.convert_dtypes()]:
        assert pairs(read(source)) == EXPECTED


def test_two_fitting_sheets_are_ambiguous(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        CLEAN[:1].to_excel(book, sheet_name="Autumn")
        CLEAN.to_excel(book, sheet_name="Spring")
    with pytest.raises(tk.DataError, match=r"'Autumn', 'Spring'.*sheet="):
        read(tmp_path / "a.xlsx")
    assert pairs(read(tmp_path / "a.xlsx", sheet="spring")) == EXPECTED


def test_a_qualtrics_export(saved, reasons):
    names = ["Status", "Finished", "ResponseId", "Points", "Predicted", "Comment"]
    rows = [
        ["Response Type", "Finished", "Response ID", "Score", "How many\ndid you get?", "Any\tcomments?"],
        [json.dumps({"ImportId": name}) for name in names],
    ]
    rows += [["IP Address", "True", "R_1", *pair, "two\nlines"] for pair in EXPECTED]
    rows += [["IP Address", "False", "R_2", 1, 1, ""], ["Survey Preview", "True", "R_3", 2, 2, ""]]
    scores = read(saved(pd.DataFrame(rows, columns=names).to_csv(sep="\t", index=False), "utf-16"))
    assert pairs(scores) == EXPECTED
    assert reasons(scores) == {
        "extra header of a survey export": 2,
        "survey preview or spam": 1,
        "unfinished survey response": 1,
    }


def test_missing_marks_and_footers_are_left_out_and_reported(saved, capsys, reasons):
    marks = ["absent", "NULL", "", "N/A", "-", "#N/A", "-99", "sick"]
    scores = read(saved(CSV + "".join(f"x,{mark},5\n" for mark in marks) + "Average,5.4,6.6\n"), missing="sick")
    assert pairs(scores) == EXPECTED
    assert reasons(scores) == {"summary of the others (Average)": 1, "no score": 8}
    assert "Left out 8 rows: no score." in capsys.readouterr().out


def test_a_student_called_max_is_no_summary_but_a_footer_of_them_is(saved):
    assert read(saved(CSV + "Max,5,5\n")).n_people == 5
    assert read(saved(CSV + "\nMean,5,5\nMax,10,9.5\nSD,4,3\n")).n_people == 4


def test_a_level_called_average_is_no_summary(saved):
    assert read(saved("Level,Points,Predicted\nhigh,9,9\naverage,5,6\nlow,2,4\n"), group="Level").n_people == 3


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["33%", "67 %", "100%"], {}),
        ([33.3, 66.7, 100], {"score_unit": "percent"}),
        ([1 / 3, 2 / 3, 1], {"score_unit": "proportion"}),
    ],
)
def test_rounded_percentages_become_the_points_they_stand_for(cells, options):
    assert read(pd.DataFrame({"Points": cells, "Predicted": 5}), n_items=30, **options).people.score.tolist() == [
        10,
        20,
        30,
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("e,11,5", r"exam.csv, column 'Points', row 6: '11' is outside 0 to 10.*n_items"),
        ("e,5,-1", "column 'Predicted', row 6.*outside"),
        ("e,7/12,5", "row 6.*not out of 10"),
        ("e,seven,5", "row 6: 'seven' is not a number.*missing="),
        ("e,10-Jul,5", "not a number"),
        ("e,70%,5", "no % sign"),
        ("e,7,5,8,5", "row 6.*beyond the header"),
    ],
)
def test_ambiguity_names_the_place_and_the_remedy(saved, row, message):
    with pytest.raises(tk.DataError, match=message):
        read(saved(f"{CSV}{row}\n"))


def test_other_refusals(saved, tmp_path, monkeypatch):
    cases = {
        "Did you mean 'Points'": lambda: read(saved(CSV), score="Pionts"),
        "2 columns called": lambda: read(saved("Points,Points,Predicted\n1,2,3\n")),
        "proportion": lambda: read(CLEAN.assign(Points=CLEAN.Points / 10)),
        "is empty": lambda: read(saved("")),
        "No row has both": lambda: read(saved("Points,Predicted\n")),
        "No file matches": lambda: read(tmp_path / "absent*.csv"),
        "could not be read as a .xlsx": lambda: read(saved(CSV, name="fake.xlsx")),
        "not text": lambda: read(saved("\0\1\2" * 99)),
    }
    for message, attempt in cases.items():
        with pytest.raises(tk.DataError, match=message):
            attempt()
    with pytest.raises(TypeError, match="guess"):
        tk.read_scores(CLEAN, score="Points", estimate="Predicted", n_items=10)
    monkeypatch.setattr("toolkit.input.files.MAX_BYTES", 10)
    with pytest.raises(tk.DataError, match="the limit is"):
        read(saved(CSV))


def test_jansens_exclusion_rules_count_each_person_once(reasons):
    people = pd.DataFrame(
        {"ok": ["no", *["yes"] * 6], "seconds": [10, 299, *[300] * 5], "ip": ["a", "b", "c", "c", None, "a", "d"]}
    )
    kept = tk.exclude_people(people, attention="ok", duration="seconds", identifier="ip")
    assert kept.ip.tolist() == ["a", "d"]
    assert list(reasons(kept).values()) == [1, 1, 2, 1]


CLASS = "Name,Points,Predicted\n" + "".join(f"s{k},{k % 9},{k % 4 + 5}\n" for k in range(20))


@pytest.mark.parametrize(
    "footer",
    [
        "Average,3.7,6.5\nStandard deviation,2.7,1.1\nHighest,8,8\nLowest,0,5",
        "Class average (n=20),4,7",
        "AVG,4,7\nSD,3,1\nN,20,20",
        "Out of,10,10",
        ",3.65,6.5",
        "Durchschnitt,3.7,6.5",
    ],
)
def test_footers_are_no_students(saved, footer):
    assert pairs(read(saved(CLASS + footer))) == pairs(read(saved(CLASS)))


def test_students_near_a_footer_are_never_lost(saved):
    assert read(saved(CLASS + "Max,5,5\nAverage,4,6")).n_people == 21
    assert read(saved("Set,Points,Predicted\nhigh,1,2\naverage,1,2\nlow,5,9\naverage,5,9\nlow,5,9")).n_people == 5
    with pytest.raises(tk.DataError, match=r"row 23: 'Quartil' stands below a summary"):
        read(saved(CLASS + "Average,4,6\nQuartil,2,6"))


def test_a_spreadsheets_percentages_are_not_divided_twice():
    with pytest.raises(tk.DataError, match="proportion"):
        read(CLEAN.assign(Points=CLEAN.Points / 10), score_unit="percent")


def test_other_scales_share_one_thousands_mark_and_refuse_codes(saved):
    table = tk.read_estimates(saved("score;estimate\n1.200;1.300\n980;1.000\n"))
    assert table.to_numpy().tolist() == [[1200, 1300], [980, 1000]]
    with pytest.raises(tk.DataError, match="looks like a code"):
        tk.read_estimates(pd.DataFrame({"score": range(90, 110), "estimate": [999, *range(91, 110)]}))


@pytest.mark.parametrize("share", [0.5, 0.75, 0.7])
@pytest.mark.parametrize("lowest", [55, 5])
def test_any_share_among_percentages_is_refused(share, lowest):
    table = pd.DataFrame({"score": [10, 12, 14, 16, 13], "estimate": [75, share, 60, 80, lowest]})
    with pytest.raises(tk.DataError, match="looks like a share"):
        tk.read_estimates(table)
    with pytest.raises(tk.DataError, match="looks like a share"):
        tk.read_scores(table, n_items=20, guess=0, estimate_unit="percent")
    half_point = table.assign(estimate=[15, 0.5, 12, 6, 11])
    assert tk.read_scores(half_point, n_items=20, guess=0).people.estimate[1] == 0.5
