import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from commands import nile
from flow_files import read
from rivers import constant_policy, random_policies, small_basin, spring

from nile.basin.assumptions import assume, assumptions
from nile.basin.demands import growth_in_words
from nile.basin.files import basin_bytes, load_basin, parse_basin
from nile.basin.futures import Futures, generate
from nile.basin.inflows import template_csv
from nile.basin.scenario import Scenario, StoredScenario, load_scenario
from nile.basin.stresses import described, stress_named, stresses_of
from nile.basin.uncertainty import futures_under, sample, uncertainties
from nile.decisions.discovery import discover
from nile.decisions.robustness import robustness
from nile.decisions.stress import Study, stressed
from nile.errors import InputError
from nile.fronts.evaluation import evaluate, replay_policy
from nile.fronts.files import load_front
from nile.objective import Objective
from nile.policies.wirings import published_rbf_form
from nile.simulation.rollout import Outcomes, Simulator
from nile.units import yearly_bcm


def volumes_bcm(futures):
    """By future, year and inflow."""
    return yearly_bcm(futures.flows_m3s.reshape(len(futures), -1, 12, 8).swapaxes(2, 3))


@pytest.mark.parametrize("name", ["eastern-nile", "practice-river"])
def test_every_assumption_reads_back_changes_nothing_else_and_matters(name):
    basin = load_basin(name)
    before = {name: each.value for name, each in assumptions(basin).items()}
    assert assume(basin, before) == basin
    form = published_rbf_form(basin)
    extremes = [
        constant_policy(basin, [share * dam.largest_request_m3s for dam in basin.operated_dams])[1] for share in (0, 1)
    ]
    parameters = [*random_policies(form, 3), *extremes]

    def values(changed):
        return Simulator(changed, form, list(basin.indicators)).run(parameters, generate(changed, 3)).values

    usual = values(basin)
    for name, each in assumptions(basin).items():
        wanted = each.value + (each.step if each.value + each.step <= each.highest else -each.step)
        changed = assume(basin, {name: wanted})
        after = {other: now.value for other, now in assumptions(changed).items()}
        assert after == pytest.approx(before | {name: wanted}), name
        assert parse_basin(basin_bytes(changed), "saved.toml") == changed
        assert not np.array_equal(values(changed), usual), name


def test_a_basin_file_that_scales_its_flows_has_a_field_that_shows_it(basin):
    usual, drier = (assumptions(each) for each in (basin, basin.changed(flow_factor=0.85)))
    assert [each.value for name, each in drier.items() if each.value != usual[name].value] == [85]


def test_assumed_flows_and_withdrawals_are_what_is_simulated(basin):
    wanted = {"bluenile_mean_bcm": 40, "bluenile_variability_percent": 30, "persistence": 0.6}
    years = volumes_bcm(generate(assume(basin, wanted), 1000))[..., 0]
    memory = np.corrcoef(years[:, 1:].ravel(), years[:, :-1].ravel())[0, 1]
    assert (years.mean(), 100 * years.std() / years.mean(), memory) == pytest.approx((40, 30, 0.6), rel=0.03)


@pytest.mark.parametrize("shared", ["demand_growth_percent", "Demand-growth-percent"])
def test_the_shared_growth_is_the_same_however_it_is_spelt(basin, shared):
    assumed = assumptions(assume(basin, {"egypt_growth_percent": 1, shared: 3}))
    assert [assumed[f"{party}_growth_percent"].value for party in ("egypt", "sudan")] == pytest.approx([1, 3])
    own = basin.changed(stresses=[{"name": "own", "title": "Own", "description": "", "assume": {shared: 3}}])
    assert stressed(Scenario.of(own, count=1), "own").growth_is_fixed


def test_further_withdrawals_come_on_top_of_a_countrys_own_and_of_its_ceiling(basin):
    def used_bcm(basin):
        return replay_policy(load_front("mones"), 0, Scenario.of(basin, count=5)).water_balance()["Used in Ethiopia"]

    further = assume(basin, {"upstream_withdrawal_bcm": 1})
    assert (used_bcm(further) - used_bcm(basin)).mean() == pytest.approx(1, abs=0.03)
    assert growth_in_words(further).startswith("Ethiopia asks for 2 BCM, growing 5% a year up to 3.5. ")


