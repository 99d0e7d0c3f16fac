"""What a training keeps in its folder: what was ordered, and how far it is."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from nile.basin.scenario import StoredScenario
from nile.documents import Document
from nile.fronts.schema import FrontFile
from nile.training.request import Request


class Order(Document):
    request: Request
    where: StoredScenario | str
    out: Path
    start: FrontFile | None = None
    shows_finds: bool = False
    """Never where the limits are private."""


class Status(Document):
    stage: Literal["starting", "searching", "finishing", "cancelled", "interrupted", "failed"]
    at_s: float = 0
    share: float = 0
    curve: tuple[tuple[int, float, float], ...] = ()
    policies: int = 0
    finds: dict[str, list[float]] = Field(default={})
    message: str = ""

    @property
    def is_active(self) -> bool:
        return self.stage in ("starting", "searching", "finishing")
