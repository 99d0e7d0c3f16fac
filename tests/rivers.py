"""Small basins and simple policies for tests."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from nile.basin.files import basin_bytes
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.fronts.files import load_front
from nile.policies.families import bounds
from nile.policies.wirings import published_rbf_form
from nile.rules.rule import Rule
from nile.rules.usual import MeetDemand, PassInflow
from nile.simulation.replay import replay
from nile.units import MONTH_SECONDS

OLD_DEFAULT = Path(__file__).parent / "fixtures" / "eastern-nile-0.2.0.toml"
STRAW_MAN = Rule(clauses=(PassInflow(dam="Tank"), MeetDemand(dam="Pond", percent=50)))
"""On `two_party_basin`, each party could do far better alone."""


def tank(**changes):
    """100 km² and 100 m deep, with no evaporation and no limits to speak of."""
    return {
        "kind": "dam",
        "name": "Tank",
        "country": "Ethiopia",
        "initial_storage_mcm": 5000,
        "largest_request_m3s": 10_000,
        "level_m": [0, 100],
        "storage_mcm": [0, 10_000],
        "area_km2": [100, 100],
        "evaporation_cm": [0] * 12,
        "limits": {"level_m": [0, 100], "min_m3s": [0, 0], "max_m3s": [10_000, 10_000]},
    } | changes


def spring(flow_m3s):
    return {"kind": "inflow", "name": "Spring", "mean_m3s": [flow_m3s] * 12}


def farm(demand_m3s, **changes):
    demand_mcm = list(demand_m3s * MONTH_SECONDS / 1e6)
    return {"kind": "district", "name": "Farm", "country": "Ethiopia", "demand_mcm": demand_mcm} | changes


def small_basin(*river, **changes):
    document = {"name": "small", "first_year": 2000, "horizon_months": 12, "initial_inflow_m3s": 0, "river": river}
    return Basin.checked(document | changes, "small")


def two_party_basin(demand_m3s=120):
    """The spring is dry from July, when the farm needs water. Upland's plant could yield its 60 MW all the time."""
    plant = {"capacity_mw": 60, "turbine_flow_m3s": 500, "efficiency": 1, "tailwater_m": 0}
    return small_basin(
        spring(0) | {"mean_m3s": [200] * 6 + [0] * 6},
        tank(country="Upland", plant=plant, initial_storage_mcm=8000),
        tank(name="Pond", country="Lowland", storage_mcm=[0, 30_000], area_km2=[300, 300]),
        farm(np.repeat([0, demand_m3s], 6), country="Lowland"),
        horizon_months=60,
        parties=[
            {"name": "Upland", "interests": {"upland_firm_power_mw": 1}},
            {"name": "Lowland", "interests": {"lowland_deficit_bcm": 0.01}},
        ],
    )


def written(basin, folder):
    (path := folder / f"{basin.name}.toml").write_bytes(basin_bytes(basin))
    return path


def constant_policy(basin, requests_m3s):
    form = published_rbf_form(basin)
    parameters = np.zeros(form.parameter_count)
    parameters[: form.outputs] = np.divide(requests_m3s, [dam.largest_request_m3s for dam in basin.operated_dams])
    return form, parameters


def random_policies(form, count, seed=0):
    lower, upper = bounds(form)
    return np.random.default_rng(seed).uniform(lower, upper, (count, len(lower))) * 0.4


def run(basin, requests_m3s):
    """The first future's series under constant requests."""
    series = replay(*constant_policy(basin, requests_m3s), Scenario.of(basin, count=1)).series
    return {name: each[0] for name, each in series.items()}


def few_of(name):
    """Up to three policies of a front, without their values."""
    front = load_front(name)
    return replace(front, parameters=front.parameters[:: -(-len(front) // 3)], values={}, stamp=None)


def with_part_before(basin, name, part):
    place = basin.network.index[name]
    return basin.changed(river=[*basin.river[:place], part, *basin.river[place:]])
