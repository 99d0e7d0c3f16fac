"""What the whole room sees of a step. A phone gets it in one column, and the projector in pages that fit.

The server cannot measure text, so it reckons with generous widths. Lengths are in rem, as in projector.css.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from typing import Literal

import pandas as pd
import streamlit as st

from nile.basin.schema import Basin
from nile.language import _, translation_note
from nile.rules.rule import Rule
from nile.rules.text import TABLE_NOTE, table_of

from ...widgets import table_html

Tone = Literal["plain", "aside", "good", "warning", "heading"]

PAGE_HEIGHT, PAGE_WIDTH = 26.0, 54.0
_LINE, _GAP, _PADDING = 1.35, 0.5, 0.7
_ROW_PADDING, _CELL_PADDING, _TITLE_WIDTH = 0.3, 0.8, 19.0
_LEAST_COLUMNS, _MOST_CARDS, _MOST_FIGURES = 4, 4, 8
_WIDE_LETTER = re.compile("[\u1100-\u1fff\u2e80-\U0010ffffMW@%]")
_INVISIBLE = re.compile("[\u2060-\u2069]")


def _width(text: str) -> float:
    text = _INVISIBLE.sub("", text)
    return 0.47 * len(text) + 0.3 * len(_WIDE_LETTER.findall(text))


def lines_of(text: str, width: float) -> int:
    """How many it wraps into, at most."""
    lines, used = 1, 0.0
    for length in map(_width, text.split()):
        if used and used + length > width:
            lines, used = lines + 1, 0.0
        lines += int(length // width)
        used += length % width + 0.25
    return lines


def _in_pieces(text: str, most_lines: int) -> list[str]:
    if lines_of(text, PAGE_WIDTH - 2 * _PADDING) <= most_lines:
        return [text]
    middle = text.find(" ", len(text) // 2, 3 * len(text) // 4) + 1 or len(text) // 2
    return [*_in_pieces(text[:middle], most_lines), *_in_pieces(text[middle:], most_lines)]


@dataclass(frozen=True)
class _Block:
    height: float
    content: str | Callable[[], object]
    """HTML, or what draws it."""
    is_heading: bool = False


class Board:
    def __init__(self, in_pages: bool) -> None:
        self.in_pages = in_pages
        self.pages: list[list[_Block]] = [[]]
        self._heading: list[_Block] = []
        self._waiting: list[str] | None = None

    @contextmanager
    def in_one_element(self) -> Iterator[None]:
        """Each element costs the server time, and a room's phones are all drawn at once. Widgets go through `add`."""
        self._waiting = []
        try:
            yield
        finally:
            self._send_waiting()

    def _send_waiting(self) -> None:
        if self._waiting is not None:
            st.html(f'<div class="board">{"".join(self._waiting)}</div>')
        self._waiting = None

    def _draw(self, content: str | Callable[[], object]) -> None:
        if isinstance(content, str) and self._waiting is not None:
            self._waiting.append(content)
        elif isinstance(content, str):
            st.html(content)
        else:
            was_waiting = self._waiting is not None
            self._send_waiting()
            content()
            self._waiting = [] if was_waiting else None

    @property
    def _room(self) -> float:
        return PAGE_HEIGHT - sum(block.height + _GAP for block in self.pages[-1])

    def new_page(self) -> None:
        """For another subject."""
        self._heading = []
        self._turn()

    def _turn(self) -> None:
        """The new page repeats the heading, which is never left at the foot of the old one."""
        if self.pages[-1] and self.pages[-1][-1].is_heading:
            self.pages[-1].pop()
        if self.pages[-1]:
            self.pages.append([])
        self.pages[-1] += self._heading

    def add(self, content: str | Callable[[], object], height: float, is_heading: bool = False) -> None:
        if not self.in_pages:
            self._draw(content)
            return
        block = _Block(height, content, is_heading)
        if is_heading:
            self._heading = []
        if height > self._room:
            self._turn()
        if is_heading:
            self._heading = [block]
        self.pages[-1].append(block)

    def say(self, text: str, tone: Tone = "plain", lead: str = "") -> None:
        """`lead` comes first, in bold."""
        tag, size = "h2" if tone == "heading" else "p", {"heading": 1.3, "aside": 0.85}.get(tone, 1)
        padding = {"good": _PADDING, "warning": _PADDING, "heading": 0.4}.get(tone, 0)

        for piece in _in_pieces(text, 10) if self.in_pages else [text]:
            lines = lines_of(f"{lead} {piece}", (PAGE_WIDTH - 2 * _PADDING) / size) if self.in_pages else 0
            bold = f"<b>{escape(lead)}</b> " if lead else ""
            html = f'<{tag} class="said {tone}">{bold}<bdi>{escape(piece)}</bdi></{tag}>'
            self.add(html, lines * _LINE * min(size, 1) + padding, tone == "heading")
            lead = ""

    def cards(self, cards: Sequence[Sequence[str]]) -> None:
        """Each is a title, a value, and any further sentences."""
        across = math.ceil(len(cards) / math.ceil(len(cards) / _MOST_CARDS)) if cards else 1
        for first in range(0, len(cards), across):
            row, width = cards[first : first + across], PAGE_WIDTH / across - 3 * _PADDING
            lines = max(sum(lines_of(text, width) for text in card) for card in row)
            html = "".join(
                f'<div class="card">{"".join(f"<p><bdi>{escape(text)}</bdi></p>" for text in card)}</div>'
                for card in row
            )
            self.add(f'<div class="cards" style="--across: {across}">{html}</div>', lines * _LINE + 2 * _PADDING)

    def table(self, table: pd.DataFrame, key: str, repeated: int = 1) -> None:
        """If it is too wide for one page, each part has its first `repeated` columns."""
        if not self.in_pages:
            self._draw(f'<div class="scrolling table-{key}" tabindex="0">{table_html(table)}</div>')
            return
        widest = max(_width(str(cell)) for cell in [*table.columns, *table.to_numpy(object).flat]) + _CELL_PADDING
        title_width = min(_TITLE_WIDTH, max(_width(str(each)) for each in [table.columns.name, *table.index]) + 2)
        most = max(_LEAST_COLUMNS, int((PAGE_WIDTH - title_width) / widest))
        others = range(repeated, table.shape[1])
        across = math.ceil(len(others) / math.ceil(len(others) / (most - repeated))) if others else 1
        for first in range(0, max(1, len(others)), across):
            part = table.iloc[:, [*range(repeated), *others[first : first + across]]]
            self._rows(part, min(14, (PAGE_WIDTH - title_width) / part.shape[1]))

    def _rows(self, table: pd.DataFrame, cell_width: float) -> None:
        title_width = PAGE_WIDTH - cell_width * table.shape[1]

        def height(title: object, cells: Sequence[object]) -> float:
            lines = [lines_of(str(cell), cell_width - _CELL_PADDING) for cell in cells]
            return max(lines_of(str(title), title_width - _CELL_PADDING), *lines) * _LINE + _ROW_PADDING

        head = height(table.columns.name or "", list(table.columns))
        heights = [height(title, cells) for title, *cells in table.itertuples()]
        if self._room < head + sum(heights) <= PAGE_HEIGHT - 3 or self._room < head + sum(heights[:3]):
            self._turn()
        first = 0
        while first < len(heights):
            end = first + 1
            while end < len(heights) and head + sum(heights[first : end + 1]) <= self._room:
                end += 1
            html = f'<div style="--cell: {cell_width:.1f}rem">{table_html(table.iloc[first:end])}</div>'
            self.add(html, head + sum(heights[first:end]))
            first = end
            if first < len(heights):
                self._turn()

    def figures(self, figures: Mapping[str, str]) -> None:
        """Names with a value each, which the projector has in two columns."""
        rows = [f"<li><span>{escape(name)}</span> <bdi>{escape(value)}</bdi></li>" for name, value in figures.items()]
        heights = [lines_of(name, PAGE_WIDTH / 2 - 5) * _LINE + _ROW_PADDING for name in figures]
        at_once = _MOST_FIGURES if self.in_pages else len(rows)
        for first in range(0, len(rows), at_once):
            height = sum(max(heights[row : row + 2]) for row in range(first, min(first + at_once, len(rows)), 2))
            self.add(f'<ul class="figures">{"".join(rows[first : first + at_once])}</ul>', height)

    def clauses(self, rule: Rule, basin: Basin) -> None:
        for number, (clause, sentence) in enumerate(zip(rule.clauses, rule.sentences(basin), strict=True), 1):
            self.say(sentence, lead=f"{number}. {_(clause.title)}.")
            if (table := table_of(clause)) is not None:
                self.table(table.rename_axis(columns=table.index.name), "releases", repeated=0)
                self.say(_(TABLE_NOTE), "aside")
        self.say(" ".join(rule.combination(basin)), "aside", lead=_("How they combine."))
        if self.in_pages and (note := translation_note()):  # every other screen ends with it
            self.say(note, "aside")

    def show(self, page: int) -> None:
        with st.container(key="page", gap=None):
            for block in self.pages[page]:
                self._draw(block.content)
