"""DQN: each round plays and learns, then scores its greedy policies and keeps the best."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import gymnasium
import numpy as np
import torch

from nile.dqn.networks import exported, initial_layers, q_values
from nile.dqn.preferences import Preferences
from nile.dqn.replay_buffer import ReplayBuffer
from nile.dqn.settings import Settings
from nile.environments.coupling import decode, encode
from nile.policies.form import Form
from nile.policies.q_network import choose
from nile.search.archive import Archive, thin
from nile.search.loop import Search, Watch, run_rounds
from nile.search.pareto import non_dominated
from nile.search.problem import Problem
from nile.units import Floats

_MOST_SEEN = 200


@dataclass(frozen=True)
class Dqn:
    """One learner per preference. Each acts in an environment of its own, and all learn from one replay memory."""

    settings: Settings
    preferences: Preferences
    make_environment: Callable[[], gymnasium.Env[Any, Any]]
    round_steps: int
    """For each learner."""

    def current_preferences(self, search: Search) -> Floats:
        return self.preferences.current(search.memory["seen"])

    def learn(self, problem: Problem, search: Search, steps: int | None, seconds: float | None, watch: Watch) -> Search:
        """Until the budget is spent, or `watch` returns true. The search's evaluations count steps."""
        torch.set_num_threads(2 if problem.form.sees_images else 1)  # small layers lose more by threads than they gain
        return run_rounds(search, partial(self._play_round, problem, search), steps, seconds, watch)

    def _play_round(self, problem: Problem, search: Search, random: np.random.Generator, left: int | None) -> Floats:
        learned = self._improved_policies(problem.form, search, random)
        # A learner's last step is counted when its policy is scored, so the budget's end can leave some unscored.
        scored = learned[:left]
        search.evaluations += len(learned) * (self.round_steps - 1) + len(scored)
        costs = problem.costs(scored)
        search.archive = search.archive.joined(scored, costs)
        if len(scored) == len(learned):
            self._keep_best(search)
        return costs

    def _improved_policies(self, form: Form, search: Search, random: np.random.Generator) -> Floats:
        """Each learner's greedy policy, after it has played and learnt for a round."""
        envs = [self.make_environment() for _ in range(len(self.preferences))]
        if not search.memory:
            search.memory |= _first_memory(form, self.settings, len(envs), envs[0], random)
        rows = self.preferences.rows(self.current_preferences(search), self.preferences.value_per_unit)
        learning = _Round(form, self.settings, search.memory, random)
        learning.play(envs, rows, self.round_steps)
        return exported(form, learning.arrays("layer"), rows, search.memory["reward_scale"])

    def _keep_best(self, search: Search) -> None:
        """Each preference's best policy so far, not those that it passed on the way."""
        rows = np.unique(self.preferences.best(self.current_preferences(search), search.archive.costs))
        search.archive = Archive(search.archive.parameters[rows], search.archive.costs[rows])


def _first_memory(form: Form, settings: Settings, count: int, env: Any, random: np.random.Generator) -> dict[str, Any]:
    memory: dict[str, Any] = ReplayBuffer.empty(form, env.observation_space, settings.replay)
    memory |= {"seen": np.empty((0, form.objectives)), "updates": np.array(0)}
    memory["reward_scale"] = np.full(form.objectives, settings.reward_scale or 1.0)
    for index, layer in enumerate(initial_layers(form, count, settings.dueling, random)):
        memory |= {f"layer{index}": layer, f"target{index}": layer.copy(), f"step{index}": np.zeros((), np.float32)}
        memory |= {f"mean{index}": np.zeros_like(layer), f"square{index}": np.zeros_like(layer)}
    return memory


