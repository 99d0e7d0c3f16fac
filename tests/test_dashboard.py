"""The dashboard in Chromium."""

import json
import re
from urllib.parse import parse_qs, urlparse

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import (
    LAPTOP,
    PHONE,
    PLOT,
    choose,
    click_line,
    downloaded,
    drag,
    drag_brush,
    open_page,
    open_tab,
    settled,
    table_rows,
    wait_for_pick,
)
from markdown_it import MarkdownIt
from nile.app.widgets import plain
from playwright.sync_api import expect
from streamlit import config
from streamlit.testing.v1 import AppTest

from nile.basin.demands import growth_in_words
from nile.basin.scenario import load_scenario
from nile.charts.style import front_colour
from nile.decisions.bargaining import price
from nile.decisions.deals import deals_in
from nile.decisions.limits import within
from nile.decisions.picks import best_for
from nile.decisions.preview import make_opening, shipped_opening
from nile.decisions.stress import stressed
from nile.files import shipped
from nile.fronts.collection import Collection
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front, shipped_fronts
from nile.fronts.quality import QualityScale

TABS = ("Gains and losses", "Compare two", "River map", "Month by month", "Briefings", "Table", "Compare fronts")


@pytest.fixture(scope="module")
def policies():
    return Collection.of([load_front(name) for name in shipped_fronts()], load_scenario())


def marked(page):
    return json.loads(page.locator(PLOT).get_attribute("data-marked"))


def chart_levels(page, policy):
    """The first chart's line for the picked policy."""
    page.wait_for_function("name => document.querySelector('.js-plotly-plot')?.data?.[2]?.name === name", arg=policy)
    return page.locator(".js-plotly-plot").first.evaluate("chart => Array.from(chart._fullData[2].y)")


def limits_in(url):
    query = parse_qs(urlparse(url).query)
    ends = {name[6:]: values[0].split("~") for name, values in query.items() if name.startswith("limit.")}
    return {name: tuple(float(end) if end else None for end in pair) for name, pair in ends.items()}


def test_the_shipped_opening_is_what_the_simulator_gives():
    made, known = make_opening(), shipped_opening()
    assert made.previews.keys() == known.previews.keys(), "run python -m nile.decisions.preview"
    for key, preview in made.previews.items():
        assert preview.traits == known.previews[key].traits
        for dam, levels in preview.levels.items():
            for name, months in levels:
                assert months == pytest.approx(getattr(known.previews[key].levels[dam], name), abs=0.011)
    for name, values in made.no_agreement.values.items():
        assert values == pytest.approx(known.no_agreement.values[name])


@pytest.mark.parametrize("text", ["*a* _b_ `c` ~d~", "[a](b) ![c](d) <b>", "# a", "- a", "1. a", "a\n===", "a\\b &lt;"])
def test_markdown_in_a_label_stays_text(text):
    tokens = MarkdownIt().enable("strikethrough").parse(plain(text))
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert "".join(each.content or "\n" for each in tokens[1].children) == text


def test_an_ordinary_label_has_no_backslash_and_no_two_fronts_share_a_colour():
    assert plain(label := "Egypt's shortage (BCM a year), at most 5% for my_rule-1.") == label
    assert len({front_colour(place) for place in range(60)}) == 60


def test_the_entry_point_also_runs_under_apptest(monkeypatch):
    monkeypatch.setattr(config, "_main_script_path", None)  # st.App sets it for the whole process
    monkeypatch.setattr("nile.app.access.is_shared", lambda: False)  # AppTest reads no config.toml
    app = AppTest.from_file(shipped("app") / "main.py", default_timeout=120).run()
    assert not app.exception
    assert app.title[0].value == "How should the river's dams be run?"


