"""The river map alone. The query sets `basin`, `rules`, `stress`, `months`, `without`, `title`, `places` (off)."""

import streamlit as st
from nile.app.views import river_map

from nile.basin.files import load_basin
from nile.basin.scenario import Scenario
from nile.basin.stresses import stress_named, under_stress
from nile.fronts.evaluation import replay_policy
from nile.fronts.rule_space import plain_rule
from nile.fronts.rules import load_rule, rule_front

query = st.query_params
basin = load_basin(query.get("basin", "eastern-nile")).without(query.get_all("without"))
basin = under_stress(basin, stress_named(basin, query.get("stress", "none")))
basin = basin.changed(horizon_months=int(query.get("months", 240)))
if "places" in query:
    basin = basin.changed(river=[part.changed(place=None) for part in basin.river])
if "title" in query:
    basin = basin.with_part(basin.largest_dams[-1].name, title=query["title"])
rules = {name: load_rule(name) for name in query.get_all("rules")} or {"plain": plain_rule(basin)}
scenario = Scenario.of(basin, count=1)

st.set_page_config(layout="wide")
river_map.panel({name: replay_policy(rule_front("rule", rule), 0, scenario) for name, rule in rules.items()}, 0)
