import json

import pandas as pd
import pytest
from commands import nile

from nile.fronts.files import load_front


def test_train_evaluate_replay_and_compare_agree(basin, tmp_path):
    front = tmp_path / "mine.json"
    nile("train", "--algorithm", "emodps", "--evaluations", 300, "--seed", 3, "--out", front)
    assert str(tmp_path) not in front.read_text()
    values = nile("evaluate", front).table()
    assert list(values) == ["policy", *basin.objective_names]
    assert list(values["policy"]) == load_front(front).policies
    nile("replay", front, "mine-1", "--all-futures", "--out", tmp_path / "replay.csv")
    months = pd.read_csv(tmp_path / "replay.csv")
    assert months["GERD_energy_mwh"].sum() / 100 / 20e6 == pytest.approx(values["ethiopia_energy_twh"][1])
    pd.testing.assert_frame_equal(nile("replay", front, 1).table(), months[:240], check_dtype=False)
    mine, shipped = json.loads(nile("compare", front, "emodps", "--json").out)
    assert (mine["front"], shipped["front"]) == (str(front), "emodps")
    assert mine["hypervolume"] < shipped["hypervolume"]
    assert mine["igd_plus"] > shipped["igd_plus"]


def test_every_command_works_on_the_practice_river(tmp_path):
    river = ("--basin", "practice-river")
    fronts = [tmp_path / f"{algorithm}.json" for algorithm in ("compass", "mones", "emodps")]
    for front in fronts:
        nile("train", *river, "--algorithm", front.stem, "--evaluations", 200, "--size", 5, "--out", front)
    values = nile("evaluate", fronts[0], *river, "--all").table()
    objectives = ["highmark_energy_twh", "eastfell_energy_twh", "midvale_deficit_bcm", "southport_deficit_bcm"]
    assert list(values)[1:5] == objectives
    months = nile("replay", fronts[0], 0, *river, "--all-futures").table()
    assert months["Reed_energy_mwh"].sum() / 100 / 20e6 == pytest.approx(values["eastfell_energy_twh"][0])
    assert (months["Twin Fords_flow_m3s"] > 800).mean() == pytest.approx(values["twin_fords_flood_fraction"][0])
    compared = nile("compare", *fronts, *river, "--json")
    assert f"Compared on {', '.join(objectives)}." in compared.err
    assert max(row["hypervolume"] for row in json.loads(compared.out)) > 0
    limit = ("--policy", 0, "--at-least", f"highmark_energy_twh={values['highmark_energy_twh'][0]}")
    stresses = nile("stress", fronts[0], *river, *limit).table().set_index("stress")
    assert stresses.at["none", "highmark_energy_twh"] == pytest.approx(values["highmark_energy_twh"][0])
    assert stresses.at["three-dry-years", "highmark_limits_hold"] < stresses.at["none", "highmark_limits_hold"]
    sampled = nile("stress", fronts[0], *river, *limit, "--sample", 200)
    assert "Snow River flow is below" in sampled.err
    assert sampled.table()["long_reach_loss_percent"].between(3, 8).all()
    without = nile("evaluate", fronts[0], *river, "--without", "reed dam")
    assert "On practice-river without Reed Dam" in without.err
    assert not without.table()["eastfell_energy_twh"].any()


def test_a_front_without_out_is_found_by_its_name():
    nile("train", "--algorithm", "mones", "--seconds", 0.2, "--basin", "sari-2022")
    assert "monthly mean" in nile("evaluate", "mones1", "--basin", "sari-2022").err


def test_values_alone_are_compared_only_as_recorded(tmp_path):
    nile("evaluate", "mones", "--out", values := tmp_path / "values.csv")
    assert "--as-recorded" in nile("compare", values, "emodps", ok=False).err
    recorded = json.loads(nile("compare", values, "emodps", "--as-recorded", "--json").out)
    simulated = json.loads(nile("compare", "mones", "emodps", "--json").out)
    assert recorded[0]["hypervolume"] == pytest.approx(simulated[0]["hypervolume"])
    assert (recorded[0]["verified"], simulated[0]["verified"]) == (False, True)


@pytest.mark.parametrize(
    ("name", "content", "option"),
    [
        ("b.toml", "river = [", "--basin"),
        ("i.csv", "year,month,Amazon\n2000,1,5\n", "--inflows"),
        ("f.json", "{", None),
    ],
)
def test_a_malformed_file_gets_one_message_and_nothing_is_overwritten(tmp_path, name, content, option):
    (bad := tmp_path / name).write_text(content)
    (out := tmp_path / "out.csv").write_text("precious")
    result = nile("evaluate", *(["mones", option, bad] if option else [bad]), "--out", out, ok=False)
    assert result.err.startswith(f"Error: {bad}")
    assert result.err.count("\n") == 1
    assert out.read_text() == "precious"


def test_neither_an_input_nor_a_front_is_written_over(tmp_path):
    nile("train", "--evaluations", 100, "--out", front := tmp_path / "front.json")
    before = front.read_bytes()
    assert "--overwrite" in nile("train", "--evaluations", 100, "--out", front, ok=False).err
    assert "also an input" in nile("evaluate", front, "--out", front, ok=False).err
    assert front.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train --algorithm magic", "no algorithm magic"),
        ("train --evaluations 0", "evaluations"),
        ("train --evaluations 5 --seconds 5", "not both"),
        ("train --objective fish --objective egypt_deficit_bcm", "no indicator fish"),
        ("train --resume ghost", "no unfinished training"),
        ("replay mones 9999", "no policy 9999"),
        ("evaluate mones --without Atlantis", "no part Atlantis to leave out; it has BlueNile,"),
        ("evaluate mones --basin practice-river", "mones: this needs the dam GERD, but practice-river has Crown"),
        ("evaluate ghost", "known fronts are"),
        ("evaluate mones --basin sari-2022 --jobs 0", "jobs must be"),
    ],
)
def test_bad_arguments_are_explained(arguments, message):
    assert message in nile(*arguments.split(), ok=False).err
