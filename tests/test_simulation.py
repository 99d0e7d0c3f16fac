import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rivers import constant_policy, random_policies, small_basin, spring, tank, with_merowe

from nile.basin.files import load_basin, shipped_basins
from nile.basin.futures import generate
from nile.basin.scenario import Scenario
from nile.policies.wirings import demand_form, network_form, rbf_form
from nile.simulation.indicators import catalogue
from nile.simulation.replay import replay
from nile.simulation.rollout import Simulator
from nile.simulation.summary import describe, summarise
from nile.units import MONTH_SECONDS

JANUARY_S = 31 * 86_400
seeds = st.integers(0, 2**32)


def run(basin, requests_m3s):
    return {
        name: each[0] for name, each in replay(*constant_policy(basin, requests_m3s), Scenario.of(basin)).series.items()
    }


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
    farm = {"kind": "district", "name": "Farm", "country": "Ethiopia", "demand_mcm": list(100 * MONTH_SECONDS / 1e6)}
    basin = small_basin(spring(100), tank(), farm, horizon_months=24, demand_growth=0.125)
    form, longer = demand_form(basin), Scenario.of(basin.changed(horizon_months=48))
    parameters = np.zeros(form.parameter_count)
    assert replay(form, parameters, longer).series["Tank_release_m3s"][0, ::12] == pytest.approx([100, 112.5, 113, 113])
    parameters[-form.hidden - 1] = -1  # the output's bias
    assert replay(form, parameters, longer).series["Tank_release_m3s"][0] == pytest.approx(113 * 0.7)


def test_a_reach_delays_and_loses_and_demand_grows():
    reach = {"kind": "reach", "name": "Reach", "loss_fraction": 0.25, "initial_arrival_m3s": 7}
    farm = {"kind": "district", "name": "Farm", "country": "Sudan", "demand_mcm": list(50 * MONTH_SECONDS / 1e6)}
    basin = small_basin(
        spring(100), tank(), reach, farm, horizon_months=24, demand_growth=0.2, demand_head_start_years=2
    )
    assert run(basin, [100])["Farm_deficit_m3s"][[0, 1, 12]] == pytest.approx([72 - 7, 0, 86.4 - 75])


def random_dam(random):
    knots, limit_knots = random.integers(2, 12, 2)
    storage_mcm = np.append(0, np.cumsum(random.uniform(0.02, 1, knots - 1))) * 10 ** random.uniform(1, 4)
    level_m = np.cumsum(random.uniform(1, 9, knots))
    by_level = random.random() < 0.5
    axis = np.sort(random.uniform(0, 1.2 * (level_m if by_level else storage_mcm)[-1], limit_knots))
    limits = {
        "level_m" if by_level else "storage_mcm": list(axis),
        "min_m3s": list(random.uniform(0, 900, limit_knots) * random.integers(0, 2, limit_knots)),
        "max_m3s": list(random.uniform(0, 3000, limit_knots)),
    }
    return tank(
        storage_mcm=list(storage_mcm),
        level_m=list(level_m),
        area_km2=list(np.sort(random.uniform(0, 500, knots))),
        evaporation_cm=list(random.uniform(-5, 35, 12)),
        initial_storage_mcm=random.uniform(0, storage_mcm[-1]),
        spills=bool(random.random() < 0.5),
        limits=limits,
    )


@numba.njit
def midpoint_steps(curves, axis, least, most, by_level, top_m3, storage_m3, inflow_m3s, request_m3s, loss_ms, seconds):
    storages_m3, levels_m, areas_m2 = curves
    step_s, evaporated_m3 = seconds / 50_000, 0.0
    for _ in range(50_000):
        at_m3 = storage_m3
        for share in (0.5, 1.0):
            position = np.interp(at_m3, storages_m3, levels_m) if by_level else at_m3 / 1e6
            release = min(np.interp(position, axis, most), max(np.interp(position, axis, least), request_m3s))
            evaporation = min(loss_ms * np.interp(at_m3, storages_m3, areas_m2), inflow_m3s + storage_m3 / step_s)
            at_m3 = min(max(storage_m3 + share * step_s * (inflow_m3s - evaporation - release), 0.0), top_m3)
        storage_m3, evaporated_m3 = at_m3, evaporated_m3 + evaporation * step_s
    return storage_m3, evaporated_m3


