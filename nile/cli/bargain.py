"""The commands about written rules and deals."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import nile
from nile.cli import common, river_options
from nile.cli.common import AsJson, AtLeast, AtMost, FrontName, Jobs
from nile.cli.river_options import BasinName, Columns, Inflows, InflowUnit, Read, Without, Years
from nile.errors import InputError
from nile.files import write_atomically

if TYPE_CHECKING:
    import pandas as pd


def bargain(
    context: typer.Context,
    fronts: Annotated[list[str], typer.Argument(metavar="FRONT...", help="The policies to choose from.")],
    stake: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=WEIGHT", help="An indicator that its country bargains on instead; repeat it."),
    ] = None,
    at_most: AtMost = None,
    at_least: AtLeast = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="RULE", help="What happens without agreement, if not the basin's own rule.")
    ] = None,
    basin: BasinName = "eastern-nile",
    inflows: Inflows = None,
    unit: InflowUnit = None,
    column: Columns = None,
    years: Years = None,
    read: Read = None,
    without: Without = None,
    jobs: Jobs = -1,
    as_json: AsJson = False,
) -> None:
    """Propose a policy by each of four bargaining methods."""
    from nile.decisions.bargaining import METHODS

    table = nile.bargain(
        [nile.load_front(front) for front in fronts],
        river_options.load_noted(context),
        stakes=common.numbers_by_name(stake, "--stake"),
        at_most=common.numbers_by_name(at_most, "--at-most"),
        at_least=common.numbers_by_name(at_least, "--at-least"),
        baseline=baseline,
        jobs=jobs,
    )
    rows = _records(table)
    if as_json:
        return typer.echo(json.dumps(rows, indent=2))
    for row in rows if rows[0]["policy"] else rows[:1]:
        heading = f"{METHODS[row['method']].title}: {row['policy']}\n  {row['explanation']} " if row["policy"] else ""
        typer.echo(heading + row["note"])
        for name, change in row["changes"].items():
            typer.echo(f"  {name}: {change:+z.3f} against no agreement")
        for sentence in row["prices"]:
            typer.echo(f"  {sentence}")
    return None


def _records(proposals: "pd.DataFrame") -> list[dict[str, Any]]:
    """As --json prints them."""
    from nile.api.bargain import CHANGE

    changes = [name for name in proposals if name.endswith(CHANGE)]
    return [
        {name: row[name] for name in ("method", "policy", "note", "nearest", "explanation")}
        | {"changes": {name.removesuffix(CHANGE): row[name] for name in changes if row[name] is not None}}
        | {"prices": row["prices"]}
        for row in proposals.astype(object).where(proposals.notna(), None).reset_index().to_dict("records")
    ]


def baseline(
    context: typer.Context,
    basin: BasinName = "eastern-nile",
    inflows: Inflows = None,
    unit: InflowUnit = None,
    column: Columns = None,
    years: Years = None,
    read: Read = None,
    without: Without = None,
    assume: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Change an assumption.")] = None,
    check: Annotated[
        str | None, typer.Option(metavar="RULE", help="Instead, ask if a party could do better alone than under this.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    jobs: Jobs = -1,
    out: Annotated[Path | None, typer.Option(metavar="RULE.toml", help="Write it as a rule file.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file at --out.")] = False,
) -> None:
    """Work out no agreement: upstream first, each party takes the clauses that serve it best."""
    from nile.api.bargain import written_rule
    from nile.api.river import with_assumptions
    from nile.decisions.baseline import deviations, values_of, work_out
    from nile.fronts.rules import rule_bytes
    from nile.rules.text import rule_text
    from nile.simulation.summary import describe

    if check is not None:
        common.refuse(context, ["out"], "--check makes no rule")
    if out is None:
        common.refuse(context, ["overwrite"], "give --out too")
    elif out.suffix.lower() != ".toml":
        raise InputError(f"{out}: a rule is written as a TOML file, such as no-agreement.toml")
    elif out.exists() and not overwrite:
        raise InputError(f"{out}: exists already; choose another file, or add --overwrite")
    common.protect(out, [*river_options.input_files(context)])
    given = river_options.open_scenario(context)
    scenario = with_assumptions(given, common.numbers_by_name(assume, "--assume"))
    assumed = scenario.basin
    with common.progress_bar("Searching") as progress:
        if check is not None:
            found = deviations(scenario, written_rule(check), seed, jobs, progress)
            return typer.echo("\n".join(each.sentence for each in found))
        rule = work_out(scenario, seed, jobs, progress)
    typer.echo(rule_text(rule, assumed) + "\n")
    for objective, value in values_of(rule, scenario, describe(assumed, assumed.interests)).items():
        typer.echo(f"{objective.label}: {objective.written(value)}")
    if out is not None:
        write_atomically(out, rule_bytes(rule))
        common.note(f"Wrote {out}")
    return None


def clauses(
    front: FrontName,
    policy: Annotated[str, typer.Argument(metavar="[POLICY]")] = "0",
    basin: BasinName = "eastern-nile",
) -> None:
    """Print a written rule as numbered clauses, and how they combine."""
    from nile.basin.files import load_basin
    from nile.fronts.evaluation import check_rules
    from nile.fronts.files import load_front
    from nile.policies.roles import notes_on_dams
    from nile.rules.text import rule_text

    rules, river = load_front(front), load_basin(basin)
    rule = rules.rule(policy)
    check_rules(rules, river)
    for note in notes_on_dams(rules.simulated_form(), river):
        typer.echo(f"{rules.name}: {note}", err=True)
    typer.echo(rule_text(rule, river))
