"""Templates rendered to one file that needs no network."""

from pathlib import Path

import jinja2
import plotly.graph_objects as go
import plotly.offline
from markupsafe import Markup

from nile.language import _, named, plural, reader


def _chart(figure: go.Figure) -> Markup:
    # Plotly escapes "<" in the data, so no label can end the script.
    config = {"staticPlot": True, "responsive": True}
    return Markup(figure.to_html(config, include_plotlyjs=False, full_html=False, validate=False))


def template(name: str) -> jinja2.Template:
    """One of this folder's. It escapes all that it is given."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["chart"] = _chart
    return environment.get_template(name, globals={"_": _, "named": named, "plural": plural})


def render(name: str, /, **content: object) -> str:
    """A page with Plotly's charts."""
    return template(name).render(plotly=Markup(plotly.offline.get_plotlyjs()), reader=reader(), **content)