@pytest.mark.parametrize(
    ("name", "years"), [("drought-now", range(7)), ("drought-later", range(10, 17)), ("3:2:0.75", [3, 4])]
)
def test_a_drought_has_its_depth_in_every_future_and_leaves_other_years_alone(basin, name, years):
    scenario = Scenario.of(basin, count=5)
    usual, dry = volumes_bcm(scenario.futures), volumes_bcm(stressed(scenario, name).futures)
    means = yearly_bcm([inflow.mean_m3s for inflow in basin.inflows])
    np.testing.assert_allclose(dry[:, years].mean(axis=1), np.minimum(0.75 * means, usual[:, years].mean(axis=1)))
    np.testing.assert_array_equal(np.delete(dry, years, axis=1), np.delete(usual, years, axis=1))


@pytest.mark.parametrize("name", ["drought-now", "0:7:0.98", "2:1:0.9"])
@pytest.mark.parametrize("spells", [[], [{"years": 7, "flow_factor": 0.5}]])
def test_a_drought_makes_no_future_wetter(basin, name, spells):
    scenario = Scenario.of(basin.changed(spells=spells), count=30)
    assert (stressed(scenario, name).futures.flows_m3s <= scenario.futures.flows_m3s).all()


@pytest.mark.parametrize(
    ("spell", "expected"),
    [
        ({"flow_factor": [0.9, 0.3], "exact": True}, [[40, 72, 24, 40], [120, 72, 24, 120]]),
        # The dry future has 80 over the two years, less than the spell's 96. It keeps that total, in the spell's shape.
        ({"flow_factor": [0.9, 0.3]}, [[40, 60, 20, 40], [120, 72, 24, 120]]),
        ({"flow_factor": [1.5, 1]}, [[40, 120, 80, 40], [120, 144, 96, 120]]),
    ],
)
def test_a_spell_may_give_each_year_its_own_share(spell, expected):
    basin = small_basin(spring(80), spells=[{"start_year": 1, "years": 2} | spell])
    record = Futures.recorded(np.repeat([40.0, 120], 48).reshape(2, 48, 1), 2000, "two futures")
    np.testing.assert_allclose(Scenario.of(basin, record).futures.flows_m3s[..., 0], np.repeat(expected, 12, axis=1))


def test_the_drought_of_1978_has_its_stated_years(basin):
    years = volumes_bcm(stressed(Scenario.of(basin, count=20), "drought-1978").futures).sum(axis=2)[:, :10]
    mean_bcm = yearly_bcm([inflow.mean_m3s for inflow in basin.inflows]).sum()
    stated = [1.01, 0.85, 0.94, 0.97, 0.78, 0.81, 0.65, 0.93, 0.81, 0.70]
    assert np.median(years, axis=0) / mean_bcm == pytest.approx(stated)


def test_a_flood_makes_no_future_drier(basin):
    scenario = Scenario.of(basin, count=30)
    assert (stressed(scenario, "0:2:1.02").futures.flows_m3s >= scenario.futures.flows_m3s).all()


def test_a_stress_says_how_much_of_it_fits(basin):
    result = nile("stress", "mones", "--policy", 0, "--stress", "drought-later", "--assume", "horizon_years=11")
    assert "only 1 year of it fits" in result.err
    assert "fit" not in described(stress_named(basin, "drought-later"), 240)


def test_stresses_and_assumed_growth_count_among_sampled_futures():
    def shortage(*options):
        return nile("stress", "no-agreement", "--sample", 60, *options).table()["egypt_deficit_bcm"].mean()

    assert shortage("--stress", "no-growth") < shortage() < shortage("--stress", "drought-now")
    assert shortage() < shortage("--stress", "fast-growth")
    assert shortage() < shortage("--assume", "demand_growth_percent=3")


@pytest.mark.parametrize("assumption", ["bluenile_mean_bcm=35", "horizon_years=10", "persistence=0.5"])
def test_an_assumption_that_a_record_overrules_is_refused(basin, tmp_path, assumption):
    (record := tmp_path / "record.csv").write_text(template_csv(basin))
    result = nile("stress", "mones", "--inflows", record, "--assume", assumption, ok=False)
    assert f"{assumption.partition('=')[0]} would have no effect" in result.err


