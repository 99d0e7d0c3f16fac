"""Named stresses: each is a change to a basin, on top of its assumptions."""

from collections.abc import Callable
from dataclasses import dataclass

from nile.basin.assumptions import assume
from nile.basin.schema import Basin, Spell
from nile.errors import InputError

NO_STRESS = "none"


@dataclass(frozen=True)
class Stress:
    title: str
    description: str
    apply: Callable[[Basin], Basin]
    spell: Spell | None = None
    fixes_growth: bool = False

    def described(self, horizon_months: int) -> str:
        """With how much of it fits into the horizon, if not all."""
        if self.spell is None or 12 * (self.spell.start_year + self.spell.years) <= horizon_months:
            return self.description
        years = max(0, horizon_months / 12 - self.spell.start_year)
        fitting = "1 year of it fits" if years == 1 else f"{years:.3g} years of it fit"
        return f"{self.description}; only {fitting} within the horizon"


def spell(start_year: int, years: int, flow_factor: float, title: str = "Own drought") -> Stress:
    checked = Spell.checked({"start_year": start_year, "years": years, "flow_factor": flow_factor}, title)
    when = f"after {start_year} years" if start_year else "from the start"
    description = (
        f"{years} years at {flow_factor:.0%} of the mean flow or {'more' if flow_factor > 1 else 'less'}, {when}"
    )
    return Stress(title, description, lambda basin: basin.changed(spells=(*basin.spells, checked)), checked)


def _growth(title: str, description: str, rate: float) -> Stress:
    return Stress(title, description, lambda basin: basin.changed(demand_growth=rate), fixes_growth=True)


def _sudan_at_its_share(basin: Basin) -> Basin:
    if any(district.country == "Sudan" for district in basin.districts):
        basin = assume(basin, {"sudan_demand_bcm": 18.5})
    for district in basin.districts:
        if district.country == "Sudan":
            basin = basin.with_node(district.name, grows=False)
    return basin


STRESSES = {
    NO_STRESS: Stress("No stress", "The assumptions as they are", lambda basin: basin),
    "drought-now": spell(0, 7, 0.75, "Drought now"),
    "drought-later": spell(10, 7, 0.75, "Drought in ten years"),
    "floods": spell(0, 5, 1.3, "Floods"),
    "drier-climate": Stress(
        "Drier climate", "All inflows 15% lower", lambda basin: basin.changed(flow_factor=0.85 * basin.flow_factor)
    ),
    "no-growth": _growth("No demand growth", "Demand does not grow", 0),
    "fast-growth": _growth("Fast demand growth", "Demand grows 3% a year", 0.03),
    "sudan-18.5": Stress("Sudan draws 18.5 BCM", "Sudan asks for 18.5 BCM every year", _sudan_at_its_share),
}


def stress_named(name: str) -> Stress:
    """One of STRESSES, or a spell written as START:YEARS:FACTOR, such as 3:5:0.6."""
    if name in STRESSES:
        return STRESSES[name]
    try:
        start_year, years, flow_factor = name.split(":")
        numbers = int(start_year), int(years), float(flow_factor)
    except ValueError as error:
        raise InputError(f"no stress {name}; choose from {', '.join(STRESSES)}, or write START:YEARS:FACTOR") from error
    return spell(*numbers)
