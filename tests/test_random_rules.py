"""Random rules, against a plain reading of their sentences."""

from functools import cache
from typing import get_args

import numpy as np
import pytest
from rule_reading import Past, least_for_power, power, read_month, shortfall

from nile.basin.files import load_basin
from nile.basin.scenario import Scenario
from nile.fronts.evaluation import evaluate, replay_policy
from nile.fronts.files import front_bytes, parse_front
from nile.fronts.front import Front
from nile.rules.outcome import APPLIED, MET, UNMET
from nile.rules.rule import KINDS, Rule
from nile.rules.text import rule_text
from nile.units import YEAR_SECONDS, yearly_bcm

BASINS = ("eastern-nile", "practice-river")
CASES = [(name, seed) for name in BASINS for seed in range(24)]
MONTHS = 100
DEEP_LAKES = ("GERD", "HAD", "Crown")


def random_clause(kind, dam, basin, random):
    """None if the kind does not suit the dam."""
    mean_bcm = float(yearly_bcm(basin.network.natural_m3s(dam)))
    mean_m3s = mean_bcm * 1e9 / YEAR_SECONDS

    def some(size, low, high):
        return float(f"{size * random.uniform(low, high):.4g}")

    def whole(low, high):
        return int(random.integers(low, high + 1))

    def one_of(choices):
        return choices[random.integers(len(choices))]

    def levels(count, of=dam):
        storages_mcm = (np.sort(random.choice(70, count, replace=False)) + 30.37) / 100 * of.capacity_mcm
        return np.interp(storages_mcm, of.storage_mcm, of.level_m).round(2).tolist()

    def by_season(size):
        return some(size, 0.1, 1.2) if whole(0, 1) else [some(size, 0.1, 1.6) for _ in range(12)]

    below = [part for part in basin.network.below(dam) if part.kind == "dam"]
    above = [other for other in basin.dams if dam in basin.network.below(other)]
    match kind:
        case "power" if dam.name in DEEP_LAKES:
            mw = dam.plant.capacity_mw / 3
            steps = [{"below_level_m": level, "mw": some(mw, 0.1, 1)} for level in levels(whole(0, 3))]
            terms = {"mw": by_season(mw), "steps": random.permutation(steps).tolist()}
        case "inflow":
            terms = {"percent": some(100, 0.3, 1.2), "period": one_of(["month", "year"])}
        case "demand":
            size_bcm = dam.capacity_mcm / 1000
            cuts = [
                {"below_storage_bcm": some(size_bcm, 0.2, 0.99), "percent": whole(0, 40)} for _ in range(whole(0, 3))
            ]
            terms = {"percent": some(100, 0.7, 1.5), "cuts": cuts}
        case "monthly-release":
            terms = {"m3s": by_season(0.7 * mean_m3s)}
        case "yearly-release":
            terms = {"bcm": some(mean_bcm, 0.5, 1.1)}
        case "release-table":
            inflows_bcm = [some(mean_bcm, low, low + 0.15) for low in (0.5, 0.7, 0.9)][whole(0, 1) :]
            levels_m = levels(whole(2, 4))
            table = [[some(mean_bcm, 0.5, 1.3) for _ in levels_m] for _ in inflows_bcm]
            terms = {"check_month": whole(1, 12), "inflow_bcm": inflows_bcm, "level_m": levels_m, "release_bcm": table}
        case "drought-duty":
            terms = {
                "trigger": one_of(["inflow", "release"]),
                "mean_of_years": whole(1, 4),
                "below_bcm": some(mean_bcm, 0.7, 1.1),
                "percent": whole(5, 100),
                "above_level_m": levels(3)[0],
                "over_years": whole(1, 4),
                "on_top_of": one_of(["inflow", "release"]),
            }
        case "help" if below:
            helped = one_of(below)
            terms = {"to_dam": helped.name, "below_level_m": levels(2, helped)[1], "bcm_a_year": some(mean_bcm, 0, 0.4)}
        case "pass-on" if above:
            terms = {"from_dam": one_of(above[:2]).name}
        case "refill":
            fallen_m, restored_m = levels(2)
            terms = {"fallen_level_m": fallen_m, "restored_level_m": restored_m, "keep_percent": whole(0, 60)}
        case "flood-level":
            terms = {"level_m": levels(2)[1], "from_month": whole(1, 12), "by_month": whole(1, 12)}
        case "floor":
            terms = {"level_m": levels(3)[0]}
        case "ramp":
            terms = {"m3s": some(mean_m3s, 0.1, 1.5)}
        case "power" | "help" | "pass-on":
            return None
    return {"kind": kind, "dam": dam.name, **terms}


def random_rule(basin, random):
    drawn = [
        random_clause(str(kind), dam, basin, random)
        for dam in basin.dams
        for kind in random.choice([*KINDS, "power", "help", "pass-on", "drought-duty"], random.integers(7))
    ]
    return Rule.checked({"clauses": random.permutation([each for each in drawn if each]).tolist()}, "random")


def scenario_of(name, first_month, count=1):
    return Scenario.of(load_basin(name).changed(water_year_starts=first_month, horizon_months=MONTHS), count=count)


def series_of(rule, scenario):
    return replay_policy(Front.of_rules("random", [rule]), 0, scenario).series


@cache
def case(name, seed):
    scenario = scenario_of(name, seed % 12 + 1, count=seed + 1)
    scenario = Scenario(scenario.basin, scenario.futures.subset(seed, seed + 1))
    rule = random_rule(scenario.basin, np.random.default_rng([seed, len(name)]))
    return scenario, rule, {name: values[0] for name, values in series_of(rule, scenario).items()}


