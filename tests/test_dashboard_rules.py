"""The editor of written rules in Chromium."""

from pathlib import Path

from browser import PLOT, downloaded, open_page, table_rows
from nile.app import setting
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from nile.basin.scenario import load_scenario
from nile.decisions import baseline
from nile.fronts.files import save_new_rule
from nile.fronts.rules import load_rule, user_rules
from nile.rules.least import MonthlyRelease
from nile.rules.rule import Rule
from nile.rules.usual import Cut, MeetDemand, PassInflow, Power


def settled(page):
    page.wait_for_selector("[data-test-script-state=notRunning]")


def pick(menu, item):
    menu.scroll_into_view_if_needed()
    # A scroll is reported in the next frame, and would shut the list again.
    menu.evaluate("() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    menu.click()
    item.click()


def choose(page, label, option):
    settled(page)
    pick(page.get_by_role("combobox", name=label), page.get_by_role("option", name=option, exact=True))


def add(page, title):
    settled(page)
    pick(page.get_by_role("button", name="Add a clause"), page.get_by_role("menuitem", name=title))


def enter(page, label, text):
    settled(page)
    page.get_by_label(label, exact=True).last.fill(text)
    page.keyboard.press("Enter")


def click(page, name, place=0):
    settled(page)
    page.get_by_role("button", name=name, exact=True).nth(place).click()


def clauses(page):
    return page.locator(".st-key-rule-clauses")


def test_a_rule_with_a_table_is_built_from_nothing_saved_and_picked_on_the_plot(chromium, server):
    with open_page(chromium, f"{server.url}/rules") as page:
        choose(page, "Start again from", "an empty rule")
        expect(page.get_by_text("This rule has no clauses yet")).to_be_visible()
        add(page, "Power target")
        enter(page, "Target (MW)", "1400")
        expect(clauses(page)).to_contain_text("yield 1,400 MW")
        page.get_by_label("Description").fill("Our *first* draft")
        page.keyboard.press("Control+Enter")
        without_table = table_rows(page, "rule-effects")

        add(page, "Yearly release from a table")
        enter(page, "Rows: Inflow (BCM)", "30, 35, 40, 45")
        expect(clauses(page)).to_contain_text("45 BCM or less")
        enter(page, "Columns: Level at the year's start (m)", "600, 900")
        expect(clauses(page).get_by_role("alert")).to_contain_text("900 m is outside")
        enter(page, "Columns: Level at the year's start (m)", "600, 630")
        expect(page.locator(".stDataFrame th")).to_have_text(["", "600", "630"])
        for row, figure in ((0, "33.5"), (3, "47.5")):
            settled(page)
            page.locator(".stDataFrame .dvn-scroller").click(position={"x": 170, "y": 49 + 28 * row})
            expect(page.get_by_test_id(f"glide-cell-1-{row}")).to_have_attribute("aria-selected", "true")
            page.keyboard.press("Enter")
            page.locator(".gdg-input").fill(figure)
            with page.expect_navigation():  # the address names the draft
                page.keyboard.press("Enter")
        settled(page)
        expect(page.locator(".st-key-rule-effects")).to_be_in_viewport(ratio=1)
        assert table_rows(page, "rule-effects") != without_table

        page.reload()
        enter(page, "Name of this rule", "cairo-1")
        expect(page.get_by_text("Saved as cairo-1")).to_be_visible()
        saved = load_rule("cairo-1")
        power, table = saved.clauses
        assert (saved.description, power.mw) == ("Our *first* draft", 1400)
        assert (table.inflow_bcm, table.level_m) == ((30, 35, 40, 45), (600, 630))
        assert (table.release_bcm[0][0], table.release_bcm[3][0]) == (33.5, 47.5)
        assert Path(downloaded(page, "Download as a file")).read_bytes() == user_rules()["cairo-1"].read_bytes()

        page.get_by_role("link", name="Explore").click()
        expect(page.locator(PLOT)).to_have_attribute("data-marked", '["cairo-1-0","no-agreement"]')


def test_a_rule_is_edited_and_saved_over_its_own_name_on_the_practice_river(chromium, server, monkeypatch):
    cut = MeetDemand(dam="Harbour", cuts=(Cut(below_storage_bcm=3, percent=10),))
    original = Rule(description="Ours", clauses=(Power(dam="Crown", mw=200), PassInflow(dam="Reed"), cut))
    save_new_rule("ours", original)
    scenario = load_scenario("practice-river")
    monkeypatch.setattr(baseline, "work_out", lambda _: original)  # kept on disk, it spares the server a search
    baseline.no_agreement(scenario)
    address = f"{server.url}/rules?rule=ours&assumptions={setting.keep(scenario)}"
    with open_page(chromium, address) as page:
        choose(page, "Start again from", "ours")
        expect(page.get_by_text("The clauses are those of ours")).to_be_visible()
        assert table_rows(page, "rule-effects")[0][0].startswith("Highmark")

        click(page, "Edit", 2)
        enter(page, "Cut (%)", "45")
        expect(clauses(page)).to_contain_text("at most 30%, so the cut of 45% stops there")
        expect(clauses(page)).to_contain_text("It was: Harbour Dam releases")
        click(page, "Edit", 0)
        page.get_by_text("By month").click()
        enter(page, "June", "300")
        expect(clauses(page)).to_contain_text("300 MW in June")
        add(page, "Least monthly release")
        enter(page, "At least (m³/s)", "1")
        expect(clauses(page)).to_contain_text("at least 1 m³/s")
        expect(clauses(page)).to_contain_text("never acts")
        click(page, "Edit", 1)
        expect(page.get_by_label("Share of the inflow")).to_be_visible()
        click(page, "Remove this clause")
        expect(page.get_by_text("1 clause added, 2 clauses changed, 1 clause removed")).to_be_visible()

        page.get_by_role("tab", name="Clauses by year").click()
        expect(page.get_by_text("2. Least monthly release, Crown Dam")).to_be_visible()

        choose(page, "Start again from", "an empty rule")
        expect(page.get_by_text("This rule has no clauses yet")).to_be_visible()
        choose(page, "Start again from", "the draft that you left")
        enter(page, "Name of this rule", "no-agreement")
        expect(page.get_by_text("exists already")).to_be_visible()
        enter(page, "Name of this rule", "ours")
        expect(page.get_by_text("You have a rule named ours")).to_be_visible()
        assert load_rule("ours") == original
        click(page, "Replace ours with this rule")
        expect(page.get_by_text("Saved as ours")).to_be_visible()
        saved = load_rule("ours")
        assert [clause.kind for clause in saved.clauses] == ["power", "monthly-release", "demand"]
        assert (saved.description, saved.clauses[0].mw[5], saved.clauses[2].cuts[0].percent) == ("Ours", 300, 45)


def shared_draft():
    import streamlit as st
    from nile.app.views.rule_editor import rule_editor

    state = st.session_state
    rule_editor(
        state.room["draft"], state.scenario, "draft", lambda edit: state.room.update(draft=edit(state.room["draft"]))
    )


def test_a_screen_that_is_behind_never_changes_another_clause():
    first, second, third = (MonthlyRelease(dam="Crown", m3s=m3s) for m3s in (100, 200, 300))
    room = {"draft": Rule(description="From elsewhere", clauses=(first, second, third))}
    screen = AppTest.from_function(shared_draft, default_timeout=120)
    screen.session_state.room, screen.session_state.scenario = room, load_scenario("practice-river")

    def buttons(label):
        return [button for button in screen.button if button.label == label]

    screen.run()
    buttons("Edit")[1].click().run()
    room["draft"] = room["draft"].changed(clauses=(second, third), description="From elsewhere")
    screen.number_input[0].set_value(250).run()
    assert [clause.m3s for clause in room["draft"].clauses] == [250, 300]
    assert room["draft"].description == ""
    buttons("Use it all the same")[0].click().run()
    buttons("Move down")[0].click().run()
    assert ([clause.m3s for clause in room["draft"].clauses], room["draft"].description) == (
        [300, 250],
        "From elsewhere",
    )

    room["draft"] = Rule(clauses=(third, first))
    screen.number_input[0].set_value(260).run()
    assert room["draft"].clauses == (third, first)
    assert "another screen" in screen.error[0].value
