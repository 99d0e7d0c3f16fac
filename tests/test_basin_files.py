import re

import pytest
import tomli_w
from commands import nile
from rivers import constant_policy, farm, small_basin, spring, tank, with_part_before

from nile.basin.demands import demand_bcm
from nile.basin.doubts import doubts
from nile.basin.files import basin_bytes, basin_file_name, load_basin, parse_basin, shipped_basins
from nile.basin.scenario import Scenario
from nile.errors import InputError
from nile.fronts.evaluation import replay_policy
from nile.fronts.files import load_front
from nile.simulation.replay import replay
from nile.units import yearly_bcm

TEXT = shipped_basins()["eastern-nile"].read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "blue_nile_bcm"), [("eastern-nile", 50.3), ("sari-2022", 50.3), ("kontak-2024", 18.5)]
)
def test_shipped_basins_have_their_stated_volumes(name, blue_nile_bcm):
    basin = load_basin(name)
    assert yearly_bcm(basin.inflows[0].mean_m3s) == pytest.approx(blue_nile_bcm, abs=0.05)
    assert [demand_bcm(basin.districts_of(each)) for each in ("Sudan", "Egypt")] == pytest.approx(
        [12.37, 55.5], abs=0.005
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("spills = true", "spils = true", "river > GERD > spils: unknown field"),
        ("[500, 510, 520", "[500, 530, 520", "GERD > level_m: values must increase, but 520 follows 530"),
        ("[3, 11, 29,", "[3, 29,", "GERD: these lists need the same number of values"),
        ("[301.6,", "[-301.6,", "BlueNile > mean_m3s > entry 1: .*greater than or equal to 0"),
        ("[301.6,", "[nan,", "BlueNile > mean_m3s > entry 1"),
        ("[301.6,", "[", "BlueNile > mean_m3s: .*12"),
        ("= 65500", "= 75500", "GERD: initial_storage_mcm is above the capacity"),
        ('"Rahad"', '"Dinder"', "Dinder is used twice"),
        ('kind = "reach"', 'kind = "canal"', "MainNile: .*canal"),
        ("format_version = 2", "format_version = 3", "needs a newer Nile"),
        ("format_version = 2", 'format_version = "two"', "not a basin file"),
        ("format_version = 2", "format_version = 1", "objectives needs format_version = 2"),
        (", tailwater_m = 507", "", "GERD > plant > tailwater_m: Field required"),
        ("capacity_mw = 5150, ", "", "GERD > plant > capacity_mw: Field required"),
        ("turbine_flow_m3s = 4320, ", "", "GERD > plant > turbine_flow_m3s: Field required"),
        ("limits.level_m = [0, 590, 591, 630, 640]", "limits.level_m = [0]", "level_m: needs at least 2, and has 1"),
        ('"Rahad"', '"Rahad=1"', "a name is 1 to 80 characters"),
        ('"Rahad"', '"dinder?"', "river: the names Dinder and dinder. differ only in case or punctuation"),
        ('name = "Sudan"', 'name = "Egypt"', "parties: the name Egypt is used twice"),
        ('country = "Sudan"', 'country = "sudan"', "countries: the names sudan and Sudan differ only in case"),
        ('"sudan-18.5"', '"drought-1978"', "stresses: the name drought-1978 is used twice"),
        ('"gerd_unturbined_bcm"', '"had_low_fraction"', "indicators: the name had_low_fraction is used twice"),
        ('["egypt_deficit_bcm"', '["sudan_deficit_bcm"', "objectives: the name sudan_deficit_bcm is used twice"),
        ('"Rahad"', '"Rahad"\nflows_into = "Sennar"', "river > Rahad > flows_into: there is no later part Sennar"),
        ('"Gezira"', '"Gezira"\ntakes_demand_of = "GERD"', "river > Gezira > takes_demand_of: no district GERD"),
        ("[[parties]]", '[[parties]]\nname = "Kenya"\n[[parties]]', "parties > Kenya: no part has this country"),
        ('country = "Ethiopia"', 'country = "Sudan"', "parties > Ethiopia: its demand cannot grow, since it has no"),
        ('country = "Egypt" }', 'country = "Libya" }', "gerd_lowest_release_bcm > country: there is no party Libya"),
        ('["egypt_deficit_bcm"', '["fish"', "objectives: no indicator fish; there are ethiopia_deficit_bcm"),
        ("{ sudan_deficit_bcm", "{ egypt_deficit_bcm", "Sudan > interests: no indicator egypt_deficit_bcm; it has"),
        ("best = [0, 0, 0, 15]", "best = [0, 0, 0]", "scale: best and worst need one value for each of egypt"),
        ("best = [0, 0, 0, 15]", "best = [0, 0, 0, 1]", "scale: for ethiopia_energy_twh, 1 is not better than"),
        ('indicator = "sudan_energy_twh"', 'indicator = "fish"', "search_limits: no indicator fish; there are"),
        (", value = 1200", "", "search_limits > entry 1: give either value or share_of_no_agreement"),
        ("{ Sudan = 18.5 }", "{ Chad = 18.5 }", "stresses > sudan-18.5 > fixed_demand_bcm: Chad has no district"),
        ("{ years = 10,", "{ years = 9,", "drought-1978 > spell: flow_factor has 10 values for 9 years"),
        ("annual_cv = 0.15", "annual_cv = 0", "WhiteNile: correlation and persistence have no effect unless"),
        ("correlation = 1\n", "correlation = 1\npersistence = 0.5\n", "BlueNile: persistence has no effect"),
        ('"Gezira"', '"Gezira"\ngrows = false\ndemand_growth = 0.1', "Gezira: demand_growth has no effect"),
        ("[0.10, 0.15]", "[0.15, 0.10]", "MainNile: loss_range needs the lowest value, then a higher one"),
        ("rule_curve_m = [299", "rule_curve_m = [301", "Merowe: rule_curve_m must lie within the dam's 244 to 300 m"),
        ("rule_curve_m =", "default_rule.fixed_m3s = 9\nrule_curve_m =", "either rule_curve_m or default_rule"),
        ("least_release_m3s = 300", "default_rule = {}", "GERD > default_rule: give inflow_share, demand_share or"),
        ("= 300", "= 300\nsafe_release_m3s = 200", "GERD: safe_release_m3s is below least_release_m3s"),
        ("[181, 182]", "[186, 187]", "HAD: spillway > level_m must lie within the dam's 110 to 185 m"),
        ("[0, 3854]", "[10, 3854]", "HAD > spillway: flow_m3s must start at 0"),
        ('"unturbined"', '"fish"', "gerd_unturbined_bcm: there is no measure fish; choose from shortage"),
        ('"unturbined"', '"shortage"', "GERD: indicators > gerd_unturbined_bcm: shortage cannot be measured of a dam"),
        ('"unturbined"', '"unturbined", threshold = 1', "unturbined takes no threshold"),
        (", threshold = 625", "", "gerd_below_625_fraction: months_below_level needs a threshold"),
        ('"gerd_unturbined_bcm"', '"gerd_tail"', "a name cannot end in _tail"),
        ("[11.215, 35.093]", "[111.215, 35.093]", "GERD > place > entry 1: .*90"),
        ("= 2027", "= ", "not valid TOML.*line"),
        ("= 240", "= 2400000", "horizon_months: .*12000"),
    ],
)
def test_a_mistake_is_named_with_its_place(old, new, message):
    assert old in TEXT
    with pytest.raises(InputError, match=f"^mine.toml: .*{message}"):
        parse_basin(TEXT.replace(old, new, 1).encode(), "mine.toml")


