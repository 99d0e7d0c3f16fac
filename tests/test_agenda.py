"""The whole agenda in browsers: on the Nile in three languages, and on the practice river."""

import io
import re
import struct
from contextlib import ExitStack

import openpyxl
from browser import LAPTOP, PHONE, downloaded, drag_brush, open_page, settled, table_rows
from playwright.sync_api import expect
from screens import Screen
from workshops import WASTEFUL, on_few_futures, policies_of

from nile.basin.files import load_basin
from nile.rules.rule import KINDS
from nile.training.runs import Run
from nile.workshop.documents import STEPS
from nile.workshop.files import create_workshop
from nile.workshop.seat import Seat
from nile.workshop.sharing import facilitator_key
from nile.workshop.store import Store

SCREENS = {"Egypt": ("ar", PHONE), "Ethiopia": ("am", LAPTOP), "Sudan": ("en", PHONE)}
LINES = {
    "Egypt": ("Egypt's water shortage", "-0.01234567"),
    "Ethiopia": ("Ethiopia's hydropower", "1.2345678"),
    "Sudan": ("Sudan's water shortage", "34.56789"),
}
"""No policy meets Egypt's, and nearly all meet the others."""
TITLE = "=1+1 <b>مفاوضات</b> **የዓባይ** ![x](http://127.0.0.1:9/x.png) :red[a]"
NOTES = "<img src=x onerror=alert(1)> **ماء** ውሃ"
DISSENT = '=HYPERLINK("x") </script><i>لا</i> _አይ_'
NEED_NOT_MOVE = "{country} need not move any red line."


def next_step(lead, others, title):
    lead.click("Next step")
    for screen in (lead, *others.values()):
        expect(screen.page.locator("h1")).to_have_text(f"{STEPS.index(title) + 1}. {screen.words(title)}")


