import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rivers import (
    OLD_DEFAULT,
    constant_policy,
    farm,
    random_policies,
    run,
    small_basin,
    spring,
    tank,
    with_part_before,
)

from nile.basin.files import load_basin, shipped_basins
from nile.basin.futures import generate
from nile.basin.measures import MEASURES
from nile.basin.scenario import Scenario, load_scenario
from nile.fronts.evaluation import evaluate, simulator_for
from nile.fronts.files import load_front
from nile.policies.wirings import network_form, published_rbf_form, scaled_thesis_form
from nile.simulation.replay import replay
from nile.simulation.rollout import Simulator
from nile.simulation.summary import describe, summarise

JANUARY_S = 31 * 86_400
seeds = st.integers(0, 2**32)


def test_a_tank_fills_by_the_difference_and_then_spills():
    series = run(small_basin(spring(1500), tank()), [500])
    assert series["Tank_storage_m3"][:3] == pytest.approx([5e9 + 1000 * JANUARY_S, 1e10, 1e10])
    assert series["Tank_release_m3s"][[0, 2]] == pytest.approx([500, 1500])


def test_a_release_proportional_to_storage_decays_exponentially():
    limits = {"level_m": [0, 100], "min_m3s": [0, 0], "max_m3s": [0, 10_000]}
    series = run(small_basin(spring(0), tank(limits=limits)), [10_000])
    assert series["Tank_storage_m3"][0] == pytest.approx(5e9 * np.exp(-JANUARY_S / 1e6), rel=1e-10)


def test_an_empty_reservoir_evaporates_no_more_than_flows_in():
    series = run(small_basin(spring(1), tank(initial_storage_mcm=0, evaporation_cm=[30] * 12)), [50])
    assert series["Tank_evaporation_m3s"] == pytest.approx(1)
    assert not series["Tank_release_m3s"].any()
    assert not series["Tank_storage_m3"].any()


@pytest.mark.parametrize(("capacity_mw", "expected_mw"), [(1000, 80 * 40 * 9.80665e-3 * 0.5), (10, 10)])
def test_power_is_limited_by_the_turbines_and_the_plant(capacity_mw, expected_mw):
    plant = {"capacity_mw": capacity_mw, "turbine_flow_m3s": 80, "efficiency": 0.5, "tailwater_m": 10}
    series = run(small_basin(spring(100), tank(plant=plant)), [100])
    assert series["Tank_energy_mwh"][0] == pytest.approx(expected_mw * 744)


def test_the_last_dam_meets_demand_up_to_an_allowance_that_does_not_grow():
    basin = small_basin(spring(100), tank(), farm(100), horizon_months=24, demand_growth=0.125)
    form, longer = network_form(basin), Scenario.of(basin.changed(horizon_months=48))
    parameters = np.zeros(form.parameter_count)
    assert replay(form, parameters, longer).series["Tank_release_m3s"][0, ::12] == pytest.approx([100, 112.5, 113, 113])
    parameters[-form.hidden - 1] = -1  # the output's bias
    assert replay(form, parameters, longer).series["Tank_release_m3s"][0] == pytest.approx(113 * 0.7)


def test_a_reach_delays_and_loses_and_demand_grows():
    reach = {"kind": "reach", "name": "Reach", "loss_fraction": 0.25, "initial_arrival_m3s": 7}
    river = spring(100), tank(), reach, farm(50, country="Sudan")
    basin = small_basin(*river, horizon_months=24, demand_growth=0.2, demand_head_start_years=2)
    assert run(basin, [100])["Farm_deficit_m3s"][[0, 1, 12]] == pytest.approx([72 - 7, 0, 86.4 - 75])


@settings(max_examples=40)
@given(seeds, st.sampled_from(list(shipped_basins())), st.sampled_from([published_rbf_form, scaled_thesis_form]))
def test_water_is_conserved_and_storage_stays_in_bounds(seed, name, make_form):
    basin = load_basin(name)
    form = make_form(basin)
    result = replay(form, random_policies(form, 1, seed)[0], Scenario(basin, generate(basin, 3, seed)))
    balance = result.water_balance()
    np.testing.assert_allclose(balance["Inflow"], balance.drop(columns="Inflow").sum(axis=1), rtol=1e-9)
    for dam in basin.dams:
        storage_m3 = result.series[f"{dam.name}_storage_m3"]
        assert storage_m3.min() >= 0
        assert not dam.spills or storage_m3.max() <= dam.capacity_mcm * 1e6
        assert result.series[f"{dam.name}_release_m3s"].min() >= 0


