"""Whether one policy is a deal, in words."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from nile.decisions.deals import Values, is_deal, steps_gained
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
        return "A deal." if self.is_deal else "Not a deal."

    @property
    def sentence(self) -> str:
        if self.losses:
            return f"Against no agreement, {_by_party('loses', self.losses)}."
        if self.gains:
            return f"No party is noticeably worse off than with no agreement, and {_by_party('gains', self.gains)}."
        return "No party would notice a difference from no agreement."


def _by_party(verb: str, amounts: dict[Objective, float]) -> str:
    parts: dict[str, list[str]] = {}
    for each, amount in amounts.items():
        parts.setdefault(each.country, []).append(f"{each.amount(amount)} in “{each.title}”")
    return "; ".join(f"{country} {verb} {' and '.join(changes)}" for country, changes in parts.items())


def verdict_on(values: pd.Series, baseline: Values, interests: Sequence[Objective]) -> Verdict:
    steps = steps_gained(values.to_frame().T, baseline, interests)
    # What would be a deal if it were the only interest is a noticeable gain. A loss is its mirror image.
    gained = [each for each in interests if is_deal(steps[[each.name]]).item()]
    lost = [each for each in interests if is_deal(-steps[[each.name]]).item()]
    amounts = {each: abs(steps[each.name].item()) * each.noticeable for each in interests}
    return Verdict({each: amounts[each] for each in gained}, {each: amounts[each] for each in lost})
