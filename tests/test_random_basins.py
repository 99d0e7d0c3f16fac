"""Properties that hold on any river: random trees of parts, with any names and 2 to 8 parties."""

from collections import defaultdict
from itertools import count

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rivers import farm, random_policies, run, small_basin, spring, tank

from nile.basin.files import basin_bytes, parse_basin
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.fronts.front import Front
from nile.policies.wirings import network_form, published_rbf_form, scaled_thesis_form
from nile.rules.rule import Rule
from nile.simulation.replay import replay
from nile.simulation.rollout import Simulator
from nile.units import MONTH_SECONDS

seeds = st.integers(0, 2**32)
COUNTRIES = ("Côte d'Or", "مصر", "ኢትዮጵያ", "North-East", "3 Rivers", "sea", "Egypt", "A (b), c")
WORDS = ("Lac Léman", "سد", "GERD", "had", "x.y", 'The "Old" Mill')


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
    spillway = {
        "level_m": list(random.uniform(level_m[0], level_m[-1]) + np.array([0, *np.sort(random.uniform(0.5, 9, 2))])),
        "flow_m3s": [0, *np.sort(random.uniform(0, 1500, 2))],
    }
    return tank(
        storage_mcm=list(storage_mcm),
        level_m=list(level_m),
        area_km2=list(np.sort(random.uniform(0, 500, knots))),
        evaporation_cm=list(random.uniform(-5, 35, 12)),
        initial_storage_mcm=random.uniform(0, storage_mcm[-1]),
        spills=bool(random.random() < 0.5),
        limits=limits,
        spillway=spillway if random.random() < 0.6 else None,
    )


def random_part(random, kind):
    if kind == "inflow":
        return spring(0) | {"mean_m3s": list(random.uniform(0, 40, 12) ** 2), "annual_cv": 0.2}
    if kind == "district":
        own_growth = random.choice([{}, {"grows": False}, {"demand_growth": 0.15}])
        return farm(random.uniform(0, 400, 12), **own_growth)
    if kind == "reach":
        return {"kind": "reach", "loss_fraction": random.uniform(0, 0.3)}
    if kind == "gauge":
        return {"kind": "gauge", "country": "", "least_flow_m3s": random.uniform(0, 300), "flood_flow_m3s": 1500}
    dam = random_dam(random) | {
        "largest_request_m3s": 3000,
        "plant": {"capacity_mw": 300, "turbine_flow_m3s": 900, "efficiency": 0.9, "tailwater_m": 2},
        "least_release_m3s": random.choice([0, 200]),
        "safe_release_m3s": random.choice([None, 700]),
    }
    curve_m = list(random.uniform(dam["level_m"][0], dam["level_m"][-1], 12))
    return dam | {"rule_curve_m": curve_m} if kind == "dam on a curve" else dam


def random_basin(random):
    countries, numbers = random.permutation(COUNTRIES)[: random.integers(2, 9)].tolist(), count()

    def part(kind, country=None):
        made = random_part(random, kind) | {"name": f"{random.choice(WORDS)} {next(numbers)}"}
        return made | {"country": country or str(random.choice(countries))} if "country" in made else made

    def stream(depth):
        parts = [part("inflow")]
        for kind in random.choice(["dam", "dam on a curve", "district", "gauge", "reach", "inflow"], 4 - depth):
            joined = part(kind)
            for _ in range(random.integers(3 - depth)):  # up to two tributaries meet here
                parts[-1]["flows_into"] = joined["name"]
                parts += stream(depth + 1)
            parts.append(joined)
        return parts

    river = [*stream(0), part("dam"), part("dam"), *(part("district", country) for country in countries)]
    party = {"name": countries[0], "demand_growth": 0.1, "demand_ceiling_bcm": random.uniform(3, 20)}
    return small_basin(*river, horizon_months=36, demand_growth=0.03, deepest_cut=random.random(), parties=[party])


def random_policy(random, basin):
    make_form = random.choice([published_rbf_form, scaled_thesis_form, network_form, None])
    if make_form is None:
        clauses = [{"kind": "demand", "dam": dam.name, "percent": 90} for dam in basin.operated_dams]
        front = Front.of_rules("rule", [Rule.checked({"clauses": clauses}, "rule")])
        return front.form, front.parameters[0]
    return (form := make_form(basin)), random_policies(form, 1, random.integers(2**32))[0]


def random_case(seed):
    basin = random_basin(random := np.random.default_rng(seed))
    return random, basin, random_policy(random, basin)


