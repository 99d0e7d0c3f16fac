"""A rule's sentences read as plain Python, sharing no code with the kernel.

The reader keeps no books. Each month it works everything out again from what the replay recorded before that month.
"""

import numpy as np

SECONDS = [days * 86_400 for days in (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)]
YEAR = sum(SECONDS)


def seconds(*months):
    return sum(SECONDS[month % 12] for month in months)


def in_month(term, month):
    return term[month % 12] if isinstance(term, tuple) else term


class Past:
    """One dam in one future. Levels and storages are those at each month's start."""

    def __init__(self, basin, dam, series):
        self.dam, self.first_month = dam, basin.water_year_starts - 1
        self.inflow, self.release, self.evaporation, self.power = (
            series[f"{dam.name}_{name}"].tolist()
            for name in ("inflow_m3s", "release_m3s", "evaporation_m3s", "power_mw")
        )
        self.storage = [dam.initial_storage_mcm * 1e6, *series[f"{dam.name}_storage_m3"].tolist()]
        self.level = [self.level_at(self.storage[0]), *series[f"{dam.name}_level_m"].tolist()]
        self.request = series.get(f"{dam.name}_request_m3s")
        self.natural = basin.network.natural_m3s(dam).tolist()
        self.least_flow = basin.network.reserved_m3s(dam)
        districts = [part for part in basin.network.below(dam) if part.kind == "district"]
        own = [series[f"{part.name}_demand_m3s"] for part in districts if part.country == dam.country]
        self.demand = sum(own, np.zeros(len(self.inflow))).tolist()

    def level_at(self, storage_m3):
        return float(np.interp(storage_m3 / 1e6, self.dam.storage_mcm, self.dam.level_m))

    def above(self, level_m, month):
        return self.storage[month] - 1e6 * float(np.interp(level_m, self.dam.level_m, self.dam.storage_mcm))

    def year_of(self, month):
        """The first is cut short."""
        start = month - (month - self.first_month) % 12
        return range(max(start, 0), start + 12)

    def volume(self, flows, start, stop):
        return sum(flows[month] * SECONDS[month % 12] for month in range(start, stop))

    def net_inflow(self, month):
        return self.natural[month % 12] if month < 0 else self.inflow[month] - self.evaporation[month]

    def flowed_in_before(self, month):
        """In the month before, as a rate over this one."""
        if month == 0:
            return self.natural[11]
        return max(0, self.net_inflow(month - 1)) * seconds(month - 1) / seconds(month)

    def spread(self, year_m3, month):
        """What is still owed, over the rest of the year."""
        year = self.year_of(month)
        return (year_m3 - self.volume(self.release, year.start, month)) / seconds(*range(month, year.stop))


def power_target_mw(clause, past, month):
    lower = [step for step in clause.steps if past.level[month] < step.below_level_m]
    return min(lower, key=lambda step: step.below_level_m).mw if lower else in_month(clause.mw, month)


def power(clause, past, month, lowest_m=-np.inf):
    plant, release = past.dam.plant, 0
    for _ in range(100):
        head_m = max(past.level_at(past.storage[month] - release * seconds(month)), lowest_m) - plant.tailwater_m
        watts = min(power_target_mw(clause, past, month), plant.capacity_mw) * 1e6
        needed = min(watts / (1000 * 9.80665 * plant.efficiency * max(head_m, 1e-9)), plant.turbine_flow_m3s)
        if needed - release < 1e-9:
            break
        release = needed
    return release


def least_for_power(clause, past, month):
    """The kernel refines the release only four times, which is too few where the fall would pass the lowest outlet."""
    limits = past.dam.limits
    outlet_m = max(level for level, flow in zip(limits.level_m, limits.max_m3s, strict=True) if not flow)
    return 0.99 * power(clause, past, month, min(outlet_m, past.level[month]))


def inflow(clause, past, month):
    if clause.period == "month":
        return clause.percent / 100 * past.flowed_in_before(month)
    year_m3 = sum(past.net_inflow(earlier) * seconds(earlier) for earlier in range(month - 12, month))
    for earlier in range(max(0, month - 12), month):
        year_m3 -= max(0, past.release[earlier] - past.request[earlier]) * seconds(earlier)
    return clause.percent / 100 * max(0, year_m3) / YEAR


def demand(clause, past, month):
    cut = max((cut.percent for cut in clause.cuts if past.storage[month] < cut.below_storage_bcm * 1e9), default=0)
    return past.demand[month] * clause.percent / 100 * (1 - cut / 100) + past.least_flow


def monthly_release(clause, past, month):
    return in_month(clause.m3s, month)


def refill(clause, past, month):
    for earlier in range(month, -1, -1):
        if past.level[earlier] >= clause.restored_level_m:
            break
        if past.level[earlier] < clause.fallen_level_m:
            return past.flowed_in_before(month) * (1 - clause.keep_percent / 100)
    return 0


def flood_level(clause, past, month):
    ahead = [month]
    while ahead[-1] % 12 + 1 != clause.by_month:
        ahead.append(ahead[-1] + 1)
    if any(later % 12 + 1 == clause.from_month for later in ahead[1:]):
        return 0
    coming_m3 = sum(
        max(past.inflow[later % 12 : month : 12], default=past.natural[later % 12]) * seconds(later) for later in ahead
    )
    return (past.above(clause.level_m, month) + coming_m3) / seconds(*ahead)


