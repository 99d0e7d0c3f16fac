import bz2
import csv
import gzip
import io
import lzma
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nile.errors import InputError
from nile.tables import reading, rows
from nile.tables.reading import read_table
from nile.tables.table import normalise
from nile.tables.writing import to_csv

PLAIN = b"a,b\n1.5,1234\n-2,0.25\n"
VALUES = [[1.5, 1234], [-2, 0.25]]


def read(content, source="t.csv"):
    return read_table(content.encode() if isinstance(content, str) else content, source, {"a", "b"}.__contains__)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for row in lines:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


PACKED = {
    "t.csv.gz": gzip.compress(PLAIN),
    "t.csv.bz2": bz2.compress(PLAIN),
    "t.CSV.XZ": lzma.compress(PLAIN),
    "t.zip": zipped({"d/": "", "d/t.csv": PLAIN, "__MACOSX/d/._t.csv": "x", "README.txt": "x"}),
    "t.xlsx": workbook(notes=[["a"]], data=[["Title"], [], [None, "a", "b"], [None, "1,5", 1234], [None, -2, 0.25]]),
}


def test_normalise():
    assert normalise(" Blue_Nile (m³/s) ") == "bluenilem3s"


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeffa,b\r\n1.5,1234\r\n-2,0.25",
        "a,b\r1.5,1234\r-2,0.25\r",
        "sep=;\na;b\n1,5;1.234\n-2;0,25\n",
        "a\tb\n1,5\t1\u202f234\n−2\t2,5E-1\n",
        "a,b\n١٫٥,1234\n-2,０．２５\n",
        'a,b\n1.5,"1,234"\n-2,.25\n',
        'a,b\n"1,5",1234\n-2,"0,25"\n',
        'Title; with, marks\na,made today\n\n a , "b",,\n 1.5 , 1234 ,,\n,,,\n\n-2,0.25\n \n',
        ",a,,b\n0,1.5,,1234\n1,-2,,0.25\n",
    ],
)
def test_spellings_of_one_table(text):
    assert read(text).numbers(["a", "b"]).tolist() == VALUES


@pytest.mark.parametrize("source", PACKED)
def test_packed_files(source):
    assert read(PACKED[source], source).numbers(["a", "b"]).tolist() == VALUES


@pytest.mark.parametrize("source", PACKED)
def test_damaged_files(source):
    for content in (PACKED[source][:-30], PLAIN, b""):
        with pytest.raises(InputError, match=source):
            read(content, source)


@pytest.mark.parametrize("cell", ["nan", "inf", "1e999", "n/a", "1_0", "1,2,3", "12 5", "-", "5%"])
def test_a_bad_number_is_named_with_its_real_row(cell):
    with pytest.raises(InputError, match=f"t.csv: row 6, column b: '{cell}' is not a finite number"):
        read(f"Title\n\na;b\n1;2\n\n3;{cell}\n").numbers(["a", "b"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1\n", "row 2, column b: the cell is empty"),
        ("a,b\n1,5,2,5\n", "row 2: '2' lies beyond the 2 columns"),
        ("a;b\n1;1.234\n", "row 2, column b: '1.234' could be 1.234 or 1234"),
        ('a,b\n1,"1,234"\n', "'1,234' could be 1.234 or 1234"),
        ("a;b\n1,5;2.5\n1;1,234\n", "row 3, column b: '1,234' could be"),
        ("a,b,A\n1,2,3\n", "'A' appears twice"),
        ("x,y\n1,2\n", "no header row .* 'x,y'"),
        ("\n", "it is empty"),
        pytest.param('a,b\n"' + "1,2\n" * 50_000, "never closed", id="open quote"),
    ],
)
def test_messages(text, message):
    with pytest.raises(InputError, match=message):
        read(text).numbers(["a", "b"])


def test_a_workbooks_numbers_do_not_settle_its_text():
    assert read(workbook(s=[["a", "b"], [1.234, "1,5"]]), "t.xlsx").numbers(["a", "b"]).tolist() == [[1.234, 1.5]]
    with pytest.raises(InputError, match="could be"):
        read(workbook(s=[["a", "b"], [2.5, "1,234"]]), "t.xlsx").numbers(["a", "b"])


def test_two_tables_in_one_file_are_refused():
    with pytest.raises(InputError, match="'wet' and 'dry'"):
        read(workbook(wet=[["a", "b"], [1, 1]], dry=[["a", "b"], [2, 2]]), "t.xlsx")
    with pytest.raises(InputError, match="one CSV file, not 2"):
        read(zipped({"wet.csv": PLAIN, "dry.csv": PLAIN}), "t.zip")


@pytest.mark.parametrize("limit", ["LIMIT_MB", "UNPACKED_LIMIT_MB", "MAX_ROWS", "MAX_CELLS"])
@pytest.mark.parametrize("source", PACKED)
def test_limits(monkeypatch, limit, source):
    monkeypatch.setattr(reading if limit.endswith("MB") else rows, limit, 0)
    with pytest.raises(InputError, match="larger than the limit"):
        read(PACKED[source], source)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_floats_come_back_exactly(values):
    assert read(to_csv(pd.DataFrame({"a": values}))).numbers(["a"])[:, 0].tolist() == values


def test_the_published_front_matches_pandas(reference):
    path = reference / "sari-2022/baseline_results.csv"
    table = read_table(path.read_bytes(), path.name, lambda key: key == "v0")
    expected = pd.read_csv(path, index_col=0, dtype=str).map(float)
    assert table.headings == ("", *expected.columns)
    np.testing.assert_array_equal(table.numbers(list(expected.columns)), expected)


@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_text_cannot_become_a_formula(dtype):
    texts = ["=1+1", "+x", "-1+1", "@x", "\tx", "\rx", " =x", "x\r=1", "a,b", None]
    frame = pd.DataFrame({"=name": pd.Series(texts, dtype=dtype), "value": -1.5}).set_axis([7] * len(texts))
    before = frame.copy()
    names, values = zip(*csv.reader(io.StringIO(to_csv(frame), newline="")), strict=True)
    assert names == ("'=name", "'=1+1", "'+x", "'-1+1", "'@x", "'\tx", "'\nx", "' =x", "x\n=1", "a,b", "")
    assert set(values[1:]) == {"-1.5"}
    pd.testing.assert_frame_equal(frame, before)


def test_numbers_among_text_stay_numbers():
    assert to_csv(pd.DataFrame({"a": [-1, "-x", -0.1, "-2.5"]})) == "a\n-1\n'-x\n-0.1\n-2.5\n"
    assert to_csv(pd.DataFrame({"a": pd.Series([], dtype=object)})) == "a\n"
