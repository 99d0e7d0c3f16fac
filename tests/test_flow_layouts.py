"""One record, in random combinations of layouts, gives its own flows or a refusal, and never other flows."""

import random
from calendar import month_abbr

import numpy as np
import pandas as pd
from flow_files import FLOWS, RIVERS, flows_of, ods, rows_of, text, xlsx

from nile.basin.inflow_mapping import FlowFile
from nile.basin.inflows import parse_inflows
from nile.basin.reading import Reading
from nile.errors import InputError

# No leap day, whose volume the model's 28-day February would turn into a higher flow.
RECORD = pd.DataFrame(FLOWS[:36], pd.date_range("2001-01", periods=36, freq="MS"), list(RIVERS))
STATIONS = {"Blue Nile": "El Diem", "White Nile": "Mogren", "Atbara": "Kilo 3"}
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y", "%Y%m%d", "%Y-%m-%dT00:00:00+03:00"]
UNITS = {"m3/s": None, "cumecs": None, "million m3/day": None, "MCM": 1e6, "milliard m³": 1e9}
TRAPS = ["code", "zeros", "period ends", "counted months", "no unit"]


def sampled(step, start, unit):
    """The record from the start of a water year, with one row for each step."""
    record = RECORD[start - 1 : start + 23] if start > 1 else RECORD
    days = pd.date_range(record.index[0], record.index[-1] + pd.offsets.MonthEnd())
    firsts = days[days.day.isin({"month": [1], "dekad": [1, 11, 21], "day": range(32)}[step])]
    lengths = np.diff([*days.get_indexer(firsts), len(days)])
    factor = lengths[:, None] * 86_400 / UNITS[unit] if UNITS[unit] else 0.0864 if "day" in unit else 1
    return (record.reindex(firsts, method="ffill") * factor).round(9)


def laid_out(flows, layout, start, trap, spelling):
    dates = flows.index
    years = dates.year - (dates.month < start)
    if layout == "date":
        dates += pd.DateOffset(months=int(trap == "period ends"))
        return flows.set_axis(pd.Index(dates.strftime(spelling), name="Date")).reset_index()
    if layout == "across":
        names = [month_abbr[month] for month in dates.month[:12]]
        return pd.DataFrame(flows.to_numpy().reshape(-1, 12), pd.Index(years[::12], name="Year"), names).reset_index()
    months = (dates.month - start) % 12 + 1 if trap == "counted months" else dates.month
    keys = {"Year": [f"{year}/{year - 1999:02}" for year in years] if layout == "split" and start > 1 else years}
    keys |= {"Month": months} | ({"Day": dates.day} if dates.day.max() > 1 else {})
    return pd.concat([pd.DataFrame(keys), flows.reset_index(drop=True)], axis="columns")


def random_files(chance):
    """The files, and whether they have a trap."""
    layout, start = chance.choice(["date", "columns", "split", "across"]), chance.choice([1, 1, 4, 7, 8, 10])
    step = "month" if layout == "across" else chance.choice(["month", "month", "dekad", "day"])
    unit, trap = chance.choice(list(UNITS)), chance.choice(TRAPS) if chance.random() < 0.25 else None
    flows = sampled(step, start, unit)
    if trap in ("code", "zeros"):
        hit = flows.index.year == 2002
        flows.loc[hit & ((flows.index.month == 3) | (trap == "zeros")), "Blue Nile"] = 9999 * (trap == "code")
    flows = flows.rename(columns=chance.choice([{}, STATIONS]))
    in_title = layout == "across" or chance.random() < 0.5
    groups = [[name] for name in flows] if layout == "across" or chance.random() < 0.4 else [list(flows)]
    titles = [[chance.choice(["# Invented record", "Invented record"])]] * chance.randrange(3)
    titles += [[f"Flows in {unit}"]] if in_title and trap != "no unit" else []
    spelling, has_remarks, order = chance.choice(DATES), chance.random() < 0.3, chance.choice([1, 1, -1])
    sheets = {}
    for group in groups:
        table = laid_out(flows[group], layout, start, trap, spelling)[::order]
        if not in_title and trap != "no unit":
            table = table.rename(columns={name: f"{name} ({unit})" for name in group})
        sheets[group[0]] = [*titles, *rows_of(table.assign(Remarks="ok") if has_remarks else table)]
    if save := chance.choice([None, None, None, xlsx, ods]):
        return [FlowFile(save(sheets), f"flows.{save.__name__}")], trap
    divider, mark = chance.choice([(",", "."), (";", ","), (";", "."), ("\t", ","), ("\t", "."), ("   ", ".")])
    encoding = chance.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    return [FlowFile(text(rows, divider, encoding, mark), f"{name}.csv") for name, rows in sheets.items()], trap


def test_any_layout_gives_the_same_flows_or_a_refusal(basin):
    refused = {}
    for seed in range(150):
        files, trap = random_files(random.Random(seed))
        try:
            futures = parse_inflows(files, basin, Reading())
        except InputError as error:
            refused[seed] = trap, str(error)
            continue
        expected = RECORD[str(futures.first_year) :][: futures.months]
        assert futures.months in (36, 15, 18, 19, 21), seed
        np.testing.assert_allclose(flows_of(futures), expected, rtol=1e-3, err_msg=f"seed {seed}")
    assert {seed: message for seed, (trap, message) in refused.items() if not trap} == {}
    assert 10 < len(refused) < 40
