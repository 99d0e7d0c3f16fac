"""A lake's level as a small picture. It needs no script, so a browser redraws it within a frame."""

import base64
from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

from nile.basin.parts import Dam
from nile.charts.style import Pen
from nile.decisions.preview import LakeLevels
from nile.language import _, named

_SVG_DASHES = {"solid": "none", "dash": "5 3", "dot": "2 2", "dashdot": "6 2 2 2", "longdash": "10 3"}
_LEAST_MARKER_GAP = 0.13
"""As a share of the height. Labels that are nearer would overlap."""
_SIZE = 999
"""Of a picture, in its own units. It is about a screen's pixels, so whole numbers will do."""
_YEAR_STEPS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)

STYLE = """
.lake { margin: 0 0 0.35rem; font-size: 0.75rem; line-height: 1; color: #4b5563; }
.lake figcaption { font-size: 0.85rem; font-weight: 600; line-height: 1.5; color: #1f2937; }
.lake .panel { position: relative; direction: ltr; height: var(--lake-height, 5.6rem); margin: 0.3rem 7.6em 1.1rem 0; }
.lake img { width: 100%; height: 100%; display: block; border-bottom: 1px solid #9ca3af; }
.lake span { position: absolute; white-space: nowrap; }
.lake .level { left: 100%; padding-left: 0.35em; transform: translateY(-50%); }
.lake .year { top: 100%; padding: 0.3em 0 0 0.2em; border-left: 1px solid #9ca3af; }
"""


def pen_sample(pen: Pen) -> str:
    """A short stroke, for a legend."""
    stroke = _polyline([0, 1], [0.5, 0.5], pen, 2)
    return f'<img alt="" width="22" height="8" src="{_picture(stroke)}">'


def lake_chart(dam: Dam, levels: Mapping[Pen, LakeLevels], first_year: int) -> str:
    """HTML that needs `STYLE`. The first levels are drawn on top, and get the band of all futures."""
    first = next(iter(levels.values()))
    known_m = [*dam.markers_m.values(), min(first.lowest_m), max(first.highest_m)]
    for each in levels.values():
        known_m += [min(each.dry_future_m), max(each.dry_future_m)]
    bottom_m, top_m = min(known_m) - 1, max(known_m) + 1
    months = len(first.dry_future_m)
    across = np.arange(1, months + 1) / months

    def down(levels_m: Sequence[float]) -> list[float]:
        return ((top_m - np.array(levels_m)) / (top_m - bottom_m)).tolist()

    marks = _marks(dam, bottom_m, top_m)
    heights = down(list(marks))
    band = _points([*across, *across[::-1]], down(first.highest_m + first.lowest_m[::-1]))
    shapes = [f'<polygon points="{band}" fill="#dbeafe"/>']
    shapes += [_polyline([0, 1], [y, y], Pen("#9ca3af", "dot"), 0.7) for y in heights]
    shapes += [_polyline(across.tolist(), down(levels[pen].dry_future_m), pen, 1.4) for pen in reversed(list(levels))]
    labels = [
        f'<span class="level" style="top:{y:.1%}">{level_m:g} <bdi>{escape(named(name))}</bdi></span>'
        for (level_m, name), y in zip(marks.items(), heights, strict=True)
    ]
    step = next((step for step in _YEAR_STEPS if months <= 12 * 5 * step), _YEAR_STEPS[-1])
    labels += [
        f'<span class="year" style="left:{month / months:.1%}">{first_year + month // 12}</span>'
        for month in range(0, months, 12 * step)
    ]
    title = _("{dam} level ({country}), m", dam=dam.label, country=dam.country)
    lowest, highest = f"{min(first.dry_future_m):.1f}", f"{max(first.dry_future_m):.1f}"
    summary = _("Between {lowest} and {highest} m", lowest=lowest, highest=highest)
    return (
        f'<figure class="lake"><figcaption>{escape(title)}</figcaption><div class="panel">'
        f'<img alt="{escape(summary)}" src="{_picture("".join(shapes))}">{"".join(labels)}</div></figure>'
    )


def _marks(dam: Dam, bottom_m: float, top_m: float) -> dict[float, str]:
    """The levels that get a label: the dam's own, as far as they have room, or else the two ends."""
    if len(dam.markers_m) < 2:
        return {round(bottom_m + 1): "", round(top_m - 1): ""}
    marks: dict[float, str] = {}
    for name, level_m in sorted(dam.markers_m.items(), key=lambda marker: marker[1]):
        if all(level_m - other_m >= _LEAST_MARKER_GAP * (top_m - bottom_m) for other_m in marks):
            marks[level_m] = name
    return marks


def _points(xs: Sequence[float], ys: Sequence[float]) -> str:
    return " ".join(f"{_SIZE * x:.0f},{_SIZE * y:.0f}" for x, y in zip(xs, ys, strict=True))


def _polyline(xs: Sequence[float], ys: Sequence[float], pen: Pen, width_px: float) -> str:
    return (
        f'<polyline points="{_points(xs, ys)}" fill="none" stroke="{pen.colour}" stroke-width="{width_px}" '
        f'stroke-dasharray="{_SVG_DASHES[pen.dash]}" vector-effect="non-scaling-stroke"/>'
    )


def _picture(shapes: str) -> str:
    """Streamlit takes inline SVG out of HTML, but not an image."""
    frame = f'viewBox="0 0 {_SIZE} {_SIZE}" preserveAspectRatio="none"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{shapes}</svg>'
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