def test_a_river_needs_water_and_takes_at_most_eight_parties():
    with pytest.raises(InputError, match="the river needs at least one inflow"):
        small_basin(spring(1), tank()).without(["Spring"])
    farms = [farm(1, name=f"Farm {number}", country=f"Land {number}") for number in range(9)]
    assert len(small_basin(spring(1), *farms[:8]).countries) == 8
    with pytest.raises(InputError, match="at most 8 parties, not Land 0, "):
        small_basin(spring(1), *farms)


def test_a_district_whose_demand_another_draws_cannot_be_left_out():
    with pytest.raises(InputError, match="DSSennar > takes_demand_of: no district USSennar"):
        load_basin("sari-2022").without(["USSennar"])


def test_a_file_with_nothing_but_parts_is_a_whole_basin(tmp_path):
    plant = {"capacity_mw": 100, "turbine_flow_m3s": 500, "efficiency": 0.9, "tailwater_m": 0}
    parts = [spring(100), tank(country="North", plant=plant), farm(120, country="Côte Sud")]
    (path := tmp_path / "My river.toml").write_text(tomli_w.dumps({"river": parts}), encoding="utf-8")
    basin = load_basin(path)
    assert (basin.name, basin.countries) == ("My river", ["North", "Côte Sud"])
    assert basin.objective_names == ("north_energy_twh", "côte_sud_deficit_bcm")
    assert [basin.interests_of(each) for each in basin.countries] == [["north_energy_twh"], ["côte_sud_deficit_bcm"]]
    assert "north_firm_power_mw" in basin.indicators
    nile("train", "--basin", path, "--evaluations", 200, "--out", front := tmp_path / "front.json")
    table = nile("stress", front, "--basin", path).table()
    assert set(table["stress"]) >= {"none", "drought-now", "floods", "drier-climate", "fast-growth"}
    # 20 m³/s are missing, and the lake's 5 BCM can make up for part of that over the 20 years.
    assert table.query("stress == 'none'")["côte_sud_deficit_bcm"].min() >= 20 * 0.031536 - 5 / 20 - 1e-9


