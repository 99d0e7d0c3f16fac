"""Ordinary edits to the text of the default basin, with policies that were made before them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import nile
from rivers import OLD_DEFAULT, few_of

from nile.basin.assumptions import assume, assumptions
from nile.basin.files import parse_basin, shipped_basins
from nile.basin.scenario import Scenario
from nile.errors import InputError
from nile.fronts.evaluation import evaluate, notes_on, replay_policy
from nile.fronts.files import load_front, shipped_fronts
from nile.policies.wirings import network_form

ROOT = Path(__file__).parent.parent
TEXT = shipped_basins()["eastern-nile"].read_text(encoding="utf-8")
every_front = pytest.mark.parametrize("front", ["no-agreement", *shipped_fronts()])

MEROWE_OF_0_2_0 = """[[river]]
kind = "dam"
name = "Merowe"
country = "Sudan"
initial_storage_mcm = 10000
largest_request_m3s = 10000
level_m = [250, 285, 300]
storage_mcm = [0, 4200, 12500]
area_km2 = [0, 350, 800]
evaporation_cm = [16, 18, 22, 26, 30, 30, 28, 27, 26, 24, 18, 16]
limits = { level_m = [250, 284, 285], min_m3s = [0, 0, 0], max_m3s = [0, 0, 10000] }
plant = { capacity_mw = 1250, turbine_flow_m3s = 3000, efficiency = 0.9, tailwater_m = 248 }
"""


def block(name, text=TEXT):
    return next(each for each in re.split(r"(?=\[\[river\]\])", text)[1:] if f'\nname = "{name}"' in each)


def before(name, added, text=TEXT):
    return text.replace(block(name, text), added + block(name, text))


def district(name, country, demand_mcm):
    return f'[[river]]\nkind = "district"\nname = "{name}"\ncountry = "{country}"\ndemand_mcm = {list(demand_mcm)}\n'


def scenario_of(text):
    return Scenario.of(parse_basin(text.encode(), "mine.toml"), count=5)


def values(front, text):
    return evaluate(few_of(front), scenario_of(text)).table()


def assert_same(edited, usual):
    shared = usual.columns.intersection(edited.columns)
    assert len(shared) > 50
    pd.testing.assert_frame_equal(edited[shared], usual[shared], rtol=1e-6, atol=1e-6)


@every_front
def test_splitting_egypts_demand_changes_nothing(basin, front):
    demand_mcm = np.array(basin.districts[-1].demand_mcm)
    halves = district("Delta", "Egypt", (0.8 * demand_mcm).tolist())
    halves += district("Valley", "Egypt", (0.2 * demand_mcm).tolist())
    assert_same(values(front, TEXT.replace(block("Egypt"), halves)), values(front, TEXT))


@every_front
def test_removing_a_district_is_like_giving_it_no_demand(front):
    idle = TEXT.replace(block("DSSennar"), district("DSSennar", "Sudan", [0] * 12))
    assert_same(values(front, TEXT.replace(block("DSSennar"), "")), values(front, idle))


def test_a_small_district_below_a_dam_does_not_decide_its_release(basin, tmp_path):
    text = before("GERDToRoseires", district("Below GERD", "Ethiopia", [10] * 12))
    (path := tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    assert network_form(scenario_of(text).basin) == network_form(basin)
    nile("train", "--basin", path, "--evaluations", 1500, "--out", front := tmp_path / "front.json")
    alone_twh = nile("evaluate", "no-agreement").table()["ethiopia_energy_twh"][0]
    assert load_front(front).values["ethiopia_energy_twh"].max() > 0.99 * alone_twh


@every_front
def test_renaming_a_dam_changes_nothing_and_is_pointed_out(front):
    text = TEXT.replace('name = "HAD"', 'name = "Aswan"')
    assert_same(values(front, text), values(front, TEXT))
    assert notes_on(few_of(front), scenario_of(text)) == [f"{front}: Aswan is taken to be the dam that was called HAD."]


def test_every_command_runs_with_a_renamed_dam(tmp_path):
    (path := tmp_path / "mine.toml").write_text(TEXT.replace('name = "HAD"', 'name = "Aswan"'), encoding="utf-8")
    for command in (
        "evaluate no-agreement",
        "replay mones 0",
        "compare no-agreement release-37bcm",
        "stress no-agreement --futures 3",
    ):
        assert "Aswan is taken to be" in nile(*command.split(), "--basin", path).err
    nile("train", "--basin", path, "--evaluations", 130, "--out", front := tmp_path / "front.json")
    assert "HAD is taken to be the dam that was called Aswan" in nile("evaluate", front).err


def test_a_dam_is_not_guessed_where_two_could_be_meant():
    text = before("MainNile", MEROWE_OF_0_2_0.replace("Merowe", "Dal")).replace('name = "HAD"', 'name = "Aswan"')
    with pytest.raises(InputError, match=r"mones: this needs the dam HAD, but eastern-nile has GERD, .*Dal, Aswan"):
        values("mones", text)


@every_front
def test_deleting_gerd_is_like_leaving_it_out(front):
    deleted, left_out = TEXT.replace(block("GERD"), ""), TEXT.replace('name = "GERD"', 'name = "GERD"\nleft_out = true')
    assert_same(values(front, deleted), values(front, left_out))
    assert "has no dam GERD" in notes_on(few_of(front), scenario_of(deleted))[0]


def test_the_messages_lead_through_deleting_a_dam_that_an_objective_needs():
    text = TEXT.replace(block("HAD"), "")
    for message, old, new in (
        ("objectives: no indicator had_low_fraction", '"had_low_fraction", ', ""),
        ("parties > Egypt > interests: no indicator had_low_fraction", ", had_low_fraction = 0.005", ""),
        ("scale: best and worst need one value for each", re.search(r"\[scale\]\n.*\n.*\n", TEXT)[0], ""),
    ):
        with pytest.raises(InputError, match=message):
            scenario_of(text)
        text = text.replace(old, new)
    assert (values("no-agreement", text)["egypt_deficit_bcm"] > values("no-agreement", TEXT)["egypt_deficit_bcm"]).all()


def test_a_fourth_country_gets_its_own_indicator_and_water():
    text = TEXT.replace(block("WhiteNile"), block("WhiteNile") + district("Jonglei", "South Sudan", [100] * 12))
    scenario = scenario_of(text.replace('name = "Khartoum"', 'flows_into = "Taminiat"\nname = "Khartoum"'))
    assert scenario.basin.countries == ["Ethiopia", "Sudan", "South Sudan", "Egypt"]
    assert scenario.basin.interests_of("South Sudan") == ["south_sudan_deficit_bcm"]
    assert evaluate(few_of("mones"), scenario).values["south_sudan_deficit_bcm"] == pytest.approx(0)
    assert replay_policy(few_of("mones"), 0, scenario).water_balance()["Used in South Sudan"][0] == pytest.approx(1.2)


def test_a_dam_on_a_tributary_breaks_no_front_and_can_be_trained(tmp_path):
    tekeze = MEROWE_OF_0_2_0.replace("Merowe", "Tekeze").replace("Sudan", "Ethiopia")
    text = before("Merowe", tekeze).replace('name = "Taminiat"', 'name = "Taminiat"\nflows_into = "Merowe"')
    for front in ("no-agreement", *shipped_fronts()):
        series = replay_policy(few_of(front), 0, scenario_of(text)).series
        np.testing.assert_array_equal(series["Tekeze_inflow_m3s"], series["Atbara_inflow_m3s"])
        assert series["Tekeze_energy_mwh"].sum() > 0
    (path := tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    nile("train", "--basin", path, "--evaluations", 130, "--out", front := tmp_path / "front.json")
    assert load_front(front).form.dams == ["GERD", "Roseires", "Sennar", "Tekeze", "HAD"]
    assert "has no dam Tekeze" in nile("evaluate", front).err


def test_a_dam_that_no_policy_operates_holds_its_level_unless_the_file_has_format_1():
    def merowe(text):
        series = replay_policy(few_of("no-agreement"), 0, scenario_of(text)).series
        return series["Merowe_storage_m3"], series["Merowe_release_m3s"], series["Merowe_inflow_m3s"]

    storage_m3, *_ = merowe(TEXT.replace(block("Merowe"), MEROWE_OF_0_2_0))
    assert storage_m3.min() == pytest.approx(1e10)
    assert np.quantile(storage_m3, 0.95) == pytest.approx(1e10)  # a flood can pass what its gates release
    storage_m3, release_m3s, inflow_m3s = merowe(before("MainNile", MEROWE_OF_0_2_0, OLD_DEFAULT.read_text("utf-8")))
    np.testing.assert_allclose(release_m3s[:, :24], inflow_m3s[:, :24])
    assert storage_m3[:, -1].max() < 4.3e9


def test_an_inflow_that_is_turned_down_keeps_its_assumptions(basin):
    for volume_bcm in (8, 0.5):
        lowered = assumptions(assume(basin, {"atbara_mean_bcm": volume_bcm}))
        assert list(lowered) == list(assumptions(basin))
        assert lowered["atbara_mean_bcm"].value == pytest.approx(volume_bcm)


def test_the_code_names_no_country_and_no_dam():
    """The thesis's reproduction, the importer of published fronts and the readers of old formats must."""
    exempt = ("reports/thesis.py", "fronts/workbench.py", "format_[0-9].py", "workshop/migration.py")
    names = "egypt|sudan|ethiopia|gerd|aswan|nasser|roseires|sennar|merowe|toshka|khartoum"
    names += "|highmark|eastfell|midvale|southport"
    found = [
        f"{path.relative_to(ROOT)}: {line.strip()}"
        for folder in ("nile", "app")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".js", ".css", ".html", ".toml") and not any(map(path.match, exempt))
        for line in path.read_text(encoding="utf-8").splitlines()
        if re.search(rf"(?i:{names})|\bHAD\b|\bhad_", line)
    ]
    assert found == []
