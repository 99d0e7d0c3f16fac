"""Whether one policy is a deal, in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from nile.decisions.deals import ROUNDING
from nile.decisions.limits import Values
from nile.language import _, listed
from nile.objective import Objective


@dataclass(frozen=True)
class Verdict:
    """What the parties would notice, against no agreement."""

    gains: dict[Objective, float]
    losses: dict[Objective, float]

    @property
    def is_deal(self) -> bool:
        return bool(self.gains) and not self.losses

    @property
    def heading(self) -> str:
        return _("A deal.") if self.is_deal else _("Not a deal.")

    @property
    def sentence(self) -> str:
        if self.losses:
            losers = dict.fromkeys(each.country for each in self.losses)
            return _("In some way it is worse than no agreement for {countries}.", countries=listed(losers))
        if self.gains:
            return _("No party is noticeably worse off than with no agreement.")
        return _("No party would notice a difference from no agreement.")

    def standing(self, country: str) -> str:
        """How one country fares, in a few words."""
        gains, loses = (any(each.country == country for each in side) for side in (self.gains, self.losses))
        if gains and loses:
            return _("gains and loses")
        if gains or loses:
            return _("gains") if gains else _("loses")
        return _("no noticeable change")


def verdict_on(values: Values, baseline: Values, interests: Sequence[Objective]) -> Verdict:
    gained = {each: float(each.gain(values[each.name], baseline[each.name])) for each in interests}
    noticed = {each: gain for each, gain in gained.items() if abs(gain) >= each.noticeable * (1 - ROUNDING)}
    return Verdict(
        gains={each: gain for each, gain in noticed.items() if gain > 0},
        losses={each: -gain for each, gain in noticed.items() if gain < 0},
    )


def change_in_words(objective: Objective, value: float, base: float) -> str:
    terms = {"title": objective.title, "value": objective.with_unit(value), "base": objective.written(base)}
    if value < base:
        return _("{title}: {value}, down from {base}", **terms)
    return _("{title}: {value}, up from {base}", **terms)
