"""Each kind of clause on a small river whose numbers can be worked out by hand."""

import numpy as np
import pytest
from rivers import small_basin, spring, tank

from nile.basin.futures import Futures
from nile.basin.scenario import Scenario
from nile.fronts.evaluation import replay_policy, simulator_for
from nile.fronts.front import Front
from nile.rules.outcome import APPLIED, IDLE, MET, UNMET
from nile.rules.rule import Rule
from nile.rules.text import rule_text
from nile.simulation.episodes import Override
from nile.units import MONTH_SECONDS, YEAR_SECONDS

BCM_A_YEAR = 1e9 / YEAR_SECONDS
DAY = 86_400


def river(upper_bcm=100, lower_bcm=100, **upper):
    """Upper holds 2 BCM for each metre above 590, with a head of 50 m there. Lower holds 4 for each above 140."""
    free = {"storage_mcm": [0, 1], "min_m3s": [0, 0], "max_m3s": [10_000, 10_000]}
    plant = {"capacity_mw": 5000, "turbine_flow_m3s": 5000, "efficiency": 1, "tailwater_m": 540}
    large = {"storage_mcm": [0, 4e6], "limits": free}

    def farm(name, country, demand_m3s):
        demand_mcm = list(demand_m3s * MONTH_SECONDS / 1e6)
        return {"kind": "district", "name": name, "country": country, "demand_mcm": demand_mcm}

    return small_basin(
        spring(0),
        tank(name="Upper", level_m=[590, 2590], initial_storage_mcm=upper_bcm * 1000, plant=plant, **large | upper),
        tank(name="Middle", country="Sudan", initial_storage_mcm=1e6, **large),
        farm("Plain", "Sudan", 100),
        tank(name="Lower", country="Egypt", level_m=[140, 1140], initial_storage_mcm=lower_bcm * 1000, **large),
        farm("Delta", "Egypt", 1000),
    )


def clause(kind, dam="Upper", **terms):
    return {"kind": kind, "dam": dam, **terms}


def steady(bcm_a_year):
    return [clause("power", mw=0), clause("monthly-release", m3s=bcm_a_year * BCM_A_YEAR)]


SHUT = clause("power", mw=0)


def front_of(*clauses):
    return Front.of_rules("rule", [Rule.checked({"clauses": clauses}, "rule")])


def scenario_of(years_bcm=(0,), flows_m3s=None, **sizes):
    """`years_bcm` are the inflows of the July-to-June years, after a first half year without any."""
    flows_m3s = np.append(np.zeros(6), np.repeat(years_bcm, 12)) * BCM_A_YEAR if flows_m3s is None else flows_m3s
    return Scenario.of(river(**sizes), Futures.recorded(np.array(flows_m3s)[None, :, None], 2000, "by hand"))


def run(*clauses, **setting):
    result = replay_policy(front_of(*clauses), 0, scenario_of(**setting))
    return {name: values[0] for name, values in result.series.items()}


def yearly_release_bcm(series):
    release_m3s = series["Upper_release_m3s"]
    return (release_m3s * np.resize(MONTH_SECONDS, len(release_m3s)))[6:].reshape(-1, 12).sum(1) / 1e9


def yearly_states(series, number):
    """In each June."""
    return list(series[f"clause_{number}_state"][17::12])


def test_a_power_target_allows_for_the_fall_of_the_level():
    series = run(clause("power", mw=1000), upper_bcm=20)
    fall_m_per_m3s = 31 * DAY / 2e9  # 1000 MW = 9.80665e-3 × q × (60 m − q × this)
    expected_m3s = min(np.roots([fall_m_per_m3s, -60, 1000 / 9.80665e-3]))
    assert series["Upper_release_m3s"][0] == pytest.approx(expected_m3s, rel=1e-4)
    assert series["Upper_power_mw"][:4] == pytest.approx(1000, abs=0.1)
    assert list(series["clause_1_state"][:5]) == [APPLIED] * 4 + [UNMET]


def test_a_power_target_follows_the_season_and_the_level():
    # From 640 m, 900 MW take 1.2 m in January and 600 MW take 0.75 m in February. 300 MW then take 0.4 m a month.
    steps = [{"below_level_m": 637.5, "mw": 100}, {"below_level_m": 638.5, "mw": 300}]
    series = run(clause("power", mw=[900] + [600] * 11, steps=steps))
    assert series["Upper_power_mw"][:6] == pytest.approx([900, 600, 300, 300, 100, 100], abs=0.01)


