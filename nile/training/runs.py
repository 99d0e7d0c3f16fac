"""A training as a folder, so that it outlives the process that started it and can be resumed."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock, Timeout

from nile.basin.scenario import Scenario, StoredScenario
from nile.basin.schema import Basin
from nile.documents import digest
from nile.errors import InputError
from nile.files import home, read_bytes, write_atomically
from nile.fronts.files import front_bytes, new_front_path
from nile.fronts.front import Front
from nile.fronts.schema import FrontFile
from nile.parallel import ALL_CORES
from nile.search.checkpoint import load_checkpoint, save_checkpoint
from nile.search.loop import Search
from nile.training.base import Training
from nile.training.destination import Destination
from nile.training.documents import Order, Status
from nile.training.request import Request
from nile.training.train import training_for

_REPORT_EVERY_S = 0.5
_CHECKPOINT_EVERY_S = 3.0
_START_WITHIN_S = 30.0
_LOCK_WITHIN_S = 1.0
"""Whoever asks for a status holds the lock for a moment."""
_LIMIT_MB = 1000
_WINDOWS_FLAGS = ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP", "IDLE_PRIORITY_CLASS")
_DECIDING = (
    "basin",
    "rules",
    "policies",
    "simulation",
    "environments",
    "search",
    "dqn",
    "fronts",
    "decisions",
    "training",
)
_SOURCES = [path for name in _DECIDING for path in sorted((Path(__file__).parents[1] / name).glob("*.py"))]
CODE_DIGEST = digest(*(path.read_text("utf-8") for path in _SOURCES))
"""Of the code that gives a checkpoint its meaning. A version number would miss the changes between releases."""


@dataclass(frozen=True)
class Run:
    """The folder goes when the front is complete."""

    folder: Path

    @classmethod
    def create(
        cls,
        name: str,
        where: Scenario | str,
        request: Request,
        out: Path | None = None,
        start: Front | None = None,
        overwrite: bool = False,
        shows_finds: bool = False,
    ) -> Self:
        request = training_for(where, request, start).request
        order = Order(
            request=request,
            where=where if isinstance(where, str) else StoredScenario.of(where),
            out=(out or new_front_path(name)).absolute(),
            start=None if start is None else FrontFile.of(start),
            shows_finds=shows_finds,
        )
        run = cls(home() / "runs" / name)
        try:
            run.folder.mkdir(parents=True)  # atomic, so of two simultaneous starts one is refused
        except FileExistsError as error:
            raise InputError(f"A training named {name} exists already; resume it or choose another name") from error
        except OSError as error:
            raise InputError(f"{run.folder}: cannot be created: {error.strerror}") from error
        try:
            run._report(Status(stage="starting"))
            run._save_order(order)
            run._claim(order.out, overwrite)
        except InputError:
            run._remove()
            raise
        return run

    @classmethod
    def named(cls, name: str) -> "Run":
        for run in (runs := cls.all()):
            if run.name == name:
                return run
        raise InputError(f"no unfinished training {name}; there are: {', '.join(run.name for run in runs) or 'none'}")

    @classmethod
    def all(cls) -> list[Self]:
        return [cls(path.parent) for path in sorted((home() / "runs").glob("*/status.json"))]

    @property
    def name(self) -> str:
        return self.folder.name

    def order(self) -> Order:
        return Order.from_json(read_bytes(path := self.folder / "order.json", _LIMIT_MB), str(path))

    def is_for(self, basin: Basin) -> bool:
        try:
            where = self.order().where
        except InputError:  # it may end while it is read
            return False
        return not isinstance(where, str) and where.basin.fingerprint == basin.fingerprint

    def status(self) -> Status:
        try:
            status = Status.from_json(read_bytes(path := self.folder / "status.json", _LIMIT_MB), str(path))
        except InputError as error:
            return Status(stage="failed", message=str(error)) if self.folder.exists() else Status(stage="finishing")
        just_launched = status.stage == "starting" and time.time() - status.at_s < _START_WITHIN_S
        if status.is_active and not just_launched and not self._is_locked():
            return status.changed(stage="interrupted")
        return status

    @property
    def log(self) -> Path:
        """What its background process wrote to standard error."""
        return self._beside(".log")

    @property
    def resume_command(self) -> str:
        return f"nile train --resume {shlex.quote(self.name)}"

    def has_unsaved_policies(self) -> bool:
        return self._checkpoint.exists() and self.status().stage != "cancelled"

    def reopen(self, out: Path | None = None, overwrite: bool = False) -> None:
        """Make it ready to carry on, perhaps towards another file. A refusal changes nothing."""
        self._check_stopped()
        self._check_version()
        order = self.order()
        if out is None and not overwrite:
            self._check_destination(order.out)
        self._claim(out := (out or order.out).absolute(), overwrite)
        if out != order.out:
            self._save_order(order.changed(out=out))
        self._report(self.status().changed(stage="starting", message=""))
        (self.folder / "cancel").unlink(missing_ok=True)  # left by a process that was killed while it stopped

    def launch(self) -> None:
        """Start or resume in a process of its own, which yields the processor to the dashboard."""
        self.reopen()
        self.log.touch(0o600)
        with self.log.open("ab") as log:
            subprocess.Popen(
                [sys.executable, "-P", "-X", "faulthandler", "-m", "nile.training.worker", str(self.folder)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=os.name == "posix",
                creationflags=sum(getattr(subprocess, flag, 0) for flag in _WINDOWS_FLAGS),
            )

    def cancel(self) -> None:
        """Ask it to stop after this round, and to save what it has found."""
        if self.folder.exists():
            write_atomically(self.folder / "cancel", b"")

    def discard(self, even_unsaved: bool = False) -> None:
        """Drop the checkpoint. A front that it has saved stays."""
        self._check_stopped()
        if self.has_unsaved_policies() and not even_unsaved:
            raise InputError(f"{self.name} has found policies that are not saved; save them, or say to delete them")
        self._remove()
        if self.folder.exists():
            raise InputError(f"{self.folder}: cannot be removed")

    def conclude(self) -> Front:
        """Save what a stopped training has found, without searching further, and drop the checkpoint."""
        with self._locked():
            self._check_version()
            order = self.order()
            front = self._training(order, ALL_CORES).finish(load_checkpoint(self._checkpoint), order.out.stem)
            self._save_front(front, order.out)
        self._remove()
        return front

    def execute(self, jobs: int = ALL_CORES, watch: Callable[[Status], object] = lambda status: None) -> Front:
        """Start or resume in this process."""
        with self._locked():
            try:
                front = self._train(jobs, watch)
            except Exception as error:
                self._report(self.status().changed(stage="failed", message=str(error) or type(error).__name__))
                raise
        _sweep(self.folder.parent)
        return front

    def _train(self, jobs: int, watch: Callable[[Status], object]) -> Front:
        self._check_version()
        order, checkpoint, cancel = self.order(), self._checkpoint, self.folder / "cancel"
        self._check_destination(order.out)
        write_atomically(self.folder / "version", CODE_DIGEST.encode())
        training = self._training(order, jobs)
        search = load_checkpoint(checkpoint) if checkpoint.exists() else training.start()
        reported_s = save_at_s = -_CHECKPOINT_EVERY_S

        def report(stage: Literal["searching", "finishing", "cancelled"]) -> None:
            share = order.request.share_spent(search.evaluations, search.seconds)
            finds = training.finds(search) if order.shows_finds else {}
            status = Status(
                stage=stage, share=share, curve=tuple(search.curve), policies=len(search.archive), finds=finds
            )
            self._report(status)
            watch(status)

        def after_round(search: Search) -> bool:
            nonlocal reported_s, save_at_s
            if search.seconds >= save_at_s:
                began = time.perf_counter()
                save_checkpoint(search, checkpoint)
                # A replay memory is large, so saving is spaced to take a twentieth of the time at most.
                save_at_s = search.seconds + max(_CHECKPOINT_EVERY_S, 20 * (time.perf_counter() - began))
            if search.seconds - reported_s >= _REPORT_EVERY_S:
                report("searching")
                reported_s = search.seconds
            return cancel.exists()

        training.run(search, after_round)
        save_checkpoint(search, checkpoint)
        report("finishing")
        self._save_front(front := training.finish(search, order.out.stem), order.out)
        if order.request.share_spent(search.evaluations, search.seconds) < 1:
            cancel.unlink(missing_ok=True)
            report("cancelled")
        else:
            shutil.rmtree(self.folder, ignore_errors=True)
        return front

    def _report(self, status: Status) -> None:
        write_atomically(self.folder / "status.json", status.changed(at_s=time.time()).model_dump_json().encode())

    @staticmethod
    def _training(order: Order, jobs: int) -> Training:
        where = order.where if isinstance(order.where, str) else order.where.scenario()
        return training_for(where, order.request, order.start.front("start") if order.start else None, jobs)

    @property
    def _checkpoint(self) -> Path:
        return self.folder / "checkpoint.npz"

    def _save_order(self, order: Order) -> None:
        write_atomically(self.folder / "order.json", order.model_dump_json().encode(), private=True)

    def _check_version(self) -> None:
        version = self.folder / "version"
        if self._checkpoint.exists() and not (version.exists() and version.read_bytes() == CODE_DIGEST.encode()):
            raise InputError(
                f"{self.name} was begun by another version of Nile, and this one would misread its checkpoint. "
                f"Resume it with that version, or train anew. Its checkpoint stays in {self.folder}"
            )

    def _destination(self, out: Path) -> Destination:
        return Destination(out, self.folder / "replaceable")

    def _claim(self, out: Path, overwrite: bool) -> None:
        for other in self.all():
            if other != self and other.status().is_active and other._writes_to(out):
                raise InputError(f"{out}: the training {other.name} is about to write it; choose another file")
        self._destination(out).claim(overwrite)

    def _writes_to(self, out: Path) -> bool:
        try:
            return self.order().out.resolve() == out.resolve()
        except InputError:  # it has just finished, or has yet to look for others itself
            return False

    def _check_destination(self, out: Path) -> None:
        if self._destination(out).is_taken():
            raise InputError(
                f"{out}: holds something that {self.name} did not write, so it is left as it is. "
                f"The training is kept; carry on with: {self.resume_command} --out ANOTHER.json"
            )

    def _save_front(self, front: Front, out: Path) -> None:
        self._destination(out).expect(content := front_bytes(front))
        self._check_destination(out)
        write_atomically(out, content)

    def _remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        _sweep(self.folder.parent)

    def _beside(self, suffix: str) -> Path:
        # Not in the folder, because Windows cannot remove a folder with an open file in it.
        return self.folder.with_name(self.name + suffix)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            holding = FileLock(self._beside(".lock")).acquire(timeout=_LOCK_WITHIN_S)
        except Timeout as error:
            raise InputError(f"{self.name} is already running") from error
        except OSError as error:
            raise InputError(f"{self.folder}: cannot be locked: {error.strerror}") from error
        with holding:
            if not self.folder.exists():
                raise InputError(f"{self.name} has been finished or dismissed meanwhile")
            yield

    def _check_stopped(self) -> None:
        if self._is_locked(_LOCK_WITHIN_S):
            raise InputError(f"{self.name} is still running; cancel it first")

    def _is_locked(self, wait_s: float = 0) -> bool:
        if not (path := self._beside(".lock")).exists():
            return False
        try:
            with FileLock(path).acquire(timeout=wait_s):
                return False
        except Timeout:
            return True
        except OSError:
            return False  # a folder in which nothing can be locked runs no training


def _sweep(runs: Path) -> None:
    """Remove the locks and logs of trainings that are gone. One that Windows holds open goes the next time."""
    for path in (*runs.glob("*.lock"), *runs.glob("*.log")):
        if not path.with_suffix("").exists():
            with suppress(OSError):
                path.unlink()
