"""All that a search knows."""

from collections.abc import Callable
from dataclasses import dataclass

from nile.objective import Objective, signs
from nile.policies import families
from nile.policies.form import Form
from nile.units import Floats


@dataclass(frozen=True, eq=False)
class Problem:
    objectives: tuple[Objective, ...]
    form: Form
    score: Callable[[Floats], Floats]
    """From parameters by policy to values by policy and objective, in the objectives' own units."""
    best: Floats | None = None
    worst: Floats | None = None
    """The scale of the convergence curve. Without one, the range of the first batch is used."""

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        return families.bounds(self.form)

    def costs(self, parameters: Floats) -> Floats:
        """Scores with lower being better in every column."""
        return self.score(parameters) * signs(self.objectives)
