"""Templates rendered to one file that needs no network."""

from pathlib import Path

import jinja2
import plotly.graph_objects as go
import plotly.offline
from markupsafe import Markup


def _chart(figure: go.Figure) -> Markup:
    # Plotly escapes "<" in the data, so no label can end the script.
    config = {"staticPlot": True, "responsive": True}
    return Markup(figure.to_html(config, include_plotlyjs=False, full_html=False, validate=False))


def render(template: str, **content: object) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["chart"] = _chart
    return environment.get_template(template).render(plotly=Markup(plotly.offline.get_plotlyjs()), **content)
