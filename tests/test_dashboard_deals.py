"""No agreement and deals in the dashboard, mostly in Chromium."""

import re

import pandas as pd
import pytest
from browser import PHONE, PLOT, QUICK_BASELINES, Server, choose, open_page, open_tab, table_rows
from nile.app import setting
from playwright.sync_api import expect
from workshops import WASTEFUL, on_few_futures, some_of

from nile.basin.files import load_basin
from nile.basin.scenario import load_scenario
from nile.decisions import baseline
from nile.decisions.baseline import baseline_key, kept_path, values_of
from nile.decisions.deals import deals_in
from nile.decisions.in_force import checked, in_force, kept_check, worked_out
from nile.decisions.verdict import verdict_on
from nile.files import shipped, write_atomically
from nile.fronts.files import load_front, shipped_fronts
from nile.fronts.rules import load_rule, rule_bytes
from nile.objective import Objective
from nile.simulation.summary import describe
from nile.training.runs import Run
from nile.workshop.files import create_workshop
from nile.workshop.seat import NotAllowed, Seat

OTHER = "worked out for other assumptions"


@pytest.fixture
def server(nile_home):
    with Server(shipped("app") / "main.py", nile_home, launcher=QUICK_BASELINES) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def short(basin):
    return on_few_futures(basin)


def click(page, name):
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.get_by_role("button", name=name, exact=True).click()


def hiding(*but):
    return "&".join(f"hide={name}" for name in shipped_fronts() if name not in but)


def test_a_verdict_names_only_what_would_be_noticed():
    dry = Objective(name="dry", title="Dry", country="Lower", unit="BCM", noticeable=0.1)
    power = Objective(name="power", title="Power", country="Upper", unit="TWh", lower_is_better=False, noticeable=1)

    def verdict(**values):
        found = verdict_on(pd.Series(values), {"dry": 1, "power": 10}, [dry, power])
        return found.is_deal, found.gains, found.losses

    assert verdict(dry=0.5, power=9.5) == (True, {dry: 0.5}, {})
    assert verdict(dry=0.5, power=9) == (False, {dry: 0.5}, {power: 1})
    assert verdict(dry=0.95, power=10.5) == (False, {}, {})


def test_no_agreement_and_its_check_are_searched_for_once(short, quick_baselines, monkeypatch):
    assert worked_out(load_scenario()).rule == in_force(short).rule == load_rule()
    assert in_force(load_scenario("practice-river")) is None
    own, check = worked_out(short), checked(short, WASTEFUL)
    assert own.worked_out_for == baseline_key(short) != baseline_key(load_scenario())
    assert check.better_alone
    monkeypatch.delattr(baseline, "best_response")
    assert worked_out(short) == in_force(short) == own
    assert checked(short, WASTEFUL.changed(description="Other words")) == check
    assert kept_check(short, own.rule) is None


def test_no_agreement_is_worked_out_checked_and_found_again(chromium, server, short):
    with open_page(chromium, f"{server.url}/?{hiding('rules')}&assumptions={setting.keep(short)}") as page:
        expect(page.get_by_text(OTHER)).to_be_visible()
        page.get_by_role("link", name="Rules").click()
        expect(page.get_by_text("The clauses are those of no agreement")).to_be_visible()
        click(page, "Work out no agreement")
        expect(page.get_by_text("is worked out for the assumptions in force")).to_be_visible()
        click(page, "Could a party do better alone?")
        expect(page.get_by_text("noticeably better alone").first).to_be_visible()
        page.reload()
        expect(page.get_by_text("noticeably better alone").first).to_be_visible()

        page.get_by_role("link", name="Explore").click()
        open_tab(page, "Gains and losses")
        rule = in_force(short).rule
        assert rule.clauses != load_rule().clauses
        values = values_of(rule, short, describe(short.basin, short.basin.interests))
        shown = {row[0]: row[1] for row in table_rows(page, "gains")}
        assert {each.label: each.written(value) for each, value in values.items()}.items() <= shown.items()
        expect(page.get_by_text(OTHER)).to_have_count(0)


