"""Small basins and simple policies for tests."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.fronts.files import load_front
from nile.policies.families import bounds
from nile.policies.wirings import published_rbf_form
from nile.simulation.replay import replay
from nile.units import MONTH_SECONDS

OLD_DEFAULT = Path(__file__).parent / "fixtures" / "eastern-nile-0.2.0.toml"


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
