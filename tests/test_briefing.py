"""A briefing's printed figures against the library's own runs, and its two pages in Chromium."""

import io
import re
from dataclasses import replace

import numpy as np
import pypdf
import pytest
from browser import Server, downloaded, open_page
from commands import nile
from rivers import farm, small_basin, spring, tank, two_party_basin

from nile.basin.assumptions import assume
from nile.basin.futures import Futures
from nile.basin.measures import MEASURES
from nile.basin.scenario import Scenario, load_scenario
from nile.decisions.bad_years import years_with_no_agreement
from nile.decisions.baseline import baseline_key
from nile.decisions.stakes import briefed_parties, drought_of, stakes_of
from nile.decisions.stress import stressed
from nile.errors import InputError
from nile.fronts.evaluation import evaluate, replay_policy
from nile.fronts.files import load_front
from nile.fronts.rule_space import plain_rule
from nile.fronts.rules import load_rule, rule_front
from nile.reports.briefing import _Page, briefing, briefing_page
from nile.rules.rule import Rule
from nile.rules.usual import PassInflow
from nile.simulation.summary import describe
from nile.units import MONTH_SECONDS

PRINTED_HEIGHT_PX = (297 - 2 * 12) / 25.4 * 96
ALONE, POLICY = load_front("no-agreement"), load_front("coordinated")
SUDANS_DISTRICTS = ("USSennar", "Gezira", "DSSennar", "Taminiat", "Hassanab")
# By interest: the columns of a replay, how a year sums them up, 1 if higher is worse, and the threshold if it is fixed.
YEARLY = {
    "egypt_deficit_bcm": (["Egypt_deficit_m3s"], "bcm", 1, 0.555),
    "had_low_fraction": (["HAD_level_m"], "min", -1, 159),
    "sudan_deficit_bcm": ([f"{name}_deficit_m3s" for name in SUDANS_DISTRICTS], "bcm", 1, 0.12356),
    "sennar_peak_flow_m3s": (["Sennar_release_m3s"], "max", 1, 5800),
    "sudan_energy_twh": ([f"{name}_energy_mwh" for name in ("Roseires", "Sennar", "Merowe")], "twh", -1, None),
    "ethiopia_energy_twh": (["GERD_energy_mwh"], "twh", -1, None),
    "ethiopia_firm_power_mw": (["GERD_power_mw"], "min", -1, None),
}
DEMO = """
import streamlit as st
from nile.app import library, setting
from nile.app.downloads import ROUTES
from nile.app.view import current_view
from nile.app.views.briefing import panel
from nile.fronts.files import load_front

def draw():
    view = current_view()
    panel(view, library.collection([load_front("coordinated")], setting.current(view)))

app = st.App(draw, routes=ROUTES)
"""


@pytest.fixture(scope="module")
def scenario():
    return load_scenario(count=30)


@pytest.fixture(scope="module")
def page(chromium):
    with chromium.new_page() as opened:
        opened.emulate_media(media="print")
        yield opened


@pytest.fixture(scope="module", params=["Ethiopia", "Sudan", "Egypt"])
def figures(request, scenario):
    return stakes_of(POLICY, 0, scenario, request.param, load_rule())


@pytest.fixture(scope="module")
def runs(scenario):
    """Each as the library's values and its months."""
    basin, dry = scenario.basin, stressed(scenario, "drought-1978")
    means_m3s = scenario.futures.flows_m3s.reshape(-1, 12, len(basin.inflows)).mean(axis=0)
    settings = {
        "alone": (ALONE, scenario),
        "agreed": (POLICY, scenario),
        "alone in drought": (ALONE, dry),
        "agreed in drought": (POLICY, dry),
        "weather": (ALONE, Scenario(basin, Futures.recorded(np.tile(means_m3s, (1, 20, 1)), 2027, "means"))),
        "growth": (ALONE, stressed(scenario, "no-growth")),
    }
    undammed = load_scenario(count=30, without=["GERD"])
    rule = load_rule()
    for country, dams in (("Sudan", ("Roseires", "Sennar")), ("Egypt", ("HAD",))):
        plain = [each for each in plain_rule(basin).clauses if each.dam in dams]
        other = Rule(clauses=(*(each for each in rule.clauses if each.dam not in dams), *plain))
        before, after = (values(rule_front("rule", each), undammed) for each in (rule, other))
        interests = describe(basin, basin.interests_of(country))
        if sum(each.gain(after[each.name], before[each.name]) / each.noticeable for each in interests) > 0:
            rule = other
    settings["dams"] = rule_front("rule", rule), undammed
    return {key: (values(*pair), replay_policy(pair[0], 0, pair[1]).table()) for key, pair in settings.items()}


