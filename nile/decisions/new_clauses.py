"""The clauses that a basin's dams can be given, with terms to start from."""

from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from nile.basin.scenario import Scenario
from nile.decisions.terms import Entry, Term, check_fit, terms_entered_as, terms_of, with_terms
from nile.errors import InputError
from nile.fronts.rule_space import hydrology_of, round_step
from nile.rules.clause import Clause
from nile.rules.rule import KINDS
from nile.rules.usual import MeetDemand
from nile.units import BCM, MCM

_TABLE_SHARES = np.array([0.7, 0.85, 1.0])
"""A new table's inflows, as shares of a dry year's."""
_LEVEL_SHARES = {"fallen_level_m": 0.3, "restored_level_m": 0.7, "above_level_m": 0.3, "below_level_m": 0.4}
"""Of the way from the lowest level at which the dam can release to the highest."""
_LEVEL_SHARE_BY_KIND = {"floor": 0.2, "flood-level": 0.9}


def _round(value: float) -> float:
    return float(f"{value:.2g}")


class NewClauses:
    """The terms are round figures in proportion to each dam and its river. They are no proposal."""

    def __init__(self, scenario: Scenario) -> None:
        self.basin, self._hydrology = scenario.basin, hydrology_of(scenario)

    @cached_property
    def offered(self) -> dict[str, dict[str, list[Clause]]]:
        """By dam and kind: one clause, or one for each other dam that it may name."""
        return {
            dam.name: {name: found for name, kind in KINDS.items() if (found := self._fitting(kind, dam.name))}
            for dam in self.basin.dams
        }

    def dams_for(self, clause: Clause, term: str) -> list[str]:
        """Those that a term of this clause may name."""
        if term == "dam":
            return [dam for dam, kinds in self.offered.items() if clause.kind in kinds]
        return [getattr(each, term) for each in self.offered.get(clause.dam, {}).get(clause.kind, [])]

    def with_dam(self, clause: Clause, term: str, dam: str) -> Clause:
        """The terms that do not fit that dam, such as levels, start afresh."""
        with suppress(InputError):
            return with_terms(clause, self.basin, **{term: dam})
        offered = self.offered[dam if term == "dam" else clause.dam][clause.kind]
        changed = next(each for each in offered if getattr(each, term) == dam)
        for other in terms_of(type(clause)):
            if other.name not in ("dam", term):
                with suppress(InputError):
                    changed = with_terms(changed, self.basin, **{other.name: getattr(clause, other.name)})
        return changed

    def with_row(self, clause: Clause, term: Term) -> Clause:
        """With one more step or cut: at a lower level than the last, and deeper."""
        assert term.row is not None
        rows, values = clause.model_dump()[term.name], {}
        if clause.dam not in self._hydrology:
            raise InputError(f"{self.basin.label} has no dam {clause.dam}")
        lower, own = 0.8 ** len(rows), self._hydrology[clause.dam]
        known = {
            "below_level_m": self._level_m(clause.dam, 0.5 * lower),
            "below_storage_bcm": _round(0.4 * lower * own.dam.capacity_mcm * MCM / BCM),
            "mw": _round(0.7 * lower * min(np.atleast_1d(getattr(clause, "mw", 0)))),
            "percent": 5 * (len(rows) + 1),
        }
        for each in terms_of(term.row):
            values[each.name] = known.get(each.name, self._start(clause.kind, each, clause.dam))
        return with_terms(clause, self.basin, **{term.name: [*rows, values]})

    def step(self, clause: Clause, term: str) -> float:
        """For the buttons beside a number."""
        if "percent" in term:
            return 5.0
        if term.endswith("level_m") or clause.dam not in self._hydrology:
            return 1.0
        own = self._hydrology[clause.dam]
        if term.endswith("mw"):
            size = own.sustainable_mw
        elif term.endswith("m3s"):
            size = own.mean_m3s
        else:
            size = own.mean_bcm
        return round_step(size / 40) if size > 0 else 1.0

    def _fitting(self, kind: type[Clause], dam: str) -> list[Clause]:
        """The clauses of this kind that the dam can be given."""
        if kind is MeetDemand and not self.basin.network.served_by(self._hydrology[dam].dam):
            return []
        name, found = kind.model_fields["kind"].default, []
        others = [term.name for term in terms_entered_as(kind, Entry.DAM) if term.name != "dam"]
        required = [term for term in terms_of(kind) if kind.model_fields[term.name].is_required()]
        for other in self._hydrology if others else [dam]:
            # The level in a clause about two dams is the other's.
            values = {term.name: self._start(name, term, other if "level" in term.name else dam) for term in required}
            with suppress(InputError):
                clause = kind.checked(values | {"dam": dam} | dict.fromkeys(others, other), kind.title)
                check_fit(clause, self.basin)
                found.append(clause)
        # First the other dam that holds most, which is the likeliest to be meant.
        return sorted(found, key=lambda clause: -self._hydrology[clause.other_dam or dam].dam.capacity_mcm)

    def _level_m(self, dam: str, share: float) -> float:
        lowest_m, highest_m, step_m = self._hydrology[dam].levels
        return round(round((lowest_m + share * (highest_m - lowest_m)) / step_m) * step_m, 6)

    def _table_levels_m(self, dam: str) -> list[float]:
        return sorted({self._level_m(dam, share) for share in (0.2, 0.5, 0.8)})

    def _start(self, kind: str, term: Term, dam: str) -> Any:
        """A term that is not known here is sized by the unit in its name."""
        own = self._hydrology[dam]
        dry_bcm = max(own.dry_year_bcm, 0.001)
        if term.entry == Entry.AXIS:
            if term.name.endswith("level_m"):
                return self._table_levels_m(dam)
            return [_round(dry_bcm * share) for share in _TABLE_SHARES]
        if term.entry == Entry.TABLE:
            levels = len(self._table_levels_m(dam))
            return [
                [_round(dry_bcm * share * (0.9 + 0.1 * level)) for level in range(levels)] for share in _TABLE_SHARES
            ]
        if term.entry == Entry.CHOICE:
            return term.choices[0]
        if term.entry == Entry.MONTH:  # the three months before the wettest but one
            wettest = int(self.basin.network.natural_m3s(own.dam).argmax())
            return (wettest - (4 if term.name.startswith("from") else 2)) % 12 + 1
        by_ending = {
            "level_m": self._level_m(dam, _LEVEL_SHARES.get(term.name, _LEVEL_SHARE_BY_KIND.get(kind, 0.5))),
            "mw": max(1.0, _round(0.8 * own.sustainable_mw)),
            "m3s": _round(0.5 * own.mean_m3s),
            "below_bcm": _round(dry_bcm),
            "bcm_a_year": _round(0.1 * own.mean_bcm),
            "bcm": _round(0.75 * own.mean_bcm),
            "percent": 50,
            "over_years": 2,
        }
        return next((value for ending, value in by_ending.items() if term.name.endswith(ending)), 1)
