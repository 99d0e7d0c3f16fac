import gzip
import io
import random
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from flow_files import read
from hypothesis import given, settings
from hypothesis import strategies as st

from nile.basin.files import load_basin
from nile.basin.futures import mean_flows
from nile.basin.inflows import load_inflows, template_csv
from nile.basin.schema import MAX_MONTHS
from nile.errors import InputError

FLOWS = [1500.0 + month for month in range(24)]


def record(count=24, first_month=1, prefix=""):
    months = range(first_month - 1, first_month - 1 + count)
    return [f"{prefix}{1999 + month // 12},{month % 12 + 1},{1500 + month}" for month in months]


def parse(basin, rows, header="year,month,BlueNile", unit=None):
    return read(basin, "\n".join([header, *rows]).encode(), "folder/f.csv", unit=unit)


def blue_nile(futures):
    return futures.flows_m3s[..., 0].tolist()


def dated(dates):
    return [f'"{date}",{flow}' for date, flow in zip(dates, FLOWS, strict=False)]


def as_workbook(frame):
    frame.to_excel(buffer := io.BytesIO(), index=False)
    return buffer.getvalue()


def test_the_template_reads_back_as_the_means(basin, tmp_path):
    (tmp_path / "t.csv").write_text(template_csv(basin))
    futures = load_inflows(tmp_path / "t.csv", basin)
    assert futures.fingerprint == mean_flows(basin).fingerprint
    assert (futures.label, futures.first_year, futures.notes) == ("the record t.csv", basin.first_year, ())


def test_a_catchment_left_out_keeps_its_means(basin):
    futures = parse(basin, record(), "Year, MONTH ,blue nile")
    assert blue_nile(futures) == [FLOWS]
    np.testing.assert_array_equal(futures.flows_m3s[..., 1:], mean_flows(basin).flows_m3s[:, :24, 1:])
    (note,) = futures.notes
    assert "Atbara" in note and "BlueNile" not in note


def test_columns_go_by_name_and_an_index_is_ignored(basin):
    futures = parse(basin, [f"{row},300,{line}" for row, line in enumerate(record())], ",Atbara,year,month,BlueNile")
    assert blue_nile(futures) == [FLOWS]
    assert (futures.flows_m3s[..., -1] == 300).all()


@pytest.mark.parametrize("spelling", ["%Y,%b", "%Y,%B", "%Y.0,%m.0"])
def test_month_spellings(basin, spelling):
    months = pd.date_range("1999-01", periods=24, freq="MS").strftime(spelling)
    assert blue_nile(parse(basin, [f"{month},{flow}" for month, flow in zip(months, FLOWS, strict=True)])) == [FLOWS]


@pytest.mark.parametrize("day", ["MS", "ME"])
@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y-%m", "%Y/%m/%d %H:%M", "%Y-%m-%dT%H:%M:%S+02:00", "%Y%m", "%Y%m%d", "%YM%m", "%m/%Y"),
        *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y", "%b-%y", "%B %Y", "%A, %B %d, %Y"),
    ],
)
def test_date_spellings(basin, spelling, day):
    futures = parse(basin, dated(pd.date_range("1999-01", periods=24, freq=day).strftime(spelling)), "date,BlueNile")
    assert (blue_nile(futures), futures.first_year) == ([FLOWS], 1999)
    assert any("two digits" in note for note in futures.notes) == ("%y" in spelling)


@pytest.mark.parametrize("heading", ["Month", ""])
def test_dates_under_another_heading(basin, heading):
    dates = pd.period_range("1999-01", periods=24, freq="M")
    assert blue_nile(parse(basin, dated(dates), f"{heading},BlueNile")) == [FLOWS]
    with pytest.raises(InputError, match="needs the columns year and month"):
        parse(basin, ["January,1"], f"{heading},BlueNile")


def test_excel_dates(basin):
    dates = pd.date_range("1999-01", periods=24, freq="MS")
    stored = read(basin, as_workbook(pd.DataFrame({"Date": dates, "Blue Nile": FLOWS})), "f.xlsx")
    serial = parse(basin, dated(36161 + (dates - dates[0]).days), "date,BlueNile")
    assert (blue_nile(stored), stored.first_year) == (blue_nile(serial), serial.first_year) == ([FLOWS], 1999)


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (["01/02/2024", "02/03/2024"], "row 2, column date: '01/02/2024' could be in Feb 2024 or Jan 2024"),
        (["13/01/2024", "13/02/2024", "03/13/2024"], "row 4, .* is not day/month/year like the other rows"),
        (["2024-01", "2024-13"], "row 3, column date: '2024-13' is not a date"),
        (["2024-01-01", "2024-01-01"], "row 3: 1 Jan 2024 is in row 2 already"),
    ],
)
def test_bad_dates(basin, dates, message):
    with pytest.raises(InputError, match=message):
        parse(basin, dated(dates), "date,BlueNile")


@pytest.mark.parametrize(
    ("header", "unit", "cell"),
    [
        ("Blue Nile (MCM)", None, 2678.4),
        ("BlueNile [million m³/month]", "mcm", 2678.4),
        ("BlueNile_bcm", None, 2.6784),
        ("BlueNile\n,,km3", None, 2.6784),
        ("BlueNile", "bcm", 2.6784),
    ],
)
def test_volumes_become_flows(basin, header, unit, cell):
    futures = parse(basin, [f"2024,{month},{cell}" for month in range(1, 13)], f"year,month,{header}", unit)
    assert blue_nile(futures)[0][:2] == pytest.approx([1000, 1000 * 31 / 28])


