"""Files as hydrologists have them give the record that they hold, or a refusal with its cause."""

import numpy as np
import pandas as pd
import pytest
from commands import nile
from flow_files import CASES, FLOWS, RIGHT, RIVERS, flows_of, ods, read, read_case, rows_of, text, xlsx
from numpy.testing import assert_allclose, assert_array_equal
from rivers import farm, small_basin, spring, tank

from nile.basin.inflows import load_inflows
from nile.basin.reading import Doubt, Reading
from nile.errors import InputError

MONTHS = pd.date_range("2001-01", periods=72, freq="MS")
BLUE = RIGHT["Blue Nile"]


def dated(dates):
    return RIGHT[list(RIVERS)].assign(Date=list(dates))[["Date", *RIVERS]]


def with_blue(rows, value):
    return RIGHT.assign(**{"Blue Nile": BLUE.astype(object).mask(BLUE.index.isin(rows), value)})


def in_water_years(start):
    return RIGHT.assign(year=RIGHT.year - (RIGHT.month < start))[start - 1 : start + 59]


def remedy(basin, content, message):
    with pytest.raises(Doubt, match=message) as raised:
        read(basin, content)
    return raised.value.remedy


@pytest.mark.parametrize(
    "name",
    [
        *("right.csv", "stations.csv", "milliard.csv", "remarks-column.csv", "pywr-csvrecorder.csv"),
        *("windows-1252.csv", "old.xls", "sheet-each.xlsx", "year-once.xlsx"),
    ],
)
def test_files_that_need_no_help(basin, name):
    futures = read_case(basin, name)
    assert futures.first_year == 2001
    if name == "milliard.csv":  # a leap February's volume passes in the model's 28 days
        assert_allclose(flows_of(futures), FLOWS * np.where(MONTHS == "2004-02", 29 / 28, 1)[:, None], atol=0.03)
    else:
        assert_array_equal(flows_of(futures), FLOWS)
    assert any("'Remarks'" in note for note in futures.notes) == (name == "remarks-column.csv")


@pytest.mark.parametrize("name", ["water-year-july.csv", "water-year-slash.csv", "water-year-july-right.csv"])
def test_water_years_from_july(basin, name):
    futures = read_case(basin, name)
    assert futures.first_year == 2002
    assert_array_equal(flows_of(futures), FLOWS[12:66])


@pytest.mark.parametrize("start", range(2, 13))
def test_water_years_from_any_month(basin, start):
    table, expected = in_water_years(start), FLOWS[12 : start + 59]
    for rows in (table, table[::-1], table.rename(columns={"year": "Water year"})):
        assert_array_equal(flows_of(read(basin, rows)), expected)
    assert read(basin, table.assign(year=table.year + 1), shift_months=-12).first_year == 2002
    as_dates = dated(MONTHS)[start - 1 : start + 59].assign(Date=table.year * 100 + table.month)
    assert_array_equal(flows_of(read(basin, as_dates, **remedy(basin, as_dates, "changes in"))), expected)


def test_water_years_with_gaps_or_sorted_by_month(basin):
    table = in_water_years(7)
    filled = read(basin, table.drop([15, 20, 27, 33, 40, 45]), fill_gaps=True)
    assert (flows_of(filled) == FLOWS[12:66]).all(axis=1).sum() >= 48
    assert_array_equal(flows_of(read(basin, table.sort_values(["year", "month"]), water_year=7)), FLOWS[12:66])


@pytest.mark.parametrize("table", [in_water_years(10), RIGHT[6:], dated(MONTHS)])
def test_a_water_year_that_the_file_contradicts_is_refused(basin, table):
    with pytest.raises(InputError, match="water_year"):
        read(basin, table, water_year=7)


