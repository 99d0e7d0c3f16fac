"""The commands about written rules and deals."""

import json
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nile.cli import common, river_options
from nile.cli.common import AsJson, AtLeast, AtMost, FrontName, Jobs
from nile.cli.river_options import BasinName, Columns, Inflows, InflowUnit, Read, Without, Years
from nile.errors import InputError
from nile.files import write_atomically

if TYPE_CHECKING:
    from nile.rules.rule import Rule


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
    import pandas as pd

    from nile.decisions.bargaining import METHODS, propose, stakes_on
    from nile.decisions.baseline import no_agreement
    from nile.decisions.deals import power_prices, priced_indicators
    from nile.decisions.limits import within
    from nile.fronts.evaluation import evaluate
    from nile.fronts.files import load_front
    from nile.fronts.rules import rule_front

    loaded, limits = [load_front(front) for front in fronts], common.parse_limits(at_least, at_most)
    if len({front.name for front in loaded}) < len(loaded):
        raise InputError("two of the fronts have the same name; rename one file")
    scenario = river_options.open_scenario(context, loaded)
    stakes = stakes_on(scenario.basin, common.numbers_by_name(stake, "--stake"))
    names = list(dict.fromkeys([*(objective.name for objective in stakes), *limits]))
    measured = list(dict.fromkeys([*names, *chain(*priced_indicators(scenario.basin))]))
    table = pd.concat([evaluate(front, scenario, measured, jobs).table(measured) for front in loaded])
    rule = _written_rule(baseline) if baseline else no_agreement(scenario)
    alone = evaluate(rule_front("baseline", rule), scenario, measured).table(measured).iloc[0]
    if (allowed := within(table, limits)).empty:
        common.note("No policy is within the limits.")
    rows: list[dict[str, Any]] = []
    for proposal in propose(allowed, alone, stakes):
        shown = proposal.policy or proposal.nearest
        changes = {name: table[name][shown] - alone[name] for name in names} if shown else {}
        prices = (
            [each.sentence for each in power_prices(table.loc[[shown]].iloc[0], alone, scenario.basin)] if shown else []
        )
        rows.append(vars(proposal) | {"explanation": METHODS[proposal.method][1], "changes": changes, "prices": prices})
    if as_json:
        return typer.echo(json.dumps(rows, indent=2))
    for row in rows if rows[0]["policy"] else rows[:1]:
        heading = f"{METHODS[row['method']][0]}: {row['policy']}\n  {row['explanation']} " if row["policy"] else ""
        typer.echo(heading + row["note"])
        for name, change in row["changes"].items():
            typer.echo(f"  {name}: {change:+z.3f} against no agreement")
        for sentence in row["prices"]:
            typer.echo(f"  {sentence}")
    return None


def _written_rule(name: str) -> "Rule":
    from nile.fronts.files import load_front

    front = load_front(name)
    if len(front) > 1:
        raise InputError(f"{name}: holds {len(front)} policies, but no agreement is one written rule")
    return front.rule()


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
    from nile.basin.assumptions import assume_under
    from nile.basin.scenario import Scenario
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
    assumed = assume_under(given.record, given.basin, common.numbers_by_name(assume, "--assume"))
    scenario = Scenario.of(assumed, given.record)
    with common.progress_bar("Searching") as progress:
        if check is not None:
            found = deviations(scenario, _written_rule(check), seed, jobs, progress)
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
