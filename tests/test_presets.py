"""The shipped rules say what their names say."""

import numpy as np
import pytest

from nile.basin.scenario import Scenario, load_scenario
from nile.basin.stresses import stress_named, under_stress
from nile.fronts.evaluation import evaluate, replay_policy
from nile.fronts.files import load_front
from nile.fronts.rules import NO_AGREEMENT, load_rule, preset_rules
from nile.rules.least import YearlyRelease
from nile.rules.outcome import IDLE, UNMET

PROPOSALS = ("washington-2020", "coordinated", "pass-through", "steady-1600mw")
RELEASES_BCM = (31, 37, 40)


@pytest.fixture(scope="module")
def drought(basin):
    return Scenario.of(under_stress(basin, stress_named(basin, "drought-1978")))


def against_no_agreement(name, scenario):
    own, alone = (evaluate(load_front(each), scenario).table().iloc[0] for each in (name, NO_AGREEMENT))
    return own - alone


def test_each_preset_says_what_it_is_not():
    names = {*PROPOSALS, *(f"release-{bcm}bcm" for bcm in RELEASES_BCM)}
    assert preset_rules().keys() == {NO_AGREEMENT, *names}
    for name in names:
        description = load_rule(name).description
        assert "no country's position and no legal text" in description
        assert "recalled" in description or "illustrative" in description


@pytest.mark.parametrize("bcm", RELEASES_BCM)
def test_a_release_preset_differs_from_no_agreement_only_in_its_release(bcm):
    clauses = list(load_rule(f"release-{bcm}bcm").clauses)
    clauses.remove(YearlyRelease(dam="GERD", bcm=bcm))
    assert tuple(clauses) == load_rule().clauses


@pytest.mark.parametrize("name", PROPOSALS)
def test_a_proposal_leaves_the_other_dams_as_with_no_agreement(name):
    own, alone = (
        [clause for clause in load_rule(each).clauses if clause.dam != "GERD" and clause.kind != "pass-on"]
        for each in (name, NO_AGREEMENT)
    )
    assert own == alone


@pytest.mark.parametrize("name", ["washington-2020", "coordinated"])
def test_a_proposal_for_droughts_keeps_the_power_target_of_no_agreement(name):
    own, alone = ([each for each in load_rule(rule).clauses if each.kind == "power"] for rule in (name, NO_AGREEMENT))
    assert own == alone


@pytest.mark.parametrize("name", ["washington-2020", "coordinated"])
def test_in_the_drought_of_1978_it_lowers_egypts_shortage_and_ethiopias_energy(name, drought):
    change = against_no_agreement(name, drought)
    assert change["egypt_deficit_bcm"] < -0.1
    assert change["ethiopia_energy_twh"] < -0.1


def test_the_washington_table_is_what_its_description_says(basin):
    table, gerd = (
        next(each for each in load_rule("washington-2020").clauses if each.kind == "release-table"),
        basin.dams[0],
    )
    above_bcm = np.interp(table.level_m, gerd.level_m, gerd.storage_mcm) - np.interp(
        603, gerd.level_m, gerd.storage_mcm
    )
    np.testing.assert_allclose(table.release_bcm, np.add.outer(table.inflow_bcm, above_bcm / 1000 / 4), atol=0.051)


def test_dry_years_get_their_water_in_that_same_year():
    front, scenario = load_front("washington-2020"), load_scenario()
    result = replay_policy(front, 0, scenario)
    number = 1 + [clause.kind for clause in front.rule().clauses].index("release-table")
    inflow_bcm, release_bcm = (
        (result.series[f"GERD_{flow}_m3s"] * result.seconds)[:, 6:-6].reshape(-1, 12).sum(axis=1) / 1e9
        for flow in ("inflow", "release")
    )
    states = result.series[f"clause_{number}_state"][:, 17:-6:12].ravel()
    is_dry = inflow_bcm <= 37
    is_served = is_dry & (states != IDLE) & (states != UNMET)
    # The check in March takes the last spring for the coming one, so it can miss a year that is barely dry.
    assert (states[inflow_bcm <= 36] != IDLE).all()
    assert is_served.sum() > 0.9 * is_dry.sum() > 50
    assert (release_bcm[is_served] > inflow_bcm[is_served] - 1).all()


def test_passing_the_inflow_through_keeps_the_level_from_year_to_year():
    scenario = load_scenario()
    levels_m = replay_policy(load_front("pass-through"), 0, scenario).series["GERD_level_m"][:, 17::12].mean(axis=0)
    assert np.ptp(levels_m) < 2
