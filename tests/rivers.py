"""Small basins and simple policies for tests."""

import numpy as np

from nile.basin.schema import Basin
from nile.policies.wirings import rbf_form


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


def small_basin(*river, **changes):
    document = {"name": "small", "first_year": 2000, "horizon_months": 12, "initial_inflow_m3s": 0, "river": river}
    return Basin.checked(document | changes, "small")


def constant_policy(basin, requests_m3s):
    form = rbf_form(basin)
    parameters = np.zeros(form.parameter_count)
    parameters[: form.outputs] = np.divide(requests_m3s, [dam.largest_request_m3s for dam in basin.dams])
    return form, parameters


def random_policies(form, count, seed=0):
    from nile.policies.families import bounds

    lower, upper = bounds(form)
    return np.random.default_rng(seed).uniform(lower, upper, (count, len(lower))) * 0.4


MEROWE = tank(name="Merowe", country="Sudan")


def with_merowe(basin):
    place = [node.name for node in basin.river].index("MainNile")
    return basin.changed(river=[*basin.river[:place], MEROWE, *basin.river[place:]])
