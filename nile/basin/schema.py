"""The basin document: an ordered list of inflows, dams, districts and reaches, upstream first."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, model_validator

from nile.basin.format_1 import from_format_1
from nile.documents import Document, digest

FORMAT_VERSION = 2
MAX_MONTHS = 12_000
MAX_NODES = 200
_WORDS_ONLY: Any = {"name": True, "description": True, "scale": True, "river": {"__all__": {"markers_m"}}}


def _increasing(values: tuple[float, ...]) -> tuple[float, ...]:
    for earlier, later in pairwise(values):
        if later <= earlier:
            raise ValueError(f"values must increase, but {later:g} follows {earlier:g}")
    return values


def _same_length(**columns: Sequence[float]) -> None:
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(column)}" for name, column in columns.items())
        raise ValueError(f"these lists need the same number of values: {lengths}")


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w \-]{0,39}", name):
        raise ValueError("a name is 1 to 40 letters, digits, spaces, hyphens or underscores")
    return name


def _one_line(title: str) -> str:
    if not title.strip() or len(title) > 80 or re.search(r"[\x00-\x1f]", title):
        raise ValueError("this must be one line of 1 to 80 characters")
    return title


T = TypeVar("T")
Name = Annotated[str, AfterValidator(_plain_name)]
Title = Annotated[str, AfterValidator(_one_line)]
Country = Literal["Ethiopia", "Sudan", "Egypt"]
Amount = Annotated[float, Field(ge=0, le=1e8)]
Level = Annotated[float, Field(ge=-500, le=9000)]
Share = Annotated[float, Field(ge=0, le=1)]
Monthly = Annotated[tuple[T, ...], Field(min_length=12, max_length=12)]
Axis = Annotated[tuple[T, ...], Field(min_length=2, max_length=1000), AfterValidator(_increasing)]


class Inflow(Document):
    kind: Literal["inflow"] = "inflow"
    name: Name
    mean_m3s: Monthly[Amount]
    annual_cv: float = Field(default=0, ge=0, le=1, description="Coefficient of variation of the yearly volume")
    correlation: float = Field(default=0, ge=-1, le=1, description="Of the yearly volume with the basin's climate")
    monthly_cv: Monthly[Annotated[float, Field(ge=0, le=10)]] = Field(
        default=(0,) * 12, description="Each month's whole variation, the yearly part included"
    )

    @property
    def varies(self) -> bool:
        return bool(self.annual_cv or any(self.monthly_cv))

    @model_validator(mode="after")
    def correlation_has_an_effect(self) -> Self:
        if self.correlation and not self.annual_cv:
            raise ValueError("correlation has no effect unless annual_cv is above 0")
        return self


class ReleaseLimits(Document):
    """The least and the most that a dam can release, linear in either the level or the storage."""

    level_m: Axis[Level] | None = None
    storage_mcm: Axis[Amount] | None = None
    min_m3s: tuple[Amount, ...]
    max_m3s: tuple[Amount, ...]

    @model_validator(mode="after")
    def has_one_axis(self) -> Self:
        if (self.level_m is None) == (self.storage_mcm is None):
            raise ValueError("give either level_m or storage_mcm")
        axis = {"level_m": self.level_m} if self.level_m else {"storage_mcm": self.storage_mcm or ()}
        _same_length(**axis, min_m3s=self.min_m3s, max_m3s=self.max_m3s)
        return self


class Plant(Document):
    capacity_mw: Amount
    turbine_flow_m3s: Amount
    efficiency: Share
    tailwater_m: Level


class DefaultRule(Document):
    """What a dam is asked for when the policy does not know it: the sum of these three."""

    inflow_share: Amount = 0
    demand_share: Amount = Field(default=0, description="Of the demand between this dam and the next")
    fixed_m3s: Amount = 0

    @model_validator(mode="after")
    def is_stated(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("give inflow_share, demand_share or fixed_m3s")
        return self


class Dam(Document):
    kind: Literal["dam"] = "dam"
    name: Name
    country: Country
    initial_storage_mcm: Amount
    spills: bool = Field(default=True, description="Whether water above the top of the level table joins the release")
    largest_request_m3s: float = Field(gt=0, le=1e8)
    storage_scale_mcm: float | None = Field(
        default=None, gt=0, description="For policies' inputs; the capacity by default"
    )
    level_m: Axis[Level]
    storage_mcm: Axis[Amount]
    area_km2: tuple[Amount, ...]
    evaporation_cm: Monthly[Annotated[float, Field(ge=-200, le=200)]]
    limits: ReleaseLimits
    plant: Plant | None = None
    default_rule: DefaultRule = DefaultRule(inflow_share=1)
    markers_m: dict[Name, Level] = Field(default={}, description="Levels to draw on charts, by their meaning")

    @property
    def capacity_mcm(self) -> float:
        return self.storage_mcm[-1]

    @model_validator(mode="after")
    def curve_is_whole(self) -> Self:
        _same_length(level_m=self.level_m, storage_mcm=self.storage_mcm, area_km2=self.area_km2)
        if self.storage_mcm[0] != 0:
            raise ValueError("storage_mcm must start at 0")
        return self

    @model_validator(mode="after")
    def start_fits(self) -> Self:
        if self.spills and self.initial_storage_mcm > self.capacity_mcm:
            raise ValueError(f"initial_storage_mcm is above the capacity of {self.capacity_mcm:g}")
        return self


class District(Document):
    kind: Literal["district"] = "district"
    name: Name
    country: Country
    demand_mcm: Monthly[Amount]
    grows: bool = Field(default=True, description="Whether the basin's demand growth applies")
    takes_demand_of: Name | None = Field(
        default=None, description="Draw up to that district's demand instead of its own"
    )


class Reach(Document):
    """What enters arrives one month later, less the loss."""

    kind: Literal["reach"] = "reach"
    name: Name
    loss_fraction: Share = 0
    initial_arrival_m3s: Amount | None = Field(
        default=None, description="What arrives in the first month, net of loss. By default December's natural flow"
    )


class Climate(Document):
    """A basin with a climate generates its futures. One without runs on its monthly means."""

    persistence: float = Field(ge=0, le=0.95, description="Correlation of one year's wetness with the next's")


class Spell(Document):
    """A run of dry or wet years, which every future meets."""

    start_year: int = Field(default=0, ge=0, description="Years after the first")
    years: int = Field(ge=1, le=1000)
    flow_factor: float = Field(ge=0, le=5, description="Each inflow's volume over the spell, as a share of its mean")
    exact: bool = Field(
        default=False, description="Also bring a future back to that share where it was drier, or wetter, already"
    )


class Scale(Document):
    """The range of the four objectives over which a search measures its hypervolume."""

    best: tuple[float, float, float, float]
    worst: tuple[float, float, float, float]

    @model_validator(mode="after")
    def best_is_better(self) -> Self:
        if (
            min(sign * (worst - best) for sign, best, worst in zip((1, 1, 1, -1), self.best, self.worst, strict=True))
            <= 0
        ):
            raise ValueError("best must be lower than worst for the first three objectives, and higher for energy")
        return self


Node = Annotated[Inflow | Dam | District | Reach, Field(discriminator="kind")]


class Basin(Document):
    format_version: Literal[2] = 2
    name: Title
    description: str = Field(default="", max_length=2000)
    first_year: int = Field(ge=1, le=9000)
    horizon_months: int = Field(240, ge=12, le=MAX_MONTHS)
    demand_growth: float = Field(default=0, ge=-0.2, le=0.2, description="A year, as a fraction")
    demand_head_start_years: float = Field(default=0, ge=0, le=100)
    initial_inflow_m3s: Amount = Field(description="All inflows together in the month before the first")
    flow_factor: float = Field(default=1, ge=0, le=5, description="Multiplies every inflow, recorded ones too")
    evaporation_factor: float = Field(default=1, ge=0, le=5)
    scale: Scale | None = None
    climate: Climate | None = None
    spells: tuple[Spell, ...] = Field(default=(), max_length=100)
    river: tuple[Node, ...] = Field(max_length=MAX_NODES)

    @property
    def inflows(self) -> list[Inflow]:
        return [node for node in self.river if isinstance(node, Inflow)]

    @property
    def dams(self) -> list[Dam]:
        return [node for node in self.river if isinstance(node, Dam)]

    @property
    def largest_dams(self) -> list[Dam]:
        """The two that hold most, upstream first."""
        largest = sorted(self.dams, key=lambda dam: dam.capacity_mcm)[-2:]
        return [dam for dam in self.dams if dam in largest]

    @property
    def districts(self) -> list[District]:
        return [node for node in self.river if isinstance(node, District)]

    @property
    def reaches(self) -> list[Reach]:
        return [node for node in self.river if isinstance(node, Reach)]

    @property
    def fingerprint(self) -> str:
        return digest(self.model_dump_json(exclude=_WORDS_ONLY, exclude_defaults=True))

    @property
    def main_inflows(self) -> list[Inflow]:
        """Those that bring a tenth of the water or more."""
        total_m3s = sum(sum(inflow.mean_m3s) for inflow in self.inflows)
        return [inflow for inflow in self.inflows if sum(inflow.mean_m3s) >= total_m3s / 10 > 0]

    def districts_served_by(self, dam: Dam) -> tuple[str, ...]:
        """The districts of the dam's own country that lie below it."""
        below = self.river[self.river.index(dam) :]
        return tuple(node.name for node in below if node.kind == "district" and node.country == dam.country)

    def first_arrival_m3s(self, reach: Reach) -> float:
        if reach.initial_arrival_m3s is not None:
            return reach.initial_arrival_m3s
        above = self.river[: self.river.index(reach)]
        return sum(node.mean_m3s[-1] for node in above if node.kind == "inflow") * (1 - reach.loss_fraction)

    def with_node(self, name: str, **fields: object) -> Self:
        """A validated copy in which one inflow, dam, district or reach has other values."""
        if name not in {node.name for node in self.river}:
            raise KeyError(name)
        return self.changed(river=[node.changed(**fields) if node.name == name else node for node in self.river])

    @model_validator(mode="before")
    @classmethod
    def upgraded(cls, content: Any) -> Any:
        is_old = isinstance(content, dict) and content.get("format_version") == 1
        return from_format_1(content) if is_old else content

    @model_validator(mode="after")
    def variability_has_a_climate(self) -> Self:
        for inflow in self.inflows:
            if inflow.varies and self.climate is None:
                raise ValueError(f"river > {inflow.name}: annual_cv and monthly_cv have no effect without a [climate]")
        return self

    @model_validator(mode="after")
    def has_water(self) -> Self:
        if not self.inflows:
            raise ValueError("the river needs at least one inflow")
        return self

    @model_validator(mode="after")
    def names_are_unique(self) -> Self:
        names = [node.name.casefold() for node in self.river]
        for node in self.river:
            if names.count(node.name.casefold()) > 1:
                raise ValueError(f"river: the name {node.name} is used twice")
        return self

    @model_validator(mode="after")
    def borrowed_demands_exist(self) -> Self:
        known = {None, *(district.name for district in self.districts)}
        for district in self.districts:
            if district.takes_demand_of not in known:
                raise ValueError(f"river > {district.name} > takes_demand_of: no district {district.takes_demand_of}")
        return self
