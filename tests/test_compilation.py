"""Numba's cache, tried on a copy of the package."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nile
from nile.basin.files import shipped_basins

SCRIPT = """
import sys
import numpy as np
from nile.basin.files import parse_basin
from nile.basin.futures import mean_flows
from nile.policies.wirings import published_rbf_form
from nile.simulation.episodes import run_episodes
from nile.simulation.rollout import Simulator
basin = parse_basin(open(sys.argv[1], "rb").read(), "basin")
energy = Simulator(basin, published_rbf_form(basin)).run(np.zeros((1, 164)), mean_flows(basin))["ethiopia_energy_twh"]
print(len(run_episodes.stats.cache_misses), energy.item())
"""


def test_a_second_process_compiles_nothing_and_an_edit_is_never_served_stale(tmp_path):
    shutil.copytree(Path(nile.__file__).parent, tmp_path / "nile", ignore=shutil.ignore_patterns("__pycache__"))

    def run():
        command = [sys.executable, "-c", SCRIPT, shipped_basins()["eastern-nile"]]
        return tuple(map(float, subprocess.check_output(command, cwd=tmp_path).split()))

    compiled, energy = run()
    assert compiled == 1
    assert run() == (0, energy)
    month = tmp_path / "nile/simulation/month.py"
    source = month.read_text(encoding="utf-8")
    month.write_text(source.replace("= turbined_m3s * mw", "= 2 * turbined_m3s * mw"), encoding="utf-8")
    assert run() == (1, pytest.approx(2 * energy))
