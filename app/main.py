"""The dashboard's entry point: streamlit run app/main.py"""

import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from nile.app import callbacks, downloads, languages
from nile.app.views import certificate
from nile.app.views.workshop import device


def draw() -> None:
    from nile.app.navigation import run  # the plot's component can register only with a running server

    run()


@asynccontextmanager
async def open_browser(_: st.App) -> AsyncIterator[None]:
    """Streamlit does this for a script, but not for an app with routes of its own."""
    if not st.get_option("server.headless"):
        scheme = "https" if st.get_option("server.sslCertFile") else "http"
        url = f"{scheme}://{st.get_option('browser.serverAddress')}:{st.get_option('server.port')}"
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    yield


callbacks.install()
routes = [*downloads.ROUTES, *languages.ROUTES, *certificate.ROUTES, *device.ROUTES]
app = st.App(draw, routes=routes, lifespan=open_browser)

if __name__ == "__main__":  # AppTest runs this file as a script, whereas the server imports it
    draw()
