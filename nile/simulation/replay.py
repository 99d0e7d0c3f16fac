"""One policy month by month."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nile.basin.scenario import Scenario
from nile.compiled import LANES
from nile.language import later
from nile.policies import families
from nile.policies.form import Form
from nile.policies.roles import dams_meant
from nile.rules.clause import ACTS, DUE, Conduct
from nile.rules.layout import first_columns, first_rows, rule_of
from nile.rules.outcome import clause_states
from nile.simulation.episodes import compile_program, forcing, new_workspace, run_episodes
from nile.simulation.state import REPORTED, first_memory_row, probes_of_rows, row_of
from nile.units import BCM, MCM, MONTH_SECONDS, Floats

SEA = "sea_outflow_m3s"


@dataclass(frozen=True, eq=False)
class Replay:
    scenario: Scenario
    series: dict[str, Floats]
    """By future and month, under names such as DAM_level_m. Levels and storages are those at the month's end."""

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
            **({"trace": np.repeat(np.array(futures.traces)[chosen], futures.months)} if futures.traces else {}),
            "year": futures.first_year + months // 12,
            "month": months % 12 + 1,
        }
        return pd.DataFrame(calendar | {name: values[chosen].ravel() for name, values in self.series.items()})

    def water_balance(self) -> pd.DataFrame:
        """BCM a year, one row per future. The inflow equals the sum of the other columns."""
        basin = self.scenario.basin
        dams, reaches = [dam.name for dam in basin.dams], [reach.name for reach in basin.reaches]
        inflows, seconds = [part.name for part in basin.parts if part.kind == "inflow"], self.seconds
        volumes_m3 = {later("Inflow"): self.total(inflows, "inflow_m3s") @ seconds}
        for country in dict.fromkeys(district.country for district in basin.districts):
            names = [district.name for district in basin.districts if district.country == country]
            volumes_m3[later("Used in {country}").format(country=country)] = self.total(names, "supply_m3s") @ seconds
        volumes_m3[later("Evaporated from reservoirs")] = self.total(dams, "evaporation_m3s") @ seconds
        if with_spillway := [dam.name for dam in basin.dams if dam.spillway]:
            volumes_m3[later("Left by side spillways")] = self.total(with_spillway, "spillway_m3s") @ seconds
        volumes_m3[later("Lost from the channel")] = self.total(reaches, "loss_m3s") @ seconds
        volumes_m3[later("Reaches the sea")] = self.series[SEA] @ seconds
        stored_m3 = sum(dam.initial_storage_mcm for dam in basin.dams) * MCM
        volumes_m3[later("Added to reservoirs")] = self.total(dams, "storage_m3")[:, -1] - stored_m3
        # A reach keeps the rate of flow, not the volume, from one month to a longer or shorter one.
        transit_m3s = self.total(reaches, "transit_m3s")
        first_m3 = sum(map(basin.first_arrival_m3s, basin.reaches)) * seconds[0]
        volumes_m3[later("In transit")] = transit_m3s @ seconds - transit_m3s[:, :-1] @ seconds[1:] - first_m3
        return pd.DataFrame(volumes_m3) / BCM / (len(seconds) / 12)


def replay(form: Form, parameters: Floats, scenario: Scenario) -> Replay:
    basin, parameters = scenario.basin, np.reshape(parameters, (1, -1))
    rows = {
        f"{part.name}_{quantity}": row_of(basin, part.name, quantity)
        for part in basin.parts
        for quantity in REPORTED[part.kind]
        if quantity != "spillway_m3s" or getattr(part, "spillway", None)
    }
    rows[SEA] = row_of(basin, None, "outflow_m3s")
    memories = [
        first_memory_row(len(basin.river)) + row
        for row, column in zip(first_rows(form.clauses), first_columns(form.clauses)[:-1], strict=False)
        if parameters[0, column]
    ]
    values = _recorded(
        form, parameters, scenario, [*rows.values(), *(row + at for at in (ACTS, DUE) for row in memories)]
    )
    result = Replay(scenario, dict(zip(rows, values, strict=False)))
    for dam in basin.dams:
        result.series[f"{dam.name}_energy_mwh"] = result.series[f"{dam.name}_power_mw"] * result.seconds / 3600
    if memories:
        acts, due = np.split(values[len(rows) :], 2)
        conduct = {name: _conduct(result, dam.name) for name, dam in dams_meant(form, basin).items()}
        states = clause_states(rule_of(parameters[0], form.clauses).clauses, list(acts > 0), list(due), conduct)
        result.series.update({f"clause_{number}_state": state for number, state in enumerate(states, 1)})
    for dam in basin.dams:
        if (result.series[f"{dam.name}_request_m3s"] < 0).any():
            del result.series[f"{dam.name}_request_m3s"]  # the policy does not operate this dam
    return result


def _recorded(form: Form, parameters: Floats, scenario: Scenario, rows: list[int]) -> Floats:
    """These rows of the state, by future and month."""
    futures, program = scenario.futures, compile_program(scenario.basin, form, probes_of_rows(rows))
    space, prepared = new_workspace(program, form, futures.months), families.prepare(form, parameters)
    flows_m3s, trends = forcing(scenario.basin, futures)
    values = np.empty((len(rows), len(futures), futures.months))
    for first in range(0, len(futures), LANES):
        block = slice(first, first + LANES)
        run_episodes(program, space, prepared, flows_m3s[block], trends[block], np.empty((0, 0)), np.empty((0, 0, 0)))
        values[:, block] = space.series[..., : len(trends[block])].transpose(0, 2, 1)
    return values


def _conduct(result: Replay, dam: str) -> Conduct:
    series = (result.series[f"{dam}_{quantity}"] for quantity in ("request_m3s", "release_m3s", "level_m", "power_mw"))
    request_m3s, release_m3s, level_m, power_mw = series
    first_season = result.scenario.basin.water_year_starts - 1
    return Conduct(request_m3s, release_m3s, level_m, power_mw, result.seconds, first_season)
