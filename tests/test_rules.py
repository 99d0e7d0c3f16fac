"""Each clause on a small river whose numbers can be worked out by hand."""

import numpy as np
import pytest
from commands import nile
from nile.policies.rule import rounded, rule_form
from nile.policies.rule_terms import Rule
from nile.simulation.clauses import APPLIED, IDLE, UNMET
from rivers import small_basin, spring, tank

from nile.basin.futures import Futures
from nile.basin.scenario import Scenario, load_scenario
from nile.errors import InputError
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front
from nile.fronts.rules import load_rule, parse_rule, preset_rules, rule_bytes
from nile.simulation.replay import replay
from nile.training.request import Request
from nile.training.train import train
from nile.units import MONTH_SECONDS, YEAR_SECONDS

BCM_A_YEAR = 1e9 / YEAR_SECONDS


def river(gerd_bcm=100, had_bcm=100):
    """GERD holds 2 BCM for each metre above 590, with a head of 50 m there. HAD holds 4 for each above 140."""
    free = {"storage_mcm": [0, 1], "min_m3s": [0, 0], "max_m3s": [10_000, 10_000]}
    plant = {"capacity_mw": 5000, "turbine_flow_m3s": 5000, "efficiency": 1, "tailwater_m": 540}
    large = {"storage_mcm": [0, 4e6], "limits": free}

    def farm(name, country, demand_m3s):
        return {
            "kind": "district",
            "name": name,
            "country": country,
            "demand_mcm": list(demand_m3s * MONTH_SECONDS / 1e6),
        }

    return small_basin(
        spring(0),
        tank(name="GERD", level_m=[590, 2590], initial_storage_mcm=gerd_bcm * 1000, plant=plant, **large),
        tank(name="Roseires", country="Sudan", initial_storage_mcm=1e6, **large),
        farm("Upper", "Sudan", 30),
        tank(name="Sennar", country="Sudan", initial_storage_mcm=1e6, **large),
        farm("Lower", "Sudan", 70),
        tank(name="HAD", country="Egypt", level_m=[140, 1140], initial_storage_mcm=had_bcm * 1000, **large),
        farm("Egypt", "Egypt", 1000),
    )


def run(years_bcm=(0,), gerd_bcm=100, had_bcm=100, **terms):
    """`years_bcm` are the inflows of the July-to-June years, after a first half year without any."""
    basin = river(gerd_bcm, had_bcm)
    flows_m3s = np.append(np.zeros(6), np.repeat(years_bcm, 12)) * BCM_A_YEAR
    scenario = Scenario.of(basin, Futures.recorded(flows_m3s[None, :, None], 2000, "by hand"))
    result = replay(rule_form(basin), Rule(**{"power_target_mw": 0} | terms).parameters, scenario)
    return {name: values[0] for name, values in result.series.items()}


def yearly_release_bcm(series):
    return (series["GERD_release_m3s"] * np.resize(MONTH_SECONDS, len(series["GERD_release_m3s"])))[6:].reshape(
        -1, 12
    ).sum(1) / 1e9


def test_the_power_target_allows_for_the_fall_of_the_level():
    series = run(power_target_mw=1000, gerd_bcm=20)
    fall_m_per_m3s = 31 * 86_400 / 2e9  # 1000 MW = 9.80665e-3 × q × (60 m − q × this)
    expected_m3s = min(np.roots([fall_m_per_m3s, -60, 1000 / 9.80665e-3]))
    assert series["GERD_release_m3s"][0] == pytest.approx(expected_m3s, rel=1e-4)
    assert series["GERD_power_mw"][:4] == pytest.approx(1000, abs=0.1)
    assert list(series["clause_1_state"][:5]) == [APPLIED] * 4 + [UNMET]


def test_the_minimum_release_is_spread_over_the_year_until_the_water_runs_out():
    series = run((0, 0, 0), minimum_release_bcm=30, gerd_bcm=30 * 181 / 365 + 75)
    assert series["GERD_release_m3s"][:30] == pytest.approx(30 * BCM_A_YEAR)
    assert yearly_release_bcm(series) == pytest.approx([30, 30, 15])
    assert list(series["clause_2_state"][[0, 29, -1]]) == [APPLIED, APPLIED, UNMET]
    assert run(minimum_release_bcm=10, power_target_mw=1000)["clause_2_state"][0] == IDLE


