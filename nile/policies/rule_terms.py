"""A written rule: its terms, and the clauses that they read as."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from nile.documents import Document
from nile.units import Floats

CLAUSES = (
    "Power",
    "Minimum release",
    "Drought",
    "Prolonged drought",
    "Aswan safeguard",
    "Floor",
    "Egypt's cuts",
    "Sudan",
)
POWER, MINIMUM, DROUGHT, PROLONGED, SAFEGUARD, FLOOR, CUTS, SUDAN = range(len(CLAUSES))
PROLONGED_YEARS = 4


def _term(clause: int, title: str, default: float, lowest: float, highest: float, step: float) -> Any:
    return Field(
        default=default, title=title, ge=lowest, le=highest, json_schema_extra={"clause": clause, "step": step}
    )


class Rule(Document):
    """The defaults are the working assumption for no agreement. The order of the terms is that of the parameters."""

    format_version: Literal[1] = 1
    description: str = Field(default="", max_length=2000)
    power_target_mw: float = _term(POWER, "GERD's power target (MW)", 1600, 0, 3000, 25)
    minimum_release_bcm: float = _term(MINIMUM, "Least yearly release (BCM)", 0, 0, 60, 1)
    drought_inflow_bcm: float = _term(DROUGHT, "A year's inflow under (BCM)", 0, 0, 60, 1)
    drought_release_percent: float = _term(DROUGHT, "Share of storage released (%)", 0, 0, 100, 5)
    drought_release_years: int = _term(DROUGHT, "Over (years)", 1, 1, 8, 1)
    prolonged_inflow_bcm: float = _term(PROLONGED, "Four years' mean under (BCM)", 0, 0, 60, 1)
    prolonged_release_percent: float = _term(PROLONGED, "Share of storage released (%)", 0, 0, 100, 5)
    prolonged_release_years: int = _term(PROLONGED, "Over (years)", 4, 1, 8, 1)
    safeguard_level_m: float = _term(SAFEGUARD, "HAD under (m)", 165, 147, 180, 1)
    safeguard_release_bcm: float = _term(SAFEGUARD, "GERD adds (BCM a year)", 0, 0, 30, 1)
    floor_level_m: float = _term(FLOOR, "GERD's floor (m)", 590, 590, 635, 1)
    first_cut_storage_bcm: float = _term(CUTS, "First: HAD under (BCM)", 60, 30, 130, 1)
    first_cut_percent: float = _term(CUTS, "First cut (%)", 5, 0, 50, 1)
    second_cut_storage_bcm: float = _term(CUTS, "Second: HAD under (BCM)", 55, 30, 130, 1)
    second_cut_percent: float = _term(CUTS, "Second cut (%)", 10, 0, 50, 1)
    third_cut_storage_bcm: float = _term(CUTS, "Third: HAD under (BCM)", 50, 30, 130, 1)
    third_cut_percent: float = _term(CUTS, "Third cut (%)", 15, 0, 50, 1)
    sudan_release_percent: float = _term(SUDAN, "Release (% of Sudan's need)", 100, 50, 200, 5)

    @classmethod
    def from_parameters(cls, parameters: Floats, source: str = "rule") -> Self:
        return cls.checked(dict(zip(TERMS, parameters.tolist(), strict=True)), source)

    def changed(self, **fields: Any) -> Self:
        """A description speaks of the terms that it was written for, so it goes when they change."""
        has_new_terms = any(name in TERMS and value != getattr(self, name) for name, value in fields.items())
        return super().changed(**({"description": ""} if has_new_terms else {}) | fields)

    @property
    def parameters(self) -> Floats:
        return np.array([getattr(self, name) for name in TERMS], float)

    def clauses(self) -> list[str]:
        """One for each of CLAUSES. Years run from July to June."""
        power = f"GERD releases enough to yield {self.power_target_mw:,g} MW, even if no water flows in that month."
        minimum = (
            f"GERD releases at least {self.minimum_release_bcm:g} BCM in each year from July to June, "
            "spreading what is still owed evenly over the rest of that year."
        )
        safeguard = (
            f"In a month that begins with HAD below {self.safeguard_level_m:g} m, "
            f"GERD adds {self.safeguard_release_bcm:g} BCM a year to its release."
        )
        drought = self.drought_inflow_bcm, self.drought_release_percent, self.drought_release_years
        prolonged = self.prolonged_inflow_bcm, self.prolonged_release_percent, self.prolonged_release_years
        return [
            power if self.power_target_mw else "No power target applies.",
            minimum if self.minimum_release_bcm else "No minimum release applies.",
            _drought_clause("drought", "inflow in a July-to-June year", *drought),
            _drought_clause("prolonged drought", "mean inflow over four such years", *prolonged),
            safeguard if self.safeguard_release_bcm else "No safeguard applies.",
            f"Clauses 3 to 5 add to clauses 1 and 2, and where several apply only the largest counts. "
            f"No clause draws GERD below {self.floor_level_m:g} m.",
            f"HAD releases Egypt's demand{self._cuts()}.",
            f"Roseires and Sennar release {self.sudan_release_percent:g}% of what Sudan's districts below them need, "
            "and more only when they are full.",
        ]

    def _cuts(self) -> str:
        pairs = self.parameters[TERMS.index("first_cut_storage_bcm") :][:6].reshape(3, 2).tolist()
        steps, deepest = [], 0.0
        for storage_bcm, percent in sorted(pairs, reverse=True):
            if percent > deepest:  # a smaller cut at a lower storage never counts
                steps.append(f"{percent:g}% when it holds under {storage_bcm:g} BCM")
                deepest = percent
        return f", cut by {', or by '.join(steps)}" if steps else " in full"


def _drought_clause(kind: str, period: str, inflow_bcm: float, percent: float, years: int) -> str:
    if not inflow_bcm or not percent:
        return f"No {kind} clause applies."
    return (
        f"When GERD's {period} is under {inflow_bcm:g} BCM, it releases a further {percent:g}% of its "
        f"storage above the floor, evenly over the next {'year' if years == 1 else f'{years} years'}. "
        f"A new {kind} replaces what is left of the last."
    )


TERMS = [name for name, field in Rule.model_fields.items() if field.json_schema_extra]


def term_details() -> dict[str, dict[str, Any]]:
    """By term: its title, clause, minimum, maximum and step."""
    properties = Rule.model_json_schema()["properties"]
    return {name: properties[name] for name in TERMS}