def test_a_megawatt_lost_to_evaporation_is_no_breach():
    series = run(clause("power", mw=1300), evaporation_cm=[180] * 12)  # 0.18 BCM, or 9 cm of a head of 98 m
    assert series["Upper_power_mw"][0] == pytest.approx(1298.8, abs=0.05)
    assert series["clause_1_state"][0] == APPLIED
    assert run(clause("power", mw=1300), evaporation_cm=[180] * 12, area_km2=[1000] * 2)["clause_1_state"][0] == UNMET


def test_the_inflow_is_released_a_month_later_less_evaporation():
    evaporation_cm = list(10 * MONTH_SECONDS / 1e6)  # 10 m³/s from 100 km²
    flows_m3s = [290, 630, 5] + [0] * 9
    series = run(clause("inflow", percent=50), flows_m3s=flows_m3s, evaporation_cm=evaporation_cm)
    assert series["Upper_release_m3s"][:4] == pytest.approx([0, 140 * 31 / 28, 310 * 28 / 31, 0])


def test_the_inflow_of_the_last_year_is_released_evenly():
    series = run(clause("inflow", period="year"), flows_m3s=[3650] + [0] * 23)
    assert series["Upper_release_m3s"] == pytest.approx([0] + [310] * 12 + [0] * 11)
    full = run(clause("inflow", period="year"), flows_m3s=[3650] + [0] * 23, upper_bcm=4000)
    assert full["Upper_release_m3s"] == pytest.approx([3650] + [0] * 23, abs=1e-6)  # what spilled has been released


def test_a_dam_with_no_usual_release_passes_on_its_inflow():
    series = run(clause("monthly-release", m3s=100), flows_m3s=[280] + [0] * 11)
    assert series["Upper_release_m3s"][:3] == pytest.approx([100, 310, 100])
    assert list(series["clause_1_state"][:3]) == [APPLIED, MET, APPLIED]


@pytest.mark.parametrize(("lower_bcm", "release_m3s"), [(60, 800), (59, 760), (54, 720), (49, 720)])
def test_a_share_of_the_demand_is_met_less_the_deepest_cut(lower_bcm, release_m3s):
    cuts = [{"below_storage_bcm": bcm, "percent": percent} for bcm, percent in ((55, 10), (60, 5), (50, 7))]
    series = run(clause("demand", "Lower", percent=80, cuts=cuts), lower_bcm=lower_bcm)
    assert series["Lower_release_m3s"][0] == pytest.approx(release_m3s)
    assert series["Delta_deficit_m3s"][0] == pytest.approx(1000 - release_m3s)


def test_a_dam_meets_only_its_own_countrys_demand_and_only_while_it_has_water():
    series = run(clause("demand", "Middle"), clause("demand", "Lower"), lower_bcm=3)
    assert series["Middle_release_m3s"] == pytest.approx(100)
    assert list(series["clause_2_state"][:2]) == [APPLIED, UNMET]


def test_a_monthly_release_follows_the_season():
    series = run(SHUT, clause("monthly-release", m3s=[500, 0, 1000] + [0] * 9), upper_bcm=3)
    assert series["Upper_release_m3s"][:3] == pytest.approx([500, 0, 3e9 / (31 * DAY) - 500])
    assert list(series["clause_2_state"][:3]) == [APPLIED, IDLE, UNMET]


def test_a_yearly_release_is_spread_over_the_year_until_the_water_runs_out():
    series = run(SHUT, clause("yearly-release", bcm=30), years_bcm=(0, 0, 0), upper_bcm=30 * 181 / 365 + 75)
    assert series["Upper_release_m3s"][:30] == pytest.approx(30 * BCM_A_YEAR)
    assert yearly_release_bcm(series) == pytest.approx([30, 30, 15])
    assert list(series["clause_2_state"]) == [APPLIED] * 30 + [UNMET] * 12


def test_a_yearly_duty_is_judged_by_the_year():
    # Empty until the year's water comes in March. Nothing goes out for eight months, and yet the year is met.
    flows_m3s = np.zeros(24)
    flows_m3s[14] = 40e9 / (31 * DAY)
    series = run(SHUT, clause("yearly-release", bcm=30), flows_m3s=flows_m3s, upper_bcm=0)
    assert series["Upper_release_m3s"][6:18] == pytest.approx([0] * 8 + [30e9 / (122 * DAY)] * 4, rel=1e-3)
    assert list(series["clause_2_state"][:18]) == [UNMET] * 6 + [APPLIED] * 12
    assert UNMET not in series["clause_2_state"][18:]  # that year has not ended
    assert set(run(*steady(31), clause("yearly-release", bcm=30))["clause_3_state"]) == {MET}


TABLE = clause("release-table", inflow_bcm=[20, 36], level_m=[630, 650], release_bcm=[[22, 30], [38, 54]])