@pytest.mark.parametrize(("policies", "futures"), [(333, 7), (3, 700)])
@pytest.mark.parametrize("make_form", [published_rbf_form, scaled_thesis_form])
def test_results_depend_on_neither_the_jobs_nor_the_batch(basin, make_form, policies, futures):
    form, futures = make_form(basin), generate(basin, futures)
    parameters, simulator = random_policies(form, policies), Simulator(basin, form, list(basin.indicators))
    whole = simulator.run(parameters, futures, jobs=1)
    for jobs in (2, 5):
        shared = simulator.run(parameters, futures, jobs)
        np.testing.assert_array_equal(shared.values, whole.values)
        np.testing.assert_equal(shared.pooled, whole.pooled)
    np.testing.assert_array_equal(simulator.run(parameters[2:3], futures.subset(5, 6)).values[0, 0], whole.values[2, 5])


def test_every_indicator_agrees_with_numpy_on_the_replay(basin):
    high = {"name": "gerd_high", "measure": "months_above_level", "threshold": 630}
    basin = basin.with_part("GERD", indicators=[*basin.dams[0].indicators, high])
    basin = basin.with_part("Khartoum", indicators=[{"name": "khartoum_peak", "measure": "peak_flow"}])
    scenario, (form, parameters) = Scenario.of(basin, count=20), constant_policy(basin, [1750, 1200, 900, 2100])
    result = replay(form, parameters, scenario)
    series, bcm = result.series, result.seconds / 1e9
    egypt = series["Egypt_deficit_m3s"] * bcm
    sudan = result.total([each.name for each in basin.districts if each.country == "Sudan"], "deficit_m3s") * bcm
    runs = ["".join("x" if short else " " for short in row).split() for row in egypt > 0.01]
    expected = {
        "egypt_deficit_bcm": egypt.sum(1) / 20,
        "had_low_fraction": (series["HAD_level_m"] < 159).mean(1),
        "sudan_deficit_bcm": sudan.sum(1) / 20,
        "ethiopia_energy_twh": series["GERD_energy_mwh"].sum(1) / 20e6,
        "egypt_worst_year_bcm": egypt.reshape(20, 20, 12).sum(2).max(1),
        "egypt_month_p90_bcm": np.sort(egypt)[:, 215],
        "egypt_longest_shortage_months": [max(map(len, each), default=0) for each in runs],
        "had_lowest_level_m": series["HAD_level_m"].min(1),
        "gerd_lowest_release_bcm": (series["GERD_release_m3s"] * bcm)[:, 6:-6].reshape(20, 19, 12).sum(2).min(1),
        "egypt_energy_twh": series["HAD_energy_mwh"].sum(1) / 20e6,
        "sudan_month_p90_bcm": np.sort(sudan)[:, 215],
        "sennar_peak_flow_m3s": series["Sennar_release_m3s"].max(1),
        "sennar_largest_swing_m3s": np.abs(np.diff(series["Sennar_release_m3s"])).max(1),
        "sudan_energy_twh": result.total(["Roseires", "Sennar", "Merowe"], "energy_mwh").sum(1) / 20e6,
        "ethiopia_firm_power_mw": np.sort(series["GERD_power_mw"])[:, 12],
        "gerd_unturbined_bcm": series["GERD_unturbined_m3s"] @ bcm / 20,
        "gerd_below_625_fraction": (series["GERD_level_m"] < 625).mean(1),
        "gerd_below_603_fraction": (series["GERD_level_m"] < 603).mean(1),
        "district_gezira_deficit_bcm": series["Gezira_deficit_m3s"] @ bcm / 20,
        "had_highest_level_m": series["HAD_level_m"].max(1),
        "khartoum_low_fraction": (series["Khartoum_flow_m3s"] < 92.999).mean(1),
        "khartoum_flood_fraction": (series["Khartoum_flow_m3s"] > 5800).mean(1),
        "sudan_firm_power_mw": np.sort(result.total(["Roseires", "Sennar", "Merowe"], "power_mw"))[:, 12],
        "gerd_high": (series["GERD_level_m"] > 630).mean(1),
        "khartoum_peak": series["Khartoum_flow_m3s"].max(1),
        "gerd_storage_change_bcm": series["GERD_storage_m3"][:, -1] / 1e9 - 65.5,
    }
    assert {basin.indicators[name].measure for name in expected} == set(MEASURES)
    outcomes = Simulator(basin, form, list(expected)).run([parameters], scenario.futures)
    for name, values in expected.items():
        np.testing.assert_allclose(outcomes[name][0], values, rtol=1e-9, atol=1e-9, err_msg=name)
    tails = summarise(outcomes, describe(basin, ["egypt_deficit_bcm_tail", "ethiopia_energy_twh_tail"]))[0]
    worst = np.sort(expected["egypt_deficit_bcm"])[-2:], np.sort(expected["ethiopia_energy_twh"])[:2]
    assert tails == pytest.approx(np.mean(worst, axis=1))


