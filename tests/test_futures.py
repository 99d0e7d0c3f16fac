"""The generator against the statistics of the 100 baseline traces of Wheeler et al. (2018)."""

import numpy as np
import pytest
from rivers import small_basin, spring

from nile.basin.futures import Stream, generate
from nile.units import yearly_bcm


@pytest.fixture(scope="module")
def flows(basin):
    by_year = generate(basin.changed(horizon_months=600), 1000, seed=11).flows_m3s.reshape(1000, 50, 12, -1)
    return {inflow.name: by_year[..., index] for index, inflow in enumerate(basin.inflows)}


@pytest.mark.parametrize(
    ("name", "cv", "correlation"),
    [
        ("BlueNile", 0.18, 1),
        ("GERDToRoseires", 0.18, 0.95),
        ("Dinder", 0.28, 0.71),
        ("Rahad", 0.22, 0.61),
        ("Atbara", 0.28, 0.58),
    ],
)
def test_yearly_volumes_vary_together(flows, name, cv, correlation):
    volumes = yearly_bcm(flows[name]).ravel()
    assert volumes.std() / volumes.mean() == pytest.approx(cv, abs=0.03)
    assert np.corrcoef(volumes, yearly_bcm(flows["BlueNile"]).ravel())[0, 1] == pytest.approx(correlation, abs=0.07)


def test_the_blue_nile_has_the_observed_tails_memory_and_droughts(flows):
    years = yearly_bcm(flows["BlueNile"])
    years /= years.mean()
    assert np.percentile(years, [1, 5, 95, 99]) == pytest.approx([0.61, 0.71, 1.30, 1.38], abs=0.03)
    memory = [np.corrcoef(years[:, lag:].ravel(), years[:, :-lag].ravel())[0, 1] for lag in (1, 2, 3, 5)]
    assert memory == pytest.approx([0.20, 0.06, 0.01, -0.02], abs=0.07)
    for length, expected in ((4, 0.79), (7, 0.86)):
        driest = np.lib.stride_tricks.sliding_window_view(years, length, axis=1).mean(axis=2).min(axis=1)
        assert np.median(driest) == pytest.approx(expected, abs=0.02)


def test_months_vary_as_observed_around_the_basins_means(flows, basin):
    blue = flows["BlueNile"].reshape(-1, 12)
    observed = [0.33, 0.33, 0.36, 0.43, 0.51, 0.36, 0.26, 0.19, 0.22, 0.36, 0.32, 0.32]
    assert blue.std(axis=0) / blue.mean(axis=0) == pytest.approx(observed, abs=0.03)
    for inflow in basin.inflows:
        assert flows[inflow.name].min() >= 0
        assert flows[inflow.name].mean(axis=(0, 1)) == pytest.approx(inflow.mean_m3s, rel=0.05, abs=0.1)
    assert np.ptp(flows["SukiToSennar"], axis=(0, 1)).max() == 0


def memory(years):
    return np.corrcoef(years[:, 1:].ravel(), years[:, :-1].ravel())[0, 1]


def test_the_white_nile_has_long_spells_of_its_own(flows):
    years = yearly_bcm(flows["WhiteNile"])
    assert (years.std() / years.mean(), memory(years)) == pytest.approx((0.15, 0.7), abs=0.015)
    assert np.corrcoef(years.ravel(), yearly_bcm(flows["BlueNile"]).ravel())[0, 1] == pytest.approx(0, abs=0.02)


def test_an_inflows_memory_mixes_the_climates_with_its_own():
    inflows = [{"correlation": 0.6, "persistence": 0.9}, {"correlation": 0.6}, {"persistence": 0}]
    river = [spring(100) | {"name": f"Spring {at}", "annual_cv": 0.1} | each for at, each in enumerate(inflows)]
    flows_m3s = generate(small_basin(*river, horizon_months=600, climate={"persistence": 0.4}), 1000).flows_m3s
    measured = [memory(yearly_bcm(flows_m3s[..., at].reshape(1000, 50, 12))) for at in range(3)]
    assert measured == pytest.approx([0.36 * 0.4 + 0.64 * 0.9, 0.4, 0], abs=0.015)


def test_futures_follow_from_the_seed_and_the_stream(basin):
    futures = generate(basin, 5, seed=1).flows_m3s
    np.testing.assert_array_equal(generate(basin, 9, seed=1).flows_m3s[:5], futures)
    for other in (generate(basin, 5, seed=2), generate(basin, 5, 1, Stream.TRAINING)):
        assert not np.isin(other.flows_m3s[..., 0], futures[..., 0]).any()
