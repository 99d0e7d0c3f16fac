"""The basin document: a river's parts, upstream first, and who wants what of them."""

from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from nile.basin import consistency
from nile.basin.fields import Amount, Growth, Month, Name, Share, Title, key_of
from nile.basin.format_1 import from_format_1
from nile.basin.network import Network
from nile.basin.parties import DEFAULT_MEASURES, BasinIndicator, Party, indicators_of, own_indicator_name
from nile.basin.parts import Dam, District, Gauge, Inflow, Part, Reach
from nile.documents import Document, digest
from nile.errors import InputError
from nile.language import TRANSLATED

FORMAT_VERSION = 2
MAX_MONTHS = 12_000
MAX_PARTS = 200
MAX_OBJECTIVES = 2 * consistency.MAX_PARTIES
UPSTREAM = "Upstream"
"""The district that stands for further withdrawals above the first dam."""

_UNBOUNDED_GROWTH = 1e12  # finite, since kernels assume that all numbers are
_WORDS_OF_INDICATORS = {"indicators": {"__all__": {"title"}}}
_WORDS_OF_PARTS = dict.fromkeys(
    ("title", "place", "course", "headwater", "markers_m", "other_names", "in_question"), True
)
_WORDS = ("name", "description", "everyday_terms", "translations")
_NO_EFFECT_ON_VALUES: Any = dict.fromkeys(
    (*_WORDS, "objectives", "search_limits", "tariff_usd_per_mwh", "scale", "stresses"), True
) | {
    "river": {"__all__": _WORDS_OF_PARTS | _WORDS_OF_INDICATORS | {"spillway": {"title", "course"}}},
    "parties": {"__all__": {"interests": True} | _WORDS_OF_INDICATORS},
}
FlowFactor = Annotated[float, Field(ge=0, le=5)]


class Climate(Document):
    """The wetness that the inflows share."""

    persistence: float = Field(ge=0, le=0.95, description="Correlation of one year's wetness with the next's")


class Spell(Document):
    """A run of dry or wet years, which every future meets."""

    start_year: int = Field(default=0, ge=0, description="Years after the first")
    years: int = Field(ge=1, le=1000)
    flow_factor: FlowFactor | tuple[FlowFactor, ...] = Field(
        description="Each inflow's volume as a share of its mean: over the spell, or in each of its years"
    )
    exact: bool = Field(
        default=False, description="Also bring a future back to that share where it was drier, or wetter, already"
    )

    @property
    def mean_factor(self) -> float:
        return sum(self.flow_factor) / self.years if isinstance(self.flow_factor, tuple) else self.flow_factor

    @model_validator(mode="after")
    def has_a_factor_for_each_year(self) -> Self:
        if isinstance(self.flow_factor, tuple) and len(self.flow_factor) != self.years:
            raise ValueError(f"flow_factor has {len(self.flow_factor)} values for {self.years} years")
        return self


class Stress(Document):
    """A change to a basin, on top of its assumptions."""

    name: Name
    title: Title
    description: str = Field(max_length=500)
    spell: Spell | None = None
    flow_factor: FlowFactor = 1
    assume: dict[str, float] = Field(default={}, description="Values of assumptions, by their names")
    least_growth: Growth | None = Field(default=None, description="Every demand grows this fast or faster, unbounded")
    fixed_demand_bcm: dict[Name, Amount] = Field(default={}, description="By party: its demand in every year")


class HypervolumeScale(Document):
    """The range of the objectives over which a search measures its hypervolume."""

    best: tuple[float, ...]
    worst: tuple[float, ...]


class SearchLimit(Document):
    """An operating limit that the simulator cannot enforce, so that searches keep it: an indicator's worst value."""

    indicator: Name
    value: float | None = None
    share_of_no_agreement: float | None = Field(default=None, gt=0, le=10)

    @model_validator(mode="after")
    def has_one_end(self) -> Self:
        if (self.value is None) == (self.share_of_no_agreement is None):
            raise ValueError("give either value or share_of_no_agreement")
        return self


class EverydayTerm(Document):
    """What a party's water or energy means, for its briefing."""

    party: Name
    measure: Literal["shortage", "energy"]
    per_unit: float = Field(gt=0, le=1e12, description="Hectares that a BCM waters, or people whom a TWh supplies")
    basis: Literal["sourced", "derived", "recalled", "assumed"] = "assumed"


