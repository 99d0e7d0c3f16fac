"""A training as a folder, so that it outlives the process that started it and can be resumed."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock, Timeout

from nile.basin.scenario import Scenario, StoredScenario
from nile.documents import Document
from nile.errors import InputError
from nile.files import home, read_bytes, write_atomically
from nile.fronts.files import new_front_path, save_front
from nile.fronts.front import Front
from nile.fronts.schema import FrontFile
from nile.parallel import ALL_CORES
from nile.search.checkpoint import load_checkpoint, save_checkpoint
from nile.search.loop import Search, optimise
from nile.training.request import Request
from nile.training.train import training_for

_REPORT_EVERY_S = 0.5
_CHECKPOINT_EVERY_S = 3.0
_START_WITHIN_S = 30.0
_LIMIT_MB = 1000
_WINDOWS_FLAGS = ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP", "IDLE_PRIORITY_CLASS")


class Order(Document):
    request: Request
    where: StoredScenario | str
    out: Path
    start: FrontFile | None = None


class Status(Document):
    stage: Literal["starting", "searching", "finishing", "cancelled", "interrupted", "failed"]
    at_s: float = 0
    share: float = 0
    curve: tuple[tuple[int, float, float], ...] = ()
    message: str = ""

    @property
    def is_active(self) -> bool:
        return self.stage in ("starting", "searching", "finishing")


@dataclass(frozen=True)
class Run:
    """The folder goes when the front is complete."""

    folder: Path

    @classmethod
    def create(
        cls, name: str, where: Scenario | str, request: Request, out: Path | None = None, start: Front | None = None
    ) -> Self:
        request = training_for(where, request, start).request
        order = Order(
            request=request,
            where=where if isinstance(where, str) else StoredScenario.of(where),
            out=(out or new_front_path(name)).resolve(),
            start=None if start is None else FrontFile.of(start),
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
            write_atomically(run.folder / "order.json", order.model_dump_json().encode(), private=True)
        except InputError:
            shutil.rmtree(run.folder)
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

    def status(self) -> Status:
        try:
            status = Status.from_json(read_bytes(path := self.folder / "status.json", _LIMIT_MB), str(path))
        except InputError as error:
            return Status(stage="failed", message=str(error)) if self.folder.exists() else Status(stage="finishing")
        just_launched = status.stage == "starting" and time.time() - status.at_s < _START_WITHIN_S
        if status.is_active and not just_launched and not self._is_locked():
            return status.changed(stage="interrupted")
        return status

    def launch(self) -> None:
        """Start or resume in a process of its own, which yields the processor to the dashboard."""
        self._report(self.status().changed(stage="starting", message=""))
        (self.folder / "cancel").unlink(missing_ok=True)
        subprocess.Popen(
            [sys.executable, "-P", "-m", "nile.training.worker", str(self.folder)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=os.name == "posix",
            creationflags=sum(getattr(subprocess, flag, 0) for flag in _WINDOWS_FLAGS),
        )

    def cancel(self) -> None:
        """Ask it to stop after this round, and to save what it has found."""
        if self.folder.exists():
            write_atomically(self.folder / "cancel", b"")

    def discard(self) -> None:
        """Drop the checkpoint. A front that it has saved stays."""
        if self._is_locked():
            raise InputError(f"{self.name} is still running; cancel it first")
        shutil.rmtree(self.folder, ignore_errors=True)
        if self.folder.exists():
            raise InputError(f"{self.folder}: cannot be removed")

    def execute(self, jobs: int = ALL_CORES, watch: Callable[[Status], object] = lambda status: None) -> Front:
        """Start or resume in this process."""
        try:
            holding = self._lock().acquire(timeout=2)
        except Timeout as error:
            raise InputError(f"{self.name} is already running") from error
        except OSError as error:
            raise InputError(f"{self.folder}: cannot be locked: {error.strerror}") from error
        with holding:
            try:
                return self._train(jobs, watch)
            except Exception as error:
                self._report(Status(stage="failed", message=str(error) or type(error).__name__))
                raise

    def _train(self, jobs: int, watch: Callable[[Status], object]) -> Front:
        order, checkpoint, cancel = self.order(), self.folder / "checkpoint.npz", self.folder / "cancel"
        where = order.where if isinstance(order.where, str) else order.where.scenario()
        training = training_for(where, order.request, order.start.front("start") if order.start else None, jobs)
        search = load_checkpoint(checkpoint) if checkpoint.exists() else training.start()
        reported_s = save_at_s = -_CHECKPOINT_EVERY_S

        def report(stage: Literal["searching", "finishing", "cancelled"]) -> None:
            share = order.request.share_spent(search.evaluations, search.seconds)
            self._report(status := Status(stage=stage, share=share, curve=tuple(search.curve)))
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

        optimise(training.problem, training.optimiser, search, *order.request.budget, after_round)
        save_checkpoint(search, checkpoint)
        report("finishing")
        save_front(front := training.finish(search, order.out.stem), order.out)
        if order.request.share_spent(search.evaluations, search.seconds) < 1:
            cancel.unlink(missing_ok=True)
            report("cancelled")
        else:
            shutil.rmtree(self.folder, ignore_errors=True)
        return front

    def _report(self, status: Status) -> None:
        write_atomically(self.folder / "status.json", status.changed(at_s=time.time()).model_dump_json().encode())

    def _lock(self) -> FileLock:
        # Beside the folder, because Windows cannot remove a folder with an open file in it.
        return FileLock(self.folder.with_name(f"{self.name}.lock"))

    def _is_locked(self) -> bool:
        try:
            with self._lock().acquire(timeout=0):
                return False
        except Timeout:
            return True
        except OSError:
            return False  # a folder in which nothing can be locked runs no training
