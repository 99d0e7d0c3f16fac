"""What one seat may know. Screens and the record are built from these alone."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from nile.fronts.rules import policy_title
from nile.language import _, listed, named
from nile.objective import Objective
from nile.workshop.documents import GROUND_STEP, Ballot, Finding, Link, Position, Room
from nile.workshop.minutes import Count, Minute


class Votes(NamedTuple):
    """One country's ballots on one finalist."""

    ayes: int
    cast: int


def countries_approving(votes: Mapping[str, Votes]) -> list[str]:
    """A country approves if more than half of its ballots do."""
    return [country for country, each in votes.items() if 2 * each.ayes > each.cast]


@dataclass(frozen=True)
class SeatView:
    """Two views are equal unless the screen needs drawing again."""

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
    """Changes with any red line, once the room has come to the common ground."""

    def approvals(self, round_number: int) -> dict[str, dict[str, Votes]]:
        """By finalist, the most widely approved first, and by country."""
        finalists = self.room.rounds[round_number - 1].finalists
        votes = {policy: self._votes_on(policy, round_number) for policy in finalists}
        ranked = sorted(votes, key=lambda policy: -len(countries_approving(votes[policy])))
        return {policy: votes[policy] for policy in ranked}

    def _votes_on(self, policy: str, round_number: int) -> dict[str, Votes]:
        votes = {}
        for country in self.room.countries:
            cast = [each for each in self.ballots if each.round == round_number and each.country == country]
            votes[country] = Votes(ayes=sum(policy in each.approved for each in cast), cast=len(cast))
        return votes

    def approved_by_all(self, round_number: int) -> list[str]:
        approvals = self.approvals(round_number)
        return [policy for policy, votes in approvals.items() if len(countries_approving(votes)) == len(votes)]

    def tally(self, round_number: int) -> pd.DataFrame:
        """For people."""
        rows = {
            policy_title(policy): [
                *(_("{ayes} of {cast}", ayes=ayes, cast=cast) for ayes, cast in votes.values()),
                len(countries_approving(votes)),
            ]
            for policy, votes in self.approvals(round_number).items()
        }
        return pd.DataFrame(rows.values(), list(rows), [*map(named, self.room.countries), _("Countries approving")])


def view_from(
    link: Link,
    is_unlocked: bool,
    room: Room,
    positions: Mapping[str, Position],
    with_passphrase: Sequence[str],
    ballots: tuple[Ballot, ...],
    ballot_keys: Sequence[str],
) -> SeatView:
    """Leaves out of these all that the link may not know."""
    every: dict[str, Position] = {country: positions.get(country, Position()) for country in room.countries}
    open_ballots = [key.partition("=")[0] for key in ballot_keys]
    red_lines = [position.red_lines for position in every.values()]
    return SeatView(
        link=link,
        room=room.changed(page=0) if link.country and room.page else room,
        positions={
            country: each if is_unlocked and country == link.country else each.public()
            for country, each in every.items()
        },
        is_unlocked=is_unlocked,
        with_passphrase=tuple(with_passphrase),
        with_red_lines=tuple(country for country, position in every.items() if position.red_lines),
        ballots=ballots,
        turnout={country: open_ballots.count(f"{len(room.rounds)} {country}") for country in room.countries},
        lines_version=hash(repr(red_lines)) if room.step >= GROUND_STEP else 0,
    )


@dataclass(frozen=True)
class CommonGround:
    """What one seat may know of a `Finding`."""

    count: Count
    deals: int
    """Among the acceptable policies."""
    searched: Count | None
    """Of the policies that the latest search added."""
    shown: list[str]
    """At most a dozen of the acceptable policies, the same for every seat."""
    proposed: Minute
    """Among those shown, or else the nearest to a deal that meets every line."""
    conflicts: list[str]
    """Each as a sentence that names only the lines that the seat may know."""
    could_open: list[str]
    """The countries that could end the conflicts alone."""
    alone: dict[str, dict[Objective, float]]
    shared: dict[Objective, float]

    def advice(self, country: str) -> list[str]:
        """For a country whose lines the seat knows: what it would have to move, or that it need not."""
        share = {each: end for each, end in self.shared.items() if each.country == country}
        if not self.conflicts or not (share or country in self.alone):
            return [_("{country} need not move any red line.", country=country)]
        sentences = []
        if country in self.alone:
            moves = _moves(self.alone[country])
            sentences.append(_("{country} alone would have to move {lines}.", country=country, lines=moves))
        if not share:
            sentences.append(_("If the concession is shared as evenly as possible, it need not move."))
        elif share != self.alone.get(country):
            terms = {"country": country, "lines": _moves(share)}
            sentences.append(_("If the concession is shared as evenly as possible, {country} moves {lines}.", **terms))
        return sentences


def _moves(ends: Mapping[Objective, float]) -> str:
    return listed(
        _("“{title}” to {value}", title=each.title, value=each.with_unit(each.conceded(end)))
        for each, end in ends.items()
    )


def common_ground_for(found: Finding, known: Collection[str]) -> CommonGround:
    """`known` are the countries whose red lines the seat may see."""

    def sentence(conflict: Sequence[Objective]) -> str:
        parts = {
            _("{country}'s line on “{title}”", country=each.country, title=each.title)
            if each.country in known
            else _("what {country} asks", country=each.country)
            for each in conflict
        }
        if len(parts) > 1 and found.count.acceptable:
            return _("No deal meets {demands} together.", demands=listed(sorted(parts)))
        if len(parts) > 1:
            return _("No policy meets {demands} together.", demands=listed(sorted(parts)))
        if found.count.acceptable:
            return _("No deal meets {demands}.", demands=listed(sorted(parts)))
        return _("No policy meets {demands}.", demands=listed(sorted(parts)))

    return CommonGround(
        count=found.count,
        deals=found.deals,
        searched=found.searched,
        shown=list(found.shown),
        proposed=found.proposed,
        conflicts=list(dict.fromkeys(map(sentence, found.conflicts))),
        could_open=list(found.alone),
        alone={country: dict(moves) for country, moves in found.alone.items() if country in known},
        shared={objective: end for objective, end in found.shared if objective.country in known},
    )
