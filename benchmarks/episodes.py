"""Time per 240-month episode on one core: in batches, beside Nile 0.2.0, and beside morl4water and Pywr.

python benchmarks/episodes.py [PEERS_PYTHON] [--released PYTHON]
"""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
from measure import median_s, reference

from nile.fronts.files import shipped_fronts

HERE = Path(__file__).resolve().parent
OLD_DEFAULT = HERE.parent / "tests" / "fixtures" / "eastern-nile-0.2.0.toml"
ROUNDS = 3


def output_of(python: str, script: str, *arguments: object) -> str:
    command = [python, HERE / script, *map(str, arguments)]
    return subprocess.check_output(command, text=True).splitlines()[-1]


def batches(released: str | None) -> None:
    """Each front runs on every basin and in both versions, which take turns so that a busy spell hits them alike."""
    published = reference("sari-2022/baseline_results.csv").resolve()
    fronts = shipped_fronts()
    if released:  # it cannot open today's fronts, so both versions run its own
        code = "from nile.files import shipped; print(shipped('trained_policies'))"
        folder = subprocess.check_output([released, "-P", "-c", code], text=True).strip()
        fronts = {path.stem: path for path in sorted(Path(folder).glob("*.json"))}
    columns = {
        "new default": (sys.executable, "eastern-nile"),
        "old default": (sys.executable, OLD_DEFAULT),
        "sari-2022": (sys.executable, "sari-2022"),
    }
    if released:
        columns |= {"0.2.0, old default": (released, OLD_DEFAULT), "0.2.0, sari-2022": (released, "sari-2022")}
    fronts = fronts | {"Sari's 340": published}
    rounds = [
        {
            title: json.loads(output_of(python, "batch.py", basin, *fronts.values()))
            for title, (python, basin) in columns.items()
        }
        for _ in range(ROUNDS)
    ]
    print(f"µs for each episode in a batch: {'; '.join(columns)}")
    for row, name in enumerate(fronts):
        times = {title: 1e6 * statistics.median(each[title][row] for each in rounds) for title in columns}
        ratios = f"new over old default {times['new default'] / times['old default']:.2f}"
        if released:
            ratios += f", and over 0.2.0's {times['new default'] / times['0.2.0, old default']:.2f}"
            ratios += f"; sari-2022 over 0.2.0's {times['sari-2022'] / times['0.2.0, sari-2022']:.2f}"
        print(f"{name}: {'; '.join(f'{each:.1f}' for each in times.values())} ({ratios})")


def environment_s(basin: str | Path) -> float:
    env = gymnasium.make("nile/EasternNile-v0", basin=basin)
    actions = np.random.default_rng(0).uniform(0, 0.4, (240, 4)).astype(np.float32)

    def episode() -> None:
        env.reset()
        for action in actions:
            env.step(action)

    return median_s(episode, 200)


def steps_a_second(actions: np.ndarray) -> float:
    """`actions` go by month, copy and dam, and the last month's reset the copies."""
    envs = gymnasium.make_vec("nile/EasternNile-v0", actions.shape[1])
    envs.reset()

    def episode() -> None:
        for action in actions:
            envs.step(action)

    return 240 * envs.num_envs / median_s(episode, 15)


def batched_environments() -> None:
    """Actions that jump at random take the small lakes through many more bends of their curves than steady ones do."""
    single = 240 / environment_s("eastern-nile")
    for copies in (16, 256, 4096):
        actions = np.random.default_rng(0).uniform(0, 0.4, (241, copies, 4)).astype(np.float32)
        jumping, steady = steps_a_second(actions), steps_a_second(np.repeat(actions[:1], len(actions), axis=0))
        print(
            f"{copies:,} batched environments: {jumping / 1e6:.2f} million steps a second, "
            f"{jumping / single:.0f} times one; {steady / 1e6:.2f} million if each keeps its first action"
        )


def one_at_a_time(peers: str | None) -> None:
    """Pywr's model has no gauge, side spillway or rule curve, so the peers are set beside the old default basin."""
    ours = {"new default": environment_s("eastern-nile"), "old default": environment_s(OLD_DEFAULT)}
    for name, seconds in ours.items():
        print(f"Gymnasium environment, {name}: {seconds * 1e3:.2f} ms, or {seconds / 240 * 1e6:.1f} µs a step")
    if peers:
        for script in (["peers/morl4water_nile.py"], ["peers/pywr_nile.py", str(OLD_DEFAULT)]):
            result = json.loads(output_of(peers, *script))
            seconds = result["seconds_per_episode"]
            print(f"{result['peer']}: {seconds * 1e3:,.1f} ms, {seconds / ours['old default']:,.0f} times ours")


parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("peers", nargs="?", help="a Python with benchmarks/peers/requirements.txt installed")
parser.add_argument("--released", metavar="PYTHON", help="a Python with Nile 0.2.0 installed")
options = parser.parse_args()
batches(options.released)
one_at_a_time(options.peers)
batched_environments()
