"""The rules that tie a basin's fields together, one function for each."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from nile.basin.fields import key_of
from nile.basin.measures import MEASURES

if TYPE_CHECKING:
    from nile.basin.schema import Basin

MAX_PARTIES = 8


def _check_unique(names: Iterable[str], where: str) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if (earlier := seen.get(key_of(name))) == name:
            raise ValueError(f"{where}: the name {name} is used twice")
        if earlier is not None:
            raise ValueError(f"{where}: the names {earlier} and {name} differ only in case or punctuation")
        seen[key_of(name)] = name


def has_water(basin: "Basin") -> None:
    if all(inflow.left_out for inflow in basin.inflows):
        raise ValueError("the river needs at least one inflow")


def names_are_unique(basin: "Basin") -> None:
    _check_unique((part.name for part in basin.river), "river")
    _check_unique((party.name for party in basin.parties), "parties")
    _check_unique(basin.countries, "countries")
    _check_unique((stress.name for stress in basin.stresses), "stresses")
    _check_unique((indicator.name for indicator in basin.declared_indicators), "indicators")
    _check_unique(basin.objectives, "objectives")


def water_runs_downstream(basin: "Basin") -> None:
    names = [part.name for part in basin.river]
    for index, part in enumerate(basin.river):
        if part.flows_into is not None and part.flows_into not in names[index + 1 :]:
            raise ValueError(f"river > {part.name} > flows_into: there is no later part {part.flows_into}")


def borrowed_demands_exist(basin: "Basin") -> None:
    known = {None, *(district.name for district in basin.districts)}
    for district in basin.districts:
        if district.takes_demand_of not in known:
            raise ValueError(f"river > {district.name} > takes_demand_of: no district {district.takes_demand_of}")


def parties_are_on_the_river(basin: "Basin") -> None:
    if len(basin.countries) > MAX_PARTIES:
        raise ValueError(f"a basin has at most {MAX_PARTIES} parties, not {', '.join(basin.countries)}")
    for party in basin.parties:
        owned = [part for part in basin.river if getattr(part, "country", None) == party.name]
        if not owned and not party.interests:
            raise ValueError(f"parties > {party.name}: no part has this country")
        sets_growth = party.demand_growth is not None or party.demand_ceiling_bcm is not None
        if sets_growth and not any(part.kind == "district" for part in owned):
            raise ValueError(f"parties > {party.name}: its demand cannot grow, since it has no district")
    for indicator in basin.declared_indicators:
        if indicator.country not in basin.countries:
            raise ValueError(f"indicators > {indicator.name} > country: there is no party {indicator.country}")


def objectives_and_interests_are_indicators(basin: "Basin") -> None:
    owners = {indicator.name: indicator.country for indicator in basin.declared_indicators}
    for name in basin.objectives:
        if name not in owners:
            raise ValueError(f"objectives: no indicator {name}; there are {', '.join(owners)}")
    for limit in basin.search_limits:
        if limit.indicator not in owners:
            raise ValueError(f"search_limits: no indicator {limit.indicator}; there are {', '.join(owners)}")
    for party in basin.parties:
        own = [name for name, country in owners.items() if country == party.name]
        for name in party.interests:
            if name not in own:
                raise ValueError(f"parties > {party.name} > interests: no indicator {name}; it has {', '.join(own)}")


def scale_spans_the_objectives(basin: "Basin") -> None:
    if basin.scale is None:
        return
    names = basin.objectives or basin.objective_names
    if not len(basin.scale.best) == len(basin.scale.worst) == len(names):
        raise ValueError(f"scale: best and worst need one value for each of {', '.join(names)}")
    measures = {indicator.name: MEASURES[indicator.measure] for indicator in basin.declared_indicators}
    for name, best, worst in zip(names, basin.scale.best, basin.scale.worst, strict=True):
        if best == worst or (best < worst) != measures[name].lower_is_better:
            raise ValueError(f"scale: for {name}, {best:g} is not better than {worst:g}")


def stresses_name_parties(basin: "Basin") -> None:
    users = {part.country for part in basin.river if part.kind == "district"}
    for stress in basin.stresses:
        for country in stress.fixed_demand_bcm:
            if country not in users:
                raise ValueError(f"stresses > {stress.name} > fixed_demand_bcm: {country} has no district")


def everyday_terms_name_parties(basin: "Basin") -> None:
    _check_unique((f"{term.party}'s {term.measure}" for term in basin.everyday_terms), "everyday_terms")
    for term in basin.everyday_terms:
        if term.party not in basin.countries:
            raise ValueError(f"everyday_terms: there is no party {term.party}")


CHECKS = (
    has_water,
    names_are_unique,
    water_runs_downstream,
    borrowed_demands_exist,
    parties_are_on_the_river,
    objectives_and_interests_are_indicators,
    scale_spans_the_objectives,
    stresses_name_parties,
    everyday_terms_name_parties,
)