class Basin(Document):
    """A river's parts, upstream first, and who wants what of them."""

    format_version: Literal[2] = 2
    name: Title = "basin"
    description: str = Field(default="", max_length=2000)
    first_year: int = Field(default=2001, ge=1, le=9000)
    horizon_months: int = Field(default=240, ge=12, le=MAX_MONTHS)
    water_year_starts: Month = 7
    demand_growth: Growth = 0
    demand_head_start_years: float = Field(default=0, ge=0, le=100)
    deepest_cut: Share = Field(default=1, description="That a dam may choose to make in the demand that it serves")
    initial_inflow_m3s: Amount | None = Field(
        default=None, description="All inflows together in the month before the first. By default December's mean"
    )
    flow_factor: FlowFactor = Field(default=1, description="Multiplies every inflow, recorded ones too")
    evaporation_factor: float = Field(default=1, ge=0, le=5)
    objectives: tuple[Name, ...] = Field(default=(), max_length=MAX_OBJECTIVES)
    search_limits: tuple[SearchLimit, ...] = Field(default=(), max_length=20)
    tariff_usd_per_mwh: Amount | None = Field(default=None, description="What hydropower is worth")
    everyday_terms: tuple[EverydayTerm, ...] = Field(default=(), max_length=2 * consistency.MAX_PARTIES)
    scale: HypervolumeScale | None = None
    climate: Climate | None = None
    spells: tuple[Spell, ...] = Field(default=(), max_length=100)
    parties: tuple[Party, ...] = ()
    stresses: tuple[Stress, ...] = Field(default=(), max_length=50)
    translations: dict[Name, dict[str, Annotated[str, Field(min_length=1, max_length=2000)]]] = Field(
        default={}, description="By language: what each of the file's names and titles is called"
    )
    river: tuple[Part, ...] = Field(max_length=MAX_PARTS)

    @property
    def label(self) -> str:
        left_out = [part.label for part in self.river if part.left_out]
        return f"{self.name} without {' and '.join(left_out)}" if left_out else self.name

    @property
    def parts(self) -> list[Part]:
        """Those that are not left out."""
        return [part for part in self.river if not part.left_out]

    @property
    def inflows(self) -> list[Inflow]:
        """One for each column of the futures, so also those that are left out."""
        return [part for part in self.river if isinstance(part, Inflow)]

    @property
    def main_inflows(self) -> list[Inflow]:
        """Those that bring a twentieth of the water or more."""
        present = [inflow for inflow in self.inflows if not inflow.left_out]
        total_m3s = sum(sum(inflow.mean_m3s) for inflow in present)
        return [inflow for inflow in present if total_m3s > 0 and sum(inflow.mean_m3s) >= total_m3s / 20]

    @property
    def dams(self) -> list[Dam]:
        return [part for part in self.parts if isinstance(part, Dam)]

    @property
    def operated_dams(self) -> list[Dam]:
        """Those that a search gives its policies."""
        return [dam for dam in self.dams if dam.rule_curve_m is None]

    @property
    def largest_dams(self) -> list[Dam]:
        """The two that hold most, upstream first."""
        largest = sorted(self.dams, key=lambda dam: dam.capacity_mcm)[-2:]
        return [dam for dam in self.dams if dam in largest]

    @property
    def dams_in_question(self) -> list[Dam]:
        """Those that the file marks, or else the upper of the two largest."""
        marked = [part for part in self.river if isinstance(part, Dam) and part.in_question]
        return [dam for dam in marked if not dam.left_out] if marked else self.largest_dams[:1]

    @property
    def districts(self) -> list[District]:
        return [part for part in self.parts if isinstance(part, District)]

    @property
    def reaches(self) -> list[Reach]:
        return [part for part in self.parts if isinstance(part, Reach)]

    @property
    def varies(self) -> bool:
        """Whether it generates futures. Otherwise it runs on its monthly means."""
        return self.climate is not None or any(inflow.varies for inflow in self.inflows)

    @cached_property
    def network(self) -> Network:
        return Network(self.river)

    @cached_property
    def labels(self) -> dict[str, str]:
        """What people see, by the part's name."""
        return {part.name: part.label for part in self.river}

    @cached_property
    def countries(self) -> list[str]:
        """The parties' names, upstream first."""
        owners = [part.country for part in self.river if isinstance(part, Dam | District | Gauge)]
        return list(dict.fromkeys([*owners, *(party.name for party in self.parties)]))

    def party(self, country: str) -> Party:
        """With the defaults, if the file does not list it."""
        return next((party for party in self.parties if party.name == country), None) or Party(name=country)

    def districts_of(self, country: str) -> list[District]:
        return [district for district in self.districts if district.country == country]

    def growth_of(self, district: District) -> float:
        """A year, as a fraction: its own rate, or else its country's, or else the basin's."""
        rates = (district.demand_growth, self.party(district.country).demand_growth, self.demand_growth)
        return next(rate for rate in rates if rate is not None) if district.grows else 0.0

    def largest_growth_factor(self, country: str) -> float:
        """What its growing districts may grow by, under its ceiling. Further withdrawals come on top."""
        ceiling_bcm, districts = self.party(country).demand_ceiling_bcm, self.districts_of(country)
        growing_mcm = sum(sum(district.demand_mcm) for district in districts if district.grows)
        fixed_mcm = sum(sum(each.demand_mcm) for each in districts if not each.grows and each.name != UPSTREAM)
        if ceiling_bcm is None or not growing_mcm:
            return _UNBOUNDED_GROWTH
        return max(1.0, (1000 * ceiling_bcm - fixed_mcm) / growing_mcm)

    def first_arrival_m3s(self, reach: Reach) -> float:
        """What leaves a reach in the first month."""
        if reach.initial_arrival_m3s is not None:
            return reach.initial_arrival_m3s
        return float(self.network.natural_m3s(reach)[-1]) * (1 - reach.loss_fraction)

    @cached_property
    def declared_indicators(self) -> list[BasinIndicator]:
        """Also those of parts that are left out."""
        named = {*self.objectives, *(name for party in self.parties for name in party.interests)}
        named |= {limit.indicator for limit in self.search_limits}
        return list(indicators_of(self.river, [self.party(country) for country in self.countries], named))

    @cached_property
    def indicators(self) -> dict[str, BasinIndicator]:
        """A part that is left out loses its own, and counts as nothing in its country's."""
        return {each.name: each for each in self.declared_indicators if each.is_of_party or not each.parts[0].left_out}

    def _usual_interests(self, country: str) -> list[str]:
        return [own_indicator_name(country, measure) for measure in DEFAULT_MEASURES]

    @cached_property
    def objective_names(self) -> tuple[str, ...]:
        """What searches optimise and the plot shows, unless asked for others."""
        names = self.objectives or [name for country in self.countries for name in self._usual_interests(country)]
        return tuple(name for name in names if name in self.indicators)

    def interests_of(self, country: str) -> list[str]:
        """The indicators that a party bargains on."""
        names = self.party(country).interests or self._usual_interests(country)
        return [name for name in names if name in self.indicators]

    @property
    def interests(self) -> list[str]:
        """Of all parties, upstream first."""
        return [name for country in self.countries for name in self.interests_of(country)]

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that bears on simulated values."""
        return digest(self.model_dump_json(exclude=_NO_EFFECT_ON_VALUES, exclude_defaults=True))

    def with_part(self, name: str, /, **fields: object) -> Self:
        """A validated copy in which one part has other values."""
        if name not in self.labels:
            raise KeyError(name)
        return self.changed(river=[part.changed(**fields) if part.name == name else part for part in self.river])

    def with_party(self, country: str, /, **fields: object) -> Self:
        """A validated copy in which one party has other values."""
        changed = self.party(country).changed(**fields)
        parties = {party.name: party for party in self.parties} | {country: changed}
        return self.changed(parties=[party for party in parties.values() if party != Party(name=party.name)])

    def without(self, names: Iterable[str]) -> Self:
        """The basin with these parts left out. A part goes by its name or its title."""
        known = {key_of(word): part.name for part in self.river for word in (part.label, part.name)}
        basin = self
        for name in names:
            if name not in self.labels and key_of(name) not in known:
                raise InputError(f"{self.name}: no part {name} to leave out; it has {', '.join(self.labels)}")
            basin = basin.with_part(name if name in self.labels else known[key_of(name)], left_out=True)
        return basin

    @field_validator("translations")
    @classmethod
    def are_in_known_languages(cls, translations: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
        if unknown := translations.keys() - set(TRANSLATED):
            raise ValueError(f"there is no language {unknown.pop()}; choose from {', '.join(TRANSLATED)}")
        return translations

    @model_validator(mode="before")
    @classmethod
    def upgraded(cls, content: Any) -> Any:
        is_old = isinstance(content, dict) and content.get("format_version") == 1
        return from_format_1(content) if is_old else content

    @model_validator(mode="after")
    def is_consistent(self) -> Self:
        for check in consistency.CHECKS:
            check(self)
        return self
