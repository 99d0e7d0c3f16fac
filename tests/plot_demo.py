"""The plot alone, on made-up policies. The query sets `lines`, `axes`, `markup` and `brush` (off or refused)."""

import json

import numpy as np
import pandas as pd
import streamlit as st
from nile.app.plot.parallel import parallel_plot

from nile.charts.style import POLICY_PENS
from nile.objective import Objective

AXES = [
    Objective(name=name, title=title, country=country, unit=unit, lower_is_better=lower)
    for name, title, country, unit, lower in (
        ("deficit", "Irrigation deficit", "Egypt", "BCM a year", True),
        ("low_level", "Months with the High Aswan Dam low", "Egypt", "%", True),
        ("shortfall", "Irrigation deficit", "Sudan", "BCM a year", True),
        ("energy", "Hydropower", "Ethiopia", "TWh a year", False),
        ("constant", "Same for all", "", "m", False),
        *((f"extra_{i}", f"Evaporation from reservoir {i}", "", "MCM a year", i % 2 == 0) for i in range(5)),
    )
]
MARKUP = "<img src=/injected onerror=\"throw Error('injected')\">"


@st.cache_resource
def policies(count, prefix):
    random = np.random.default_rng(0)
    front = np.arange(count) * 3 // max(count, 1)
    stance = random.beta(2, 2, count) * 0.7 + front * 0.15
    table = pd.DataFrame(
        {
            "front": [prefix + ["EMODPS", "MONES", "Written rules"][i] for i in front],
            "deficit": 2 + 6 * stance + random.normal(0, 0.5, count),
            "low_level": np.maximum(0, 60 * stance - 25 + random.normal(0, 6, count)),
            "shortfall": random.beta(1.2, 3, count) * np.where(np.arange(count) % 97 == 5, 60, 1),
            "energy": 11 + 4.5 * stance + random.normal(0, 0.3, count),
            "constant": 640.0,
            **{f"extra_{i}": random.normal(2000 + 900 * stance, 150) for i in range(5)},
        }
    )
    return table.set_axis([f"{prefix}Policy {i}" for i in range(count)])


@st.fragment
def explore():
    state, query = st.session_state, st.query_params
    table = policies(int(query.get("lines", 300)), MARKUP if "markup" in query else "")
    limits = state.setdefault("limits", {})
    marked = dict(zip([*table.index[:1], *([state.picked] if "picked" in state else [])], POLICY_PENS, strict=False))
    brushing = {"on": lambda new: state.update(limits=new), "refused": lambda new: None, "off": None}
    parallel_plot(
        table,
        AXES[: int(query.get("axes", 4))],
        {
            name: (name, ink)
            for name, ink in zip(table["front"].unique(), ["#2878b5", "#e08a1e", "#2a9d78"], strict=False)
        },
        limits=limits,
        marked=marked,
        key="plot",
        on_brush=brushing[query.get("brush", "on")],
        on_pick=lambda name: state.update(picked=name),
    )
    kept = np.ones(len(table), dtype=bool)
    for name, (lowest, highest) in limits.items():
        kept &= table[name].between(-np.inf if lowest is None else lowest, np.inf if highest is None else highest)
    state.runs = state.get("runs", 0) + 1
    st.text(json.dumps({"runs": state.runs, "limits": limits, "kept": int(kept.sum()), "picked": state.get("picked")}))
    st.button("Only zero", on_click=lambda: state.update(limits={"low_level": (None, 0.0)}))


st.set_page_config(layout="wide")
with st.container(width=900):
    explore()
st.container(height=900, border=False)
