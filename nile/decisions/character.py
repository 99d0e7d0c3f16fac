"""What kind of policy it is, in one line, from how the two largest lakes are run over all futures."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from nile.basin.parts import Dam
from nile.documents import Document
from nile.language import _, later
from nile.simulation.replay import Replay
from nile.units import MCM, MONTH_SECONDS, Booleans, Floats

Kind = Literal[
    "high",
    "part-full",
    "low",
    "higher",
    "lower",
    "alike",
    "helps",
    "helps-rarely",
    "sends-less",
    "draws-down",
    "rations",
    "rations-often",
    "even-release",
    "seasonal-release",
    "steady-power",
]
_SENTENCES: dict[Kind, str] = {
    "high": later("Holds {dam} high."),
    "part-full": later("Runs {dam} part full."),
    "low": later("Runs {dam} low."),
    "higher": later("Holds {dam} higher."),
    "lower": later("Runs {dam} lower."),
    "alike": later("Runs {dam} much as with no agreement."),
    "helps": later("Helps {dam} when it is low."),
    "helps-rarely": later("Helps {dam} when it is very low."),
    "sends-less": later("Sends less to {dam} when it is low."),
    "draws-down": later("Draws {dam} further down in droughts."),
    "rations": later("At times rations water below {dam}."),
    "rations-often": later("Often rations water below {dam}."),
    "even-release": later("Evens out {dam}'s release."),
    "seasonal-release": later("Varies {dam}'s release by season."),
    "steady-power": later("Keeps {dam}'s power mostly steady."),
}
_MOST_TRAITS, _MOST_LETTERS = 3, 95
# Shares of a lake's capacity.
_HIGH, _LOW, _NOTICEABLE_STORAGE = 0.75, 0.5, 0.02
# Shares of all months.
_LOW_MONTHS, _VERY_LOW_MONTHS, _AT_TIMES, _OFTEN, _MOSTLY = 0.15, 0.03, 0.01, 0.25, 0.75
_NOTICEABLE_FLOW = 0.03
"""Of the mean release, or of a month's demand."""
_EVEN, _SEASONAL = 0.1, 0.3
"""The coefficient of variation of the twelve months' mean releases."""
_STEADY = 0.1
"""How far from its median a month's power may lie."""


class Trait(Document):
    """One thing that can be said of how a policy runs a dam."""

    kind: Kind
    dam: str
    """The label of the dam that it concerns."""


def traits_of(replay: Replay, baseline: Replay | None) -> tuple[Trait, ...]:
    """The most telling first. Comparisons are with `baseline`, no agreement on the same scenario."""
    basin = replay.scenario.basin
    if not (dams := basin.largest_dams):
        return ()
    upper, lower = dams[0], dams[-1]
    is_above = any(part is lower for part in basin.network.below(upper))
    in_droughts = _in_droughts(replay, baseline, upper, lower) if baseline and is_above else None
    level = _change_of_level(replay, baseline, upper)
    if level == "lower" and in_droughts == "draws-down":
        in_droughts = None  # it would say the same again
    if baseline and not (level or in_droughts) and _is_alike(replay, baseline, upper):
        level = "alike"
    found = [(level or _level(replay, upper), upper), (in_droughts, upper if in_droughts == "draws-down" else lower)]
    found += [(_rationing(replay, dam), dam) for dam in reversed(dams)]
    if lower is not upper:
        found.append((_change_of_level(replay, baseline, lower), lower))
    found.append((_pattern(replay, upper), upper))
    return tuple(Trait(kind=kind, dam=dam.label) for kind, dam in found if kind)[:_MOST_TRAITS]


def character(traits: Sequence[Trait]) -> str:
    """A short sentence for each trait, as many as fit on a line."""
    sentences = [_(_SENTENCES[trait.kind], dam=trait.dam) for trait in traits] or [_("There is no dam to run.")]
    while len(sentences) > 1 and len(" ".join(sentences)) > _MOST_LETTERS:
        sentences.pop()
    return " ".join(sentences)


def _fullness(replay: Replay, dam: Dam) -> Floats:
    return replay.series[f"{dam.name}_storage_m3"] / (dam.capacity_mcm * MCM)


def _level(replay: Replay, dam: Dam) -> Kind:
    fullness = _fullness(replay, dam).mean()
    if fullness >= _HIGH:
        return "high"
    return "low" if fullness < _LOW else "part-full"


