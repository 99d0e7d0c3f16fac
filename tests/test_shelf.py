"""Renaming and removing fronts, rules and workshops, and the way back."""

import re

import pytest
from browser import choose, open_page
from playwright.sync_api import expect

from nile import shelf
from nile.basin.scenario import load_scenario
from nile.errors import InputError
from nile.fronts.files import load_front, new_front_path, save_front, save_new_rule, shipped_fronts
from nile.fronts.rules import load_rule
from nile.training.request import Request
from nile.training.runs import Run
from nile.workshop.files import create_workshop
from nile.workshop.seat import NotAllowed, Seat


@pytest.fixture
def own_work():
    save_front(load_front("dqn"), new_front_path("mine"))
    save_new_rule("ours", load_rule("coordinated"))


def test_a_name_that_is_held_is_refused(own_work):
    Run.create("busy", load_scenario(), Request(), new_front_path("target"))
    before = shelf.own("fronts")["mine"].read_bytes()
    for name, cause in (
        ("OURS", "exists already"),
        ("mones", "exists already"),
        ("busy", "exists already"),
        ("target", "training busy"),
        ("../out", "A name is"),
    ):
        with pytest.raises(InputError, match=cause):
            shelf.rename("fronts", "mine", name)
    save_front(load_front("dqn"), new_front_path("target"))
    for kind, name, cause in (
        ("fronts", "mones", "comes with Nile"),
        ("rules", "no-agreement", "comes with Nile"),
        ("fronts", "target", "training busy"),
        ("fronts", "ghost", "does not exist"),
    ):
        with pytest.raises(InputError, match=cause):
            shelf.remove(kind, name)
    shelf.rename("fronts", "mine", "Mine")
    assert shelf.own("fronts")["Mine"].read_bytes() == before


def test_the_bin_keeps_each_removal_and_replaces_nothing(own_work):
    shelf.remove("rules", "ours")
    save_new_rule("ours", load_rule())
    shelf.remove("rules", "ours")
    assert not shelf.own("rules")
    later, earlier = shelf.removed("fronts", "rules")
    later.restore()
    with pytest.raises(InputError, match="exists already"):
        earlier.restore()
    earlier.restore("older")
    assert (load_rule("ours"), load_rule("older")) == (load_rule(), load_rule("coordinated"))
    with pytest.raises(InputError, match="no longer in the bin"):
        earlier.restore("again")
    shelf.remove("fronts", "mine").delete()
    assert not shelf.removed("fronts", "rules") and not shelf.own("fronts")


def test_a_workshops_links_rest_while_it_is_in_the_bin():
    store, _ = (create_workshop(title, load_scenario(), []) for title in ("First", "Second"))
    key, mode = Seat(store).new_link("Sudan"), store.path.stat().st_mode
    with pytest.raises(InputError, match="Another workshop"):
        shelf.rename("workshops", store.name, "second")
    shelf.rename("workshops", store.name, "Third")
    removed = shelf.remove("workshops", store.name)
    assert (removed.title, removed.path.stat().st_mode) == ("Third", mode)
    with pytest.raises(NotAllowed):
        Seat.at_link(key)
    removed.restore()
    assert Seat.at_link(key).look().room.title == "Third"


def test_work_is_renamed_removed_and_restored_in_the_browser(chromium, own_work, server):
    def click(name):
        page.wait_for_selector("[data-test-script-state=notRunning]")
        page.get_by_role("button", name=name, exact=True).click()

    def rename(name):
        page.wait_for_selector("[data-test-script-state=notRunning]")
        page.get_by_label("New name").fill(name)
        click("Rename")

    identity, store = load_front("mine").identity, create_workshop("Talks", load_scenario(), [])
    address = f"{server.url}/stress?pick=mine-0&pin=ours&pin=mones-3&rule=ours"
    with open_page(chromium, address, {"width": 1280, "height": 1400}) as page:
        expect(page.locator(".st-key-all-stresses")).to_be_visible()
        page.get_by_text("Manage fronts and rules").click()
        rename("ours")
        expect(page.get_by_text("named ours exists already")).to_be_visible()
        rename("best")
        page.wait_for_url(re.compile("pick=best-0"))
        choose(page, "Front or rule", "ours (rule)")
        expect(page.locator(".st-key-new-name-rules-ours input")).to_have_value("ours")
        rename("cairo-1")
        page.wait_for_url(re.compile("pin=cairo-1-0&pin=mones-3.*rule=cairo-1"))
        click("Remove")
        page.wait_for_url(lambda url: "cairo" not in url)
        click("Restore")
        page.wait_for_url(re.compile("pin=cairo-1-0&pin=mones-3.*rule=cairo-1"))

        choose(page, "Front or rule", "best")
        expect(page.locator(".st-key-new-name-fronts-best input")).to_have_value("best")
        click("Remove")
        expect(page.get_by_text("best is in the bin")).to_be_visible()
        assert not shelf.own("fronts")
        page.reload()
        page.get_by_text("Manage fronts and rules").click()
        click("Restore")
        expect(page.get_by_text("best is back")).to_be_visible()
        assert load_front("best").identity == identity

        page.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(shipped_fronts()["dqn"])
        page.get_by_label("Another name").fill("theirs")
        click("Add it")
        expect(page.get_by_text("theirs is added")).to_be_visible()
        assert load_front("theirs").identity == identity

        page.get_by_role("link", name="Workshop").click()
        expect(page.get_by_role("button", name="Continue Talks")).to_be_visible()
        click("Remove")
        expect(page.get_by_role("button", name="Continue Talks")).to_have_count(0)
        click("Restore")
        expect(page.get_by_role("button", name="Continue Talks")).to_be_visible()
        click("Remove")
        page.get_by_role("button", name="Delete").click()
        assert len(shelf.removed("workshops")) == 1
        click("Delete for good")
        expect(page.get_by_text("Talks is deleted")).to_be_visible()
        assert not shelf.removed("workshops") and not store.path.exists()
        assert not page.traffic.errors
