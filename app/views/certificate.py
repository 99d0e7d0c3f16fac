"""How a device comes to trust the certificate that this dashboard made.

Safari opens no secure websocket before that, so the file and the steps are on a plain page, outside Streamlit.
"""

import os
from pathlib import Path
from urllib.parse import urljoin

import jinja2
import segno
import streamlit as st
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from nile.language import _
from nile.workshop.certificates import Authority
from nile.workshop.sharing import MADE_CERTIFICATE

_PAGE = Path(__file__).with_suffix(".html")
_FILE = "/nile-workshop.crt"


def _authority() -> Authority | None:
    made = os.environ.get(MADE_CERTIFICATE)
    return Authority.of(Path(made)) if made else None


def offer() -> None:
    """Draws nothing unless the dashboard made its own certificate."""
    authority = _authority()
    if authority is None:
        return
    link = urljoin(st.context.url or "", "/certificate")
    st.markdown(
        _(
            "Before its link, each device opens this page, goes past the browser's warning, and follows the steps to "
            "trust the certificate. Until then, an iPhone, an iPad or Safari shows an empty dashboard."
        )
    )
    st.image(segno.make(link).png_data_uri(scale=6, border=2))
    st.link_button(_("The certificate, and how to trust it"), link)
    st.caption(f"{_('The device must show this SHA-256 fingerprint:')} `{authority.fingerprint}`")


def _serve(request: Request) -> Response:
    authority = _authority()
    if authority is None:
        return PlainTextResponse("This dashboard has made no certificate.", 404)
    if request.url.path == _FILE:
        return Response(authority.file, media_type="application/x-x509-ca-cert", headers={"Cache-Control": "no-store"})
    template = jinja2.Template(_PAGE.read_text(encoding="utf-8"), autoescape=True)
    return HTMLResponse(template.render(authority=authority, file=_FILE))


ROUTES = [Route("/certificate", _serve), Route(_FILE, _serve)]
