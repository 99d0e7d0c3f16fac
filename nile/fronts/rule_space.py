"""The written rules that a search may propose: only what people could sign."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nile.basin.parts import Dam
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.fronts.front import Front
from nile.policies.form import Form
from nile.policies.wirings import OVER_YEAR_STORAGE, is_last, serves_demand
from nile.rules.clause import Clause, Stage
from nile.rules.droughts import DroughtDuty, Help, PassOn, Refill
from nile.rules.layout import first_columns, layout_of, parameters_of, rule_of
from nile.rules.least import YearlyRelease
from nile.rules.levels import FloodLevel, Floor, Ramp
from nile.rules.rule import Rule
from nile.rules.usual import Cut, MeetDemand, PassInflow, Power, PowerStep
from nile.search.problem import SearchSpace
from nile.simulation.replay import replay
from nile.units import BCM, MCM, MW_PER_M3S_M, YEAR_SECONDS, Booleans, Floats, Integers, yearly_bcm

_CUTS = 3
_DEEPEST_CUT = 0.5
_DRY_YEAR_QUANTILE = 0.25
_FIRST_SHARE_OF_CLAUSES = 0.3
_MOVE, _GAIN, _LOSE, _BORROW = range(4)
_MOVE_SHARES = (0.55, 0.25, 0.05, 0.15)
_NEGLIGIBLE = 0.1
"""Of the least noticeable difference."""

Range = tuple[float, float, float]
"""The lowest value, the highest, and the step."""


def round_step(size: float) -> float:
    """The nearest of 1, 2, 5, 10, 20 and so on.

    >>> round_step(41), round_step(0.8)
    (50.0, 1.0)
    """
    steps = np.array([1, 2, 5, 10]) * 10.0 ** np.floor(np.log10(max(size, 1e-9)))
    return float(steps[np.abs(np.log(steps / max(size, 1e-9))).argmin()])


def _range(lowest: float, highest: float, step: float) -> Range:
    """Narrowed to whole steps."""
    highest = np.floor(highest / step + 1e-9) * step
    return min(np.ceil(lowest / step - 1e-9) * step, highest), highest, step


@dataclass(frozen=True)
class Hydrology:
    """What the river brings to one dam."""

    dam: Dam
    mean_bcm: float
    dry_year_bcm: float
    """Three years in four are wetter."""
    evaporation_bcm: float

    @property
    def mean_m3s(self) -> float:
        return self.mean_bcm * BCM / YEAR_SECONDS

    @property
    def carries_over(self) -> bool:
        return self.dam.capacity_mcm * MCM >= OVER_YEAR_STORAGE * self.mean_bcm * BCM

    @property
    def lowest_level_m(self) -> float:
        """Below it, the dam can release nothing."""
        dam, limits = self.dam, self.dam.limits
        levels_m = limits.level_m or np.interp(limits.storage_mcm or (), dam.storage_mcm, dam.level_m)
        closed = max(0, next((index for index, flow in enumerate(limits.max_m3s) if flow > 0), 0) - 1)
        return float(np.clip(levels_m[closed], dam.level_m[0], dam.level_m[-1]))

    @property
    def sustainable_mw(self) -> float:
        """From the mean inflow less evaporation, with the reservoir three quarters full."""
        dam, plant = self.dam, self.dam.plant
        if plant is None:
            return 0.0
        head_m = max(0.0, float(np.interp(0.75 * dam.capacity_mcm, dam.storage_mcm, dam.level_m)) - plant.tailwater_m)
        flow_m3s = min(max(0.0, self.mean_bcm - self.evaporation_bcm) * BCM / YEAR_SECONDS, plant.turbine_flow_m3s)
        return min(plant.capacity_mw, MW_PER_M3S_M * plant.efficiency * flow_m3s * head_m)

    @property
    def levels(self) -> Range:
        lowest_m, highest_m = self.lowest_level_m, self.dam.level_m[-1]
        return _range(lowest_m, highest_m, round_step((highest_m - lowest_m) / 40))


def plain_rule(basin: Basin) -> Rule:
    """Each dam meets the demand that it serves, or else passes on its inflow."""
    kinds = [MeetDemand if serves_demand(basin, dam) else PassInflow for dam in basin.operated_dams]
    return Rule(clauses=tuple(kind(dam=dam.name) for kind, dam in zip(kinds, basin.operated_dams, strict=True)))


def hydrology_of(scenario: Scenario) -> dict[str, Hydrology]:
    """By dam, under the plain rule."""
    basin = scenario.basin
    front = Front.of_rules("plain", [plain_rule(basin)])
    series = replay(front.simulated_form(), front.parameters[0], scenario).series

    def by_year_bcm(name: str) -> Floats:
        return yearly_bcm(series[name][:, : scenario.futures.months // 12 * 12].reshape(-1, 12))

    found = {}
    for dam in basin.dams:
        inflows_bcm, evaporation_bcm = by_year_bcm(f"{dam.name}_inflow_m3s"), by_year_bcm(f"{dam.name}_evaporation_m3s")
        dry_year_bcm = float(np.quantile(inflows_bcm, _DRY_YEAR_QUANTILE))
        found[dam.name] = Hydrology(dam, float(inflows_bcm.mean()), dry_year_bcm, float(evaporation_bcm.mean()))
    return found


def _menu(basin: Basin, hydrology: dict[str, Hydrology], dam: Dam) -> Iterator[Clause]:
    """The clauses that a dam may get. Only their shapes matter."""
    name, top_m, own = dam.name, dam.level_m[-1], hydrology[dam.name]
    stores = [each.dam for each in hydrology.values() if each.carries_over and each.dam.rule_curve_m is None]
    room_for_floods = FloodLevel(dam=name, level_m=top_m, from_month=1, by_month=1)
    if serves_demand(basin, dam):
        yield MeetDemand(dam=name, cuts=(Cut(below_storage_bcm=0, percent=0),) * (_CUTS if own.carries_over else 0))
    elif own.sustainable_mw:
        yield Power(dam=name, mw=0, steps=(PowerStep(below_level_m=top_m, mw=0),))
    else:
        yield PassInflow(dam=name)
    if is_last(basin, dam) and serves_demand(basin, dam):
        return
    yield room_for_floods
    if not own.carries_over:
        helpers = [store for store in stores if dam in basin.network.below(store)]
        if any(store in basin.network.below(dam) for store in stores):
            yield from (PassOn(dam=name, from_dam=helper.name) for helper in helpers)
        return
    yield room_for_floods
    yield YearlyRelease(dam=name, bcm=0)
    yield DroughtDuty(dam=name, mean_of_years=1, below_bcm=0, percent=0, above_level_m=top_m, over_years=1)
    for store in stores:
        if store in basin.network.below(dam):
            yield from [Help(dam=name, to_dam=store.name, below_level_m=store.level_m[-1], bcm_a_year=0)] * 2
    yield Refill(dam=name, fallen_level_m=top_m, restored_level_m=top_m, keep_percent=100)
    yield Ramp(dam=name, m3s=0)
    yield Floor(dam=name, level_m=top_m)


def _ranges(basin: Basin, hydrology: dict[str, Hydrology], clause: Clause) -> Iterator[Range]:
    """One for each of its numbers. A term that is not known here stays as it is."""
    own = hydrology[clause.dam]
    volume_step, capacity_bcm = round_step(own.mean_bcm / 50), own.dam.capacity_mcm * MCM / BCM
    known = {
        "mw": _range(0.3 * own.sustainable_mw, own.sustainable_mw, round_step(own.sustainable_mw / 160)),
        "m3s": _range(0.2 * own.mean_m3s, 3 * own.mean_m3s, round_step(own.mean_m3s / 15)),
        "bcm": _range(0.5 * own.mean_bcm, 0.9 * own.mean_bcm, volume_step),
        "bcm_a_year": _range(volume_step, 0.6 * own.mean_bcm, volume_step),
        "below_bcm": _range(0.5 * own.mean_bcm, own.dry_year_bcm, volume_step),
        "below_storage_bcm": _range(0.1 * capacity_bcm, 0.6 * capacity_bcm, round_step(capacity_bcm / 150)),
        "percent": (5, 100, 5),
        "keep_percent": (0, 95, 5),
        "mean_of_years": (1, 5, 1),
        "over_years": (1, 5, 1),
        "from_month": (1, 12, 1),
        "by_month": (1, 12, 1),
    }
    for place, (name, value) in enumerate(clause.terms):
        if clause.kind == "release-table":
            yield value, value, 1e-9
        elif name.endswith("level_m"):
            yield hydrology[clause.other_dam or clause.dam].levels
        elif isinstance(clause, MeetDemand) and name == "percent":
            if place == 0:  # the share of the demand that it releases; the later ones are cuts
                yield 100, 100 if is_last(basin, own.dam) else 400, 10
            else:
                yield _range(0, 100 * min(basin.deepest_cut, _DEEPEST_CUT), 1)
        elif isinstance(clause, PassInflow):
            yield 50, 120, 5
        else:
            yield known.get(name, (value, value, 1e-9))


def _padded(clause: Clause, menu: Sequence[Clause]) -> Clause:
    """With as many cuts or steps as the menu's clause of its kind, by adding some that do nothing."""
    like = next((each for each in menu if (each.kind, each.dam) == (clause.kind, clause.dam)), None)
    if isinstance(clause, MeetDemand) and isinstance(like, MeetDemand):
        return clause.changed(cuts=clause.cuts + like.cuts[len(clause.cuts) :])
    if isinstance(clause, Power) and isinstance(like, Power) and not clause.steps and not isinstance(clause.mw, tuple):
        return clause.changed(steps=[{"below_level_m": -500, "mw": clause.mw}])
    return clause


