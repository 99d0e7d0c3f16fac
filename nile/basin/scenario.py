"""A basin with the futures that policies are judged on."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import model_validator

from nile.basin.fields import Amount
from nile.basin.files import DEFAULT_BASIN, load_basin
from nile.basin.futures import EVALUATION_FUTURES, Futures, generate, on_basin
from nile.basin.inflows import InflowFiles, load_inflows
from nile.basin.reading import Reading, Unit
from nile.basin.schema import Basin
from nile.documents import Document, digest
from nile.errors import InputError
from nile.language import _, plural
from nile.units import Integers


@dataclass(frozen=True, eq=False)
class Scenario:
    """A basin with the futures that policies are judged on."""

    basin: Basin
    futures: Futures
    record: Futures | None = None
    """The user's own inflows, if the futures come from them."""
    growth_is_fixed: bool = False
    """Whether a stress has set the growth of demand, which is then not among the uncertainties."""

    @classmethod
    def of(cls, basin: Basin, record: Futures | None = None, count: int = EVALUATION_FUTURES) -> Self:
        """On the record, under the basin's assumptions, or else on `count` generated futures."""
        return cls(basin, generate(basin, count) if record is None else on_basin(record, basin), record)

    @property
    def is_generated(self) -> bool:
        return self.record is None and self.basin.varies

    @property
    def fingerprint(self) -> str:
        return digest(self.basin.fingerprint, self.futures.fingerprint)

    @property
    def label(self) -> str:
        return f"{self.basin.label}, {self.futures.label}"

    @property
    def futures_in_words(self) -> str:
        if self.record:
            return self.futures.label
        if self.basin.varies:
            return plural("{count} generated future", "{count} generated futures", len(self.futures))
        return _("the mean flows")

    @property
    def dry_to_wet(self) -> Integers:
        """The futures' rows, the driest first."""
        return np.argsort(self.futures.flows_m3s.sum(axis=(1, 2)), kind="stable")

    @property
    def dry_future(self) -> int:
        """The one that is drier than nine in ten. What a policy does matters most when water is short."""
        return int(self.dry_to_wet[(len(self.futures) - 1) // 10])


class StoredRecord(Document):
    """A user's own inflows as part of a file."""

    flows_m3s: list[list[list[Amount]]]
    first_year: int
    label: str
    notes: tuple[str, ...] = ()
    given: tuple[str | None, ...] = ()
    traces: tuple[str, ...] = ()

    @model_validator(mode="after")
    def is_a_block(self) -> Self:
        months = {len(future) for future in self.flows_m3s}
        widths = {len(month) for future in self.flows_m3s for month in future}
        if len(months) != 1 or min(months) < 12 or len(widths) != 1 or len(self.given) not in (0, *widths):
            raise ValueError("flows_m3s must have the same 12 or more months and the same inflows in every future")
        if len(self.traces) not in (0, len(self.flows_m3s)):
            raise ValueError("traces must have one label for each future")
        return self


class StoredScenario(Document):
    """A scenario as part of a file. Generated futures follow from the basin, so only a record is kept."""

    basin: Basin
    record: StoredRecord | None = None

    @classmethod
    def of(cls, scenario: Scenario) -> Self:
        if (record := scenario.record) is None:
            return cls(basin=scenario.basin)
        stored = StoredRecord(
            flows_m3s=record.flows_m3s.tolist(),
            first_year=record.first_year,
            label=record.label,
            notes=record.notes,
            given=record.given,
            traces=record.traces,
        )
        return cls(basin=scenario.basin, record=stored)

    def scenario(self) -> Scenario:
        if (stored := self.record) is None:
            return Scenario.of(self.basin)
        record = Futures.recorded(
            np.array(stored.flows_m3s), stored.first_year, stored.label, stored.notes, stored.given, stored.traces
        )
        return Scenario.of(self.basin, record)


def load_scenario(
    basin: str | Path | Basin = DEFAULT_BASIN,
    inflows: InflowFiles | None = None,
    unit: Unit | None = None,
    count: int = EVALUATION_FUTURES,
    without: Iterable[str] = (),
    reading: Reading | None = None,
) -> Scenario:
    """A basin on an inflow file, or else on `count` futures that no training sees. `without` names parts."""
    basin = load_basin(basin).without(without)
    if inflows is None and (unit or reading):
        raise InputError("a unit or a reading describes inflow files; give some")
    reading = reading or Reading()
    if unit:
        reading = reading.changed(unit=unit)
    return Scenario.of(basin, None if inflows is None else load_inflows(inflows, basin, reading), count)