@pytest.mark.parametrize(
    ("name", "shift", "expected"),
    [("water-month-numbers.csv", 6, FLOWS[12:66]), ("period-end-midnight.csv", -1, FLOWS)],
)
def test_a_flood_in_the_wrong_month(basin, name, shift, expected):
    assert remedy(basin, (CASES / name).read_bytes(), r"rows \d+ to \d+: its flood comes") == {"shift_months": shift}
    assert_array_equal(flows_of(read_case(basin, name, shift_months=shift)), expected)
    with pytest.raises(Doubt, match=f"shift_months={shift}"):
        read_case(basin, name, shift_months=3)


@pytest.mark.parametrize("start", range(2, 13))
def test_months_counted_from_another_start(basin, start):
    table = in_water_years(start).assign(month=list(range(1, 13)) * 5)
    futures = read(basin, table, **remedy(basin, table, "its flood comes"))
    assert_array_equal(flows_of(futures), FLOWS[12 : start + 59])


@pytest.mark.parametrize("zone", ["Africa/Cairo", "Africa/Addis_Ababa", "Asia/Kolkata", "America/Denver"])
@pytest.mark.parametrize("spelling", ["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S+00:00", "%Y-%m-%d %H:%M"])
def test_local_midnight_stamped_in_utc(basin, zone, spelling):
    table = dated(MONTHS.tz_localize(zone, nonexistent="shift_forward").tz_convert("UTC").strftime(spelling))
    is_unmarked = spelling.endswith("%M") and zone != "America/Denver"
    reading = remedy(basin, table, "a day early") if is_unmarked else {}
    assert_array_equal(flows_of(read(basin, table, **reading)), FLOWS)


@pytest.mark.parametrize(
    ("name", "message", "count"),
    [("missing-9999.csv", "rows 15 to 17.*9999", 3), ("missing-year-as-zero.csv", "rows 26 to 37.* 0 for a year", 12)],
)
def test_codes_are_refused_with_their_rows_and_filled_only_when_asked(basin, name, message, count):
    said = remedy(basin, (CASES / name).read_bytes(), message)
    with pytest.raises(Doubt, match="there is a gap"):
        read_case(basin, name, **said)
    filled = read_case(basin, name, **said, fill_gaps=True)
    assert f"{count} missing months were filled for BlueNile" in " ".join(filled.notes)
    assert_allclose(flows_of(filled), FLOWS, rtol=0.5)
    assert "on trust" in " ".join(read_case(basin, name, trust=True).notes)


@pytest.mark.parametrize("code", [999, 999.9, 9999.99, 99999, -1, -99, -999.0, -9999, 0, "NA", "n/a", "", "--"])
def test_other_codes(basin, code):
    table = with_blue([19, 20], code)
    said = remedy(basin, table, "rows 21 to 22")
    assert_allclose(flows_of(read(basin, table, **said | {"fill_gaps": True})), FLOWS, rtol=0.1)


def test_a_long_negative_code_is_named_in_full(basin):
    remedy(basin, with_blue([19], -8888888), "-8888888 is negative.*missing=-8888888$")


def test_a_true_999_is_a_flow_and_a_code_that_is_not_there_is_refused(basin):
    assert flows_of(read(basin, with_blue([10], 999)))[10, 0] == 999
    with pytest.raises(InputError, match="missing=8888 would have no effect"):
        read(basin, RIGHT, missing=[8888])


def test_gaps_at_the_ends_are_trimmed_and_named(basin):
    futures = read(basin, with_blue([0, 1, 70, 71], -9999))
    assert_array_equal(flows_of(futures), FLOWS[12:70])
    assert "Jan 2001 to Dec 2001" in futures.notes[0] and "Nov 2006 to Dec 2006" in futures.notes[1]


@pytest.mark.parametrize(("factor", "unit"), [(2.63, "mcm"), (2.0, "mcm"), (0.0864, "mcm-day"), (0.00263, "bcm")])
def test_a_volume_that_fits_another_unit(basin, factor, unit):
    table = RIGHT[["year", "month"]].assign(BlueNile=BLUE * factor)
    assert remedy(basin, table, "would fit as") == {"unit": unit}