def test_the_first_screen_shows_the_deal_and_follows_a_click(chromium, server, policies):
    scenario, table = policies.scenario, policies.table
    alone = evaluate(load_front("no-agreement"), scenario).table().iloc[0]
    deals = deals_in(table, alone, scenario.basin)
    with open_page(chromium, server.url) as page:
        expect(page.locator(".lake")).to_have_count(2)
        expect(page.get_by_text(f"{len(table):,} of {len(table):,} policies")).to_be_visible()
        expect(page.get_by_text(growth_in_words(scenario.basin))).to_be_visible()
        expect(page.locator(".verdict")).to_contain_text("A deal.")
        expect(page.locator(".legend")).to_contain_text("EMODPSMONES")
        first = marked(page)[0]
        assert first in deals.index and marked(page)[1] == "no-agreement"
        for axis in json.loads(page.locator(PLOT).get_attribute("data-axes")):
            tenths = table[axis["name"]].quantile([0.1, 0.9]).to_numpy()
            assert np.ptp(np.interp(tenths, axis["knots"], axis["shares"])) >= 0.5

        picked = click_line(page)
        wait_for_pick(page, picked)
        levels_m = policies.replay(picked).series["GERD_level_m"][scenario.dry_future]
        ends = re.findall(r"[\d.]+", page.locator(".lake img").first.get_attribute("alt"))
        assert list(map(float, ends)) == pytest.approx([levels_m.min(), levels_m.max()], abs=0.06)
        for each in (page.locator(PLOT), *page.locator(".lake").all()):
            box = each.bounding_box()
            assert box["y"] > 0 and box["y"] + box["height"] <= LAPTOP["height"]

        page.get_by_text("Only deals").click()
        expect(page.locator(PLOT)).to_have_attribute("data-selected", str(len(deals)))
        wide = page.locator(PLOT).get_attribute("data-axes")
        page.get_by_text("Zoom in").click()
        expect(page.locator(PLOT)).not_to_have_attribute("data-axes", wide)
        page.wait_for_url(re.compile("zoom"))
        for _ in range(3):  # the zoom, the deals and the click
            settled(page)
            page.go_back()
        wait_for_pick(page, first)
        expect(page.locator(PLOT)).to_have_attribute("data-selected", str(len(table)))
        expect(page.locator(PLOT)).to_have_attribute("data-axes", wide)

        open_tab(page, "Compare two")
        page.get_by_role("combobox", name="Against").fill("mones-3")
        page.get_by_role("option", name="mones-3", exact=True).click()
        expect(page.locator(".st-key-pair thead")).to_contain_text("mones-3")
        ours, theirs = (policies.outcomes(name, ["egypt_deficit_bcm"]).values.ravel() for name in (first, "mones-3"))
        odds = f"{first} {(ours <= theirs - 0.02).mean():.0%}, mones-3 {(theirs <= ours - 0.02).mean():.0%}"
        expect(page.get_by_role("row", name="Egypt's water shortage").get_by_role("img")).to_have_attribute(
            "title", odds
        )

        page.get_by_text("Drought of 1978 to 1987").click()
        dry = evaluate(policies.front_of(first), stressed(scenario, "drought-1978")).table().loc[first]
        row = page.get_by_role("row", name="Egypt's water shortage")
        expect(row.get_by_role("cell").first).to_have_text(f"{dry['egypt_deficit_bcm']:.2f}")
        page.get_by_role("link", name="Assumptions").click()
        expect(page.get_by_text("Stress: Drought of 1978 to 1987")).to_be_in_viewport()
        assert not page.traffic.errors


