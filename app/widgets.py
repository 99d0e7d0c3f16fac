"""Small pieces that pages share."""

import html
import re
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from nile.basin.futures import Futures
from nile.charts.style import labels_px
from nile.errors import InputError
from nile.language import ENGLISH, _, named, reader
from nile.objective import Objective
from nile.tables.writing import to_csv

from .callbacks import actions_so_far
from .downloads import download_button

_UNSET = object()
_MARKDOWN = re.compile(
    r"""[\\`*\[\]<>#|~$&@]
    | (?<![^\W_])_ | _(?![^\W_])  # an underscore, unless it is inside a word
    | (?<!\S)[-+=](?![\d])  # the start of a list or an underline
    """,
    re.VERBOSE,
)
_NUMBERED_LIST = re.compile(r"^(\s*\d+)([.)])(?!\S)", re.MULTILINE)


def plain(text: str) -> str:
    """Users' text, for a place that renders Markdown."""
    # Emoji codes and web addresses are recognised even when escaped, so an invisible character breaks them up.
    text = re.sub(r":(?=[\w/+\[-])", ":\u2060", text)
    # Screen readers are given a label as it is written here, so only what Markdown would act on is escaped.
    return _NUMBERED_LIST.sub(r"\1\\\2", _MARKDOWN.sub(r"\\\g<0>", text))


@contextmanager
def reporting_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        st.error(plain(named(str(error))))


@contextmanager
def errors_after_rerun() -> Iterator[None]:
    """For callbacks, which cannot draw. The rerun that follows does."""
    st.session_state.pop("page_error", None)
    try:
        yield
    except InputError as error:
        st.session_state.pending_error = str(error)


def acting(action: Callable[[], object]) -> Callable[[], None]:
    """A widget's callback that reports a refusal instead of failing."""

    def callback() -> None:
        with errors_after_rerun():
            action()

    return callback


def show_page_error() -> None:
    """It stays until the next action, though the room's news may draw the page again before it is read."""
    state, slot = st.session_state, st.empty()
    if "pending_error" in state:
        state.page_error = state.pending_error, actions_so_far()
        del state.pending_error
    message, action = state.get("page_error", ("", None))
    if action == actions_so_far():
        slot.error(plain(named(message)))


def show_pending_error() -> None:
    """In a fragment, beside what was refused."""
    slot = st.empty()
    if message := st.session_state.pop("pending_error", None):
        slot.error(plain(named(message)))


def bound(name: str, value: Any, change: Callable[[Any], object]) -> dict[str, Any]:
    """The key and callback of a widget that shows a value kept elsewhere. Give it that value as its default too.

    When the value changes elsewhere, a new key makes a new widget. Setting the old one through the session's state
    is unsafe: an interrupted run drops the message, and the browser sends its stale value back as if it were typed.
    """
    state, keys = st.session_state, st.session_state.setdefault("bound_keys", {})
    name = f"{name}-{reader().language}"  # a browser knows an option by its words
    if name not in keys or state.get(keys[name], _UNSET) != value:
        keys[name] = f"{name}-{secrets.token_hex(4)}"
    key = keys[name]

    def changed() -> None:
        if key == keys[name]:  # a browser may still report one that has been replaced
            change(state[key])

    return {"key": key, "on_change": acting(changed)}


def remembered(name: str, options: Sequence[Any]) -> tuple[Any, dict[str, Any]]:
    """A choice that outlasts a change of language: what is chosen, and its widget's key and callback."""
    choices = st.session_state.setdefault("choices", {})
    chosen = choices[name] if choices.get(name, _UNSET) in options else options[0]
    return chosen, bound(name, chosen, partial(choices.__setitem__, name))


def choice(label: str, titles: Mapping[Any, str], name: str, **options: Any) -> Any:
    """A select box whose options are translated."""
    chosen, choosing = remembered(name, list(titles))
    st.selectbox(label, list(titles), list(titles).index(chosen), titles.__getitem__, **choosing, **options)
    return chosen


def tabs(titles: Sequence[str], name: str) -> Sequence[Any]:
    """The same one is open after a change of language."""
    opened = st.session_state.setdefault("open_tabs", {})
    title = titles[opened.get(name, 0)]
    return st.tabs(titles, default=title, **bound(name, title, lambda new: opened.update({name: titles.index(new)})))


