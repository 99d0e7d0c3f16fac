"""Fronts are compared on what they were made for, and never on values that no river gives."""

import json
import re
from pathlib import Path

import pytest
from commands import nile

CASES = Path(__file__).parent / "cases"


def hypervolumes(*arguments):
    return [row["hypervolume"] for row in json.loads(nile("compare", *arguments, "--json").out)]


def test_fronts_are_compared_on_their_own_objectives(tmp_path):
    chosen = ["--objective", "egypt_worst_year_bcm", "--objective", "ethiopia_firm_power_mw"]
    fronts = [tmp_path / f"{seed}.json" for seed in (1, 2)]
    for front in fronts:
        nile("train", "--evaluations", 200, "--seed", front.stem, *chosen, "--out", front)
    assert "Compared on egypt_worst_year_bcm, ethiopia_firm_power_mw." in nile("compare", *fronts).err
    assert hypervolumes(*fronts) == hypervolumes(*fronts, *chosen)
    assert "different objectives" in nile("compare", fronts[0], "mones").err


def test_a_range_too_small_to_notice_sets_no_scale():
    both = hypervolumes(CASES / "front-rounding-a.csv", CASES / "front-rounding-b.csv", "--as-recorded")
    assert both == pytest.approx([0.634, 0.202], abs=0.001)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",15", ",-15", "-15 for ethiopia_energy_twh.*sign"),
        ("\n1,", "\n-1,", "-1 for egypt_deficit_bcm"),
        (",0.05,", ",5,", "policy 1 has 5 for had_low_fraction"),
    ],
)
def test_impossible_recorded_values_are_refused(tmp_path, old, new, message):
    (bad := tmp_path / "bad.csv").write_text((CASES / "front-plain.csv").read_text().replace(old, new))
    assert re.search(message, nile("compare", bad, CASES / "front-plain.csv", "--as-recorded", ok=False).err)


def test_ten_objectives_are_all_compared(basin, tmp_path):
    names = list(dict.fromkeys([*basin.objective_names, *basin.indicators]))[:10]
    aims, front = [f"--objective={name}" for name in names], tmp_path / "ten.json"
    nile("train", "--algorithm", "emodps", "--evaluations", 100, "--size", 5, *aims, "--out", front)
    assert f"Compared on {', '.join(names)}." in nile("compare", front).err


@pytest.mark.parametrize("options", [[], ["--as-recorded"]])
@pytest.mark.parametrize("other", ["sea5-mones", "car-mones", "mones"])
def test_fronts_of_different_problems_are_refused(other, options):
    assert "different problems" in nile("compare", "sea3-mones", other, *options, ok=False).err


def test_a_borg_set_is_mapped_by_its_column_numbers(tmp_path):
    header, *rows = (CASES / "front-plain.csv").read_text().splitlines()
    (same := tmp_path / "same.csv").write_text("\n".join([header, *rows[:2]]))
    names = header.replace("ethiopia", "-ethiopia").split(",")
    mapping = [f"--column={number}={name}" for number, name in enumerate(names, 1)]
    borg, own = hypervolumes(CASES / "front-borg.set", same, "--as-recorded", *mapping)
    assert borg == own > 0
    assert "Map its columns" in nile("compare", CASES / "front-borg.set", same, "--as-recorded", ok=False).err
    assert "objective_4 (min)" in nile("compare", CASES / "front-borg.set", "--as-recorded").err


def test_a_moea_framework_set_says_which_columns_are_objectives(tmp_path):
    header = "# Problem = Lake\n# Variables = 2\n# Objectives = 2\n//NFE=100\n"
    (moea := tmp_path / "moea.set").write_text(f"{header}9 1 1 3\n1 9 3 1\n#\n")
    (plain := tmp_path / "plain.ref").write_text("1 3\n3 1\n")
    (worse := tmp_path / "worse.set").write_text("2 3\n3 2\n#\n")
    first, second, third = hypervolumes(moea, plain, worse, "--as-recorded")
    assert first == second > third
    worse.write_text("2 3\n#\n3 2\n#\n")
    assert "holds 2 sets" in nile("compare", worse, "--as-recorded", ok=False).err


def test_morl_baselines_rewards_are_maximised(tmp_path):
    (worse := tmp_path / "worse.csv").write_text("objective_1,objective_2\n0.7,-2\n5,-3\n")
    first, second = hypervolumes(CASES / "front-morl.csv", worse, "--as-recorded")
    assert first > second
    turned = hypervolumes(CASES / "front-morl.csv", worse, "--as-recorded", "--column=objective_2=min")
    assert turned != [first, second]


def test_an_environments_values_compare_with_its_front(tmp_path):
    nile("evaluate", "sea3-mones", "--jobs", 1, "--out", values := tmp_path / "values.csv")
    recorded, own = hypervolumes(values, "sea3-mones", "--as-recorded")
    assert recorded == pytest.approx(own) and own > 0


def test_the_practice_rivers_values_need_no_mapping(tmp_path):
    river, front, values = ("--basin", "practice-river"), tmp_path / "front.json", tmp_path / "values.csv"
    nile("train", *river, "--algorithm", "mones", "--evaluations", 100, "--jobs", 1, "--out", front)
    nile("evaluate", front, *river, "--jobs", 1, "--out", values)
    assert "highmark_energy_twh (max)" in nile("compare", values, "--as-recorded").err
    recorded, own = hypervolumes(values, front, "--as-recorded")
    assert recorded == pytest.approx(own) and own > 0


@pytest.mark.parametrize(
    ("content", "option", "message"),
    [
        ("cost,risk\n1,2\n", "cost=min", "does not say what 'risk' is"),
        ("cost,risk\n1,2\n", "cost=fish", "no such objective|'risk'"),
        ("cost,risk\n1,2\n", "price=min", "no file has a column price"),
        ("cost,risk\n1,2\n", "cost", "say what it is"),
        ("cost,objective_1,objective_2\n1,2,\n2,1,3\n", "cost=min", "row 2, column objective_2: the cell is empty"),
    ],
)
def test_a_column_is_never_guessed(tmp_path, content, option, message):
    (path := tmp_path / "front.csv").write_text(content)
    assert re.search(message, nile("compare", path, "--as-recorded", "--column", option, ok=False).err)
