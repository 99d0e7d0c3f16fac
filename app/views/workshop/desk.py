"""What only the facilitator has: the list of workshops, the agenda, and the links."""

from functools import partial
from urllib.parse import urlsplit

import segno
import streamlit as st

from nile.errors import InputError
from nile.workshop.archive import create_workshop, import_workshop
from nile.workshop.documents import COUNTRIES, STEPS, Role
from nile.workshop.seat import Seat
from nile.workshop.store import Store

from ... import access, library, setting
from ...downloads import download_button
from ...view import current_view
from ...widgets import acting, plain, reporting_errors
from .. import certificate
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
    st.markdown("Nine steps lead three delegations from assumptions to a vote. Everything is saved as it happens.")
    with st.form("new-workshop", width=520), reporting_errors():
        title = st.text_input("Title", "Nile workshop", max_chars=100)
        st.caption("It starts with your current assumptions and the fronts that are ticked on the Explore page.")
        if st.form_submit_button("Start", type="primary"):
            setting.repair(view)
            _enter(create_workshop(title, setting.assumed(view), library.shown_fronts(view)))
            st.rerun()
    for store in Store.all():
        with reporting_errors():
            room = Seat(store).look().room
            st.button(
                plain(f"Continue {room.title}, at {STEPS[room.step]}"), key=store.name, on_click=_enter, args=(store,)
            )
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
            _links(scene.seat)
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
        st.toast(f"{country} can set a new passphrase.")

    with st.form("reset", clear_on_submit=True, border=False):
        st.caption(f"With a passphrase: {', '.join(scene.sight.with_passphrase) or 'no delegation yet'}.")
        st.selectbox("Seat", COUNTRIES, None, key="reset-seat")
        st.checkbox("Discard its private red lines and notes, and what searches found unseen", key="reset-sure")
        st.form_submit_button("Reset the seat", on_click=acting(reset))


def _links(seat: Seat) -> None:
    def invite(role: Role) -> None:
        st.session_state.invitation = role, seat.new_link(role)

    def revoke(role: Role) -> None:
        seat.revoke_links(role)
        st.session_state.pop("invitation", None)
        st.toast(f"The links of {role} no longer work.")

    roles: list[Role] = [*COUNTRIES, "projector"]
    role = st.selectbox(
        "For", roles, format_func=str.capitalize, on_change=lambda: st.session_state.pop("invitation", None)
    )
    with st.container(horizontal=True):
        st.button("New link", on_click=acting(partial(invite, role)))
        st.button("Revoke", help="Every link of this seat stops working.", on_click=acting(partial(revoke, role)))
    if "invitation" in st.session_state:
        role, key = st.session_state.invitation
        link = urlsplit(st.context.url or "")._replace(path="/", query=f"key={key}").geturl()
        if access.is_shared():
            st.image(segno.make(link).png_data_uri(scale=6, border=2))
        else:
            st.link_button(f"Open as {role}", link)
        st.code(link, None, wrap_lines=True)
        st.caption(f"Whoever has this acts as {role}, so show it to no one else. It is shown only now.")
        st.button("Hide the link", on_click=lambda: st.session_state.pop("invitation", None))
    else:  # never two QR codes at once
        certificate.offer()
