"""What one browser is looking at. It is kept in the URL, so a reload or a link shows the same, and Back undoes."""

import math
from contextlib import suppress
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from nile.basin.schema import MAX_OBJECTIVES
from nile.basin.stresses import NO_STRESS
from nile.charts.style import NO_AGREEMENT_PEN, POLICY_PENS, Pen
from nile.documents import Document
from nile.errors import InputError
from nile.fronts.rules import NO_AGREEMENT
from nile.language import _
from nile.rules.format_1 import named_terms
from nile.rules.rule import Rule

from . import kept, languages

MAX_PINNED = 4
MAX_AXES = MAX_OBJECTIVES
_LIMIT, _RISK, _OPTION = "limit.", "risk.", "option."


class DraftOrigin(Document):
    """The rule that a draft started from."""

    name: str
    rule: Rule


class AimedSearch(Document):
    name: str
    limits: dict[str, tuple[float | None, float | None]]
    deals: bool


@dataclass
class View:
    own_axes: list[str] = field(default_factory=list)
    """Empty until the user chooses some, so that the plot follows the basin."""
    limits: dict[str, tuple[float | None, float | None]] = field(default_factory=dict)
    hidden: list[str] = field(default_factory=list)
    """Fronts left out, so that a new one joins the plot by itself."""
    only_deals: bool = False
    zoom: bool = False
    picked: str | None = None
    pinned: list[str] = field(default_factory=list)
    risk_limits: dict[str, tuple[float | None, float | None]] = field(default_factory=dict)
    assumptions: str | None = None
    stress: str = NO_STRESS
    rules: list[str] = field(default_factory=list)
    """Written rules added to the plot."""
    workshop: str | None = None
    draft: Rule | None = None
    origin: DraftOrigin | None = None
    search: AimedSearch | None = None
    """The latest that this browser started."""
    options: dict[str, str] = field(default_factory=dict)
    """What a single page remembers."""
    usual_axes: list[str] = field(default_factory=list)
    """The objectives of the basin that is shown."""
    is_from_link: bool = True
    """Until its policies have been looked for."""
    _kept: dict[str, tuple[Document, str]] = field(default_factory=dict)
    _pin_pens: dict[str, Pen] = field(default_factory=dict)

    @property
    def axes(self) -> list[str]:
        return self.own_axes or self.usual_axes

    @property
    def marked(self) -> list[str]:
        return list(dict.fromkeys([*([self.picked] if self.picked else []), *self.pinned]))

    @property
    def pens(self) -> dict[str, Pen]:
        """Of the marked policies. A pin keeps its own while others come and go."""
        self._pin_pens = {name: pen for name, pen in self._pin_pens.items() if name in self.pinned}
        for name in self.pinned:
            if name not in self._pin_pens:
                self._pin_pens[name] = next(pen for pen in POLICY_PENS[1:] if pen not in self._pin_pens.values())
        pens = {name: POLICY_PENS[0] if name == self.picked else self._pin_pens[name] for name in self.marked}
        return {name: NO_AGREEMENT_PEN if name == NO_AGREEMENT else pen for name, pen in pens.items()}

    def _names_of(self, folder: str, document: Document | None) -> list[str]:
        if document is None:
            return []
        # Every brush publishes the view, and must not write a file.
        if folder not in self._kept or self._kept[folder][0] != document:
            self._kept[folder] = document, kept.keep(folder, document)
        return [self._kept[folder][1]]

    def publish(self) -> None:
        wanted = {
            "axis": [] if self.own_axes == self.usual_axes else self.own_axes,
            "hide": self.hidden,
            "only": ["deals"] if self.only_deals else [],
            "zoom": ["in"] if self.zoom else [],
            "pick": [self.picked] if self.picked else [],
            "pin": self.pinned,
            "assumptions": [self.assumptions] if self.assumptions else [],
            "rule": self.rules,
            "workshop": [self.workshop] if self.workshop else [],
            "draft": self._names_of("drafts", self.draft),
            "origin": self._names_of("origins", None if self.draft is None else self.origin),
            "search": self._names_of("searches", self.search),
            "key": [key] if (key := st.session_state.get("key")) else [],
            "stress": [] if self.stress == NO_STRESS else [self.stress],
        }
        for prefix, limits in ((_LIMIT, self.limits), (_RISK, self.risk_limits)):
            for name, ends in limits.items():
                wanted[prefix + name] = ["~".join("" if end is None else repr(end) for end in ends)]
        wanted |= languages.in_url()
        wanted |= {_OPTION + name: [value] for name, value in self.options.items()}
        wanted = {key: values for key, values in wanted.items() if values}
        # The URL that a browser reports may be older than the last one published, which is still on its way.
        if wanted != _url() or wanted != st.session_state.get("published", wanted):
            st.query_params.from_dict(wanted)
        st.session_state.published = wanted


def _url() -> dict[str, list[str]]:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def _bound(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None


def _limits_in_url(prefix: str) -> dict[str, tuple[float | None, float | None]]:
    url = st.query_params
    texts = {key.removeprefix(prefix): url[key].partition("~") for key in url if key.startswith(prefix)}
    return {name: (_bound(lowest), _bound(highest)) for name, (lowest, tilde, highest) in texts.items()}


def _draft(text: str) -> Rule | None:
    if "~" not in text:
        return kept.load("drafts", text, Rule) if text else None
    try:  # links of version 0.2.0 spell out the rule's terms
        terms = named_terms([float(term) for term in text.split("~")])
    except ValueError as error:
        raise InputError(_("This link's rule is damaged")) from error
    return Rule.checked(terms, "This link's rule")


def note_fallback(message: str) -> None:
    """The page says this until the user has read it."""
    st.session_state.setdefault("fallbacks", []).append(message)


def follow_history() -> None:
    """Only the browser can say that it went Back or Forward: a quick second click also comes with an older URL."""
    run = get_script_run_ctx()
    # A change of page leaves an entry with an empty URL, which says nothing about the view.
    if run and run.is_history_navigation and (url := _url()) and url != st.session_state.get("published", url):
        st.session_state.pop("view", None)
        st.session_state.published = url


def current_view() -> View:
    if "view" not in st.session_state:
        url = st.query_params
        st.session_state.view = view = View(
            own_axes=list(dict.fromkeys(url.get_all("axis")))[:MAX_AXES],
            limits=_limits_in_url(_LIMIT),
            hidden=url.get_all("hide"),
            only_deals=url.get("only") == "deals",
            zoom=url.get("zoom") == "in",
            picked=url.get("pick"),
            pinned=list(dict.fromkeys(url.get_all("pin")))[:MAX_PINNED],
            risk_limits=_limits_in_url(_RISK),
            assumptions=url.get("assumptions"),
            stress=url.get("stress", NO_STRESS),
            rules=list(dict.fromkeys(url.get_all("rule"))),
            workshop=url.get("workshop"),
            options={key.removeprefix(_OPTION): url[key] for key in url if key.startswith(_OPTION)},
        )
        try:
            view.draft = _draft(url.get("draft", ""))
        except InputError as error:
            note_fallback(_("{error}. Showing no draft instead.", error=error))
        with suppress(InputError):  # the page is whole without these
            view.origin = kept.load("origins", url.get("origin", ""), DraftOrigin)
        with suppress(InputError):
            view.search = kept.load("searches", url.get("search", ""), AimedSearch)
    return st.session_state.view
