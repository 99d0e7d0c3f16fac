"""A parallel-coordinates plot that can be brushed and clicked. Plotly's reports neither to Streamlit."""

import base64
import hashlib
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from nile.charts.style import Pen
from nile.decisions.limits import Limits
from nile.language import _, named
from nile.objective import Objective

_FOLDER = Path(__file__).parent
# Streamlit takes one module, so the scripts share a scope and import nothing.
_SCRIPTS = ("scale.js", "lines.js", "drawing.js", "gestures.js", "parallel.js")

_component = st.components.v2.component(
    "nile_parallel_plot",
    css=(_FOLDER / "parallel.css").read_text(encoding="utf-8"),
    js="\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in _SCRIPTS),
)


def parallel_plot(
    table: pd.DataFrame,
    axes: Sequence[Objective],
    legend: Mapping[str, tuple[str, str]],
    *,
    limits: Limits,
    marked: Mapping[str, Pen],
    key: str,
    on_brush: Callable[[Limits], None] | None,
    on_pick: Callable[[str], None] | None,
    height_px: int = 380,
    references: pd.DataFrame | None = None,
    titles: Mapping[str, str] | None = None,
    eligible: pd.Series | None = None,
    zoom: bool = False,
) -> None:
    """Draw one line per policy, with better upward on every axis.

    `table` is indexed by policy name, and has a "front" column and one column per axis. `legend` gives each front
    a title and a CSS colour, and `marked` maps the policies to emphasise to their pens. `references` are further rows
    that are drawn only if marked, and never counted. `titles` are shown in place of policies' names. Rows that are not
    `eligible` are greyed out like those outside the limits, and `zoom` gives the axes' room to the rest.

    The caller owns `limits`: `on_brush` is given all of them after a gesture, and the brush springs back unless
    they are passed in again. Limits on axes that are not drawn are handed back unchanged.
    """
    axis_names = [axis.name for axis in axes]
    lines = _encode_lines(table, axis_names, references, eligible)
    fronts = table["front"].unique()
    digest = hashlib.sha256("\n".join(lines.values()).encode()).hexdigest()
    answered_key, held_key = f"{key}:answered", f"{key}:held"

    def receive(event: str) -> dict[str, Any]:
        message = st.session_state[key].get(event)
        if not isinstance(message, dict):
            return {}
        st.session_state[held_key] = message.get("digest")
        return message

    def brushed() -> None:
        message = receive("brush")
        st.session_state[answered_key] = message.get("nonce")
        drawn = parse_limits(message.get("limits"), axis_names)
        if on_brush is not None and drawn is not None:
            on_brush({name: bounds for name, bounds in limits.items() if name not in axis_names} | dict(drawn))

    def picked() -> None:
        policy = receive("pick").get("policy")
        if on_pick is not None and isinstance(policy, str) and policy in json.loads(lines["names"]):
            on_pick(policy)

    # A gesture says which lines the browser holds, so the rerun that answers it need not send them again.
    browser_holds_lines = st.session_state.pop(held_key, None) == digest
    _component(
        key=key,
        data={
            "digest": digest,
            "lines": None if browser_holds_lines else lines,
            "axes": [axis.model_dump() | _heading(axis) for axis in axes],
            "fronts": [legend[front][0] for front in fronts],
            "colours": [legend[front][1] for front in fronts],
            "limits": {name: [_finite_or_none(end) for end in limits[name]] for name in axis_names if name in limits},
            "answered": st.session_state.get(answered_key),
            "marked": [
                {"name": name, "title": (titles or {}).get(name, name), **pen._asdict()} for name, pen in marked.items()
            ],
            "zoom": zoom,
            "words": {"better": _("better"), "save": _("Save picture"), "plot": _("Each line is one policy.")},
            "canBrush": on_brush is not None,
            "canPick": on_pick is not None,
            "height": height_px,
        },
        on_brush_change=brushed,
        on_pick_change=picked,
        on_resend_change=lambda: st.session_state.pop(held_key, None),
    )


def _heading(axis: Objective) -> dict[str, str]:
    return {"title": named(axis.title), "country": named(axis.country), "unit": _(axis.unit)}


def parse_limits(sent: object, axis_names: Sequence[str]) -> Limits | None:
    """The limits in a browser's message, or None if any part of it is malformed."""
    if not isinstance(sent, dict):
        return None
    limits = {}
    for name, bounds in sent.items():
        if name not in axis_names or not isinstance(bounds, list) or len(bounds) != 2:
            return None
        if not all(end is None or (type(end) in (int, float) and _is_finite(end)) for end in bounds):
            return None
        lowest, highest = (_finite_or_none(end) for end in bounds)
        if lowest is not None and highest is not None and lowest > highest:
            return None
        if lowest is not None or highest is not None:
            limits[name] = (lowest, highest)
    return limits


def _is_finite(number: float) -> bool:
    # math.isfinite raises on an integer too large for a float, which JSON allows.
    return abs(number) <= sys.float_info.max


def _finite_or_none(number: float | None) -> float | None:
    return float(number) if number is not None and _is_finite(number) else None


def _encode_lines(
    table: pd.DataFrame, axis_names: list[str], references: pd.DataFrame | None, eligible: pd.Series | None
) -> dict[str, str]:
    """Plain strings, which Streamlit passes on without walking them. Doubles keep both sides' filters equal."""
    front_of_line = pd.factorize(table["front"])[0]
    tables = [table] if references is None else [table, references]
    columns = [np.concatenate([each[name].to_numpy(dtype="<f8") for each in tables]) for name in axis_names]
    return {
        "names": json.dumps([str(name) for each in tables for name in each.index.tolist()]),
        "frontOfLine": _base64(front_of_line.astype("<u2")),
        "eligible": _base64(np.ones(len(table), "u1") if eligible is None else eligible.to_numpy("u1")),
        "columns": _base64(np.array(columns)),
    }


def _base64(array: np.ndarray) -> str:
    return base64.b64encode(array.tobytes()).decode("ascii")
