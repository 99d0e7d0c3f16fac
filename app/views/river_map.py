"""The river map, with its controls and its legend."""

from collections.abc import Mapping
from html import escape
from pathlib import Path

import streamlit as st

from nile.charts import river_map as chart
from nile.charts.map_content import river_scale
from nile.charts.river_layout import WIDTH_PX, has_map
from nile.language import _
from nile.simulation.replay import Replay

_STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
_WIDEST_PX, _LEGEND_PX = 520, 156
_SAMPLE_RIVER_PX = 9


def panel(replays: Mapping[str, Replay], future: int) -> None:
    """One or two replays, by the names to show."""
    least_px, most_px = (len(replays) * (each + chart.GAP_PX) for each in (WIDTH_PX, _WIDEST_PX))
    sizes = f""".st-key-river-map {{ --maps-least: {least_px}px; --maps-most: {most_px}px; }}
    @container (width >= {least_px + _LEGEND_PX}px) {{ .map-legend {{ flex-flow: column; padding-top: 24px; }} }}"""
    st.html(f"<style>{_STYLE}{sizes}</style>")
    with st.container(horizontal=True, key="river-map"):
        description = _("A map of the river's flows, lakes and shortages, month by month")
        st.vega_lite_chart(spec=chart.river_map(replays, future), theme=None, width="stretch", alt=description)
        st.html(_legend(next(iter(replays.values()))))


def _legend(replay: Replay) -> str:
    basin, scale = replay.scenario.basin, river_scale(replay)
    large_m3s = float(f"{(_SAMPLE_RIVER_PX / scale) ** 2:.1g}")
    items = [
        _item(_("{flow} m³/s", flow=f"{flow_m3s:,g}"), scale * flow_m3s**0.5, chart.RIVER)
        for flow_m3s in (large_m3s, large_m3s / 10)
    ]
    items.append(_item(_("No flow"), 0, "none", f"border-top: 1px dashed {chart.RIVER_BED}"))
    if basin.dams:
        lake = f"linear-gradient({chart.LAKE_BED} 25%, {chart.LAKE} 0 75%, {chart.LAKE_BED} 0)"
        items.append(_item(_("Lake, half full"), 16, lake, f"border-radius: 50%; border: 1px solid {chart.SHORE}"))
        items.append(_item(_("Dam, with its lake's level"), 5, chart.INK))
    if basin.districts:
        circle = f"conic-gradient({chart.ALARM} 25%, {chart.FIELD} 0)"
        items.append(_item(_("Water use, a quarter short"), 20, circle, "border-radius: 50%"))
    if any(part.kind == "gauge" for part in basin.parts):
        items.append(_item(_("Gauge"), 12, chart.INK, "clip-path: polygon(50% 0, 80% 50%, 50% 100%, 20% 50%)"))
    if basin.reaches:
        items.append(_item(_("Loss and delay"), 6, chart.QUIET, "clip-path: circle(3px)"))
    items.append(_item(_("A year's inflow"), 14, chart.USUAL_YEAR))
    items.append(_item(_("Under {percent}% of the mean", percent=f"{100 * chart.DRY_SHARE:.0f}"), 10, chart.DRY_YEAR))
    note = _("North is up. Not to scale.") if has_map(basin) else _("A schematic. The river runs up the page.")
    return f'<div class="map-legend">{"".join(items)}<div>{escape(note)}</div></div>'


def _item(words: str, height_px: float, background: str, shape: str = "") -> str:
    style = f"height: {height_px:.1f}px; background: {background}; {shape}"
    return f'<div><span class="swatch" style="{style}"></span>{escape(words)}</div>'
