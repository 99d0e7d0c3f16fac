"""A small workshop with all its seats."""

from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np

from nile.basin.files import load_basin
from nile.basin.futures import Futures, generate
from nile.basin.scenario import Scenario, load_scenario
from nile.basin.schema import Basin
from nile.fronts.collection import Collection
from nile.fronts.files import load_front
from nile.rules.rule import Rule
from nile.workshop.agenda import fronts_of
from nile.workshop.changes import store_front
from nile.workshop.files import create_workshop
from nile.workshop.passphrase import Passphrase
from nile.workshop.seat import Seat

PASSPHRASE = "the quiet words"
COUNTRIES = ("Egypt", "Ethiopia", "Sudan")
AWKWARD = (
    *("facilitator", "projector", "Countries approving", "South", "South bank", "بلاد النهر"),
    *("1+1 **b** :red[c] ![x](x.png)", "A <img src> {0} $x$ |"),
)
WASTEFUL = Rule(
    clauses=[
        {"kind": "power", "dam": "GERD", "mw": 6000},
        *({"kind": "demand", "dam": dam, "percent": 50} for dam in ("Roseires", "Sennar", "HAD")),
    ]
)
"""As no agreement, it leaves every country much to gain."""
_hashed_once = cache(Passphrase.made_from)  # hashing is slow on purpose


def delegation(facilitator, country):
    """A new link, with which the delegation sets its passphrase."""
    with patch.object(Passphrase, "made_from", _hashed_once):
        return Seat.at_link(facilitator.new_link(country)).set_passphrase(f"{PASSPHRASE} of {country}")


def add_front(facilitator, front, stem):
    with facilitator.acting("facilitator", writing=True) as (documents, _link):
        store_front(documents, front, stem)


def some_of(name, count):
    """Evenly spaced policies of a shipped front."""
    front = load_front(name)
    rows = np.linspace(0, len(front) - 1, min(count, len(front))).astype(int)
    return replace(front, parameters=front.parameters[rows], values={})


def river_of(countries):
    """The practice river's first dam for the first party, and fields below it for each of the others."""
    inflow, dam = load_basin("practice-river").river[:2]
    fields = [
        {"kind": "district", "name": f"Fields {number}", "country": country, "demand_mcm": [150] * 12}
        for number, country in enumerate(countries[1:], 1)
    ]
    river = [inflow, dam.changed(country=countries[0], flows_into=None), *fields]
    return Basin.checked({"name": "little-river", "river": river}, "basin")


def on_few_futures(basin, count=4, years=10):
    """As a record, because a workshop otherwise generates a hundred."""
    futures = generate(basin.changed(horizon_months=12 * years), count)
    names = tuple(inflow.name for inflow in basin.inflows)
    return Scenario.of(basin, Futures.recorded(futures.flows_m3s, futures.first_year, "a few futures", (), names))


def with_clause(rule, **clause):
    return rule.changed(clauses=[*rule.clauses, clause])


def seats_in(scenario=None):
    facilitator = Seat(create_workshop("Talks", scenario or load_scenario(), [some_of("rules", 20)]))
    seats = {"facilitator": facilitator, "projector": Seat.at_link(facilitator.new_link(None))}
    return seats | {country: delegation(facilitator, country) for country in COUNTRIES}


def link_of(seat):
    return f"key={seat.store.name}.{seat.secret}"


def policies_of(seat):
    room = seat.look().room
    return Collection.of(fronts_of(room, seat.front), seat.scenario(room.scenario))
