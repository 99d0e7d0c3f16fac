"""The river map: what it holds of a replay, and how it plays in Chromium."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from browser import PHONE, Server, drag, open_page
from playwright.sync_api import expect

from nile.basin.scenario import Scenario, load_scenario
from nile.basin.stresses import stress_named, under_stress
from nile.charts.levels import levels_chart
from nile.charts.map_content import MapContent, onward_flows_m3s, river_scale
from nile.charts.river_layout import WIDTH_PX, has_map, river_layout, sea
from nile.fronts.evaluation import replay_policy
from nile.fronts.rules import load_rule, rule_front
from nile.policies.wirings import network_form
from nile.simulation.replay import SEA, replay

RIVERS = [
    ("eastern-nile", []),
    ("eastern-nile", ["GERD", "Atbara", "MainNile", "Gezira", "Khartoum", "HAD"]),
    ("practice-river", []),
    ("practice-river", ["Reed"]),
    ("kontak-2024", []),
]
RULES = ("no-agreement", "pass-through")
DROUGHT = "0:10:0.5"
MARKUP = "<img src=/x>'{0}"


@pytest.fixture(params=RIVERS, ids=str)
def replayed(request):
    scenario = load_scenario(request.param[0], count=2, without=request.param[1])
    form = network_form(scenario.basin)
    return replay(form, np.zeros(form.parameter_count), scenario)


def test_the_drawn_flows_are_the_simulators(replayed):
    basin, flows_m3s = replayed.scenario.basin, onward_flows_m3s(replayed, -1)
    assert flows_m3s[basin.river[-1].name] == pytest.approx(replayed.series[SEA][-1], abs=1e-6)
    for part in basin.parts:
        if quantity := {"dam": "inflow_m3s", "gauge": "flow_m3s"}.get(part.kind):
            arriving_m3s = sum(flows_m3s[each.name] for each in basin.network.feeders(part))
            assert arriving_m3s == pytest.approx(replayed.series[f"{part.name}_{quantity}"][-1], abs=1e-6)


def test_dams_gauges_and_main_rivers_are_named_on_the_map(replayed):
    basin, content = replayed.scenario.basin, MapContent(replayed, 0)
    names = content.rows["names"]
    wanted = [*basin.dams, *basin.main_inflows, *(part for part in basin.parts if part.kind == "gauge")]
    assert {part.label for part in wanted} <= {row["text"] for row in names}
    assert all(0 <= row["x"] <= WIDTH_PX and 0 <= row["y"] <= content.height_px for row in names)
    assert {row["part"] for row in content.rows["districts"]} == {district.name for district in basin.districts}


def test_the_levels_panels_fill_their_chart_however_many_dams_there_are(replayed):
    dams = replayed.scenario.basin.dams
    layout = levels_chart({"policy": replayed}, 0, dams).layout
    domains = [layout[name].domain for name in layout if name.startswith("yaxis")]
    assert (len(domains), min(bottom for bottom, top in domains)) == (len(dams), 0)


def test_a_tributary_runs_beside_the_main_stem_and_places_make_a_map(basin):
    practice = load_scenario("practice-river", count=1).basin
    paths = river_layout(practice).onward
    assert not has_map(practice)
    assert paths["Reed"][0, 0] > paths["Crown"][0, 0] + 50
    assert paths["Reed"][-1] == pytest.approx(paths["Twin Fords"][0])
    assert paths["Crown"][-1] == pytest.approx(paths["Twin Fords"][0])

    paths = river_layout(basin.with_part("Gezira", place=None)).onward
    east_px, south_px = paths["GERD"][0] - paths["HAD"][0]
    assert south_px > east_px > 0
    assert paths["Gezira"][0] == pytest.approx(paths["Dinder"][0])


def test_the_sea_lies_where_the_river_ends(basin):
    assert sea(river_layout(basin))[:, 1].max() < 50
    southward = river_layout(basin.with_part("Egypt", course=[[5, 30]]))
    assert sea(southward)[:, 1].min() > southward.height_px - 50
    assert not len(sea(river_layout(basin.with_part("Egypt", course=[[20, 33]]))))


def marks(page, layer):
    return page.locator(f".stVegaLiteChart g.{layer}_marks > *")


def drawn(page, layer, formula):
    """Of each mark: its row, and a formula of its element."""
    return marks(page, layer).evaluate_all(f"marks => marks.map(mark => [mark.__data__.datum, {formula}])")


def check_month(page, replays, month):
    """Rivers, lakes and shortages on the page against each map's replay."""
    flows_m3s = [onward_flows_m3s(each, 0) for each in replays]
    widths_px = {}
    for row, width_px in drawn(page, "rivers", "+mark.getAttribute('stroke-width')"):
        widths_px.setdefault((row["map"], row["part"]), width_px)  # a headwater or a spillway comes second
    assert len(widths_px) == sum(map(len, flows_m3s))
    for (at, part), width_px in widths_px.items():
        assert (width_px / river_scale(replays[0])) ** 2 == pytest.approx(flows_m3s[at][part][month], abs=0.51)
    capacities_mcm = {dam.name: dam.capacity_mcm for dam in replays[0].scenario.basin.dams}
    for row, width_px in drawn(page, "lakes", "mark.__data__.size"):
        stored_mcm = replays[row["map"]].series[f"{row['part']}_storage_m3"][0, month] / 1e6
        assert width_px / row["width"] == pytest.approx(stored_mcm / capacities_mcm[row["part"]], abs=0.01)
    shortages = drawn(page, "shortages", "Math.abs(mark.__data__.endAngle - mark.__data__.startAngle)")
    for row, angle in shortages:
        deficit, demand = (replays[row["map"]].series[f"{row['part']}_{each}_m3s"] for each in ("deficit", "demand"))
        assert angle / 2 / np.pi == pytest.approx(deficit[0, month] / demand[0, month], abs=0.0051)
    return max(angle for _, angle in shortages)


