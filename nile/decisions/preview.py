"""What is shown of a policy at a glance: its kind, and the great lakes' levels.

Those that the dashboard opens on are shipped, so that it waits for no compiler after an install.
`python -m nile.decisions.preview` makes them again.
"""

from functools import cache
from pathlib import Path

import numpy as np

from nile.basin.scenario import Scenario, load_scenario
from nile.decisions.bargaining import fairest
from nile.decisions.character import Trait, traits_of
from nile.documents import Document, digest
from nile.files import shipped, write_atomically
from nile.fronts.collection import Collection
from nile.fronts.evaluation import is_current
from nile.fronts.files import load_front, shipped_fronts
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT
from nile.fronts.schema import FrontFile
from nile.simulation.month import MODEL_VERSION
from nile.simulation.replay import Replay


class LakeLevels(Document):
    """By month, to the centimetre."""

    dry_future_m: list[float]
    lowest_m: list[float]
    highest_m: list[float]


class Preview(Document):
    traits: tuple[Trait, ...]
    levels: dict[str, LakeLevels]
    """By dam."""


class Opening(Document):
    """What the dashboard's first screen needs, worked out beforehand."""

    no_agreement: FrontFile
    previews: dict[str, Preview]
    """By `preview_key`."""


def lake_levels(replay: Replay) -> dict[str, LakeLevels]:
    """By the names of the largest dams."""
    scenario, levels = replay.scenario, {}
    for dam in scenario.basin.largest_dams:
        levels_m = np.round(replay.series[f"{dam.name}_level_m"], 2)
        levels[dam.name] = LakeLevels(
            dry_future_m=levels_m[scenario.dry_future].tolist(),
            lowest_m=levels_m.min(axis=0).tolist(),
            highest_m=levels_m.max(axis=0).tolist(),
        )
    return levels


def preview_of(replay: Replay, baseline: Replay | None) -> Preview:
    """`baseline` is no agreement on the same scenario."""
    return Preview(traits=traits_of(replay, baseline), levels=lake_levels(replay))


def preview_key(policies: Collection, policy: str) -> str:
    """A digest of all that a preview depends on."""
    front, baseline = policies.front_of(policy), policies.fronts.get(NO_AGREEMENT)
    about = policies.scenario.fingerprint, repr(policies.scenario.basin.labels), str(MODEL_VERSION)
    return digest(*about, front.identity, str(front.row(policy)), baseline.identity if baseline else "")


def _path() -> Path:
    return shipped("data") / "opening.json"


@cache
def shipped_opening() -> Opening:
    return Opening.model_validate_json(_path().read_bytes())


def with_shipped_values(front: Front, scenario: Scenario) -> Front:
    """No agreement with its values, if they are shipped for this scenario. Any other front as it is."""
    if front.name != NO_AGREEMENT:
        return front
    known = shipped_opening().no_agreement.front(NO_AGREEMENT)
    return known if known.identity == front.identity and is_current(known, scenario) else front


def make_opening() -> Opening:
    policies = Collection.of([load_front(name) for name in (*shipped_fronts(), NO_AGREEMENT)], load_scenario())
    first = fairest(policies.table, policies.table.loc[NO_AGREEMENT], policies.scenario.basin)
    baseline = policies.replay(NO_AGREEMENT)
    previews = {
        preview_key(policies, policy): preview_of(policies.replay(policy), baseline)
        for policy in (first or NO_AGREEMENT, NO_AGREEMENT)
    }
    return Opening(no_agreement=FrontFile.of(policies.fronts[NO_AGREEMENT]), previews=previews)


if __name__ == "__main__":
    write_atomically(_path(), make_opening().model_dump_json(exclude_none=True).encode() + b"\n")
