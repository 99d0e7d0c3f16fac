"""Commands that simulate fronts."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from nile.cli import common, river_options
from nile.cli.common import AsJson, FrontName, Jobs, Scheduler, TableOut
from nile.cli.river_options import BasinName, Columns, Inflows, InflowUnit, Read, Without, Years
from nile.errors import InputError

if TYPE_CHECKING:
    from nile.fronts.front import Front


def _is_for_environment(context: typer.Context, front: "Front", *further: str) -> bool:
    if front.environment:
        common.refuse(context, [*river_options.NAMES, *further], f"{front.name} is for {front.environment}")
    return front.environment is not None


def evaluate(
    context: typer.Context,
    front: FrontName,
    basin: BasinName = "eastern-nile",
    inflows: Inflows = None,
    unit: InflowUnit = None,
    column: Columns = None,
    years: Years = None,
    read: Read = None,
    without: Without = None,
    every: Annotated[bool, typer.Option("--all", help="Add every further indicator, and the bad tails.")] = False,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    out: TableOut = None,
) -> None:
    """Write each policy's objectives as CSV: their means over the futures."""
    from nile.fronts import evaluation
    from nile.fronts.files import load_front
    from nile.fronts.returns import evaluate_returns
    from nile.parallel import cluster

    common.check_table_out(out, [front, *river_options.input_files(context)])
    loaded = load_front(front)
    if _is_for_environment(context, loaded, "every"):
        with cluster(scheduler):
            return common.write_table(evaluate_returns(loaded, jobs).table().reset_index(), out)
    scenario = river_options.open_scenario(context, [loaded])
    names = None if every else list(scenario.basin.objective_names)
    with cluster(scheduler), common.progress_bar("Simulating") as progress:
        measured = evaluation.evaluate(loaded, scenario, names, jobs, progress)
    return common.write_table(measured.table(names).reset_index(), out)


def replay(
    context: typer.Context,
    front: FrontName,
    policy: Annotated[str, typer.Argument(metavar="POLICY", help="The policy's name, or its row counted from 0.")],
    basin: BasinName = "eastern-nile",
    inflows: Inflows = None,
    unit: InflowUnit = None,
    column: Columns = None,
    years: Years = None,
    read: Read = None,
    without: Without = None,
    future: Annotated[int, typer.Option(min=1, help="Which future, counted from 1.")] = 1,
    all_futures: Annotated[bool, typer.Option("--all-futures", help="Every future.")] = False,
    out: TableOut = None,
) -> None:
    """Write one policy's levels, flows and energy as CSV, month by month."""
    from nile.fronts.evaluation import replay_policy
    from nile.fronts.files import load_front
    from nile.fronts.returns import path_table

    common.check_table_out(out, [front, *river_options.input_files(context)])
    loaded = load_front(front)
    if all_futures:
        common.refuse(context, ["future"], "--all-futures gives every one")
    if _is_for_environment(context, loaded, "all_futures"):
        return common.write_table(path_table(loaded, policy, future - 1), out)
    scenario = river_options.open_scenario(context, [loaded])
    if future > len(scenario.futures):
        raise InputError(f"--future {future}: there are only {len(scenario.futures)}")
    return common.write_table(replay_policy(loaded, policy, scenario).table(None if all_futures else future - 1), out)


def compare(
    context: typer.Context,
    fronts: Annotated[list[str], typer.Argument(metavar="FRONT...", help="Fronts' names or files.")],
    basin: BasinName = "eastern-nile",
    inflows: Inflows = None,
    unit: InflowUnit = None,
    column: Columns = None,
    years: Years = None,
    read: Read = None,
    without: Without = None,
    objective: Annotated[
        list[str] | None, typer.Option(help="An indicator to compare on; repeat it. By default the fronts' own.")
    ] = None,
    as_recorded: Annotated[bool, typer.Option("--as-recorded", help="Take the files' values unverified.")] = False,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Compare fronts by hypervolume, additive ε and IGD+, after simulating them on the same futures."""
    from nile.basin.files import load_basin
    from nile.fronts import evaluation
    from nile.fronts.comparison import (
        check_same_problem,
        load_recorded,
        quality_table,
        recorded_objectives,
        shared_objectives,
    )
    from nile.fronts.files import load_front
    from nile.fronts.returns import evaluate_returns
    from nile.parallel import cluster
    from nile.simulation.summary import TAIL, describe

    if as_recorded:
        unused = [name for name in (*river_options.NAMES, "jobs", "scheduler") if name not in ("basin", "column")]
        common.refuse(context, unused, "nothing is simulated")
        loaded = load_recorded(fronts, load_basin(basin), river_options.column_meanings(column))
        if all(front.form for front in loaded):
            common.refuse(context, ["basin"], "these fronts name their own objectives")
    else:
        loaded = [load_front(front) for front in fronts]
        check_same_problem(loaded)
    shared = shared_objectives(loaded)
    if as_recorded:
        objectives = recorded_objectives(loaded, objective or ())
        common.note("Unverified: these are the files' own values, which may come from different basins and futures.")
    elif _is_for_environment(context, loaded[0], "objective"):
        with cluster(scheduler):
            loaded = [evaluate_returns(front, jobs) for front in loaded]
        objectives = loaded[0].objectives
    else:
        scenario = river_options.open_scenario(context, loaded)
        own = [each.name for each in shared or () if each.name.removesuffix(TAIL) in scenario.basin.indicators]
        names = list(dict.fromkeys(objective or (own if len(own) > 1 else scenario.basin.objective_names)))
        if len(names) < 2:
            raise InputError("--objective: a comparison needs two or more")
        objectives = describe(scenario.basin, names)
        with cluster(scheduler):
            loaded = [evaluation.evaluate(front, scenario, names, jobs) for front in loaded]
    differing = (
        ""
        if shared or objective or not all(each.objectives for each in loaded)
        else "These fronts were trained for different objectives. "
    )
    directions = [
        each.name + (f" ({'min' if each.lower_is_better else 'max'})" if as_recorded else "") for each in objectives
    ]
    common.note(f"{differing}Compared on {', '.join(directions)}.")
    table = (
        quality_table(loaded, objectives).set_axis(fronts).reset_index(names="front").assign(verified=not as_recorded)
    )
    typer.echo(json.dumps(table.to_dict("records"), indent=2) if as_json else table.to_string(index=False))
