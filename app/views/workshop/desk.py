"""What only the facilitator has: the list of workshops, the agenda, and the links."""

from functools import partial
from urllib.parse import urlsplit

import segno
import streamlit as st

from nile.errors import InputError
from nile.fronts.evaluation import runs_on
from nile.language import _, listed, named, reader, translation_note
from nile.workshop.agenda import countries_of
from nile.workshop.documents import STEPS, Link
from nile.workshop.files import create_workshop, import_workshop
from nile.workshop.seat import Seat
from nile.workshop.store import Store

from ... import access, library, setting
from ...downloads import download_button
from ...view import current_view
from ...widgets import acting, choice, plain, reporting_errors
from .. import certificate, no_agreement, shelf
from ..training import runs_panel
from .screen import Screen


def _enter(store: Store | None) -> None:
    current_view().workshop = store.name if store else None
    st.session_state.pop("invitation", None)


def open_workshop() -> Seat | None:
    """The facilitator's seat, or else the choice of a workshop."""
    view = current_view()
    view.publish()
    if view.workshop:
        with reporting_errors():
            (seat := Seat(Store.named(view.workshop))).look()
            return seat
    st.title(_("Run a workshop"))
    st.markdown(_("Nine steps lead the delegations from assumptions to a vote. Everything is saved as it happens."))
    with st.container(key="notice-setting"):
        setting.repair(view)
        setting.show_fallbacks()
    with st.form("new-workshop", width=520), reporting_errors():
        title, scenario = st.text_input(_("Title"), _("Nile workshop"), max_chars=100), setting.assumed(view)
        fronts = [front for front in library.shown_fronts(view) if runs_on(front, scenario)]
        parties, titles = listed(sorted(scenario.basin.countries)), library.front_titles(front.name for front in fronts)
        st.caption(plain(_("It starts with your current assumptions, and has seats for {parties}.", parties=parties)))
        if fronts:
            names = listed(titles.values())
            st.caption(plain(_("It takes the fronts that are ticked on the Explore page: {names}.", names=names)))
        else:
            st.caption(_("No front for this river is ticked on the Explore page, so it starts without one."))
        if st.form_submit_button(_("Start"), type="primary"):
            countries_of(scenario.basin)  # a refusal should not wait for no agreement
            no_agreement.required(scenario)
            with st.spinner(_("Starting")):
                _enter(create_workshop(title, scenario, fronts))
            st.rerun()
    shelf.workshops(_enter)
    with st.expander(_("Import a workshop file"), width=520), reporting_errors():
        if file := st.file_uploader(_("A workshop file"), ["sqlite"]):
            _enter(import_workshop(file.getvalue(), file.name))
            st.rerun()
    if note := translation_note():
        st.caption(note)
    return None


def sidebar(screen: Screen) -> None:
    with st.sidebar:
        st.radio(
            _("Agenda"),
            range(len(STEPS)),
            screen.room.step,
            format_func=lambda step: f"{step + 1}\\. {_(STEPS[step])}",
            **screen.arranging("step", screen.room.step),
        )
        with st.expander(_("Links"), expanded=screen.room.step == 0):
            _links(screen)
        with st.expander(_("A lost passphrase")):
            _reset(screen)
        runs_panel()
        hint = _("Only what every seat may see: no links, passphrases, or red lines and notes that are not revealed.")
        download_button(_("Export this workshop"), screen.seat.export, "workshop.sqlite", help=hint)
        st.button(_("All workshops"), on_click=_enter, args=(None,))


def _reset(screen: Screen) -> None:
    state, key = st.session_state, f"reset-seat-{reader().language}"

    def reset() -> None:
        country = state.get(key)
        if country is None or not state.get("reset-sure"):
            raise InputError(_("No seat was reset. Choose one, and tick the box"))
        screen.seat.reset_seat(country)
        st.toast(plain(_("{country} can set a new passphrase.", country=country)))

    with st.form("reset", clear_on_submit=True, border=False):
        if screen.seat_view.with_passphrase:
            st.caption(plain(_("With a passphrase: {countries}.", countries=listed(screen.seat_view.with_passphrase))))
        else:
            st.caption(_("No delegation has a passphrase yet."))
        st.selectbox(_("Seat"), screen.room.countries, None, named, key, placeholder=_("Choose"))
        st.checkbox(_("Discard its private red lines and notes, and what searches found unseen"), key="reset-sure")
        st.form_submit_button(_("Reset the seat"), on_click=acting(reset))


def _links(screen: Screen) -> None:
    def hide() -> None:
        st.session_state.pop("invitation", None)

    def invite(link: Link) -> None:
        st.session_state.invitation = link, screen.seat.new_link(link.country)

    def revoke(link: Link) -> None:
        screen.seat.revoke_links(link.country)
        hide()
        st.toast(plain(_("These links no longer work: {seat}.", seat=link.title)))

    links = list(map(Link.to, [*screen.room.countries, None]))
    link = links[choice(_("For"), {index: each.title for index, each in enumerate(links)}, "link-for")]
    with st.container(horizontal=True):
        st.button(_("New link"), on_click=acting(partial(invite, link)))
        st.button(_("Revoke"), help=_("Every link of this seat stops working."), on_click=acting(partial(revoke, link)))
    invited, key = st.session_state.get("invitation", (None, ""))
    if invited != link:
        hide()
        certificate.offer()  # never two QR codes at once
        return
    url = urlsplit(st.context.url or "")._replace(path="/", query=f"key={key}").geturl()
    if access.is_shared():
        st.image(segno.make(url).png_data_uri(scale=6, border=2))
    else:
        st.link_button(plain(_("Open as {seat}", seat=link.title)), url)
    st.code(url, None, wrap_lines=True)
    st.caption(
        plain(_("Whoever has this acts as {seat}, so show it to no one else. It is shown only now.", seat=link.title))
    )
    st.button(_("Hide the link"), on_click=hide)
