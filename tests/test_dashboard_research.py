"""Rules, DQN and the researchers' page in Chromium."""

import re

from browser import PLOT, open_page, table_rows
from playwright.sync_api import expect

from nile.fronts.files import load_front
from nile.fronts.rules import load_rule


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()


def test_the_researchers_page_shows_fronts_beside_the_true_one_and_trains(chromium, server):
    with open_page(chromium, f"{server.url}/research") as page:
        expect(page.get_by_text("Watch a policy")).to_be_visible()
        volumes = {row[0]: row[2] for row in table_rows(page, "research")}
        assert volumes["sea3-dqn-tlo"] == volumes["True front"] == "494.5"
        expect(page.locator(".js-plotly-plot")).to_have_count(3)
        page.get_by_label("Name").fill("mine")
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.get_by_role("rowheader", name="mine").or_(page.get_by_role("cell", name="mine"))).to_be_visible()
        for problem, front in (("Mountain car", "car-compass"), ("Water reservoir", "reservoir-compass")):
            choose(page, "Problem", problem)
            expect(page.locator(".st-key-research")).to_contain_text(front)
            expect(page.get_by_text("Observation 1")).to_be_visible()
        assert not page.traffic.errors


def test_dqn_trains_from_the_sidebar_and_says_whether_thresholds_were_met(chromium, server):
    with open_page(chromium, server.url) as page:
        choose(page, "Algorithm", "DQN with thresholds")
        page.get_by_role("spinbutton", name="Steps").fill("15000")
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.get_by_text(re.compile(r"^dqn-tlo1 \(\d+\)"))).to_be_visible()
        page.get_by_role("tab", name="Compare fronts").click()
        rows = table_rows(page, "preferences-dqn-tlo1")
        assert len(rows) == len(load_front("dqn-tlo1").origin.settings["thresholds"])
        assert {row[-1] for row in rows} <= {"met", "not met"}


def test_a_rule_is_written_saved_plotted_and_replayed(chromium, server):
    with open_page(chromium, f"{server.url}/rules") as page:
        choose(page, "Start again from", "release-37bcm")
        page.locator("summary", has_text="1. Power").click()
        page.get_by_role("spinbutton", name="power target").fill("1400")
        page.keyboard.press("Enter")
        page.wait_for_url(re.compile("draft=1400"))
        page.reload()
        expect(page.get_by_role("listitem").filter(has_text="1,400 MW")).to_be_visible()
        page.get_by_label("Name of this rule").fill("ours")
        page.get_by_role("button", name="Save, and add to the plot").click()
        page.wait_for_url(re.compile("rule=ours"))
        assert (load_rule("ours").power_target_mw, load_rule("ours").minimum_release_bcm) == (1400, 37)

        page.get_by_role("link", name="Explore").click()
        expect(page.locator(PLOT)).to_have_attribute("data-marked", '["ours"]')
        page.get_by_role("radio", name="Clauses").click()
        expect(page.get_by_text("Could not be met")).to_be_visible()
        page.get_by_role("tab", name="Gains and losses").click()
        assert "better" in table_rows(page, "gains")[3][2]
        assert len(table_rows(page, "defection")[0]) == 5
