"""The shared dashboard: what visitors can and cannot do."""

import base64
import re
import struct

import psutil
from browser import PHONE, Server, open_page, settled, table_rows
from playwright.sync_api import expect
from screens import Screen
from waiting import wait_until
from wire import Client
from workshops import (
    AWKWARD,
    PASSPHRASE,
    delegation,
    link_of,
    on_few_futures,
    policies_of,
    river_of,
    seats_in,
    some_of,
    with_clause,
)

from nile.basin.scenario import load_scenario
from nile.files import shipped
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front
from nile.training.runs import Run
from nile.workshop.documents import GROUND_STEP, LINES_STEP, STEPS
from nile.workshop.files import create_workshop
from nile.workshop.seat import Seat
from nile.workshop.sharing import facilitator_key


def test_neither_a_delegate_nor_a_visitor_can_act_as_the_facilitator(shared):
    seat = Seat(create_workshop("Talks", load_scenario(), [load_front("rules")]))
    room, key = f"workshop={seat.store.name}", seat.new_link("Egypt")
    with Client(shared, f"key={facilitator_key()}&{room}") as lead:
        lead.run("explore")
        train = lead.widget("Train")[0]
        lead.run("workshop")
        onward = lead.widget("Next step")[0]
        for query in (room, f"key=guess&{room}", f"key={seat.store.name}.guess", f"key={key}&{room}"):
            with Client(shared, query) as guest:
                for page in ("", "explore", "assumptions", "rules", "workshop"):
                    guest.run(page, values={train: "click", onward: "click"})
                    assert guest.shows("Talks") == (key in query)
                    assert not any(
                        guest.shows(word) for word in ("Train", "Next step", "New link", "Open a basin file")
                    )
        assert (seat.look().room.step, Run.all()) == (0, [])
        lead.run("workshop", values={onward: "click"})
        assert seat.look().room.step == 1  # the same message works from the facilitator
        # A poll that leaves between a click and its own message carries the click too.
        lead.run("workshop", next(iter(lead.polls)), {onward: "click"}, automatic=True)
        assert seat.look().room.step == 1
        lead.run("workshop", values={onward: "click"})
        assert seat.look().room.step == 2

    with Client(shared, f"key={key}") as delegate:
        delegate.run()
        polls, delegate.polls = delegate.polls, {}  # as when a late poll makes Streamlit drop the end of a run
        delegate.run(fragment=next(iter(polls)), automatic=True)
        assert delegate.polls == polls
        seat.revoke_links("Egypt")
        delegate.run(fragment=next(iter(delegate.polls)))
        assert delegate.shows("revoked")
        assert not delegate.shows("Talks")


def test_a_browser_that_missed_an_update_changes_nothing_by_itself(shared):
    seat = Seat(create_workshop("Talks", load_scenario(), []))
    egypt = delegation(seat, "Egypt")

    def basin():
        return seat.scenario(seat.look().room.scenario).basin

    with Client(shared, f"key={facilitator_key()}&workshop={seat.store.name}") as lead:
        lead.run("workshop")
        lead.run("workshop")  # all that a browser gets of two runs, if the second interrupts the first
        assert next(each.default for each, _ in lead.elements if "Horizon" in getattr(each, "label", "")) == 20
        lead.run("workshop", values={lead.widget("Horizon")[0]: 25.0, lead.widget("Evaporation")[0]: 100.0})
        assert (basin().horizon_months, basin().evaporation_factor) == (300, 1)

    seat.arrange(step=2)
    egypt.set_position(lines_revealed=True)
    with Client(shared, link_of(egypt)) as phone:
        phone.run()
        phone.run(values={phone.widget("Passphrase")[0]: f"{PASSPHRASE} of Egypt", phone.widget("Unlock")[0]: "click"})
        stale = {phone.widget("Show our red lines")[0]: True}
        egypt.set_position(lines_revealed=False)  # a colleague
        phone.run(values=stale)
        phone.run(values=stale)
    assert not egypt.look().positions["Egypt"].lines_revealed