def _change_of_level(replay: Replay, baseline: Replay | None, dam: Dam) -> Kind | None:
    change = _fullness(replay, dam).mean() - _fullness(baseline, dam).mean() if baseline else 0
    if abs(change) < _NOTICEABLE_STORAGE:
        return None
    return "higher" if change > 0 else "lower"


def _is_alike(replay: Replay, baseline: Replay, dam: Dam) -> bool:
    """No agreement itself is not: it gets a line of its own."""
    return bool(0 < np.abs(_fullness(replay, dam) - _fullness(baseline, dam)).mean() < _NOTICEABLE_STORAGE / 2)


def _in_droughts(replay: Replay, baseline: Replay, upper: Dam, lower: Dam) -> Kind | None:
    """In the months in which the lower lake is lowest with no agreement. Help must also arrive there."""
    fullness = _fullness(baseline, lower)
    low = fullness <= min(np.quantile(fullness, _LOW_MONTHS), _LOW)
    very_low = fullness <= min(np.quantile(fullness, _VERY_LOW_MONTHS), _LOW)
    if not very_low.any():
        return None
    release, inflow = f"{upper.name}_release_m3s", f"{lower.name}_inflow_m3s"
    noticeable_m3s = _NOTICEABLE_FLOW * baseline.series[release].mean()

    def more_m3s(flow: str, months: Booleans) -> float:
        return float((replay.series[flow][months] - baseline.series[flow][months]).mean())

    if more_m3s(release, low) > noticeable_m3s and more_m3s(inflow, low) > 0:
        return "helps"
    if more_m3s(release, very_low) > noticeable_m3s and more_m3s(inflow, very_low) > 0:
        return "helps-rarely"
    if more_m3s(release, low) < -noticeable_m3s and more_m3s(inflow, low) < 0:
        return "sends-less"
    drawn = (_fullness(baseline, upper) - _fullness(replay, upper))[low].mean()
    return "draws-down" if drawn >= _NOTICEABLE_STORAGE else None


def _rationing(replay: Replay, dam: Dam) -> Kind | None:
    """Its own country's districts down to the next dam are short, although it could have released what they lack."""
    districts = replay.scenario.basin.network.down_to_next_dam(dam)
    if not (names := [district.name for district in districts if district.country == dam.country]):
        return None
    deficit_m3s = replay.total(names, "deficit_m3s")
    short = deficit_m3s > _NOTICEABLE_FLOW * replay.total(names, "demand_m3s")
    end_m3 = replay.series[f"{dam.name}_storage_m3"]
    start_m3 = np.insert(end_m3[:, :-1], 0, dam.initial_storage_mcm * MCM, axis=1)
    left_mcm = np.minimum(start_m3[short], end_m3[short] - deficit_m3s[short] * MONTH_SECONDS.max()) / MCM
    limits = dam.limits
    if limits.level_m:
        most_m3s = np.interp(np.interp(left_mcm, dam.storage_mcm, dam.level_m), limits.level_m, limits.max_m3s)
    else:
        most_m3s = np.interp(left_mcm, limits.storage_mcm or (), limits.max_m3s)
    needed_m3s = replay.series[f"{dam.name}_release_m3s"][short] + deficit_m3s[short]
    share = ((left_mcm > 0) & (needed_m3s <= most_m3s.clip(max=dam.safe_release_m3s))).sum() / short.size
    if share >= _OFTEN:
        return "rations-often"
    return "rations" if share >= _AT_TIMES else None


def _pattern(replay: Replay, dam: Dam) -> Kind | None:
    def seasonality(quantity: str) -> float:
        by_month_m3s = replay.series[f"{dam.name}_{quantity}"].mean(axis=0)
        means_m3s = by_month_m3s[: len(by_month_m3s) // 12 * 12].reshape(-1, 12).mean(axis=0)
        return float(means_m3s.std() / (means_m3s.mean() or 1))

    if seasonality("release_m3s") >= _SEASONAL:
        return "seasonal-release"
    if seasonality("release_m3s") < _EVEN <= seasonality("inflow_m3s"):
        return "even-release"
    power_mw = replay.series[f"{dam.name}_power_mw"]
    usual_mw = np.median(power_mw)
    return "steady-power" if (np.abs(power_mw - usual_mw) < _STEADY * usual_mw).mean() >= _MOSTLY else None