def test_a_drought_releases_a_share_of_the_storage_above_the_floor():
    terms = {"drought_inflow_bcm": 37, "drought_release_percent": 50, "drought_release_years": 2, "floor_level_m": 600}
    series = run((40, 20, 40, 40, 40), **terms)
    assert yearly_release_bcm(series) == pytest.approx([0, 0, 35, 35, 0])  # half of 100 + 60 − 20, over two years
    assert list(series["clause_3_state"][6::12]) == [IDLE, IDLE, APPLIED, APPLIED, IDLE]
    assert yearly_release_bcm(run((20, 10, 40, 40, 40), **terms)) == pytest.approx([0, 25, 21.25, 21.25, 0])


def test_a_prolonged_drought_needs_four_whole_years_and_the_larger_duty_counts():
    terms = {"prolonged_inflow_bcm": 39, "prolonged_release_percent": 10, "prolonged_release_years": 1}
    years = (20, 40, 45, 45, 45, 45)
    assert yearly_release_bcm(run(years, **terms)) == pytest.approx([0, 0, 0, 0, 25, 0])
    both = run(years, safeguard_level_m=180, safeguard_release_bcm=10, had_bcm=50, **terms)
    storage_bcm = 250 - 10 * (4 + 181 / 365)
    assert yearly_release_bcm(both) == pytest.approx([10, 10, 10, 10, storage_bcm / 10, 10])


def test_the_safeguard_adds_to_the_release_while_aswan_is_low():
    series = run(safeguard_level_m=165, safeguard_release_bcm=12, power_target_mw=0, had_bcm=101)
    assert series["GERD_release_m3s"][:2] == pytest.approx([0, 12 * BCM_A_YEAR])  # HAD starts at 165.25 m
    assert list(series["clause_5_state"][:2]) == [IDLE, APPLIED]


def test_no_clause_draws_below_the_floor():
    series = run(power_target_mw=3000, floor_level_m=635)
    assert series["GERD_level_m"][1:] == pytest.approx(635)
    assert list(series["clause_6_state"][:3]) == [IDLE, APPLIED, APPLIED]


@pytest.mark.parametrize(("had_bcm", "release_m3s"), [(60, 1000), (59, 950), (54, 900), (49, 850)])
def test_egypt_cuts_by_the_storage(had_bcm, release_m3s):
    series = run(had_bcm=had_bcm)
    assert series["HAD_release_m3s"][0] == pytest.approx(release_m3s)
    assert series["clause_7_state"][0] == (APPLIED if release_m3s < 1000 else IDLE)
    assert run(had_bcm=1)["clause_7_state"][0] == UNMET


def test_sudan_releases_a_share_of_what_lies_below_each_dam():
    series = run(sudan_release_percent=80)
    assert (series["Roseires_release_m3s"][0], series["Sennar_release_m3s"][0]) == pytest.approx((80, 56))
    assert series["Lower_deficit_m3s"][0] == pytest.approx(14)


def test_no_agreement_gives_the_expected_first_twenty_years(reference):
    whole = load_scenario(inflows=reference / "wheeler-2018/baseline.csv.gz")
    scenario = Scenario.of(whole.basin, Futures.recorded(whole.futures.flows_m3s[:, :240], 2018, "20 years"))
    values = evaluate(load_front("no-agreement"), scenario).table().iloc[0]
    assert (values["ethiopia_energy_twh"], values["egypt_deficit_bcm"]) == pytest.approx((15.1, 0.2), abs=0.05)


def test_rules_survive_their_files_and_print_as_clauses(tmp_path):
    assert load_rule().changed(description="") == Rule()
    for name in preset_rules():
        assert parse_rule(rule_bytes(load_rule(name)), "rule.toml") == load_rule(name)
    (path := tmp_path / "ours.toml").write_text(
        "format_version = 1\nminimum_release_bcm = 37\nfloor_level_m = 603\npower_target_mw = 1300\n"
    )
    assert "2. Minimum release. GERD releases at least 37 BCM" in nile("clauses", path).out
    assert nile("evaluate", path).out == nile("evaluate", "release-37bcm").out.replace("release-37bcm", "ours")
    with pytest.raises(InputError, match=r"^r\.toml: floor_level_m: .*590"):
        parse_rule(b"format_version = 1\nfloor_level_m = 59", "r.toml")


def test_searched_rules_are_round_figures():
    searched = train(load_scenario(count=2), Request(algorithm="rules", evaluations=300))
    assert len(searched) > 1
    for parameters in (searched.parameters, load_front("rules").parameters):
        np.testing.assert_array_equal(parameters, rounded(parameters))
