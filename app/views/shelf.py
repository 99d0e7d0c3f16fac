"""The user's fronts, rules and workshops: rename, remove, restore, download and upload."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

import nile
from nile import shelf
from nile.errors import InputError
from nile.fronts.evaluation import evaluate
from nile.fronts.files import (
    front_bytes,
    is_taken,
    new_front_path,
    parse_front,
    save_new_rule,
    shipped_fronts,
)
from nile.fronts.front import Front
from nile.fronts.returns import evaluate_returns
from nile.fronts.rules import rule_bytes
from nile.language import _
from nile.shelf import Kind, Removed
from nile.workshop.documents import STEPS
from nile.workshop.seat import Seat
from nile.workshop.store import Store

from .. import library, setting
from ..downloads import download_button
from ..view import MAX_PINNED, View
from ..widgets import bound, plain, reporting_errors

_SHIPPED = "shipped"
# In the sidebar's narrow fields, Streamlit's hint would lie over what is typed.
_STYLE = '<style>[data-testid="stSidebar"] [data-testid="InputInstructions"] { display: none; }</style>'


@dataclass(frozen=True)
class _Marks:
    """What a view says of one front or rule. Its policies go by row, which outlasts a new name."""

    picked: int | None = None
    pinned: tuple[tuple[int, int], ...] = ()
    """The place among the pins, and the row."""
    is_hidden: bool = False
    is_added: bool = False


def _policies(kind: Kind, name: str) -> list[str]:
    front = library.read(path) if (path := shelf.own(kind).get(name)) else None
    return front.policies if isinstance(front, Front) else []


def _take_marks(view: View, name: str, policies: list[str]) -> _Marks:
    if shelf.is_shipped(name):  # the view means the shipped one
        return _Marks()
    marks = _Marks(
        policies.index(view.picked) if view.picked in policies else None,
        tuple((place, policies.index(pin)) for place, pin in enumerate(view.pinned) if pin in policies),
        name in view.hidden,
        name in view.rules,
    )
    view.picked = None if view.picked in policies else view.picked
    view.pinned = [pin for pin in view.pinned if pin not in policies]
    view.hidden = [other for other in view.hidden if other != name]
    view.rules = [other for other in view.rules if other != name]
    return marks


def _put_marks(view: View, name: str, policies: list[str], marks: _Marks) -> None:
    if marks.picked is not None:
        view.picked = policies[marks.picked]
    pinned = list(view.pinned)
    for place, row in marks.pinned[: MAX_PINNED - len(pinned)]:
        pinned.insert(place, policies[row])
    view.pinned = pinned
    view.hidden = [*view.hidden, name] if marks.is_hidden else view.hidden
    view.rules = [*view.rules, name] if marks.is_added else view.rules


def _saying(action: Callable[[], str]) -> Callable[[], None]:
    """A callback whose outcome is shown beside its button. On a phone the sidebar covers the page."""

    def callback() -> None:
        try:
            st.session_state.shelf_said = st.success, action()
        except InputError as error:
            st.session_state.shelf_said = st.error, str(error)

    return callback


def _show_outcome() -> None:
    with st.container(key="notice-shelf"):
        if said := st.session_state.pop("shelf_said", None):
            show, message = said
            show(plain(message))


def fronts_and_rules(view: View) -> None:
    """For an expander in the sidebar. Draw it before the fronts are listed, so that they include an upload."""
    paths = {f"fronts/{name}": path for name, path in shelf.own("fronts").items()}
    paths |= {f"rules/{name}": path for name, path in shelf.own("rules").items()}
    paths |= {f"{_SHIPPED}/{name}": path for name, path in shipped_fronts().items()}
    st.html(_STYLE)
    state = st.session_state
    item = state.shelf_item if state.get("shelf_item") in paths else next(iter(paths))
    choosing = bound(f"shelf-{hash(tuple(paths))}", item, lambda chosen: state.update(shelf_item=chosen))
    st.selectbox(_("Front or rule"), list(paths), list(paths).index(item), _item_title, **choosing)
    folder, name = item.split("/", 1)
    with st.container(gap="xsmall"):
        buttons = st.container(horizontal=True, gap="xsmall")
        with buttons:
            _download(paths[item])
        if folder == _SHIPPED:
            st.caption(_("It comes with Nile, so it cannot be renamed or removed."))
        else:
            kind: Kind = "rules" if folder == "rules" else "fronts"
            buttons.button(_("Remove"), f"remove-{item}", on_click=_saying(partial(_remove, view, kind, name)))
            _rename_form(item, _("New name"), name, 40, partial(_rename, view, kind, name))
    _show_outcome()
    _bin(shelf.removed("fronts", "rules"), partial(_restore, view))
    _upload(view)


def _item_title(item: str) -> str:
    folder, name = item.split("/", 1)
    if folder == "rules":
        return _("{name} (rule)", name=name)
    return _("{name} (yours)", name=name) if folder == "fronts" and shelf.is_shipped(name) else name


def _download(path: Path) -> None:
    if isinstance(front := library.read(path), Front):
        content = partial(rule_bytes, front.rule()) if path.suffix == ".toml" else partial(front_bytes, front)
        download_button(_("Download"), content, path.name, key=f"download-{path.name}")


def _rename_form(item: str, label: str, name: str, most_characters: int, rename: Callable[[str], str]) -> None:
    key = f"new-name-{item}"
    with st.form(f"rename-{item}", border=False), st.container(gap="xsmall"):
        st.text_input(label, name, most_characters, key)
        st.form_submit_button(_("Rename"), on_click=_saying(lambda: rename(st.session_state[key].strip())))


def _rename(view: View, kind: Kind, name: str, new_name: str) -> str:
    policies = _policies(kind, name)
    shelf.rename(kind, name, new_name)
    _put_marks(view, new_name, _policies(kind, new_name), _take_marks(view, name, policies))
    if view.origin and view.origin.name == name:
        view.origin = view.origin.changed(name=new_name)
    if view.search and view.search.name == name:
        view.search = view.search.changed(name=new_name)
    st.session_state.shelf_item = f"{kind}/{new_name}"
    return _("Renamed to {name}.", name=new_name)


def _remove(view: View, kind: Kind, name: str) -> str:
    policies = _policies(kind, name)
    removed = shelf.remove(kind, name)
    st.session_state.setdefault("shelf_marks", {})[removed.key] = _take_marks(view, name, policies)
    return _("{name} is in the bin.", name=name)


def _restore(view: View, removed: Removed, new_name: str | None) -> str:
    name = removed.restore(new_name)
    marks = st.session_state.get("shelf_marks", {}).pop(removed.key, _Marks())
    _put_marks(view, name, _policies(removed.kind, name), marks)
    st.session_state.shelf_item = f"{removed.kind}/{name}"
    return _("{name} is back.", name=name)


def _bin(content: list[Removed], restore: Callable[[Removed, str | None], str]) -> None:
    def delete() -> str:
        title = chosen.title
        chosen.delete()
        return _("{name} is deleted.", name=title)

    with st.container(gap="xsmall", key="bin"):
        if not content:
            return
        by_key = {each.key: each for each in content}
        titles = {each.key: f"{each.title} · {each.at:%Y-%m-%d %H:%M:%S}" for each in content}
        choice = f"bin-{hash(tuple(by_key))}"  # a new list starts at what was removed last
        chosen = by_key[st.selectbox(_("In the bin"), list(by_key), 0, titles.__getitem__, choice)]
        field = f"restore-as-{chosen.key}"
        if chosen.kind != "workshops" and is_taken(chosen.name):
            st.text_input(_("Its name is taken. Restore it as"), max_chars=40, key=field)
        with st.container(horizontal=True, gap="xsmall"):
            restoring = _saying(lambda: restore(chosen, st.session_state.get(field, "").strip() or None))
            st.button(_("Restore"), f"restore-{chosen.key}", on_click=restoring)
            with st.popover(_("Delete"), key=f"asking-{chosen.key}"):
                st.markdown(plain(_("Delete {name} for good? There is no way back.", name=chosen.title)))
                st.button(_("Delete for good"), f"delete-{chosen.key}", type="primary", on_click=_saying(delete))


def _upload(view: View) -> None:
    turn = st.session_state.setdefault("uploads", 0)
    label = _("Upload a front, a rule, or a CSV from EMA Workbench")
    if (file := st.file_uploader(label, ["json", "toml", "csv"], key=f"front-file-{turn}")) is None:
        return
    name = re.sub(r"[^\w\-]+", "-", Path(file.name).stem).strip("-")[:40]
    if not name or is_taken(name):
        with st.form(f"upload-as-{file.file_id}", border=False), st.container(gap="xsmall"):
            st.caption(plain(_("The name {name} is not free.", name=name or file.name)))
            name = st.text_input(_("Another name"), max_chars=40).strip()
            if not st.form_submit_button(_("Add it"), type="primary"):
                return
    with reporting_errors(), st.spinner(_("Simulating")):
        st.session_state.shelf_said = st.success, _add(view, file, name)
        st.session_state.uploads += 1
        st.rerun()


def _add(view: View, file: UploadedFile, name: str) -> str:
    front, path = parse_front(file.getvalue(), file.name), new_front_path(name)
    # Values from elsewhere are never taken on trust.
    if front.environment:
        nile.save_front(evaluate_returns(front), path)
        return _("{name} is for an environment, so it is on the Research page.", name=name)
    front = evaluate(replace(front, stamp=None), setting.current(view))
    if file.name.lower().endswith(".toml"):
        save_new_rule(name, front.rule())
        view.rules = [*view.rules, name]
    else:
        nile.save_front(front, path)
    return _("{name} is added.", name=name)


def workshops(enter: Callable[[Store], None]) -> None:
    """The facilitator's, each with a button that enters it."""
    stores, binned = Store.all(), shelf.removed("workshops")
    with st.container(width=520):
        for store in stores:
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"row-{store.name}"):
                _workshop(store, enter)
        _show_outcome()
        _bin(binned, _restore_workshop)


def _workshop(store: Store, enter: Callable[[Store], None]) -> None:
    def rename(new_title: str) -> str:
        shelf.rename("workshops", store.name, new_title)
        return _("Renamed to {name}.", name=new_title)

    def remove() -> str:
        title = shelf.remove("workshops", store.name).title
        return _("{name} is in the bin. Its links do not work until you restore it.", name=title)

    with reporting_errors():
        room = Seat(store).look().room
        label = _("Continue {title}, at {step}", title=room.title, step=_(STEPS[room.step]))
        st.button(plain(label), store.name, on_click=partial(enter, store), width="stretch")
        with st.popover(_("Rename"), key=f"renaming-{store.name}-{hash(room.title)}"):
            _rename_form(store.name, _("New title"), room.title, 100, rename)
    st.button(_("Remove"), f"remove-{store.name}", on_click=_saying(remove))


def _restore_workshop(removed: Removed, new_name: str | None) -> str:
    title = removed.title
    removed.restore()
    return _("{name} is back, and its links work again.", name=title)
