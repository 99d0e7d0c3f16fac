"""What `import nile` gives."""

import doctest
import io
import logging
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from commands import nile as command
from streamlit.testing.v1 import AppTest

import nile
from nile.basin.inflows import template_csv
from nile.fronts.files import shipped_fronts

FUNCTIONS = [name for name in nile.__all__ if name not in ("InputError", "__version__")]
CASES = Path(__file__).parent / "cases"


@pytest.fixture(scope="module")
def short():
    return nile.load_scenario(assume={"horizon_years": 3}, futures=4)


@pytest.fixture
def record(tmp_path, basin):
    (path := tmp_path / "record.csv").write_text(template_csv(basin.changed(horizon_months=36)))
    return path


def test_the_names_are_listed_before_anything_slow_is_imported():
    script = (
        "import sys, nile, nile.cli; assert set(nile.__all__) <= set(dir(nile));"
        "print(*sys.modules.keys() & {'numba', 'pandas', 'pydantic', 'torch'})"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == []
    assert not hasattr(nile, "simulate")


@pytest.mark.parametrize("name", ["nile", *FUNCTIONS])
def test_each_docstring_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (nile if name == "nile" else getattr(nile, name)).__doc__
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, name, None, 0))
    assert result.attempted > 1 and not result.failed


def test_a_name_a_file_and_a_loaded_front_give_the_same(short, tmp_path):
    nile.save_front("mones", path := tmp_path / "mones.json")
    expected = nile.evaluate("mones", short)
    for front in (path, str(path), nile.load_front(path)):
        pd.testing.assert_frame_equal(nile.evaluate(front, short), expected)
    compared = nile.compare([path, nile.load_front(path), "mones", "emodps"])
    assert list(compared.index) == [str(path), "mones", "mones", "emodps"]
    assert list(compared.duplicated()) == [False, True, True, False]
    recorded = nile.compare([CASES / "front-plain.csv", nile.load_front(path), path], as_recorded=True)
    assert recorded["hypervolume"].iloc[1] == recorded["hypervolume"].iloc[2] > 0


def test_a_saved_rule_is_the_same_rule(tmp_path):
    nile.save_front("no-agreement", tmp_path / "rule.json")
    assert nile.load_front(tmp_path / "rule.json").identity == nile.load_front("no-agreement").identity


def test_keywords_a_scenario_and_the_command_give_the_same(record):
    table = nile.evaluate("mones", inflows=record, without="Gezira")
    assert table.equals(nile.evaluate("mones", nile.load_scenario(nile.load_basin(without="Gezira"), record)))
    assert not table.equals(nile.evaluate("mones", inflows=record))
    printed = command("evaluate", "mones", "--inflows", record, "--without", "Gezira").table()
    pd.testing.assert_frame_equal(printed, table.reset_index(), check_dtype=False)


def test_a_stress_test_keeps_the_scenarios_futures_and_assumptions(short):
    hotter = {"evaporation_percent": 150}
    rows = nile.stress("mones", short, assume=hotter, policies=3, stresses="none", per_future=True)
    assert list(rows["future"]) == [1, 2, 3, 4]
    energy_twh = [nile.evaluate("mones", short, assume=each)["ethiopia_energy_twh"].iloc[3] for each in (hotter, None)]
    assert rows["ethiopia_energy_twh"].mean() == pytest.approx(energy_twh[0]) != energy_twh[1]


def test_several_fronts_are_stressed_as_each_alone_but_share_their_regret(short):
    policies = ["mones-3", "coordinated", "mones-150"]
    options = {"stresses": "drought-now", "at_most": {"egypt_deficit_bcm": 1}}
    together = nile.stress(["coordinated", "mones"], short, policies=policies, **options)
    alone = pd.concat([nile.stress(each.split("-")[0], short, policies=each, **options) for each in policies])
    assert together.drop(columns="regret").equals(alone.drop(columns="regret").reset_index(drop=True))
    assert together["regret"].max() > alone["regret"].max() == 0


def test_a_proposal_has_its_values_and_their_changes():
    nash = nile.bargain("compass").loc["nash"]
    own, alone = (nile.evaluate(front)["ethiopia_energy_twh"] for front in ("compass", "no-agreement"))
    assert nash["ethiopia_energy_twh"] == pytest.approx(own[nash["policy"]])
    assert nash["ethiopia_energy_twh_change"] == pytest.approx(own[nash["policy"]] - alone.item())
    assert nile.bargain("compass", at_least={"ethiopia_energy_twh": 99})["policy"].isna().all()


def test_training_gives_the_commands_front(record, tmp_path):
    options = ("--evaluations", 130, "--seed", 2, "--start", "emodps", "--at-most", "egypt_deficit_bcm=1")
    command("train", "--inflows", record, *options, "--out", out := tmp_path / "front.json")
    front = nile.train(inflows=record, evaluations=130, seed=2, start="emodps", at_most={"egypt_deficit_bcm": 1})
    assert front.identity == nile.load_front(out).identity


def dashboard_page(name):
    from importlib import import_module

    from nile.app import library

    library.simulator_start().result()
    import_module(f"nile.app.views.{name}").page()


def opened(name, query):
    page = AppTest.from_function(dashboard_page, args=(name,), default_timeout=120)
    page.query_params.update(query)
    assert not page.run().exception and not page.error
    return page