def test_sudan_draws_its_stated_volume_in_every_year():
    result = replay_policy(load_front("mones"), 0, stressed(load_scenario(count=1), "sudan-18.5"))
    names = [district.name for district in result.scenario.basin.districts if district.country == "Sudan"]
    assert yearly_bcm(result.total(names, "demand_m3s").reshape(20, 12)) == pytest.approx(18.5)


def test_a_record_takes_stresses_and_the_assumed_means_of_what_it_lacks(basin):
    table = pd.read_csv(io.StringIO(template_csv(basin)))
    record = read(basin, table[["year", "month", "BlueNile"]], "mine.csv")
    scenario = Scenario.of(assume(basin, {"bluenile_mean_bcm": 10, "whitenile_mean_bcm": 20}), record)
    assert volumes_bcm(stressed(scenario, "drier-climate").futures)[0, 0, [0, 6]] == pytest.approx(
        [0.85 * 50.34, 17], abs=0.01
    )
    assert (
        StoredScenario.from_json(StoredScenario.of(scenario).model_dump_json().encode(), "").scenario().fingerprint
        == scenario.fingerprint
    )
    with pytest.raises(InputError, match="beyond the horizon"):
        stressed(scenario, "20:1:0.5")


def test_robustness_and_regret_worked_out_by_hand():
    objectives = [
        Objective(name="short", title="", country="Egypt"),
        Objective(name="power", title="", country="Ethiopia", lower_is_better=False),
    ]
    outcomes = Outcomes(np.array([[[0, 10], [4, 10]], [[1, 20], [1, 15]]], float), ("short", "power"))
    table, _ = robustness(outcomes, objectives, {"short": (0.5, 1), "power": (20, None)})
    assert table.to_dict("list") == {
        "egypt_limits_hold": [0.5, 1],
        "ethiopia_limits_hold": [0, 0.5],
        "all_limits_hold": [0, 0.5],
        "regret": [1, 0.25],
    }


def test_a_planted_failing_region_is_recovered():
    chosen = uncertainties(load_scenario(), {"demand_growth_percent": (1, 3)})
    conditions = sample(chosen, 3000)
    planted = (conditions["demand_growth_percent"] > 2.2) & (conditions["atbara_flow_factor"] < 0.95)
    noise = np.random.default_rng(0).random(3000)
    found = discover(conditions, planted.to_numpy() ^ (noise < 0.03), chosen)
    assert found.box == {
        "demand_growth_percent": pytest.approx((2.2, np.inf), abs=0.03),
        "atbara_flow_factor": pytest.approx((-np.inf, 0.95), abs=0.01),
    }
    assert "demand growth is above 2.2" in found.sentence
    assert "Atbara flow is below 0.95" in found.sentence
    assert "no condition stands out" in discover(conditions, noise < 0.3, chosen).sentence
    assert "every sampled future" in discover(conditions, noise < 0, chosen).sentence


def test_sampled_factors_reach_the_simulation():
    scenario = load_scenario("sari-2022")
    conditions = pd.DataFrame({"demand_growth_percent": [1.0, 3.0], "bluenile_flow_factor": [1.0, 0.8]})
    study = Study(load_front("emodps"), ["emodps-7"])
    sampled = study.outcomes(Scenario(scenario.basin, futures_under(scenario, conditions))).values[0, 1]
    volume_bcm = 0.8 * assumptions(scenario.basin)["bluenile_mean_bcm"].value
    assumed = assume(scenario.basin, {"demand_growth_percent": 3, "bluenile_mean_bcm": volume_bcm})
    assert sampled == pytest.approx(study.outcomes(Scenario.of(assumed)).values[0, 0])


def test_sampled_losses_and_further_growth_reach_the_simulation(basin):
    scenario = Scenario.of(basin, count=1)
    conditions = sample(uncertainties(scenario), 10)
    assert np.histogram(conditions["mainnile_loss_percent"], 10, (10, 15))[0].tolist() == [1] * 10
    series = replay_policy(load_front("no-agreement"), 0, Scenario(basin, futures_under(scenario, conditions))).series
    lost_percent = 100 * series["MainNile_loss_m3s"].sum(axis=1) / series["Merowe_release_m3s"].sum(axis=1)
    np.testing.assert_allclose(lost_percent, conditions["mainnile_loss_percent"])
    for district, own in (("Egypt", 1), ("Gezira", 1.02)):
        demand_m3s = series[f"{district}_demand_m3s"]
        further = 1 + conditions["extra_growth_percent"] / 100
        np.testing.assert_allclose(demand_m3s[:, 12] / demand_m3s[:, 0], own * further)


