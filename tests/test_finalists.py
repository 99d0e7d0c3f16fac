"""Whose limits hold, for finalists under a stress."""

import pandas as pd

from nile.basin.scenario import load_scenario
from nile.decisions.finalists import losers, standings
from nile.fronts.collection import Collection
from nile.fronts.files import load_front
from nile.fronts.rules import NO_AGREEMENT, load_rule, rule_front


def test_a_country_is_judged_by_its_own_limits_or_else_against_no_agreement(basin):
    values = pd.DataFrame(1.0, [NO_AGREEMENT, "slight", "costly"], [*basin.interests, "egypt_deficit_bcm_tail"])
    values["sudan_deficit_bcm"] = [1, 1.019, 1.02]  # it would notice 0.02
    values["egypt_deficit_bcm_tail"] = [3, 2, 0]
    values["had_low_fraction"] = [0, 1, 1]
    found = standings(values, basin, {})
    assert [losers(found, policy) for policy in values.index] == [[], ["Egypt"], ["Sudan", "Egypt"]]

    # To beat a limit's better end breaks nothing.
    found = standings(values, basin, {"egypt_deficit_bcm_tail": (1, 2), "sudan_deficit_bcm": (5, None)})
    assert [each.has_own_limits for each in found] == [False, False, True]
    assert [losers(found, policy) for policy in values.index] == [["Egypt"], [], ["Sudan"]]


def test_a_rule_is_shown_by_its_name_unless_another_policy_has_it():
    rule = load_rule()
    fronts = [load_front("mones"), rule_front("mones-1", rule), rule_front("cairo-1", rule)]
    titles = map(Collection.of(fronts, load_scenario()).title_of, ["cairo-1-0", "mones-1-0", "mones-0"])
    assert list(titles) == ["cairo-1", "mones-1-0", "mones-0"]