def test_brush_pin_replay_and_train(chromium, server, policies):
    with open_page(chromium, server.url) as page:
        total, objectives = len(policies.table), list(policies.scenario.basin.objective_names)
        axes = [policies.objectives[name] for name in objectives]
        expect(page.locator(".lake")).to_have_count(2)
        drag_brush(page, "ethiopia_energy_twh", 0.05, 0.5)
        page.wait_for_url(re.compile("limit"))
        kept = within(policies.table, limits_in(page.url))
        assert 0 < len(kept) < total
        expect(page.get_by_text(f"{len(kept):,} of {total:,} policies")).to_be_visible()
        expect(page.get_by_text("The picked policy is outside your limits")).to_be_visible()

        pinned = click_line(page)
        wait_for_pick(page, pinned)
        page.get_by_text("Pin", exact=True).click()
        page.wait_for_url(re.compile("pin="))
        page.get_by_role("button", name="Pick").click()
        page.get_by_role("button", name="Best for Egypt").click()
        wait_for_pick(page, best := best_for(kept, axes, "Egypt"))
        page.keyboard.press("Escape")

        open_tab(page, "Month by month")
        future = policies.scenario.dry_future
        assert chart_levels(page, best) == pytest.approx(policies.replay(best).series["GERD_level_m"][future])
        for subject in ("Releases", "Shortages", "Energy", "Water balance"):
            page.get_by_role("radio", name=subject).click()
            expect(page.get_by_role("radio", name=subject)).to_be_checked()
        assert set(pd.read_csv(downloaded(page, "Download this future, month by month"))["policy"]) == {best}

        open_tab(page, "Gains and losses")
        steps = {axis: price(kept, axes, best, axis) for axis in axes}
        axis, step = next((axis, step) for axis, step in steps.items() if step)
        expect(page.get_by_text(f"{step.policy} is better than {best} by {axis.amount(step.gain)}.")).to_be_visible()
        open_tab(page, "Table")
        assert sorted(pd.read_csv(downloaded(page, "Download this table"))["policy"]) == sorted(kept.index)
        open_tab(page, "Compare fronts")
        expect(page.get_by_text("How each search converged")).to_be_visible()
        shown = pd.read_csv(downloaded(page, "Download this table"), index_col="front")
        quality_scale = QualityScale([front.costs(axes) for front in policies.fronts.values()], axes)
        quality = quality_scale.measure(kept.loc[kept["front"] == "emodps", objectives].to_numpy() * [1, 1, 1, -1])
        assert shown.at["emodps", "hypervolume"] == pytest.approx(quality.hypervolume)
        scores = ["EMODPS", *(f"{each:.2f}" for each in (quality.hypervolume, quality.epsilon, quality.igd_plus))]
        assert scores in table_rows(page, "scores")

        for front in ("Compass", "MONES", "Written rules"):  # which changes no other's scores, and drops no mark
            page.locator(".st-key-fronts").get_by_text(re.compile(rf"^{front} \(")).click()
            expect(page.locator(".st-key-scores")).not_to_contain_text(front)
        assert scores in table_rows(page, "scores")

        page.get_by_label("Policies to try").fill("3000")
        page.get_by_label("Name", exact=True).fill("ours")
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        page.wait_for_url(re.compile("trained"))
        page.reload()
        expect(page.get_by_text(re.compile(r"^ours has ended. It found \d+ polic"))).to_be_visible()
        lines = sum(len(load_front(name)) for name in ("emodps", "dqn", "ours"))
        expect(page.locator(PLOT)).to_have_attribute("data-lines", str(lines))
        assert set(marked(page)) == {best, pinned, "no-agreement"}

        hosts = {urlparse(url).hostname for url in page.traffic.urls if not url.startswith(("blob:", "data:"))}
        assert hosts == {"127.0.0.1"}
        assert not page.traffic.errors