def fine_steps(dam, storage_m3, inflow_m3s, request_m3s, month):
    """The equation of docs/model.md in steps of under a minute: the storage at the end, and the m³ evaporated."""
    curves = np.array([dam.storage_mcm, dam.level_m, dam.area_km2]) * [[1e6], [1], [1e6]]
    limits = np.array([dam.limits.level_m or dam.limits.storage_mcm, dam.limits.min_m3s, dam.limits.max_m3s])
    top_m3, seconds = dam.capacity_mcm * 1e6 if dam.spills else np.inf, MONTH_SECONDS[month]
    month_inputs = storage_m3, inflow_m3s, request_m3s, dam.evaporation_cm[month] / 100 / seconds, seconds
    return midpoint_steps(tuple(curves), *limits, bool(dam.limits.level_m), top_m3, *month_inputs)


@settings(max_examples=40)
@given(seeds)
def test_the_closed_form_agrees_with_fine_steps_on_random_curves(seed):
    random = np.random.default_rng(seed)
    inflows_m3s, request_m3s = random.uniform(0, 50, 12) ** 2, random.uniform(0, 2000)
    basin = small_basin(spring(0) | {"mean_m3s": list(inflows_m3s)}, random_dam(random))
    series, dam = run(basin, [request_m3s]), basin.dams[0]
    starts_m3 = [dam.initial_storage_mcm * 1e6, *series["Tank_storage_m3"]]
    for month in range(6):
        end_m3, evaporated_m3 = fine_steps(dam, starts_m3[month], inflows_m3s[month], request_m3s, month)
        assert starts_m3[month + 1] == pytest.approx(end_m3, rel=1e-5, abs=2000)
        assert series["Tank_evaporation_m3s"][month] == pytest.approx(evaporated_m3 / MONTH_SECONDS[month], abs=1e-3)


@settings(max_examples=40)
@given(seeds, st.sampled_from(list(shipped_basins())), st.sampled_from([rbf_form, network_form]))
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
@pytest.mark.parametrize("make_form", [rbf_form, network_form])
def test_results_depend_on_neither_the_jobs_nor_the_batch(basin, make_form, policies, futures):
    form, futures = make_form(basin), generate(basin, futures)
    parameters, simulator = random_policies(form, policies), Simulator(basin, form, list(catalogue(basin)))
    whole = simulator.run(parameters, futures, jobs=1).values
    for jobs in (2, 5):
        np.testing.assert_array_equal(simulator.run(parameters, futures, jobs).values, whole)
    np.testing.assert_array_equal(simulator.run(parameters[2:3], futures.part(5, 6)).values[0, 0], whole[2, 5])


def test_every_indicator_agrees_with_numpy_on_the_replay(basin):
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
        "sudan_energy_twh": result.total(["Roseires", "Sennar"], "energy_mwh").sum(1) / 20e6,
        "ethiopia_firm_power_mw": np.sort(series["GERD_power_mw"])[:, 12],
        "gerd_unturbined_bcm": series["GERD_unturbined_m3s"] @ bcm / 20,
        "gerd_below_625_fraction": (series["GERD_level_m"] < 625).mean(1),
        "gerd_below_603_fraction": (series["GERD_level_m"] < 603).mean(1),
        "district_gezira_deficit_bcm": series["Gezira_deficit_m3s"] @ bcm / 20,
        "gerd_storage_change_bcm": series["GERD_storage_m3"][:, -1] / 1e9 - 65.5,
    }
    outcomes = Simulator(basin, form, list(expected)).run([parameters], scenario.futures)
    for name, values in expected.items():
        np.testing.assert_allclose(outcomes[name][0], values, rtol=1e-9, atol=1e-9, err_msg=name)
    tails = summarise(outcomes, describe(basin, ["egypt_deficit_bcm_tail", "ethiopia_energy_twh_tail"]))[0]
    worst = np.sort(expected["egypt_deficit_bcm"])[-2:], np.sort(expected["ethiopia_energy_twh"])[:2]
    assert tails == pytest.approx(np.mean(worst, axis=1))


def test_a_dam_that_the_policy_does_not_know_follows_its_default_rule(basin):
    form, parameters = constant_policy(basin, [1400, 1200, 1000, 2000])
    before = replay(form, parameters, Scenario.of(basin, count=2)).series
    after = replay(form, parameters, Scenario.of(with_merowe(basin), count=2)).series
    np.testing.assert_allclose(after["Merowe_release_m3s"], after["Merowe_inflow_m3s"])
    np.testing.assert_allclose(after["HAD_level_m"], before["HAD_level_m"])


def test_parameters_that_are_not_finite_or_do_not_fit_are_refused(basin):
    simulator, futures = Simulator(basin, rbf_form(basin)), generate(basin, 1)
    with pytest.raises(ValueError, match="finite"):
        simulator.run(np.full((1, 164), np.nan), futures)
    with pytest.raises(ValueError, match="164"):
        simulator.run(np.zeros((1, 163)), futures)