@settings(max_examples=40)
@given(seeds)
def test_water_is_conserved_at_every_part_and_in_the_whole(seed):
    random, basin, policy = random_case(seed)
    basin = basin.without(part.name for part in basin.river[1:] if random.random() < 0.1)
    result = replay(*policy, Scenario.of(basin, count=2))
    series, arriving_m3s = result.series, defaultdict(lambda: np.zeros((2, 36)))

    def lagged(first, values):
        return np.column_stack([[first] * 2, values[:, :-1]])

    for part, following in zip(basin.river, [*(each.name for each in basin.river[1:]), None], strict=True):
        flow_m3s, own = arriving_m3s[part.name], lambda quantity, part=part: series[f"{part.name}_{quantity}"]
        match None if part.left_out else part.kind:
            case "inflow":
                flow_m3s = flow_m3s + result.scenario.futures.flows_m3s[..., basin.inflows.index(part)]
            case "district":
                spare_m3s = np.maximum(flow_m3s - basin.network.reserved_m3s(part), 0)
                np.testing.assert_allclose(own("supply_m3s"), np.minimum(own("demand_m3s"), spare_m3s), atol=1e-6)
                flow_m3s = flow_m3s - own("supply_m3s")
            case "gauge":
                np.testing.assert_allclose(own("flow_m3s"), flow_m3s, atol=1e-6)
            case "reach":
                flow_m3s = lagged(basin.first_arrival_m3s(part), flow_m3s * (1 - part.loss_fraction))
            case "dam":
                kept_m3s = (
                    own("storage_m3") - lagged(part.initial_storage_mcm * 1e6, own("storage_m3"))
                ) / result.seconds
                lost_m3s = own("evaporation_m3s") + (own("spillway_m3s") if part.spillway else 0)
                np.testing.assert_allclose(own("release_m3s"), flow_m3s - kept_m3s - lost_m3s, atol=1e-4)
                assert 0 <= own("storage_m3").min() <= own("storage_m3").max()
                assert not part.spills or own("storage_m3").max() <= part.capacity_mcm * 1e6
                flow_m3s = own("release_m3s")
        arriving_m3s[part.flows_into or following] += flow_m3s
    np.testing.assert_allclose(series["sea_outflow_m3s"], arriving_m3s[None], atol=1e-6)
    balance = result.water_balance()
    np.testing.assert_allclose(balance["Inflow"], balance.drop(columns="Inflow").sum(axis=1), rtol=1e-8)


@numba.njit
def line(x, table, row):
    """Row `row` of a table against its first. NumPy's interp is slow on one value."""
    at = min(max(np.searchsorted(table[0], x), 1), table.shape[1] - 1)
    share = min(max((x - table[0, at - 1]) / (table[0, at] - table[0, at - 1]), 0.0), 1.0)
    return table[row, at - 1] + share * (table[row, at] - table[row, at - 1])


@numba.njit
def midpoint_steps(curves, limits, spillway, by_level, top_m3, storage_m3, inflow_m3s, request_m3s, loss_ms, seconds):
    step_s, evaporated_m3, spilled_m3 = seconds / 50_000, 0.0, 0.0
    for _ in range(50_000):
        at_m3 = storage_m3
        for share in (0.5, 1.0):
            level_m = line(at_m3, curves, 1)
            position = level_m if by_level else at_m3 / 1e6
            release = min(line(position, limits, 2), max(line(position, limits, 1), request_m3s))
            evaporation = min(loss_ms * line(at_m3, curves, 2), inflow_m3s + storage_m3 / step_s)
            spill = line(level_m, spillway, 1)
            at_m3 = min(max(storage_m3 + share * step_s * (inflow_m3s - evaporation - release - spill), 0.0), top_m3)
        storage_m3, evaporated_m3, spilled_m3 = at_m3, evaporated_m3 + evaporation * step_s, spilled_m3 + spill * step_s
    return storage_m3, evaporated_m3 / seconds, spilled_m3 / seconds


