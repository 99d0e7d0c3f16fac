"""Edits to a draft of a rule, and what they have changed."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from nile.errors import InputError
from nile.fronts.rules import load_rule, preset_rules, user_rules
from nile.language import _, plural
from nile.rules.clause import Clause
from nile.rules.rule import MAX_CLAUSES, Rule

Edit = Callable[[Rule], Rule]
"""It applies to the latest draft, which may be newer than the one that its author saw."""


def added(rule: Rule, clause: Clause) -> Rule:
    """After the last clause about the same dam."""
    if len(rule.clauses) >= MAX_CLAUSES:
        raise InputError(_("A rule takes at most {count} clauses", count=MAX_CLAUSES))
    ends = [index + 1 for index, each in enumerate(rule.clauses) if each.dam == clause.dam]
    place = max(ends, default=len(rule.clauses))
    return rule.changed(clauses=[*rule.clauses[:place], clause, *rule.clauses[place:]])


def replaced(rule: Rule, seen: Sequence[Clause], index: int, clause: Clause | None) -> Rule:
    """With `clause`, or with nothing, in place of the one that stood at `index` among those seen."""
    place = _place_now(rule, seen, index)
    replacement = [clause] if clause else []
    return rule.changed(clauses=[*rule.clauses[:place], *replacement, *rule.clauses[place + 1 :]])


def moved(rule: Rule, seen: Sequence[Clause], index: int, by: int) -> Rule:
    """The clause that stood at `index` among those seen goes `by` places later, or earlier if negative."""
    place, clauses = _place_now(rule, seen, index), list(rule.clauses)
    clauses.insert(max(0, place + by), clauses.pop(place))
    return rule.changed(clauses=clauses)


def _place_now(rule: Rule, seen: Sequence[Clause], index: int) -> int:
    """A clause is known by its terms alone, so anything but the same terms might be another clause."""
    before = [place for place, clause in enumerate(seen) if clause == seen[index]]
    now = [place for place, clause in enumerate(rule.clauses) if clause == seen[index]]
    if len(now) != len(before):
        raise InputError(_("That clause has just been changed or removed on another screen. Look at it again"))
    return now[before.index(index)]


def is_own_description(description: str, original: Rule | None) -> bool:
    """Whether the user wrote it, for this draft or for a saved rule, so that it should outlast a change of terms."""

    def is_among(names: Sequence[str]) -> bool:
        for name in names:
            with suppress(InputError):
                if load_rule(name).description == description:
                    return True
        return False

    is_new = original is not None and description != original.description
    return (is_new or is_among(list(user_rules()))) and not is_among(list(preset_rules()))


@dataclass(frozen=True)
class Differences:
    """Clauses are counted from 0 in the draft."""

    added: list[int]
    changed: dict[int, Clause]
    """With what each was."""
    removed: list[Clause]
    is_reordered: bool

    def in_words(self) -> str:
        """Empty if nothing differs."""
        phrases = (
            (self.added, plural("{count} clause added", "{count} clauses added", len(self.added))),
            (self.changed, plural("{count} clause changed", "{count} clauses changed", len(self.changed))),
            (self.removed, plural("{count} clause removed", "{count} clauses removed", len(self.removed))),
            (self.is_reordered, _("another order")),
        )
        return ", ".join(phrase for applies, phrase in phrases if applies)


def differences(original: Rule, draft: Rule) -> Differences:
    """Equal clauses are paired first, and then those of one kind about one dam."""
    spare = dict(enumerate(original.clauses))
    pairs: dict[int, int] = {}  # from the place in the draft to that in the original
    for likeness in (lambda clause: clause, lambda clause: (clause.kind, clause.dam)):
        for index, clause in enumerate(draft.clauses):
            matches = [place for place, each in spare.items() if likeness(each) == likeness(clause)]
            if matches and index not in pairs:
                pairs[index] = matches[0]
                del spare[matches[0]]
    earlier = {index: original.clauses[pairs[index]] for index in sorted(pairs)}
    return Differences(
        added=[index for index in range(len(draft.clauses)) if index not in pairs],
        changed={index: clause for index, clause in earlier.items() if clause != draft.clauses[index]},
        removed=list(spare.values()),
        is_reordered=[pairs[index] for index in earlier] != sorted(pairs.values()),
    )
