"""The assumptions, and the user's own inflows."""

from functools import partial
from itertools import groupby

import streamlit as st

from nile.api.river import with_assumptions
from nile.basin.assumptions import assumptions
from nile.basin.doubts import doubts
from nile.basin.files import basin_bytes, basin_file_name, parse_basin
from nile.basin.scenario import Scenario
from nile.basin.stresses import NO_STRESS, stresses_of
from nile.language import _

from .. import setting
from ..downloads import download_button
from ..shown import Shown
from ..view import View
from ..widgets import acting, bound, plain, reporting_errors, tabs
from .flow_record import own_inflows
from .frame import draw_shown, open_frame
from .river import Adopt, Change, choose_basin, leave_out, on_record


def page() -> None:
    st.title(_("What does the model assume?"))
    st.markdown(_("Choose a basin, change any number, or bring your own river flows. Every policy is simulated again."))
    with open_frame() as (view, policies):
        with st.container():
            if policies is not None:
                draw_shown(Shown(view, policies), "assumed", height_px=280)
        editor(setting.assumed(view), partial(_adopt, view), any_basin=True)


def _adopt(view: View, change: Change) -> None:
    before = setting.assumed(view)
    after = change(before)
    view.assumptions = setting.keep(after)
    if view.stress in stresses_of(before.basin).keys() - stresses_of(after.basin).keys():
        view.stress = NO_STRESS  # it was the other basin's own


def editor(scenario: Scenario, adopt: Adopt, any_basin: bool = False) -> None:
    def reset() -> None:
        adopt(lambda latest: on_record(setting.defaults_of(latest.basin), latest.record))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if any_basin:
            choose_basin(scenario.basin, adopt)
        leave_out(scenario.basin, adopt)
        hint = plain(_("{basin} as it is shipped, with all its parts.", basin=setting.defaults_of(scenario.basin).name))
        st.button(_("Back to the defaults"), help=hint, on_click=acting(reset))
    with st.container(key="notice-doubts"):
        for doubt in doubts(scenario.basin):
            st.warning(plain(doubt))
    numbers, record, files = tabs([_("Numbers"), _("Your own inflows"), _("Basin file")], "assumption-tabs")
    with numbers, reporting_errors():
        _numbers(scenario, adopt)
    with record, reporting_errors():
        own_inflows(scenario, _uploader("inflow"), partial(_take, adopt))
    with files, reporting_errors():
        st.caption(
            _(
                "The file holds the assumptions, but no stress and not your inflows. "
                "Give it to {program} with {option}.",
                program="nile",
                option="--basin",
            )
        )
        download_button(
            _("Save as a basin file"), partial(basin_bytes, scenario.basin), basin_file_name(scenario.basin)
        )
        if file := st.file_uploader(_("Open a basin file"), ["toml"], key=_uploader("basin"), max_upload_size=2):
            _take(adopt, on_record(parse_basin(file.getvalue(), file.name), scenario.record))


def _uploader(name: str) -> str:
    """A new key empties the uploader once its file has been taken."""
    return f"{name}-file-{st.session_state.setdefault('taken', 0)}"


def _take(adopt: Adopt, scenario: Scenario) -> None:
    adopt(lambda latest: scenario)
    st.session_state.taken += 1
    st.rerun()


def _numbers(scenario: Scenario, adopt: Adopt) -> None:
    def changed(name: str, value: float) -> None:
        adopt(lambda latest: with_assumptions(latest, {name: value}))

    defaults = setting.defaults_of(scenario.basin)
    usual = assumptions(defaults) if defaults.name == scenario.basin.name else {}
    for group, members in groupby(assumptions(scenario.basin).values(), lambda each: each.group):
        card = st.container(border=True, gap="xsmall")
        card.markdown(f"**{group}**")
        row = card.container(horizontal=True, vertical_alignment="bottom")
        for each in members:
            row.number_input(
                plain(each.label),
                float(min(each.lowest, each.value)),
                float(max(each.highest, each.value)),
                float(each.value),
                step=float(each.step),
                format="%.6g",
                disabled=each.is_overruled_by(scenario.record),
                help=_("By default {number}.", number=f"{usual[each.name].value:.6g}") if each.name in usual else None,
                width=200,
                **bound(f"assume-{each.name}", float(each.value), partial(changed, each.name)),
            )
    for spell in scenario.basin.spells:
        st.caption(
            _(
                "The basin file also has a spell: {years} years at {share} of the mean flow, after {start} years.",
                years=spell.years,
                share=f"{spell.mean_factor:.0%}",
                start=spell.start_year,
            )
        )
    if scenario.record:
        st.caption(_("Your record decides the numbers that are greyed out."))