def test_a_seat_opens_with_its_passphrase_and_can_be_locked_and_reset(chromium, nile_home):
    seats = seats_in()
    seats["Egypt"].set_position(red_lines={"egypt_deficit_bcm": 0.7654321}, notes="private words")
    seats["facilitator"].arrange(step=LINES_STEP)
    second, room = seats["facilitator"].new_link("Egypt"), seats["Egypt"].store.name
    with (
        Server(shipped("app") / "main.py", nile_home, shared=True, options=["--plain-http"]) as server,
        open_page(chromium, f"{server.url}/?key={second}", PHONE) as page,
        open_page(chromium, f"{server.url}/workshop?key={facilitator_key()}&workshop={room}") as lead,
    ):
        expect(page.get_by_text("This connection is plain HTTP")).to_be_visible()
        page.get_by_label("Passphrase", exact=True).fill("a wrong guess")
        Screen(page).click("Unlock")
        expect(page.get_by_text("That is not your delegation's passphrase")).to_be_visible()
        forms = (b"private words", b"0.7654321", struct.pack("<d", 0.7654321))
        assert not any(form in b"".join(page.traffic.frames) for form in forms)
        Screen(page).unlock("Egypt")
        expect(page.get_by_text("private words")).to_be_visible()
        Screen(page).click("Lock our seat")
        expect(page.get_by_text("private words")).to_have_count(0)
        expect(page.get_by_label("Passphrase", exact=True)).to_have_value("")
        Screen(page).unlock("Egypt")

        lead.get_by_text("A lost passphrase").click()
        Screen(lead).click("Reset the seat")
        expect(lead.get_by_text("No seat was reset")).to_be_visible()
        seats["Sudan"].set_position(red_lines={"sudan_deficit_bcm": 1})
        expect(lead.get_by_text("Lines set")).to_have_count(2)
        expect(lead.get_by_text("No seat was reset")).to_be_visible()  # the room's news leaves a refusal to be read
        Screen(lead).choose("Seat", "Egypt")
        lead.get_by_text("Discard its private").click()
        Screen(lead).click("Reset the seat")
        expect(page.get_by_label("The same again")).to_be_visible()
        expect(lead.get_by_text("No seat was reset")).to_have_count(0)
        Screen(page).unlock("Egypt", first_time=True)
        expect(page.get_by_text("policies meet your lines")).to_be_visible()
        expect(page.get_by_text("private words")).to_have_count(0)
    assert "Traceback" not in server.log.read_text()


def test_what_is_being_typed_survives_news_from_the_room_and_the_next_step(chromium, shared):
    seats = seats_in()
    seats["facilitator"].arrange(step=GROUND_STEP)
    with open_page(chromium, f"{shared.url}/?{link_of(seats['Egypt'])}", PHONE) as page:
        Screen(page).unlock("Egypt")
        expect(page.get_by_text("plain HTTP")).to_have_count(0)
        Screen(page).open_notes()
        line, note = page.get_by_role("spinbutton", name="water shortage"), page.get_by_label("A new note", exact=True)
        line.fill("0.98")
        seats["Ethiopia"].set_position(red_lines={"ethiopia_energy_twh": 99}, lines_revealed=True)
        expect(page.get_by_text("Ethiopia reveals")).to_be_visible()
        settled(page)
        expect(line).to_have_value("0.98")
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Clear", exact=True).first).to_be_enabled()

        note.fill("half a thought")
        seats["facilitator"].arrange(step=STEPS.index("Vote"))
        expect(page.get_by_text("The facilitator will open the vote")).to_be_visible()
        settled(page)
        Screen(page).click("Add the note")
        expect(page.get_by_role("button", name="Remove", exact=True)).to_be_visible()
    position = seats["Egypt"].look().positions["Egypt"]
    assert (position.red_lines, position.notes) == ({"egypt_deficit_bcm": 0.98}, "half a thought")