def test_a_room_works_out_edits_and_checks_its_no_agreement(chromium, server, short):
    seat = Seat(create_workshop("Talks", short, [some_of("rules", 5)]))
    link = seat.new_link(None)
    for action in (Seat.at_link(link).work_out_baseline, Seat.at_link(link).check_baseline):
        with pytest.raises(NotAllowed):
            action()
    with (
        open_page(chromium, f"{server.url}/workshop?workshop={seat.store.name}") as lead,
        open_page(chromium, f"{server.url}/?key={link}", PHONE) as screen,
    ):
        click(lead, "Next page")
        expect(screen.get_by_text(OTHER)).to_be_visible()
        expect(screen.get_by_role("button", name="Work out no agreement")).to_have_count(0)
        click(lead, "Work out no agreement")
        expect(screen.get_by_text(OTHER)).to_have_count(0)
        expect(screen.get_by_text("What happens with no agreement")).to_be_visible()
        room = seat.look().room
        assert room.baseline.clauses == room.draft.clauses == in_force(short).rule.clauses != load_rule().clauses

        seat.arrange(baseline=WASTEFUL)
        expect(lead.get_by_text("6,000 MW").first).to_be_visible()
        click(lead, "Could a party do better alone?")
        expect(screen.get_by_text("could do noticeably better alone").first).to_be_visible()
        click(lead, "Work out no agreement")
        expect(screen.get_by_text("could do noticeably better alone")).to_have_count(0)


def test_a_search_for_deals_uses_the_no_agreement_in_force_and_says_what_it_found(chromium, server, short):
    write_atomically(kept_path(baseline_key(short)), rule_bytes(WASTEFUL))
    with open_page(chromium, f"{server.url}/?{hiding()}&pick=no-agreement&assumptions={setting.keep(short)}") as page:
        expect(page.get_by_text("Only deals (0)")).to_be_visible()
        click(page, "Find deals")
        expect(page.locator(".st-key-finds")).to_contain_text("Find 1")
        (run,) = Run.all()
        assert run.order().request.baseline == WASTEFUL
        page.reload()
        expect(page.locator(".st-key-finds")).to_contain_text("Find 1")
        run.cancel()
        expect(page.get_by_text("deals1 has ended")).to_be_visible()
        interests = describe(short.basin, short.basin.interests)
        alone = {each.name: value for each, value in values_of(WASTEFUL, short, interests).items()}
        count = len(deals_in(load_front("deals1").table(list(alone)), alone, short.basin))
        expect(page.get_by_text(f"It found {count} deal")).to_be_visible()
        click(page, "Show one")
        expect(page.locator(".verdict")).to_contain_text("A deal. No party is noticeably worse off")
        expect(page.locator(PLOT)).to_have_attribute("data-marked", re.compile("deals1"))
        click(page, "Close")
        expect(page.get_by_text("deals1 has ended")).to_have_count(0)


def test_a_river_with_no_front_has_a_rules_page_and_a_choice_of_policy_form(chromium, server):
    scenario = on_few_futures(load_basin("practice-river"))
    with open_page(chromium, f"{server.url}/rules?assumptions={setting.keep(scenario)}") as page:
        assert table_rows(page, "rule-effects")[0][0].startswith("Highmark")
        page.wait_for_selector("[data-test-script-state=notRunning]")
        choose(page, "Start again from", "an empty rule")
        page.wait_for_url(re.compile("origin="))
        page.reload()
        expect(page.get_by_text("The clauses are those of an empty rule")).to_be_visible()

        page.wait_for_selector("[data-test-script-state=notRunning]")
        choose(page, "Policy form", re.compile("^Radial basis functions$"))
        page.get_by_label("Policies to try").fill("200")
        click(page, "Train")
        expect(page.get_by_text(re.compile(r"^compass1 \(\d+\)"))).to_be_visible()
        assert load_front("compass1").form.family == "rbf"
