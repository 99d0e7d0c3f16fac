"""A party's briefing: two A4 pages in one file. The figures are those of `nile.decisions.stakes`."""

from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import shorten

from nile.basin.demands import growth_in_words
from nile.basin.scenario import Scenario
from nile.basin.schema import EverydayTerm
from nile.decisions.bad_years import Years
from nile.decisions.stakes import PartyStakes, Stake, sign_of_change, stakes_of
from nile.decisions.what_if import DAMS, GROWTH, WEATHER, Sensitivity
from nile.fronts.front import Front
from nile.fronts.rules import policy_title
from nile.language import _, later, listed, plural, reader, translation_note
from nile.objective import Objective
from nile.reports.page import template
from nile.reports.sketches import Sketch, round_ticks
from nile.rules.rule import Rule

_MOST_INTERESTS, _MOST_ASSUMPTIONS = 3, 4
_MOST_DESCRIPTION_CHARACTERS = 500
_COLUMNS_PX, _GUTTER_PX = 492, 10
_BETTER, _WORSE = 1, -1
"""As `standing` gives them."""


@dataclass(frozen=True)
class _Wording:
    """The words for a yearly figure."""

    amount: str
    decimals: int
    bad_year: str
    caption: str


_BCM, _METRES, _FLOW = later("{number} BCM"), later("{number} m"), later("{number} m³/s")
_WORDINGS = {
    "shortage": _Wording(_BCM, 2, later("More than {amount} short"), later("Shortage, BCM")),
    "energy": _Wording(later("{number} TWh"), 2, later("Less than {amount}"), later("Energy, TWh")),
    "lowest_power": _Wording(later("{number} MW"), 0, later("A month under {amount}"), later("Weakest month, MW")),
    "lowest_level": _Wording(_METRES, 1, later("The lake falls below {amount}"), later("Lowest level, m")),
    "highest_level": _Wording(_METRES, 1, later("The lake rises above {amount}"), later("Highest level, m")),
    "lowest_flow": _Wording(_FLOW, 0, later("A month under {amount}"), later("Lowest month, m³/s")),
    "highest_flow": _Wording(_FLOW, 0, later("A month over {amount}"), later("Highest month, m³/s")),
    "volume": _Wording(_BCM, 2, later("Less than {amount} flows"), later("Flow, BCM")),
    "swing": _Wording(_FLOW, 0, later("A monthly change over {amount}"), later("Largest change, m³/s")),
    "unturbined": _Wording(_BCM, 2, later("More than {amount} makes no power"), later("Water past no turbine, BCM")),
}
_HEADLINES = {
    "shortage": later("With no agreement, {party}'s chance of a year of water shortage by {year} is {chance}."),
    "energy": later("With no agreement, {party}'s chance of a year of low hydropower by {year} is {chance}."),
    "lowest_power": later("With no agreement, {party}'s chance of a month of low power by {year} is {chance}."),
    "highest_flow": later("With no agreement, {party}'s chance of a month of high water by {year} is {chance}."),
}
_OTHER_HEADLINE = later("With no agreement, {party}'s chance of a bad year for “{interest}” by {year} is {chance}.")
_CAUSES = {WEATHER: later("Dry and wet years"), GROWTH: later("Growing use")}
_WITHOUT = {
    WEATHER: later("Without dry and wet years"),
    GROWTH: later("Without growing use"),
    DAMS: later("Without {dams}"),
}
_PERCENT = later("{number}%")
_ASSUMPTIONS = {
    "flow": (later("The rivers' mean flow"), _PERCENT),
    "evaporation": (later("Evaporation from lakes"), _PERCENT),
    "persistence": (later("Correlation between years"), "{number}"),
    "variability": (later("{subject}: yearly variation"), _PERCENT),
    "loss": (later("{subject}: water lost"), _PERCENT),
    "demand": (later("{subject}'s demand today"), _BCM),
    "growth": (later("Yearly growth of {subject}'s use"), _PERCENT),
    "start": (later("{subject}'s starting level"), _METRES),
}
_RATES = {
    "shortage": later("1 BCM is taken to water {number} hectares for a year ({basis})."),
    "energy": later("1 TWh is taken to supply {number} people for a year ({basis})."),
}
_BASES = {
    "sourced": later("a sourced figure"),
    "derived": later("derived from sourced figures"),
    "recalled": later("a recalled figure, not checked"),
    "assumed": later("an assumed figure"),
}


