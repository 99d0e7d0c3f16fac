"""Rule files: what they keep, and how a wrong one is refused."""

import re
from pathlib import Path

import pytest
from commands import nile

from nile.basin.scenario import load_scenario
from nile.errors import InputError
from nile.fronts.evaluation import evaluate, replay_policy, runs_on
from nile.fronts.front import Front
from nile.fronts.rules import load_rule, parse_rule, preset_rules, rule_bytes
from nile.rules.levels import Floor
from nile.rules.rule import KINDS, Rule

DOCS = Path(__file__).parent.parent / "docs"


def rule_file(tmp_path, *clauses):
    path = tmp_path / "ours.toml"
    path.write_text(f"format_version = 2\nclauses = [{', '.join(f'{{ {clause} }}' for clause in clauses)}]\n")
    return path


@pytest.mark.parametrize("name", preset_rules())
def test_a_rule_survives_its_file(name):
    assert parse_rule(rule_bytes(load_rule(name)), "rule.toml") == load_rule(name)


def test_a_file_of_either_format_prints_as_clauses_and_runs(tmp_path):
    (old := tmp_path / "old.toml").write_text("format_version = 1\nminimum_release_bcm = '37'\nfloor_level_m = 603\n")
    (new := tmp_path / "new.toml").write_bytes(rule_bytes(load_rule(old)))
    assert "format_version = 2" in new.read_text()
    assert "2. Least yearly release. GERD releases at least 37 BCM" in nile("clauses", old).out
    assert nile("evaluate", old).table().iloc[0, 1:].equals(nile("evaluate", new).table().iloc[0, 1:].rename(0))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("clauses = []", "it needs a format_version"),
        ("format_version = 3", "needs a newer Nile"),
        ("format_version = 1\nfloor_level_m = 59", "floor_level_m: must be a number from 590 to 635"),
        ("format_version = 1\npower_target_mw = nan", "power_target_mw: must be a number"),
        ("format_version = 1\npower_target_mw = [1]", "power_target_mw: must be a number"),
        ("format_version = 1\ndrought_release_years = 2.5", "drought_release_years: must be a whole number"),
        ("format_version = 1\nfloor_m = 603", "floor_m: unknown field"),
        ("format_version = 1\nclauses = []", "clauses: unknown field; it needs format_version = 2"),
        ("format_version = 2\nfloor_level_m = 603", "floor_level_m: unknown field"),
        ("format_version = 2\n[clauses]\nkind = 'floor'", "clauses: must be a list"),
    ],
)
def test_a_malformed_file_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=rf"^r\.toml: .*{message}"):
        parse_rule(content.encode(), "r.toml")


POWER = "kind = 'power', dam = 'GERD', mw = 1300"
TABLE = "kind = 'release-table', dam = 'GERD', level_m = [603, 640], "


@pytest.mark.parametrize("command", ["clauses", "evaluate"])
@pytest.mark.parametrize(
    ("clause", "message"),
    [
        ("dam = 'GERD'", "entry 2: needs a kind"),
        ("kind = 'flor', dam = 'GERD'", "entry 2: there is no kind flor; choose from 'power'"),
        ("kind = 'floor', dam = 'GERD'", "entry 2 > level_m: Field required"),
        ("kind = 'floor', dam = 'GERD', level = 603", "entry 2 > level: unknown field"),
        ("kind = 'power', dam = 'GERD', mw = [1, 2]", "entry 2 > mw: must be one number, or twelve"),
        (
            "kind = 'monthly-release', dam = 'GERD', m3s = -1",
            "entry 2 > m3s: Input should be greater than or equal to 0",
        ),
        (TABLE + "inflow_bcm = [37, 20], release_bcm = [[1, 2], [3, 4]]", "inflow_bcm: values must increase"),
        (TABLE + "inflow_bcm = [20, 37], release_bcm = [[1, 2], [3]]", "release_bcm needs 2 rows"),
        ("kind = 'pass-on', dam = 'GERD', from_dam = 'GERD'", "needs another dam than GERD"),
        ("kind = 'floor', dam = 'GRED', level_m = 603", "needs the dam GRED, but eastern-nile has GERD, Roseires"),
        ("kind = 'floor', dam = 'GERD', level_m = 650", "Floor at GERD: 650 m is outside GERD's 500 to 640 m"),
        (
            "kind = 'help', dam = 'GERD', to_dam = 'HAD', below_level_m = 603, bcm_a_year = 5",
            "603 m is outside Aswan's 110 to 185 m",
        ),
        (
            "kind = 'help', dam = 'HAD', to_dam = 'GERD', below_level_m = 603, bcm_a_year = 5",
            "Help downstream at Aswan: GERD does not lie below Aswan",
        ),
        ("kind = 'pass-on', dam = 'GERD', from_dam = 'Sennar'", "GERD does not lie below Sennar"),
    ],
)
def test_a_wrong_clause_is_refused_by_name(command, clause, message, tmp_path):
    assert message in " ".join(nile(command, rule_file(tmp_path, POWER, clause), ok=False).err.split())


