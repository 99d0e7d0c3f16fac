"""Renaming and removing the user's fronts, rules and workshops. What is removed waits in a bin."""

import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from nile.errors import InputError
from nile.files import home
from nile.fronts.files import new_front_path, research_fronts, shipped_fronts
from nile.fronts.rules import preset_rules
from nile.language import _
from nile.training.runs import Run
from nile.workshop.seat import Seat
from nile.workshop.store import Store

Kind = Literal["fronts", "rules", "workshops"]
"""Each is a folder in the user's home for Nile, and one in its bin."""
_SUFFIXES: dict[Kind, str] = {"fronts": ".json", "rules": ".toml", "workshops": ".sqlite"}
_JOURNALS = ("-journal", "-wal", "-shm")  # SQLite may keep a workshop's latest changes beside it
_CHANGING = threading.Lock()


def own(kind: Kind) -> dict[str, Path]:
    """The user's files by name, also those that cannot be read."""
    return {path.stem: path for path in sorted((home() / kind).glob(f"*{_SUFFIXES[kind]}"))}


def is_shipped(name: str) -> bool:
    return name in shipped_fronts() | research_fronts() | preset_rules()


def workshop_title(store: Store) -> str:
    """Its file's name if it cannot be read."""
    try:
        return Seat(store).look().room.title
    except InputError:
        return store.name


def rename(kind: Kind, name: str, new_name: str) -> None:
    """A workshop gets a new title, and keeps the name that is in its links."""
    with _changing(name):
        path = _changeable(kind, name)
        if kind == "workshops":
            _retitle(Store(path), new_name)
        elif new_name != name:
            _move(path, _free_path(kind, new_name, name))


def remove(kind: Kind, name: str) -> "Removed":
    """Into the bin. A workshop's links do not work while it is there."""
    with _changing(name):
        path = _changeable(kind, name)
        # A folder for each removal, since a name can be removed twice.
        _move(path, kept := home() / "bin" / kind / str(time.time_ns()) / path.name)
    return Removed(kind, kept)


def removed(*kinds: Kind) -> list["Removed"]:
    """What is in the bin, the latest first."""
    found = [Removed(kind, path) for kind in kinds for path in (home() / "bin" / kind).glob(f"*/*{_SUFFIXES[kind]}")]
    return sorted((each for each in found if each.key.isdecimal()), key=lambda each: -int(each.key))


@dataclass(frozen=True)
class Removed:
    kind: Kind
    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def title(self) -> str:
        return workshop_title(Store(self.path)) if self.kind == "workshops" else self.name

    @property
    def key(self) -> str:
        return self.path.parent.name

    @property
    def at(self) -> datetime:
        return datetime.fromtimestamp(int(self.key) / 1e9).astimezone()

    def restore(self, new_name: str | None = None) -> str:
        """Returns its name. A front or a rule needs a new one if its own has been taken since."""
        with _changing(self.name):
            if not self.path.exists():
                raise InputError(_("{name} is no longer in the bin", name=self.name))
            if self.kind == "workshops":
                path = Store.named(self.name).path
            else:
                path = _free_path(self.kind, new_name or self.name)
            _move(self.path, path)
            with suppress(OSError):
                self.path.parent.rmdir()
        return path.stem

    def delete(self) -> None:
        """For good."""
        with _changing(self.name):
            if not self.path.exists():
                raise InputError(_("{name} is no longer in the bin", name=self.name))
            shutil.rmtree(self.path.parent)
            if self.kind == "workshops":  # what its searches found would outline its red lines
                for path in (home() / "workshops").rglob(f"{self.name}.*.json"):
                    path.unlink()


@contextmanager
def _changing(name: str) -> Iterator[None]:
    with _CHANGING:
        try:
            yield
        except OSError as error:
            raise InputError(_("{name} could not be changed: {cause}", name=name, cause=error.strerror)) from error


def _changeable(kind: Kind, name: str) -> Path:
    if (path := own(kind).get(name)) is None:
        if kind != "workshops" and is_shipped(name):
            raise InputError(_("{name} comes with Nile, so it cannot be renamed or removed", name=name))
        raise InputError(_("{name} does not exist, or has just been renamed or removed", name=name))
    _check_no_training(path)
    return path


def _free_path(kind: Kind, name: str, present_name: str | None = None) -> Path:
    path = home() / kind / f"{new_front_path(name, present_name).stem}{_SUFFIXES[kind]}"
    _check_no_training(path)
    return path


def _check_no_training(path: Path) -> None:
    for run in Run.all():
        try:
            out = run.order().out
        except InputError:  # it has just finished
            continue
        if out.resolve() == path.resolve():
            raise InputError(
                _("The training {run} still holds {name}. Let it finish, or dismiss it", run=run.name, name=path.stem)
            )


def _retitle(store: Store, title: str) -> None:
    if not title:
        raise InputError(_("A workshop needs a title"))
    if title.casefold() in (workshop_title(other).casefold() for other in Store.all() if other != store):
        raise InputError(_("Another workshop has the title {title}", title=title))
    Seat(store).arrange(title=title)


def _move(path: Path, target: Path) -> None:
    # Where case does not count, a name that differs only in it is the same file.
    if target.exists() and target.stat().st_size and not target.samefile(path):
        raise InputError(_("{name} exists already", name=target.stem))
    target.parent.mkdir(parents=True, exist_ok=True)
    path.replace(target)
    for journal in _JOURNALS:
        with suppress(FileNotFoundError):
            path.with_name(path.name + journal).replace(target.with_name(target.name + journal))
