"""Whole episodes of a block of policies, one per lane."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nile.basin.arrays import FIRST_LOSS_COLUMN, Records, River, compile_river
from nile.basin.futures import Futures
from nile.basin.schema import Basin
from nile.compiled import LANES, entry_point, kernel, lane_array, spliced
from nile.errors import InputError
from nile.policies import families
from nile.policies.families import PolicyBlock, new_block
from nile.policies.form import Form, Signal, Wiring
from nile.policies.roles import dams_meant
from nile.rules import kernel as rules
from nile.simulation.month import begin_month, run_month, start_episodes
from nile.simulation.reductions import reduce_series
from nile.simulation.state import (
    SPARE_ROW,
    Probes,
    State,
    compile_signals,
    first_memory_row,
    new_state,
    read_signals,
    row_of,
)
from nile.units import MONTH_SECONDS, Floats, Integers

_OUTLET = np.dtype([("row", "i8"), ("bias", "f8"), ("largest_m3s", "f8"), ("ceiling", "i8"), ("is_floor", "i8")])


class Controls(NamedTuple):
    """A wiring, or a layout of clauses, compiled against a basin."""

    rule: rules.CompiledRule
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
    """A second policy that has the last word at some dams."""
    has_override: bool
    recorded: Probes
    reductions: Floats
    pooled: Integers
    """The recorded signals whose every month is handed back."""


class Workspace(NamedTuple):
    """One worker's memory."""

    state: State
    policies: PolicyBlock
    override: PolicyBlock
    override_parameters: Floats
    multipliers: Floats
    futures: Integers
    recorded: Floats
    series: Floats
    scratch: Floats


def compile_controls(basin: Basin, form: Form, only: Sequence[str] | None = None) -> Controls:
    """`only` names the basin's dams that it may operate."""
    if form.wiring is None and form.family != "rule":
        raise InputError("these policies were not made for a river")
    dams, wiring = dams_meant(form, basin), form.wiring or Wiring(inputs=(), outlets=())

    def on_basin(signal: Signal) -> Signal:
        """A dam that is gone holds nothing and serves nobody."""
        names = [
            dams[name].name if name in dams else name for name in signal.of if name in dams or name not in form.dams
        ]
        return signal.model_copy(update={"of": tuple(names)})

    signals, outlets = [outlet.times for outlet in wiring.outlets], []
    for outlet in wiring.outlets:
        dam, ceiling = dams.get(outlet.dam), len(signals) if outlet.at_most else 0
        if dam is not None and (only is None or dam.name in only):
            row = row_of(basin, dam.name, "request_m3s")
            outlets.append((row, outlet.bias, dam.largest_request_m3s, ceiling, outlet.is_floor))
        else:
            outlets.append((SPARE_ROW, 0, 0, ceiling, False))
        signals += [outlet.at_most] if outlet.at_most else []
    return Controls(
        rules.compile_rule(basin, form.clauses, dams, only if form.family == "rule" else None),
        compile_signals(basin, list(map(on_basin, wiring.inputs))),
        compile_signals(basin, list(map(on_basin, signals))),
        np.array(outlets, _OUTLET),
    )


def compile_program(
    basin: Basin,
    form: Form,
    recorded: Probes,
    reductions: Sequence[tuple[int, float]] = (),
    pooled: Sequence[int] = (),
    override: Override | None = None,
) -> Program:
    # The policy must not count on what it would have done at the overridden dams, such as help that others pass on.
    kept = None if override is None else [dam.name for dam in basin.dams if dam.name not in override.dams]
    controls = compile_controls(basin, form, kept)
    return Program(
        compile_river(basin),
        controls,
        controls if override is None else compile_controls(basin, override.form, override.dams),
        override is not None,
        recorded,
        np.array(reductions, float).reshape(-1, 2),
        np.array(pooled, np.int64),
    )


def new_workspace(program: Program, form: Form, months: int, override: Override | None = None) -> Workspace:
    policies, node_count = new_block(form), len(program.river.nodes)
    state = new_state(node_count, len(policies.hidden))
    policies = second = policies._replace(hidden=state.rows[first_memory_row(node_count) :])
    second_parameters = np.empty((0, 0))
    if override is not None:
        second, second_parameters = new_block(override.form), families.prepare(override.form, override.parameters[None])
    return Workspace(
        state,
        policies,
        second,
        second_parameters,
        lane_array(max(len(each.multipliers.signals) for each in (program.controls, program.override))),
        np.zeros(LANES, np.int64),
        lane_array(len(program.recorded.signals)),
        lane_array(len(program.recorded.signals), months),
        lane_array(months + 2),
    )