@pytest.mark.parametrize("name", ["baseline", "persistent"])
def test_the_wheeler_traces_load_and_run(basin, reference, name):
    result = nile(
        "stress", "mones", "--policy", 0, "--inflows", reference / f"wheeler-2018/{name}.csv.gz", "--per-future"
    )
    assert "No column for WhiteNile" in result.err
    table = result.table()
    assert len(table) == 100 * len(stresses_of(basin))
    assert 10 < table["ethiopia_energy_twh"].mean() < 17


def test_the_command_agrees_with_the_library(basin):
    arguments = ("stress", "mones", "--policy", 3, "--policy", "mones-9", "--assume", "evaporation_percent=120")
    usual_twh = load_front("mones").values["ethiopia_energy_twh"][9]
    limit = ("--at-least", f"ethiopia_energy_twh={0.95 * usual_twh}")
    table = nile(*arguments, *limit).table().set_index(["stress", "policy"])
    assert list(table.index.unique("stress")) == list(stresses_of(basin))
    scenario = stressed(Scenario.of(assume(basin, {"evaporation_percent": 120})), "drought-now")
    expected = evaluate(load_front("mones"), scenario).table().loc["mones-9"]
    for name in ("egypt_deficit_bcm", "ethiopia_energy_twh_tail"):
        assert table.at[("drought-now", "mones-9"), name] == pytest.approx(expected[name])
    holding = table["ethiopia_limits_hold"]
    assert holding["drought-now", "mones-9"] < holding["floods", "mones-9"]

    result = nile(*arguments, "--sample", 500, "--between", "flow_factor=0.9:1.4", *limit)
    assert "mones-9, stress none: It fails mostly when" in result.err
    assert result.table()["bluenile_flow_factor"].between(0.9, 1.4).sum() == 1000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--stress locusts", "no stress locusts"),
        ("--stress 1:0:0.5", "years"),
        ("--assume rain=3", "no assumption rain"),
        ("--assume persistence=2", "from 0 to 0.95"),
        ("--at-most egypt_deficit_bcm", "a name and a number"),
        ("--futures 99999999", "futures times months"),
        ("--futures 100000 --policy 0 --assume horizon_years=100", "from 1 to 20,833 futures"),
        ("--at-most egypt_deficit_bcm=1 --at-most egypt_deficit_bcm=2", "egypt_deficit_bcm twice"),
        ("--at-least egypt_deficit_bcm=1", "would have no effect: give it as at most"),
        ("--sample 9 --between flow_factor=2:1", "Blue Nile flow needs a rising range within 0 to 5, not 2 to 1"),
        ("--sample 9 --between rain=1:2", "rain is not uncertain"),
    ],
)
def test_bad_stress_arguments_are_explained(arguments, message):
    assert message in nile("stress", "mones", *arguments.split(), ok=False).err


def peak_in_sets_of_futures(basin, options, ok=True):
    """The most memory that the command holds, as a multiple of its futures' flows."""
    count, command = 3000, ("stress", "mones", "--jobs", 1, "--stress", "none", "--stress", "drought-now")
    nile(*command, "--policy", 0, "--futures", 1)  # so that loading the simulator does not count
    tracemalloc.start()
    try:
        nile(*command, "--futures", count, *options.split(), ok=ok)
        return tracemalloc.get_traced_memory()[1] / (count * generate(basin, 1).flows_m3s.nbytes)
    finally:
        tracemalloc.stop()


def test_a_study_never_holds_two_sets_of_futures(basin):
    """At the limit, one set takes 1.6 GB."""
    assert 1 < peak_in_sets_of_futures(basin, "--policy 0") < 2


@pytest.mark.parametrize("options", ["--policy 0 --assume horizon_years=1000", "--policy 0 --policy 1"])
def test_too_large_a_study_is_refused_before_its_futures_are_made(basin, monkeypatch, options):
    monkeypatch.setattr("nile.decisions.stress.MAX_EPISODES", 5000)
    assert peak_in_sets_of_futures(basin, options, ok=False) < 0.5
