"""Numba's cache."""

import shutil
import subprocess
import sys
from pathlib import Path

import nile

SIMULATING = """
import numpy as np
from nile.basin.files import load_basin
from nile.basin.futures import mean_flows
from nile.policies.wirings import published_rbf_form
from nile.simulation.episodes import run_episodes
from nile.simulation.rollout import Simulator
basin = load_basin()
form = published_rbf_form(basin)
Simulator(basin, form).run(np.zeros((1, form.parameter_count)), mean_flows(basin))
print(len(run_episodes.stats.cache_misses))
"""
CHOOSING = """
import numpy as np
from nile.policies.q_network import _choose_all, choose
chosen = choose(np.array([[0.0, 1.0]]), np.array([[[[1.0], [3.0], [2.0]]]])).item()
print(len(_choose_all.stats.cache_misses), chosen)
"""


def printed(script, folder):
    return [int(word) for word in subprocess.check_output([sys.executable, "-c", script], cwd=folder).split()]


def test_a_second_process_does_not_compile_the_simulator(tmp_path):
    printed(SIMULATING, tmp_path)
    assert printed(SIMULATING, tmp_path) == [0]


def test_an_edit_to_a_kernel_in_another_file_is_never_served_stale(tmp_path):
    shutil.copytree(Path(nile.__file__).parent, tmp_path / "nile", ignore=shutil.ignore_patterns("__pycache__"))
    assert printed(CHOOSING, tmp_path) == [1, 1]
    assert printed(CHOOSING, tmp_path) == [0, 1]
    lanes = tmp_path / "nile/lanes.py"
    lanes.write_text(lanes.read_text("utf-8").replace("ir.IRBuilder.fmul", "ir.IRBuilder.fsub"), "utf-8")
    assert printed(CHOOSING, tmp_path) == [1, 0]  # a weight less a value is largest for the least value
