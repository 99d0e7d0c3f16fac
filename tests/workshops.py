"""A small workshop with all its seats."""

from dataclasses import replace

from nile.basin.scenario import load_scenario
from nile.fronts.collection import Collection
from nile.fronts.files import load_front
from nile.workshop.agenda import fronts_of
from nile.workshop.archive import create_workshop
from nile.workshop.documents import COUNTRIES
from nile.workshop.seat import Seat

PASSPHRASE = "the quiet words"


def delegation(facilitator, country):
    """A new link, with which the delegation sets its passphrase."""
    return Seat.at_link(facilitator.new_link(country)).set_passphrase(f"{PASSPHRASE} of {country}")


def seats_in():
    rules = load_front("rules")
    few = replace(rules, parameters=rules.parameters[::10], values={})
    facilitator = Seat(create_workshop("Talks", load_scenario(), [few]))
    seats = {"facilitator": facilitator, "projector": Seat.at_link(facilitator.new_link("projector"))}
    return seats | {country: delegation(facilitator, country) for country in COUNTRIES}


def link_of(seat):
    return f"key={seat.store.name}.{seat.secret}"


def policies_of(seat):
    room = seat.look().room
    return Collection.of(fronts_of(room, seat.front), seat.scenario(room.scenario))
