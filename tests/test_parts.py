"""Tiny rivers whose answers are worked out by hand."""

import gymnasium
import numpy as np
import pytest
from rivers import constant_policy, farm, few_of, run, small_basin, spring, tank

from nile.basin.demands import growth_in_words
from nile.basin.scenario import Scenario, load_scenario
from nile.fronts.evaluation import evaluate, notes_on, replay_policy
from nile.fronts.files import shipped_fronts
from nile.fronts.rules import preset_rules
from nile.simulation.replay import replay
from nile.simulation.rollout import Simulator
from nile.units import MONTH_SECONDS

JANUARY_S = MONTH_SECONDS[0]


def gauge(**changes):
    return {"kind": "gauge", "name": "Gauge", "country": "Ethiopia"} | changes


def brook(flow_m3s):
    return spring(flow_m3s) | {"name": "Brook"}


def test_a_tributarys_dam_and_district_have_only_the_tributarys_water():
    series = run(small_basin(spring(100) | {"flows_into": "Gauge"}, brook(30), farm(10), tank(), gauge()), [5])
    assert series["Tank_inflow_m3s"] == pytest.approx(20)
    assert series["Gauge_flow_m3s"] == pytest.approx(105)


def test_a_side_spillway_takes_water_out_of_the_basin_and_makes_no_power():
    plant = {"capacity_mw": 1e4, "turbine_flow_m3s": 1e4, "efficiency": 1, "tailwater_m": 0}
    dam = tank(spillway={"level_m": [50, 60], "flow_m3s": [0, 1000]}, plant=plant)
    series = run(small_basin(spring(600), dam), [100])
    # 1 m³/s for each MCM above the sill, so the lake nears 500 MCM above it with a time constant of 10⁶ s.
    risen_m3 = 5e8 * (1 - np.exp(-JANUARY_S / 1e6))
    assert series["Tank_storage_m3"][0] == pytest.approx(5e9 + risen_m3)
    assert series["Tank_spillway_m3s"][[0, -1]] == pytest.approx([500 - risen_m3 / JANUARY_S, 500])
    assert series["sea_outflow_m3s"] == pytest.approx(100)
    assert series["Tank_power_mw"][-1] == pytest.approx(100 * 55 * 9.80665e-3)


def test_a_dam_reaches_its_rule_curve_as_far_as_the_water_allows():
    curved = tank(name="Curved", rule_curve_m=[40, 41, 90, *[45] * 9], evaporation_cm=[20] * 12)
    series = run(small_basin(spring(100), tank(), curved), [100])
    assert series["Curved_level_m"][:3] == pytest.approx([40, 41, 41 + 100 * MONTH_SECONDS[2] / 1e8 - 0.2])
    assert series["Curved_release_m3s"][[0, 2]] == pytest.approx([100 + (10 - 0.2) * 1e8 / JANUARY_S, 0])


def test_growth_goes_by_district_then_party_then_basin():
    farms = [
        farm(10, name="Of the party"),
        farm(10, name="Own", demand_growth=-0.1),
        farm(10, name="Fixed", grows=False),
        farm(10, name="Of the basin", country="South"),
    ]
    parties = [{"name": "Ethiopia", "demand_growth": 0.2}]
    series = run(small_basin(spring(99), tank(), *farms, horizon_months=36, demand_growth=0.05, parties=parties), [0])
    assert [series[f"{each['name']}_demand_m3s"][-1] for each in farms] == pytest.approx([14.4, 8.1, 10, 11.025])


@pytest.mark.parametrize(
    ("ceiling_m3s", "expected_m3s", "words"),
    [
        (45, [30, 33, 35, 35], "Ethiopia asks for 1.26 BCM, growing 10% a year up to 1.42."),
        (20, [30, 30, 30, 30], "Ethiopia asks for 1.26 BCM in every year."),
    ],
)
def test_a_ceiling_stops_a_partys_whole_demand_and_never_cuts_it(ceiling_m3s, expected_m3s, words):
    party = {"name": "Ethiopia", "demand_growth": 0.1, "demand_ceiling_bcm": ceiling_m3s * MONTH_SECONDS.sum() / 1e9}
    river = spring(99), tank(), farm(30), farm(10, name="Fixed", grows=False)
    basin = small_basin(*river, horizon_months=48, parties=[party])
    assert run(basin, [0])["Farm_demand_m3s"][::12] == pytest.approx(expected_m3s)
    assert growth_in_words(basin) == words


@pytest.mark.parametrize(("request_m3s", "expected_m3s"), [(0, 30), (50, 50), (900, 80)])
def test_a_request_is_kept_between_the_least_and_the_safe_release(request_m3s, expected_m3s):
    basin = small_basin(spring(50), tank(least_release_m3s=30, safe_release_m3s=80))
    assert run(basin, [request_m3s])["Tank_release_m3s"] == pytest.approx(expected_m3s)


def test_the_water_overrules_the_operating_limits():
    dam = tank(least_release_m3s=30, safe_release_m3s=80)
    assert run(small_basin(spring(9), dam | {"initial_storage_mcm": 0}), [0])["Tank_release_m3s"] == pytest.approx(9)
    full = dam | {"initial_storage_mcm": 10_000}
    assert run(small_basin(spring(500), full), [0])["Tank_release_m3s"] == pytest.approx(500)


