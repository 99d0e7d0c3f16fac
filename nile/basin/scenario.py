"""A basin with the futures that policies are judged on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from nile.basin.files import DEFAULT_BASIN, load_basin
from nile.basin.futures import EVALUATION_FUTURES, Futures, generate
from nile.basin.inflows import Unit, load_inflows
from nile.basin.schema import Amount, Basin
from nile.documents import Document, digest


@dataclass(frozen=True, eq=False)
class Scenario:
    basin: Basin
    futures: Futures
    record: Futures | None = None
    """The user's own inflows, if the futures come from them."""

    @classmethod
    def of(cls, basin: Basin, record: Futures | None = None, count: int = EVALUATION_FUTURES) -> Self:
        return cls(basin, generate(basin, count) if record is None else record, record)

    @property
    def fingerprint(self) -> str:
        return digest(self.basin.fingerprint, self.futures.fingerprint)

    @property
    def label(self) -> str:
        return f"{self.basin.name}, {self.futures.label}"


class StoredRecord(Document):
    flows_m3s: list[list[list[Amount]]]
    first_year: int
    label: str
    notes: tuple[str, ...] = ()


class StoredScenario(Document):
    """A scenario as part of a file. Generated futures follow from the basin, so only a record is kept."""

    basin: Basin
    record: StoredRecord | None = None

    @classmethod
    def of(cls, scenario: Scenario) -> Self:
        if (record := scenario.record) is None:
            return cls(basin=scenario.basin)
        stored = StoredRecord(
            flows_m3s=record.flows_m3s.tolist(), first_year=record.first_year, label=record.label, notes=record.notes
        )
        return cls(basin=scenario.basin, record=stored)

    def scenario(self) -> Scenario:
        if (stored := self.record) is None:
            return Scenario.of(self.basin)
        record = Futures.recorded(np.array(stored.flows_m3s), stored.first_year, stored.label, stored.notes)
        return Scenario.of(self.basin, record)


def load_scenario(
    basin: str | Path | Basin = DEFAULT_BASIN,
    inflows: str | Path | None = None,
    unit: Unit | None = None,
    count: int = EVALUATION_FUTURES,
) -> Scenario:
    """A basin on an inflow file, or else on `count` futures that no training sees."""
    basin = load_basin(basin)
    return Scenario.of(basin, None if inflows is None else load_inflows(inflows, basin, unit), count)
