"""One policy month by month."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nile.basin.scenario import Scenario
from nile.compiled import LANES
from nile.policies import families
from nile.policies.form import Form, Signal
from nile.policies.rule_terms import Rule
from nile.simulation.clauses import clause_states
from nile.simulation.episodes import compile_program, forcing, new_workspace, run_episodes
from nile.simulation.state import CLAUSE_ROWS, quantities
from nile.units import BCM, MCM, MONTH_SECONDS, Floats

SEA = "sea_outflow_m3s"


@dataclass(frozen=True, eq=False)
class Replay:
    scenario: Scenario
    series: dict[str, Floats]
    """By future and month, under names such as GERD_level_m. Levels and storages are those at the month's end."""

    @property
    def seconds(self) -> Floats:
        return MONTH_SECONDS[np.arange(self.scenario.futures.months) % 12]

    def total(self, names: list[str], quantity: str) -> Floats:
        zero = np.zeros_like(self.series[SEA])
        return sum((self.series[f"{name}_{quantity}"] for name in names), zero)

    def table(self, future: int | None = None) -> pd.DataFrame:
        """One row per month of one future, or of all. The table counts futures from 1."""
        futures = self.scenario.futures
        chosen = np.arange(len(futures)) if future is None else np.array([future])
        months = np.tile(np.arange(futures.months), len(chosen))
        calendar = {
            "future": np.repeat(chosen + 1, futures.months),
            "year": futures.first_year + months // 12,
            "month": months % 12 + 1,
        }
        return pd.DataFrame(calendar | {name: values[chosen].ravel() for name, values in self.series.items()})

    def water_balance(self) -> pd.DataFrame:
        """BCM a year, one row per future. The inflow equals the sum of the other columns."""
        basin = self.scenario.basin
        dams, reaches = [dam.name for dam in basin.dams], [reach.name for reach in basin.reaches]
        seconds = self.seconds
        volumes_m3 = {"Inflow": self.total([inflow.name for inflow in basin.inflows], "inflow_m3s") @ seconds}
        for country in dict.fromkeys(district.country for district in basin.districts):
            names = [district.name for district in basin.districts if district.country == country]
            volumes_m3[f"Used in {country}"] = self.total(names, "supply_m3s") @ seconds
        volumes_m3["Evaporated from reservoirs"] = self.total(dams, "evaporation_m3s") @ seconds
        volumes_m3["Lost from the channel"] = self.total(reaches, "loss_m3s") @ seconds
        volumes_m3["Reaches the sea"] = self.series[SEA] @ seconds
        stored_m3 = sum(dam.initial_storage_mcm for dam in basin.dams) * MCM
        volumes_m3["Added to reservoirs"] = self.total(dams, "storage_m3")[:, -1] - stored_m3
        # A reach keeps the rate of flow, not the volume, from one month to a longer or shorter one.
        transit_m3s = self.total(reaches, "transit_m3s")
        first_m3 = sum(map(basin.first_arrival_m3s, basin.reaches)) * seconds[0]
        volumes_m3["In transit"] = transit_m3s @ seconds - transit_m3s[:, :-1] @ seconds[1:] - first_m3
        return pd.DataFrame(volumes_m3) / BCM / (len(seconds) / 12)


def replay(form: Form, parameters: Floats, scenario: Scenario) -> Replay:
    basin, futures = scenario.basin, scenario.futures
    signals = {
        f"{node.name}_{quantity}": Signal(quantity=quantity, of=(node.name,))
        for node in basin.river
        for quantity in quantities(node.kind)
    }
    signals[SEA] = Signal(quantity="outflow_m3s")
    if form.family == "rule":
        signals |= {name: Signal(quantity=name) for name in CLAUSE_ROWS}
    program = compile_program(basin, form, list(signals.values()), np.empty((0, 2)))
    space = new_workspace(program, form, futures.months)
    prepared = families.prepare(form, np.reshape(parameters, (1, -1)))
    flows_m3s, growth = forcing(basin, futures)
    values = np.empty((len(signals), len(futures), futures.months))
    for first in range(0, len(futures), LANES):
        block = slice(first, first + LANES)
        run_episodes(program, space, prepared, flows_m3s[block], growth[block], np.empty((0, 0)))
        values[:, block] = space.series[..., : len(growth[block])].transpose(0, 2, 1)
    series = dict(zip(signals, values, strict=True))
    for dam in basin.dams:
        series[f"{dam.name}_energy_mwh"] = (
            series[f"{dam.name}_power_mw"] * np.resize(MONTH_SECONDS, futures.months) / 3600
        )
        if (series[f"{dam.name}_request_m3s"] < 0).any():
            del series[f"{dam.name}_request_m3s"]  # the policy does not know this dam
    if form.family == "rule":
        asked_m3s = np.array([series.pop(name) for name in CLAUSE_ROWS])
        series |= clause_states(Rule.from_parameters(np.ravel(parameters)), asked_m3s, series)
    return Replay(scenario, series)