class _Round:
    """Its tensors share the search's arrays, so a checkpoint holds all that it learns."""

    def __init__(self, form: Form, settings: Settings, memory: dict[str, Any], random: np.random.Generator) -> None:
        self.form, self.settings, self.memory, self.random = form, settings, memory, random
        self.replay = ReplayBuffer(form, memory, settings.even_replay)
        self.layers = [layer.requires_grad_() for layer in self.tensors("layer")]
        self.targets = self.tensors("target")
        self.descent: torch.optim.Optimizer
        if settings.descent == "adam":
            self.descent = torch.optim.Adam(self.layers, settings.learning_rate, fused=True)
        else:
            self.descent = torch.optim.RMSprop(self.layers, settings.learning_rate, alpha=0.99, eps=1e-6)
        for layer, step, mean, square in zip(self.layers, *map(self.tensors, ("step", "mean", "square")), strict=True):
            self.descent.state[layer] = {"step": step, "exp_avg": mean, "exp_avg_sq": square, "square_avg": square}

    def arrays(self, kind: str) -> list[Any]:
        count = sum(name.startswith("layer") for name in self.memory)
        return [self.memory[f"{kind}{index}"] for index in range(count)]

    def tensors(self, kind: str) -> list[torch.Tensor]:
        return [torch.from_numpy(array) for array in self.arrays(kind)]

    def _inputs(self, observations: Any) -> torch.Tensor:
        return torch.as_tensor(encode(self.form, observations), dtype=torch.float32)

    def _chosen(self, preferences: Floats, values: torch.Tensor) -> Any:
        return choose(preferences, values.detach().numpy() * self.memory["reward_scale"])

    def play(self, envs: list[Any], preferences: Floats, steps: int) -> None:
        settings, random, form, count = self.settings, self.random, self.form, len(envs)
        observations = np.array([env.reset(seed=int(random.integers(2**31, 2**32)))[0] for env in envs])
        choices = np.array(form.choices)
        actions = (
            range(len(choices)) if form.coupling is None else decode(form, form.coupling, choices, envs[0].action_space)
        )
        random_choices, repeats_left = np.zeros(count, int), np.zeros(count, int)
        returns, finished = np.zeros((count, form.objectives)), list(self.memory["seen"])
        for _ in range(steps):
            spent = self.replay.steps / (settings.steps * settings.annealing_share)
            # Keeping a random action up for a while reaches what single ones cannot (Dabney, Ostrovski, Barreto 2021).
            starting = (repeats_left <= 0) & (random.random(count) < max(settings.last_epsilon, 1 - spent))
            random_choices = np.where(starting, random.integers(len(choices), size=count), random_choices)
            repeats = np.minimum(random.zipf(2, count), settings.longest_action_repeat)
            repeats_left = np.where(starting, repeats, repeats_left)
            with torch.no_grad():
                greedy = self._chosen(preferences, q_values(form, self.layers, self._inputs(observations)[:, None]))
            chosen = np.where(repeats_left > 0, random_choices, greedy[:, 0])
            repeats_left -= 1
            for lane, env in enumerate(envs):
                following, reward, terminated, truncated, _ = env.step(actions[chosen[lane]])
                self.replay.add(observations[lane], chosen[lane], reward, following, terminated)
                observations[lane] = following
                returns[lane] += reward
                if terminated or truncated:
                    finished.append(returns[lane].copy())
                    observations[lane], returns[lane], repeats_left[lane] = env.reset()[0], 0, 0
            while self.memory["updates"] < (self.replay.steps - settings.warm_up_steps) // settings.steps_per_update:
                self._update(preferences)
        if finished:
            seen = np.array(finished)[non_dominated(-np.array(finished))]
            self.memory["seen"] = seen[thin(-seen, _MOST_SEEN)]

    def _update(self, preferences: Floats) -> None:
        settings, form, memory, count = self.settings, self.form, self.memory, len(preferences)
        if memory["updates"] == 0 and settings.reward_scale is None:
            memory["reward_scale"] = self.replay.typical_values(settings.discount)
        if memory["updates"] % settings.updates_per_target == 0:
            self.replay.reweigh()
            for target, layer in zip(self.targets, self.layers, strict=True):
                target.copy_(layer.detach())
        memory["updates"] += 1
        observations, chosen, rewards, following, terminated = self.replay.sample(settings.batch, self.random)
        now, later = (
            self._inputs(each).expand(count, *[-1] * (each.ndim if form.sees_images else 2))
            for each in (observations, following)
        )
        cases, learners = torch.arange(settings.batch), torch.arange(count)[:, None]
        with torch.no_grad():
            future = q_values(form, self.targets, later)
            # One choice in the next state serves every objective, made by the same rule that acts.
            best = self._chosen(preferences, q_values(form, self.layers, later) if settings.double else future)
            carried = torch.from_numpy(np.float32(settings.discount) * ~terminated)[:, None]
            targets = torch.from_numpy((rewards / memory["reward_scale"]).astype(np.float32))
            targets = targets + carried * future[learners, cases, torch.from_numpy(best)]
        values = q_values(form, self.layers, now)[:, cases, torch.from_numpy(chosen)]
        self.descent.zero_grad()
        (values - targets).square().mean(dim=1).sum().backward()
        self.descent.step()
