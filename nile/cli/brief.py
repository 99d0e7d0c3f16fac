"""The brief command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import nile
from nile.cli import common, river_options
from nile.cli.common import FrontName
from nile.cli.river_options import BasinName, Columns, Inflows, InflowUnit, Read, Without, Years
from nile.errors import InputError
from nile.files import write_atomically

if TYPE_CHECKING:
    from nile.basin.scenario import Scenario
    from nile.fronts.front import Front
    from nile.rules.rule import Rule


def brief(
    context: typer.Context,
    party: Annotated[str, typer.Argument(metavar="PARTY", help="The country that it is for.")],
    front: FrontName,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")],
    policy: Annotated[
        str | None, typer.Argument(metavar="[POLICY]", help="By default the Nash deal, or the nearest to a deal.")
    ] = None,
    basin: BasinName = "eastern-nile",
    inflows: Inflows = None,
    unit: InflowUnit = None,
    column: Columns = None,
    years: Years = None,
    read: Read = None,
    without: Without = None,
    language: Annotated[str, typer.Option(metavar="L", help="en, ar for Arabic, or am for Amharic.")] = "en",
) -> None:
    """Write a party's briefing on a policy: two A4 pages to print."""
    from nile.api.river import report_run
    from nile.basin.readers import reader_of
    from nile.decisions.baseline import no_agreement
    from nile.decisions.stakes import party_named
    from nile.language import writing_for
    from nile.reports.briefing import briefing

    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {out}: a briefing is an HTML file, such as briefing.html, which a browser prints")
    common.protect(out, [front, *river_options.input_files(context)])
    common.protect_documents(out)
    loaded = nile.load_front(front)
    scenario = river_options.load_noted(context)
    reader = reader_of(language, scenario.basin)
    party, rule = party_named(scenario.basin, party), no_agreement(scenario)
    if policy is None and len(loaded) > 1:
        policy = _proposed(loaded, scenario, rule)
    else:
        report_run([loaded], scenario)
        policy = loaded.policies[0] if policy is None else policy
    with writing_for(reader):
        page = briefing(loaded, policy, scenario, party, rule)
    write_atomically(out, page.encode())
    common.note(f"Wrote {out}")


def _proposed(front: "Front", scenario: "Scenario", rule: "Rule") -> str:
    nash = nile.bargain(front, scenario, baseline=rule).loc["nash"].dropna()
    if "policy" not in nash:
        common.note(nash["note"])
        return str(nash["nearest"])
    common.note(f"The policy is {nash['policy']}, the Nash deal of {front.name}.")
    return str(nash["policy"])
