"""A written rule as plain text."""

from textwrap import indent

import pandas as pd

from nile.basin.schema import Basin
from nile.language import _, later
from nile.rules.clause import Clause
from nile.rules.least import ReleaseTable
from nile.rules.rule import Rule


def table_of(clause: Clause) -> pd.DataFrame | None:
    """The table that a clause's sentence refers to."""
    if not isinstance(clause, ReleaseTable):
        return None
    return pd.DataFrame(
        [[f"{value:g}" for value in row] for row in clause.release_bcm],
        pd.Index([f"{inflow:g}" for inflow in clause.inflow_bcm], name=_("Inflow, BCM")),
        [_("{level} m", level=f"{level:g}") for level in clause.level_m],
    )


TABLE_NOTE = later(
    "Releases in BCM a year. Between entries they are interpolated, and beyond the ends the nearest counts."
)


def rule_text(rule: Rule, basin: Basin) -> str:
    lines = [_(rule.description), ""] if rule.description else []
    for number, (clause, sentence) in enumerate(zip(rule.clauses, rule.sentences(basin), strict=True), 1):
        lines.append(f"{number}. {_(clause.title)}. {sentence}")
        if (table := table_of(clause)) is not None:
            lines.append(indent(f"{table.reset_index().to_string(index=False)}\n{_(TABLE_NOTE)}", "   "))
    return "\n".join([*lines, "", *rule.combination(basin)])
