"""Where files live, and how they are read and written without loss."""

import errno
import os
import shutil
import tempfile
import time
import uuid
from contextlib import suppress
from importlib import resources
from pathlib import Path

import platformdirs

from nile.errors import InputError

MEGABYTE = 1_000_000


def shipped(folder: str) -> Path:
    return Path(str(resources.files(f"nile.{folder}")))


def home() -> Path:
    """The folder for all that users make."""
    return Path(os.environ.get("NILE_HOME") or platformdirs.user_data_dir("nile", appauthor=False))


def check_size(size_bytes: int, source: str, limit_mb: int) -> None:
    if size_bytes > limit_mb * MEGABYTE:
        raise InputError(f"{source}: the file is larger than the limit of {limit_mb} MB")


def read_bytes(path: Path, limit_mb: int) -> bytes:
    try:
        check_size(path.stat().st_size, str(path), limit_mb)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error


def decode(content: bytes, source: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{source}: byte {error.start} is not UTF-8 text; save the file as UTF-8") from error


def _replace(draft: Path, path: Path) -> None:
    # Windows refuses while another process reads the old file, as the dashboard does with a training's progress.
    for pause_s in (0.01, 0.05, 0.25):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause_s)
    draft.replace(path)


def check_writable(path: Path) -> None:
    """Refuses before long work what `write_atomically` would refuse after it."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise InputError(f"{path}: cannot be written: it is a folder")
    if _is_stream(path):
        return
    folder = next(parent for parent in target.parents if parent.exists())
    try:
        _check_not_read_only(target)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which must be written to and never replaced."""
    return path.is_fifo() or path.is_char_device()


def _check_not_read_only(path: Path) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


def write_atomically(path: Path, content: bytes, private: bool = False) -> None:
    """A crash or a full disk leaves the old file whole. A link is followed, and a file keeps its permissions.

    Other accounts on this machine cannot read a private file.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        if _is_stream(path):
            path.write_bytes(content)
            return
        _check_not_read_only(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.touch(0o600 if private else 0o666)
            if target.exists() and not private:
                shutil.copymode(target, draft)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            _replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error
