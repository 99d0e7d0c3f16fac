"""No agreement, and the shipped fronts against it.

python benchmarks/deals.py [fronts] [alone] [time]
"""

import sys
import time

import pandas as pd

from nile.basin.futures import Stream, generate
from nile.basin.scenario import Scenario, load_scenario
from nile.decisions.baseline import deviations, no_agreement, work_out
from nile.decisions.deals import distinct, is_deal, steps_gained
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front, shipped_fronts
from nile.fronts.rules import rule_front
from nile.objective import signs
from nile.simulation.summary import describe

SHOWN = load_scenario()
BASIN = SHOWN.basin
NAMES = list(dict.fromkeys([*BASIN.objective_names, *BASIN.interests]))


def judged(name: str, scenario: Scenario) -> tuple[dict[str, float], pd.DataFrame]:
    """Shares and counts for one front, and its deals' gains in the interests' own units."""
    table = evaluate(load_front(name), scenario, NAMES).table(NAMES)
    alone = evaluate(rule_front("alone", no_agreement(SHOWN)), scenario, NAMES).table(NAMES).iloc[0]
    objectives, interests = describe(BASIN, BASIN.objective_names), describe(BASIN, BASIN.interests)
    keeps = pd.Series(True, table.index)
    for limit in BASIN.search_limits:
        keeps &= table[limit.indicator] >= (limit.value or limit.share_of_no_agreement * alone[limit.indicator])
    behind = ((table - alone)[list(BASIN.objective_names)] * signs(objectives) >= 0).all(axis=1)
    steps = steps_gained(table, alone, interests)
    deals = steps[is_deal(steps)]
    counts = {"policies": len(table), "keep the limits": keeps.mean(), "beaten": behind.mean(), "deals": len(deals)}
    return counts | {"noticeably apart": len(distinct(deals.to_numpy()))}, deals * [
        each.noticeable for each in interests
    ]


def fronts() -> None:
    unseen = Scenario(BASIN, generate(BASIN, 1000, 2027, Stream.EXPLORATION))
    for scenario in (SHOWN, unseen):
        results = {name: judged(name, scenario) for name in shipped_fronts()}
        print(f"\nOn {scenario.futures.label}. No agreement:")
        print(evaluate(load_front("no-agreement"), scenario, NAMES).table(NAMES).round(3).T.to_string())
        print(pd.DataFrame({name: counts for name, (counts, _) in results.items()}).T.round(3).to_string())
        print("The best deal's gain:")
        print(pd.DataFrame({name: results[name][1].max() for name in ("compass", "rules")}).round(3).to_string())


def alone() -> None:
    for seed in range(1, 6):
        found = deviations(SHOWN, no_agreement(SHOWN), seed)
        print(
            f"Seed {seed}, gain in noticeable differences:",
            {each.country: round(each.gain, 2) for each in found},
            flush=True,
        )


def wall_time() -> None:
    for basin in ("eastern-nile", "practice-river"):
        scenario, began = load_scenario(basin), time.perf_counter()
        work_out(scenario)
        print(f"{basin}: {time.perf_counter() - began:.1f} s")


PARTS = {"fronts": fronts, "alone": alone, "time": wall_time}
if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
