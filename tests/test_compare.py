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


@pytest.mark.parametrize("options", [[], ["--as-recorded"]])
@pytest.mark.parametrize("other", ["car-mones", "mones"])
def test_fronts_of_different_problems_are_refused(other, options):
    assert "different problems" in nile("compare", "sea3-mones", other, *options, ok=False).err
