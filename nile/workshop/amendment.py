"""What is stored of the amendments to a workshop's draft."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AwareDatetime, Field, model_validator

from nile.basin.fields import Name
from nile.documents import Document
from nile.fronts.rules import NO_AGREEMENT
from nile.language import _
from nile.objective import Objective
from nile.rules.rule import Rule
from nile.workshop.documents import printable
from nile.workshop.minutes import Figures

BEFORE, AFTER = "before", "after"
MOST_REASON_CHARACTERS = 300

Reason = Annotated[str, AfterValidator(printable), Field(max_length=MOST_REASON_CHARACTERS)]
Fate = Literal["accepted", "declined", "withdrawn"]
SuggestionOutcome = Literal["suggested", "met", "none", "overtaken"]


class Effects(Document):
    """What an amendment does, as the room saw it."""

    scenario: str
    baseline: Rule
    figures: Figures
    """Every indicator: before, after, and with no agreement."""
    bargained_on: tuple[str, ...]

    @model_validator(mode="after")
    def is_complete(self) -> Self:
        if self.figures.values.keys() != {BEFORE, AFTER, NO_AGREEMENT}:
            raise ValueError("it needs figures for before, after and no agreement")
        if unknown := set(self.bargained_on) - self.figures.values[AFTER].keys():
            raise ValueError(f"it has no figures for {unknown.pop()}")
        return self

    @property
    def interests(self) -> list[Objective]:
        known = {each.name: each for each in self.figures.objectives}
        return [known[name] for name in self.bargained_on]


class Decision(Document):
    """How and when an amendment left the floor."""

    fate: Fate
    at: AwareDatetime
    turn: int
    """The room's `amending` once it was taken, which orders what happens within one second."""
    draft: Rule
    """As it stood just before."""
    draft_start: str | None


class Amendment(Document):
    """Public. If the draft has changed by the time it is accepted or declined, it is stored as carried over to that."""

    number: int = Field(ge=1)
    proposer: Name | None
    """None for the search."""
    reason: Reason = ""
    at: AwareDatetime
    before: Rule
    after: Rule
    effects: Effects
    decision: Decision | None = None

    @property
    def key(self) -> str:
        return f"{self.number:06}"

    @property
    def status(self) -> Fate | Literal["open"]:
        return self.decision.fate if self.decision else "open"

    @property
    def title(self) -> str:
        if self.proposer is None:
            return _("Amendment {number}, suggested by the search", number=self.number)
        return _("Amendment {number}, proposed by {country}", number=self.number, country=self.proposer)

    @property
    def sentence(self) -> str:
        return {
            "open": _("Amendment {number} is on the floor.", number=self.number),
            "accepted": _("Amendment {number} was accepted.", number=self.number),
            "declined": _("Amendment {number} was declined.", number=self.number),
            "withdrawn": _("Amendment {number} was withdrawn.", number=self.number),
        }[self.status]


class Suggestion(Document):
    """Public: how a search for an amendment ended."""

    outcome: SuggestionOutcome
    at: AwareDatetime
    turn: int
    draft: Rule
    draft_start: str | None
    amendment: int | None = None

    @property
    def sentence(self) -> str:
        """With its time, because a line may have moved since."""
        time = f"{self.at:%H:%M}"
        return {
            "suggested": _(
                "At {time} the search found that amendment {number} meets every red line.",
                time=time,
                number=self.amendment,
            ),
            "met": _("At {time} the search found that the draft meets every red line already.", time=time),
            "none": _("At {time} the search found no small amendment that meets every red line.", time=time),
            "overtaken": _("At {time} the search stopped, because what it was asked had changed.", time=time),
        }[self.outcome]


class WorkingCopy(Document):
    """A delegation's unsent amendment. Only its unlocked seat may see it."""

    draft: Rule
    """The draft that it changes."""
    rule: Rule
    reason: Reason = ""

    @property
    def is_changed(self) -> bool:
        return self.rule.clauses != self.draft.clauses

    @property
    def is_begun(self) -> bool:
        return self.is_changed or bool(self.reason)


class MarginSeed(Document):
    """No seat may see it. It is kept, because fresh margins for each suggestion could be averaged away."""

    seed: int = Field(ge=0)