def test_two_sheets_for_one_river_need_a_choice(basin):
    with pytest.raises(Doubt, match="'Corrected' and 'Superseded' both hold"):
        read_case(basin, "sheet-wrong.xlsx")
    assert_array_equal(flows_of(read_case(basin, "sheet-wrong.xlsx", sheets=["Corrected"])), FLOWS)
    with pytest.raises(InputError, match="no sheet 'Third'"):
        read_case(basin, "sheet-wrong.xlsx", sheets=["Third"])


@pytest.mark.parametrize("save", [xlsx, ods])
def test_a_river_on_its_own_sheet_and_a_cover(basin, save):
    own = rows_of(RIGHT[["year", "month", "Atbara"]].rename(columns={"Atbara": "Flow"}))
    sheets = {"About": [["Station", "El Diem"], ["Year", 2007]], "Main": rows_of(RIGHT.drop(columns="Atbara"))}
    futures = read(basin, save(sheets | {"Atbara": own}), f"f.{save.__name__}")
    assert_array_equal(flows_of(futures), FLOWS)
    assert "'About'" in futures.notes[0]
    with pytest.raises(Doubt, match="looks like Atbara"):
        read(basin, save(sheets | {"Atbra": own}), f"f.{save.__name__}")


def test_a_unit_in_the_title(basin):
    assert_allclose(read_case(basin, "title-unit.csv").flows_m3s[0, :12, 0], basin.inflows[0].mean_m3s, atol=0.03)
    assert_array_equal(
        flows_of(read(basin, text([["Before the dam of 74 BCM; mean 50 BCM a year"], *rows_of(RIGHT)]))), FLOWS
    )


@pytest.mark.parametrize("name", ["wide.csv", "grdc-like.txt"])
def test_files_that_name_no_river(basin, name):
    with pytest.raises(Doubt, match="Say which inflow"):
        read_case(basin, name)
    assert_array_equal(read_case(basin, name, "Blue Nile").flows_m3s[0, :, 0], BLUE)


def test_days_are_averaged(basin):
    days = pd.read_csv(CASES / "daily.csv", index_col=0, parse_dates=True)["Blue Nile"]
    assert_allclose(read_case(basin, "daily.csv", "BlueNile").flows_m3s[0, :, 0], days.resample("MS").mean())
    leap = days.set_axis(pd.date_range("2004-01-01", periods=len(days), name="Date"))
    assert read(basin, leap.drop("2004-02-29").reset_index()).months == 23
    with pytest.raises(Doubt, match="no whole flow for Feb 2004"):
        read(basin, leap.drop("2004-02-10").reset_index())


def test_ten_day_flows_are_weighted_by_their_days(basin):
    table = pd.concat([RIGHT.assign(dekad=dekad) for dekad in (1, 2, 3)], ignore_index=True)
    table.loc[144, "Blue Nile"] += 31
    remedy(basin, table, "ten-daily rows but names no unit")
    assert flows_of(read(basin, table, unit="m3s"))[:2, 0] == pytest.approx([BLUE[0] + 11, BLUE[1]])


@pytest.mark.parametrize("divider", [",", ";", "\t", "|", "   "])
@pytest.mark.parametrize("above", [[["Blue Nile at El Diem"]], [["Station", "El Diem"], ["Area", 176000]]])
def test_a_gauges_own_export(basin, divider, above):
    rows = [*above, ["Date", "Discharge"], *zip(MONTHS.strftime("%Y-%m-%d"), BLUE, strict=True)]
    assert_array_equal(read(basin, text(rows, divider), inflow="BlueNile").flows_m3s[0, :, 0], BLUE)


