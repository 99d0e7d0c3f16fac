"""Time a Pywr model of the river in a Nile basin file. Prints one line of JSON.

The model is meant to show Pywr at its best: compiled parameters only, fixed requests, and the fastest solver.
It follows Pywr's conventions, so its results are close to Nile's but not equal. Levels, areas and release limits are
those at the start of the month, every dam spills when full, years have leap days, only the turbine flow caps a
plant's power, and a district's deficit counts against the demand that it takes.
"""

import argparse
import json
import statistics
import time
import tomllib
import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pywr.model import Model
from pywr.nodes import DelayNode, Input, Link, LossLink, Node, Output, Storage
from pywr.parameters import (
    AggregatedParameter,
    ArrayIndexedParameter,
    ConstantParameter,
    MonthlyProfileParameter,
    OffsetParameter,
    Parameter,
    PiecewiseIntegralParameter,
    StorageParameter,
)
from pywr.recorders import (
    MeanFlowNodeRecorder,
    NumpyArrayStorageRecorder,
    TotalDeficitNodeRecorder,
    TotalHydroEnergyRecorder,
)
from pywr.solvers import solver_registry

Table = dict[str, Any]

MONTHS = 240
DAYS = np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
# Pywr's flows are volumes a day. Volumes in MCM keep the linear programme well scaled.
MCM_A_DAY_PER_M3S = 0.0864
# Each dam asks for this share of the mean natural flow at its site, which leaves room for losses and withdrawals.
REQUEST_SHARE = {"Ethiopia": 0.95, "Sudan": 0.9, "Egypt": 0.7}
NOT_MODELLED = {"flows_into", "left_out", "spillway", "rule_curve_m", "least_release_m3s", "safe_release_m3s"}
# The GLPK options are Pywr's documented switches for speed.
FAST_GLPK = {"use_unsafe_api": True, "set_fixed_flows_once": True, "set_fixed_costs_once": True}
SOLVERS = {"glpk": FAST_GLPK, "glpk-edge": FAST_GLPK, "lpsolve": {}}


def curve(model: Model, volume: Parameter, storages: ArrayLike, values: ArrayLike) -> Parameter:
    """A piecewise linear function of the volume, for a table that starts at an empty reservoir.

    InterpolatedVolumeParameter calls SciPy from Python at every step. Integrating the slopes gives the same values
    in compiled code.
    """
    x, y = np.asarray(storages, dtype=float), np.asarray(values, dtype=float)
    rise = PiecewiseIntegralParameter(model, volume, x[1:], np.diff(y) / np.diff(x))
    return OffsetParameter(model, rise, y[0]) if y[0] else rise


def requested_release(model: Model, dam: Table, volume: Parameter, request_m3s: float) -> Parameter:
    """The request, held between the dam's release limits."""
    limits = dam["limits"]
    axis = "level_m" if "level_m" in limits else "storage_mcm"
    knots = np.union1d(dam[axis], np.clip(limits[axis], dam[axis][0], dam[axis][-1]))
    storages = np.interp(knots, dam[axis], dam["storage_mcm"])
    lowest, highest = (
        curve(model, volume, storages, np.interp(knots, limits[axis], limits[key]) * MCM_A_DAY_PER_M3S)
        for key in ("min_m3s", "max_m3s")
    )
    request = ConstantParameter(model, request_m3s * MCM_A_DAY_PER_M3S)
    raised = AggregatedParameter(model, [request, lowest], agg_func="max")
    return AggregatedParameter(model, [raised, highest], agg_func="min")


def add_inflow(model: Model, name: str, flow: Parameter, below: Node) -> None:
    Input(model, name, min_flow=flow, max_flow=flow).connect(below)


def add_dam(model: Model, dam: Table, request_m3s: float, below: Node, worth: float) -> Storage:
    """Add a dam above `below`, where a unit of water earns at most `worth`. Here it can earn `2 * worth + 4`."""
    name = dam["name"]
    # Storing beats anything downstream, so the spillway runs only when the reservoir is full.
    storage = Storage(
        model, name, max_volume=dam["storage_mcm"][-1], initial_volume=dam["initial_storage_mcm"], cost=-(worth + 1)
    )
    volume = StorageParameter(model, storage)
    storage.level = curve(model, volume, dam["storage_mcm"], dam["level_m"])
    storage.area = curve(model, volume, dam["storage_mcm"], dam["area_km2"])
    NumpyArrayStorageRecorder(model, storage, name=f"{name} storage")

    def over_the_lake(metres_a_day: np.ndarray) -> Parameter:
        depth = MonthlyProfileParameter(model, np.maximum(metres_a_day, 0))
        return AggregatedParameter(model, [storage.area, depth], agg_func="product")

    net_evaporation = np.array(dam["evaporation_cm"]) / 100 / DAYS
    evaporation = Output(model, f"{name} evaporation", max_flow=over_the_lake(net_evaporation), cost=-(2 * worth + 4))
    storage.connect(evaporation)
    if net_evaporation.min() < 0:  # flows cannot be negative, so net rain needs a node of its own
        add_inflow(model, f"{name} rain", over_the_lake(-net_evaporation), storage)

    # The release is a reward rather than a constraint, so that an empty reservoir stays feasible.
    release = Link(
        model, f"{name} release", max_flow=requested_release(model, dam, volume, request_m3s), cost=-(worth + 2)
    )
    outflow = Link(model, f"{name} outflow")
    storage.connect(release)
    release.connect(outflow)
    storage.connect(outflow)  # the spillway
    outflow.connect(below)
    MeanFlowNodeRecorder(model, outflow, name=f"{name} mean release")

    if plant := dam.get("plant"):
        turbines = Link(model, f"{name} turbines", max_flow=plant["turbine_flow_m3s"] * MCM_A_DAY_PER_M3S, cost=-1)
        release.connect(turbines)
        turbines.connect(outflow)
        TotalHydroEnergyRecorder(
            model,
            turbines,
            water_elevation_parameter=storage.level,
            turbine_elevation=plant["tailwater_m"],
            efficiency=plant["efficiency"],
            flow_unit_conversion=1e6,
            energy_unit_conversion=1 / 3.6e15,  # joules to TWh
            name=f"{name} energy",
        )
    return storage


