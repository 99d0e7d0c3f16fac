"""What a workshop stores."""

import re
from collections.abc import Iterable, Mapping
from itertools import count
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, model_validator

from nile.basin.consistency import MAX_PARTIES
from nile.basin.fields import Name
from nile.decisions.in_force import Check
from nile.documents import Document
from nile.errors import InputError
from nile.fronts.schema import FrontFile
from nile.language import _, later
from nile.objective import Objective
from nile.rules.rule import Rule
from nile.workshop.minutes import Count, Minute, Topic

Role = Literal["facilitator", "projector", "delegation"]
_STEP_TITLES = {
    "assumptions": later("Assumptions"),
    "starting-points": later("Starting points"),
    "red-lines": later("Red lines"),
    "common-ground": later("Common ground"),
    "proposals": later("Proposals"),
    "stress-tests": later("Stress tests"),
    "written-rule": later("Written rule"),
    "vote": later("Vote"),
    "record": later("Record"),
}
_STEP_KEYS, STEPS = tuple(_STEP_TITLES), tuple(_STEP_TITLES.values())
LINES_STEP, GROUND_STEP, PROPOSALS_STEP = map(_STEP_KEYS.index, ("red-lines", "common-ground", "proposals"))
MOST_RED_LINES = 3
MOST_FINALISTS = 5
MOST_CHARACTERS = 5000


def printable(text: str) -> str:
    """Control characters cannot go into a workbook."""
    return re.sub("[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", text).strip()


Label = Annotated[str, AfterValidator(printable), Field(min_length=1, max_length=100)]
Text = Annotated[str, AfterValidator(printable), Field(max_length=MOST_CHARACTERS)]
Step = Annotated[
    int,
    Field(ge=0, lt=len(STEPS)),
    BeforeValidator(lambda step: _STEP_KEYS.index(step) if step in _STEP_KEYS else step),
    PlainSerializer(lambda step: _STEP_KEYS[step]),
]
"""A place in the agenda, which is stored by its key."""
Finalists = Annotated[
    tuple[str, ...], Field(max_length=MOST_FINALISTS), AfterValidator(lambda names: tuple(dict.fromkeys(names)))
]


class Round(Document):
    """The numbers that it opened with are in its minute."""

    finalists: tuple[str, ...] = Field(min_length=1, max_length=MOST_FINALISTS)
    scenario: str
    baseline: Rule
    is_open: bool = True


class LatestSearch(Document):
    """Towards the red lines."""

    run: str | None = None
    """The training's name, while it is under way."""
    has_result: bool = False
    step: Step = 0
    """Where the room was when it ended."""


class Room(Document):
    """What everyone may see."""

    title: Label
    countries: tuple[Name, ...] = Field(min_length=2, max_length=MAX_PARTIES)
    """The basin's parties, each of which has a seat."""
    step: Step = 0
    scenario: str
    fronts: tuple[str, ...] = ()
    baseline: Rule
    baseline_for: str | None = None
    """The `baseline_key` of the scenario that it was worked out for before any edits, if that is known."""
    baseline_check: Check | None = None
    """The latest, which may be of other clauses or assumptions."""
    draft: Rule
    draft_start: str | None = None
    """The policy that the draft began as, if that is known."""
    shortlist: Finalists = ()
    on_show: str | None = None
    """The policy that the facilitator is talking about."""
    stress: str = "drought-now"
    stakes: dict[Name, dict[str, Annotated[float, Field(ge=0, le=1)]]] = Field(default={})
    rounds: tuple[Round, ...] = ()
    searches: int = 0
    """How many searches towards the red lines have ended."""
    latest_search: LatestSearch | None = None
    page: int = Field(default=0, ge=0)
    """Of this step on the projector, from 0."""
    amending: int = Field(default=0, ge=0)
    """How often an amendment has been proposed or decided, or the search for one has ended."""
    has_all_minutes: bool = True

    def free_name(self, stem: str) -> str:
        """For a front: `stem` and a number."""
        names = (f"{stem}{number}" for number in count(1))
        return next(name for name in names if name not in self.fronts)

    @property
    def is_voting(self) -> bool:
        return bool(self.rounds) and self.rounds[-1].is_open

    @property
    def closed_rounds(self) -> list[int]:
        """Their numbers, the latest first."""
        return [number for number, held in enumerate(self.rounds, 1) if not held.is_open][::-1]

    @property
    def has_unvoted_finalists(self) -> bool:
        return not set(self.shortlist) <= {name for each in self.rounds for name in each.finalists}

    @property
    def weights(self) -> dict[str, float]:
        """The stakes of all countries, by indicator."""
        return {name: weight for stakes in self.stakes.values() for name, weight in stakes.items()}


