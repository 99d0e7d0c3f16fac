"""Changes to what the parties ask of the river."""

import numpy as np

from nile.basin.parts import District
from nile.basin.schema import UPSTREAM, Basin
from nile.language import _
from nile.units import BCM, MCM, MONTH_SECONDS, YEAR_SECONDS


def demand_bcm(districts: list[District]) -> float:
    """In a year, before any growth."""
    return sum(sum(district.demand_mcm) for district in districts) * MCM / BCM


def own_districts(basin: Basin, country: str) -> list[District]:
    """Without the one that stands for further withdrawals."""
    return [district for district in basin.districts_of(country) if district.name != UPSTREAM]


def with_demand(basin: Basin, districts: list[District], total_bcm: float) -> Basin:
    """The districts keep their shares and their seasons."""
    before_bcm = demand_bcm(districts)
    evenly_mcm = MONTH_SECONDS / YEAR_SECONDS * BCM / MCM / len(districts)
    for district in districts:
        shape_mcm = np.array(district.demand_mcm) / before_bcm if before_bcm else evenly_mcm
        basin = basin.with_part(district.name, demand_mcm=(shape_mcm * total_bcm).tolist())
    return basin


def with_withdrawal(basin: Basin, total_bcm: float) -> Basin:
    """With further withdrawals above the first dam, as a district that is added if it is not there yet."""
    if UPSTREAM not in basin.labels:
        dam = basin.dams[0]
        added = {"kind": "district", "name": UPSTREAM, "country": dam.country, "demand_mcm": [0] * 12, "grows": False}
        river = [part.changed(flows_into=UPSTREAM) if part.flows_into == dam.name else part for part in basin.river]
        place = basin.network.index[dam.name]
        objectives = basin.objectives or basin.objective_names  # a new district must not add one
        basin = basin.changed(river=[*river[:place], added, *river[place:]], objectives=objectives)
    return with_demand(basin, [district for district in basin.districts if district.name == UPSTREAM], total_bcm)


def growth_of(basin: Basin, country: str) -> float:
    """The rate at which its growing districts start, weighted by their demand."""
    growing = [district for district in basin.districts_of(country) if district.grows]
    rates = [basin.growth_of(district) for district in growing]
    if len(set(rates)) == 1:
        return rates[0]
    return float(np.average(rates, weights=[sum(district.demand_mcm) + 1e-9 for district in growing]))


def growing_countries(basin: Basin) -> list[str]:
    return list(dict.fromkeys(district.country for district in basin.districts if district.grows))


def shared_growth(basin: Basin) -> float | None:
    """The one rate of all growing districts, if they have one and no ceiling."""
    rates = {basin.growth_of(district) for district in basin.districts if district.grows} or {basin.demand_growth}
    has_ceiling = any(party.demand_ceiling_bcm is not None for party in basin.parties)
    return rates.pop() if len(rates) == 1 and not has_ceiling else None


def with_growth(basin: Basin, country: str, rate: float) -> Basin:
    """One rate for all of a country's growing districts."""
    for district in basin.districts_of(country):
        if district.demand_growth is not None:
            basin = basin.with_part(district.name, demand_growth=None)
    return basin.with_party(country, demand_growth=None if rate == basin.demand_growth else rate)


def with_shared_growth(basin: Basin, rate: float) -> Basin:
    """One rate for all, with no ceiling."""
    basin = basin.changed(demand_growth=rate)
    for country in growing_countries(basin):
        basin = with_growth(basin, country, rate).with_party(country, demand_ceiling_bcm=None)
    return basin


def with_least_growth(basin: Basin, rate: float) -> Basin:
    """No district grows more slowly, and none meets a ceiling."""
    for district in basin.districts:
        if district.grows and basin.growth_of(district) < rate:
            basin = basin.with_part(district.name, demand_growth=rate)
    for country in growing_countries(basin):
        basin = basin.with_party(country, demand_ceiling_bcm=None)
    return basin


def with_fixed_demand(basin: Basin, country: str, total_bcm: float) -> Basin:
    """The country asks for this much in every year."""
    if not basin.districts_of(country):
        return basin
    basin = with_demand(basin, basin.districts_of(country), total_bcm)
    for district in basin.districts_of(country):
        basin = basin.with_part(district.name, grows=False, demand_growth=None)
    return basin


def growth_in_words(basin: Basin) -> str:
    """Such as "North asks for 2 BCM, growing 5% a year up to 4. South asks for 9 BCM in every year."."""
    sentences = []
    for country in dict.fromkeys(district.country for district in basin.districts):
        districts = basin.districts_of(country)
        rate = growth_of(basin, country) if country in growing_countries(basin) else 0
        terms = {"country": country, "bcm": f"{demand_bcm(districts):.3g}", "rate": f"{100 * abs(rate):.3g}%"}
        ceiling_bcm = basin.party(country).demand_ceiling_bcm
        if not rate or (basin.largest_growth_factor(country) == 1 and rate > 0):
            sentence = _("{country} asks for {bcm} BCM in every year.", **terms)
        elif rate < 0:
            sentence = _("{country} asks for {bcm} BCM, falling {rate} a year.", **terms)
        elif ceiling_bcm is None:
            sentence = _("{country} asks for {bcm} BCM, growing {rate} a year.", **terms)
        else:
            further_bcm = demand_bcm([each for each in districts if each.name == UPSTREAM and not each.grows])
            most = f"{ceiling_bcm + further_bcm:.3g}"
            sentence = _("{country} asks for {bcm} BCM, growing {rate} a year up to {most}.", most=most, **terms)
        sentences.append(sentence)
    return " ".join(sentences)
