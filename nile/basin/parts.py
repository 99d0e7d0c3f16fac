"""The parts of a river: inflows, dams, districts, reaches and gauges."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from nile.basin.fields import Amount, Axis, Course, Growth, Level, Monthly, Name, Place, Share, Title, check_same_length
from nile.basin.measures import DeclaredIndicator, check_subject
from nile.documents import Document


class _Part(Document):
    kind: str
    name: Name
    title: Title | None = Field(default=None, description="What people see. By default the name")
    flows_into: Name | None = Field(default=None, description="A later part. By default the next")
    left_out: bool = Field(default=False, description="The river runs as if it were not there")
    place: Place | None = None
    course: Course = Field(default=(), description="The river's bends from here to the part that it flows into")

    @property
    def label(self) -> str:
        return self.title or self.name


class _OwnedPart(_Part):
    country: Name
    indicators: tuple[DeclaredIndicator, ...] = Field(default=(), max_length=50)

    @model_validator(mode="after")
    def indicators_fit(self) -> Self:
        check_subject(self.indicators, self.kind)
        return self


class Inflow(_Part):
    kind: Literal["inflow"] = "inflow"
    other_names: tuple[Title, ...] = Field(
        default=(), max_length=50, description="In inflow files, such as its stations"
    )
    mean_m3s: Monthly[Amount]
    annual_cv: float = Field(default=0, ge=0, le=1, description="Coefficient of variation of the yearly volume")
    correlation: float = Field(default=0, ge=-1, le=1, description="Of the yearly volume with the basin's climate")
    persistence: float | None = Field(
        default=None, ge=0, le=0.95, description="Of its own wetness from year to year. By default the climate's"
    )
    monthly_cv: Monthly[Annotated[float, Field(ge=0, le=10)]] = Field(
        default=(0,) * 12, description="Each month's whole variation, the yearly part included"
    )
    headwater: Course = Field(default=(), description="Its bends from its source to its place")

    @property
    def varies(self) -> bool:
        return bool(self.annual_cv or any(self.monthly_cv))

    @model_validator(mode="after")
    def statistics_have_an_effect(self) -> Self:
        if (self.correlation or self.persistence is not None) and not self.annual_cv:
            raise ValueError("correlation and persistence have no effect unless annual_cv is above 0")
        if self.persistence is not None and abs(self.correlation) == 1:
            raise ValueError("persistence has no effect at a correlation of 1; set climate.persistence instead")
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
        check_same_length(**axis, min_m3s=self.min_m3s, max_m3s=self.max_m3s)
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


class Spillway(Document):
    """A side spillway: it takes water out of the basin, and makes no power."""

    title: Title | None = None
    level_m: Axis[Level]
    flow_m3s: tuple[Amount, ...]
    course: Course = ()

    @model_validator(mode="after")
    def starts_dry(self) -> Self:
        check_same_length(level_m=self.level_m, flow_m3s=self.flow_m3s)
        if self.flow_m3s[0] != 0:
            raise ValueError("flow_m3s must start at 0, at the level where it opens")
        return self


class Dam(_OwnedPart):
    kind: Literal["dam"] = "dam"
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
    spillway: Spillway | None = None
    least_release_m3s: Amount = Field(default=0, description="No policy can ask for less")
    safe_release_m3s: Amount | None = Field(default=None, description="No policy can ask for more")
    rule_curve_m: Monthly[Level] | None = Field(
        default=None, description="The level that it aims at for each month's end. Searches leave such a dam alone"
    )
    default_rule: DefaultRule | None = Field(default=None, description="By default it holds its starting level")
    markers_m: dict[Name, Level] = Field(default={}, description="Levels to draw on charts, by their meaning")
    in_question: bool = Field(default=False, description="Briefings show the river with and without it")

    @property
    def capacity_mcm(self) -> float:
        return self.storage_mcm[-1]

    @model_validator(mode="after")
    def curve_is_whole(self) -> Self:
        check_same_length(level_m=self.level_m, storage_mcm=self.storage_mcm, area_km2=self.area_km2)
        if self.storage_mcm[0] != 0:
            raise ValueError("storage_mcm must start at 0")
        return self

    @model_validator(mode="after")
    def start_fits(self) -> Self:
        if self.spills and self.initial_storage_mcm > self.capacity_mcm:
            raise ValueError(f"initial_storage_mcm is above the capacity of {self.capacity_mcm:g}")
        return self

    @model_validator(mode="after")
    def operation_is_possible(self) -> Self:
        if self.rule_curve_m and self.default_rule:
            raise ValueError("give either rule_curve_m or default_rule")
        if self.safe_release_m3s is not None and self.safe_release_m3s < self.least_release_m3s:
            raise ValueError("safe_release_m3s is below least_release_m3s")
        opening_m = self.spillway.level_m[:1] if self.spillway else ()
        for field, levels_m in (("rule_curve_m", self.rule_curve_m or ()), ("spillway > level_m", opening_m)):
            if not all(self.level_m[0] <= level_m <= self.level_m[-1] for level_m in levels_m):
                raise ValueError(f"{field} must lie within the dam's {self.level_m[0]:g} to {self.level_m[-1]:g} m")
        return self


class District(_OwnedPart):
    kind: Literal["district"] = "district"
    demand_mcm: Monthly[Amount]
    grows: bool = Field(default=True, description="Whether any growth applies, under stresses too")
    demand_growth: Growth | None = Field(default=None, description="By default its country's")
    takes_demand_of: Name | None = Field(
        default=None, description="Draw up to that district's demand instead of its own"
    )

    @model_validator(mode="after")
    def growth_has_an_effect(self) -> Self:
        if self.demand_growth is not None and not self.grows:
            raise ValueError("demand_growth has no effect with grows = false")
        return self


class Reach(_Part):
    """What enters arrives one month later, less the loss."""

    kind: Literal["reach"] = "reach"
    loss_fraction: Share = 0
    loss_range: tuple[Share, Share] | None = Field(default=None, description="For sampled futures")
    initial_arrival_m3s: Amount | None = Field(
        default=None, description="What arrives in the first month, net of loss. By default December's natural flow"
    )

    @model_validator(mode="after")
    def range_rises(self) -> Self:
        if self.loss_range and self.loss_range[0] >= self.loss_range[1]:
            raise ValueError("loss_range needs the lowest value, then a higher one")
        return self


class Gauge(_OwnedPart):
    kind: Literal["gauge"] = "gauge"
    least_flow_m3s: Amount = Field(default=0, description="Its country's dams and districts above it leave this much")
    flood_flow_m3s: Amount | None = Field(default=None, description="A month's mean above this is a flood")


Part = Annotated[Inflow | Dam | District | Reach | Gauge, Field(discriminator="kind")]