def test_the_whole_agenda_in_three_languages_with_a_crash_halfway(chromium, shared, tmp_path):
    with ExitStack() as stack:
        lead = Screen(stack.enter_context(open_page(chromium, f"{shared.url}/workshop?key={facilitator_key()}")))
        lead.field("Title").fill(TITLE)
        lead.click("Start")
        screens, link = {}, "no link yet"
        for country, (language, viewport) in SCREENS.items():
            lead.choose("For", country)
            expect(lead.page.get_by_text(link)).to_have_count(0)
            lead.click("New link")
            lead.sees(f"acts as {country}'s delegation")
            link = lead.page.get_by_test_id("stSidebar").locator("code").inner_text()
            page = stack.enter_context(open_page(chromium, f"{link}&language={language}", viewport))
            screens[country] = Screen(page, language)
        egypt, ethiopia, sudan = screens.values()

        lead.enter("Horizon", "6.25")  # short, so that the search is too
        sudan.sees("6.25")
        (seat := Seat(Store.all()[0])).arrange(baseline=WASTEFUL, draft=WASTEFUL)
        sudan.sees("6,000 MW")
        assert TITLE in sudan.page.inner_text("body").replace("\u2060", "")
        next_step(lead, screens, "Starting points")
        egypt.sees("Best for {country}", country="Ethiopia")

        next_step(lead, screens, "Red lines")
        for country, screen in screens.items():
            screen.unlock(country, first_time=True)
        sudan.sees("policies meet your lines")
        drag_brush(sudan.page, "sudan_deficit_bcm", 0, 0.5)
        expect(lead.text("Lines set")).to_have_count(1)
        for country, (title, value) in LINES.items():
            screens[country].enter(title, value)
        for screen in (egypt, sudan):
            screen.open_notes()
        egypt.field("A new note").fill("private words")
        sudan.field("A new note").fill(NOTES)
        sudan.click("Add the note")
        sudan.text("Show our notes to everyone").click()
        expect(lead.text("Lines set")).to_have_count(3)
        for screen in (lead, egypt):  # drawn anew while Egypt was typing
            expect(screen.page.get_by_text(NOTES, exact=True)).to_be_visible()
        expect(egypt.field("A new note")).to_have_value("private words")

        next_step(lead, screens, "Common ground")
        lead.sees("No policy is acceptable to all yet.")
        egypt.sees("For our eyes only.")
        expect(egypt.text(NEED_NOT_MOVE, country="Egypt")).to_have_count(0)
        ethiopia.sees(NEED_NOT_MOVE, country="Ethiopia")
        lead.click("Search towards the red lines")
        expect(lead.button("Cancel")).to_be_visible()

        shared.kill()
        shared.start()
        egypt.page.reload()  # the others find their own way back
        for country, screen in screens.items():
            screen.sees("Our red lines and notes are locked")
            screen.unlock(country)
        expect(egypt.number(LINES["Egypt"][0])).to_have_value(re.compile("0.01234"))
        expect(egypt.field("A new note")).to_have_value("private words")
        egypt.click("Add the note")
        expect(egypt.button("Remove")).to_be_visible()
        while any(run.status().is_active for run in Run.all()):  # it yields the processor, so load slows it most
            lead.page.wait_for_timeout(200)
        for screen in (lead, *screens.values()):
            screen.sees("None of them meets every red line.")
        assert not Run.all()

        next_step(lead, screens, "Proposals")
        ethiopia.sees("No deal meets every red line yet.")
        sudan.sees("It crosses a red line of Egypt.")
        egypt.sees("crossed")
        egypt.enter(LINES["Egypt"][0], "98.76543")
        ethiopia.sees("Nash")
        lead.sees("Nash")
        settled(lead.page)
        lead.page.get_by_role("button", name=re.compile("^Shortlist .")).first.click()
        egypt.sees("Shortlist:")
        # The box is made anew, and for a moment stands beside the old one.
        expect(lead.page.get_by_test_id("stMultiSelect").filter(has_text="acceptable to all").first).to_be_visible()
        next_step(lead, screens, "Stress tests")
        lead.page.get_by_role("radio", name="Floods").click()
        expect(sudan.page.get_by_role("heading", name="Floods")).to_be_visible()

        next_step(lead, screens, "Written rule")
        egypt.page.locator(".st-key-amending label").click()
        egypt.add_clause(KINDS["yearly-release"].title)
        egypt.page.locator(".st-key-proposing").get_by_role("spinbutton").first.fill("36.5")
        egypt.page.keyboard.press("Enter")
        expect(egypt.page.locator(".amendment ins")).to_contain_text("36.5")
        egypt.click("Send to the room")
        expect(ethiopia.page.locator(".amendment ins")).to_contain_text("36.5")
        ethiopia.sees("Keeps our red lines.")
        lead.click("Accept")
        expect(sudan.page.locator(".said", has_text="at least 36.5 BCM")).to_be_visible()
        for _second_click in range(2):
            settled(lead.page)
            lead.click("Put this rule on the shortlist")
            sudan.sees("draft1")

        next_step(lead, screens, "Vote")
        lead.click("Open round 1")
        for country, screen in screens.items():
            expect(screen.page.locator(".finalist", has_text="36.5")).to_contain_text(
                screen.words("Keeps our red lines.")
            )
            screen.field("Your name").fill(f"=ዓለም <u>{country}</u>")
            screen.text("I approve {policy}", policy="draft1").click()
            if screen is sudan:
                screen.field("Dissent, for the record").fill(DISSENT)
            screen.click("Cast my ballot")
            screen.sees(
                "Your ballot is in, number {number} from this screen. The form is free for a colleague.", number=1
            )
        assert "draft2" not in seat.look().room.shortlist
        lead.click("Close the round")
        expect(egypt.page.get_by_text(DISSENT)).to_be_visible()
        sudan.sees("Every country approves draft1.")
        assert table_rows(sudan.page, "tally-1")[0] == ["draft1", "1 of 1", "1 of 1", "1 of 1", "3"]

        next_step(lead, screens, "Record")
        (record := tmp_path / "record.html").write_bytes(downloaded(lead.page, "Download the record").read_bytes())
        book = openpyxl.load_workbook(io.BytesIO(downloaded(lead.page, "Download the workbook").read_bytes()))
        exported = downloaded(lead.page, "Export this workshop").read_bytes()
        arabic = downloaded(egypt.page, egypt.words("Download the record")).read_text("utf-8")
        briefing = downloaded(ethiopia.page, ethiopia.words("Briefing for {party}", party="Ethiopia")).read_text(
            "utf-8"
        )
        assert all(
            part in arabic for part in ('dir="rtl"', "36.5", egypt.words("The English clauses are the ones simulated."))
        )
        assert all(part in briefing for part in ('lang="am"', "draft1"))

        secrets = {country: [value] for country, (_title, value) in LINES.items()}
        secrets["Egypt"] += ["98.76543", "private words"]
        pages = {role: screen.page for role, screen in ({"facilitator": lead} | screens).items()}
        for owner, texts in secrets.items():
            forms = [text.encode() for text in texts]
            forms += [struct.pack("<d", float(text)) for text in texts if " " not in text]
            for role, page in pages.items():
                received = b"".join(page.traffic.frames) + "".join(page.traffic.urls).encode()
                assert any(form in received for form in forms) == (role == owner), (owner, role)
            kept = record.read_bytes() + arabic.encode() + exported + shared.log.read_bytes()
            assert not any(form in kept for form in forms)
        for page in pages.values():
            assert not [url for url in page.traffic.urls if "x.png" in url or url.endswith("/x")]

    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {TITLE, NOTES, DISSENT, "=ዓለም <u>Sudan</u>"} <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}
    with open_page(chromium, record.as_uri()) as page:
        texts = (TITLE, NOTES, DISSENT, "at least 36.5 BCM", "Floods", "Nash", "It crosses a red line of Egypt.")
        assert [text for text in texts if text not in page.inner_text("body")] == []
        assert page.locator(".js-plotly-plot").count() == 2
        assert (page.traffic.urls, page.traffic.errors) == ([record.as_uri()], [])