def test_a_table_gives_a_dry_year_its_water_in_that_same_year():
    # The inflows run from March to February, as the table counts them.
    flows_m3s = np.append(np.zeros(2), np.repeat([28, 37, 10, 0], 12))[:42] * BCM_A_YEAR
    released_bcm, first_half_bcm = 12 * 243 / 365, 12 * 181 / 365
    series = run(*steady(12), TABLE, flows_m3s=flows_m3s, upper_bcm=100 + first_half_bcm - 28 * 122 / 365)
    # The first year starts at 640 m, in the middle of the table. The third starts above it, with less inflow.
    assert series["Upper_level_m"][5] == pytest.approx(640)
    assert series["Upper_level_m"][29] == pytest.approx(640 + (28 * 243 / 365 + 37 + 10 * 122 / 365 - 48) / 2)
    third_bcm = 22 + 8 * (series["Upper_level_m"][29] - 630) / 20
    assert yearly_release_bcm(series) == pytest.approx([36, 12, third_bcm])
    assert series["Upper_release_m3s"][14:18] == pytest.approx((36 - released_bcm) * 1e9 / (122 * DAY))
    assert list(series["clause_3_state"][6:30]) == [MET] * 8 + [APPLIED] * 4 + [IDLE] * 12


def duty(**terms):
    usual = {"mean_of_years": 1, "below_bcm": 37, "percent": 50, "above_level_m": 600, "over_years": 2}
    return clause("drought-duty", **usual | terms)


def test_a_drought_duty_pays_out_a_share_of_the_storage_above_a_level():
    series = run(SHUT, duty(), years_bcm=(40, 20, 40, 40, 40))
    assert yearly_release_bcm(series) == pytest.approx([0, 0, 35, 35, 0])  # half of 100 + 60 − 20, over two years
    assert yearly_states(series, 2) == [IDLE, IDLE, APPLIED, APPLIED, IDLE]


def test_a_drought_duty_that_is_triggered_again_starts_afresh():
    series = run(SHUT, duty(), years_bcm=(20, 10, 40, 40, 40))
    assert yearly_release_bcm(series) == pytest.approx([0, 25, 21.25, 21.25, 0])


def test_a_mean_needs_whole_years_and_only_the_largest_addition_counts():
    prolonged = duty(mean_of_years=4, below_bcm=39, percent=10, above_level_m=590, over_years=1)
    years_bcm = (20, 40, 45, 45, 45, 45)
    assert yearly_release_bcm(run(SHUT, prolonged, years_bcm=years_bcm)) == pytest.approx([0, 0, 0, 0, 25, 0])
    helping = clause("help", to_dam="Lower", below_level_m=1000, bcm_a_year=10)
    both = run(SHUT, prolonged, helping, years_bcm=years_bcm)
    storage_bcm = 250 - 10 * (4 + 181 / 365)
    assert yearly_release_bcm(both) == pytest.approx([10, 10, 10, 10, storage_bcm / 10, 10])
    assert yearly_states(both, 3) == [APPLIED] * 4 + [MET, APPLIED]


def test_low_releases_trigger_a_duty_on_top_of_the_inflow():
    terms = {"trigger": "release", "mean_of_years": 2, "below_bcm": 11, "percent": 100, "on_top_of": "inflow"}
    series = run(*steady(10), duty(**terms), years_bcm=[30] * 5, upper_bcm=60 + 10 * 181 / 365)
    assert yearly_release_bcm(series) == pytest.approx([10, 10, 70, 70, 10])  # 30, and half of 60 + 40 − 20
    assert series["Upper_level_m"][53] == pytest.approx(600)
    assert yearly_states(series, 3) == [IDLE, IDLE, APPLIED, APPLIED, IDLE]


HELP = clause("help", to_dam="Lower", below_level_m=165, bcm_a_year=12)
PASSING_ON = [clause("demand", "Middle"), clause("pass-on", "Middle", from_dam="Upper"), clause("demand", "Lower")]


def test_help_is_added_while_the_dam_below_is_low_and_is_passed_on():
    series = run(*steady(5), HELP, *PASSING_ON, lower_bcm=101)  # at 165.25 m, and then 0.67 m lower
    assert series["Upper_release_m3s"][:2] == pytest.approx([5 * BCM_A_YEAR, 17 * BCM_A_YEAR])
    assert series["Middle_release_m3s"][:2] == pytest.approx([100, 100 + 12 * BCM_A_YEAR])
    assert series["Lower_inflow_m3s"][:2] == pytest.approx([0, 12 * BCM_A_YEAR])
    assert list(series["clause_3_state"][:2]) == list(series["clause_5_state"][:2]) == [IDLE, APPLIED]