@pytest.mark.parametrize("divider", [",", ";", "   "])
def test_words_above_and_below_the_table(basin, divider):
    rows = [["Flows of the Blue Nile, White Nile and Atbara"], *rows_of(RIGHT), ["Source: the ministry, 2007"]]
    assert_array_equal(flows_of(read(basin, text(rows, divider))), FLOWS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252", "cp1256"])
def test_encodings(basin, encoding):
    rows = rows_of(RIGHT.rename(columns={river: f"{river} flow (m³/s)" for river in RIVERS}))
    assert_array_equal(flows_of(read(basin, text(rows, "\t", encoding))), FLOWS)


def test_one_row_for_each_station_and_month(basin):
    table = RIGHT.melt(["year", "month"], var_name="Station", value_name="Value")
    table = table.assign(Value=table.Value * 0.0864, Unit="million m3/day", Checked="yes")
    assert_allclose(flows_of(read(basin, table)), FLOWS)
    with pytest.raises(InputError, match=r"row 217, column Unit: .* not the unit of the first row"):
        read(basin, table.assign(Unit=["MCM"] * 215 + ["BCM"]))


def test_a_misspelt_river_is_mapped_or_left_out(basin):
    table = RIGHT.rename(columns={"Atbara": "Atbra"})
    remedy(basin, table, "'Atbra' looks like Atbara")
    assert_array_equal(flows_of(read(basin, table, columns={"Atbra": "Atbara"})), FLOWS)
    assert "Atbara" not in read(basin, table, columns={"Atbra": ""}).given


def test_messages_name_the_cause_and_the_row(basin):
    with pytest.raises(Doubt, match=r"sheet 'Flows'.*Gauge A.*Say which inflow"):
        read_case(basin, "cover-sheet.xlsx")
    with pytest.raises(InputError, match=r"row 21: .*formula with no stored value"):
        read(basin, xlsx({"Flows": rows_of(with_blue([19], "=C20*2"))}), "f.xlsx")
    years = RIGHT.year - 36
    with pytest.raises(InputError, match=r"row 30: May 1697 .*mistyped"):
        read(basin, RIGHT.assign(year=years.mask(years.index == 28, 1697)))


def test_years_and_windows(basin):
    assert_array_equal(flows_of(read(basin, with_blue([3], 9999), years=(2002, 2004))), FLOWS[12:48])
    runs = read(basin, RIGHT, window_years=4)
    assert runs.traces == ("2001 to 2004", "2002 to 2005", "2003 to 2006")
    assert_array_equal(runs.flows_m3s[2, :, 0], BLUE[24:])


def test_trace_labels_reach_the_results(tmp_path):
    traces = pd.concat([RIGHT[:24].assign(trace="#1"), RIGHT[24:48].assign(trace="dry")])
    traces[["trace", *RIGHT]].to_csv(path := tmp_path / "traces.csv", index=False)
    assert set(nile("replay", "mones", 0, "--inflows", path, "--future", 2).table()["trace"]) == {"dry"}
    stressed = nile("stress", "mones", "--policy", 0, "--stress", "none", "--per-future", "--inflows", path)
    assert list(stressed.table()["trace"]) == ["#1", "dry"]


def test_the_main_nile_gauge_loads_unchanged(reference):
    season_m3s = [1400, 1000, 800, 800, 750, 800, 1900, 7200, 7900, 4700, 2400, 1700]
    basin = small_basin(spring(0) | {"mean_m3s": season_m3s}, tank(), farm(100))
    path = reference / "main-nile-gauge/monthly-1869-1984.csv"
    whole, span = load_inflows(path, basin), load_inflows(path, basin, Reading(years=(1965, 1984)))
    assert (whole.first_year, whole.months) == (1871, 114 * 12)
    seconds = 86_400 * pd.period_range("1965-01", "1984-12", freq="M").days_in_month.to_numpy()
    assert span.flows_m3s[0, :, 0] @ seconds / 20e9 == pytest.approx(71.9, abs=0.05)
