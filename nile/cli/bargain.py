"""The bargain and clauses commands."""

import json
from typing import Annotated, Any

import typer

from nile.cli import common
from nile.cli.common import AsJson, AtLeast, AtMost, BasinName, FrontName, Inflows, InflowUnit, Jobs
from nile.errors import InputError


def bargain(
    fronts: Annotated[list[str], typer.Argument(metavar="FRONT...", help="The policies to choose from.")],
    stake: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=WEIGHT", help="An indicator that its country bargains on instead; repeat it."),
    ] = None,
    at_most: AtMost = None,
    at_least: AtLeast = None,
    baseline: Annotated[str, typer.Option(metavar="RULE", help="What happens without agreement.")] = "no-agreement",
    basin: BasinName = "eastern-nile",
    inflows: Inflows = None,
    unit: InflowUnit = None,
    without: common.Without = None,
    jobs: Jobs = -1,
    as_json: AsJson = False,
) -> None:
    """Propose a policy by each of four bargaining methods."""
    import pandas as pd

    from nile.decisions.bargaining import METHODS, gains, propose, stakes_on
    from nile.decisions.picks import within
    from nile.fronts.evaluation import evaluate
    from nile.fronts.files import load_front
    from nile.fronts.rules import load_rule, rule_front

    loaded, limits = [load_front(front) for front in fronts], common.parse_limits(at_least, at_most)
    if len({front.name for front in loaded}) < len(loaded):
        raise InputError("two of the fronts have the same name; rename one file")
    scenario = common.open_scenario(basin, inflows, unit, without, loaded)
    stakes = stakes_on(scenario.basin, common.numbers_by_name(stake, "--stake"))
    names = list(dict.fromkeys([*(objective.name for objective in stakes), *limits]))
    table = pd.concat([evaluate(front, scenario, names, jobs).table(names) for front in loaded])
    alone = evaluate(rule_front("baseline", load_rule(baseline)), scenario, names).table(names).iloc[0]
    if (allowed := within(table, limits)).empty:
        common.note("No policy is within the limits.")
    rows: list[dict[str, Any]] = []
    for proposal in propose(gains(table, alone, stakes), list(allowed.index)):
        changes = {name: table[name][proposal.policy] - alone[name] for name in names} if proposal.policy else {}
        rows.append(vars(proposal) | {"explanation": METHODS[proposal.method][1], "changes": changes})
    if as_json:
        return typer.echo(json.dumps(rows, indent=2))
    for row in rows:
        typer.echo(f"{METHODS[row['method']][0]}: {row['policy'] or 'none'}\n  {row['explanation']} {row['note']}")
        for name, change in row["changes"].items():
            typer.echo(f"  {name}: {change:+.3f} against no agreement")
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