@cache
def reading(name, seed):
    """Twice, with the least and the most that a power target may ask for. All else is exact."""
    scenario, rule, series = case(name, seed)
    pasts = {dam.name: Past(scenario.basin, dam, series) for dam in scenario.basin.dams}
    return pasts, [
        [read_month(rule, pasts, month, each) for month in range(MONTHS)] for each in (least_for_power, power)
    ]


@pytest.mark.parametrize(("name", "seed"), CASES)
def test_a_plain_reading_gives_the_kernels_releases(name, seed):
    (scenario, rule, series), (pasts, readings) = case(name, seed), reading(name, seed)
    for dam in scenario.basin.dams:
        if dam.name not in {clause.dam for clause in rule.clauses}:
            assert f"{dam.name}_request_m3s" not in series
            continue
        read_m3s = np.array([[requests[dam.name] for requests, _ in months] for months in readings])
        request_m3s, past = series[f"{dam.name}_request_m3s"], pasts[dam.name]
        np.testing.assert_allclose(request_m3s, np.clip(request_m3s, read_m3s.min(0), read_m3s.max(0)), 1e-7, 1e-5)

        needed_m3s = past.least_flow + (1 - scenario.basin.deepest_cut) * np.array(past.demand)
        allowed_m3s = np.maximum(request_m3s, np.maximum(needed_m3s, dam.least_release_m3s))
        allowed_m3s = np.minimum(allowed_m3s, dam.safe_release_m3s or np.inf)
        is_free = np.array(past.level) < dam.level_m[-1] - 1e-6
        is_free &= np.interp(past.level, dam.limits.level_m, dam.limits.min_m3s) == 0
        largest_m3s = np.interp(past.level, dam.limits.level_m, dam.limits.max_m3s)
        is_free = is_free[1:] & is_free[:-1] & (np.minimum(largest_m3s[1:], largest_m3s[:-1]) > allowed_m3s)
        np.testing.assert_allclose(np.array(past.release)[is_free], allowed_m3s[is_free], 1e-7, 1e-5)


@pytest.mark.parametrize(("name", "seed"), CASES)
def test_a_clause_is_shown_as_unmet_exactly_where_it_was_missed_over_its_own_period(name, seed):
    (_, rule, series), (pasts, readings) = case(name, seed), reading(name, seed)
    for place, clause in enumerate(rule.clauses):
        asked = [[asked.get(place, 0) for _, asked in months] for months in readings]
        for month, state in enumerate(series[f"clause_{place + 1}_state"]):
            missed = [shortfall(clause, pasts[clause.dam], month, each) for each in asked]
            assert max(missed) > 0.999 if state == UNMET else min(missed) < 1.001, (clause, month)


def test_the_random_rules_reach_every_state_of_every_kind():
    seen = {kind: set() for kind in KINDS}
    for _, rule, series in (case(*each) for each in CASES):
        for number, clause in enumerate(rule.clauses, 1):
            seen[clause.kind] |= set(series[f"clause_{number}_state"])
    assert APPLIED in seen.pop("floor")
    assert {APPLIED, UNMET} <= seen.pop("ramp")
    assert [kind for kind, states in seen.items() if not {APPLIED, MET, UNMET} <= states] == []


def with_one_term_changed(clause):
    for place, number in enumerate(numbers := clause.numbers):
        for changed in (number + 0.01, number + 1, number - 1):
            try:
                yield clause.with_numbers([*numbers[:place], changed, *numbers[place + 1 :]])
                break
            except ValueError:
                continue
    for field, details in type(clause).model_fields.items():
        if isinstance(value := getattr(clause, field), str):
            yield from (clause.changed(**{field: each}) for each in get_args(details.annotation) if each != value)


@pytest.mark.parametrize(("name", "seed"), CASES[::4])
def test_whatever_changes_a_release_changes_the_text(name, seed):
    scenario, rule, series = case(name, seed)
    text, basin = rule_text(rule, scenario.basin), scenario.basin
    rivals = [(rule, Scenario(basin.changed(water_year_starts=basin.water_year_starts % 12 + 1), scenario.futures))]
    for place, clause in enumerate(rule.clauses):
        for changed in with_one_term_changed(clause):
            rivals.append((Rule(clauses=(*rule.clauses[:place], changed, *rule.clauses[place + 1 :])), scenario))
    assert len(rivals) > len(rule.clauses)
    for rival, setting in rivals:
        if rule_text(rival, setting.basin) == text:
            np.testing.assert_array_equal(series_of(rival, setting)["sea_outflow_m3s"][0], series["sea_outflow_m3s"])


@pytest.mark.parametrize("name", BASINS)
def test_rules_of_different_shapes_give_together_what_each_gives_alone(name):
    scenario, random = scenario_of(name, 7, count=3), np.random.default_rng(0)
    rules = [Rule(), *(random_rule(scenario.basin, random) for _ in range(14))]
    front = parse_front(front_bytes(Front.of_rules("all", rules, ())), "all.json")
    together = evaluate(front, scenario).table().to_numpy()
    for row, rule in enumerate(rules):
        alone = evaluate(Front.of_rules("one", [rule]), scenario).table().to_numpy()
        np.testing.assert_allclose(together[row], alone[0], 1e-9, 1e-9)
        assert sorted(map(repr, front.rule(row).clauses)) == sorted(map(repr, rule.clauses))


def test_a_front_keeps_the_order_of_clauses_that_its_rules_agree_on():
    random = np.random.default_rng(0)
    basin = load_basin()
    whole = Rule.checked(
        {"clauses": list(filter(None, (random_clause(k, basin.dams[0], basin, random) for k in KINDS)))}, ""
    )
    rules = [Rule(clauses=tuple(each for each in whole.clauses if random.random() < 0.3)) for _ in range(30)]
    front = Front.of_rules("parts", rules)
    assert [front.rule(row) for row in range(len(rules))] == rules