def test_help_that_a_floor_holds_back_is_not_passed_on():
    series = run(SHUT, HELP, *PASSING_ON, clause("floor", level_m=639.75), lower_bcm=50)
    assert series["Middle_release_m3s"][:2] == pytest.approx([100 + 0.5e9 / (31 * DAY), 100])
    assert list(series["clause_2_state"][:2]) == [UNMET, UNMET]


def test_no_help_is_passed_on_from_a_dam_that_has_left_the_agreement():
    agreed, alone, scenario = front_of(SHUT, HELP, *PASSING_ON), front_of(SHUT), scenario_of(lower_bcm=5)

    def shortage_bcm(front, override=None):
        simulator = simulator_for(front, scenario, ["egypt_deficit_bcm"], override)
        return simulator.run(front.parameters, scenario.futures).values.item()

    left = shortage_bcm(agreed, Override(alone.form, alone.parameters[0], ("Upper",)))
    assert left == pytest.approx(shortage_bcm(front_of(SHUT, *PASSING_ON)))
    assert left > shortage_bcm(agreed) + 10


def test_refilling_lasts_from_falling_below_one_level_until_back_at_another():
    refill = clause("refill", fallen_level_m=601, restored_level_m=610, keep_percent=25)
    series = run(SHUT, refill, years_bcm=(40, 40, 40), upper_bcm=20)
    # From 600 m it keeps all of a first July, and then 10 BCM a year. It passes 610 m in the second March.
    assert yearly_release_bcm(series) == pytest.approx([30 * 335 / 365, 30 * 273 / 365, 0])
    assert list(series["clause_2_state"][[7, 26, 27]]) == [APPLIED, APPLIED, IDLE]
    assert not run(SHUT, refill, years_bcm=(40,), upper_bcm=23)["Upper_release_m3s"].any()


def test_room_for_floods_allows_for_the_highest_inflow_so_far():
    flows_m3s = np.zeros(36)
    flows_m3s[[4, 16, 28]] = np.array([6, 2, 4]) * 1e9 / (31 * DAY)  # each May
    series = run(SHUT, clause("flood-level", level_m=635, from_month=4, by_month=5), flows_m3s=flows_m3s)
    # Over April and May: the 10 BCM above 635 m; then the 6 left over and 6 more; then 4 of the next 6 fit.
    for april, volume_bcm in ((3, 10), (15, 12), (27, 2)):
        expected_m3s = volume_bcm * 1e9 / (61 * DAY)
        assert series["Upper_release_m3s"][april - 1 : april + 3] == pytest.approx([0, expected_m3s, expected_m3s, 0])
    assert series["Upper_level_m"][4::12] == pytest.approx([638, 633, 634])
    assert list(series["clause_2_state"][4::12]) == [UNMET, APPLIED, APPLIED]


def test_a_limit_on_change_holds_both_ways_and_yields_to_a_floor():
    wanted = [SHUT, clause("monthly-release", m3s=[100, 1000, 1000, 1000] + [0] * 8), clause("ramp", m3s=400)]
    series = run(*wanted)
    assert series["Upper_release_m3s"][:7] == pytest.approx([100, 500, 900, 1000, 600, 200, 0])
    assert list(series["clause_3_state"][:7]) == [IDLE, APPLIED, APPLIED, IDLE, APPLIED, APPLIED, IDLE]
    three_months_m = (100 * 31 + 500 * 28 + 900 * 31) * DAY / 2e9
    series = run(clause("floor", level_m=640 - three_months_m), *wanted)
    assert series["Upper_release_m3s"][:4] == pytest.approx([100, 500, 900, 0], abs=1e-6)
    assert series["clause_4_state"][3] == UNMET


def test_no_clause_draws_below_the_floor_but_the_basins_limits_do():
    clauses = clause("power", mw=3000), clause("floor", level_m=635)
    series = run(*clauses)
    assert series["Upper_level_m"][1:] == pytest.approx(635)
    assert list(series["clause_2_state"][:3]) == [IDLE, APPLIED, APPLIED]
    assert run(*clauses, least_release_m3s=300)["Upper_release_m3s"][2:] == pytest.approx(300)


def test_the_text_numbers_the_clauses_and_says_how_they_combine():
    rule = front_of(clause("floor", level_m=603), clause("power", mw=1300), TABLE, duty(), HELP).rule()
    text = rule_text(rule, river())
    for words in (
        "2. Power target. Upper releases enough to yield 1,300 MW",
        "If on 1 March Upper's inflow of the last 12 months is 36 BCM or less",
        "Upper's usual release is the largest that clause 2 or 3 asks for.",
        "Of clauses 4 and 5, only the one that adds most counts.",
        "Last of all, Upper's release is limited by clause 1.",
        "A year runs from July to June.",
    ):
        assert words in text
    assert ["36", "38", "54"] in [line.split() for line in text.splitlines()]
