"""Time 240-month episodes of morl4water's `nile-v0`, unchanged. Prints one line of JSON."""

import argparse
import json
import statistics
import time
from importlib.metadata import version

import gymnasium
import mo_gymnasium
import morl4water  # noqa: F401  (importing it registers nile-v0)
import numpy as np

MONTHS = 240
# Requests for GERD, Roseires, Sennar and HAD in m³/s. Constants keep the policy's cost out of the timing.
REQUESTS_M3S = np.array([500.0, 700.0, 600.0, 1500.0])
# The environment takes each request as a share of these.
LARGEST_REQUESTS_M3S = np.array([10000.0, 15000.0, 7000.0, 7000.0])
ACTION = REQUESTS_M3S / LARGEST_REQUESTS_M3S


def run_episode(env: gymnasium.Env) -> float:
    """Run one whole episode and return GERD's mean release in m³/s."""
    env.reset()
    releases = []
    done = False
    while not done:
        _, _, terminated, truncated, info = env.step(ACTION)
        releases.append(info["GERD"]["current_release"])
        done = terminated or truncated
    # An overfull or overdrawn reservoir ends the episode early, which would flatter the timing.
    if len(releases) != MONTHS:
        raise SystemExit(f"The episode ended after {len(releases)} months instead of {MONTHS}.")
    return statistics.fmean(releases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=3, help="episodes to time (default: %(default)s)")
    args = parser.parse_args()
    if args.episodes < 1:
        parser.error("--episodes must be at least 1")

    env = mo_gymnasium.make("nile-v0")
    # One untimed month, so that Numba's compilation of the interpolation is not counted.
    env.reset()
    env.step(ACTION)

    seconds = []
    for _ in range(args.episodes):
        start = time.perf_counter()
        release = run_episode(env)
        seconds.append(time.perf_counter() - start)

    result = {
        "peer": f"morl4water {version('morl4water')}",
        "seconds_per_episode": statistics.median(seconds),
        "episodes": args.episodes,
        "months": MONTHS,
        "gerd_mean_release_m3s": release,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
