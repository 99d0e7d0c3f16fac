"""Who wants what: the parties, and every indicator that a basin has."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from nile.basin.fields import Amount, Growth, Name, key_of
from nile.basin.measures import MEASURES, DeclaredIndicator, check_subject
from nile.basin.parts import Dam, District, Gauge, Part
from nile.documents import Document
from nile.language import later

_OWN_INDICATORS = {"shortage": "deficit_bcm", "energy": "energy_twh", "firm_power": "firm_power_mw"}
DEFAULT_MEASURES = ("shortage", "energy")
"""Of every party: its objectives and its interests, unless the file names others."""


class Party(Document):
    name: Name
    demand_growth: Growth | None = Field(default=None, description="By default the basin's")
    demand_ceiling_bcm: Amount | None = Field(default=None, description="Its yearly demand grows no further")
    interests: dict[Name, Annotated[float, Field(gt=0)]] = Field(
        default={}, description="What it bargains on, each with the least difference that it would notice"
    )
    indicators: tuple[DeclaredIndicator, ...] = Field(default=(), max_length=50)

    @model_validator(mode="after")
    def indicators_fit(self) -> Self:
        check_subject(self.indicators, "party")
        return self


@dataclass(frozen=True)
class BasinIndicator:
    """An indicator with the parts that it sums."""

    name: str
    title: str
    country: str
    measure: str
    parts: tuple[Dam | District | Gauge, ...]
    is_of_party: bool
    threshold: float


def own_indicator_name(party: str, measure: str) -> str:
    """Of an indicator that every party has, such as PARTY_deficit_bcm."""
    return f"{key_of(party)}_{_OWN_INDICATORS[measure]}"


def indicators_of(river: Sequence[Part], parties: Sequence[Party], named: Collection[str]) -> Iterator[BasinIndicator]:
    """The declared ones, and those that every basin has. One of the latter with nothing to sum must be `named`."""
    for party in parties:
        owned = [part for part in river if isinstance(part, Dam | District | Gauge) and part.country == party.name]
        districts = [part for part in owned if part.kind == "district"]
        plants = [part for part in owned if part.kind == "dam" and part.plant]
        usual = []
        for measure in _OWN_INDICATORS:
            name, summed = own_indicator_name(party.name, measure), districts if measure == "shortage" else plants
            if summed or name in named:
                usual.append(_usual(name, measure))
        for declared in _merged(usual, party.indicators):
            parts = districts if "district" in MEASURES[declared.measure].subjects else plants
            yield _resolved(declared, party.name, party.name, parts, is_of_party=True)
        for part in owned:
            for declared in _merged(list(_usual_of(part, len(districts))), part.indicators):
                yield _resolved(declared, part.label, party.name, [part], is_of_party=False)


def _usual(name: str, measure: str, **more: Any) -> DeclaredIndicator:
    """Unchecked, since a long name with its ending may pass the limit on names."""
    return DeclaredIndicator.model_construct(name=name, measure=measure, **more)


def _usual_of(part: Dam | District | Gauge, districts_in_country: int) -> Iterator[DeclaredIndicator]:
    key = key_of(part.name)
    if part.kind == "dam":
        yield _usual(f"{key}_storage_change_bcm", "storage_change")
    if part.kind == "district" and districts_in_country > 1:
        yield _usual(
            f"district_{key}_deficit_bcm", "shortage", title=later("Shortage in {district}").format(district=part.label)
        )
    if part.kind == "gauge" and part.least_flow_m3s:
        yield _usual(f"{key}_low_fraction", "months_below_flow", threshold=part.least_flow_m3s)
    if part.kind == "gauge" and part.flood_flow_m3s is not None:
        yield _usual(f"{key}_flood_fraction", "months_above_flow", threshold=part.flood_flow_m3s)


def _merged(usual: list[DeclaredIndicator], declared: Sequence[DeclaredIndicator]) -> list[DeclaredIndicator]:
    """A declared one takes the place of a usual one of its name."""
    keys = {key_of(each.name) for each in declared}
    return [*(each for each in usual if each.name not in keys), *declared]


def _resolved(
    declared: DeclaredIndicator, who: str, owner: str, parts: Sequence[Dam | District | Gauge], is_of_party: bool
) -> BasinIndicator:
    country, threshold = declared.country or owner, declared.threshold or 0
    title = declared.title or MEASURES[declared.measure].title.format(who=who, level=f"{threshold:,g}")
    return BasinIndicator(
        name=declared.name,
        title=title,
        country=country,
        measure=declared.measure,
        parts=tuple(parts),
        is_of_party=is_of_party,
        threshold=threshold,
    )