def add_district(model: Model, name: str, demand: np.ndarray, below: Node, worth: float) -> Link:
    """Add a district that outbids everything downstream, where a unit of water earns at most `worth`."""
    offtake = Link(model, f"{name} offtake")
    district = Output(model, name, max_flow=ArrayIndexedParameter(model, demand), cost=-(worth + 1))
    offtake.connect(district)
    offtake.connect(below)
    TotalDeficitNodeRecorder(model, district, name=f"{name} deficit")
    return offtake


def add_reach(model: Model, reach: Table, below: Node) -> Node:
    delay = DelayNode(model, reach["name"], timesteps=1, initial_flow=reach["initial_arrival_m3s"] * MCM_A_DAY_PER_M3S)
    delay.connect(below)
    if not reach.get("loss_fraction"):
        return delay
    # The loss comes first because the first month's arrival is already net of it.
    loss = LossLink(model, f"{reach['name']} loss", loss_factor=reach["loss_fraction"], loss_factor_type="gross")
    loss.connect(delay)
    return loss


def build(basin: Table, solver: str) -> Model:
    model = Model(
        start=f"{basin['first_year']}-01-01",
        end=f"{basin['first_year'] + MONTHS // 12 - 1}-12-31",
        timestep="M",
        solver=solver,
        solver_args=dict(SOLVERS[solver]),
    )
    river = basin["river"]
    by_name = {element["name"]: element for element in river}
    natural_m3s = np.cumsum([np.mean(element.get("mean_m3s", 0)) for element in river])
    years = np.arange(MONTHS // 12) + basin.get("demand_head_start_years", 0)
    growth = (1 + basin.get("demand_growth", 0)) ** years

    # Priority is by position. Building from the sea upwards lets each element outbid all that lies below it.
    below, worth = Output(model, "Sea"), 0.0
    for element, natural in zip(river[::-1], natural_m3s[::-1], strict=True):
        if unknown := element.keys() & NOT_MODELLED:
            raise SystemExit(f"{element['name']}: this model has no {unknown.pop()}")
        match element["kind"]:
            case "inflow":
                flow = MonthlyProfileParameter(model, np.array(element["mean_m3s"]) * MCM_A_DAY_PER_M3S)
                add_inflow(model, element["name"], flow, below)
            case "dam":
                below = add_dam(model, element, natural * REQUEST_SHARE.get(element["country"], 0.9), below, worth)
                worth = 2 * worth + 4
            case "district":
                base = by_name[element.get("takes_demand_of", element["name"])]["demand_mcm"]
                below = add_district(model, element["name"], np.outer(growth, base / DAYS).ravel(), below, worth)
                worth += 1
            case "reach":
                below = add_reach(model, element, below)
            case kind:
                raise SystemExit(f"Unknown kind of river element: {kind}")
    return model


def median_seconds(model: Model, episodes: int) -> float:
    model.run()  # the first run also sets up the linear programme
    seconds = []
    for _ in range(episodes):
        start = time.perf_counter()
        result = model.run()
        seconds.append(time.perf_counter() - start)
        if result.timesteps != MONTHS:
            raise SystemExit(f"The run took {result.timesteps} steps instead of {MONTHS}.")
    return statistics.median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("basin", type=Path, help="a basin file, such as data/sari-2022.toml")
    parser.add_argument("--episodes", type=int, default=30, help="episodes to time per solver (default: %(default)s)")
    args = parser.parse_args()
    if args.episodes < 1:
        parser.error("--episodes must be at least 1")
    try:
        basin = tomllib.loads(args.basin.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {args.basin}: {error}")

    # Pywr hands "M" to pandas both as a period, which has no other spelling, and as an offset, which warns.
    warnings.filterwarnings("ignore", "'M' is deprecated", FutureWarning)
    # Which solvers exist depends on how Pywr was built, and which is fastest on the network. So time them all.
    models = {solver.name: build(basin, solver.name) for solver in solver_registry if solver.name in SOLVERS}
    seconds = {name: median_seconds(model, args.episodes) for name, model in models.items()}
    fastest = min(seconds, key=seconds.__getitem__)
    recorders = models[fastest].recorders

    result = {
        "peer": f"Pywr {version('pywr')}",
        "seconds_per_episode": seconds[fastest],
        "episodes": args.episodes,
        "months": MONTHS,
        "basin": basin["name"],
        "solver": fastest,
        "seconds_by_solver": seconds,
        "gerd_mean_release_m3s": recorders["GERD mean release"].aggregated_value() / MCM_A_DAY_PER_M3S,
        "gerd_energy_twh_a_year": recorders["GERD energy"].aggregated_value() * 12 / MONTHS,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
