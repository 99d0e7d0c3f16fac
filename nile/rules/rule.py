"""A written rule: its clauses, and how they combine."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from nile.basin.schema import Basin
from nile.documents import Document
from nile.language import _, listed, month_name
from nile.rules.clause import Clause, Stage
from nile.rules.droughts import DroughtDuty, Help, PassOn, Refill
from nile.rules.format_1 import from_format_1
from nile.rules.least import MonthlyRelease, ReleaseTable, YearlyRelease
from nile.rules.levels import FloodLevel, Floor, Ramp
from nile.rules.usual import MeetDemand, PassInflow, Power

FORMAT_VERSION = 2
MAX_CLAUSES = 200

AnyClause = Annotated[
    Power
    | PassInflow
    | MeetDemand
    | MonthlyRelease
    | YearlyRelease
    | ReleaseTable
    | DroughtDuty
    | Help
    | PassOn
    | Refill
    | FloodLevel
    | Floor
    | Ramp,
    Field(discriminator="kind"),
]
KINDS: dict[str, type[Clause]] = {kind.model_fields["kind"].default: kind for kind in get_args(get_args(AnyClause)[0])}


class Rule(Document):
    format_version: Literal[2] = 2
    description: str = Field(default="", max_length=2000)
    clauses: tuple[AnyClause, ...] = Field(default=(), max_length=MAX_CLAUSES)

    @model_validator(mode="before")
    @classmethod
    def upgraded(cls, content: Any) -> Any:
        is_old = isinstance(content, dict) and content.get("format_version") == 1
        return from_format_1(content) if is_old else content

    def changed(self, **fields: Any) -> Self:
        """A description speaks of the clauses that it was written for, so it goes when they change."""
        changed = super().changed(**fields)
        is_stale = changed.clauses != self.clauses and "description" not in fields
        return changed.model_copy(update={"description": ""}) if is_stale else changed

    @property
    def dams(self) -> list[str]:
        return dams_named(self.clauses)

    def sentences(self, basin: Basin) -> list[str]:
        """One for each clause."""
        return [clause.sentence(lambda name: basin.labels.get(name, name)) for clause in self.clauses]

    def combination(self, basin: Basin) -> list[str]:
        """How the clauses combine, which is part of the rule's text."""
        ruled = dict.fromkeys(clause.dam for clause in self.clauses)
        sentences = [sentence for dam in ruled for sentence in self._combination_at(dam, basin.labels.get(dam, dam))]
        serving = {clause.dam for clause in self.clauses if isinstance(clause, MeetDemand)}
        for dam in basin.dams:
            if dam.name in serving and (reserved_m3s := basin.network.reserved_m3s(dam)):
                sentences.append(
                    _(
                        "To the demand, {dam} adds the river's least flow of {flow} m³/s.",
                        dam=dam.label,
                        flow=f"{reserved_m3s:,g}",
                    )
                )
        if any(dam.name not in ruled for dam in basin.dams):
            sentences.append(
                _("A dam without a clause follows the basin's rule for it, or else keeps its first level.")
            )
        if any(clause.is_judged_by_the_year for clause in self.clauses):
            first, last = month_name(basin.water_year_starts), month_name(basin.water_year_starts - 1 or 12)
            sentences.append(_("A year runs from {first} to {last}.", first=first, last=last))
        if any(isinstance(clause, DroughtDuty) for clause in self.clauses):
            sentences.append(
                _(
                    "A drought duty is checked at the end of each year, on whole years only. "
                    "Triggered again, it starts afresh in place of what was left."
                )
            )
        if any(map(self._looks_back, self.clauses)):
            sentences.append(_("Inflows before the start are taken to be the natural means."))
        return [
            *sentences,
            _(
                "Each month's release is set at its start, from the levels then. "
                "A full reservoir spills, and the basin's operating limits come before every clause."
            ),
        ]

    def _looks_back(self, clause: Clause) -> bool:
        """Whether it needs an inflow from before the first month."""
        has_usual = any(other.dam == clause.dam and other.stage == Stage.USUAL for other in self.clauses)
        return isinstance(clause, PassInflow | Refill) or not has_usual

    def _combination_at(self, dam: str, label: str) -> list[str]:
        def numbers(*stages: Stage) -> list[str]:
            return [str(n) for n, clause in enumerate(self.clauses, 1) if clause.dam == dam and clause.stage in stages]

        sentences = []
        releases, extras = numbers(Stage.USUAL, Stage.LEAST), numbers(Stage.EXTRA)
        values = {"dam": label, "numbers": listed(releases, alternatives=True)}
        if not releases:
            sentences.append(_("{dam}'s usual release is what flowed in the month before, less evaporation.", **values))
        elif not numbers(Stage.USUAL):
            sentences.append(
                _(
                    "{dam}'s usual release is what flowed in the month before, less evaporation, "
                    "or more if clause {numbers} asks for more.",
                    **values,
                )
            )
        elif len(releases) > 1:
            sentences.append(_("{dam}'s usual release is the largest that clause {numbers} asks for.", **values))
        if len(extras) > 1:
            sentences.append(_("Of clauses {numbers}, only the one that adds most counts.", numbers=listed(extras)))
        limits = [*numbers(Stage.RAMP), *numbers(Stage.FLOOR)]
        if len(limits) == 1:
            sentences.append(
                _("Last of all, {dam}'s release is limited by clause {number}.", dam=label, number=limits[0])
            )
        elif limits:
            sentences.append(
                _(
                    "Last of all, {dam}'s release is limited by clauses {earlier} and then {last}.",
                    dam=label,
                    earlier=", ".join(limits[:-1]),
                    last=limits[-1],
                )
            )
        return sentences


def dams_named(clauses: Sequence[Clause]) -> list[str]:
    """Those that the clauses are about, then any others that they mention."""
    others = [clause.other_dam for clause in clauses if clause.other_dam]
    return list(dict.fromkeys([*(clause.dam for clause in clauses), *others]))
