"""Rules, DQN and the researchers' page in Chromium."""

import re

from browser import PLOT, choose, open_page, open_tab, table_rows
from playwright.sync_api import expect

from nile.fronts.files import load_front
from nile.fronts.rules import load_rule
from nile.rules.format_1 import named_terms
from nile.rules.rule import Rule
from nile.training.deep_q import preference_report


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
        page.wait_for_url(re.compile("problem=water-reservoir"))
        page.reload()
        expect(page.get_by_text("Water stored")).to_be_visible()
        assert not page.traffic.errors


def test_dqn_trains_from_the_sidebar_and_says_whether_thresholds_were_met(chromium, server):
    with open_page(chromium, server.url) as page:
        expect(page.locator(".lake")).to_have_count(2)
        choose(page, "Algorithm", "DQN with thresholds")
        page.get_by_role("spinbutton", name="Steps").fill("15000")
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.get_by_text(re.compile(r"^dqn-tlo1 \(\d+\)"))).to_be_visible()
        page.get_by_role("tab", name="Compare fronts").click()
        rows = table_rows(page, "preferences-dqn-tlo1")
        assert rows == preference_report(load_front("dqn-tlo1")).reset_index().to_numpy().tolist()
        assert {row[-1] for row in rows} <= {"met", "not met"}


def test_an_old_links_rule_is_kept_saved_plotted_and_replayed(chromium, server, basin):
    terms = [1400, 37, 0, 0, 1, 0, 0, 4, 165, 0, 590, 60, 5, 55, 10, 50, 15, 100]
    with open_page(chromium, f"{server.url}/rules?draft={'~'.join(map(str, terms))}") as page:
        page.wait_for_url(re.compile("draft=[0-9a-f]{16}"))
        page.reload()
        page.get_by_label("Name of this rule").fill("ours")
        page.get_by_role("button", name="Save, and add to the plot").click()
        page.wait_for_url(re.compile("rule=ours"))
        assert load_rule("ours") == Rule.model_validate(named_terms(terms))

        page.get_by_role("link", name="Explore").click()
        expect(page.locator(PLOT)).to_have_attribute("data-marked", '["ours","no-agreement"]')
        open_tab(page, "Month by month")
        page.get_by_role("radio", name="Clauses").click()
        expect(page.get_by_text("When each clause applied")).to_be_visible()
        expect(page.get_by_text("1,400 MW").first).to_be_visible()
        page.get_by_role("tab", name="Gains and losses").click()
        assert len(table_rows(page, "gains")) == len({*basin.interests, *basin.objective_names})
        assert len(table_rows(page, "defection")[0]) == 5

        page.goto(f"{server.url}/?draft={'0' * 16}")
        expect(page.get_by_text("Showing no draft instead")).to_be_visible()