class RuleSpace:
    """The menu of clauses for some dams, and any others that the rules to start from have."""

    def __init__(self, scenario: Scenario, starts: Sequence[Rule] = (), dams: Collection[str] | None = None) -> None:
        """Clauses about other dams than these keep their terms."""
        basin, self.hydrology = scenario.basin, hydrology_of(scenario)
        varied = [dam for dam in basin.operated_dams if dams is None or dam.name in dams]
        menu = [clause for dam in varied for clause in _menu(basin, self.hydrology, dam)]
        usable = [
            [
                _padded(each, menu)
                for each in rule.clauses
                if {each.dam, each.other_dam or each.dam} <= self.hydrology.keys()
            ]
            for rule in starts
        ]
        rules = [Rule.model_construct(clauses=tuple(clauses)) for clauses in (menu, *usable)]
        place = basin.network.index
        self.layout = sorted(layout_of(rules), key=lambda clause: place[clause.dam])
        self.form = Form.of_rules(self.layout)
        self.switches = np.array(first_columns(self.layout)[:-1], np.int64)
        ranges: list[Range] = []
        for clause in self.layout:
            if dams is None or clause.dam in dams:
                ranges += [(0, 1, 1), *_ranges(basin, self.hydrology, clause)]
            else:
                ranges += [(value, value, 1e-9) for value in (1, *clause.numbers)]
        self.lower, self.upper, self._steps = np.array(ranges, float).reshape(-1, 3).T
        self.starts = self.tidy(parameters_of(rules[1:], self.layout))

    @cached_property
    def space(self) -> SearchSpace:
        return SearchSpace(
            self.lower,
            self.upper,
            spread=0.15 * (self.upper - self.lower),
            draw=self._draw,
            tidy=self.tidy,
            vary=self._vary,
        )

    def _draw(self, count: int, random: np.random.Generator) -> Floats:
        rows = random.uniform(self.lower, self.upper, (count, len(self.lower)))
        is_usual = np.array([clause.stage == Stage.USUAL for clause in self.layout])
        rows[:, self.switches] = is_usual | (random.random((count, len(self.layout))) < _FIRST_SHARE_OF_CLAUSES)
        for clause, switch in zip(self.layout, self.switches, strict=True):
            if isinstance(clause, FloodLevel):  # a useful one is mostly short and shallow
                level, first, last = switch + 1, switch + 2, switch + 3
                rows[:, level] = self.upper[level] - (self.upper - self.lower)[level] * random.random(count) ** 3
                rows[:, first] = random.integers(1, 13, count)
                rows[:, last] = (rows[:, first] + random.geometric(0.35, count) - 2) % 12 + 1
        return np.clip(rows, self.lower, self.upper)

    def _vary(self, parents: Floats, mates: Floats, random: np.random.Generator) -> Floats:
        """Each child gains, loses or borrows a clause, or moves some terms of those that it has."""
        children, count = self.tidy(parents), len(parents)
        owner = np.searchsorted(self.switches, np.arange(len(self.lower)), side="right") - 1
        is_switch, is_free = np.isin(np.arange(len(owner)), self.switches), self.upper > self.lower
        moves = random.choice(len(_MOVE_SHARES), count, p=_MOVE_SHARES)[:, None]

        def one_of(allowed: Booleans) -> Integers:
            return (random.random(allowed.shape) * allowed).argmax(axis=1)

        is_on = children[:, self.switches] > 0
        in_any = owner == one_of(np.tile(is_free[self.switches], (count, 1)))[:, None]
        in_active = owner == one_of(is_on & is_free[self.switches])[:, None]
        fresh = np.where(is_switch, 1, self._draw(count, random))
        children = np.where((moves == _GAIN) & in_any, fresh, children)
        children = np.where((moves == _LOSE) & in_active & is_switch, 0, children)
        borrowed = (random.random(is_on.shape) < random.uniform(0.1, 0.6, (count, 1)))[:, owner]
        children = np.where((moves == _BORROW) & borrowed, mates, children)

        movable = (children[:, self.switches] > 0)[:, owner] & is_free & ~is_switch
        chosen = random.random(children.shape) < random.uniform(0, 2.5, (count, 1)) / (1 + movable.sum(axis=1))[:, None]
        chosen[np.arange(count), one_of(movable)] = True
        widest = np.maximum((self.upper - self.lower) / self._steps / 2, 2)
        steps = np.floor(widest ** random.random(children.shape)) * random.choice([-1, 1], children.shape)
        is_moving = (moves == _MOVE) | (random.random((count, 1)) < 0.3)
        return children + is_moving * (chosen & movable) * steps * self._steps

    def tidy(self, rows: Floats) -> Floats:
        """Round figures, each clause on or off, and terms that agree with each other."""
        rows = np.clip(np.round(rows / self._steps) * self._steps, self.lower, self.upper).round(9)
        for clause, switch in zip(self.layout, self.switches, strict=True):
            terms = rows[:, switch + 1 :]
            if isinstance(clause, Refill):
                terms[:, 1] = np.maximum(terms[:, 0], terms[:, 1])
            elif isinstance(clause, Power) and clause.settings == (1, 1):  # a lower level never has a higher target
                terms[:, 2] = np.minimum(terms[:, 0], terms[:, 2])
        return rows

    def simplified(self, rows: Floats, costs: Callable[[Floats], Floats], noticeable: Sequence[float]) -> Floats:
        """Without each clause, step or cut whose loss nobody would notice."""
        rows = rows.copy()
        allowed = costs(rows) + _NEGLIGIBLE * np.array(noticeable)
        for _ in range(2):  # dropping one clause can leave another with nothing to do
            for simpler in self._simplifications(rows):
                differing = np.flatnonzero((simpler != rows).any(axis=1))
                if len(differing):
                    harmless = differing[(costs(simpler[differing]) <= allowed[differing]).all(axis=1)]
                    rows[harmless] = simpler[harmless]
        return rows

    def _simplifications(self, rows: Floats) -> Iterator[Floats]:
        """The rules with one clause, step or cut less, in turn. Each builds on what `rows` holds at that moment."""
        for clause, switch in reversed(list(zip(self.layout, self.switches, strict=True))):
            if self.lower[switch] == 1:
                continue
            if clause.stage != Stage.USUAL:
                yield _with_column(rows, switch, 0)
            elif isinstance(clause, Power) and clause.settings == (1, 1):
                yield _with_column(rows, switch + 3, rows[:, switch + 1])
                yield _with_column(rows, switch + 1, rows[:, switch + 3])
            elif isinstance(clause, MeetDemand):
                yield _with_column(rows, switch + 1, 100)
                yield from (_with_column(rows, switch + 3 + 2 * cut, 0) for cut in range(len(clause.cuts)))

    def rules(self, rows: Floats) -> list[Rule]:
        """Without the steps and the cuts that do nothing."""
        return [
            Rule.checked({"clauses": list(map(_plainest, rule_of(row, self.layout).clauses))}, "rule") for row in rows
        ]


def _with_column(rows: Floats, column: int, values: Floats | float) -> Floats:
    changed = rows.copy()
    changed[:, column] = values
    return changed


def _plainest(clause: Clause) -> Clause:
    if isinstance(clause, MeetDemand):
        return clause.changed(cuts=clause.effective_cuts)
    if isinstance(clause, Power):
        return clause.changed(steps=[step for step in clause.steps if step.mw != clause.mw or len(clause.steps) > 1])
    return clause