def check_against_fine_steps(dam, series, requests_m3s, months):
    """The equation of docs/model.md in steps of under a minute."""
    curves = np.array([dam.storage_mcm, dam.level_m, dam.area_km2]) * [[1e6], [1], [1e6]]
    limits = np.array([dam.limits.level_m or dam.limits.storage_mcm, dam.limits.min_m3s, dam.limits.max_m3s])
    spillway = np.array([dam.spillway.level_m, dam.spillway.flow_m3s] if dam.spillway else [[0.0, 1], [0, 0]])
    tables = curves, limits, spillway, bool(dam.limits.level_m), dam.capacity_mcm * 1e6 if dam.spills else np.inf
    starts_m3 = [dam.initial_storage_mcm * 1e6, *series[f"{dam.name}_storage_m3"]]
    for month in months:
        seconds, inflow_m3s = MONTH_SECONDS[month % 12], series[f"{dam.name}_inflow_m3s"][month]
        loss_ms = dam.evaporation_cm[month % 12] / 100 / seconds
        end_m3, evaporation_m3s, spill_m3s = midpoint_steps(
            *tables, starts_m3[month], inflow_m3s, requests_m3s[month], loss_ms, seconds
        )
        assert starts_m3[month + 1] == pytest.approx(end_m3, rel=1e-5, abs=2000)
        assert series[f"{dam.name}_evaporation_m3s"][month] == pytest.approx(evaporation_m3s, abs=1e-3)
        if dam.spillway:
            assert series[f"{dam.name}_spillway_m3s"][month] == pytest.approx(spill_m3s, rel=1e-5, abs=1e-3)


@settings(max_examples=60)
@given(seeds)
def test_the_closed_form_agrees_with_fine_steps_on_random_curves(seed):
    random = np.random.default_rng(seed)
    inflows_m3s, request_m3s = random.uniform(0, 50, 12) ** 2, random.uniform(0, 2000)
    basin = small_basin(spring(0) | {"mean_m3s": list(inflows_m3s)}, random_dam(random))
    check_against_fine_steps(basin.dams[0], run(basin, [request_m3s]), [request_m3s] * 6, range(6))


@settings(max_examples=15)
@given(seeds)
def test_the_closed_form_agrees_with_fine_steps_within_the_operating_limits_of_a_random_basin(seed):
    random, basin, policy = random_case(seed)
    series = {name: each[0] for name, each in replay(*policy, Scenario.of(basin, count=1)).series.items()}
    for dam in basin.operated_dams:
        served_m3s = sum(series[f"{district.name}_demand_m3s"] for district in basin.network.served_by(dam))
        needed_m3s = basin.network.reserved_m3s(dam) + (1 - basin.deepest_cut) * served_m3s
        least_m3s = np.maximum(dam.least_release_m3s, needed_m3s)
        requests_m3s = np.clip(series[f"{dam.name}_request_m3s"], least_m3s, dam.safe_release_m3s)
        check_against_fine_steps(dam, series, requests_m3s, random.integers(36, size=3))


def indicators(basin, policy, names=None):
    form, parameters = policy
    simulator = Simulator(basin, form, names or list(basin.indicators))
    return simulator.run([parameters], Scenario.of(basin, count=2).futures).values


@settings(max_examples=30)
@given(seeds)
def test_splitting_a_district_changes_no_result(seed):
    random, basin, policy = random_case(seed)
    whole, share = basin.districts[random.integers(len(basin.districts))], random.random()
    halves = (
        whole.changed(demand_mcm=list(share * np.array(whole.demand_mcm)), flows_into=None),
        whole.changed(demand_mcm=list((1 - share) * np.array(whole.demand_mcm)), name="Other half"),
    )
    split = basin.changed(river=[each for part in basin.river for each in (halves if part is whole else [part])])
    names = [name for name, each in basin.indicators.items() if each.is_of_party or whole not in each.parts]
    assert split.objective_names == basin.objective_names
    np.testing.assert_allclose(indicators(split, policy, names), indicators(basin, policy, names), 1e-7, 1e-7)
    parameters = random_policies(network_form(basin), 1)[0]
    before, after = (indicators(each, (network_form(each), parameters), names) for each in (basin, split))
    np.testing.assert_allclose(after, before, 1e-7, 1e-7)


def renamed(basin, names):
    def replaced(value):
        if isinstance(value, dict):
            return {field: replaced(inner) for field, inner in value.items()}
        return list(map(replaced, value)) if isinstance(value, tuple) else names.get(value, value)

    return Basin.checked(replaced(basin.model_dump()), "renamed")


@settings(max_examples=30)
@given(seeds)
def test_renaming_changes_no_result_of_a_policy_made_before(seed):
    random, basin, policy = random_case(seed)
    names = [*basin.labels, *basin.countries]
    if policy[0].family == "rule":  # it knows its dams only by their names and their order
        names.remove(basin.operated_dams[random.integers(len(basin.operated_dams))].name)
    for chosen in (names, random.permutation(names)[:5].tolist()):
        edited = renamed(basin, {name: f"New ✓ {number}" for number, name in enumerate(chosen)})
        np.testing.assert_array_equal(indicators(edited, policy), indicators(basin, policy))
    assert parse_basin(basin_bytes(edited), "saved.toml") == edited
