"""Our DQN beside morl-baselines' Envelope and GPI-LS, and its CAPQL on our river. Needs morl-baselines==1.3.0.

The race is not like for like: only our DQN sees one-hot cells and has tuned settings.

python benchmarks/morl_baselines_peers.py [race] [river]
"""

import contextlib
import io
import statistics
import sys
import time
from typing import Any

import gymnasium
import mo_gymnasium
import numpy as np
import torch
from morl_baselines.multi_policy.capql.capql import CAPQL
from morl_baselines.multi_policy.envelope.envelope import Envelope
from morl_baselines.multi_policy.gpi_pd.gpi_pd import GPILS

from nile.environments.catalogue import raw_hypervolume, true_front
from nile.training.request import Request
from nile.training.train import train

SEA, CAP_S, SEEDS = "deep-sea-treasure-v0", 20, range(5)
GOAL = 0.99 * raw_hypervolume(SEA, true_front(SEA))
WEIGHTS = [np.array([weight, 1 - weight], np.float32) for weight in np.linspace(0, 1, 100)]


class Finished(Exception):
    pass


class Referee(gymnasium.Wrapper):
    """Every five seconds it stops the clock and plays the agent's policies. Whatever it has ever found counts."""

    def watch(self, agent: Any) -> None:
        self.agent, self.found, self.due_s, self.began = agent, [], 5.0, time.perf_counter()

    def step(self, action: Any) -> Any:
        self.seconds = time.perf_counter() - self.began
        if self.seconds >= self.due_s:
            self.found += [self._play(weight) for weight in WEIGHTS]
            self.volume = raw_hypervolume(SEA, np.array(self.found))
            if self.volume >= GOAL or self.seconds >= CAP_S:
                raise Finished
            self.due_s, self.began = self.due_s + 5, time.perf_counter() - self.seconds
        return super().step(action)

    def _play(self, weight: np.ndarray) -> np.ndarray:
        env, total = mo_gymnasium.make(SEA), np.zeros(2)
        observation = env.reset()[0]
        for _ in range(25):  # a longer path adds no hypervolume
            observation, reward, terminated, *_ = env.step(self.agent.eval(observation, weight))
            total += reward
            if terminated:
                break
        return total


def peer(kind: Any, seed: int) -> tuple[float, float]:
    env = Referee(mo_gymnasium.make(SEA))
    # Their default networks, with exploration that ends within the cap.
    agent = kind(
        env, initial_epsilon=1, final_epsilon=0.05, epsilon_decay_steps=3000, log=False, seed=seed, device="cpu"
    )
    env.watch(agent)
    with contextlib.suppress(Finished), contextlib.redirect_stdout(io.StringIO()):
        more = {"timesteps_per_iter": 1000, "checkpoints": False} if kind is GPILS else {}
        agent.train(total_timesteps=10**6, eval_env=mo_gymnasium.make(SEA), ref_point=np.array([0, -25.0]), **more)
    return env.seconds, env.volume


def ours(seed: int) -> tuple[float, float]:
    began = time.perf_counter()
    front = train(SEA, Request(algorithm="dqn-tlo", seed=seed), watch=lambda search: search.latest_point()[2] >= GOAL)
    return time.perf_counter() - began, raw_hypervolume(SEA, front.table().to_numpy())


def race() -> None:
    runners = {"Envelope": lambda seed: peer(Envelope, seed), "GPI-LS": lambda seed: peer(GPILS, seed), "dqn-tlo": ours}
    for name, run in runners.items():
        torch.set_num_threads(2)
        seconds, volumes = zip(*map(run, SEEDS), strict=True)
        print(
            f"{name}: {sum(volume >= GOAL for volume in volumes)} of 5 reach 99% within {CAP_S} s; "
            f"median {statistics.median(seconds):.1f} s, "
            f"worst {max(seconds):.1f} s; median {statistics.median(volumes) * 0.99 / GOAL:.1%} of the hypervolume",
            flush=True,
        )


def river() -> None:
    name = "nile/EasternNile-v0"
    agent = CAPQL(mo_gymnasium.make(name), log=False, seed=0, device="cpu")
    agent.train(
        total_timesteps=2000, eval_env=mo_gymnasium.make(name), ref_point=np.full(4, -1000.0), checkpoints=False
    )
    returns = agent.policy_eval(mo_gymnasium.make(name), num_episodes=1, weights=np.full(4, 0.25))[2]
    print(f"CAPQL trained for {agent.global_step:,} steps on {name}; an episode returns {returns.round(1)}")


PARTS = {"race": race, "river": river}
for part in sys.argv[1:] or PARTS:
    PARTS[part]()