def test_two_people_vote_on_one_phone_on_numbers_that_do_not_change(chromium, shared):
    seats = seats_in()
    facilitator = seats["facilitator"]
    facilitator.arrange(step=STEPS.index("Vote"), shortlist=["rules-1"])
    facilitator.set_voting(True)
    with open_page(chromium, f"{shared.url}/?{link_of(seats['Sudan'])}", PHONE) as page:
        name, dissent = page.get_by_label("Your name"), page.get_by_label("Dissent")
        opened_with = table_rows(page, "finalists-1")
        page.get_by_text("I approve rules-1").click()
        dissent.fill("Too dry")
        Screen(page).click("Cast my ballot")
        expect(page.get_by_text("Give your name")).to_be_visible()
        name.fill("Amal")
        Screen(page).click("Cast my ballot")
        expect(page.get_by_text("Your ballot is in, number 1")).to_be_visible()
        expect(name).to_have_value("")

        name.fill("Bakri")
        baseline = with_clause(facilitator.look().room.baseline, kind="power", dam="GERD", mw=2000)
        facilitator.arrange(step=0, baseline=baseline)
        expect(page.get_by_text("numbers that the round opened with")).to_be_visible()
        settled(page)
        assert table_rows(page, "finalists-1") == opened_with
        Screen(page).click("Cast my ballot")
        expect(page.get_by_text("Your ballot is in, number 2")).to_be_visible()

        name.fill("Too late")
        facilitator.set_voting(False)
        expect(page.get_by_text("not cast has not been counted")).to_be_visible()
    ballots = [(each.voter, each.approved, each.dissent) for each in facilitator.look().ballots]
    assert ballots == [("Amal", ("rules-1",), "Too dry"), ("Bakri", (), "")]


def test_no_screen_receives_more_of_a_search_than_the_dozen_that_are_shown(shared):
    seats = seats_in()
    facilitator, before = seats["facilitator"], len(policies_of(seats["Egypt"]).table)
    facilitator.add_search(found := evaluate(some_of("compass", 200), load_scenario()))
    seats["Ethiopia"].move_red_lines({"ethiopia_energy_twh": found.table()["ethiopia_energy_twh"].min() / 2})
    lead, received = f"key={facilitator_key()}&workshop={facilitator.store.name}", b""
    for query in (lead, link_of(seats["projector"]), link_of(seats["Sudan"])):
        with Client(shared, query) as client:
            client.run("workshop")
            if query == link_of(seats["Sudan"]):
                phrase = {client.widget("Passphrase")[0]: f"{PASSPHRASE} of Sudan"}
                client.run("workshop", values=phrase | {client.widget("Unlock")[0]: "click"})
            for step in (GROUND_STEP, *range(len(STEPS))):
                facilitator.arrange(step=step)
                client.run("workshop")
            received += b"".join(client.frames)
    ground, table = facilitator.common_ground(), policies_of(facilitator).table
    assert ground.count.acceptable > 0.8 * len(found) > 24
    assert 0 < len(table) - before <= len(ground.shown) <= 12
    assert ground.count.sentence.encode() in received
    plotted = b"".join(map(base64.b64decode, re.findall(rb'"columns": ?"([^"]*)"', received)))
    sent = {value for value in found.values["ethiopia_energy_twh"] if struct.pack("<d", value) in plotted}
    assert sent == set(table["ethiopia_energy_twh"][table["front"] == "search1"])
    assert not re.search(rb"search \d{6}", received)


