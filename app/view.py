"""What one browser is looking at. It is kept in the URL, so a reload or a link shows the same."""

import math
from dataclasses import dataclass, field

import streamlit as st

from nile.simulation.indicators import OBJECTIVES

MAX_PINNED = 4
_LIMIT = "limit."


@dataclass
class View:
    axes: list[str] = field(default_factory=lambda: list(OBJECTIVES))
    limits: dict[str, tuple[float | None, float | None]] = field(default_factory=dict)
    hidden: list[str] = field(default_factory=list)
    """Fronts left out, so that a new one joins the plot by itself."""
    picked: str | None = None
    pinned: list[str] = field(default_factory=list)

    def publish(self) -> None:
        wanted = {
            "axis": [] if self.axes == list(OBJECTIVES) else self.axes,
            "hide": self.hidden,
            "pick": [self.picked] if self.picked else [],
            "pin": self.pinned,
        }
        for name, ends in self.limits.items():
            wanted[_LIMIT + name] = ["~".join("" if end is None else repr(end) for end in ends)]
        wanted = {key: values for key, values in wanted.items() if values}
        if wanted != {key: st.query_params.get_all(key) for key in st.query_params}:
            st.query_params.from_dict(wanted)


def _bound(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None


def current_view() -> View:
    if "view" not in st.session_state:
        url = st.query_params
        limits = {key.removeprefix(_LIMIT): url[key].partition("~") for key in url if key.startswith(_LIMIT)}
        st.session_state.view = View(
            list(dict.fromkeys(url.get_all("axis"))) or list(OBJECTIVES),
            {name: (_bound(lowest), _bound(highest)) for name, (lowest, _, highest) in limits.items()},
            url.get_all("hide"),
            url.get("pick"),
            list(dict.fromkeys(url.get_all("pin")))[:MAX_PINNED],
        )
    return st.session_state.view
