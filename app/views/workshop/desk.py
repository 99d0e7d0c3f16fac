"""What only the facilitator has: the list of workshops, the agenda, and the links."""

from functools import partial
from urllib.parse import urlsplit

import segno
import streamlit as st

from nile.errors import InputError
from nile.fronts.evaluation import runs_on
from nile.workshop.agenda import countries_of
from nile.workshop.archive import create_workshop, import_workshop
from nile.workshop.documents import STEPS, Link
from nile.workshop.seat import Seat
from nile.workshop.store import Store

from ... import access, library, setting
from ...downloads import download_button
from ...view import current_view
from ...widgets import acting, plain, reporting_errors
from .. import certificate, no_agreement, shelf
from ..training import runs_panel
from .scene import Scene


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
    st.title("Run a workshop")
    st.markdown("Nine steps lead the delegations from assumptions to a vote. Everything is saved as it happens.")
    with st.container(key="notice-setting"):
        setting.repair(view)
        setting.show_fallbacks()
    with st.form("new-workshop", width=520), reporting_errors():
        title, scenario = st.text_input("Title", "Nile workshop", max_chars=100), setting.assumed(view)
        fronts = [front for front in library.shown_fronts(view) if runs_on(front, scenario)]
        basin, names = scenario.basin, ", ".join(front.name for front in fronts) or "none"
        st.caption(plain(f"It starts with your current assumptions on {basin.label}: {', '.join(basin.countries)}."))
        st.caption(plain(f"It takes the fronts for that river that are ticked on the Explore page: {names}."))
        if st.form_submit_button("Start", type="primary"):
            countries_of(basin)  # a refusal should not wait for no agreement
            no_agreement.required(scenario)
            with st.spinner("Starting"):
                _enter(create_workshop(title, scenario, fronts))
            st.rerun()
    shelf.workshops(_enter)
    with st.expander("Import a workshop file", width=520), reporting_errors():
        if file := st.file_uploader("A workshop file", ["sqlite"]):
            _enter(import_workshop(file.getvalue(), file.name))
            st.rerun()
    return None


def sidebar(scene: Scene) -> None:
    with st.sidebar:
        st.radio(
            "Agenda",
            range(len(STEPS)),
            scene.room.step,
            format_func=lambda step: f"{step + 1}\\. {STEPS[step]}",
            **scene.arranging("step", scene.room.step),
        )
        with st.expander("Links", expanded=scene.room.step == 0):
            _links(scene)
        with st.expander("A lost passphrase"):
            _reset(scene)
        runs_panel()
        hint = "Only what every seat may see: no links, passphrases, or red lines and notes that are not revealed."
        download_button("Export this workshop", scene.seat.export, "workshop.sqlite", help=hint)
        st.button("All workshops", on_click=_enter, args=(None,))


def _reset(scene: Scene) -> None:
    state = st.session_state

    def reset() -> None:
        country = state.get("reset-seat")
        if country is None or not state.get("reset-sure"):
            raise InputError("No seat was reset. Choose one, and tick the box")
        scene.seat.reset_seat(country)
        st.toast(plain(f"{country} can set a new passphrase."))

    with st.form("reset", clear_on_submit=True, border=False):
        st.caption(plain(f"With a passphrase: {', '.join(scene.sight.with_passphrase) or 'no delegation yet'}."))
        st.selectbox("Seat", scene.room.countries, None, key="reset-seat")
        st.checkbox("Discard its private red lines and notes, and what searches found unseen", key="reset-sure")
        st.form_submit_button("Reset the seat", on_click=acting(reset))


def _holder(link: Link) -> str:
    """For a sentence in Markdown."""
    return plain(link.title) if link.country else f"the {link.role}"


def _links(scene: Scene) -> None:
    def invite(link: Link) -> None:
        st.session_state.invitation = link, scene.seat.new_link(link.country)

    def revoke(link: Link) -> None:
        scene.seat.revoke_links(link.country)
        st.session_state.pop("invitation", None)
        st.toast(f"The links of {_holder(link)} no longer work.")

    links = {link.title: link for link in map(Link.to, [*scene.room.countries, None])}
    link = links[st.selectbox("For", list(links), on_change=lambda: st.session_state.pop("invitation", None))]
    with st.container(horizontal=True):
        st.button("New link", on_click=acting(partial(invite, link)))
        st.button("Revoke", help="Every link of this seat stops working.", on_click=acting(partial(revoke, link)))
    if "invitation" in st.session_state:
        link, key = st.session_state.invitation
        url = urlsplit(st.context.url or "")._replace(path="/", query=f"key={key}").geturl()
        if access.is_shared():
            st.image(segno.make(url).png_data_uri(scale=6, border=2))
        else:
            st.link_button(f"Open as {_holder(link)}", url)
        st.code(url, None, wrap_lines=True)
        st.caption(f"Whoever has this acts as {_holder(link)}, so show it to no one else. It is shown only now.")
        st.button("Hide the link", on_click=lambda: st.session_state.pop("invitation", None))
    else:  # never two QR codes at once
        certificate.offer()
