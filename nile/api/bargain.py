"""Bargaining over fronts."""

from collections.abc import Iterable
from itertools import chain

import pandas as pd

from nile.api.arguments import limits_of, log, numbers_of
from nile.api.river import BasinSource, Names, Numbers, load_distinct, report_run, scenario_of
from nile.basin.inflows import InflowFiles
from nile.basin.scenario import Scenario
from nile.decisions.bargaining import METHODS, propose, stakes_on
from nile.decisions.baseline import no_agreement
from nile.decisions.deals import power_prices, priced_indicators
from nile.decisions.limits import within
from nile.errors import InputError
from nile.fronts.evaluation import evaluate
from nile.fronts.files import FrontSource, load_front
from nile.fronts.rules import rule_front
from nile.parallel import ALL_CORES, worker_count
from nile.rules.rule import Rule

CHANGE = "_change"
"""After an indicator's name: its value less that of no agreement."""


def bargain(
    fronts: FrontSource | Iterable[FrontSource],
    scenario: Scenario | None = None,
    *,
    basin: BasinSource | None = None,
    inflows: InflowFiles | None = None,
    without: Names | None = None,
    assume: Numbers | None = None,
    stakes: Numbers | None = None,
    at_most: Numbers | None = None,
    at_least: Numbers | None = None,
    baseline: FrontSource | Rule | None = None,
    jobs: int = ALL_CORES,
) -> pd.DataFrame:
    """By bargaining method: the policy that it proposes, its values, and their `_change` against no agreement.

    If no policy is a deal, `policy` is missing, and the values are those of the `nearest`. `note`, `explanation` and
    `prices` are sentences for people. `stakes` weighs the indicators that a country bargains on in place of its
    interests, `at_most` and `at_least` rule policies out, and `baseline` is another written rule for no agreement.
    The river is given as for `evaluate`.

    >>> import nile
    >>> nile.bargain(["compass", "rules"]).index.tolist()
    ['nash', 'kalai-smorodinsky', 'fallback', 'least-misery']
    """
    loaded, limits = load_distinct(fronts), limits_of(at_least, at_most)
    worker_count(jobs)
    scenario = scenario_of(scenario, basin, inflows, without, assume)
    report_run(loaded, scenario)
    weights = stakes_on(scenario.basin, numbers_of("stakes", stakes))
    names = list(dict.fromkeys([*(objective.name for objective in weights), *limits]))
    measured = list(dict.fromkeys([*names, *chain(*priced_indicators(scenario.basin))]))
    values = pd.concat([evaluate(front, scenario, measured, jobs).table(measured) for front in loaded])
    rule = no_agreement(scenario) if baseline is None else written_rule(baseline)
    alone = evaluate(rule_front("baseline", rule), scenario, measured).table(measured).iloc[0]
    if (allowed := within(values, limits)).empty:
        log.warning("No policy is within the limits.")

    rows = []
    for proposal in propose(allowed, alone, weights):
        row = vars(proposal) | {"explanation": str(METHODS[proposal.method].explanation), "prices": []}
        if shown := proposal.policy or proposal.nearest:
            own = values.loc[[shown]].iloc[0]
            row["prices"] = [each.sentence for each in power_prices(own, alone, scenario.basin)]
            row |= own[names].to_dict() | (own - alone)[names].add_suffix(CHANGE).to_dict()
        rows.append(row)
    columns = ["method", "policy", "nearest", *names, *(name + CHANGE for name in names)]
    return pd.DataFrame(rows, columns=[*columns, "note", "explanation", "prices"]).set_index("method")


def written_rule(rule: FrontSource | Rule) -> Rule:
    if isinstance(rule, Rule):
        return rule
    front = load_front(rule)
    if len(front) > 1:
        source = front.name if rule is front else rule
        raise InputError(f"{source}: holds {len(front)} policies, but no agreement is one written rule")
    return front.rule()