def downloaded(page, start):
    (file,) = (each for each in page.session_state.downloads.values() if each.file_name.startswith(start))
    return pd.read_csv(io.StringIO(file.content()))


def assert_same(shown, expected):
    pd.testing.assert_frame_equal(shown, expected, check_dtype=False, rtol=1e-9)


def test_the_dashboards_tables_are_those_of_the_functions():
    fronts = list(shipped_fronts())
    page = opened("explore", {"option.tab": "quality"})
    compared = nile.compare(fronts, objectives=nile.load_basin().objective_names)
    assert_same(downloaded(page, "fronts").set_index("front").loc[fronts, compared.columns], compared)
    picked = page.session_state.view.picked
    assert picked == nile.bargain(fronts).at["nash", "policy"]

    page.session_state.view.options["tab"] = "table"
    shown = downloaded(page.run(), "policies").set_index("policy")
    assert_same(shown[shown.pop("front") == "mones"], nile.evaluate("mones"))

    page.session_state.view.options["tab"] = "replay"
    shown = downloaded(page.run(), picked)
    future = nile.load_scenario().dry_future + 1
    assert_same(shown, nile.replay(picked.rpartition("-")[0], picked, future=future).assign(policy=picked))


def test_the_dashboards_stress_tests_are_those_of_the_function_and_log_no_limit(caplog):
    query = {"pick": "mones-5", "limit.egypt_deficit_bcm": "~1.2345", "option.stress-tab": "all"}
    with caplog.at_level(logging.INFO, "nile.api"):
        page = opened("stress", query | {"stress": "drought-now"})
        shown = downloaded(page, "stresses").query("policy == 'mones-5' and stress == 'drought-now'")
        page.session_state.view.options["stress-tab"] = "breaks"
        sampled = downloaded(page.run(), "sampled").query("policy == 'mones-5'")
    assert "On eastern-nile" in caplog.text and "2345" not in caplog.text

    test = partial(nile.stress, "mones", policies=5, stresses="drought-now")
    expected = test(indicators=list(shown.columns[2:]))
    assert_same(shown.reset_index(drop=True), expected.drop(columns="regret"))
    expected = test(sample=len(sampled), at_most={"egypt_deficit_bcm": 1.2345})
    assert_same(sampled.reset_index(drop=True), expected.drop(columns="stress"))


def test_what_was_assumed_is_a_warning(record, caplog):
    pd.read_csv(record).iloc[:, :-1].to_csv(record, index=False)
    with caplog.at_level(logging.WARNING):
        nile.replay("no-agreement", inflows=record)
    assert "the basin's monthly means are used" in caplog.text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("evaluate('mones', short, basin='sari-2022')", "`basin` would have no effect"),
        ("evaluate('mones', 'sari-2022')", "a basin goes in `basin`"),
        ("evaluate('sea3-mones', without='GERD', indicators='all')", "`without` and `indicators` would have no"),
        ("evaluate('mones', assume={'horizon_years': '5'})", "horizon_years must be a number"),
        ("evaluate('mones', jobs=0)", "jobs must be"),
        ("replay('mones')", "give `policy`"),
        ("replay('mones', 0, future=0)", "`future` must be a whole number, 1 or more"),
        ("replay('sea3-mones', 0, short)", "`scenario` would have no effect"),
        ("compare([])", "no front"),
        ("compare('mones', objectives='egypt_deficit_bcm')", "two or more"),
        ("compare('mones', short, as_recorded=True)", "nothing is simulated"),
        ("compare('mones', columns={'cost': 'min'})", "give `as_recorded` too"),
        ("stress('mones', seed=0)", "`seed` would have no effect"),
        ("stress('mones', sample=5, per_future=True)", "`per_future` would have no effect"),
        ("stress('mones', policies=[])", "names no policy"),
        ("stress(['mones', 'emodps'], policies=3)", "give names such as mones-0"),
        ("stress(['mones', 'mones'])", "the same name"),
        ("stress('mones', at_most=2)", "numbers by name"),
        ("bargain('compass', baseline='mones')", "one written rule"),
        ("train('mones', start='compass')", "`start` would have no effect"),
        ("train(keep_start=True)", "give `start` too"),
        ("train(env='nile/MountainCar-v0', basin='sari-2022')", "`basin` would have no effect"),
        ("train('dqn-linear', paper=True, optimiser=object())", "`paper` would have no effect"),
        ("train(paper=True)", "only for dqn"),
        ("load_scenario('sari-2022', futures=5)", "`futures` would have no effect"),
        ("save_front('mones', 'mones.csv')", "one JSON file"),
    ],
)
def test_bad_and_idle_arguments_are_refused_by_name(call, message, short, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(nile.InputError, match=re.escape(message)):
        eval(f"nile.{call}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("stress mones --seed 0", "--seed would have no effect: give --sample too"),
        ("replay mones 0 --future 101", "--future 101: there are only 100"),
        ("compare mones --objective egypt_deficit_bcm", "--objective: a comparison needs two or more"),
    ],
)
def test_the_command_line_spells_arguments_as_options(arguments, message):
    assert command(*arguments.split(), ok=False).err.endswith(f"Error: {message}\n")
