"""The command line, run in this process."""

import contextlib
import io
from types import SimpleNamespace
from unittest.mock import patch

import pandas as pd
import pytest

from nile.cli import main


def nile(*arguments, ok=True):
    out, err = io.StringIO(), io.StringIO()
    with (
        patch("sys.argv", ["nile", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as exit,
    ):
        main()
    assert ok is None or (exit.value.code == 0) == ok, err.getvalue()
    return SimpleNamespace(
        code=exit.value.code,
        out=out.getvalue(),
        err=err.getvalue(),
        table=lambda: pd.read_csv(io.StringIO(out.getvalue())),
    )
