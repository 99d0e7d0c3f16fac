"""Futures: the inflows that a policy is run through, recorded or generated."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import lru_cache
from typing import Self

import numpy as np

from nile.basin.parts import Inflow
from nile.basin.schema import Basin, Spell
from nile.documents import digest
from nile.errors import InputError
from nile.language import later
from nile.units import MONTH_SECONDS, Floats, Integers

EVALUATION_FUTURES = 100
MAX_FUTURE_MONTHS = 25_000_000

# Squashing a normal variable this much gives the light tails of the observed yearly volumes.
_TAIL = 3.5
_SQUASHED_SD = 0.9305
_LEAST_YEAR = 0.02


class Stream(IntEnum):
    """Futures of different streams never coincide, whatever their seeds."""

    EVALUATION = 0
    TRAINING = 1
    PRUNING = 2
    ENVIRONMENT = 3
    EXPLORATION = 4


@dataclass(frozen=True, eq=False)
class Futures:
    flows_m3s: Floats
    """By future, month (from a January) and the basin's inflows in their order."""
    first_year: int
    label: str
    """For people, such as "100 generated futures"."""
    fingerprint: str
    notes: tuple[str, ...] = ()
    given: tuple[str | None, ...] = ()
    """For a record: each column's inflow, or None where the file had none."""
    traces: tuple[str, ...] = ()
    """For a record: what its file calls each future, if anything."""
    demand_growth: Floats | None = None
    """One rate for each future, in place of all of the basin's."""
    extra_growth: Floats | None = None
    """One rate for each future, on top of the basin's."""
    loss_fractions: Mapping[str, Floats] = field(default_factory=dict)
    """By reach: one for each future, in place of the basin's."""

    @classmethod
    def recorded(
        cls,
        flows_m3s: Floats,
        first_year: int,
        label: str,
        notes: tuple[str, ...] = (),
        given: tuple[str | None, ...] = (),
        traces: tuple[str, ...] = (),
    ) -> Self:
        flows_m3s = np.ascontiguousarray(flows_m3s, dtype=float)
        fingerprint = digest(str(flows_m3s.shape), flows_m3s.tobytes())
        return cls(flows_m3s, first_year, label, fingerprint, notes=notes, given=given, traces=traces)

    def __len__(self) -> int:
        return len(self.flows_m3s)

    @property
    def months(self) -> int:
        return self.flows_m3s.shape[1]

    def subset(self, start: int, stop: int) -> Self:
        return self if start == 0 and stop >= len(self) else self.rows(np.arange(len(self))[start:stop])

    def rows(self, chosen: Integers) -> Self:
        return replace(
            self,
            flows_m3s=self.flows_m3s[chosen],
            label=later("{count} of {futures}").format(count=f"{len(chosen):,}", futures=self.label),
            fingerprint=digest(self.fingerprint, chosen.tobytes()),
            traces=tuple(self.traces[row] for row in chosen) if self.traces else (),
            demand_growth=None if self.demand_growth is None else self.demand_growth[chosen],
            extra_growth=None if self.extra_growth is None else self.extra_growth[chosen],
            loss_fractions={reach: losses[chosen] for reach, losses in self.loss_fractions.items()},
        )


def mean_flows(basin: Basin) -> Futures:
    """One future in which every year is the mean year."""
    flows_m3s = repeated_means_m3s(basin, basin.horizon_months)[None]
    return Futures.recorded(flows_m3s, basin.first_year, later("the monthly mean inflows"))


def repeated_means_m3s(basin: Basin, months: int) -> Floats:
    """By month and inflow."""
    return np.array([inflow.mean_m3s for inflow in basin.inflows], float).T[np.arange(months) % 12]


def monthly_means_m3s(flows_m3s: Floats) -> Floats:
    """By calendar month and inflow, so that a trailing part year does not tilt the yearly volume."""
    return np.array([flows_m3s[:, month::12].mean(axis=(0, 1)) for month in range(12)])


def on_basin(record: Futures, basin: Basin) -> Futures:
    """A record under a basin's assumptions: its means for the inflows that the record lacks, and its stresses."""
    flows_m3s = record.flows_m3s.copy()
    if record.given:
        flows_m3s = np.tile(repeated_means_m3s(basin, record.months), (len(record), 1, 1))
        columns = [inflow.name for inflow in basin.inflows]
        for column, name in enumerate(record.given):
            if name is not None and name not in columns:
                raise InputError(f"{record.label} has the inflow {name}, which {basin.name} has not")
            if name is not None:
                flows_m3s[..., columns.index(name)] = record.flows_m3s[..., column]
    _stress(flows_m3s, monthly_means_m3s(flows_m3s), basin)
    return Futures.recorded(flows_m3s, record.first_year, record.label, record.notes, traces=record.traces)


def _stress(flows_m3s: Floats, means_m3s: Floats, basin: Basin) -> None:
    """Apply the basin's spells and flow factor in place."""
    for spell in basin.spells:
        within = flows_m3s[:, 12 * spell.start_year : 12 * (spell.start_year + spell.years)]
        if not within.size:
            raise InputError(f"{basin.name}: a spell starts after {spell.start_year} years, beyond the horizon")
        _apply_spell(within, means_m3s, spell)
    if basin.flow_factor != 1:
        flows_m3s *= basin.flow_factor


