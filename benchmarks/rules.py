"""The shipped rules beside no agreement, and what written rules give up against learned policies."""

import pandas as pd

from nile.basin.scenario import load_scenario
from nile.decisions.bargaining import gains, propose, stakes_on
from nile.decisions.stress import stressed
from nile.fronts.collection import Collection
from nile.fronts.files import load_front
from nile.fronts.quality import Yardstick, coverage
from nile.fronts.rules import NO_AGREEMENT, preset_rules
from nile.simulation.indicators import OBJECTIVES

scenario, names = load_scenario(), list(OBJECTIVES)
fronts = [load_front(name) for name in (*preset_rules(), "rules", "compass")]
policies = Collection.of(fronts, scenario)
table, objectives = policies.table, fronts[-1].objectives
written, learned = (table.loc[table["front"] == name, names] for name in ("rules", "compass"))
without, stakes = table.loc[NO_AGREEMENT, names], stakes_on(scenario.basin, {})
gained = gains(table[names], without, stakes)
shown = [*preset_rules(), *(propose(gained, list(each.index))[0].policy for each in (written, learned))]
for stress in ("none", "drought-now"):
    values = Collection.of(fronts, stressed(scenario, stress)).table
    print(
        stress,
        values.loc[[name for name in shown if name], [*names, "ethiopia_firm_power_mw"]].round(3).to_csv(),
        sep="\n",
    )
costs = [front.costs(objectives) for front in fronts[-2:]]
yardstick = Yardstick(costs, objectives)
print("Hypervolume of rules and of compass:", [round(yardstick.measure(each).hypervolume, 3) for each in costs])
print("Compass covers", coverage(costs[1], costs[0]), "of the rules, and they", coverage(*costs), "of it")
print(
    pd.DataFrame({"rules": written.agg(["min", "max"]).stack(), "compass": learned.agg(["min", "max"]).stack()}).round(
        3
    )
)