def test_among_all_the_dams_a_label_is_refused_and_a_district_is_pointed_out(tmp_path):
    others = [f"kind = 'demand', dam = '{dam}'" for dam in ("Roseires", "Sennar", "HAD")]
    path = rule_file(tmp_path, POWER, *others, "kind = 'floor', dam = 'Aswan', level_m = 150")
    assert "needs the dam Aswan" in nile("evaluate", path, ok=False).err
    path = rule_file(tmp_path, POWER, *others, "kind = 'demand', dam = 'Gezira'")
    assert "has no dam Gezira" in nile("clauses", path).err


def test_any_rule_of_a_front_can_be_the_one_that_does_not_fit():
    front = Front.of_rules("ours", [Rule(clauses=(Floor(dam="GERD", level_m=level),)) for level in (603, 650, 610)])
    scenario = load_scenario(count=1)
    assert not runs_on(front, scenario)
    for run in (lambda: evaluate(front, scenario), lambda: replay_policy(front, 1, scenario)):
        with pytest.raises(InputError, match="ours: Floor at GERD: 650 m is outside"):
            run()


def test_a_rule_runs_on_the_practice_river_and_sends_no_help_to_another_branch(tmp_path):
    usual = "kind = 'power', dam = 'Crown', mw = 150", "kind = 'demand', dam = 'Harbour'"
    helping = "kind = 'help', dam = 'Crown', to_dam = '{}', below_level_m = {}, bcm_a_year = 3"

    def run(command, *clauses, ok=True):
        return nile(command, rule_file(tmp_path, *usual, *clauses), "--basin", "practice-river", ok=ok)

    alone, helped = run("evaluate").table(), run("evaluate", helping.format("Harbour", 85)).table()
    assert helped["southport_deficit_bcm"][0] < alone["southport_deficit_bcm"][0]
    assert "Harbour Dam below 85 m, Crown Dam adds" in run("clauses", helping.format("Harbour", 85)).out
    assert "Reed Dam does not lie below Crown Dam" in run("evaluate", helping.format("Reed", 440), ok=False).err
    assert "needs the dam GERD" in nile("clauses", "washington-2020", "--basin", "practice-river", ok=False).err


def test_the_manual_has_every_kind_and_term_and_its_example_runs(tmp_path):
    page = (DOCS / "rules.md").read_text(encoding="utf-8")
    for name, kind in KINDS.items():
        row = re.search(rf"^\| `{name}` .*", page, re.M)[0]
        assert [term for term in kind.model_fields if term not in ("kind", "dam") and f"`{term}`" not in row] == []
    section = (DOCS / "formats.md").read_text(encoding="utf-8").split("\n## Rule\n")[1]
    (path := tmp_path / "example.toml").write_text(re.search(r"```toml\n(.*?)```", section, re.S)[1])
    assert len(nile("evaluate", path).table()) == 1