def forcing(basin: Basin, futures: Futures) -> tuple[Floats, Floats]:
    """The inflows and each future's trends, checked, because kernels do not check their indices."""
    flows_m3s = np.require(futures.flows_m3s, float, ["C", "W"])
    if flows_m3s.ndim != 3 or flows_m3s.shape[2] != len(basin.inflows) or futures.months < 12 or not len(futures):
        raise InputError(f"{futures.label}: expected (futures, 12 or more months, {len(basin.inflows)} inflows)")
    trends = np.zeros((len(futures), FIRST_LOSS_COLUMN + len(basin.reaches)))
    trends[:, 0] = futures.demand_growth is None
    for rates in (futures.demand_growth, futures.extra_growth):
        trends[:, 1] += 0 if rates is None else rates
    for column, reach in enumerate(basin.reaches, FIRST_LOSS_COLUMN):
        trends[:, column] = futures.loss_fractions.get(reach.name, reach.loss_fraction)
    return flows_m3s, trends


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
        ceiling, is_floor = controls.outlets[output].ceiling, controls.outlets[output].is_floor
        for lane in range(lanes):
            flow_m3s = (bias + outputs[output, lane]) * multipliers[output, lane]
            flow_m3s = min(flow_m3s, multipliers[ceiling, lane]) if ceiling else flow_m3s
            rows[row, lane] = max(rows[row, lane], flow_m3s) if is_floor else rows[row, lane] + flow_m3s
    for output in range(len(outputs)):
        row, largest_m3s = controls.outlets[output].row, controls.outlets[output].largest_m3s
        for lane in range(lanes):
            rows[row, lane] = min(max(rows[row, lane], 0.0), largest_m3s)


@spliced
def _decide(
    river: River,
    controls: Controls,
    policies: PolicyBlock,
    parameters: Floats,
    state: State,
    month: int,
    multipliers: Floats,
) -> None:
    if policies.family == families.RULE:
        rules.act(controls.rule, river, state.nodes, month, policies.parameters, policies.hidden)
    else:
        read_signals(controls.inputs, state.rows, MONTH_SECONDS[month % 12], policies.inputs)
        families.act(policies, parameters)
        place_requests(controls, policies.outputs, state.rows, MONTH_SECONDS[month % 12], multipliers)


@entry_point
def run_episodes(
    program: Program,
    space: Workspace,
    parameters: Floats,
    flows_m3s: Floats,
    trends: Floats,
    results: Floats,
    pooled: Floats,
) -> None:
    """Every policy in every future, a block at a time. The last block's series stay in the workspace.

    `results` goes by episode and reduction, and `pooled` by pooled signal, episode and month.
    """
    river, state, policies = program.river, space.state, space.policies
    future_count, months = flows_m3s.shape[:2]
    episodes = len(parameters) * future_count
    for first in range(0, episodes, LANES):
        futures = space.futures[: min(LANES, episodes - first)]
        for lane in range(len(futures)):
            futures[lane] = (first + lane) % future_count
        families.fill_lanes(policies, parameters, first, future_count)
        if program.has_override:
            families.fill_lanes(space.override, space.override_parameters, first, episodes)
        start_episodes(river, state, trends, futures)
        for month in range(months):
            begin_month(river, state, month)
            _decide(river, program.controls, policies, parameters, state, month, space.multipliers)
            if program.has_override:
                _decide(
                    river, program.override, space.override, space.override_parameters, state, month, space.multipliers
                )
            run_month(river, state, month, flows_m3s, futures)
            read_signals(program.recorded, state.rows, MONTH_SECONDS[month % 12], space.recorded)
            for signal in range(len(space.recorded)):
                for lane in range(space.recorded.shape[1]):
                    space.series[signal, month, lane] = space.recorded[signal, lane]
        for place in range(len(program.pooled)):
            series = space.series[program.pooled[place]]
            for lane in range(len(futures)):
                for month in range(months):
                    pooled[place, first + lane, month] = series[month, lane]
        for signal in range(len(program.reductions)):
            method, setting = program.reductions[signal, 0], program.reductions[signal, 1]
            reduce_series(int(method), setting, space.series[signal], space.scratch)
            for lane in range(len(futures)):
                results[first + lane, signal] = space.scratch[0, lane]
