"""Episodes that a caller steps a month at a time. The single and the batched environment are both made of this."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Space
from numpy.typing import ArrayLike, NDArray

from nile.basin.arrays import River, compile_river
from nile.basin.files import load_basin
from nile.basin.futures import Futures, Stream, check_future_count, generate, on_basin
from nile.basin.inflows import load_inflows
from nile.basin.schema import Basin
from nile.compiled import LANES, entry_point, lane_array
from nile.errors import InputError
from nile.objective import signs
from nile.policies.form import Form
from nile.simulation.episodes import Controls, compile_controls, forcing, place_requests
from nile.simulation.indicators import Reduction, objective_of, recipe, select
from nile.simulation.month import begin_month, run_month, start_episodes
from nile.simulation.state import Probes, compile_signals, first_memory_row, read_signals, row_of, state_in
from nile.units import MONTH_SECONDS, Floats, Integers

Observation = NDArray[np.float32]
_LARGEST_OBSERVATION = 10.0
_RESET = -1


@entry_point
def _advance(
    river: River,
    controls: Controls,
    recorded: Probes,
    rewarding: Floats,
    blocks: Floats,
    scratch: Floats,
    flows_m3s: Floats,
    trends: Floats,
    futures: Integers,
    month: int,
    actions: Floats,
    observations: Observation,
    rewards: Floats,
) -> bool:
    """Run one month of every episode, or reset. False, with nothing changed, if an action is not finite."""
    for share in actions.flat:
        if (np.float64(share).view(np.int64) >> 52) & 0x7FF == 0x7FF:  # kernels assume finite numbers; bits do not
            return False
    seconds, outputs, values = MONTH_SECONDS[month % 12], scratch[0][: actions.shape[1]], scratch[1]
    for block in range(len(blocks)):
        first, state = block * LANES, state_in(blocks[block])
        own = futures[first : first + LANES]
        if month == _RESET:
            start_episodes(river, state, trends, own)
        else:
            for lane in range(len(own)):
                for dam in range(len(outputs)):
                    outputs[dam, lane] = min(max(actions[first + lane, dam], 0.0), 1.0)
            place_requests(controls, outputs, state.rows, seconds, values)
            run_month(river, state, month, flows_m3s, own)
            read_signals(recorded, state.rows, seconds, values)
            for objective in range(len(rewarding)):
                method, threshold, sign = rewarding[objective]
                for lane in range(len(own)):
                    value = values[objective, lane]
                    if method == Reduction.SHARE_BELOW.value:
                        value = 1.0 if value < threshold else 0.0
                    rewards[first + lane, objective] = sign * value
        begin_month(river, state, month + 1)
        read_signals(controls.inputs, state.rows, seconds, values)
        for lane in range(len(own)):
            for index in range(observations.shape[1]):
                observations[first + lane, index] = min(max(values[index, lane], 0.0), _LARGEST_OBSERVATION)
    return True


class SteppedEpisodes:
    """So many episodes on one basin, all in the same month."""

    def __init__(
        self,
        count: int,
        form_for: Callable[[Basin], Form],
        basin: str | Path | Basin,
        inflows: str | Path | Futures | None,
        without: Sequence[str],
    ) -> None:
        self.basin = load_basin(basin).without(without)
        record = load_inflows(inflows, self.basin) if isinstance(inflows, str | Path) else inflows
        self._record = None if record is None else on_basin(record, self.basin)
        self.months = self.basin.horizon_months if self._record is None else self._record.months
        check_future_count(count, self.months)
        chosen = select(self.basin, self.basin.objective_names)
        self.objectives = tuple(objective_of(self.basin, indicator) for indicator in chosen)
        recipes = [recipe(self.basin, indicator) for indicator in chosen]
        for objective, each in zip(self.objectives, recipes, strict=True):
            if each.reduction not in (Reduction.YEARLY_SUM, Reduction.SHARE_BELOW):
                raise InputError(f"{self.basin.name}: the objective {objective.name} is no sum of monthly rewards")
        self._signs = -signs(self.objectives)
        self._is_share = np.array([objective.is_share for objective in self.objectives])
        rewarding = np.column_stack([[(each.reduction, each.setting) for each in recipes], self._signs])
        self.form = form = form_for(self.basin)
        recorded = compile_signals(self.basin, [each.signal for each in recipes])
        self._program = compile_river(self.basin), compile_controls(self.basin, form), recorded, rewarding
        self._blocks = lane_array(math.ceil(count / LANES), first_memory_row(len(self.basin.river)))
        self._scratch = lane_array(2, max(form.inputs, 2 * form.outputs, len(recipes)))
        self._count, self._month = count, self.months
        self._shapes = (count, form.outputs), (count, form.inputs), (count, len(recipes))

        self.reward_dim = len(recipes)
        largest = np.where(self._is_share, 1, np.inf) * self._signs
        self.reward_space = Box(np.minimum(largest, 0), np.maximum(largest, 0), dtype=np.float64)

    def objectives_of(self, episode_return: ArrayLike) -> Floats:
        """The objectives, in their own units, from the sum of an episode's rewards."""
        return np.asarray(episode_return) * self._signs / np.where(self._is_share, self.months, self.months / 12) + 0.0

    def _spaces(self) -> tuple[Space[Any], Space[Any]]:
        """Of one episode's observation and action."""
        dams, form = self.basin.operated_dams, self.form
        bounded = [dam.spills and dam.capacity_mcm <= (dam.storage_scale_mcm or np.inf) for dam in dams]
        bounded += [*[True] * (form.inputs - len(dams) - 1), False]  # the calendar, and last the inflow
        highest = np.where(bounded, 1, _LARGEST_OBSERVATION).astype(np.float32)
        return Box(np.zeros_like(highest), highest), Box(0, 1, (form.outputs,), np.float32)

    def _begin(self, random: np.random.Generator) -> tuple[Observation, Futures]:
        """With new futures, or traces of the record, which are returned too."""
        if self._record is None:
            futures = generate(self.basin, self._count, int(random.integers(2**63)), Stream.ENVIRONMENT)
            if len(futures) < self._count:  # nothing in the basin varies
                futures = futures.rows(np.zeros(self._count, np.int64))
        else:
            futures = self._record.rows(random.integers(len(self._record), size=self._count))
        self._forcing = (*forcing(self.basin, futures), np.arange(self._count))
        self._month = _RESET
        return self._run(np.zeros(self._shapes[0]))[0], futures

    def _run(self, actions: Floats) -> tuple[Observation, Floats]:
        observations, rewards = np.empty(self._shapes[1], np.float32), np.empty(self._shapes[2])
        if not _advance(
            *self._program, self._blocks, self._scratch, *self._forcing, self._month, actions, observations, rewards
        ):
            raise ValueError(f"the action must be finite, not {actions.squeeze()}")
        self._month += 1
        return observations, rewards

    def _read(self, name: str, quantity: str) -> Floats:
        return self._blocks[:, row_of(self.basin, name, quantity)].flatten()[: self._count]
