"""Assumptions, records, stresses and aimed searches in Chromium."""

import re

import pandas as pd
import pytest
from browser import PLOT, downloaded, drag_brush, number_in, open_page, open_tab, table_rows
from playwright.sync_api import expect

from nile.basin.assumptions import assume
from nile.basin.files import load_basin
from nile.basin.inflows import load_inflows
from nile.basin.scenario import Scenario
from nile.basin.uncertainty import uncertainties
from nile.decisions.limits import within
from nile.decisions.stress import Study, stressed, where_it_breaks
from nile.fronts.evaluation import evaluate, replay_policy
from nile.fronts.files import load_front
from nile.training.runs import Run


def test_an_assumption_a_record_and_a_drought_give_the_librarys_numbers(chromium, server, basin, tmp_path):
    with open_page(chromium, f"{server.url}/assumptions?pick=mones-5") as page:
        page.get_by_role("spinbutton", name=re.compile(r"^Egypt.*% a year")).fill("2")
        page.keyboard.press("Enter")
        expect(page.locator(".in-force mark")).to_have_text(["Your own assumptions"])
        expect(page.get_by_text("Provisional")).to_have_count(0)

        open_tab(page, "Your own inflows")
        record = pd.read_csv(downloaded(page, "Download a template"))[["year", "month", "BlueNile", "Atbara"]]
        record["BlueNile"] *= 0.6
        text = record.rename(columns={"BlueNile": "Blue Nile"}).to_csv(sep=";", decimal=",", index=False)
        (path := tmp_path / "ours.csv").write_text(text, encoding="utf-8-sig")
        page.get_by_role("tabpanel").locator("input[type=file]").first.set_input_files(path)
        expect(page.get_by_text("Blue Nile: 30.2 BCM a year (basin: 50.3)")).to_be_visible()
        page.get_by_role("button", name="Use the record ours.csv").click()
        expect(page.get_by_role("button", name="Stop using")).to_be_visible()

        page.get_by_role("link", name="Stress tests").click()
        page.get_by_role("radio", name="One stress").click()
        page.get_by_role("radio", name="Drought now").click()
        page.wait_for_url(re.compile("stress=drought-now"))
        page.reload()
        expect(page.get_by_text("7 years at 75% of the mean flow")).to_be_visible()

        assumed = assume(basin, {"egypt_growth_percent": 2})
        scenario = stressed(Scenario.of(assumed, load_inflows(path, assumed)), "drought-now")
        expected = evaluate(load_front("mones"), scenario).table(list(basin.objective_names))
        shown = [number_in(row[-1]) for row in table_rows(page, "effects")[::2]]
        assert shown == pytest.approx(expected.loc["mones-5"], abs=0.0051)
        levels = page.locator(".js-plotly-plot").first.evaluate("chart => Array.from(chart._fullData[0].y)")
        assert levels == pytest.approx(
            replay_policy(load_front("mones"), 5, scenario).series["GERD_level_m"][scenario.dry_future]
        )

        page.get_by_role("link", name="Explore").click()
        page.get_by_role("tab", name="Table").click()
        table = pd.read_csv(downloaded(page, "Download this table"), index_col="policy")
        pd.testing.assert_frame_equal(table.loc[expected.index, list(basin.objective_names)], expected)

        page.get_by_role("link", name="Assumptions").click()
        open_tab(page, "Basin file")
        assert load_basin(downloaded(page, "Save as a basin file")) == assumed  # with the stress, it would count twice
        assert not page.traffic.errors


def test_robustness_and_an_aimed_search(chromium, server, basin):
    table = evaluate(load_front("mones"), Scenario.of(basin)).table()
    limits = {
        "egypt_deficit_bcm": (None, round(table["egypt_deficit_bcm"].quantile(0.8) + 0.01, 2)),
        "ethiopia_energy_twh_tail": (round(table["ethiopia_energy_twh_tail"].quantile(0.2), 2), None),
    }
    query = "&".join(f"axis={name}&limit.{name}={low or ''}~{high or ''}" for name, (low, high) in limits.items())
    with open_page(chromium, f"{server.url}/?{query}&pick=mones-5") as page:
        page.get_by_role("tab", name="Robustness").click()
        expect(page.locator(PLOT)).to_have_count(2)
        shown = pd.read_csv(downloaded(page, "Download this table"), index_col="policy")
        policy = shown.index[0]
        study = Study(load_front(shown.at[policy, "front"]), [policy], list(limits), limits)
        assert shown.at[policy, "all_limits_hold"] == study.by_policy(Scenario.of(basin)).at[0, "all_limits_hold"]
        drag_brush(page, "egypt_limits_hold", 0, 0.3, plot=1)
        page.wait_for_url(re.compile("risk.egypt_limits_hold"))

        page.get_by_role("button", name="Find more here").click()
        expect(page.get_by_text("aimed1 is searching").first).to_be_in_viewport()
        expect(page.locator(".st-key-finds")).to_contain_text("Find 1")
        (run,) = Run.all()
        assert run.order().request.limits == limits
        run.cancel()
        expect(page.get_by_text(re.compile(r"^aimed1 \(\d+\)"))).to_be_visible()
        found = load_front("aimed1").table()
        assert len(within(found, limits)) > len(found) / 2
        expect(page.get_by_text(f"aimed1 has ended. It found {len(within(found, limits))} polic")).to_be_visible()


