"""The changes from one rule to another: carried over to a third, and marked word by word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from html import escape
from typing import Literal, NamedTuple

from nile.basin.schema import Basin
from nile.decisions.drafting import added, differences
from nile.language import _
from nile.rules.clause import Clause
from nile.rules.least import ReleaseTable
from nile.rules.rule import MAX_CLAUSES, Rule

Mark = Literal["", "del", "ins"]
Words = list[tuple[Mark, str]]
# A value that is isolated for right-to-left text stays whole. The isolates around it go, since a mark could cut them.
_WORD = re.compile(r"\u2068[^\u2066-\u2069]*\u2069|\d+(?:[.,]\d+)*%?|\w+|[^\u2066-\u2069]")


def carried_over(before: Rule, after: Rule, latest: Rule) -> Rule | None:
    """`latest` with the changes from `before` to `after`. None if it has itself changed a clause that they touch."""
    if latest.clauses == before.clauses:
        return latest.changed(clauses=after.clauses)
    changes = differences(before, after)
    if changes.is_reordered:
        return None
    kept: list[Clause | None] = [*latest.clauses]
    untouched: list[Clause | None] = [*latest.clauses]
    swaps = [(old, after.clauses[index]) for index, old in changes.changed.items()]
    for old, new in (*swaps, *((old, None) for old in changes.removed)):
        if latest.clauses.count(old) != before.clauses.count(old):
            return None
        place = untouched.index(old)
        kept[place], untouched[place] = new, None
    rule = latest.changed(clauses=[clause for clause in kept if clause])
    for clause in (after.clauses[index] for index in changes.added):
        if latest.clauses.count(clause) > before.clauses.count(clause) or len(rule.clauses) == MAX_CLAUSES:
            return None
        rule = added(rule, clause)
    return rule


class _Run(NamedTuple):
    """A stretch of text before and after. They are equal where nothing has changed."""

    gone: str
    come: str


def marked(before: str, after: str) -> Words:
    """The text, with what goes and what comes marked.

    >>> marked("at least 35 BCM", "at least 37.5 BCM")
    [('', 'at least '), ('del', '35'), ('ins', '37.5'), ('', ' BCM')]
    """
    old, new = _WORD.findall(before), _WORD.findall(after)
    runs: list[_Run] = []
    matcher = SequenceMatcher(a=old, b=new, autojunk=False)
    for _tag, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        gone, come = "".join(old[old_start:old_stop]), "".join(new[new_start:new_stop])
        if gone != come and len(runs) > 1 and runs[-1].gone.isspace():  # neighbouring words make one change
            space, earlier = runs.pop().gone, runs.pop()
            gone, come = earlier.gone + space + gone, earlier.come + space + come
        runs.append(_Run(gone, come))
    words: Words = []
    for gone, come in runs:
        if gone == come:
            words.append(("", gone))
        elif all(text.startswith(" ") for text in (gone, come) if text):  # a space before them is no part of the words
            words += [("", " "), ("del", gone[1:]), ("ins", come[1:])]
        else:
            words += [("del", gone), ("ins", come)]
    return [(mark, text) for mark, text in words if text]


@dataclass(frozen=True)
class Passage:
    """A clause, or a row of its table, with its changed words. There are as many in every language."""

    heading: str
    words: Words

    @property
    def html(self) -> str:
        body = "".join(f"<{mark}>{escape(text)}</{mark}>" if mark else escape(text) for mark, text in self.words)
        return f"<b>{escape(self.heading)}</b> {body}"

    @property
    def text(self) -> str:
        """With [-what goes-] and [+what comes+]."""
        forms = {"": "{}", "del": "[-{}-]", "ins": "[+{}+]"}
        return f"{self.heading} {''.join(forms[mark].format(text) for mark, text in self.words)}".strip()


def changed_passages(before: Rule, after: Rule, basin: Basin) -> list[Passage]:
    """In the reader's language. A clause that goes has its old number, and any other its new one."""
    changes = differences(before, after)
    passages: list[Passage] = []
    for index, clause in enumerate(after.clauses):
        if index in changes.changed:
            passages += _passages(_("Clause {number}:", number=index + 1), changes.changed[index], clause, basin)
        elif index in changes.added:
            passages += _passages(_("New clause {number}:", number=index + 1), None, clause, basin)
    for gone in changes.removed:
        passages += _passages(_("Former clause {number}:", number=before.clauses.index(gone) + 1), gone, None, basin)
    if changes.is_reordered:
        passages.append(Passage(_("The clauses come in another order."), []))
    return passages


def _passages(heading: str, old: Clause | None, new: Clause | None, basin: Basin) -> Iterator[Passage]:
    before, after = (each.sentence(lambda name: basin.labels.get(name, name)) if each else "" for each in (old, new))
    words, rows = marked(before, after), list(_table_rows(old, new))
    if before == after and not rows:
        words.append(("", " " + _("Its figures have changed.")))
    yield Passage(heading, words)
    yield from rows


def _table_rows(old: Clause | None, new: Clause | None) -> Iterator[Passage]:
    """Only the figures that differ."""
    before, after = _cells(old), _cells(new)
    rows: dict[float, Words] = {}
    for inflow_bcm, level_m in sorted(before | after):
        gone, come = before.get((inflow_bcm, level_m), ""), after.get((inflow_bcm, level_m), "")
        if gone != come:
            words = rows.setdefault(inflow_bcm, [])
            if words:
                words.append(("", " · "))
            words += marked(gone, come)
    for inflow_bcm, words in rows.items():
        yield Passage(_("In its table, at an inflow of {volume} BCM:", volume=f"{inflow_bcm:g}"), words)


def _cells(clause: Clause | None) -> dict[tuple[float, float], str]:
    """By inflow and level."""
    if not isinstance(clause, ReleaseTable):
        return {}
    return {
        (inflow_bcm, level_m): _("{volume} BCM at {level} m", volume=f"{release_bcm:g}", level=f"{level_m:g}")
        for inflow_bcm, row in zip(clause.inflow_bcm, clause.release_bcm, strict=True)
        for level_m, release_bcm in zip(clause.level_m, row, strict=True)
    }