def test_the_whole_agenda_on_the_practice_river(chromium, server, quick_baselines):
    basin = load_basin("practice-river")
    seat = Seat(create_workshop("Rehearsal", on_few_futures(basin), []))
    with ExitStack() as stack:
        lead = Screen(stack.enter_context(open_page(chromium, f"{server.url}/workshop?workshop={seat.store.name}")))
        screens = {
            country: Screen(
                stack.enter_context(open_page(chromium, f"{server.url}/?key={seat.new_link(country)}", PHONE))
            )
            for country in seat.look().room.countries
        }
        upstream, downstream = screens["Highmark"], screens["Southport"]
        next_step(lead, screens, "Starting points")
        next_step(lead, screens, "Red lines")
        for country, screen in screens.items():
            screen.unlock(country, first_time=True)
        upstream.enter("Highmark's firm power", "9999")
        expect(lead.text("Lines set")).to_have_count(1)

        next_step(lead, screens, "Common ground")
        upstream.sees("Highmark alone would have to move")
        downstream.sees(NEED_NOT_MOVE, country="Southport")
        upstream.enter("Highmark's firm power", "0")
        downstream.sees("acceptable to all.")
        next_step(lead, screens, "Proposals")
        downstream.sees("These come nearest.")
        next_step(lead, screens, "Stress tests")

        next_step(lead, screens, "Written rule")
        downstream.page.locator(".st-key-amending label").click()
        downstream.add_clause(KINDS["yearly-release"].title)
        downstream.click("Send to the room")
        upstream.sees("Amendment 1, proposed by Southport")
        lead.click("Accept")
        upstream.sees("No amendment is on the floor.")
        settled(lead.page)
        lead.click("Put this rule on the shortlist")
        upstream.sees("Shortlist: draft1")

        next_step(lead, screens, "Vote")
        lead.click("Open round 1")
        for screen in screens.values():
            screen.field("Your name").fill("Kim")
            screen.text("I approve draft1").click()
            screen.click("Cast my ballot")
            screen.sees("Your ballot is in")
        lead.click("Close the round")
        upstream.sees("Every country approves draft1.")
        next_step(lead, screens, "Record")
        record = downloaded(downstream.page, "Download the record").read_text("utf-8")
        assert "Southport" in downloaded(downstream.page, "Briefing for Southport").read_text("utf-8")
    assert all(country in record for country in screens)
    assert "draft1" in policies_of(seat).table.index
