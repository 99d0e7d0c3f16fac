"""An elitist search: breed from the few policies that together hold most of the hypervolume."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nile.search.loop import Search
from nile.search.pareto import non_dominated, scaled
from nile.search.problem import Problem
from nile.units import Floats, Integers

_FIRST_ROUND = 128
_SMALLEST_ROUND, _LARGEST_ROUND = 32, 512
_NEIGHBOURS = 8
_REFERENCE = 1.1
_VIOLATION_WEIGHT = 3.0
_JUMP, _DRIFT, _CROSS = range(3)


@dataclass(frozen=True)
class Evolution:
    leaders: int = 26
    directions: int = 300
    archive_share: float = 0.12
    """Of the parents, drawn from the whole archive so that the front between the leaders keeps up."""
    move_shares: tuple[float, ...] = (0.45, 0.25, 0.3)
    """Jump, drift and cross; see `_children`."""
    smallest_jump: float = 0.02
    largest_jump: float = 0.5
    """As shares of a parameter's range."""

    def ask(self, problem: Problem, search: Search, random: np.random.Generator) -> Floats:
        archive = search.archive
        if not len(archive):
            return problem.space.tidy(problem.space.draw(_FIRST_ROUND, random))
        if not search.memory:
            self.tell(problem, search, archive.parameters, archive.costs)
        # Early rounds are small, so each builds on the last. Later ones are large, so they spread well over cores.
        count = int(np.clip(search.evaluations // 50 // 32 * 32, _SMALLEST_ROUND, _LARGEST_ROUND))
        leaders, points = search.memory["parameters"], scaled(search.memory["costs"])
        nearest = np.argsort(((points[:, None] - points) ** 2).sum(axis=2), kind="stable")[:, :_NEIGHBOURS]
        rows = random.integers(len(leaders), size=count)
        parents = leaders[rows]
        outsiders = np.flatnonzero(random.random(count) < self.archive_share)
        parents[outsiders] = archive.parameters[random.integers(len(archive), size=len(outsiders))]
        if problem.space.vary:
            children = problem.space.vary(parents, leaders[random.integers(len(leaders), size=count)], random)
        else:
            children = self._children(problem, parents, leaders, nearest[rows], random)
        # Few leaders mean few ideas, so the empty places go to fresh policies.
        fresh = count * (self.leaders - len(leaders)) // (2 * self.leaders)
        if fresh and problem.cost_limits is None:
            children[:fresh] = problem.space.draw(fresh, random)
        return problem.space.tidy(children)

    def tell(self, problem: Problem, search: Search, parameters: Floats, costs: Floats) -> None:
        if search.memory:  # the new ones first, so that they win ties and the search can cross a plateau
            parameters = np.vstack([parameters, search.memory["parameters"]])
            costs = np.vstack([costs, search.memory["costs"]])
        rows = non_dominated(costs)
        if problem.cost_limits is not None:
            inside = rows[problem.cost_limits.violations(costs[rows]) == 0]
            if len(inside) > _NEIGHBOURS:
                rows = inside  # those outside would set the scale
        rows = rows[self._choose_leaders(problem, costs[rows], np.random.default_rng([search.seed, search.rounds, 1]))]
        search.memory = {"parameters": parameters[rows], "costs": costs[rows]}

    def _choose_leaders(self, problem: Problem, costs: Floats, random: np.random.Generator) -> Integers:
        """Greedily by hypervolume, estimated along random directions from the reference point (Golovin, Zhang 2020)."""
        points = scaled(costs, *problem.cost_scale) if problem.cost_limits is None else scaled(costs)
        room = np.maximum(_REFERENCE, points.min(axis=0) + 0.5) - points
        room /= room.max(axis=0)
        if problem.cost_limits is not None:
            violations = problem.cost_limits.violations(costs)
            room -= _VIOLATION_WEIGHT * (violations - violations.min())[:, None]
        directions = np.abs(random.standard_normal((len(room.T), self.directions)))
        directions /= np.linalg.norm(directions, axis=0)
        reaches = np.divide(room.T.copy()[..., None], directions[:, None], dtype=np.float32).min(axis=0)
        volumes = np.maximum(reaches, 0) ** len(directions)
        chosen, covered, ties = [], np.zeros(self.directions, np.float32), 1e-3 * room.min(axis=1)
        for _ in range(min(self.leaders, len(costs))):
            chosen.append(row := (np.maximum(volumes, covered).sum(axis=1, dtype=float) + ties).argmax())
            covered, ties[row] = np.maximum(covered, volumes[row]), -np.inf
        return np.array(chosen)

    def _children(
        self, problem: Problem, parents: Floats, leaders: Floats, neighbours: Integers, random: np.random.Generator
    ) -> Floats:
        """No one kind or size of step suits every stage of a search, so each child draws its own."""
        (lower, upper), (count, size) = problem.bounds, parents.shape
        moves = random.choice(np.arange(len(self.move_shares)), count, p=self.move_shares)

        def log_uniform(low: float, high: float, rows: Integers) -> Floats:
            return np.exp(random.uniform(np.log(low), np.log(high), (len(rows), 1)))

        def some(low: float, high: float, rows: Integers) -> NDArray[np.bool_]:
            return random.random((len(rows), size), np.float32) < log_uniform(low, high, rows)

        # Drift: a Gaussian step with the covariance of the nearby leaders, from the parent or from their mean.
        rows = np.flatnonzero(moves == _DRIFT)
        centres = (nearby := leaders[neighbours[rows]]).mean(axis=1)
        weights = (
            random.standard_normal(neighbours[rows].shape) * log_uniform(0.3, 1.5, rows) / len(neighbours.T) ** 0.5
        )
        steps = np.einsum("cn,cnp->cp", weights - weights.mean(axis=1, keepdims=True), nearby)
        parents[rows] = np.where(random.random((len(rows), 1)) < 0.5, parents[rows], centres) + steps

        # Cross: some parameters from any other leader.
        rows = np.flatnonzero(moves == _CROSS)
        mates = leaders[random.integers(len(leaders), size=len(rows))]
        parents[rows] = np.where(some(0.03, 0.6, rows), mates, parents[rows])

        # Jump: one parameter or a few, often far. Half of the other children get a tiny jump on top.
        rows = np.flatnonzero((moves == _JUMP) | (random.random(count) < 0.5) | (len(leaders) == 1))
        changed = some(0.5 / size, max(0.05, 0.5 / size), rows)
        changed[np.arange(len(rows)), random.integers(size, size=len(rows))] = True
        jumps = log_uniform(self.smallest_jump, self.largest_jump, rows)[:, 0] / np.sqrt(changed.sum(axis=1))
        jumps[moves[rows] != _JUMP] /= 25
        child, column = np.nonzero(changed)
        parents[rows[child], column] += random.standard_normal(len(child)) * jumps[child] * (upper - lower)[column]
        return np.clip(parents, lower, upper, out=parents)
