"""Whole episodes of a block of policies, one per lane."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nile.basin.arrays import Records, River, compile_river
from nile.basin.futures import Futures
from nile.basin.schema import Basin
from nile.compiled import LANES, entry_point, kernel, lane_array
from nile.errors import InputError
from nile.policies import families, rule
from nile.policies.families import Brain, new_brain
from nile.policies.form import Form, Signal
from nile.simulation.month import begin_month, run_month, start_episodes
from nile.simulation.reductions import reduce_series
from nile.simulation.state import (
    FIRST_CLAUSE_ROW,
    SPARE_ROW,
    Probes,
    State,
    compile_signals,
    new_state,
    read_signals,
    row_of,
)
from nile.units import MONTH_SECONDS, Floats, Integers

_OUTLET = np.dtype([("row", "i8"), ("bias", "f8"), ("largest_m3s", "f8"), ("ceiling", "i8")])


class Controls(NamedTuple):
    """A wiring compiled against a basin."""

    first_dam: int
    inputs: Probes
    multipliers: Probes
    """One for each outlet, then the ceilings of those that have one."""
    outlets: Records


@dataclass(frozen=True, eq=False)
class Override:
    """One policy that runs some of the dams, whatever the policies under test ask of them."""

    form: Form
    parameters: Floats
    dams: tuple[str, ...]


class Program(NamedTuple):
    """All that a worker needs, other than parameters and futures. It is never written to."""

    river: River
    controls: Controls
    override: Controls
    """A second policy that has the last word at some dams. It has no outputs if there is none."""
    recorded: Probes
    reductions: Floats


class Workspace(NamedTuple):
    """One worker's memory."""

    state: State
    brain: Brain
    override: Brain
    multipliers: Floats
    futures: Integers
    recorded: Floats
    series: Floats
    scratch: Floats


def compile_controls(basin: Basin, form: Form, dams: Sequence[str] | None = None) -> Controls:
    if form.wiring is None:
        raise InputError("these policies were not made for a river")
    outlets = form.wiring.outlets
    largest_m3s = {dam.name: dam.largest_request_m3s for dam in basin.dams}
    signals, compiled = [outlet.times for outlet in outlets], []
    for outlet in outlets:
        row = row_of(basin, outlet.dam, "request_m3s")
        row = row if dams is None or outlet.dam in dams else SPARE_ROW
        compiled.append((row, outlet.bias, largest_m3s[outlet.dam], len(signals) if outlet.at_most else 0))
        signals += [outlet.at_most] if outlet.at_most else []
    return Controls(
        [node.name for node in basin.river].index(outlets[0].dam),
        compile_signals(basin, form.wiring.inputs),
        compile_signals(basin, signals),
        np.array(compiled, _OUTLET),
    )


def compile_program(
    basin: Basin, form: Form, recorded: Sequence[Signal], reductions: Floats, override: Override | None = None
) -> Program:
    controls = compile_controls(basin, form)
    unused = controls._replace(outlets=controls.outlets[:0])
    second = unused if override is None else compile_controls(basin, override.form, override.dams)
    return Program(compile_river(basin), controls, second, compile_signals(basin, recorded), reductions)


def new_workspace(program: Program, form: Form, months: int, override: Override | None = None) -> Workspace:
    brain = second = new_brain(form)
    if override is not None:
        second = new_brain(override.form)
        second.parameters[:] = families.prepare(override.form, override.parameters[None]).T
    return Workspace(
        new_state(len(program.river.nodes)),
        brain,
        second,
        lane_array(max(len(each.multipliers.signals) for each in (program.controls, program.override))),
        np.zeros(LANES, np.int64),
        lane_array(len(program.recorded.signals)),
        lane_array(len(program.recorded.signals), months),
        lane_array(months + 2),
    )


def forcing(basin: Basin, futures: Futures) -> tuple[Floats, Floats]:
    """The inflows and each future's demand growth, checked, because kernels do not check their indices."""
    flows_m3s = np.require(futures.flows_m3s, float, ["C", "W"])
    if flows_m3s.ndim != 3 or flows_m3s.shape[2] != len(basin.inflows) or futures.months < 12 or not len(futures):
        raise InputError(f"{futures.label}: expected (futures, 12 or more months, {len(basin.inflows)} inflows)")
    growth = basin.demand_growth if futures.demand_growth is None else futures.demand_growth
    return flows_m3s, np.full(len(futures), growth, float)


@kernel
def place_requests(controls: Controls, outputs: Floats, rows: Floats, seconds: float, multipliers: Floats) -> None:
    lanes = rows.shape[1]
    read_signals(controls.multipliers, rows, seconds, multipliers)
    for output in range(len(outputs)):
        row = controls.outlets[output].row
        for lane in range(lanes):
            rows[row, lane] = 0.0
    for output in range(len(outputs)):
        row, bias = controls.outlets[output].row, controls.outlets[output].bias
        ceiling = controls.outlets[output].ceiling
        for lane in range(lanes):
            flow_m3s = (bias + outputs[output, lane]) * multipliers[output, lane]
            rows[row, lane] += min(flow_m3s, multipliers[ceiling, lane]) if ceiling else flow_m3s
    for output in range(len(outputs)):
        row, largest_m3s = controls.outlets[output].row, controls.outlets[output].largest_m3s
        for lane in range(lanes):
            rows[row, lane] = min(max(rows[row, lane], 0.0), largest_m3s)


@kernel
def _decide(river: River, controls: Controls, brain: Brain, rows: Floats, month: int, multipliers: Floats) -> None:
    seconds = MONTH_SECONDS[month % 12]
    read_signals(controls.inputs, rows, seconds, brain.inputs)
    if brain.family == families.RULE:
        gerd, asked = river.nodes[controls.first_dam], rows[FIRST_CLAUSE_ROW:]
        rule.act(river.pieces, gerd, month, brain.parameters, brain.inputs, brain.hidden, brain.outputs, asked)
    else:
        families.act(brain)
    place_requests(controls, brain.outputs, rows, seconds, multipliers)


@entry_point
def run_episodes(
    program: Program, space: Workspace, parameters: Floats, flows_m3s: Floats, growth: Floats, results: Floats
) -> None:
    """Every policy in every future, a block at a time. The last block's series stay in the workspace."""
    river, state, brain = program.river, space.state, space.brain
    future_count, months = flows_m3s.shape[:2]
    episodes = len(parameters) * future_count
    for first in range(0, episodes, LANES):
        futures = space.futures[: min(LANES, episodes - first)]
        for lane in range(len(futures)):
            policy, futures[lane] = divmod(first + lane, future_count)
            for parameter in range(parameters.shape[1]):
                brain.parameters[parameter, lane] = parameters[policy, parameter]
        start_episodes(river, state, growth, futures)
        for month in range(months):
            begin_month(river, state, month)
            _decide(river, program.controls, brain, state.rows, month, space.multipliers)
            if len(program.override.outlets):
                _decide(river, program.override, space.override, state.rows, month, space.multipliers)
            run_month(river, state, month, flows_m3s, futures)
            read_signals(program.recorded, state.rows, MONTH_SECONDS[month % 12], space.recorded)
            for signal in range(len(space.recorded)):
                for lane in range(space.recorded.shape[1]):
                    space.series[signal, month, lane] = space.recorded[signal, lane]
        for signal in range(len(program.reductions)):
            method, setting = program.reductions[signal, 0], program.reductions[signal, 1]
            reduce_series(int(method), setting, space.series[signal], space.scratch)
            for lane in range(len(futures)):
                results[first + lane, signal] = space.scratch[0, lane]