@pytest.mark.parametrize(
    ("header", "unit", "message"),
    [
        ("year,month,BlueNile [m³/s]", "mcm", "is in m³/s, but MCM was chosen"),
        ("year,month,BlueNile (cfs)", None, "unknown unit"),
        ("year,month,BlueNile (MCM/year)", None, "unknown unit"),
        ("year,month,BlueNile\n,,cfs", None, "row 2, column BlueNile: 'cfs' is an unknown unit"),
        ("year,month,BlueNile_mcm\n,,BCM", None, "row 2, .* not the unit that the heading names"),
        ("year,month,BlueNile", "bcm", "rows 2 to 25: read as BCM, it is above the limit"),
        ("year,month,Congo", None, "has 'Congo'.* BlueNile, .*Atbara"),
        ("year,month,BlueNile,BlueNile_m3s", None, "are both BlueNile"),
        ("year,month,trace", None, "no column of flows"),
        ("year,Atbara,BlueNile", None, "needs the columns year and month"),
    ],
)
def test_bad_headers(basin, header, unit, message):
    with pytest.raises(InputError, match=message):
        parse(basin, record(), header, unit)


def test_an_odd_volume_gets_a_note(basin):
    note = parse(basin, [f"2024,{month},1000" for month in range(1, 13)]).notes[-1]
    assert "Blue Nile brings 31.54 BCM" in note and "50.3" in note and "unit" in note


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "after row 4: there is a gap, with no whole flow for Apr 1999"),
        ("1999,3,1", "row 5: Mar 1999 is in row 4 already"),
        ("1999,4,-5", "row 5, column 'BlueNile': -5 is negative"),
        ("1999,4,33333", "row 5: .* over 5 times the highest monthly mean"),
        ("1999,4,", "row 5: there is a gap"),
        ("1999,13,1", "row 5, column month: '13' is not a month"),
        ("1999.5,4,1", "row 5, column year: '1999.5' is not a year"),
    ],
)
def test_bad_rows(basin, line, message):
    with pytest.raises(InputError, match=message):
        parse(basin, [*record()[:3], line, *record()[4:]])


@pytest.mark.parametrize(
    ("rows", "message"),
    [([], "no rows"), (record(11), "11 months"), (record(12, 7), "6 months from"), (record(MAX_MONTHS + 1), "12,001")],
)
def test_horizon_limits(basin, rows, message):
    with pytest.raises(InputError, match=message):
        parse(basin, rows)


def test_a_record_starts_at_its_first_january_and_keeps_its_tail(basin):
    futures = parse(basin, record(18, first_month=10))
    assert (blue_nile(futures), futures.first_year) == ([list(range(1512, 1527))], 2000)
    assert "Oct 1999 to Dec 1999" in futures.notes[0]


def test_traces_keep_the_files_order_whatever_the_rows(basin):
    rows = record(prefix="wet,") + record(first_month=25, prefix="dry,")
    rows[1:] = random.Random(0).sample(rows[1:], len(rows) - 1)
    futures = parse(basin, rows, "trace,year,month,BlueNile")
    assert blue_nile(futures) == [FLOWS, [flow + 24 for flow in FLOWS]]
    assert futures.label == "2 traces of f.csv"


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (record(23, prefix="b,"), "row 48, trace 'b': ends after 23 months, but trace 'a' has 24"),
        (record(24, 2, "b,"), "row 26, trace 'b': starts in Feb 1999"),
        (record(prefix=","), "row 26, column trace: the cell is empty"),
    ],
)
def test_bad_traces(basin, second, message):
    with pytest.raises(InputError, match=message):
        parse(basin, record(prefix="a,") + second, "trace,year,month,BlueNile")


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("wheeler-2018/baseline.csv.gz", (100, 600)),
        ("wheeler-2018/persistent.csv.gz", (100, 600)),
        ("sari-2022/inflows.csv", (1, 240)),
        ("kontak-2024/inflows.csv", (1, 240)),
    ],
)
def test_published_files_match_pandas(basin, reference, name, shape):
    basin = basin if name.startswith("wheeler") else load_basin(name.split("/")[0])
    futures = load_inflows(reference / name, basin)
    expected = pd.read_csv(reference / name, dtype=str).map(float)
    for index, inflow in enumerate(basin.inflows):
        if inflow.name in expected:
            np.testing.assert_array_equal(futures.flows_m3s[..., index], np.reshape(expected[inflow.name], shape))


_TRACES = "\n".join(["trace,year,month,BlueNile", *record(12, prefix="1,"), *record(12, prefix="2,")]).encode()
_DATES = "\n".join(["date;BlueNile", ";MCM", *(f"01/{month}/99;1.234,5" for month in range(1, 13))]).encode()
SAMPLES = {
    "traces.csv": _TRACES,
    "dates.csv": _DATES,
    "f.csv.gz": gzip.compress(_TRACES, mtime=0),
    "f.xlsx": as_workbook(pd.read_csv(io.BytesIO(_TRACES))),
}
PIECES = st.binary(max_size=4) | st.text(',;\t\n\r"-./:0123456789eE ²٣\0', max_size=6).map(str.encode)
EDITS = st.tuples(st.integers(0, 10_000), st.sampled_from([0, 1, 2, 5, 10_000]), PIECES)


@settings(max_examples=150)
@pytest.mark.parametrize("source", SAMPLES)
@given(edits=st.lists(EDITS, min_size=1, max_size=3))
def test_a_damaged_file_loads_or_gives_an_input_error(basin, source, edits):
    content = bytearray(SAMPLES[source])
    for position, removed, inserted in edits:
        start = position % (len(content) + 1)
        content[start : start + removed] = inserted
    with suppress(InputError):
        futures = read(basin, bytes(content), source)
        assert futures.months >= 12 and np.isfinite(futures.flows_m3s).all() and futures.flows_m3s.min() >= 0
