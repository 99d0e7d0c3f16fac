"""The numbers of a workshop's record as a workbook, in English."""

from collections.abc import Iterator

import pandas as pd

from nile.basin.assumptions import assumption_table
from nile.basin.schema import Basin
from nile.decisions.bargaining import METHODS
from nile.decisions.redraft import changed_passages
from nile.fronts.rules import NO_AGREEMENT, policy_title
from nile.language import in_english
from nile.reports.proceedings import Proceedings, heading_of, setting_of, time_of
from nile.rules.least import ReleaseTable
from nile.rules.rule import Rule
from nile.tables.writing import workbook_bytes
from nile.workshop.minutes import Minute, Topic
from nile.workshop.seat_view import countries_approving

Row = dict[str, object]


def _heading(record: Proceedings, minute: Minute) -> Row:
    number = record.assumptions_number(minute.scenario, minute.baseline)
    return {"time": time_of(minute), "shown": heading_of(minute), "assumptions": number}


def _figures(record: Proceedings, *topics: Topic) -> Iterator[Row]:
    """A row for each policy or case of each minute on these topics."""
    for minute in (*record.minutes, *record.rounds):
        if minute.topic in topics and (figures := minute.all_indicators or minute.figures):
            for name, values in figures.values.items():
                yield _heading(record, minute) | {"policy or case": policy_title(name)} | values


def _rules(record: Proceedings) -> Iterator[tuple[Row, Rule, Basin]]:
    """The finalists' and no agreement's, each with the cells that start its rows."""
    for minute in (*record.minutes, *record.rounds):
        for name, rule in minute.rules.items():
            heading = _heading(record, minute) | {"policy": policy_title(name)}
            yield heading, rule, record.scenarios[minute.scenario].basin
    for number, (scenario, baseline) in enumerate(record.assumptions, 1):
        heading = {"time": "", "shown": "Assumptions", "assumptions": number, "policy": policy_title(NO_AGREEMENT)}
        yield heading, baseline, record.scenarios[scenario].basin


def _clauses(record: Proceedings) -> Iterator[Row]:
    for heading, rule, basin in _rules(record):
        for number, (clause, text) in enumerate(zip(rule.clauses, rule.sentences(basin), strict=True), 1):
            yield heading | {"clause": number, "title": clause.title, "text": text}
        for text in rule.combination(basin):
            yield heading | {"clause": "", "title": "How the clauses combine", "text": text}


def _tables_of_clauses(record: Proceedings) -> Iterator[Row]:
    for heading, rule, _basin in _rules(record):
        for number, clause in enumerate(rule.clauses, 1):
            if isinstance(clause, ReleaseTable):
                for inflow_bcm, row in zip(clause.inflow_bcm, clause.release_bcm, strict=True):
                    for level_m, release_bcm in zip(clause.level_m, row, strict=True):
                        entry = {"inflow_bcm": inflow_bcm, "level_m": level_m, "release_bcm": release_bcm}
                        yield heading | {"clause": number} | entry


def _tally(record: Proceedings) -> Iterator[Row]:
    for number, held in enumerate(record.seat_view.room.rounds, 1):
        if held.is_open:
            continue
        for policy, votes in record.seat_view.approvals(number).items():
            approving = countries_approving(votes)
            for country, (ayes, cast) in votes.items():
                yield {
                    "round": number,
                    "policy": policy_title(policy),
                    "country": country,
                    "ballots approving": ayes,
                    "ballots cast": cast,
                    "country approves": country in approving,
                    "countries approving": len(approving),
                }


def _amendments(record: Proceedings) -> Iterator[Row]:
    for each in record.amendments:
        passages = changed_passages(each.before, each.after, record.scenarios[each.effects.scenario].basin)
        yield {
            "amendment": each.number,
            "proposed": f"{each.at:%Y-%m-%d %H:%M}",
            "by": each.proposer or "the search",
            "reason": each.reason,
            "status": each.status,
            "decided": f"{each.decision.at:%Y-%m-%d %H:%M}" if each.decision else "",
            "changes": "\n".join(passage.text for passage in passages),
        }


def _effects_of_amendments(record: Proceedings) -> Iterator[Row]:
    for each in record.amendments:
        heading: Row = {"amendment": each.number}
        heading["assumptions"] = record.assumptions_number(each.effects.scenario, each.effects.baseline)
        for case, values in each.effects.figures.values.items():
            yield heading | {"case": policy_title(case)} | values


def _proposals(record: Proceedings) -> Iterator[Row]:
    for minute in record.minutes:
        choices = []
        for method, choice in minute.proposals.items():
            title = METHODS[method].title
            choices.append((title, choice.policy, choice.note))
        choices += [("Nearest", policy, " ".join(minute.obstacles(policy))) for policy in minute.nearest]
        for method, policy, note in choices:
            yield _heading(record, minute) | {"method": method, "policy": policy_title(policy), "note": note}


def _sheet(rows: Iterator[Row]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), dtype=object).fillna("")


@in_english()
def workbook_of(record: Proceedings) -> bytes:
    seat_view, minutes = record.seat_view, [*record.minutes, *record.rounds]
    scenarios = [(number, record.scenarios[each.scenario]) for number, each in enumerate(record.assumptions, 1)]
    assumptions = [
        (number, label, value) for number, each in scenarios for label, value in assumption_table(each)["Value"].items()
    ]
    counts = (
        _heading(record, minute) | {"acceptable": minute.count.acceptable, "policies": minute.count.policies}
        for minute in minutes
        if minute.count
    )
    ballots = [
        each.model_dump() | {"approved": ", ".join(map(policy_title, each.approved))} for each in seat_view.ballots
    ]
    tables = [each.all_indicators or each.figures for each in minutes]
    tables += [each.effects.figures for each in record.amendments]
    indicators = {each.name: each.model_dump() for figures in tables if figures for each in figures.objectives}
    return workbook_bytes(
        {
            "Workshop": pd.DataFrame(
                [(seat_view.room.title, number, setting_of(each)) for number, each in scenarios],
                columns=["title", "assumptions", "simulated on"],
            ),
            "Tally": _sheet(_tally(record)),
            "Amendments": _sheet(_amendments(record)),
            "Effects of amendments": _sheet(_effects_of_amendments(record)),
            "Assumptions": pd.DataFrame(assumptions, columns=["assumptions", "Assumption", "Value"]),
            "Finalists": _sheet(_figures(record, "round", "shortlist")),
            "Clauses": _sheet(_clauses(record)),
            "Tables of clauses": _sheet(_tables_of_clauses(record)),
            "Starting points": _sheet(_figures(record, "starting-points")),
            "Common ground": _sheet(counts),
            "Proposals": _sheet(_proposals(record)),
            "Proposed policies": _sheet(_figures(record, "proposals")),
            "Stresses": _sheet(_figures(record, "stress")),
            "If one leaves": _sheet(_figures(record, "leaving")),
            "Ballots": pd.DataFrame(ballots, columns=["round", "country", "voter", "approved", "dissent"]),
            "Revealed red lines": record.revealed_lines(),
            "Revealed notes": pd.DataFrame(
                [(country, each.notes) for country, each in seat_view.positions.items() if each.notes],
                columns=["Country", "Notes"],
            ),
            "Indicators": pd.DataFrame(list(indicators.values())),
        }
    )
