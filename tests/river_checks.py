"""The default basin against the figures that its engineers know. Run it to print the table in docs/model.md."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from nile.basin.assumptions import assume
from nile.basin.files import load_basin
from nile.basin.scenario import Scenario
from nile.decisions.stress import stressed
from nile.fronts.evaluation import replay_policy
from nile.fronts.rules import load_rule, rule_front
from nile.units import yearly_bcm

MCM_A_DAY_M3S = 1e6 / 86_400


def steady(power_mw, halved_below_m):
    """GERD at this power, and the other dams meeting their demand, with Egypt's usual cuts."""
    steps = [{"below_level_m": halved_below_m, "mw": power_mw / 2}] if halved_below_m else []
    others = [
        clause
        for clause in load_rule(Path(__file__).parent / "fixtures/no-agreement-0.2.0.toml").clauses
        if clause.dam != "GERD"
    ]
    return load_rule().changed(clauses=[{"kind": "power", "dam": "GERD", "mw": power_mw, "steps": steps}, *others])


@cache
def run(without=(), stress="none", power_mw=None, halved_below_m=None, **assumptions):
    scenario = stressed(Scenario.of(assume(load_basin(), assumptions).without(without)), stress)
    return replay_policy(rule_front("rule", steady(power_mw, halved_below_m) if power_mw else load_rule()), 0, scenario)


def by_year_bcm(flows_m3s):
    return yearly_bcm(flows_m3s.reshape(len(flows_m3s), -1, 12))


def energy_twh(dam, **case):
    return run(**case).series[f"{dam}_energy_mwh"].mean() * 12 / 1e6


def mean_bcm(name, **case):
    return by_year_bcm(run(**case).series[name]).mean()


def natural_years_bcm():
    """With no dam and no use. The first year is left out, since its January comes from the basin file."""
    parts = [part.name for part in load_basin().river if part.kind in ("dam", "district") and part.name != "HAD"]
    return by_year_bcm(run(without=tuple(parts)).series["HAD_inflow_m3s"])[:, 1:]


def natural_memory():
    years = natural_years_bcm()
    return np.corrcoef(years[:, 1:].ravel(), years[:, :-1].ravel())[0, 1]


def overwhelmed_percent():
    series = run(stress="floods").series
    beyond = (series["HAD_level_m"] > 182.5) | (series["HAD_release_m3s"] > 300 * MCM_A_DAY_M3S)
    return 100 * beyond.any(axis=1).mean()


def drought(**case):
    """1978 to 1987 again, from full reservoirs, with GERD at 1,600 MW."""
    return run(stress="drought-1978", power_mw=1600, gerd_start_level_m=640, had_start_level_m=182, **case)


def shortage_from_gerd_bcm(years, halved_below_m=None):
    """Egypt's yearly shortage with GERD, less that without."""
    runs = drought(halved_below_m=halved_below_m), drought(without=("GERD",))
    with_gerd, without = (by_year_bcm(each.series["Egypt_deficit_m3s"])[:, years].mean() for each in runs)
    return with_gerd - without


@dataclass(frozen=True)
class Check:
    title: str
    measure: object
    accepted: tuple[float, float] | None
    """None for one that the model fails."""
    published: str
    decimals: int = 1

    def row(self):
        value = f"{self.measure():z.{self.decimals}f}".replace("-", "−")
        match self.accepted:
            case None:
                accepted = "**fails**"
            case (lowest, highest) if lowest == -np.inf:
                accepted = f"at most {highest:g}"
            case (lowest, np.inf):
                accepted = f"at least {lowest:g}"
            case (lowest, highest):
                accepted = f"{lowest:g} to {highest:g}"
        return f"| {self.title} | {value} | {accepted} | {self.published} |"


NO_GERD = {"without": ("GERD",)}
DROUGHT, AFTER = slice(10), slice(10, 20)
CHECKS = [
    Check("Aswan's energy, TWh a year", lambda: energy_twh("HAD"), (8, 10.5), "9; sourced, NS Energy"),
    Check(
        "Merowe's energy without GERD, TWh a year",
        lambda: energy_twh("Merowe", **NO_GERD),
        (5, 6.8),
        "6; sourced, Lahmeyer",
    ),
    Check(
        "Merowe's gain from GERD, %",
        lambda: 100 * energy_twh("Merowe") / energy_twh("Merowe", **NO_GERD) - 100,
        (10, 40),
        "27; sourced, University of Khartoum",
        decimals=0,
    ),
    Check(
        "Roseires' energy, TWh a year",
        lambda: energy_twh("Roseires"),
        (1.5, 2.5),
        "1.8 before GERD; sourced, International Hydropower Association",
    ),
    Check("GERD's energy, TWh a year", lambda: energy_twh("GERD"), (14, 16), "15.7 by design; recalled"),
    Check(
        "Evaporation from Lake Nasser, BCM a year",
        lambda: mean_bcm("HAD_evaporation_m3s"),
        (10, 14),
        "10; sourced, FAO",
    ),
    Check(
        "Evaporation from Merowe, BCM a year",
        lambda: mean_bcm("Merowe_evaporation_m3s"),
        (1.3, 2),
        "1.5; recalled. The model's rates are assumed to fit it",
    ),
    Check(
        "Natural flow at Aswan: mean, BCM a year",
        lambda: natural_years_bcm().mean(),
        (82, 87),
        "85 in 1899 to 1970; recalled. The gauge gives 84.1. The model's loss is assumed to fit it",
    ),
    Check(
        "Its standard deviation", lambda: natural_years_bcm().std(), (11, 14), "12.5; recalled. The gauge gives 12.4"
    ),
    Check("Its lag-1 correlation", natural_memory, (0.1, 0.35), "0.18; recalled. The gauge gives 0.11", decimals=2),
    Check(
        "Inflow to Lake Nasser without GERD, at today's use, BCM a year",
        lambda: mean_bcm("HAD_inflow_m3s", stress="no-growth", **NO_GERD),
        (66, 74),
        "71.9; sourced, the gauge in 1965 to 1984",
    ),
    Check(
        "Futures under `floods` in which Aswan passes 182.5 m or 300 MCM a day, %",
        overwhelmed_percent,
        (0, 9),
        "It stood at 181.5 m in the flood of 1999; recalled",
        decimals=0,
    ),
    Check(
        "GERD's effect on Egypt's shortage in the drought, BCM a year",
        lambda: shortage_from_gerd_bcm(DROUGHT),
        (-np.inf, 0),
        "No larger; sourced, Wheeler et al. (2020)",
        decimals=2,
    ),
    Check(
        "Its effect in the ten years after",
        lambda: shortage_from_gerd_bcm(AFTER),
        None,
        "Larger while GERD refills; sourced, the same",
        decimals=2,
    ),
    Check(
        "Its effect in the drought, with the target halved below 610 m",
        lambda: shortage_from_gerd_bcm(DROUGHT, 610),
        (-np.inf, 0),
        "No larger; the halving is assumed",
        decimals=2,
    ),
    Check(
        "Its effect in the ten years after, with the target halved",
        lambda: shortage_from_gerd_bcm(AFTER, 610),
        (0.02, np.inf),
        "Larger; the halving is assumed",
        decimals=2,
    ),
]


def table():
    return "| Check | Model | Accepted | Published |\n|---|---|---|---|\n" + "\n".join(each.row() for each in CHECKS)


if __name__ == "__main__":
    print(table())
