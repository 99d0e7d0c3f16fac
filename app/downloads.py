"""Buttons that hand out a file, and the route that builds it on a click.

`st.download_button` builds its file on every run, or else drops it once any two runs of any screen have ended.
It also takes two large files for the same if their length, start, middle and end agree.
"""

import logging
import mimetypes
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from nile.errors import InputError
from nile.language import Reader, reader, writing_for


@dataclass
class _Download:
    file_name: str
    content: Callable[[], bytes | str]
    reader: Reader = field(default_factory=Reader)
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))


# Only the session that drew a button learns its token, and only that session keeps it alive.
_by_token: WeakValueDictionary[str, _Download] = WeakValueDictionary()


def download_button(label: str, content: Callable[[], bytes | str], file_name: str, **options: Any) -> None:
    """The options are those of `st.link_button`.

    `content` is called on a click, after the run and outside the session. So bind its arguments with `partial`
    if their names are assigned again, and let it check rights that may have been revoked since.
    """
    key = options.pop("key", f"download-{label}-{file_name}")
    own = st.session_state.setdefault("downloads", {})
    download = own.setdefault((key, file_name), _Download(file_name, content))
    download.content, download.reader = content, reader()
    _by_token[download.token] = download
    st.link_button(label, f"/download/{download.token}", key=key, **options)


def _serve(request: Request) -> Response:
    download = _by_token.get(request.path_params["token"])
    if download is None:
        return PlainTextResponse("This download has expired. Reload the dashboard and press its button again.", 404)
    try:
        with writing_for(download.reader):
            content = download.content()
    except InputError as error:
        return PlainTextResponse(f"{download.file_name} could not be made: {error}", 409)
    except Exception:
        logging.getLogger(__name__).exception("%s could not be made", download.file_name)
        return PlainTextResponse(f"{download.file_name} could not be made. The dashboard's terminal says why.", 500)
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(download.file_name, safe='')}",
        "Cache-Control": "no-store",
    }
    media_type = mimetypes.guess_type(download.file_name)[0] or "application/octet-stream"
    return Response(content, headers=headers, media_type=media_type)


ROUTES = [Route("/download/{token}", _serve)]
