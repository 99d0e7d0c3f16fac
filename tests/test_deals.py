"""Deals, near misses and the price of power, worked out by hand."""

import numpy as np
import pandas as pd
import pytest

from nile.decisions.deals import deal_limits, deals_in, distinct, is_deal, near_miss, power_prices, steps_gained
from nile.decisions.limits import within
from nile.objective import Objective

SHORT = Objective(name="short", title="Shortage", unit="BCM", country="Lowland", noticeable=0.1)
POWER = Objective(name="power", title="Power", unit="MW", country="Upland", lower_is_better=False, noticeable=20)
ALONE = {"short": 0.7, "power": 1000}
TABLE = pd.DataFrame.from_dict(
    {
        "same": (0.7, 1000),
        "too small to notice": (0.61, 1019),
        "just noticed": (0.6, 1000),  # though 0.7 - 0.6 < 0.1 in floating point
        "a loss nobody notices": (0.2, 981),
        "a loss just noticed": (0.2, 980),
        "both gain": (0.5, 1100),
        "both lose": (1, 900),
    },
    "index",
    columns=["short", "power"],
)
STEPS = steps_gained(TABLE, ALONE, [SHORT, POWER])


def test_gains_count_in_noticeable_differences_whichever_way_is_better():
    np.testing.assert_allclose(STEPS.loc[["both gain", "both lose"]], [[2, 5], [-3, -5]])


def test_a_deal_has_a_noticeable_gain_and_no_noticeable_loss():
    assert list(TABLE.index[is_deal(STEPS)]) == ["just noticed", "a loss nobody notices", "both gain"]


def test_the_limits_of_a_deal_shut_out_only_noticeable_losses():
    allowed = within(TABLE, deal_limits(ALONE, [SHORT, POWER]))
    assert set(TABLE.index) - set(allowed.index) == {"a loss just noticed", "both lose"}


def test_every_interest_of_the_basin_has_a_veto(basin):
    alone = pd.Series(100.0, list(basin.interests))
    helped = alone - (alone.index == "egypt_deficit_bcm")
    flooded = helped + 100 * (alone.index == "sennar_peak_flow_m3s")
    assert list(deals_in(pd.DataFrame({"helped": helped, "flooded": flooded}).T, alone, basin).index) == ["helped"]


def test_distinct_deals_differ_noticeably_and_the_largest_gains_come_first():
    assert list(distinct(np.array([[1, 0], [3, 0.5], [3.5, 0.9], [2.5, 0], [0, 1], [0.5, 0.9]]))) == [2, 3, 5]
    assert not len(distinct(np.empty((0, 2))))
    assert list(distinct(np.array([[1, 0], [3, 0.5]]), known=np.array([[3.5, 0]]))) == [0]


def test_a_near_miss_says_who_blocks_and_by_how_much():
    def sentence(*policies):
        return near_miss(STEPS.loc[list(policies)], [SHORT, POWER]).sentence

    assert sentence("same", "both lose", "a loss just noticed") == (
        "There is no deal. The nearest is a loss just noticed. Upland loses 20 MW in “Power”."
    )
    assert "Lowland loses 0.3 BCM in “Shortage”. Upland loses 100 MW in “Power”" in sentence("both lose")
    assert "same costs nobody anything" in sentence("both lose", "same")


def test_the_nearest_miss_is_the_one_with_the_least_loss_not_the_most_gain():
    steps = pd.DataFrame({"short": [50, 1], "power": [-3, -2]}, ["greedy", "modest"], dtype=float)
    assert vars(near_miss(steps, [SHORT, POWER])) == {"policy": "modest", "losses": {POWER: 40}}


def test_lost_power_is_priced_at_the_tariff_against_everyones_shortage(basin):
    priced, alone = basin.changed(tariff_usd_per_mwh=60), pd.Series(5.0, list(basin.indicators))

    def prices(on=priced, **changes):
        return power_prices(alone.add(pd.Series(changes), fill_value=0), alone, on)

    (price,) = prices(ethiopia_energy_twh=-0.5, egypt_deficit_bcm=-0.8, sudan_deficit_bcm=0.2)
    assert price.usd_per_m3 == pytest.approx(500_000 * 60 / 0.6e9)
    assert price.sentence == (
        "It costs Ethiopia 0.50 TWh a year, worth 30.0 million dollars. "
        "That is 5.0 cents for each m³ of shortage avoided."
    )
    for change in (0.3, -0.0001):
        assert prices(ethiopia_energy_twh=-0.5, egypt_deficit_bcm=change)[0].sentence.endswith("avoids no shortage.")
    assert prices(ethiopia_energy_twh=-0.04, egypt_deficit_bcm=-1) == []
    assert prices(basin.changed(tariff_usd_per_mwh=None), ethiopia_energy_twh=-0.5) == []