def values(front, scenario):
    return evaluate(front, scenario).table().iloc[0]


def by_year(months, name):
    """A table of future by year."""
    columns, how = YEARLY[name][:2]
    monthly = months.reindex(columns=columns, fill_value=0).sum(axis=1)
    monthly *= {"bcm": MONTH_SECONDS[months["month"] - 1] / 1e9, "twh": 1e-6}.get(how, 1)
    return monthly.groupby([months["future"], months["year"]]).agg(how if how in ("min", "max") else "sum").unstack()


def numbers_in(text):
    """Each as printed, to within its last digit."""
    found = re.findall(r"(\d[\d,]*)(\.\d+)?( million)?", text)
    return [
        pytest.approx(float(whole.replace(",", "") + part) * scale, abs=0.501 * scale * 10 ** -len(part[1:]))
        for whole, part, million in found
        for scale in [1e6 if million else 1]
    ]


def cell(page, row, column):
    """Its text, without a chart's."""
    texts = "cell => [...cell.childNodes].filter(node => node.nodeName != 'svg').map(node => node.textContent)"
    return " ".join(page.locator(row).locator("td").nth(column).evaluate(texts))


def drawn(chart, path):
    """The heights of a path's bars or points, read off against the chart's own axis."""
    ticks = [float(text.strip("%").replace(",", "")) for text in chart.locator("[text-anchor=end]").all_text_contents()]
    grid = [float(re.search(r" ([\d.]+)H", each.get_attribute("d"))[1]) for each in chart.locator(".grid").all()]
    pattern = r"V([\d.]+)H" if path == ".bars" else r" ([\d.]+)"
    heights = [float(each) for each in re.findall(pattern, chart.locator(path).get_attribute("d"))]
    return pytest.approx(np.interp(heights, grid[::-1], ticks[::-1]).tolist(), abs=(ticks[-1] - ticks[0]) / 500)


def word_for(interest, value, base):
    steps = interest.gain(value, base) / interest.noticeable
    return "better" if steps >= 1 else "worse" if steps <= -1 else "alike"


def shown(interest, value):
    return 100 * value if interest.is_share else value


