"""What a workshop stores."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from nile.basin.schema import Country
from nile.documents import Document
from nile.errors import InputError
from nile.policies.rule_terms import Rule

COUNTRIES: tuple[Country, ...] = tuple(sorted(get_args(Country)))
Role = Literal["facilitator", "projector", "Egypt", "Ethiopia", "Sudan"]
STEPS = (
    *("Assumptions", "Starting points", "Red lines", "Common ground", "Proposals"),
    *("Stress tests", "Written rule", "Vote", "Record"),
)
MOST_RED_LINES = 3
MOST_FINALISTS = 5
MOST_CHARACTERS = 5000


def printable(text: str) -> str:
    """Control characters cannot go into a workbook."""
    return re.sub("[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", text).strip()


Label = Annotated[str, AfterValidator(printable), Field(min_length=1, max_length=100)]
Text = Annotated[str, AfterValidator(printable), Field(max_length=MOST_CHARACTERS)]


class Round(Document):
    """It keeps what was voted on, because the room may change its assumptions afterwards."""

    finalists: tuple[str, ...] = Field(min_length=1, max_length=MOST_FINALISTS)
    scenario: str
    baseline: Rule
    is_open: bool = True


class Room(Document):
    """What everyone may see."""

    title: Label
    step: int = Field(default=0, ge=0, lt=len(STEPS))
    scenario: str
    fronts: tuple[str, ...] = ()
    baseline: Rule = Rule()
    draft: Rule = Rule()
    shortlist: tuple[str, ...] = Field(default=(), max_length=MOST_FINALISTS)
    on_show: str | None = None
    """The policy that the facilitator is talking about."""
    stress: str = "drought-now"
    stakes: dict[Country, dict[str, Annotated[float, Field(ge=0, le=1)]]] = Field(default={})
    rounds: tuple[Round, ...] = ()

    @property
    def is_voting(self) -> bool:
        return bool(self.rounds) and self.rounds[-1].is_open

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

    @property
    def paragraphs(self) -> list[str]:
        return [each.strip() for each in self.notes.split("\n\n") if each.strip()]

    def notes_with(self, note: str) -> str:
        if len(notes := "\n\n".join([*self.paragraphs, note.strip()])) > MOST_CHARACTERS:
            raise InputError(f"Notes hold {MOST_CHARACTERS:,} characters in all. Shorten this one, or remove another")
        return notes

    def notes_without(self, note: str) -> str:
        return "\n\n".join(each for each in self.paragraphs if each != note)

    def lines_after(self, ends: Mapping[str, float | None]) -> dict[str, float]:
        lines = {name: end for name, end in {**self.red_lines, **ends}.items() if end is not None}
        if len(lines) > MOST_RED_LINES:
            raise InputError(f"A delegation has at most {MOST_RED_LINES} red lines. Clear one first")
        return lines

    def public(self) -> "Position":
        return self.changed(
            red_lines=self.red_lines if self.lines_revealed else {}, notes=self.notes if self.notes_revealed else ""
        )


class Ballot(Document):
    round: int = Field(ge=1)
    country: Country
    voter: Label
    approved: tuple[str, ...]
    dissent: Text = ""


class Link(Document):
    role: Role