def test_a_dam_cuts_only_so_deep_into_its_own_countrys_demand():
    basin = small_basin(spring(50), tank(), farm(40), farm(99, name="Abroad", country="South"), deepest_cut=0.25)
    assert run(basin, [0])["Tank_release_m3s"] == pytest.approx(30)


def test_a_least_flow_binds_the_gauges_country_along_the_main_stem():
    river = (
        *(spring(100), farm(20, name="Abroad", country="North"), tank(), farm(60, flows_into="Gauge")),
        *(brook(5), farm(5, name="On the brook"), gauge(least_flow_m3s=90), farm(90, name="Below", country="South")),
    )
    basin = small_basin(*river)
    series = run(basin, [0])
    assert [series[f"{district.name}_supply_m3s"][0] for district in basin.districts] == pytest.approx([20, 0, 5, 90])
    assert run(basin, [100])["Farm_supply_m3s"] == pytest.approx(10)
    assert run(basin.changed(deepest_cut=0.5), [0])["Tank_release_m3s"] == pytest.approx(90 + 30)


def test_a_gauge_counts_the_months_beyond_its_two_flows():
    flows_m3s = [5, 10, 10, 50, 50, 50, 50, 50, 90, 91, 92, 93]
    basin = small_basin(spring(0) | {"mean_m3s": flows_m3s}, gauge(least_flow_m3s=10, flood_flow_m3s=90), tank())
    form, parameters = constant_policy(basin, [0])
    simulator = Simulator(basin, form, ["gauge_low_fraction", "gauge_flood_fraction"])
    assert simulator.run([parameters], Scenario.of(basin).futures).means()[0] == pytest.approx([1 / 12, 3 / 12])


def check_operating_limits(series):
    def stays_within(dam, lowest_m, highest_m):
        """By month after the first."""
        within = (lowest_m < series[f"{dam}_level_m"]) & (series[f"{dam}_level_m"] < highest_m)
        return within[:, :-1] & within[:, 1:]

    later = {name: values[:, 1:] for name, values in series.items()}
    assert (later["GERD_release_m3s"] > 300 - 1e-6)[stays_within("GERD", 591, 999)].all()
    assert (later["Khartoum_flow_m3s"] > 93 - 1e-6)[later["Gezira_supply_m3s"] > 0].all()
    assert (later["Egypt_supply_m3s"] > 0.75 * later["Egypt_demand_m3s"] - 1e-6)[stays_within("HAD", 148, 999)].all()
    assert (later["HAD_release_m3s"] < 3472 + 1e-6)[stays_within("HAD", 0, 182.5)].all()


@pytest.mark.parametrize("name", [*shipped_fronts(), *preset_rules()])
def test_every_kind_of_policy_keeps_the_four_operating_limits(basin, name):
    front = few_of(name)
    for row in range(len(front)):
        check_operating_limits(replay_policy(front, row, Scenario.of(basin, count=10)).series)


@pytest.mark.parametrize("requests_m3s", [(0, 0, 0, 0), (10_000, 15_000, 7000, 7000)])
def test_the_most_extreme_requests_keep_the_four_operating_limits(basin, requests_m3s):
    check_operating_limits(replay(*constant_policy(basin, requests_m3s), Scenario.of(basin, count=10)).series)


def test_the_environment_keeps_the_operating_limits():
    env = gymnasium.make("nile/EasternNile-v0").unwrapped
    env.reset(seed=0)
    env.step([0, 0, 0, 1])
    assert [env.read(dam, "release_m3s") for dam in ("GERD", "HAD")] == pytest.approx([300, 3472])
    assert env.read("Khartoum", "flow_m3s") >= 93


@pytest.mark.parametrize(
    ("name", "sea_m3s"),
    [(None, 35), ("Brook", 5), ("Farm", 55), ("Reach", 60), ("Tank", 60), ("Gauge", 35)],
)
def test_a_part_that_is_left_out_lets_the_water_pass(name, sea_m3s):
    reach = {"kind": "reach", "name": "Reach", "loss_fraction": 0.5}
    basin = small_basin(spring(100), tank(), reach, brook(30), farm(20), gauge())
    edited = basin.without([name] if name else [])
    series = replay(*constant_policy(basin, [50]), Scenario.of(edited)).series
    assert series["sea_outflow_m3s"][0, 1:] == pytest.approx(sea_m3s)
    assert not any(column.startswith(f"{name}_") for column in series)


@pytest.mark.parametrize("name", ["no-agreement", *shipped_fronts()])
def test_without_a_dam_its_country_has_no_power_and_the_futures_stay(name):
    scenario = load_scenario(count=3, without=["gerd"])
    np.testing.assert_array_equal(scenario.futures.flows_m3s, load_scenario(count=3).futures.flows_m3s)
    front = evaluate(few_of(name), scenario)
    assert not front.table(["ethiopia_energy_twh", "ethiopia_firm_power_mw"]).to_numpy().any()
    assert "gerd_unturbined_bcm" not in front.values
    assert (front.stamp.label, notes_on(front, scenario)) == ("eastern-nile without GERD, 3 generated futures", [])