class Position(Document):
    """What only one delegation may see, until it reveals it."""

    red_lines: dict[str, float] = Field(default={}, max_length=MOST_RED_LINES)
    notes: Text = ""
    lines_revealed: bool = False
    notes_revealed: bool = False
    lines_left_behind: bool = False
    """In an exported workshop: it had private lines, without which no overlap would be true."""

    @property
    def paragraphs(self) -> list[str]:
        return [each.strip() for each in self.notes.split("\n\n") if each.strip()]

    def notes_with(self, note: str) -> str:
        notes = "\n\n".join(dict.fromkeys([*self.paragraphs, note.strip()]))
        if len(notes) > MOST_CHARACTERS:
            raise InputError(
                _(
                    "Notes hold {most} characters in all. Shorten this one, or remove another",
                    most=f"{MOST_CHARACTERS:,}",
                )
            )
        return notes

    def notes_without(self, note: str) -> str:
        return "\n\n".join(each for each in self.paragraphs if each != note)

    def lines_after(self, ends: Mapping[str, float | None]) -> dict[str, float]:
        """The red lines with these moved. None lifts one."""
        lines = {name: end for name, end in {**self.red_lines, **ends}.items() if end is not None}
        if len(lines) > MOST_RED_LINES:
            raise InputError(_("A delegation has at most {most} red lines. Clear one first", most=MOST_RED_LINES))
        return lines

    def public(self) -> "Position":
        """With only what has been revealed."""
        return self.changed(
            red_lines=self.red_lines if self.lines_revealed else {}, notes=self.notes if self.notes_revealed else ""
        )


def lines_in_force(positions: Mapping[str, Position], objectives: Iterable[Objective]) -> dict[Objective, float]:
    """By the positions' countries. A line rests while the basin lacks its indicator, or gives it to another party."""
    known = {(each.country, each.name): each for each in objectives}
    return {
        known[country, name]: end
        for country, position in positions.items()
        for name, end in position.red_lines.items()
        if (country, name) in known
    }


def private_lines(positions: Mapping[str, Position], objectives: Iterable[Objective]) -> dict[Objective, float]:
    """Those in force that their delegations have not revealed."""
    return lines_in_force({country: each for country, each in positions.items() if not each.lines_revealed}, objectives)


def countries_with_lines_left_behind(positions: Mapping[str, Position]) -> list[str]:
    return [country for country, each in positions.items() if each.lines_left_behind]


class Ballot(Document):
    round: int = Field(ge=1)
    country: Name
    voter: Label
    approved: tuple[str, ...]
    dissent: Text = ""

    @property
    def key(self) -> str:
        """One for each person in a round. No country has "=" in its name."""
        return f"{self.round} {self.country}={self.voter.casefold()}"


class Unsent(Document):
    """What one of a delegation's devices has typed, so that a reload or a restart loses none of it."""

    country: Name
    round: int = 0
    cast: int = 0
    """How many ballots it has cast in that round."""
    approved: Finalists = ()
    voter: str = Field(default="", max_length=100)
    dissent: str = Field(default="", max_length=MOST_CHARACTERS)
    note: str = Field(default="", max_length=MOST_CHARACTERS)


class Link(Document):
    """A country's name is no role, since a party may be called anything."""

    role: Role
    country: Name | None = None

    @classmethod
    def to(cls, country: str | None) -> Self:
        """A delegation's, or for None the projector's."""
        return cls(role="projector") if country is None else cls(role="delegation", country=country)

    @property
    def title(self) -> str:
        if self.country:
            return _("{country}'s delegation", country=self.country)
        return _("Projector") if self.role == "projector" else _("Facilitator")

    @model_validator(mode="after")
    def only_a_delegation_has_a_country(self) -> Self:
        if (self.role == "delegation") != (self.country is not None):
            raise ValueError("a delegation's link names its country, and no other link does")
        return self


class SearchResult(FrontFile):
    """All that a search towards the red lines found. No seat may see it."""


Moves = tuple[tuple[Objective, float], ...]
"""Red lines, each with the value that it would have to move to."""


class Finding(Document):
    """The latest common ground. No seat may see all of it."""

    question: str
    """A digest of what it was worked out from."""
    seed: int = Field(ge=0)
    count: Count
    deals: int = 0
    """Among the acceptable policies."""
    searched: Count | None = None
    """Of the policies that the latest search added."""
    shown: tuple[str, ...]
    proposed: Minute
    conflicts: tuple[tuple[Objective, ...], ...]
    """Like the moves, about all policies while none is acceptable, and then about the deals."""
    alone: dict[str, Moves]
    """By country, if it alone conceded."""
    shared: Moves
    """If all shared the concession."""
    minuted: tuple[Topic, ...] = ()
    """The topics under which it is in the minutes already."""

    def minute(self, topic: Topic) -> Minute:
        if topic == "proposals":
            return self.proposed
        return self.proposed.changed(topic=topic, figures=None, weights={}, proposals={}, nearest={})
