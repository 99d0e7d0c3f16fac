"""Small pieces that pages share."""

import re
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from nile.basin.futures import Futures
from nile.errors import InputError
from nile.objective import Objective
from nile.tables.writing import to_csv

from .downloads import download_button

_UNSET = object()


def plain(text: str) -> str:
    """Users' text, for a place that renders Markdown."""
    # Emoji codes and web addresses are recognised even when escaped, so an invisible character breaks them up.
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", re.sub(r":(?=[\w/+-])", ":\u2060", text))


@contextmanager
def reporting_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        st.error(plain(str(error)))


@contextmanager
def errors_after_rerun() -> Iterator[None]:
    """For callbacks, which cannot draw. `show_pending_error` does, in the full rerun that follows."""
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


def show_pending_error() -> None:
    slot = st.empty()
    if message := st.session_state.pop("pending_error", None):
        slot.error(plain(message))


def bound(name: str, value: Any, change: Callable[[Any], object]) -> dict[str, Any]:
    """The key and callback of a widget that shows a value kept elsewhere. Give it that value as its default too.

    When the value changes elsewhere, a new key makes a new widget. Setting the old one through the session's state
    is unsafe: an interrupted run drops the message, and the browser sends its stale value back as if it were typed.
    """
    state, keys = st.session_state, st.session_state.setdefault("bound_keys", {})
    if name not in keys or state.get(keys[name], _UNSET) != value:
        keys[name] = f"{name}-{secrets.token_hex(4)}"
    key = keys[name]

    def changed() -> None:
        if key == keys[name]:  # a browser may still report one that has been replaced
            change(state[key])

    return {"key": key, "on_change": acting(changed)}


def future_choice(label: str, futures: Futures, key: str) -> int:
    """Counted from 0, and from 1 on the screen."""
    count = len(futures)
    if futures.traces and count > 1:
        names = [f"{number}: {trace}" for number, trace in enumerate(futures.traces, 1)]
        return st.selectbox(label, range(count), 0, names.__getitem__, f"{key}-{hash(futures.traces)}", width=220)
    return st.number_input(label, 1, count, key=f"{key}-{count}", width=150) - 1 if count > 1 else 0


def chart(figure: go.Figure, key: str) -> None:
    config = {"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]]}
    st.plotly_chart(figure, key=key, theme=None, config=config, height=figure.layout.height)


def chart_grid(figures: Sequence[go.Figure], key: str) -> None:
    for first in range(0, len(figures), 2):
        for offset, (column, figure) in enumerate(zip(st.columns(2), figures[first:], strict=False)):
            with column:
                chart(figure, f"{key}-{first + offset}")


def value_columns(objectives: Sequence[Objective]) -> dict[str, Any]:
    return {
        objective.name: st.column_config.NumberColumn(objective.label, format=f"%.{objective.decimals}f")
        for objective in objectives
    }


def text_table(table: pd.DataFrame, key: str) -> None:
    """A small table that wraps, prints and reads well on a projector, unlike a data grid."""
    with st.container(key=key):
        st.html(table.rename_axis(None).to_html(border=0, classes="nile", escape=True))


def csv_button(label: str, table: Callable[[], pd.DataFrame], name: str) -> None:
    download_button(label, lambda: to_csv(table()), f"{name}.csv", key=f"csv-{name}")