def test_finalists_stand_beside_no_agreement_and_the_page_remembers(chromium, server, basin):
    def values(front, stress):
        return evaluate(load_front(front), stressed(Scenario.of(basin), stress)).table()

    def click(role, name):
        page.wait_for_selector("[data-test-script-state=notRunning]")
        page.get_by_role(role, name=name).click()

    alone = {stress: values("no-agreement", stress).iloc[0] for stress in ("none", "drier-climate")}
    limit = round(sum(row["egypt_deficit_bcm"] for row in alone.values()) / 2, 2)
    query = f"pick=washington-2020-0&rule=washington-2020&limit.egypt_deficit_bcm=~{limit}"
    with open_page(chromium, f"{server.url}/stress?{query}") as page:
        signs = {row[0]: row[1:] for row in table_rows(page, "all-stresses")}
        assert (signs["No stress"][:3], signs["Drier climate"][:3]) == (["–", "–", "✓"], ["–", "–", "✕"])
        expect(page.get_by_text("For Ethiopia and Sudan you have set none")).to_be_visible()
        page.get_by_role("combobox", name="Finalists").fill("mones-105")
        page.get_by_role("option", name="mones-105", exact=True).click()
        page.wait_for_url(re.compile("pin=mones-105"))
        page.keyboard.press("Escape")
        expect(page.locator(".st-key-all-stresses")).to_contain_text("mones-105")
        expect(page.locator(".st-key-all-stresses")).to_be_in_viewport(ratio=1)

        click("radio", "One stress")
        click("radio", "Drier climate")
        table = page.locator(".st-key-by-country")
        expect(table).to_contain_text(f"{alone['drier-climate']['egypt_deficit_bcm']:.2f}")
        expect(table.locator("thead th")).to_contain_text(["No agreement", "washington-2020", "mones-105"])
        expect(table).to_be_in_viewport(ratio=1)
        shortage_bcm = values("mones", "drier-climate").at["mones-105", "egypt_deficit_bcm"]
        verdicts, figures = table_rows(page, "by-country")[-2:]
        assert (verdicts[0], verdicts[-1]) == ("Egypt", "✓ Hold" if shortage_bcm <= limit else "✕ Broken")
        assert figures[-1] == f"{shortage_bcm:.2f}"

        click("radio", "Your own drought")
        page.get_by_role("slider", name="Lasts").press("ArrowRight")
        page.wait_for_url(re.compile("stress=2%3A6"))
        click("radio", "Floods")
        page.wait_for_url(re.compile("stress=floods"))
        click("radio", "Your own drought")
        page.wait_for_url(re.compile("stress=2%3A6"))

        click("radio", "Where it breaks")
        page.locator(".stCheckbox", has_text="Egypt's water shortage").locator("label").click()
        expect(page.get_by_text("Tick at least one limit")).to_be_visible()
        page.locator(".stCheckbox", has_text="Ethiopia's hydropower").locator("label").click()
        page.get_by_role("spinbutton", name="hydropower").fill("12.5")
        page.keyboard.press("Enter")
        page.wait_for_url(re.compile("twh=12.5"))
        click("radio", "One stress")
        expect(table).to_be_visible()
        page.reload()
        click("radio", "Where it breaks")
        scenario, front = stressed(Scenario.of(basin), "2:6:0.6"), load_front("washington-2020")
        sampled = Study(front, front.policies, limits={"ethiopia_energy_twh": (12.5, None)}).sampled(scenario, 2000)
        (found,) = where_it_breaks(sampled, uncertainties(scenario)).values()
        assert found.sentence.startswith("It fails mostly when")
        expect(page.get_by_text(found.sentence)).to_be_visible()
        expect(page.get_by_test_id("stMetricValue").nth(1)).to_have_text(f"{found.failure_share:.0%}")
        assert not page.traffic.errors
