"""Commands that simulate fronts."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

import nile
from nile.cli import common, river_options
from nile.cli.common import AsJson, FrontName, Jobs, Scheduler, TableOut
from nile.cli.river_options import BasinName, Columns, Inflows, InflowUnit, Read, Without, Years

if TYPE_CHECKING:
    from nile.basin.scenario import Scenario
    from nile.fronts.front import Front


def _scenario_for(context: typer.Context, front: "Front", *for_rivers: str) -> "Scenario | None":
    """None for an environment's front, which takes neither a river's options nor these further ones."""
    if not front.environment:
        return river_options.load_noted(context)
    common.refuse(context, [*river_options.NAMES, *for_rivers], f"{front.name} is for {front.environment}")
    return None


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
    from nile.parallel import cluster

    common.check_table_out(out, [front, *river_options.input_files(context)])
    loaded = nile.load_front(front)
    scenario = _scenario_for(context, loaded, "every")
    with cluster(scheduler), common.progress_bar("Simulating") as progress:
        table = nile.evaluate(loaded, scenario, indicators="all" if every else None, jobs=jobs, progress=progress)
    common.write_table(table.reset_index(), out)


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
    common.check_table_out(out, [front, *river_options.input_files(context)])
    loaded = nile.load_front(front)
    if all_futures:
        common.refuse(context, ["future"], "--all-futures gives every one")
    scenario = _scenario_for(context, loaded, "all_futures")
    common.write_table(nile.replay(loaded, policy, scenario, future="all" if all_futures else future), out)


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
    from nile.parallel import cluster

    if as_recorded:
        unused = [name for name in (*river_options.NAMES, "jobs", "scheduler") if name not in ("basin", "column")]
        common.refuse(context, unused, "nothing is simulated")
        columns = river_options.column_meanings(column)
        table = nile.compare(
            fronts, basin=common.typed(context, "basin"), objectives=objective, as_recorded=True, columns=columns
        )
    else:
        loaded = [nile.load_front(front) for front in fronts]
        scenario = _scenario_for(context, loaded[0], "objective")
        with cluster(scheduler):
            table = nile.compare(loaded, scenario, objectives=objective, jobs=jobs)
    table = table.set_axis(fronts).reset_index(names="front").assign(verified=not as_recorded)
    typer.echo(json.dumps(table.to_dict("records"), indent=2) if as_json else table.to_string(index=False))