def test_two_maps_play_in_step_without_the_server(chromium, nile_home, basin):
    scenario = Scenario.of(under_stress(basin, stress_named(basin, DROUGHT)), count=1)
    replays = [replay_policy(rule_front("rule", load_rule(name)), 0, scenario) for name in RULES]
    query = f"?rules={RULES[0]}&rules={RULES[1]}&stress={DROUGHT}&title={MARKUP}"
    with Server(Path(__file__).with_name("map_demo.py"), nile_home) as server:
        with open_page(chromium, "about:blank") as page:
            sent = []
            page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
            page.goto(server.url + query)
            expect(marks(page, "dates")).to_have_text(["Jan 2027"] * 2)
            left, right = (land.bounding_box() for land in marks(page, "land").all())
            assert left["y"] == right["y"]
            assert page.locator(".st-key-river-map").bounding_box()["height"] <= 660
            names = [name.bounding_box() for name in marks(page, "names").all()]
            assert not any(overlap(*pair) for pair in combinations(names, 2))
            check_month(page, replays, 0)

            slider, play = page.get_by_role("slider", name="Month"), page.get_by_role("checkbox", name="Play")
            slider.press("End")
            expect(marks(page, "dates")).to_have_text(["Dec 2046"] * 2)
            traffic = len(sent), len(page.traffic.frames), len(page.traffic.urls)
            play.press("Space")
            page.wait_for_function("slider => slider.value > 2 && slider.value < 200", arg=slider.element_handle())
            play.press("Space")
            check_month(page, replays, int(slider.input_value()) - 1)
            slider.fill("78")
            slider.press("ArrowRight")
            expect(marks(page, "dates")).to_have_text(["Jul 2033"] * 2)
            assert check_month(page, replays, 78) > 0
            marks(page, "dams").first.hover()
            level_m = replays[0].series["HAD_level_m"][0, 78]
            expect(page.locator("#vg-tooltip-element")).to_contain_text(f"Level: {round(level_m, 1):g} m")
            expect(page.locator("#vg-tooltip-element")).to_contain_text(MARKUP)
            assert (len(sent), len(page.traffic.frames), len(page.traffic.urls)) == traffic
            assert all("127.0.0.1" in url for url in page.traffic.urls)
            assert not page.traffic.errors

        with open_page(chromium, server.url + query, PHONE, touch=True) as page:
            expect(marks(page, "land")).to_have_count(2)
            upper, lower = (land.bounding_box() for land in marks(page, "land").all())
            assert upper["y"] + upper["height"] < lower["y"]
            assert upper["x"] + upper["width"] <= PHONE["width"]
            expect(page.get_by_role("slider", name="Month")).to_be_in_viewport()
            drag(page, (200, 600), (200, 300))
            page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 100")
            assert marks(page, "land").first.bounding_box()["height"] == pytest.approx(upper["height"])


def overlap(one, other):
    """By more than the blank that a line of text has round it."""
    return all(
        min(one[start] + one[size], other[start] + other[size]) - max(one[start], other[start]) > 3
        for start, size in (("x", "width"), ("y", "height"))
    )
