"""Where the finalists break, over sampled futures. What the user types for it is kept in the view's options."""

import math
from functools import partial

import pandas as pd
import streamlit as st

from nile.basin.scenario import Scenario
from nile.basin.uncertainty import Ranges, Uncertainty, uncertainties
from nile.charts.failures import failure_map
from nile.decisions.finalists import Finalists
from nile.decisions.limits import Limits, as_limits
from nile.decisions.rule_review import percent
from nile.decisions.stress import StartingLimit, Study, quick_sample_size, starting_limits, where_it_breaks
from nile.fronts.collection import Collection
from nile.fronts.front import Front
from nile.language import _
from nile.simulation.summary import indicators_behind

from .. import library, setting
from ..view import View
from ..widgets import bound, chart, csv_button, limit_input, plain

_LIMIT, _COUNTS, _RANGE, _POLICY = "success.", "counts.", "range.", "breaking"
_STYLE = """<style>
.st-key-failure-rates [data-testid="stMetricValue"] { font-size: 1.5rem; }
</style>"""


def panel(view: View, policies: Collection, finalists: Finalists, titles: dict[str, str]) -> None:
    scenario = setting.current(view)
    asking, answer = st.columns([2, 5], gap="medium")
    with asking, st.container(gap="xsmall"):
        limits = _success(view, policies)
        with st.expander(_("What is uncertain")):
            ranges = {each.name: _range(view, each) for each in uncertainties(scenario)}
        if any(name.startswith((_LIMIT, _COUNTS, _RANGE)) for name in view.options):
            st.button(_("Start again"), on_click=partial(_forget, view))
    with answer, st.container(gap="xsmall"):
        if limits:
            _failures(view, finalists, titles, limits, ranges)
        else:
            st.info(_("Tick at least one limit."))


def _forget(view: View) -> None:
    for name in [name for name in view.options if name.startswith((_LIMIT, _COUNTS, _RANGE))]:
        del view.options[name]


def _number(text: str, otherwise: float) -> float:
    try:
        return number if math.isfinite(number := float(text)) else otherwise
    except ValueError:
        return otherwise


def _success(view: View, policies: Collection) -> Limits:
    hint = _(
        "They start at your limits on the Explore page. Without any, they start at the worse end of the basin file's "
        "scale, or else at what the median policy reaches in its worst futures."
    )
    st.markdown(f"**{_('Limits for a single future')}**", help=hint)
    ends = {start.objective: _limit(view, start) for start in starting_limits(policies, view.axes, view.limits)}
    return as_limits({objective: end for objective, end in ends.items() if end is not None})


def _limit(view: View, start: StartingLimit) -> float | None:
    def ticked(counts: bool) -> None:
        view.options[_COUNTS + name] = "yes" if counts else "no"

    def typed(end: float | None) -> None:
        view.options[_LIMIT + name] = repr(end)

    objective = start.objective
    name, title = objective.name, objective.label
    counts = view.options.get(_COUNTS + name, "yes" if start.counts else "no") == "yes"
    end = _number(view.options.get(_LIMIT + name, ""), float(start.end))
    label = _("{title}, at most", title=title) if objective.lower_is_better else _("{title}, at least", title=title)
    st.checkbox(plain(f"{label} (%)" if objective.is_share else label), counts, **bound(_COUNTS + name, counts, ticked))
    if not counts:
        return None
    limit_input(plain(label), objective, end, _LIMIT + name, typed, label_visibility="collapsed")
    return end


def _range(view: View, each: Uncertainty) -> tuple[float, float]:
    def moved(ends: tuple[float, float]) -> None:
        view.options[_RANGE + each.name] = f"{ends[0]!r}~{ends[1]!r}"

    # A slider over all that is allowed would leave the usual range a few pixels wide.
    margin, (least, most) = 2 * (each.highest - each.lowest), each.allowed
    least, most = float(max(least, each.lowest - margin)), float(min(most, each.highest + margin))
    first, _tilde, last = view.options.get(_RANGE + each.name, "").partition("~")
    ends = _number(first, float(each.lowest)), _number(last, float(each.highest))
    lowest, highest = sorted(min(max(end, least), most) for end in ends)
    label = _("{title} ({unit})", title=each.title[0].upper() + each.title[1:], unit=each.unit)
    st.slider(plain(label), least, most, (lowest, highest), 0.05, **bound(_RANGE + each.name, (lowest, highest), moved))
    return lowest, highest


@st.cache_resource(max_entries=24, hash_funcs=library.KEYS, show_spinner=False)
def _sampled(
    front: Front, policy: str, scenario: Scenario, indicators: list[str], limits: Limits, ranges: Ranges
) -> pd.DataFrame:
    return Study(front, [policy], indicators, limits).sampled(scenario, quick_sample_size(scenario), ranges)


def _failures(view: View, finalists: Finalists, titles: dict[str, str], limits: Limits, ranges: Ranges) -> None:
    scenario, indicators = setting.current(view), indicators_behind(view.axes)
    with st.spinner(_("Sampling futures")):
        tables = {
            policy: _sampled(front, policy, scenario, indicators, limits, ranges) for policy, front in finalists.items()
        }
    count = f"{len(next(iter(tables.values()))):,}"
    st.html(_STYLE)
    st.markdown(f"**{_('Share of {count} sampled futures that fail', count=count)}**")
    with st.container(horizontal=True, key="failure-rates"):
        for policy, table in tables.items():
            st.metric(plain(titles[policy]), percent(1 - table["limits_hold"].mean()), width="content")
    policy = next(name for name in (view.options.get(_POLICY), view.picked, *finalists) if name and name in finalists)
    st.pills(
        _("Policy on the map"),
        list(finalists),
        default=policy,
        format_func=lambda name: plain(titles[name]),
        required=True,
        wrap=True,
        label_visibility="collapsed",
        **bound(f"breaking-{hash(tuple(finalists))}", policy, partial(view.options.__setitem__, _POLICY)),
    )
    found = where_it_breaks(tables[policy], uncertainties(scenario, ranges))[policy]
    st.info(plain(found.sentence))
    chart(failure_map(tables[policy], found), "failures")
    st.caption(
        _("Each mark is one of {count} sampled futures, placed by the conditions that matter most.", count=count)
    )
    csv_button(_("Download these futures"), lambda: pd.concat(tables.values()), "sampled")
