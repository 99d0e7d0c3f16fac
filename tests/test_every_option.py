"""Each option of each command changes the result, or is refused by name."""

import os
import shutil
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import typer
from commands import nile
from rivers import written

from nile.basin.files import load_basin
from nile.basin.inflows import template_csv
from nile.cli import app
from nile.fronts.files import load_front
from nile.workshop.certificates import made_certificate

CHANGES, REFUSED = "changes", "refused"

TRAIN = "train --evaluations 130 --out made.json"
ON_ENVIRONMENT = f"{TRAIN} --env nile/DeepSeaTreasure3-v0"
DQN = "train --env nile/DeepSeaTreasure3-v0 --algorithm dqn-linear --evaluations 1200 --out made.json"
STRESS = "stress mones --policy 3 --stress none"
SAMPLED = f"{STRESS} --sample 20"
BRIEF = "brief Egypt mones 3 --out made.html"
SHARED = "dashboard --share --address 127.0.0.1"

# The number of jobs and a cluster must never change a result, so these show that a wrong one is noticed.
WORKERS = {"--jobs 0": REFUSED, "--scheduler nonsense://": REFUSED}
RIVER = {
    "--basin sari-2022": CHANGES,
    "--inflows record.csv": CHANGES,
    **dict.fromkeys(["--unit mcm", "--column Atbara=", "--years 2028:2030", "--read trust"], REFUSED),
    "--without Gezira": CHANGES,
}
NO_RIVER = dict.fromkeys(RIVER, REFUSED)
RECORD = {
    **dict.fromkeys(["--unit mcm --read trust", "--column Atbara=Rahad --column Rahad= --read trust"], CHANGES),
    **dict.fromkeys(["--years 2028:2030", "--read window_years=9"], CHANGES),
}
LIMITS = {"--at-most egypt_deficit_bcm=0.1": CHANGES, "--at-least ethiopia_energy_twh=15.3": CHANGES}