def briefing(front: Front, policy: str | int, scenario: Scenario, party: str, baseline_rule: Rule | None = None) -> str:
    """HTML that needs no network. No agreement is by default the scenario's own."""
    return briefing_page(stakes_of(front, policy, scenario, party, baseline_rule))


def briefing_page(figures: PartyStakes) -> str:
    """As `briefing`, from figures that are worked out already."""
    return template("briefing.html").render(
        page=_Page(figures),
        figures=figures,
        sign_of_change=sign_of_change,
        reader=reader(),
        translation_note=translation_note(),
    )


def _roughly(number: float) -> str:
    """To two digits."""
    rounded = float(f"{abs(number):.2g}")
    return _("{number} million", number=f"{rounded / 1e6:,g}") if rounded >= 1e6 else f"{rounded:,.0f}"


class _Page:
    """The sentences, numbers and charts that the template places."""

    def __init__(self, figures: PartyStakes) -> None:
        self._figures, self._basin, futures = figures, figures.scenario.basin, figures.scenario.futures
        self.stakes = figures.stakes[:_MOST_INTERESTS]
        self.assumptions = figures.sensitivities[:_MOST_ASSUMPTIONS]
        self.futures, self.years, self.first_year = len(futures), futures.months // 12, futures.first_year
        self.last_year = self.first_year + self.years - 1
        self._leading = next((each for each in self.stakes if each.alone.years.chance), None)
        self.policy = policy_title(figures.policy)
        self.dams = listed(dam.label for dam in self._basin.dams_in_question)
        self.demands = growth_in_words(self._basin)

    def description(self) -> str:
        words = self._figures.description
        return shorten(_(words), _MOST_DESCRIPTION_CHARACTERS, placeholder=" …") if words else ""

    def percent(self, share: float) -> str:
        """What can happen, or fail to, is never rounded to a certainty."""
        percent, decimals = float(100 * share), 0
        if 0 < min(share, 1 - share) < 0.01:
            decimals = 1
            while round(percent, decimals) in (0, 100):
                decimals += 1
        return _("{number}%", number=f"{percent:.{decimals}f}")

    def number(self, interest: Objective, value: float) -> str:
        return _("{number}%", number=f"{100 * value:z.1f}") if interest.is_share else interest.written(value)

    def unit(self, interest: Objective) -> str:
        if interest.is_share:
            return _("of all months")
        if self._basin.indicators[interest.name].measure == "firm_power":
            return _("MW, reached in 95% of months")
        if self._basin.indicators[interest.name].measure == "peak_flow":
            return _("m³/s, highest month")
        return _(interest.unit)

    def amount(self, years: Years, value: float) -> str:
        wording = _WORDINGS[years.figure]
        return _(wording.amount, number=f"{value:z,.{wording.decimals}f}")

    def bad_year(self, years: Years) -> str:
        return _(_WORDINGS[years.figure].bad_year, amount=self.amount(years, years.threshold))

    def caption(self, years: Years) -> str:
        return _(_WORDINGS[years.figure].caption)

    def headline(self) -> str:
        """On the first interest that has a bad year."""
        party, stake = self._figures.party, self._leading
        if stake is None:
            return _("With no agreement, {party} has no bad year in these runs.", party=party)
        years, interest = stake.alone.years, stake.interest.title
        if self.futures == 1:
            return plural(
                "With no agreement, {party} has {count} bad year for “{interest}” by {year}.",
                "With no agreement, {party} has {count} bad years for “{interest}” by {year}.",
                int(years.is_bad.sum()),
                party=party,
                interest=interest,
                year=self.last_year,
            )
        sentence = _HEADLINES.get(years.figure, _OTHER_HEADLINE)
        return _(sentence, party=party, chance=self.percent(years.chance), interest=interest, year=self.last_year)

    def findings(self) -> Iterator[str]:
        """On all of the party's interests, also those for which the page has no column."""
        party, policy = self._figures.party, self.policy
        if self._leading and self.futures > 1:
            before, after = self._leading.alone.years, self._leading.agreed.years
            yield _(
                "With the policy {policy} it is {chance}, and in the worst 10% of futures "
                "the worst year goes from {before} to {after}.",
                policy=policy,
                chance=self.percent(after.chance),
                before=self.amount(before, before.worst_year_tail),
                after=self.amount(after, after.worst_year_tail),
            )

        def titles(sign: int, in_drought: bool) -> str:
            chosen = []
            for stake in self._figures.stakes:
                agreed = stake.agreed_in_drought if in_drought else stake.agreed
                alone = stake.alone_in_drought if in_drought else stake.alone
                if sign_of_change(stake.interest, agreed.value, alone.value) == sign:
                    chosen.append(_("“{title}”", title=stake.interest.title))
            return listed(chosen)

        if gains := titles(_BETTER, in_drought=False):
            yield _("Over all futures the policy does better on {interests}.", interests=gains)
        if losses := titles(_WORSE, in_drought=False):
            yield _("Over all futures the policy does worse on {interests}.", interests=losses)
        if not gains and not losses:
            yield _("On average the policy makes no noticeable difference to {party}.", party=party)
        if gains := titles(_BETTER, in_drought=True):
            yield _("In a severe drought it does better on {interests}.", interests=gains)
        if losses := titles(_WORSE, in_drought=True):
            yield _("In a severe drought it does worse on {interests}.", interests=losses)

    def verdict(self) -> str:
        verdict = self._figures.verdict
        if verdict.is_deal:
            return _("The policy is a deal: on average some party gains, and none is noticeably worse off.")
        if verdict.losses:
            losers = listed(dict.fromkeys(each.country for each in verdict.losses))
            return _("The policy is not a deal: it means a noticeable loss for {parties}.", parties=losers)
        return _("The policy is not a deal: no party would notice a gain.")

    def without(self, cause: str) -> str:
        return _(_WITHOUT[cause], dams=self.dams)

    def overall(self, interest: Objective, value: float) -> str:
        unit = _("of all months") if interest.is_share else interest.unit
        return _("{number} {unit}", number=self.number(interest, value), unit=unit)

    def cause_bar(self, stake: Stake, years: Years) -> float:
        """Its length, as a share of the column's longest."""
        shares = [each.years.share_of_years for each in (stake.alone, *stake.without.values()) if each]
        return round(years.share_of_years / (max(shares) or 1), 3)

    def assumption_bar(self, interest: Objective, value: float) -> float:
        """What nobody would notice stays short."""
        values = [abs(means[interest]) for each in self.assumptions for means in each.alone]
        return round(abs(value) / max(*values, 5 * interest.noticeable), 3)

    def main_causes(self, stake: Stake) -> list[str]:
        if not stake.alone.years.chance:
            return [_("No bad year to explain")]
        return [self.dams if each == DAMS else _(_CAUSES[each]) for each in stake.main_causes] or [_("No single one")]

    def _sketch(self, height: int, low: float, high: float) -> Sketch:
        width = _COLUMNS_PX // len(self.stakes) - _GUTTER_PX
        return Sketch(width, height, self.first_year, self.years, round_ticks(low, high))

    def chance_sketch(self) -> Sketch:
        """One scale for all interests."""
        highest = max(100 * each.alone.years.chance_by_year.max() for each in self.stakes)
        sketch = self._sketch(96, 0, max(highest, 10))
        return sketch if sketch.ticks[-1] <= 100 else self._sketch(96, 0, 100)

    def drought_sketch(self, stake: Stake) -> Sketch:
        """A small difference is not blown up to fill the chart."""
        years = stake.alone_in_drought.years
        means = [*years.mean_by_year, *stake.agreed_in_drought.years.mean_by_year]
        low = 0 if years.figure == "shortage" else min(*means, years.threshold)
        return self._sketch(100, low, max(*means, years.threshold))

    def everyday(self) -> Iterator[str]:
        """The party's water and its energy, in hectares, people and dollars where the basin gives the rates."""
        for stake in self._figures.stakes:
            indicator, interest = self._basin.indicators[stake.interest.name], stake.interest
            if not indicator.is_of_party or not sign_of_change(interest, stake.agreed.value, stake.alone.value):
                continue
            gain = interest.gain(stake.agreed.value, stake.alone.value)
            if term := self._terms().get(indicator.measure):
                yield _in_everyday_terms(term, gain)
            if indicator.measure == "energy" and (tariff := self._basin.tariff_usd_per_mwh):
                values = {"dollars": _roughly(gain * 1e6 * tariff), "tariff": f"{tariff:g}"}
                if gain > 0:
                    yield _("At {tariff} dollars a MWh, the energy gained is worth {dollars} dollars a year.", **values)
                else:
                    yield _("At {tariff} dollars a MWh, the energy lost is worth {dollars} dollars a year.", **values)

    def everyday_in_drought(self) -> Iterator[str]:
        for stake in self._figures.stakes:
            indicator = self._basin.indicators[stake.interest.name]
            if not indicator.is_of_party or not (term := self._terms().get(indicator.measure)):
                continue
            worst = [each.years.worst_year for each in (stake.alone_in_drought, stake.agreed_in_drought)]
            alone, agreed = (_roughly(each * term.per_unit) for each in worst)
            if term.measure == "energy":
                yield _(
                    "With the drought, the worst year's energy supplies {alone} people with no agreement, "
                    "and {agreed} with the policy.",
                    alone=alone,
                    agreed=agreed,
                )
            elif max(worst) >= stake.interest.noticeable:
                yield _(
                    "With the drought, the worst year lacks the water of {alone} hectares with no agreement, "
                    "and of {agreed} with the policy.",
                    alone=alone,
                    agreed=agreed,
                )

    def _terms(self) -> dict[str, EverydayTerm]:
        return {term.measure: term for term in self._basin.everyday_terms if term.party == self._figures.party}

    def rates(self) -> list[str]:
        """The sentences that own up to the rates behind the everyday terms."""
        terms = self._terms().values()
        return [_(_RATES[term.measure], number=_roughly(term.per_unit), basis=_(_BASES[term.basis])) for term in terms]

    def assumption(self, sensitivity: Sensitivity) -> tuple[str, list[str]]:
        """Its title and its two ends."""
        title, amount = _ASSUMPTIONS[sensitivity.kind]
        ends = [_(amount, number=f"{float(f'{end:.3g}'):,g}") for end in sensitivity.ends]
        return _(title, subject=sensitivity.subject), ends

    def robustness(self, interest: Objective) -> str:
        """In how many runs with one assumption changed the policy beats no agreement, or loses to it."""
        standings = [
            sign_of_change(interest, agreed[interest], alone[interest])
            for each in self._figures.sensitivities
            for alone, agreed in zip(each.alone, each.agreed, strict=True)
        ]
        return _("Better in {better}, worse in {worse}", better=standings.count(_BETTER), worse=standings.count(_WORSE))

    def setting(self) -> Iterator[str]:
        basin, record = self._basin, self._figures.scenario.record
        if record is not None:
            yield _("The flows are those of {record}.", record=record.label)
        if left_out := [part.label for part in basin.river if part.left_out]:
            yield _("Left out of the river: {parts}.", parts=listed(left_out))
        if further := [each.interest.title for each in self._figures.stakes[_MOST_INTERESTS:]]:
            yield _("No room is left for {interests}.", interests=listed(further))


def _in_everyday_terms(term: EverydayTerm, gain: float) -> str:
    number = _roughly(gain * term.per_unit)
    if term.measure == "shortage" and gain > 0:
        return _("In an average year the policy brings water for {number} more hectares.", number=number)
    if term.measure == "shortage":
        return _("In an average year the policy leaves {number} more hectares without water.", number=number)
    if gain > 0:
        return _("In an average year the policy adds the electricity of {number} people.", number=number)
    return _("In an average year the policy costs the electricity of {number} people.", number=number)
