"""The default basin against the figures that its engineers know. Run it to print the table in docs/model.md."""

from dataclasses import dataclass
from functools import cache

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
    """GERD at this power, and the other dams as with no agreement."""
    steps = [{"below_level_m": halved_below_m, "mw": power_mw / 2}] if halved_below_m else []
    others = [clause for clause in load_rule().clauses if clause.dam != "GERD"]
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


def shortage_from_gerd_bcm(years, halved_below_m=None):
    """In 1978 to 1987 again, from full reservoirs: Egypt's yearly shortage with GERD at 1,600 MW, less that without."""
    case = {"stress": "drought-1978", "power_mw": 1600, "gerd_start_level_m": 640, "had_start_level_m": 182}
    runs = run(halved_below_m=halved_below_m, **case), run(without=("GERD",), **case)
    with_gerd, without = (by_year_bcm(each.series["Egypt_deficit_m3s"])[:, years].mean() for each in runs)
    return with_gerd - without


@dataclass(frozen=True)
class Check:
    title: str
    lowest: float
    highest: float
    measure: object
    decimals: int = 1

    def row(self):
        return f"| {self.title} | {self.measure():z.{self.decimals}f} |"


NO_GERD = {"without": ("GERD",)}
CHECKS = [
    Check("Aswan's energy, TWh a year", 8, 10.5, lambda: energy_twh("HAD")),
    Check("Merowe's energy without GERD, TWh a year", 5, 6.8, lambda: energy_twh("Merowe", **NO_GERD)),
    Check(
        "Merowe's gain from GERD, %",
        10,
        40,
        lambda: 100 * energy_twh("Merowe") / energy_twh("Merowe", **NO_GERD) - 100,
        0,
    ),
    Check("Roseires' energy, TWh a year", 1.5, 2.5, lambda: energy_twh("Roseires")),
    Check("GERD's energy, TWh a year", 14, 16, lambda: energy_twh("GERD")),
    Check("Evaporation from Lake Nasser, BCM a year", 10, 14, lambda: mean_bcm("HAD_evaporation_m3s")),
    Check("Evaporation from Merowe, BCM a year", 1.3, 2, lambda: mean_bcm("Merowe_evaporation_m3s")),
    Check("Natural flow at Aswan: mean, BCM a year", 82, 87, lambda: natural_years_bcm().mean()),
    Check("Natural flow at Aswan: standard deviation", 11, 14, lambda: natural_years_bcm().std()),
    Check("Natural flow at Aswan: lag-1 correlation", 0.1, 0.35, natural_memory, 2),
    Check(
        "Inflow to Lake Nasser without GERD, at today's use, BCM a year",
        *(66, 74, lambda: mean_bcm("HAD_inflow_m3s", stress="no-growth", **NO_GERD)),
    ),
    Check("Flood futures in which Aswan passes 182.5 m or 300 MCM a day, %", 0, 9.99, overwhelmed_percent, 0),
    Check(
        "GERD's effect on Egypt's shortage in 1978 to 1987, BCM a year",
        -9,
        0,
        lambda: shortage_from_gerd_bcm(slice(10)),
        2,
    ),
    # At a flat 1,600 MW GERD never refills: it spends all that comes, and stays near 606 m.
    Check("The same in the ten years after", -9, 0, lambda: shortage_from_gerd_bcm(slice(10, 20)), 2),
    Check(
        "In 1978 to 1987, if GERD halves its target below 610 m",
        -9,
        0,
        lambda: shortage_from_gerd_bcm(slice(10), 610),
        2,
    ),
    Check(
        "The same in the ten years after, while GERD refills",
        0.02,
        9,
        lambda: shortage_from_gerd_bcm(slice(10, 20), 610),
        2,
    ),
]

if __name__ == "__main__":
    for check in CHECKS:
        print(check.row())
