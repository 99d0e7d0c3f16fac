"""The inputs for one clause's terms."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from nile.decisions.new_clauses import NewClauses
from nile.decisions.terms import (
    CHOICE_TITLES,
    Entry,
    Term,
    axis_text,
    terms_entered_as,
    terms_of,
    with_axis,
    with_terms,
)
from nile.language import _, month_name, named
from nile.rules.clause import Clause
from nile.rules.usual import Cut

from ..widgets import bound

_WIDTH_PX, _MONTH_WIDTH_PX = 160, 76
Table = tuple[tuple[float, ...], ...]


@dataclass
class Grid:
    """A data editor reports its edits against the figures that it began with."""

    began_with: Table
    shows: Table | None
    key: str = field(default_factory=lambda: f"grid-{secrets.token_hex(4)}")


@dataclass
class TermInputs:
    clause: Clause
    menu: NewClauses
    key: str
    change: Callable[[Callable[[Clause], Clause]], None]
    """It is given the latest clause, which after two quick edits is newer than this one."""
    grids: dict[str, Grid]

    def draw(self) -> None:
        terms, row = terms_of(type(self.clause)), st.container(horizontal=True, vertical_alignment="bottom")
        blocks = {
            Entry.SEASONAL: self._seasonal,
            Entry.ROWS: self._rows,
            Entry.AXIS: self._axis,
            Entry.TABLE: self._table,
        }
        for term in terms:
            if term.entry in blocks:
                blocks[term.entry](term)
                continue
            with row:
                if term.entry == Entry.DAM:
                    self._dam(term)
                else:
                    self._single(term, term.name, getattr(self.clause, term.name), partial(self._set, term.name))

    def _update(self, name: str, updated: Callable[[Any], Any]) -> None:
        self.change(lambda clause: with_terms(clause, self.menu.basin, **{name: updated(clause.model_dump()[name])}))

    def _set(self, name: str, value: Any) -> None:
        self._update(name, lambda before: value)

    def _single(self, term: Term, key: str, value: Any, change: Callable[[Any], object], width: int = 0) -> None:
        label, options = _(term.title), bound(f"{self.key}-{key}", value, change)
        options["width"] = width or _WIDTH_PX
        if term.entry == Entry.CHOICE:
            st.selectbox(label, term.choices, term.choices.index(value), lambda name: _(CHOICE_TITLES[name]), **options)
        elif term.entry == Entry.MONTH:
            st.selectbox(label, range(1, 13), value - 1, month_name, **options)
        elif term.entry == Entry.WHOLE_NUMBER:
            st.number_input(label, value=value, **options)
        else:
            step = self.menu.step(self.clause, term.name)
            st.number_input(label, value=float(value), step=step, format="%g", **options)

    def _dam(self, term: Term) -> None:
        def chosen(dam: str) -> None:
            self.change(lambda clause: self.menu.with_dam(clause, term.name, dam))

        dam, labels = getattr(self.clause, term.name), self.menu.basin.labels
        dams = self.menu.dams_for(self.clause, term.name)
        dams = dams if dam in dams else [dam, *dams]
        options = bound(f"{self.key}-{term.name}", dam, chosen)
        options["width"] = _WIDTH_PX
        st.selectbox(_(term.title), dams, dams.index(dam), lambda name: named(labels.get(name) or name), **options)

    def _seasonal(self, term: Term) -> None:
        def months(value: Any) -> list[float]:
            return list(value) if isinstance(value, tuple) else [value] * 12

        def switch(by_month: bool) -> None:
            self._update(term.name, months if by_month else lambda value: round(sum(months(value)) / 12, 1))

        def set_month(month: int, number: float) -> None:
            self._update(term.name, lambda value: [*months(value)[:month], number, *months(value)[month + 1 :]])

        value = getattr(self.clause, term.name)
        is_seasonal = isinstance(value, tuple)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.toggle(_("By month"), is_seasonal, **bound(f"{self.key}-{term.name}-by-month", is_seasonal, switch))
            if is_seasonal:
                st.caption(_(term.title))
            else:
                self._single(term, term.name, value, partial(self._set, term.name))
        if is_seasonal:
            with st.container(horizontal=True, gap="xsmall"):
                for month in range(12):
                    each, key = Term(term.name, month_name(month + 1), Entry.NUMBER), f"{term.name}-{month}"
                    self._single(each, key, value[month], partial(set_month, month), _MONTH_WIDTH_PX)

    def _rows(self, term: Term) -> None:
        assert term.row is not None
        drawn = getattr(self.clause, term.name)

        def edit(place: int, name: str | None, value: Any = None) -> None:
            def updated(rows: Any) -> Any:
                if len(rows) != len(drawn):  # a second click, on a row that has gone or moved
                    return rows
                return [*rows[:place], *([rows[place] | {name: value}] if name else []), *rows[place + 1 :]]

            self._update(term.name, updated)

        st.caption(_(term.title))
        for place, row in enumerate(drawn):
            key = f"{term.name}-{place}-of-{len(drawn)}"
            with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
                for each in terms_of(term.row):
                    self._single(
                        each, f"{key}-{each.name}", getattr(row, each.name), partial(edit, place, each.name), 124
                    )
                st.button(_("Drop"), f"{self.key}-{key}", size="small", on_click=partial(edit, place, None))
        add = partial(self.change, lambda clause: self.menu.with_row(clause, term))
        label = _("Add a cut") if term.row is Cut else _("Add a step")
        st.button(label, f"{self.key}-{term.name}-add", size="small", on_click=add)

    def _axis(self, term: Term) -> None:
        def typed(text: str) -> None:
            self.change(lambda clause: with_axis(clause, self.menu.basin, term.name, text))

        is_first = term == terms_entered_as(type(self.clause), Entry.AXIS)[0]
        text = axis_text(getattr(self.clause, term.name))
        label = _("Rows: {term}", term=_(term.title)) if is_first else _("Columns: {term}", term=_(term.title))
        st.text_input(label, text, **bound(f"{self.key}-{term.name}", text, typed))

    def _table(self, term: Term) -> None:
        figures = getattr(self.clause, term.name)
        rows, columns = (getattr(self.clause, axis.name) for axis in terms_entered_as(type(self.clause), Entry.AXIS))
        if term.name not in self.grids or self.grids[term.name].shows != figures:
            self.grids[term.name] = Grid(figures, figures)
        grid = self.grids[term.name]
        headings = [repr(entry).removesuffix(".0") for entry in columns]

        def edited() -> None:
            cells = [list(row) for row in grid.began_with]
            for row, values in st.session_state[key]["edited_rows"].items():
                for heading, value in values.items():
                    cells[int(row)][headings.index(heading)] = value
            grid.shows = tuple(map(tuple, cells))  # if they are refused, a new grid takes this one's place
            self._set(term.name, cells)

        key = f"{grid.key}-{hash((rows, columns))}"
        if key not in st.session_state:
            grid.began_with = figures
        st.caption(_("{term}. To add or remove a row or a column, change the lists above.", term=_(term.title)))
        st.data_editor(
            pd.DataFrame(grid.began_with, [f"{entry:g}" for entry in rows], headings),
            key=key,
            on_change=edited,
            row_height=28,
            column_config={"_index": st.column_config.TextColumn("", disabled=True, width=50)}
            | {heading: st.column_config.NumberColumn(required=True, width=56) for heading in headings},
        )
