"""Other rivers, and edited ones, in Chromium."""

import re

import pandas as pd
import pytest
from browser import (
    PLOT,
    choose,
    click_line,
    downloaded,
    number_in,
    open_page,
    open_tab,
    plot_axes,
    table_rows,
    wait_for_pick,
)
from playwright.sync_api import expect

from nile.basin.files import basin_bytes, load_basin
from nile.basin.scenario import Scenario, load_scenario
from nile.decisions.baseline import no_agreement
from nile.decisions.stress import stressed
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front, shipped_fronts

RULE = "release-37bcm"
ONLY_RULES = "&".join([f"rule={RULE}", *(f"hide={name}" for name in shipped_fronts())])


def shown_table(page):
    open_tab(page, "Table")
    return pd.read_csv(downloaded(page, "Download this table"), index_col="policy").drop(columns="front")


def open_basin(page, basin, path):
    path.write_bytes(basin_bytes(basin))
    open_tab(page, "Basin file")
    page.get_by_role("tabpanel", name="Basin file").locator("input[type=file]").set_input_files(path)


def test_the_practice_river_is_chosen_trained_replayed_and_stressed(chromium, server, quick_baselines):
    scenario = load_scenario("practice-river")
    objectives = list(scenario.basin.objective_names)
    no_agreement(scenario)  # kept on disk, it spares the training a search
    with open_page(chromium, f"{server.url}/assumptions?{ONLY_RULES}&stress=drought-1978") as page:
        choose(page, "Basin", "practice-river")
        expect(page.locator(".in-force mark")).to_contain_text(["practice-river: A fictional river"])
        expect(page.get_by_role("spinbutton", name="Reed Dam")).to_be_visible()
        expect(page.get_by_role("button", name="Back to the defaults")).to_be_visible()

        page.get_by_role("link", name="Explore").click()
        expect(page.locator(".in-force")).to_contain_text("Eastfell asks for")
        expect(page.get_by_test_id("stAlert")).to_have_count(0)
        expect(page.locator(".st-key-fronts").get_by_role("checkbox")).to_have_count(0)
        page.get_by_role("button", name="Train a first front").click()
        expect(page.get_by_text("Training compass1.")).to_be_visible()
        expect(page.get_by_test_id("stSidebar").locator(".js-plotly-plot")).to_be_visible()
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator(PLOT)).to_be_visible()
        assert list(plot_axes(page)) == objectives

        picked = click_line(page)
        wait_for_pick(page, picked)
        expect(page.get_by_text("Harbour Dam level (Southport)")).to_be_visible()
        open_tab(page, "River map")
        expect(page.get_by_text("Salt Pan")).to_be_visible()

        page.get_by_role("link", name="Stress tests").click()
        page.get_by_role("radio", name="One stress").click()
        page.get_by_role("radio", name="Three dry years").click()
        page.wait_for_url(re.compile("stress=three-dry-years"))
        page.reload()
        expected = evaluate(load_front("compass1"), stressed(scenario, "three-dry-years"), objectives).table()
        shown = [number_in(row[-1]) for row in table_rows(page, "effects")[::2]]
        assert shown == pytest.approx(expected.loc[picked].tolist(), abs=0.0051)
        page.get_by_role("radio", name="Where it breaks").click()
        expect(page.get_by_text("sampled futures, placed by")).to_be_visible()
        assert not re.search("Egypt|Sudan|Ethiopia|GERD", page.locator("body").inner_text())
        assert not page.traffic.errors


def test_a_dam_is_left_out_and_put_back(chromium, server):
    def expected(**how):
        scenario = load_scenario(**how)
        return evaluate(load_front(RULE), scenario, scenario.basin.objective_names).table().iloc[0].tolist()

    with open_page(chromium, f"{server.url}/assumptions?{ONLY_RULES}") as page:
        choose(page, "Leave out", re.compile("^GERD$"))
        expect(page.locator(".in-force mark")).to_have_text(["Without GERD"])
        page.wait_for_url(re.compile("assumptions="))
        page.goto(page.url.replace("/assumptions?", "/?"))
        open_tab(page, "River map")
        expect(page.get_by_text("GERD is left out")).to_be_visible()
        assert shown_table(page).loc[RULE].tolist() == pytest.approx(expected(without=["GERD"]))

        page.get_by_role("link", name="Assumptions").click()
        page.get_by_role("button", name="Remove GERD").click()
        page.wait_for_url(lambda url: "rule=" in url and "assumptions=" not in url)
        expect(page.locator(".in-force mark")).to_have_count(0)
        page.get_by_role("link", name="Explore").click()
        assert shown_table(page).loc[RULE].tolist() == pytest.approx(expected())
        assert not page.traffic.errors


def test_a_renamed_dam_runs_and_new_titles_and_objectives_show(chromium, server, basin, tmp_path, quick_baselines):
    renamed = basin.with_part("HAD", name="Aswan", title=None)
    retitled = renamed.with_part("Aswan", title="Sadd el-Ali").changed(objectives=basin.objectives[:3], scale=None)
    assert Scenario.of(retitled).fingerprint == Scenario.of(renamed).fingerprint
    with open_page(chromium, f"{server.url}/assumptions?{ONLY_RULES}") as page:
        open_basin(page, renamed, tmp_path / "renamed.toml")
        expect(page.get_by_text("Aswan is taken to be the dam that was called HAD")).to_have_count(1)
        assert len(plot_axes(page)) == 4
        open_basin(page, retitled, tmp_path / "retitled.toml")
        expect(page.locator(PLOT)).not_to_have_attribute("data-axes", re.compile("ethiopia"))
        page.get_by_role("link", name="Explore").click()
        expect(page.get_by_text("Sadd el-Ali level (Egypt)")).to_be_visible()
        expected = evaluate(load_front(RULE), Scenario.of(basin), retitled.objectives).table()
        assert shown_table(page).loc[RULE].tolist() == pytest.approx(expected.iloc[0].tolist())

        page.get_by_role("link", name="Assumptions").click()
        ours = load_basin("practice-river").changed(name="ours")
        no_agreement(Scenario.of(ours))  # kept on disk, it spares the server a search
        open_basin(page, ours, tmp_path / "ours.toml")
        expect(page.get_by_role("button", name="Train a first front")).to_be_visible()
        page.get_by_role("button", name="Back to the defaults").click()
        expect(page.locator(PLOT)).to_have_attribute("data-axes", re.compile("ethiopia"))
        expect(page.get_by_test_id("stAlert")).to_have_count(0)
        assert not page.traffic.errors
