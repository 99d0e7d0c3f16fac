"""The assumptions that people argue about, each as one number that reads from and writes to a basin."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from nile.basin import demands
from nile.basin.assumption_groups import GROUPS, MOST_GROWTH_PERCENT, Assumption
from nile.basin.fields import key_of
from nile.basin.futures import Futures
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.errors import InputError
from nile.language import _, plural

SHARED_GROWTH = "demand_growth_percent"
"""Sets one rate for every party, with no ceiling."""


def assumptions(basin: Basin) -> dict[str, Assumption]:
    """All that this basin has, by name."""
    return {each.name: each for group in GROUPS for each in group(basin)}


def assume(basin: Basin, values: Mapping[str, float]) -> Basin:
    """The basin with some assumptions changed."""
    for name in sorted(values, key=lambda name: key_of(name) != SHARED_GROWTH):  # a party's own rate goes on top
        known, value = assumptions(basin) | _shared_growth(basin), values[name]
        if key_of(name) not in known:
            raise InputError(f"{basin.name}: no assumption {name}; it has {', '.join(known)}")
        chosen = known[key_of(name)]
        if not chosen.lowest <= value <= chosen.highest:
            raise InputError(f"{name} must be from {chosen.lowest:g} to {chosen.highest:g}, not {value:g}")
        if value != chosen.value:
            basin = chosen.write(basin, float(value))
    return basin


def assume_under(record: Futures | None, basin: Basin, values: Mapping[str, float]) -> Basin:
    """As `assume`, but it refuses what the record overrules."""
    for name, each in assumptions(basin).items():
        if record is not None and name in map(key_of, values) and each.is_overruled_by(record):
            raise InputError(f"{name} would have no effect: {record.label} decides it")
    return assume(basin, values)


def assumption_table(scenario: Scenario) -> pd.DataFrame:
    """The assumptions for people to read, without those that a record overrules."""
    used = [each for each in assumptions(scenario.basin).values() if not each.is_overruled_by(scenario.record)]
    rows = {f"{each.group}: {each.label}": each.value for each in used}
    for spell in scenario.basin.spells:
        title = plural(
            "Flow for {count} year after the first {start}, times the mean",
            "Flow for {count} years after the first {start}, times the mean",
            spell.years,
            start=spell.start_year,
        )
        rows[title] = spell.mean_factor
    return pd.DataFrame({_("Value"): rows})


def _shared_growth(basin: Basin) -> dict[str, Assumption]:
    def write(basin: Basin, percent: float) -> Basin:
        return demands.with_shared_growth(basin, percent / 100)

    return {
        SHARED_GROWTH: Assumption(
            name=SHARED_GROWTH,
            group="",
            title="",
            unit="",
            value=np.nan,
            lowest=-MOST_GROWTH_PERCENT,
            highest=MOST_GROWTH_PERCENT,
            step=0.5,
            write=write,
        )
    }
