import re

import pytest
from rivers import MEROWE, with_merowe

from nile.basin.doubts import doubts
from nile.basin.files import basin_file_name, load_basin, parse_basin, shipped_basins
from nile.basin.scenario import Scenario
from nile.errors import InputError
from nile.fronts.evaluation import replay_policy
from nile.fronts.files import load_front
from nile.units import yearly_bcm

TEXT = shipped_basins()["eastern-nile"].read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "blue_nile_bcm"), [("eastern-nile", 50.3), ("sari-2022", 50.3), ("kontak-2024", 18.5)]
)
def test_shipped_basins_have_their_stated_volumes(name, blue_nile_bcm):
    basin = load_basin(name)
    assert yearly_bcm(basin.inflows[0].mean_m3s) == pytest.approx(blue_nile_bcm, abs=0.05)
    assert sum(sum(district.demand_mcm) for district in basin.districts) == pytest.approx(55_500 + 12_370, abs=5)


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
        ("format_version = 2", "", "not a basin file"),
        (", tailwater_m = 507", "", "GERD > plant > tailwater_m: Field required"),
        ("capacity_mw = 5150, ", "", "GERD > plant > capacity_mw: Field required"),
        ("turbine_flow_m3s = 4320, ", "", "GERD > plant > turbine_flow_m3s: Field required"),
        ("limits.level_m = [0, 590, 591, 630, 640]", "limits.level_m = [0]", "level_m: needs at least 2, and has 1"),
        ('"Rahad"', '"Rahad?"', "a name is 1 to 40 letters"),
        ("= 2027", "= ", "not valid TOML.*line"),
        ("= 240", "= 2400000", "horizon_months: .*12000"),
    ],
)
def test_a_mistake_is_named_with_its_place(old, new, message):
    with pytest.raises(InputError, match=f"^mine.toml: .*{message}"):
        parse_basin(TEXT.replace(old, new, 1).encode(), "mine.toml")


def test_a_default_rule_asks_only_for_what_it_states(basin):
    fixed = with_merowe(basin).with_part("Merowe", default_rule={"fixed_m3s": 1500})
    release_m3s = replay_policy(load_front("mones"), 0, Scenario.of(fixed, count=1)).series["Merowe_release_m3s"]
    assert release_m3s[0, 0] == pytest.approx(1500)


def test_a_basin_may_have_any_title_and_a_reach_no_first_arrival():
    text = re.sub(r"(?m)^initial_arrival_m3s.*", "", TEXT).replace('"eastern-nile"', '"Eastern Nile (dry)"')
    basin = parse_basin(text.encode(), "mine.toml")
    assert basin_file_name(basin) == "Eastern-Nile-dry.toml"
    assert replay_policy(load_front("mones"), 0, Scenario.of(basin, count=1)).series["HAD_inflow_m3s"][0, 0] > 1000


def test_a_file_from_windows_is_the_same_basin(basin):
    assert parse_basin(TEXT.replace("\n", "\r\n").encode("utf-8-sig"), "mine.toml") == basin


def test_an_unknown_name_lists_the_shipped_basins():
    with pytest.raises(InputError, match="eastern-nile, kontak-2024, sari-2022"):
        load_basin("nil")


def test_likely_slips_are_pointed_out(basin):
    assert not any(doubts(each) for each in (*map(load_basin, shipped_basins()), with_merowe(basin)))
    (in_bcm,) = doubts(with_merowe(basin).with_part("Merowe", storage_mcm=[0, 10], initial_storage_mcm=5))
    assert "Merowe holds 10 MCM" in in_bcm
    (appended,) = doubts(basin.changed(river=[*basin.river, MEROWE]))
    assert "Merowe lies below the last district" in appended
