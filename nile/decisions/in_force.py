"""The no agreement that people see: a scenario's own once they have had it worked out, and until then the shipped."""

from functools import cache
from pathlib import Path

from nile.basin.scenario import Scenario, load_scenario
from nile.decisions import baseline
from nile.decisions.baseline import baseline_key, kept_path
from nile.documents import Document, digest
from nile.files import read_bytes, write_atomically
from nile.fronts.evaluation import runs_on
from nile.fronts.front import Progress
from nile.fronts.rules import LIMIT_MB, NO_AGREEMENT, load_rule, rule_bytes, rule_front
from nile.rules.rule import Rule


class NoAgreement(Document):
    """The rule, and the scenario that it was worked out for."""

    rule: Rule
    worked_out_for: str
    """A scenario's `baseline_key`."""


class Check(Document):
    """Whether a party could do noticeably better alone."""

    question: str
    """The `check_question` that it answers."""
    better_alone: tuple[str, ...]
    """A sentence for each party that could."""


@cache
def _shipped_key() -> str:
    return baseline_key(load_scenario())


def in_force(scenario: Scenario) -> NoAgreement | None:
    """Without searching. None if the basin lacks the shipped rule's dams, and its own is not worked out yet."""
    key = baseline_key(scenario)
    if key != _shipped_key() and (path := kept_path(key)).exists():
        return NoAgreement(rule=load_rule(path), worked_out_for=key)
    shipped = load_rule()
    if not runs_on(rule_front(NO_AGREEMENT, shipped), scenario):
        return None
    return NoAgreement(rule=shipped, worked_out_for=_shipped_key())


def worked_out(scenario: Scenario, progress: Progress = lambda share: None) -> NoAgreement:
    """For just this scenario. It is searched for once, and is in force from then on."""
    key, known = baseline_key(scenario), in_force(scenario)
    if known and known.worked_out_for == key:
        return known
    write_atomically(kept_path(key), rule_bytes(baseline.work_out(scenario, progress=progress)))
    return NoAgreement(rule=load_rule(kept_path(key)), worked_out_for=key)


def check_question(scenario: Scenario, rule: Rule) -> str:
    """A digest of all that a check depends on."""
    return digest(baseline_key(scenario), rule.model_dump_json(include={"clauses"}))


def _check_path(question: str) -> Path:
    return kept_path(question).with_suffix(".json")


def kept_check(scenario: Scenario, rule: Rule) -> Check | None:
    """Without searching. None if this rule has not been checked on this scenario."""
    path = _check_path(check_question(scenario, rule))
    return Check.from_json(read_bytes(path, LIMIT_MB), str(path)) if path.exists() else None


def checked(scenario: Scenario, rule: Rule, progress: Progress = lambda share: None) -> Check:
    """It is searched for once, and kept."""
    if (check := kept_check(scenario, rule)) is None:
        found = baseline.deviations(scenario, rule, progress=progress)
        sentences = tuple(each.sentence for each in found if each.is_noticeable)
        check = Check(question=check_question(scenario, rule), better_alone=sentences)
        write_atomically(_check_path(check.question), check.model_dump_json().encode())
    return check
