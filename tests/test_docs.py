"""The manual's examples run, its links lead somewhere, and imports point one way."""

import ast
import re
import shlex
import tomllib
from pathlib import Path

import pytest
from commands import nile
from packaging.requirements import Requirement

from nile.basin.assumptions import assumptions
from nile.basin.files import load_basin
from nile.basin.measures import MEASURES
from nile.basin.schema import Basin

ROOT = Path(__file__).parent.parent
LAYERS = (
    "basin",
    "policies",
    "simulation",
    "environments",
    "search",
    "dqn",
    "fronts",
    "decisions",
    "training",
    "charts",
    "workshop",
    "reports",
    "api",
    "cli",
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize("code", blocks("python.md", "python"), ids=lambda code: code.split()[1])
def test_python_examples_run(code, monkeypatch):
    if "ema_workbench" in code:
        monkeypatch.delattr("ema_workbench.Policy", raising=False)  # as in version 3, which needs Python 3.12
    exec(code, names := {})
    assert names.keys() & {"table", "front", "total", "outcomes"}


def test_the_readmes_five_lines_run(capsys):
    (code,) = blocks("../README.md", "python")
    assert len(list(filter(None, code.splitlines()))) == 5
    exec(code, {})
    printed = capsys.readouterr().out
    assert all(word in printed for word in ("egypt_deficit_bcm", "hypervolume", "nash"))


def test_the_deep_imports_of_the_manual_of_0_2_0_still_work():
    from nile.basin.assumptions import assume
    from nile.basin.scenario import load_scenario
    from nile.decisions.stress import Study, stressed
    from nile.fronts.evaluation import evaluate, replay_policy
    from nile.fronts.files import load_front, new_front_path, save_front
    from nile.training.request import Request
    from nile.training.train import train

    scenario = load_scenario(assume(load_basin(), {"demand_growth_percent": 2}), count=4)
    front = evaluate(load_front("compass"), scenario)
    assert front.table(["egypt_deficit_bcm", "ethiopia_firm_power_mw"]).shape == (len(front), 2)
    assert replay_policy(front, "compass-40", scenario).series["HAD_level_m"].shape == (4, 240)
    study = Study(front, front.policies[:10], limits={"egypt_deficit_bcm": (None, 2)})
    assert list(study.by_policy(stressed(scenario, "drought-now"))["policy"]) == front.policies[:10]
    trained = train(scenario, Request(algorithm="compass", evaluations=100))
    save_front(trained, new_front_path("mine"))
    assert load_front("mine").identity == trained.identity


@pytest.mark.parametrize("script", blocks("commands.md", "sh"), ids=lambda script: script.split()[1])
def test_command_examples_run(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in script.splitlines():
        result = nile(*shlex.split(line)[1:])
        assert result.out or "Wrote" in result.err


def test_the_manuals_basin_is_part_of_the_practice_river_and_can_be_trained(tmp_path):
    (path := tmp_path / "mine.toml").write_text(blocks("formats.md", "toml")[0], encoding="utf-8")
    whole = {part.name: part for part in load_basin("practice-river").river}
    for part in load_basin(path).river:
        assert all(getattr(part, field) == getattr(whole[part.name], field) for field in part.model_fields_set)
    nile("train", "--basin", path, "--evaluations", 200, "--out", front := tmp_path / "front.json")
    objectives = ["highmark_energy_twh", "eastfell_deficit_bcm", "midvale_deficit_bcm"]
    assert list(nile("evaluate", front, "--basin", path).table()) == ["policy", *objectives]


def quoted_words(page):
    return set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", (ROOT / "docs" / page).read_text("utf-8")))))


def test_the_manual_has_every_field_and_measure_of_a_basin():
    schema = Basin.model_json_schema()
    fields = {field for table in (schema, *schema["$defs"].values()) for field in table["properties"]}
    assert {*fields, *MEASURES} - quoted_words("formats.md") == set()


def test_the_manual_has_every_indicator_and_assumption_of_the_default_basin(basin):
    for page, names in (("model.md", basin.indicators), ("commands.md", assumptions(basin))):
        patterns = [re.sub(r"[A-Z]+", r"[a-z]+", word) for word in quoted_words(page) if re.search("[a-z]", word)]
        assert [name for name in names if not any(re.fullmatch(each, name) for each in patterns)] == []


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_first_command_installs_neither_torch_nor_test_tools():
    first = blocks("../README.md", "sh")[0]
    assert re.findall(r"pip install (.*?) &&", first) == ["-e ."]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert not re.search("torch|pytest|playwright|distributed", " ".join(project["dependencies"]))
    assert f"[{','.join(sorted(project['optional-dependencies']))}]" in (ROOT / "requirements.txt").read_text()


def is_allowed(package, version, sys_platform="linux", platform_machine="x86_64"):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    machine = {"sys_platform": sys_platform, "platform_machine": platform_machine}
    return all(
        version in each.specifier
        for each in map(Requirement, project["dependencies"])
        if each.name == package and (each.marker is None or each.marker.evaluate(machine))
    )


@pytest.mark.parametrize(("package", "crashing", "working"), [("typer", "0.18", "0.19"), ("moocore", "0.3.1", "0.3.2")])
def test_versions_that_crash_are_never_installed(package, crashing, working):
    assert is_allowed(package, working)
    assert not is_allowed(package, crashing)


@pytest.mark.parametrize(("package", "last", "later"), [("numba", "0.62.1", "0.63"), ("cryptography", "48.0.1", "49")])
def test_an_intel_mac_gets_the_last_versions_that_it_need_not_compile(package, last, later):
    assert is_allowed(package, last, "darwin")
    assert not is_allowed(package, later, "darwin")
    assert is_allowed(package, later, "darwin", "arm64") and is_allowed(package, later)


def test_nothing_installs_a_strangers_package_of_the_same_name():
    assert "`nile` on PyPI belongs to another" in " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    for pattern in ("*.md", "docs/*.md", "nile/**/*.py", "app/**/*.py"):
        for path in ROOT.glob(pattern):
            assert not re.search(r"pip install [\"']?nile", path.read_text(encoding="utf-8")), path


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_only_backward(layer):
    for path in (ROOT / "nile" / layer).glob("*.py"):
        modules = [node.module for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom)]
        used = {module.split(".")[1] for module in modules if module.startswith("nile.")}
        assert not used & {*LAYERS[LAYERS.index(layer) + 1 :], "app"}, path