def test_chances_depths_causes_and_changes_are_the_librarys(page, figures, runs, basin):
    page.set_content(briefing_page(figures))
    for column, interest in enumerate(describe(basin, basin.interests_of(figures.party))):
        sign, threshold = YEARLY[interest.name][2:]
        years = {key: by_year(months, interest.name) for key, (_, months) in runs.items()}
        mean = {key: row[interest.name] for key, (row, _) in runs.items()}
        usual = np.median(years["alone"])
        threshold = threshold or 0.9 * usual
        bad = {key: sign * table > sign * threshold for key, table in years.items()}
        chance = {key: 100 * table.any(axis=1).mean() for key, table in bad.items()}
        share = {key: 100 * table.to_numpy().mean() for key, table in bad.items()}
        worst = {key: (sign * table).max(axis=1) for key, table in years.items()}
        typical = {key: sign * each.median() for key, each in worst.items()}
        tail = {key: sign * each.nlargest(3).mean() for key, each in worst.items()}
        firsts = sorted(bad["alone"][bad["alone"].any(axis=1)].idxmax(axis=1))
        expected = {
            "#bad-year": [threshold],
            "#chance": [chance["alone"], share["alone"]],
            "#when": firsts[(len(firsts) - 1) // 2 :][:1],
            "#usual": [usual],
            "#worst": [typical["alone"]],
            "#worst-tail": [tail["alone"]],
            "#as-assumed": [share["alone"], shown(interest, mean["alone"])],
            "#chance-changed": [chance["alone"], chance["agreed"]],
            "#worst-changed": [tail["alone"], tail["agreed"]],
            "#drought-worst": [typical["alone in drought"], typical["agreed in drought"]],
        }
        for cause in ("weather", "growth", "dams"):
            expected[f"#without-{cause}"] = [share[cause], shown(interest, mean[cause])]
            assert word_for(interest, mean[cause], mean["alone"]) in cell(page, f"#without-{cause}", column)
        for row, when in (("#mean", ""), ("#drought-mean", " in drought")):
            expected[row] = [shown(interest, mean[key + when]) for key in ("alone", "agreed")]
            assert word_for(interest, mean["agreed" + when], mean["alone" + when]) in cell(page, row, column)
        for row, numbers in expected.items():
            assert numbers_in(cell(page, row, column)) == numbers, (interest.name, row)
        for cause, words in (("weather", "Dry and wet years"), ("growth", "Growing use"), ("dams", "GERD")):
            is_main = share["alone"] > 0 and share[cause] <= share["alone"] / 2
            assert (words in cell(page, "#main-causes", column)) == is_main

        by_year_percent = [100 * each for each in bad["alone"].mean() if each]
        assert drawn(page.locator("#when svg").nth(column), ".bars") == by_year_percent
        for path, key in ((".line.alone", "alone in drought"), (".line:not(.alone)", "agreed in drought")):
            assert drawn(page.locator("#drought-years svg").nth(column), path) == years[key].mean().tolist()

        findings = page.inner_text(".findings")
        for opening, when in (("Over all futures the policy", ""), ("In a severe drought it", " in drought")):
            said = re.findall(rf"{opening} does (\w+) on [^.]*“{interest.title}”", findings) or ["alike"]
            assert said == [word_for(interest, mean["agreed" + when], mean["alone" + when])]
        if column == 0:
            assert numbers_in(page.inner_text(".headline")) == [2046, chance["alone"]]
            assert numbers_in(findings)[:4] == [chance["agreed"], 10, tail["alone"], tail["agreed"]]


def test_everyday_terms_and_the_verdict_are_the_librarys(page, figures, runs, basin):
    page.set_content(briefing_page(figures))
    alone, agreed = runs["alone"][0], runs["agreed"][0]
    words = {each: word_for(each, agreed[each.name], alone[each.name]) for each in describe(basin, basin.interests)}
    losers = {each.country for each, word in words.items() if word == "worse"}
    verdict = page.inner_text("#verdict")
    assert {country for country in basin.countries if country in verdict} == losers
    assert ("is a deal" in verdict) == (not losers and "better" in words.values())

    name, rate = {
        "Egypt": ("egypt_deficit_bcm", 84_000),
        "Sudan": ("sudan_deficit_bcm", 82_000),
        "Ethiopia": ("ethiopia_energy_twh", 7e6),
    }[figures.party]
    expected = []
    for each, word in words.items():
        change = abs(agreed[each.name] - alone[each.name])
        if each.country == figures.party and word != "alike":
            expected += [change * rate] * (each.name == name) + [65, change * 65e6] * each.name.endswith("twh")
    sign = YEARLY[name][2]
    dry = [sign * by_year(runs[f"{key} in drought"][1], name) for key in ("alone", "agreed")]
    if max(worst := [sign * each.max(axis=1).median() for each in dry]) >= 0.02:
        expected += [each * rate for each in worst]
    text = " ".join(page.locator("#everyday p").all_inner_texts())
    assert numbers_in(text) == [*(round(float(f"{each:.2g}")) for each in expected), *[1, rate] * bool(expected)]
    assert ("recalled" in text) == (figures.party == "Egypt")


def test_the_assumptions_are_the_librarys_and_the_weightiest_come_first(page, figures, scenario, basin):
    page.set_content(briefing_page(figures))
    interests, swings, words = describe(basin, basin.interests_of(figures.party)), [], []
    ends = {each.assumption: each.ends for each in figures.sensitivities}
    assert ends["flow_percent"] == pytest.approx((90, 110))
    assert ends["mainnile_loss_percent"] == pytest.approx((10, 15))
    for place, (name, both) in enumerate(ends.items()):
        settings = [Scenario.of(assume(basin, {name: end}), count=30) for end in both]
        alone, agreed = ([values(front, each) for each in settings] for front in (ALONE, POLICY))
        swings.append(sum(abs(a[i.name] - b[i.name]) / i.noticeable for a, b in (alone, agreed) for i in interests))
        words += [(i, word_for(i, agreed[end][i.name], alone[end][i.name])) for i in interests for end in (0, 1)]
        if place < 4:
            row = f".assumption >> nth={place}"
            assert numbers_in(page.locator(row).locator("th").inner_text()) == list(both)
            for column, each in enumerate(interests):
                assert numbers_in(cell(page, row, column)) == [shown(each, run[each.name]) for run in alone]
    assert swings == sorted(swings, reverse=True)
    assert numbers_in(page.inner_text("#robustness th")) == [2 * len(ends)]
    for column, each in enumerate(interests):
        counts = [words.count((each, word)) for word in ("better", "worse")]
        assert numbers_in(cell(page, "#robustness", column)) == counts


def check_print(page, html, basin):
    page.set_content(html)
    sheets = pypdf.PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    assert [[round(side / 72 * 25.4) for side in sheet.mediabox[2:]] for sheet in sheets] == [[210, 297]] * 2
    # Translations are longer.
    assert max(each.bounding_box()["height"] for each in page.locator("article").all()) < 0.86 * PRINTED_HEIGHT_PX
    text = page.inner_text("main")
    code_names = {part.name for part in basin.river if part.name not in part.label} | {*basin.indicators}
    assert [name for name in code_names if name in text] == []
    assert not re.search(r"[_{}]|\bnan\b|\bNone\b(?! in)", text)
    assert page.locator("h2").count() == 4
    assert len(html) < 50_000
    assert not re.search("<script|src=|href=|url\\(", html)


def test_one_bad_year_in_thousands_is_not_printed_as_none(figures):
    printed = map(_Page(figures).percent, (0, 1 / 5000, 1 / 2000, 0.004, 0.5, 4999 / 5000, 1))
    assert list(printed) == ["0%", "0.02%", "0.1%", "0.4%", "50%", "99.98%", "100%"]


def test_it_prints_on_two_a4_pages(page, figures, basin):
    check_print(page, briefing_page(figures), basin)


def test_it_owns_up_to_a_presets_illustrative_terms_and_to_the_demands(page, scenario, basin):
    preset = load_front("washington-2020")
    check_print(page, briefing(preset, 0, scenario, "Sudan"), basin)
    assert page.inner_text("#description") == preset.description
    assert "Egypt asks for 55.5 BCM in every year." in page.inner_text("#demands")


def passing(basin):
    return rule_front("passing", Rule(clauses=tuple(PassInflow(dam=dam.name) for dam in basin.operated_dams)))


@pytest.mark.parametrize(
    "river",
    [
        lambda: load_scenario("practice-river", count=10),
        lambda: load_scenario(count=5, without=["GERD"]),
        lambda: load_scenario("sari-2022"),
        lambda: Scenario.of(two_party_basin().changed(horizon_months=18)),
        lambda: Scenario.of(small_basin(spring(10), tank(), farm(20))),
    ],
    ids=["practice-river", "no dam in question", "one future", "a part year", "nothing but parts"],
)
def test_every_party_of_another_river_gets_two_pages(page, river):
    scenario = river()
    basin = scenario.basin
    for party in briefed_parties(basin):
        check_print(page, briefing(passing(basin), 0, scenario, party, plain_rule(basin)), basin)


def test_every_measure_has_a_yearly_figure_that_agrees_with_it():
    basin = load_scenario("practice-river").basin
    declared = [
        {"name": name, "measure": name, "threshold": {"level": 880, "flow": 300}.get(name.split("_")[-1])}
        if each.is_share
        else {"name": name, "measure": name}
        for name, each in MEASURES.items()
    ]
    of_dams = [each for each in declared if "dam" in MEASURES[each["name"]].subjects]
    basin = basin.with_part("Crown", indicators=of_dams).changed(water_year_starts=1)
    basin = basin.with_part("Plains", indicators=[each for each in declared if each not in of_dams])
    scenario, front = Scenario.of(basin, count=5), passing(basin)
    means, months = values(front, scenario), replay_policy(front, 0, scenario)
    years = {name: years_with_no_agreement(months, basin.indicators[name]) for name in MEASURES}
    for name in ("shortage", "energy", "unturbined"):
        assert years[name].values.mean() == pytest.approx(means[name])
    extremes = ("worst_year_shortage", "lowest_level", "highest_level", "lowest_yearly_flow", "peak_flow")
    for name in (*extremes, "largest_swing"):
        assert years[name].worst_year_tail == pytest.approx(means[f"{name}_tail"])
    for name in (name for name, each in MEASURES.items() if each.is_share):
        assert means[name] <= years[name].share_of_years <= 12 * means[name] + 1e-9


def test_a_head_start_of_growth_is_todays_use():
    basin = small_basin(spring(10), tank(initial_storage_mcm=0), farm(10), horizon_months=36)
    scenario = Scenario.of(basin.changed(demand_growth=0.1, demand_head_start_years=1))
    (stake,) = stakes_of(passing(basin), 0, scenario, "Ethiopia", plain_rule(basin)).stakes
    assert stake.without["growth"].years.values[0] == pytest.approx([stake.alone.years.values[0, 0]] * 3)
    assert stake.alone.years.values[0, 2] > stake.alone.years.values[0, 0] > 0


def test_the_basin_file_says_which_dam_and_which_drought(scenario, basin):
    assert ([dam.name for dam in basin.dams_in_question], drought_of(scenario)) == (["GERD"], "drought-1978")
    other = basin.with_part("GERD", in_question=False).with_part("Merowe", in_question=True)
    other = replace(scenario, basin=other.changed(stresses=[], everyday_terms=[]))
    assert ([dam.name for dam in other.basin.dams_in_question], drought_of(other)) == (["Merowe"], "drought-now")
    assert (other.fingerprint, baseline_key(other)) == (scenario.fingerprint, baseline_key(scenario))
    with pytest.raises(InputError, match="everyday_terms: there is no party Kenya"):
        basin.changed(everyday_terms=[{"party": "Kenya", "measure": "energy", "per_unit": 1}])


def test_users_text_stays_text(page):
    text = "A <b>{0}</b> & {{ 1 }} <script>"
    drought = {"name": "dry", "title": text, "description": text, "spell": {"years": 1, "flow_factor": 0.5}}
    basin = small_basin(spring(10), tank(title=text, country=text), farm(20, country=text), stresses=[drought])
    page.set_content(briefing(replace(passing(basin), name=text), 0, Scenario.of(basin), text, plain_rule(basin)))
    assert page.locator("script, b:text-is('{0}')").count() == 0
    for opening in ("Briefing for", "Without", "If this comes:", "The policy"):
        assert f"{opening} {text}" in page.inner_text("main")


def test_the_command_takes_the_nash_deal_and_says_so(tmp_path):
    result = nile("brief", "sudan", "rules", "--out", out := tmp_path / "sudan.html")
    nash = re.search(r'"(?:policy|nearest)": "(rules-\d+)"', nile("bargain", "rules", "--json").out)[1]
    assert re.search(rf"is {nash}, (the Nash deal|under which)", result.err)
    assert out.read_text("utf-8") == briefing(load_front("rules"), nash, load_scenario(), "Sudan")
    refused = nile("brief", "Kenya", "rules", "--out", out, ok=False)
    assert "no party Kenya with an interest; choose from Ethiopia, Sudan, Egypt" in refused.err


def test_the_dashboard_hands_out_each_partys_briefing_without_the_stress(chromium, nile_home, tmp_path):
    (script := tmp_path / "demo.py").write_text(DEMO)
    with Server(script, nile_home) as server, open_page(chromium, server.url) as page:
        page.get_by_text("Pick a policy").wait_for()
        page.goto(f"{server.url}?pick=coordinated&stress=floods")
        for party in ("Egypt", "Ethiopia"):
            received = downloaded(page, f"Briefing for {party}").read_text("utf-8")
            assert received == briefing(POLICY, 0, load_scenario(), party)