def drawer(label: str, name: str, draw: Callable[[], None], starts_open: Callable[[], bool] = lambda: False) -> None:
    """An expander whose content costs nothing while it is shut."""
    opened = st.session_state.setdefault("open_drawers", {})
    if name not in opened:
        opened[name] = starts_open()
    with st.expander(label, opened[name], **bound(f"drawer-{name}", opened[name], partial(opened.__setitem__, name))):
        if opened[name]:
            draw()


def future_choice(label: str, futures: Futures, key: str, first: int = 0) -> int:
    """Counted from 0, and from 1 on the screen."""
    count = len(futures)
    if futures.traces and count > 1:
        names = [f"{number}: {trace}" for number, trace in enumerate(futures.traces, 1)]
        return st.selectbox(label, range(count), first, names.__getitem__, f"{key}-{hash(futures.traces)}", width=220)
    return st.number_input(label, 1, count, first + 1, key=f"{key}-{count}", width=150) - 1 if count > 1 else 0


def limit_input(
    label: str,
    objective: Objective,
    end: float | None,
    name: str,
    change: Callable[[float | None], object],
    **options: Any,
) -> None:
    """A limit on an indicator. A share is typed as a percentage, as it is shown."""
    scale = 100 if objective.is_share else 1
    shown = None if end is None else round(end * scale, 10)
    typing = bound(name, shown, lambda typed: change(None if typed is None else round(typed / scale, 12)))
    if objective.is_share:
        label, options = (
            f"{label} (%)",
            options | {"min_value": min(0.0, shown or 0.0), "max_value": max(100.0, shown or 0)},
        )
    st.number_input(label, value=None if shown is None else float(shown), format="%g", **options, **typing)


def chart(figure: go.Figure, key: str) -> None:
    config = {"displaylogo": False, "modeBarButtons": [["toImage", "zoom2d", "resetScale2d"]]}
    if reader().language != ENGLISH:  # Plotly's toolbar and tips are English
        config |= {"displayModeBar": False, "showTips": False}
    st.plotly_chart(figure, key=key, theme=None, config=config, height=figure.layout.height)


def chart_grid(figures: Sequence[go.Figure], key: str) -> None:
    for first in range(0, len(figures), 2):
        for offset, (column, figure) in enumerate(zip(st.columns(2), figures[first:], strict=False)):
            with column:
                chart(figure, f"{key}-{first + offset}")


def values_grid(table: pd.DataFrame, objectives: Sequence[Objective], **options: Any) -> None:
    """Policies' values in a grid that sorts. Its columns are narrow, so that a phone shows the first."""
    shown = table[[each.name for each in objectives]] * [100 if each.is_share else 1 for each in objectives]
    columns: dict[str, Any] = {"_index": st.column_config.TextColumn(_("Policy"), width=105)}
    for each in objectives:
        digits = f"%.{max(0, each.decimals - 2)}f%%" if each.is_share else f"%.{each.decimals}f"
        width = 208 if reader().language == ENGLISH else round(1.15 * labels_px([each.label], 180))
        columns[each.name] = st.column_config.NumberColumn(
            each.label, width=width, help=plain(each.label), format=digits
        )
    st.dataframe(shown, column_config=columns, **options)


def table_html(table: pd.DataFrame, escape: bool = True) -> str:
    def cell(tag: str, text: object) -> str:
        return f"<{tag}><bdi>{html.escape(str(text)) if escape else text}</bdi></{tag}>"

    head = "".join(cell("th", heading) for heading in table.columns)
    corner = html.escape(str(table.columns.name or ""))
    rows = zip(table.index, table.to_numpy(object).tolist(), strict=True)
    body = "".join(f"<tr>{cell('th', name)}{''.join(cell('td', each) for each in cells)}</tr>" for name, cells in rows)
    return f'<table class="nile"><thead><tr><td>{corner}</td>{head}</tr></thead><tbody>{body}</tbody></table>'


def text_table(table: pd.DataFrame, key: str, escape: bool = True) -> None:
    """A small table that wraps, prints and reads well on a projector, unlike a data grid."""
    with st.container(key=key):
        st.html(f'<div class="scrolling" tabindex="0">{table_html(table, escape)}</div>')


def csv_button(label: str, table: Callable[[], pd.DataFrame], name: str) -> None:
    download_button(label, lambda: to_csv(table()), f"{name}.csv", key=f"csv-{name}")