@pytest.mark.parametrize("name", shipped_basins())
def test_a_basin_survives_its_file(name):
    basin = load_basin(name)
    basin = basin.without([basin.dams[0].name])
    again = parse_basin(basin_bytes(basin), "saved.toml")
    assert (again, again.fingerprint) == (basin, basin.fingerprint)


def test_a_default_rule_asks_only_for_what_it_states():
    basin = small_basin(spring(100), tank(name="Operated"))
    form, parameters = constant_policy(basin, [100])
    basin = basin.changed(river=[*basin.river, tank(default_rule={"fixed_m3s": 30})])
    assert replay(form, parameters, Scenario.of(basin)).series["Tank_release_m3s"][0] == pytest.approx(30)


def test_a_basin_may_have_any_title_and_a_reach_no_first_arrival():
    text = re.sub(r"(?m)^initial_arrival_m3s.*", "", TEXT).replace('"eastern-nile"', '"Eastern Nile (dry)"')
    basin = parse_basin(text.encode(), "mine.toml")
    assert basin_file_name(basin) == "Eastern-Nile-dry.toml"
    assert replay_policy(load_front("mones"), 0, Scenario.of(basin, count=1)).series["HAD_inflow_m3s"][0, 0] > 1000


def test_a_file_from_windows_is_the_same_basin(basin):
    assert parse_basin(TEXT.replace("\n", "\r\n").encode("utf-8-sig"), "mine.toml") == basin


def test_an_unknown_name_lists_the_shipped_basins():
    with pytest.raises(InputError, match="eastern-nile, kontak-2024, practice-river, sari-2022"):
        load_basin("nil")


def test_likely_slips_are_pointed_out(basin):
    extended = with_part_before(basin, "MainNile", tank())
    assert not any(doubts(each) for each in (*map(load_basin, shipped_basins()), extended))
    (in_bcm,) = doubts(extended.with_part("Tank", storage_mcm=[0, 10], initial_storage_mcm=5))
    assert "Tank holds 10 MCM" in in_bcm
    (appended,) = doubts(basin.changed(river=[*basin.river, tank()]))
    assert "Tank lies below the last district" in appended
    (dry,) = doubts(small_basin(spring(9) | {"flows_into": "Farm"}, tank(), farm(1)))
    assert "No water reaches Tank" in dry