@pytest.mark.parametrize(("policies", "futures", "jobs"), [(2, 7, 1), (2, 700, 1), (2, 700, 3), (40, 60, 3)])
def test_firm_power_is_reached_in_95_percent_of_all_months_of_all_futures(basin, policies, futures, jobs):
    scenario, name = Scenario.of(basin, count=futures), "ethiopia_firm_power_mw"
    requests_m3s = np.linspace(1300, 1700, policies)
    forms, parameters = zip(*(constant_policy(basin, [each, 1200, 900, 2100]) for each in requests_m3s), strict=True)
    outcomes = Simulator(basin, forms[0], ["egypt_firm_power_mw", name]).run(parameters, scenario.futures, jobs)
    shown_mw = summarise(outcomes, describe(basin, [name]))[:, 0]
    for row in (0, -1):
        power_mw = replay(forms[0], parameters[row], scenario).series["GERD_power_mw"]
        assert shown_mw[row] == np.sort(power_mw, axis=None)[power_mw.size // 20]


def test_a_mean_over_the_futures_would_overstate_firm_power():
    front, scenario = load_front(OLD_DEFAULT.with_name("no-agreement-0.2.0.toml")), load_scenario(OLD_DEFAULT)
    name = "ethiopia_firm_power_mw"
    by_future = simulator_for(front, scenario, [name]).run(front.parameters, scenario.futures)
    assert by_future[name].mean() == pytest.approx(929, abs=1)
    assert evaluate(front, scenario, [name]).values[name] == pytest.approx([564], abs=1)


def test_a_dam_that_the_policy_does_not_know_follows_its_default_rule(basin):
    extra = tank(country="Sudan", default_rule={"inflow_share": 1})
    form, parameters = constant_policy(basin, [1400, 1200, 1000, 2000])
    before = replay(form, parameters, Scenario.of(basin, count=2)).series
    after = replay(form, parameters, Scenario.of(with_part_before(basin, "MainNile", extra), count=2)).series
    np.testing.assert_allclose(after["Tank_release_m3s"], after["Tank_inflow_m3s"])
    np.testing.assert_allclose(after["HAD_level_m"], before["HAD_level_m"])


def test_parameters_that_are_not_finite_or_do_not_fit_are_refused(basin):
    simulator, futures = Simulator(basin, published_rbf_form(basin)), generate(basin, 1)
    with pytest.raises(ValueError, match="finite"):
        simulator.run(np.full((1, 164), np.nan), futures)
    with pytest.raises(ValueError, match="164"):
        simulator.run(np.zeros((1, 163)), futures)


def test_a_q_network_gives_the_same_bits_alone_in_a_block_and_among_many():
    front, scenario = load_front("dqn"), load_scenario(count=20)
    simulator = Simulator(scenario.basin, front.form)
    in_pairs = simulator.run(front.parameters[:4], scenario.futures, jobs=1).values
    among_many = simulator.run(front.parameters[:4], scenario.futures.subset(0, 3), jobs=1).values
    alone = simulator.run(front.parameters[3:4], scenario.futures, jobs=1).values
    assert (in_pairs[:, :3] == among_many).all()
    assert (in_pairs[3:] == alone).all()