def duty_a_year_m3(clause, past, month):
    """None unless the duty is in force."""
    this_year, flows = past.year_of(month).start, past.release if clause.trigger == "release" else past.inflow
    for start in range(this_year, this_year - 12 * clause.over_years, -12):
        first = start - 12 * clause.mean_of_years
        if first >= 0 and past.volume(flows, first, start) / clause.mean_of_years < clause.below_bcm * 1e9:
            return clause.percent / 100 * max(0, past.above(clause.above_level_m, start)) / clause.over_years
    return None


def owed_for_the_year_m3(clause, past, month):
    """As far as it is known at the start of this month."""
    year = past.year_of(month)
    so_far = range(year.start, month + 1)
    if clause.kind == "yearly-release":
        return clause.bcm * 1e9 * seconds(*year) / YEAR
    if clause.kind == "drought-duty":
        duty_m3 = duty_a_year_m3(clause, past, month)
        return 0 if duty_m3 is None else duty_m3 + sum(past.flowed_in_before(each) * seconds(each) for each in so_far)
    for checked in so_far:
        if checked % 12 + 1 == clause.check_month and checked >= 12:
            inflow_bcm = past.volume(past.inflow, checked - 12, checked) / 1e9
            if inflow_bcm <= max(clause.inflow_bcm):
                by_inflow = [np.interp(past.level[year.start], clause.level_m, row) for row in clause.release_bcm]
                return float(np.interp(inflow_bcm, clause.inflow_bcm, by_inflow)) * 1e9
    return 0


def yearly(clause, past, month):
    return past.spread(owed_for_the_year_m3(clause, past, month), month)


USUAL = {"power": power, "inflow": inflow, "demand": demand}
LEAST = {
    "monthly-release": monthly_release,
    "refill": refill,
    "flood-level": flood_level,
    **dict.fromkeys(("yearly-release", "release-table", "drought-duty"), yearly),
}


def is_addition(clause):
    return clause.kind == "help" or (clause.kind == "drought-duty" and clause.on_top_of == "release")


def read_month(rule, pasts, month, for_power):
    """Each dam's request, and by the place of each clause in force the release that it asks for."""
    requests, helps, asked, readers = {}, {}, {}, USUAL | LEAST | {"power": for_power}
    for name, past in pasts.items():
        own = {place: clause for place, clause in enumerate(rule.clauses) if clause.dam == name}
        if not own:
            continue
        releases = [] if any(clause.kind in USUAL for clause in own.values()) else [past.flowed_in_before(month)]
        for place, clause in own.items():
            if clause.kind in readers and not is_addition(clause):
                asked[place] = readers[clause.kind](clause, past, month)
                releases.append(asked[place])
        usual = release = max(releases)
        offered = 0
        for place, clause in own.items():
            if not is_addition(clause):
                continue
            if clause.kind == "help" and pasts[clause.to_dam].level[month] < clause.below_level_m:
                offered = max(offered, clause.bcm_a_year * 1e9 / YEAR)
                asked[place] = usual + clause.bcm_a_year * 1e9 / YEAR
            elif clause.kind == "drought-duty" and (duty_m3 := duty_a_year_m3(clause, past, month)) is not None:
                asked[place] = usual + duty_m3 / YEAR
            release = max(release, asked.get(place, 0))
        for place, clause in own.items():
            if clause.kind == "pass-on" and helps.get(clause.from_dam):
                release = asked[place] = release + helps[clause.from_dam]
        for clause in own.values():
            if clause.kind == "ramp" and month:
                release = min(max(release, past.release[month - 1] - clause.m3s), past.release[month - 1] + clause.m3s)
        for clause in own.values():
            if clause.kind == "floor":
                release = min(release, max(0, past.above(clause.level_m, month)) / seconds(month))
        requests[name] = min(release, past.dam.largest_request_m3s)
        helps[name] = min(offered, max(0, release - usual))
    return requests, asked


def shortfall(clause, past, month, asked_by_month):
    """By how much the dam missed the clause in the period that holds this month, as a multiple of what is tolerated."""
    if clause.kind == "power":
        target_mw = power_target_mw(clause, past, month)
        return (target_mw - past.power[month]) / (0.005 * target_mw)
    if clause.kind == "flood-level":
        return (past.level[month + 1] - clause.level_m) / 0.1 if month % 12 + 1 == clause.by_month else 0
    if clause.kind == "ramp":
        return (abs(past.release[month] - past.release[month - 1]) - clause.m3s) / 0.5 if month else 0
    if LEAST.get(clause.kind) is not yearly:
        return (asked_by_month[month] - past.release[month]) / 0.5
    year = past.year_of(month)
    if year.stop > len(past.release):
        return 0
    if is_addition(clause):
        owed_m3 = past.volume(asked_by_month, year.start, year.stop)
    else:
        owed_m3 = owed_for_the_year_m3(clause, past, year[-1])
    return (owed_m3 - past.volume(past.release, year.start, year.stop)) / seconds(*year) / 0.5