def _apply_spell(flows_m3s: Floats, means_m3s: Floats, spell: Spell) -> None:
    """Unless the spell is exact, a drought makes no future wetter, and a flood none drier."""
    bounded = np.minimum if spell.mean_factor <= 1 else np.maximum

    def volumes_m3(flows_m3s: Floats) -> Floats:
        return np.einsum("...mi,m->...i", flows_m3s, np.resize(MONTH_SECONDS, flows_m3s.shape[-2]))

    def factors(flows_m3s: Floats, share: float) -> Floats:
        usual_m3 = volumes_m3(means_m3s[np.arange(flows_m3s.shape[1]) % 12])
        return (share * usual_m3 / np.maximum(volumes_m3(flows_m3s), 1))[:, None]

    if not isinstance(spell.flow_factor, tuple):  # the years still differ from each other
        wanted = factors(flows_m3s, spell.flow_factor)
        flows_m3s *= wanted if spell.exact else bounded(wanted, 1)
        return
    before_m3 = volumes_m3(flows_m3s).sum(axis=1)
    for first, share in zip(range(0, flows_m3s.shape[1], 12), spell.flow_factor, strict=False):
        flows_m3s[:, first : first + 12] *= factors(flows_m3s[:, first : first + 12], share)
    if not spell.exact:  # a given run of years keeps its shape, so only its total is bounded
        flows_m3s *= bounded(before_m3 / np.maximum(volumes_m3(flows_m3s).sum(axis=1), 1), 1)[:, None, None]


def check_future_count(count: int, months: int) -> None:
    if not 1 <= count * months <= MAX_FUTURE_MONTHS:
        raise InputError(
            f"futures times months must be at most {MAX_FUTURE_MONTHS:,}: "
            f"with {months:,} months, from 1 to {MAX_FUTURE_MONTHS // months:,} futures, not {count:,}"
        )


def generate(
    basin: Basin,
    count: int = EVALUATION_FUTURES,
    seed: int = 0,
    stream: Stream = Stream.EVALUATION,
    variability: Floats | float = 1.0,
) -> Futures:
    """Futures with correlated wet and dry years; the monthly means if nothing in the basin varies.

    `variability` multiplies every coefficient of variation, and may hold one value for each future and inflow.
    The first futures are the same whatever the count.
    """
    if not basin.varies:
        return on_basin(mean_flows(basin), basin)
    check_future_count(count, basin.horizon_months)
    years = math.ceil(basin.horizon_months / 12)
    random = np.random.default_rng([stream, seed])
    climate = random.standard_normal((count, years))
    persistence = basin.climate.persistence if basin.climate else 0.0
    spreads = np.broadcast_to(variability, (count, len(basin.inflows)))
    _persist(climate, persistence)
    flows_m3s = np.empty((count, years, 12, len(basin.inflows)))
    for index, (inflow, own_random) in enumerate(zip(basin.inflows, random.spawn(len(basin.inflows)), strict=True)):
        flows_m3s[..., index] = _catchment_m3s(inflow, climate, persistence, spreads[:, [index]], own_random)
    flows_m3s = np.ascontiguousarray(flows_m3s.reshape(count, years * 12, -1)[:, : basin.horizon_months])
    _stress(flows_m3s, repeated_means_m3s(basin, 12), basin)
    return Futures(
        flows_m3s,
        basin.first_year,
        f"{count:,} generated futures",
        # The sum changes if NumPy's random numbers ever do, but not with one processor's rounding.
        digest(
            basin.fingerprint, f"{count} {seed} {stream.name} {flows_m3s.sum():.7g}", spreads.astype(float).tobytes()
        ),
    )


def _persist(noise: Floats, persistence: float) -> None:
    """Turn white noise by future and year into a first-order autoregression of unit variance, in place."""
    for year in range(1, noise.shape[1]):
        noise[:, year] = persistence * noise[:, year - 1] + (1 - persistence**2) ** 0.5 * noise[:, year]


def _catchment_m3s(
    inflow: Inflow, climate: Floats, persistence: float, spread: Floats, random: np.random.Generator
) -> Floats:
    mean_m3s = np.array(inflow.mean_m3s)
    if not mean_m3s.any() or not inflow.varies:
        return mean_m3s
    noise = random.standard_normal((*climate.shape, 13))
    local = noise[..., 12]
    _persist(local, persistence if inflow.persistence is None else inflow.persistence)
    wetness = inflow.correlation * climate + (1 - inflow.correlation**2) ** 0.5 * local
    squashed = _TAIL * np.tanh(wetness / _TAIL) / _SQUASHED_SD
    year_factor = np.maximum(1 + inflow.annual_cv * spread * squashed, _LEAST_YEAR)

    # What is left of each month's variation moves water between the months of a year, and keeps its volume.
    log_sd = _seasonal_log_sd(inflow) * spread[..., None]
    season_m3s = log_sd * noise[..., :12]  # worked on in place, since new arrays take as long as the arithmetic
    season_m3s -= log_sd**2 / 2
    np.exp(season_m3s, out=season_m3s)
    season_m3s *= mean_m3s
    volume_factor = year_factor * (mean_m3s @ MONTH_SECONDS) / (season_m3s * MONTH_SECONDS).sum(axis=-1)
    season_m3s *= volume_factor[..., None]
    return season_m3s


@lru_cache(maxsize=256)
def _seasonal_log_sd(inflow: Inflow) -> Floats:
    """Keeping the year's volume damps a month's own noise and mixes in the others'; solve for that, to first order."""
    wanted = np.log1p(np.square(inflow.monthly_cv)) - np.log1p(inflow.annual_cv**2)
    volumes = inflow.mean_m3s * MONTH_SECONDS
    mixing = np.square(np.eye(12) - volumes / volumes.sum())
    return np.sqrt(np.clip(np.linalg.lstsq(mixing, wanted)[0], 0, 2 * np.maximum(wanted, 0)))