def test_cancel_upload_download_and_typed_limits(chromium, server, policies, tmp_path):
    (server.home / "fronts").mkdir()
    (server.home / "fronts/broken.json").write_text("{")
    with open_page(chromium, f"{server.url}/?limit.nonsense=1~x&pick=ghost-1") as page:
        expect(page.get_by_text("broken.json")).to_be_visible()
        expect(page.get_by_text("This link names policies that are not here: ghost-1")).to_be_visible()
        page.get_by_role("button", name="Axes and limits").click()
        limit = round(policies.table["sudan_deficit_bcm"].median() + 0.001, 3)
        page.get_by_label("At most").nth(2).fill(str(limit))
        page.keyboard.press("Enter")
        count = (policies.table["sudan_deficit_bcm"] <= limit).sum()
        expect(page.locator(PLOT)).to_have_attribute("data-selected", str(count))
        page.get_by_label("At least").nth(2).fill("2")
        page.keyboard.press("Enter")
        expect(page.get_by_text("no policy can meet both")).to_be_visible()
        page.get_by_label("At most (%)").fill("10")
        page.keyboard.press("Enter")
        page.wait_for_url(lambda url: limits_in(url).get("had_low_fraction") == (None, 0.1))
        page.keyboard.press("Escape")

        page.get_by_text("Manage fronts and rules").click()
        choose(page, "Front or rule", "dqn")
        page.locator(".st-key-download-dqn-json").wait_for()
        (copy := tmp_path / "their copy.json").write_bytes(downloaded(page, "Download").read_bytes())
        page.locator("input[type=file]").set_input_files(copy)
        expect(page.get_by_text("their-copy (")).to_be_visible()
        assert load_front("their-copy").identity == load_front("dqn").identity

        page.get_by_label("Policies to try").fill("5000000")
        page.get_by_label("Name", exact=True).fill("long")
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.get_by_test_id("stSidebar").locator(".js-plotly-plot")).to_be_visible()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_role("button", name="Resume")).to_be_visible()
        expect(page.get_by_text(re.compile(r"^long \(\d+\)"))).to_be_visible()


def test_every_page_fits_a_phone_shows_no_code_name_and_passes_axe(chromium, server, basin):
    codes = {name for name, label in basin.labels.items() if name not in label} | set(basin.indicators)

    def check(page):
        settled(page)
        assert page.evaluate("document.querySelector('.stMain').scrollWidth") <= PHONE["width"]
        assert not codes & set(re.findall(r"\w+", page.locator(".stApp").inner_text()))
        assert not page.locator('[aria-label*="\\\\"]').count()
        ours = {"include": [".stHtml", ".stMarkdown", ".stHeading", ".stBidiComponent"]}
        found = Axe().run(page, ours).response["violations"]
        assert not [
            (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
        ]

    with open_page(chromium, server.url, PHONE, touch=True) as page:
        expect(page.locator(".lake")).to_have_count(2)
        drag_brush(page, "egypt_deficit_bcm", 0.1, 0.5)
        page.wait_for_url(re.compile("limit.egypt_deficit_bcm"))
        check(page)
        for tab in TABS:
            open_tab(page, tab)
            expect(page.get_by_text("Preparing the simulator")).to_have_count(0)
            check(page)

        open_tab(page, "Month by month")
        chart = page.locator(".js-plotly-plot").first
        chart.scroll_into_view_if_needed()
        box, span = chart.bounding_box(), "chart => chart._fullLayout.xaxis.range"
        before, top = chart.evaluate(span), page.evaluate("document.querySelector('.stMain').scrollTop")
        drag(page, (box["x"] + 150, box["y"] + 170), (box["x"] + 130, box["y"] + 60))
        page.wait_for_function("top => document.querySelector('.stMain').scrollTop > top", arg=top)
        assert chart.evaluate(span) == before

        for path in ("assumptions", "stress", "rules", "workshop", "research"):
            page.goto(f"{server.url}/{path}")
            page.locator("h1").wait_for()
            check(page)


def test_a_keyboard_picks_a_policy_and_skips_to_the_table(chromium, server):
    with open_page(chromium, f"{server.url}/?option.tab=table") as page:
        page.locator(".stDataFrame").wait_for()
        settled(page)
        presses = 0
        while not page.evaluate("document.activeElement.closest('.stDataFrame') !== null"):
            page.keyboard.press("Enter" if page.evaluate("document.activeElement.matches('.skip')") else "Tab")
            assert (presses := presses + 1) <= 10
        page.get_by_role("button", name="Pick").press("Enter")
        page.get_by_role("combobox", name="By name").fill("mones-12")
        page.get_by_role("option", name="mones-12", exact=True).wait_for()
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        page.wait_for_url(re.compile("pick=mones-12"))
