"""What one browser is looking at. It is kept in the URL, so a reload or a link shows the same."""

import math
from dataclasses import dataclass, field

import numpy as np
import streamlit as st
from nile.policies.rule_terms import Rule

from nile.basin.stresses import NO_STRESS
from nile.simulation.indicators import OBJECTIVES

MAX_PINNED = 4
MAX_AXES = 10
_LIMIT, _RISK = "limit.", "risk."


@dataclass
class View:
    axes: list[str] = field(default_factory=lambda: list(OBJECTIVES))
    limits: dict[str, tuple[float | None, float | None]] = field(default_factory=dict)
    hidden: list[str] = field(default_factory=list)
    """Fronts left out, so that a new one joins the plot by itself."""
    picked: str | None = None
    pinned: list[str] = field(default_factory=list)
    risk_limits: dict[str, tuple[float | None, float | None]] = field(default_factory=dict)
    assumptions: str | None = None
    stress: str = NO_STRESS
    rules: list[str] = field(default_factory=list)
    """Written rules added to the plot."""
    workshop: str | None = None
    draft: Rule | None = None

    @property
    def marked(self) -> list[str]:
        return list(dict.fromkeys([*([self.picked] if self.picked else []), *self.pinned]))

    def publish(self) -> None:
        wanted = {
            "axis": [] if self.axes == list(OBJECTIVES) else self.axes,
            "hide": self.hidden,
            "pick": [self.picked] if self.picked else [],
            "pin": self.pinned,
            "assumptions": [self.assumptions] if self.assumptions else [],
            "rule": self.rules,
            "workshop": [self.workshop] if self.workshop else [],
            "draft": ["~".join(map(repr, self.draft.parameters.tolist()))] if self.draft else [],
            "key": [key] if (key := st.session_state.get("key")) else [],
            "stress": [] if self.stress == NO_STRESS else [self.stress],
        }
        for prefix, limits in ((_LIMIT, self.limits), (_RISK, self.risk_limits)):
            for name, ends in limits.items():
                wanted[prefix + name] = ["~".join("" if end is None else repr(end) for end in ends)]
        wanted = {key: values for key, values in wanted.items() if values}
        if wanted != {key: st.query_params.get_all(key) for key in st.query_params}:
            st.query_params.from_dict(wanted)


def _bound(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None


def _limits_in_url(prefix: str) -> dict[str, tuple[float | None, float | None]]:
    url = st.query_params
    texts = {key.removeprefix(prefix): url[key].partition("~") for key in url if key.startswith(prefix)}
    return {name: (_bound(lowest), _bound(highest)) for name, (lowest, _, highest) in texts.items()}


def _draft(text: str) -> Rule | None:
    try:
        return Rule.from_parameters(np.array(text.split("~"), float))
    except ValueError:
        return None


def current_view() -> View:
    if "view" not in st.session_state:
        url = st.query_params
        st.session_state.view = View(
            list(dict.fromkeys(url.get_all("axis")))[:MAX_AXES] or list(OBJECTIVES),
            _limits_in_url(_LIMIT),
            url.get_all("hide"),
            url.get("pick"),
            list(dict.fromkeys(url.get_all("pin")))[:MAX_PINNED],
            _limits_in_url(_RISK),
            url.get("assumptions"),
            url.get("stress", NO_STRESS),
            list(dict.fromkeys(url.get_all("rule"))),
            url.get("workshop"),
            _draft(url.get("draft", "")),
        )
    return st.session_state.view
