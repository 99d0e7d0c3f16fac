"""Uploading flow files: what is understood of them, and correcting it in Chromium."""

import numpy as np
import pandas as pd
import pytest
from browser import choose, open_page, open_tab, settled
from playwright.sync_api import expect
from workshops import on_few_futures, some_of

from nile.basin.inflow_mapping import FlowFile
from nile.basin.inflows import load_inflows
from nile.basin.reading import Reading
from nile.basin.scenario import Scenario
from nile.basin.understanding import corrected, found_in, sheets_of, understand
from nile.fronts.evaluation import replay_policy
from nile.fronts.files import load_front
from nile.units import MONTH_NAMES
from nile.workshop.files import create_workshop
from nile.workshop.seat import Seat
from nile.workshop.sharing import facilitator_key

TALL = {"width": 1280, "height": 1900}
"""Scrolling shuts an open list."""
UNKNOWN = "Girba __x__ <b>"


def flows_of(basin, name, years=24):
    """By year and month, in m³/s."""
    means_m3s = next(inflow.mean_m3s for inflow in basin.inflows if inflow.name == name)
    return np.outer(np.random.default_rng(len(name)).uniform(0.7, 1.2, years), means_m3s).round(2)


def monthly_csv(flows, heading):
    months = np.arange(flows.size)
    table = pd.DataFrame({"year": 1960 + months // 12, "month": months % 12 + 1, heading: flows.ravel()})
    return table.to_csv(index=False).encode()


def understood(files, basin, reading=None, choices=None):
    reading = reading or Reading()
    return understand(files, basin, reading, corrected(found_in(files, basin, reading), choices or {}))


def column_of(record, name):
    return record.flows_m3s[0, :, record.given.index(name)]


def test_files_with_the_same_heading_are_mapped_one_by_one(basin):
    rivers = {"a.csv": "Atbara", "b.csv": "BlueNile", "c.csv": "Dinder"}
    files = [FlowFile(monthly_csv(flows_of(basin, name), "Discharge"), file) for file, name in rivers.items()]
    assert "Say which inflow" in understood(files, basin).refusal
    record = understood(files, basin, choices={(file, "Discharge"): rivers[file] for file in ("a.csv", "b.csv")}).record
    assert set(record.given) == {"Atbara", "BlueNile", None}
    for name in ("Atbara", "BlueNile"):
        assert column_of(record, name) == pytest.approx(flows_of(basin, name).ravel())


def test_remedies_add_up(basin):
    flows = flows_of(basin, "BlueNile")
    flows[3, 2], flows[5, 1] = -1, 9999
    files, reading = [FlowFile(monthly_csv(flows, "El Diem"), "a.csv")], Reading()
    for trust_helps in (False, True, False):
        understanding = understood(files, basin, reading)
        assert understanding.trust_helps == trust_helps
        reading = understanding.remedy
    assert reading == Reading(missing=(-1, 9999), fill_gaps=True)
    assert not understood(files, basin, reading).refusal


def test_the_remedy_for_a_wrong_shift_is_the_right_shift(basin):
    files = [FlowFile(monthly_csv(np.roll(flows_of(basin, "BlueNile"), -3), "El Diem"), "a.csv")]
    assert understood(files, basin, Reading(shift_months=5)).remedy.shift_months == 3


def test_a_damaged_workbook_has_no_sheets():
    assert sheets_of([FlowFile(b"PK nothing", "a.xlsx")]) == []


def upload(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_role("tabpanel", name="Your own inflows").locator("input[type=file]").set_input_files(file)


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def test_a_workbook_of_stations_is_corrected_and_replayed_and_doubts_are_settled(chromium, server, basin, tmp_path):
    rivers = {"El Diem": "BlueNile", "Mogren": "WhiteNile", UNKNOWN: "Atbara"}
    with pd.ExcelWriter(path := tmp_path / "gauges.xlsx") as book:
        for sheet, name in rivers.items():
            years = pd.RangeIndex(1960, 1984, name="Year")
            pd.DataFrame(flows_of(basin, name), years, list(MONTH_NAMES)).to_excel(book, sheet_name=sheet)
    record = load_inflows(path, basin, Reading(columns={UNKNOWN: "Atbara"}, window_years=20))
    assert record.flows_m3s[2, :, record.given.index("Atbara")] == pytest.approx(
        flows_of(basin, "Atbara")[2:22].ravel()
    )
    front = load_front("mones")
    expected = replay_policy(front, 5, Scenario.of(basin, record)).series

    with open_page(chromium, f"{server.url}/assumptions?pick=mones-5", TALL) as page:
        open_tab(page, "Your own inflows")
        mapping, verdict = page.locator(".st-key-mapping"), page.locator(".st-key-verdict")

        flows = flows_of(basin, "BlueNile")
        flows[5, 1] = 9999
        upload(page, "coded.csv", monthly_csv(flows, "Gauge 7"))
        expect(verdict).to_contain_text("Say which inflow")
        choose(page, "Gauge 7", "Blue Nile")
        expect(verdict.get_by_role("button", name="The figures are true")).to_be_visible()
        verdict.get_by_role("button", name="Treat 9999 as missing").click()
        verdict.get_by_role("button", name="Fill the gaps").click()
        expect(page.get_by_text("1 missing month was filled")).to_be_visible()
        enter(page, "Missing-value codes", "nine")
        expect(page.get_by_text("Codes are numbers")).to_be_visible()
        settled(page)  # the refused field and its successor are both there until then
        expect(page.get_by_label("Missing-value codes", exact=True)).to_have_value("9999")
        enter(page, "First year", "1970")
        expect(page.get_by_text("168 months, from")).to_be_visible()
        choose(page, "Unit, if the file names none", "BCM")
        expect(verdict).to_contain_text("check the unit")
        expect(mapping).to_contain_text("BCM, as chosen")

        page.get_by_role("button", name="Remove coded.csv").click()
        expect(mapping).to_have_count(0)
        upload(page, path.name, path.read_bytes())
        expect(page.get_by_text("288 months, from")).to_be_visible()
        expect(page.get_by_role("checkbox", name="Fill gaps")).not_to_be_checked()
        expect(mapping.get_by_text("m³/s, assumed")).to_have_count(2)
        expect(mapping.get_by_text(UNKNOWN, exact=True)).to_be_visible()
        expect(page.get_by_text("Columns left out")).to_contain_text(UNKNOWN)
        choose(page, "Girba", "Atbara")
        volume = page.get_by_text("Atbara: ").filter(has_text="BCM a year")
        expect(volume).to_be_visible()
        page.get_by_text("Use every 20-year window").click()
        use = verdict.get_by_role("button", name=f"Use {record.label}")
        expect(use).to_be_visible()
        use.click()
        expect(page.get_by_role("button", name="Stop using")).to_be_visible()

        page.get_by_role("link", name="Explore").click()
        open_tab(page, "Month by month")
        choose(page, "Future", "1962 to 1981")
        expect(page.get_by_text("Lines show future 3")).to_be_visible()
        page.wait_for_function(
            """levels => [...document.querySelectorAll('.js-plotly-plot')].some(chart => chart._fullData?.some(
                line => line.name == 'mones-5' && line.y.length == levels.length
                && levels.every((level, at) => Math.abs(level - line.y[at]) < 1e-3)))""",
            arg=expected["GERD_level_m"][2].tolist(),
        )
        assert not page.traffic.errors


def test_a_facilitator_meets_the_limit_then_chooses_a_sheet_and_vouches_for_it(chromium, server, basin, tmp_path):
    seat = Seat(create_workshop("Talks", on_few_futures(basin), [some_of("rules", 20)]))
    flows = pd.DataFrame(flows_of(basin, "BlueNile", 38), pd.RangeIndex(1960, 1998, name="Year"), list(MONTH_NAMES))
    with pd.ExcelWriter(path := tmp_path / "two.xlsx") as book:
        flows.to_excel(book, sheet_name="El Diem")
        (flows[:5] / 4).to_excel(book, sheet_name="Abay")
    with open_page(chromium, f"{server.url}/workshop?key={facilitator_key()}&workshop={seat.store.name}", TALL) as page:
        open_tab(page, "Your own inflows")
        verdict = page.locator(".st-key-verdict")
        upload(page, "El Diem.csv", pd.concat([flows] * 60, keys=range(60), names=["trace"]).to_csv().encode())
        page.get_by_text("Use every 20-year window").click()
        expect(verdict).to_contain_text("With 1,140 futures the dashboard takes at most 18 years")
        expect(verdict.get_by_role("button")).to_have_count(0)

        page.get_by_role("button", name="Remove El Diem.csv").click()
        expect(verdict).to_have_count(0)
        upload(page, path.name, path.read_bytes())
        expect(verdict).to_contain_text("both hold")
        choose(page, "Sheets", "Abay")
        page.keyboard.press("Escape")
        verdict.get_by_role("button", name="The figures are true").click()
        verdict.get_by_role("button", name="Use the record two.xlsx").click()
        expect(page.get_by_text("Policies are judged on the record two.xlsx")).to_be_visible()
        assert not page.traffic.errors
    record = seat.scenario(seat.look().room.scenario).record
    assert column_of(record, "BlueNile") == pytest.approx((flows[:5] / 4).to_numpy().ravel())