def test_what_a_device_has_typed_survives_a_reload_and_a_restart_and_reaches_no_other(chromium, shared):
    seats = seats_in()
    facilitator, url = seats["facilitator"], f"{shared.url}/?{link_of(seats['Sudan'])}"
    facilitator.arrange(step=STEPS.index("Vote"), shortlist=["rules-1", "rules-2"])
    facilitator.set_voting(True)
    typed = {"Your name": "Amal", "Dissent, for the record": "Too dry", "A new note": "half a thought"}
    with open_page(chromium, url, PHONE) as page:
        (phone := Screen(page)).unlock("Sudan")
        phone.open_notes()
        phone.text("I approve rules-2").click()
        for label, text in typed.items():
            phone.field(label).fill(text)  # and the last stays in focus
        wait_until(lambda: b"half a thought" in facilitator.store.path.read_bytes())
        for interruption in (page.reload, lambda: (shared.kill(), shared.start(), page.reload())):
            interruption()
            expect(phone.field("Your name")).to_have_value("Amal")
            expect(phone.field("A new note")).to_have_count(0)
            phone.unlock("Sudan")
            for label, text in typed.items():
                expect(phone.field(label)).to_have_value(text)
        with open_page(chromium, url, PHONE) as other:
            expect(other.get_by_label("Your name")).to_have_value("")
            assert b"Too dry" not in b"".join(other.traffic.frames)
        assert not any(text.encode() in facilitator.export() for text in typed.values())
        phone.click("Cast my ballot")
        phone.sees("Your ballot is in, number 1")
    facilitator.set_voting(False)
    ballots = [(each.voter, each.approved, each.dissent) for each in facilitator.look().ballots]
    assert ballots == [("Amal", ("rules-2",), "Too dry")]
    facilitator.reset_seat("Sudan")
    assert b"half a thought" not in facilitator.store.path.read_bytes()


def test_the_facilitator_turns_the_projectors_pages(chromium, server):
    seats = seats_in()
    with (
        open_page(chromium, f"{server.url}/workshop?workshop={seats['facilitator'].store.name}") as page,
        open_page(chromium, f"{server.url}/?{link_of(seats['projector'])}") as projector,
    ):
        lead = Screen(page)
        lead.click("Next step")
        lead.sees("Projector: page 1 of 2")
        lead.click("Next page")
        expect(projector.locator(".lake").first).to_be_visible()
        expect(lead.button("Next page")).to_be_disabled()
        lead.click("Next step")
        expect(projector.locator(".footer")).to_have_attribute("data-page", "1/1")
        expect(lead.button("Next page")).to_have_count(0)


def test_every_step_is_drawn_for_eight_parties_with_awkward_names(chromium, server, quick_baselines):
    basin = river_of(AWKWARD)
    facilitator = Seat(create_workshop("Talks", on_few_futures(basin), []))
    country = basin.countries[-2]
    seat, interest = delegation(facilitator, country), basin.interests_of(country)[0]
    seat.set_position(red_lines={interest: -1}, lines_revealed=True)
    facilitator.arrange(step=LINES_STEP)
    facilitator.shortlist_draft()
    facilitator.set_voting(True)
    with (
        open_page(chromium, f"{server.url}/workshop?workshop={facilitator.store.name}") as lead,
        open_page(chromium, f"{server.url}/?key={facilitator.new_link(None)}") as projector,
        open_page(chromium, f"{server.url}/?{link_of(seat)}", PHONE) as phone,
    ):
        Screen(phone).unlock(country)
        expect(phone.get_by_text(f"{country}'s delegation")).to_be_visible()
        for step, title in enumerate(STEPS):
            facilitator.arrange(step=step)
            for page in (lead, projector, phone):
                expect(page.get_by_role("heading", name=f"{step + 1}. {title}")).to_be_visible()
                settled(page)
                expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
            if title in ("Red lines", "Vote"):
                expect(projector.locator(".card")).to_have_count(len(basin.countries))
            if title == "Common ground":
                expect(projector.get_by_text(f"{country} alone would have")).to_be_visible()
        for page in (lead, projector, phone):
            assert not [url for url in page.traffic.urls if "x.png" in url]


def test_the_dashboard_listens_on_loopback_by_default(server):
    started = psutil.Process(server.process.pid)  # on Windows, a virtual environment's Python is only a launcher
    connections = [each for process in (started, *started.children(True)) for each in process.net_connections()]
    listening = [each.laddr.ip for each in connections if each.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
