"""The simulator against the published simulators' output, and an independent fine-step one."""

import gymnasium
import numpy as np
import pandas as pd
import pytest
from rivers import OLD_DEFAULT, constant_policy

from nile.basin.files import load_basin
from nile.basin.futures import mean_flows
from nile.basin.scenario import load_scenario
from nile.fronts.evaluation import evaluate, replay_policy
from nile.fronts.files import load_front
from nile.fronts.quality import QualityScale
from nile.search.pareto import hypervolume, scaled
from nile.simulation.replay import replay
from nile.simulation.rollout import Simulator

TOLERANCES = np.array([0.005, 1 / 240 + 1e-9, 0.002, 0.002])
DAMS = ("GERD", "Roseires", "Sennar", "HAD")


@pytest.fixture(scope="module")
def sari(reference):
    scenario = load_scenario("sari-2022", reference / "sari-2022/inflows.csv")
    return load_front(reference / "sari-2022/baseline_results.csv"), scenario


def test_the_340_policies_give_their_published_objectives(sari, reference):
    front, scenario = sari
    simulated = evaluate(front, scenario).table()
    published = pd.read_csv(reference / "sari-2022/baseline_results.csv")
    columns = ["egypt_irr", "egypt_low_had", "sudan_irr", "ethiopia_hydro"]
    assert len(simulated) == 340
    objectives = list(scenario.basin.objective_names)
    assert (np.abs(simulated[objectives].to_numpy() - published[columns].to_numpy()) <= TOLERANCES).all()
    for country in ("egypt", "sudan"):
        np.testing.assert_allclose(simulated[f"{country}_month_p90_bcm"], published[f"{country}_90"], atol=0.02)


def test_five_policies_follow_their_published_levels(sari, reference):
    front, scenario = sari
    trajectories = pd.read_csv(reference / "sari-2022/trajectories.csv").groupby("policy")
    assert len(trajectories) == 5
    for row, published in trajectories:
        table = replay_policy(front, row, scenario).table()
        for dam, tolerance_m in zip(DAMS, (0.03, 0.1, 0.1, 0.03), strict=True):
            np.testing.assert_allclose(table[f"{dam}_level_m"], published[f"{dam}_level_m"], rtol=0, atol=tolerance_m)


def test_the_environment_follows_the_thesis_trajectory(reference):
    env = gymnasium.make("nile/EasternNile-v0", basin="kontak-2024", inflows=reference / "kontak-2024/inflows.csv")
    env.reset(seed=0)
    published = pd.read_csv(reference / "kontak-2024/trajectory.csv")
    assert len(published) == 240
    for _, month in published.iterrows():
        env.step([month[f"{dam.name}_request_m3s"] / dam.largest_request_m3s for dam in env.unwrapped.basin.dams])
        for dam in DAMS:
            assert env.unwrapped.read(dam, "storage_m3") == pytest.approx(month[f"{dam}_storage_m3"], abs=3e6)
            assert env.unwrapped.read(dam, "release_m3s") == pytest.approx(month[f"{dam}_release_m3s"], abs=1)


def test_requesting_nothing_on_the_thesis_river():
    scenario = load_scenario("kontak-2024")
    series = replay(*constant_policy(scenario.basin, [0] * 4), scenario).series
    assert series["GERD_energy_mwh"].sum() / 20e6 == pytest.approx(3.8525, abs=1e-4)
    assert series["GERD_level_m"][0, :3] == pytest.approx([587.863, 585.820, 583.551], abs=1e-3)


@pytest.mark.parametrize(
    ("requests_m3s", "expected"),
    [((1400, 1200, 1000, 2000), (5.279, 0.1583, 0, 15.555)), ((0, 0, 0, 0), (19.464, 0, 2.768, 14.354))],
)
def test_constant_requests_on_the_default_basin_of_0_2_0(requests_m3s, expected):
    basin = load_basin(OLD_DEFAULT)
    form, parameters = constant_policy(basin, requests_m3s)
    values = Simulator(basin, form).run([parameters], mean_flows(basin)).means()[0]
    assert (np.abs(values - expected) <= TOLERANCES).all()


def test_indicators_of_the_published_fronts(sari, reference):
    emodps, mones = sari[0], load_front(reference / "kontak-2024/mones_front.csv")
    costs = [front.costs(emodps.objectives) for front in (mones, emodps)]
    measured = [tuple(vars(QualityScale(costs).measure(points)).values()) for points in costs]
    assert measured[0] == pytest.approx((14, 0.39130, 0.94110, 0.87325), abs=5e-6)
    assert measured[1] == pytest.approx((222, 2.03074, 0, 0), abs=5e-6)
    best, worst = np.array([sari[1].basin.scale.best, sari[1].basin.scale.worst]) * [1, 1, 1, -1]
    assert hypervolume(scaled(costs[1], best, worst)) == pytest.approx(2.029, abs=1e-3)
