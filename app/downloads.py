"""Buttons that hand out a file."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def download_button(label: str, content: Callable[[], bytes | str], file_name: str, **options: Any) -> None:
    """`content` is called on a click. The options are those of `st.button`."""
    st.download_button(label, content, file_name, on_click="ignore", **options)