CASES = {
    "dashboard": {
        "--port 8777": CHANGES,
        "--share --address 127.0.0.1": CHANGES,
        **dict.fromkeys(["--address 127.0.0.1", "--new-key", "--plain-http", "--certificate own.pem"], REFUSED),
        "--certificate-key own.pem": REFUSED,
    },
    SHARED: dict.fromkeys(["--new-key", "--plain-http", "--certificate own.pem --certificate-key own.pem"], CHANGES),
    TRAIN: {
        **RIVER,
        **LIMITS,
        **WORKERS,
        **dict.fromkeys(["--algorithm mones", "--seed 1", "--futures 2", "--size 1", "--start emodps"], CHANGES),
        **dict.fromkeys(["--policy rbf", "--policy rules"], CHANGES),
        **dict.fromkeys(["--policy forest", "--keep-start"], REFUSED),
        "--env nile/DeepSeaTreasure3-v0": CHANGES,
        "--objective egypt_worst_year_bcm --objective ethiopia_energy_twh": CHANGES,
        **dict.fromkeys(["--seconds 1", "--preference 1,1,1,1", "--dqn dueling=true", "--paper"], REFUSED),
        "--evaluations 200": REFUSED,
    },
    "train --evaluations 130": {"--out made.json": CHANGES, "--overwrite": REFUSED},
    "train --evaluations 130 --out taken.json": {"--overwrite": CHANGES},
    "train --out made.json --env nile/DeepSeaTreasure3-v0": {"--evaluations 30": CHANGES},
    f"{TRAIN} --start compass --futures 1 --size 2": {"--keep-start": CHANGES, "--policy published-rbf": REFUSED},
    f"{TRAIN} --inflows record.csv --size 3": {"--deals": CHANGES},
    f"{TRAIN} --inflows record.csv": RECORD,
    f"{TRAIN} --basin sari-2022": {"--futures 2": REFUSED},
    ON_ENVIRONMENT: {
        **NO_RIVER,
        **dict.fromkeys([*LIMITS, "--start mones", "--objective treasure"], REFUSED),
        **dict.fromkeys(["--deals", "--keep-start", "--policy rules"], REFUSED),
        **dict.fromkeys(["--seed 1", "--policy rbf"], CHANGES),
    },
    DQN: dict.fromkeys(["--preference 1,1", "--dqn dueling=true", "--paper"], CHANGES),
    "train": {"--resume ghost": REFUSED},
    "evaluate mones": {**RIVER, "--all": CHANGES, "--out made.csv": CHANGES},
    "evaluate mones --inflows record.csv": {**RECORD, **WORKERS},
    "evaluate sea3-mones": {**NO_RIVER, "--all": REFUSED},
    "replay mones 3": {**RIVER, **dict.fromkeys(["--future 2", "--all-futures", "--out made.csv"], CHANGES)},
    "replay mones 3 --inflows record.csv": {
        **RECORD,
        **dict.fromkeys(["--years 1900:1910", "--years 2030", "--years 2030:2028", "--column Congo=Atbara"], REFUSED),
        **dict.fromkeys(
            ["--column Atbara", "--read colour=blue", "--read sheet=Flows", "--read missing=7777"], REFUSED
        ),
        **dict.fromkeys(["--read water_year=13", "--read window_years=0"], REFUSED),
        "--read shift_months=12": CHANGES,
        "--read water_year=7": CHANGES,
    },
    "replay mones 3 --inflows BlueNile=record.csv": {"--inflows Atbara=wetter.csv": CHANGES},
    "replay mones 3 --all-futures": {"--future 2": REFUSED},
    "replay sea3-mones 0": {**NO_RIVER, "--all-futures": REFUSED},
    "compare mones emodps": {
        **RIVER,
        **dict.fromkeys(["--as-recorded", "--json"], CHANGES),
        "--objective egypt_worst_year_bcm --objective ethiopia_energy_twh": CHANGES,
    },
    "compare mones emodps --inflows drying.csv": {**RECORD, **WORKERS},
    "compare mones emodps --as-recorded": {**NO_RIVER, "--jobs 1": REFUSED, "--objective egypt_energy_twh": REFUSED},
    "stress mones --futures 2": {"--policy 3": CHANGES, "--stress floods": CHANGES},
    STRESS: {
        **RIVER,
        **LIMITS,
        **WORKERS,
        **dict.fromkeys(["--assume evaporation_percent=120", "--indicator egypt_energy_twh", "--futures 5"], CHANGES),
        **dict.fromkeys(["--per-future", "--sample 20", "--out made.csv"], CHANGES),
        **dict.fromkeys(["--between flow_factor=0.9:1", "--seed 1"], REFUSED),
    },
    f"{STRESS} --inflows record.csv": {**RECORD, "--futures 5": REFUSED, "--assume horizon_years=5": REFUSED},
    SAMPLED: {
        **dict.fromkeys(["--between flow_factor=0.9:1", "--seed 1", "--stress no-growth"], CHANGES),
        **dict.fromkeys(["--futures 5", "--per-future"], REFUSED),
    },
    "bargain compass": {
        **RIVER,
        **dict.fromkeys(["--at-most egypt_deficit_bcm=0", "--at-least ethiopia_energy_twh=15.3"], CHANGES),
        **dict.fromkeys(["--stake ethiopia_firm_power_mw=1", "--baseline release-31bcm", "--json"], CHANGES),
        "--jobs 0": REFUSED,
    },
    "bargain compass --inflows record.csv": RECORD,
    "baseline --inflows record.csv": {
        **RECORD,
        **dict.fromkeys(["--without Gezira", "--assume evaporation_percent=150", "--seed 1"], CHANGES),
        **dict.fromkeys(["--check pass-through", "--out made.toml"], CHANGES),
        **dict.fromkeys(["--jobs 0", "--overwrite", "--out made.csv", "--out taken.toml"], REFUSED),
    },
    "baseline --assume horizon_years=3": dict.fromkeys(["--inflows record.csv", "--unit mcm"], REFUSED),
    "baseline --basin short.toml": {"--inflows record.csv": CHANGES},
    "baseline --assume horizon_years=2": {"--basin sari-2022": CHANGES},
    "baseline --basin sari-2022 --out taken.toml": {"--overwrite": CHANGES},
    "baseline --check pass-through": {"--out made.toml": REFUSED},
    "clauses no-agreement": {"--basin renamed.toml": CHANGES, "--basin practice-river": REFUSED},
    BRIEF: RIVER | {"--language ar": CHANGES, "--language fr": REFUSED},
    f"{BRIEF} --inflows record.csv": RECORD,
    "brief Egypt mones 3 --basin sari-2022": {"--out made.html": CHANGES, "--out made.pdf": REFUSED},
    "reproduce": {"--out made.csv": REFUSED, "--jobs 0": REFUSED},
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("record.csv").write_text(template_csv(load_basin().changed(horizon_months=120)))
    Path("wetter.csv").write_text(Path("record.csv").read_text().replace("1979.03", "2500"))
    pd.read_csv("record.csv", index_col=[0, 1]).mul(np.linspace(0.8, 0.4, 120), axis=0).to_csv("drying.csv")
    Path("taken.json").write_text("{}")
    Path("taken.toml").touch()
    written(load_basin().changed(name="renamed").with_part("HAD", title="The High Dam"), tmp_path)
    written(load_basin().changed(name="short", horizon_months=36), tmp_path)
    shutil.copy(made_certificate("127.0.0.1"), "own.pem")


def outcome(command):
    """The error if it is refused; or else what it printed, wrote and started."""
    with patch("streamlit.web.cli.main") as streamlit, patch.dict(os.environ):
        result = nile(*command.split(), ok=None)
    made = {}
    for path in Path().glob("made.*"):
        made[path.name] = load_front(path).identity if path.suffix == ".json" else path.read_text("utf-8")
        path.unlink()
    if result.code:
        return REFUSED, result.err.splitlines()[-1]
    return result.out, made, streamlit.call_args, result.err if streamlit.called else None


@pytest.mark.usefixtures("folder", "quick_baselines")
@pytest.mark.parametrize(("command", "options"), CASES.items(), ids=CASES)
def test_an_option_changes_the_result_or_is_refused_by_name(command, options):
    usual = outcome(command) if CHANGES in options.values() else None
    for option, expected in options.items():
        result = outcome(f"{command} {option}")
        if expected == REFUSED:
            name, *value = option.replace("=", " ").split()[:2]
            assert result[0] == REFUSED, option
            assert any(word in result[1] for word in (name.removeprefix("--"), *value)), (option, result[1])
        else:
            assert result[0] != REFUSED, (option, result[1])
            assert result != usual, option


def test_the_table_has_every_option():
    for name, command in typer.main.get_command(app).commands.items():
        tried = {
            word for base, options in CASES.items() if base.split()[0] == name for word in " ".join(options).split()
        }
        declared = {parameter.opts[0] for parameter in command.params if parameter.opts[0].startswith("--")}
        assert declared <= tried, name
