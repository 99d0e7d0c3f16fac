"""The dashboard in Chromium."""

import json
import re
from urllib.parse import parse_qs, urlparse

import pandas as pd
import pytest
from browser import PHONE, PLOT, click_line, downloaded, drag_brush, open_page
from playwright.sync_api import expect
from streamlit import config
from streamlit.testing.v1 import AppTest

from nile.basin.demands import growth_in_words
from nile.basin.scenario import load_scenario
from nile.decisions.picks import best_for, within
from nile.files import shipped
from nile.fronts.collection import Collection
from nile.fronts.files import load_front, shipped_fronts
from nile.fronts.quality import Yardstick


@pytest.fixture(scope="module")
def policies():
    return Collection.of([load_front(name) for name in shipped_fronts()], load_scenario())


def drawn_levels(page):
    """The first chart's line for the picked policy."""
    return page.locator(".js-plotly-plot").first.evaluate("chart => Array.from(chart._fullData[2].y)")


def wait_for_levels(page, policy):
    page.wait_for_function("name => document.querySelector('.js-plotly-plot')?.data?.[2]?.name === name", arg=policy)


def test_the_entry_point_also_runs_under_apptest(monkeypatch):
    monkeypatch.setattr(config, "_main_script_path", None)  # st.App sets it for the whole process
    monkeypatch.setattr("nile.app.access.is_shared", lambda: False)  # AppTest reads no config.toml
    app = AppTest.from_file(shipped("app") / "main.py", default_timeout=120).run()
    assert not app.exception
    assert app.title[0].value == "How should the river's dams be run?"


def test_brush_pick_replay_and_train(chromium, server, policies):
    with open_page(chromium, server.url) as page:
        total, objectives = len(policies.table), list(policies.scenario.basin.objective_names)
        expect(page.get_by_text(f"{total:,} of {total:,} policies")).to_be_visible()
        expect(page.get_by_text(growth_in_words(policies.scenario.basin))).to_be_visible()
        expect(page.locator(".js-plotly-plot")).to_have_count(len(policies.scenario.basin.dams))
        before = drawn_levels(page)

        drag_brush(page, "ethiopia_energy_twh", 0.05, 0.4)
        page.wait_for_url(re.compile("limit"))
        ends = parse_qs(urlparse(page.url).query)["limit.ethiopia_energy_twh"][0].split("~")
        kept = within(policies.table, {"ethiopia_energy_twh": tuple(float(end) if end else None for end in ends)})
        assert 0 < len(kept) < total
        expect(page.get_by_text(f"{len(kept):,} of {total:,} policies")).to_be_visible()

        picked = click_line(page)
        wait_for_levels(page, picked)
        assert drawn_levels(page) != before
        assert drawn_levels(page) == pytest.approx(policies.replay(picked).series["GERD_level_m"][0])

        page.get_by_role("button", name="Pin", exact=True).click()
        expect(page.get_by_role("button", name=f"Unpin {picked}")).to_be_visible()
        page.get_by_role("button", name="Best for Egypt").click()
        axes = [policies.objectives[name] for name in objectives]
        wait_for_levels(page, best := best_for(kept, axes, "Egypt"))
        for subject in ("Releases", "Shortages", "Energy", "Water balance", "River map"):
            page.get_by_role("radio", name=subject).click()
            expect(page.get_by_role("radio", name=subject)).to_be_checked()
        expect(page.get_by_text("To the sea")).to_be_visible()

        page.get_by_role("tab", name="Table").click()
        assert sorted(pd.read_csv(downloaded(page, "Download this table"))["policy"]) == sorted(kept.index)
        page.get_by_role("tab", name="Compare fronts").click()
        expect(page.get_by_text("How each search converged")).to_be_visible()
        shown = pd.read_csv(downloaded(page, "Download this table"), index_col="front")
        yardstick = Yardstick([front.costs(axes) for front in policies.fronts.values()], axes)
        costs = kept.loc[kept["front"] == "mones", objectives].to_numpy() * [1, 1, 1, -1]
        assert shown.at["mones", "hypervolume"] == pytest.approx(yardstick.measure(costs).hypervolume)

        page.get_by_label("Policies to try").fill("3000")
        page.get_by_label("Name").fill("ours")
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        page.reload()
        expect(page.get_by_text(re.compile(r"^ours \(\d+\)"))).to_be_visible()
        expect(page.locator(PLOT)).to_have_attribute("data-lines", str(total + len(load_front("ours"))))
        assert set(json.loads(page.locator(PLOT).get_attribute("data-marked"))) == {best, picked}

        assert {urlparse(url).hostname for url in page.traffic.urls if not url.startswith(("blob:", "data:"))} == {
            "127.0.0.1"
        }
        assert not page.traffic.errors


def test_cancel_upload_download_and_typed_limits(chromium, server, policies, tmp_path):
    (server.home / "fronts").mkdir()
    (server.home / "fronts/broken.json").write_text("{")
    with open_page(chromium, f"{server.url}/?limit.nonsense=1~x&pick=ghost-1") as page:
        expect(page.get_by_text("broken.json")).to_be_visible()
        page.get_by_role("button", name="Type limits").click()
        limit = round(policies.table["sudan_deficit_bcm"].median() + 0.001, 3)
        page.get_by_label("At most").nth(2).fill(str(limit))
        page.keyboard.press("Enter")
        count = (policies.table["sudan_deficit_bcm"] <= limit).sum()
        expect(page.locator(PLOT)).to_have_attribute("data-selected", str(count))
        page.keyboard.press("Escape")

        page.get_by_text("Upload or download").click()
        (copy := tmp_path / "their copy.json").write_bytes(downloaded(page, "Download").read_bytes())
        page.locator("input[type=file]").set_input_files(copy)
        expect(page.get_by_text("their-copy (")).to_be_visible()
        assert load_front("their-copy").identity == load_front(copy).identity

        page.get_by_label("Policies to try").fill("5000000")
        page.get_by_label("Name").fill("long")
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.get_by_test_id("stSidebar").locator(".js-plotly-plot")).to_be_visible()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_role("button", name="Resume")).to_be_visible()
        expect(page.get_by_text(re.compile(r"^long \(\d+\)"))).to_be_visible()


def test_a_finger_brushes_on_a_phone(chromium, server, basin):
    with open_page(chromium, server.url, PHONE, touch=True) as page:
        expect(page.locator(".js-plotly-plot")).to_have_count(len(basin.dams))
        drag_brush(page, "egypt_deficit_bcm", 0.1, 0.5)
        page.wait_for_url(re.compile("limit.egypt_deficit_bcm"))
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
