"""Whose limits hold, as tables that are read by their colours and signs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

import pandas as pd
import streamlit as st

from nile.decisions.finalists import Standing, losers
from nile.fronts.rules import NO_AGREEMENT
from nile.language import _, listed, named
from nile.objective import Objective

from ..widgets import plain

_STYLE = """<style>
.verdicts { overflow-x: auto; }
.verdicts table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; line-height: 1.3; }
.verdicts :is(th, td) { padding: 0.25rem 0.4rem; text-align: center; border-block-start: 1px solid #e5e7eb; }
.verdicts thead :is(th, td) { border: 0; font-weight: 600; vertical-align: top; }
.verdicts :is(tbody th, thead th:first-child) { text-align: start; padding-inline-start: 0; }
.verdicts tbody th { font-weight: 600; }
.verdicts small { font-weight: normal; font-size: 0.8rem; color: #4b5563; }
.verdicts thead small { display: block; }
.verdicts tbody small { margin-inline-start: 0.4rem; }
.verdicts .figures :is(th, td) { border: 0; padding-block: 0 0.15rem; font-size: 0.85rem; font-weight: normal; }
.verdicts .figures strong { color: #9a3412; }
.verdicts .badge { padding: 0.1rem 0.6rem; border-radius: 1rem; white-space: nowrap; font-size: 0.9rem; }
.verdicts :is(.badge, .tile) { font-weight: 600; }
.verdicts thead th.country { padding: 0.1rem; font-size: 0.72rem; font-weight: normal; text-align: center; }
.verdicts .tile { min-width: 2.6rem; border: 2px solid white; }
.verdicts .tile.first { border-inline-start-width: 12px; }
.verdicts .holds { background: #d3ede1; color: #065f46; }
.verdicts .broken { background: #b8501a; color: white; }
.verdicts .neither { background: #f3f4f6; color: #4b5563; }
@media (max-width: 640px) {
  .verdicts, .verdicts .badge, .verdicts .figures :is(th, td) { font-size: 0.8rem; }
  .verdicts :is(th, td) { padding-inline: 0.15rem; }
  .verdicts :is(tbody th, thead tr:first-child th:first-child) {
    min-width: 6.5rem; position: sticky; inset-inline-start: 0; background: white;
  }
  .verdicts tbody small { display: block; margin: 0; }
  .verdicts .badge { padding-inline: 0.3rem; }
  .verdicts tbody small.aside { display: none; }
}
</style>"""
_ROOMY_COLUMNS = 1


@dataclass(frozen=True)
class StressRow:
    title: str
    description: str
    standings: list[Standing]
    is_in_force: bool


def overview(rows: Sequence[StressRow], titles: dict[str, str]) -> None:
    """A row for each stress, and under each finalist a column for each country."""
    countries = [escape(named(each.country)) for each in rows[0].standings]
    has_limits = any(each.has_own_limits for each in rows[0].standings)
    # Without limits no agreement is what the others are measured by, so it has no verdict.
    policies = [policy for policy in titles if has_limits or policy != NO_AGREEMENT]
    if not policies:
        st.info(_("Add a finalist above, to set it beside no agreement."))
        return
    question = _("Whose limits hold?") if has_limits else _("Who is spared any loss against no agreement?")
    head = f'<tr><th scope="col" rowspan="2">{escape(question)}</th>'
    for policy in policies:
        passed = sum(not losers(row.standings, policy) for row in rows)
        score = escape(_("passes {passed} of {count}", passed=passed, count=len(rows)))
        head += f'<th scope="colgroup" colspan="{len(countries)}">{escape(titles[policy])}<small>{score}</small></th>'
    head += "</tr><tr>" + "".join(f'<th scope="col" class="country">{name}</th>' for name in countries) * len(policies)
    lines = []
    for row in rows:
        heading = escape(row.title)
        if row.is_in_force:
            heading += f"<small>{escape(_('in force'))}</small>"
        elif len(policies) <= _ROOMY_COLUMNS:
            heading += f'<small class="aside">{escape(row.description)}</small>'
        tiles = "".join(_tile(each, policy, each is row.standings[0]) for policy in policies for each in row.standings)
        lines.append(f'<tr><th scope="row">{heading}</th>{tiles}</tr>')
    _table(question, head + "</tr>", lines, "all-stresses")
    _say_which_limits(rows[0].standings)


def _tile(standing: Standing, policy: str, is_first: bool) -> str:
    kind, sign, words = _verdict(standing, policy)
    mark = f'<span role="img" aria-label="{escape(words)}" title="{escape(words)}">{sign}</span>'
    return f'<td class="tile {kind}{" first" if is_first else ""}">{mark}</td>'


def by_country(standings: Sequence[Standing], values: pd.DataFrame, titles: dict[str, str]) -> None:
    """Under one stress: each country's verdict on each finalist, with the figures behind it."""
    lines = []
    for standing in standings:
        lines.append(_row(escape(named(standing.country)), [_badge(standing, policy) for policy in titles]))
        for each, end in standing.limits.items():
            heading = escape(each.label)
            if standing.has_own_limits:
                heading += f"<small>{escape(_limit(each, end))}</small>"
            figures = {policy: each.written(values[each.name][policy]) for policy in titles}
            cells = [f"<strong>{text}</strong>" if each in standing.broken[p] else text for p, text in figures.items()]
            lines.append(_row(heading, cells, "figures"))
    has_limits = any(each.has_own_limits for each in standings)
    question = _("Whose limits hold?") if has_limits else _("Who is spared any loss against no agreement?")
    head = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in (question, *titles.values()))
    _table(question, f"<tr>{head}</tr>", lines, "by-country")
    _say_which_limits(standings)


def _limit(objective: Objective, end: float) -> str:
    limit = f"{100 * end:g}%" if objective.is_share else f"{end:,g}"
    return _("at most {limit}", limit=limit) if objective.lower_is_better else _("at least {limit}", limit=limit)


def _verdict(standing: Standing, policy: str) -> tuple[str, str, str]:
    """Its class in the style sheet, its sign and its words."""
    if standing.broken[policy]:
        return "broken", "✕", _("Broken") if standing.has_own_limits else _("Some loss")
    if standing.has_own_limits:
        return "holds", "✓", _("Hold")
    return ("neither", "–", _("No limit")) if policy == NO_AGREEMENT else ("holds", "✓", _("No loss"))


def _badge(standing: Standing, policy: str) -> str:
    kind, sign, words = _verdict(standing, policy)
    return "" if kind == "neither" else f'<span class="badge {kind}">{sign} {escape(words)}</span>'


def _say_which_limits(standings: Sequence[Standing]) -> None:
    without = [each.country for each in standings if not each.has_own_limits]
    if len(without) == len(standings):
        sentences = [
            _("You have set no limits on the Explore page."),
            _("So a country's limit is: no noticeable loss against no agreement under the same stress."),
        ]
    else:
        sentences = [_("The limits are yours, from the Explore page.")]
        if without:
            sentences.append(
                _(
                    "For {countries} you have set none, so the limit is: no noticeable loss "
                    "against no agreement under the same stress.",
                    countries=listed(without),
                )
            )
    sentences.append(_("Figures are means over the futures, so a single future can be worse."))
    st.caption(plain(" ".join(sentences)))


def _row(heading: str, cells: Iterable[str], kind: str = "") -> str:
    return f'<tr class="{kind}"><th scope="row">{heading}</th>{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'


def _table(question: str, head: str, rows: Sequence[str], key: str) -> None:
    st.html(_STYLE)
    with st.container(key=key):
        st.html(  # on a phone it scrolls sideways, which a keyboard can do only with the focus
            f'<div class="verdicts" role="region" tabindex="0" aria-label="{escape(question)}">'
            f"<table><thead>{head}</thead><tbody>{''.join(rows)}</tbody></table></div>"
        )
