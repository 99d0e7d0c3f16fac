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
.verdicts .in-force { background: #f3f4f6; }
.verdicts .sign {
  display: inline-block; padding: 0.1rem 0.55rem; margin: 1px; border-radius: 1rem; white-space: nowrap;
  font-size: 0.9rem; font-weight: 600;
}
.verdicts .holds { background: #d9f0e6; color: #065f46; }
.verdicts .broken { background: #b4430a; color: white; }
.verdicts.crowded .sign { padding-inline: 0.4rem; font-size: 0.8rem; }
@media (max-width: 640px) {
  .verdicts, .verdicts .sign, .verdicts .figures :is(th, td) { font-size: 0.8rem; }
  .verdicts :is(th, td) { padding-inline: 0.15rem; }
  .verdicts tbody th { min-width: 6.5rem; position: sticky; inset-inline-start: 0; background: white; }
  .verdicts tbody small { display: block; margin: 0; }
  .verdicts tbody small.aside { display: none; }
}
</style>"""
_ROOMY_COLUMNS = 3


@dataclass(frozen=True)
class StressRow:
    title: str
    description: str
    standings: list[Standing]
    is_in_force: bool


def label_of(objective: Objective) -> str:
    return f"{named(objective.title)} ({named(objective.unit)})" if objective.unit else named(objective.title)


def overview(rows: Sequence[StressRow], titles: dict[str, str]) -> None:
    """A row for each stress and a column for each finalist, which names the countries whose limits it breaks."""
    has_limits = any(each.has_own_limits for each in rows[0].standings)
    # Without limits no agreement is what the others are measured by, so it has no verdict.
    policies = [policy for policy in titles if has_limits or policy != NO_AGREEMENT]
    headings, lines = [], []
    for policy in policies:
        passed = sum(not losers(row.standings, policy) for row in rows)
        score = _("passes {passed} of {count}", passed=passed, count=len(rows))
        headings.append(f"{escape(titles[policy])}<small>{escape(score)}</small>")
    for row in rows:
        cells = [
            "".join(_sign(False, named(country)) for country in losers(row.standings, policy))
            or _sign(True, _("All hold") if has_limits else _("None worse"))
            for policy in policies
        ]
        aside = f'<small class="aside">{escape(row.description)}</small>' if len(policies) <= _ROOMY_COLUMNS else ""
        lines.append(_row(escape(row.title) + aside, cells, "in-force" if row.is_in_force else ""))
    question = _("Whose limits break?") if has_limits else _("Who is worse off than with no agreement?")
    _table(question, headings, lines, "all-stresses")
    _say_which_limits(rows[0].standings)


def by_country(standings: Sequence[Standing], values: pd.DataFrame, titles: dict[str, str]) -> None:
    """Under one stress: each country's verdict on each finalist, with the figures behind it."""
    lines = []
    for standing in standings:
        lines.append(_row(escape(named(standing.country)), [_verdict(standing, policy) for policy in titles]))
        for each, end in standing.limits.items():
            heading = escape(label_of(each))
            if standing.has_own_limits:
                heading += f"<small>{escape(_limit(each, end))}</small>"
            figures = {policy: each.written(values[each.name][policy]) for policy in titles}
            cells = [f"<strong>{text}</strong>" if each in standing.broken[p] else text for p, text in figures.items()]
            lines.append(_row(heading, cells, "figures"))
    has_limits = any(each.has_own_limits for each in standings)
    question = _("Whose limits hold?") if has_limits else _("Who is worse off than with no agreement?")
    _table(question, [escape(title) for title in titles.values()], lines, "by-country")
    _say_which_limits(standings)


def _limit(objective: Objective, end: float) -> str:
    limit = f"{end:,g}"
    return _("at most {limit}", limit=limit) if objective.lower_is_better else _("at least {limit}", limit=limit)


def _verdict(standing: Standing, policy: str) -> str:
    holds = not standing.broken[policy]
    if standing.has_own_limits:
        return _sign(holds, _("Hold") if holds else _("Broken"))
    return "" if policy == NO_AGREEMENT else _sign(holds, _("No worse") if holds else _("Worse"))


def _say_which_limits(standings: Sequence[Standing]) -> None:
    without = [each.country for each in standings if not each.has_own_limits]
    if len(without) == len(standings):
        sentences = [
            _("You have set no limits on the Explore page."),
            _("So a country's limit is to be not noticeably worse off than with no agreement under the same stress."),
        ]
    else:
        sentences = [_("The limits are yours, from the Explore page, and are judged as on its plot.")]
        if without:
            sentences.append(
                _(
                    "For {countries} you have set none, so the limit is to be not noticeably worse off "
                    "than with no agreement under the same stress.",
                    countries=listed(without),
                )
            )
    st.caption(plain(" ".join(sentences)))


def _sign(holds: bool, words: str) -> str:
    return f'<span class="sign {"holds" if holds else "broken"}">{"✓" if holds else "✕"} {escape(words)}</span>'


def _row(heading: str, cells: Iterable[str], kind: str = "") -> str:
    return f'<tr class="{kind}"><th scope="row">{heading}</th>{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'


def _table(question: str, headings: Sequence[str], rows: Sequence[str], key: str) -> None:
    head = "".join(f'<th scope="col">{heading}</th>' for heading in (escape(question), *headings))
    kind = "verdicts crowded" if len(headings) > _ROOMY_COLUMNS else "verdicts"
    st.html(_STYLE)
    with st.container(key=key):
        st.html(  # on a phone it scrolls sideways, which a keyboard can do only with the focus
            f'<div class="{kind}" role="region" tabindex="0" aria-label="{escape(question)}">'
            f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table></div>"
        )
