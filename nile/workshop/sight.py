"""What one seat may know. Screens and the record are built from these alone."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from nile.objective import Objective
from nile.workshop.documents import GROUND_STEP, Ballot, Finding, Link, Position, Room
from nile.workshop.minutes import Count, Minute


@dataclass(frozen=True)
class Sight:
    """Two sights are equal unless the screen needs drawing again."""

    link: Link
    room: Room
    positions: dict[str, Position]
    """The seat's own if it is unlocked, and otherwise what has been revealed."""
    is_unlocked: bool
    with_passphrase: tuple[str, ...]
    with_red_lines: tuple[str, ...]
    ballots: tuple[Ballot, ...]
    """Of closed rounds."""
    turnout: dict[str, int]
    """Of the open round, for the facilitator and the projector."""
    lines_version: int = field(default=0, repr=False)

    def tally(self, round_number: int) -> pd.DataFrame:
        """By finalist, the most widely approved first. A country approves if more than half of its ballots do."""
        ballots = [each for each in self.ballots if each.round == round_number]
        by_country = [[each for each in ballots if each.country == country] for country in self.room.countries]
        cells, approving = {}, {}
        for policy in self.room.rounds[round_number - 1].finalists:
            counts = [(sum(policy in each.approved for each in cast), len(cast)) for cast in by_country]
            cells[policy] = [f"{ayes} of {cast}" for ayes, cast in counts]
            approving[policy] = sum(2 * ayes > cast for ayes, cast in counts)
        ranked = sorted(approving, key=lambda policy: -approving[policy])
        rows = [[*cells[policy], approving[policy]] for policy in ranked]
        return pd.DataFrame(rows, ranked, [*self.room.countries, "Countries approving"])


def sight_of(
    link: Link,
    is_unlocked: bool,
    room: Room,
    positions: Mapping[str, Position],
    with_passphrase: Sequence[str],
    ballots: Sequence[Ballot],
) -> Sight:
    every: dict[str, Position] = {country: positions.get(country, Position()) for country in room.countries}
    open_ballots = [ballot.country for ballot in ballots if room.rounds[ballot.round - 1].is_open]
    return Sight(
        link,
        room,
        {
            country: each if is_unlocked and country == link.country else each.public()
            for country, each in every.items()
        },
        is_unlocked,
        tuple(with_passphrase),
        tuple(country for country, position in every.items() if position.red_lines),
        tuple(ballot for ballot in ballots if not room.rounds[ballot.round - 1].is_open),
        {country: open_ballots.count(country) for country in room.countries},
        # Python salts the hash of a string in each process, so this cannot be matched against guesses.
        hash(repr([position.red_lines for position in every.values()])) if room.step >= GROUND_STEP else 0,
    )


@dataclass(frozen=True)
class Ground:
    count: Count
    shown: list[str]
    """At most a dozen of the acceptable policies, the same for every seat."""
    proposed: Minute
    """Among those shown, or among all of the room's policies while none is acceptable."""
    conflicts: list[str]
    """Each as a sentence that names only the lines that the seat may know."""
    could_open: list[str]
    """The countries that could open an overlap alone."""
    alone: dict[str, dict[Objective, float]]
    shared: dict[Objective, float]


def ground_for(found: Finding, known: Collection[str]) -> Ground:
    """`known` are the countries whose red lines the seat may see."""

    def sentence(conflict: Sequence[Objective]) -> str:
        parts = {
            f"{each.country}'s line on “{each.title}”" if each.country in known else f"what {each.country} asks"
            for each in conflict
        }
        return f"No policy meets {' together with '.join(sorted(parts))}."

    return Ground(
        found.count,
        list(found.shown),
        found.proposed,
        sorted(set(map(sentence, found.conflicts))),
        list(found.alone),
        {country: dict(moves) for country, moves in found.alone.items() if country in known},
        {objective: end for objective, end in found.shared if objective.country in known},
    )
