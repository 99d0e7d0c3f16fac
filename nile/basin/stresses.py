"""Named stresses: those that every basin has, and those of its file."""

from nile.basin import demands
from nile.basin.assumptions import SHARED_GROWTH, assume
from nile.basin.fields import key_of
from nile.basin.schema import Basin, Spell, Stress
from nile.errors import InputError
from nile.language import _, in_english, later, plural

NO_STRESS = "none"


@in_english()
def _spell(name: str, title: str, start_year: int, years: int, flow_factor: float) -> Stress:
    spell = Spell.checked({"start_year": start_year, "years": years, "flow_factor": flow_factor}, title)
    when = plural("after {count} year", "after {count} years", start_year) if start_year else _("from the start")
    values = {"share": f"{flow_factor:.0%}", "when": when}
    if flow_factor > 1:
        description = plural(
            "{count} year at {share} of the mean flow or more, {when}",
            "{count} years at {share} of the mean flow or more, {when}",
            years,
            **values,
        )
    else:
        description = plural(
            "{count} year at {share} of the mean flow or less, {when}",
            "{count} years at {share} of the mean flow or less, {when}",
            years,
            **values,
        )
    return Stress(name=name, title=title, description=description, spell=spell)


def stresses_of(basin: Basin) -> dict[str, Stress]:
    """One of the file's takes the place of a usual one of its name."""
    usual = (
        Stress(name=NO_STRESS, title=later("No stress"), description=later("The assumptions as they are")),
        _spell("drought-now", later("Drought now"), 0, 7, 0.75),
        _spell("drought-later", later("Drought in ten years"), 10, 7, 0.75),
        _spell("floods", later("Floods"), 0, 5, 1.3),
        Stress(
            name="drier-climate",
            title=later("Drier climate"),
            description=later("All inflows 15% lower"),
            flow_factor=0.85,
        ),
        Stress(
            name="no-growth",
            title=later("No demand growth"),
            description=later("No demand grows"),
            assume={SHARED_GROWTH: 0},
        ),
        Stress(
            name="fast-growth",
            title=later("Fast demand growth"),
            description=later("Every demand grows at least 3% a year, with no ceiling"),
            least_growth=0.03,
        ),
    )
    return {stress.name: stress for stress in (*usual, *basin.stresses)}


def stress_named(basin: Basin, name: str) -> Stress:
    """One of the basin's, or a spell written as START:YEARS:FACTOR, such as 3:5:0.6."""
    known = stresses_of(basin)
    if name in known:
        return known[name]
    try:
        start_year, years, flow_factor = name.split(":")
        numbers = int(start_year), int(years), float(flow_factor)
    except ValueError as error:
        raise InputError(f"no stress {name}; choose from {', '.join(known)}, or write START:YEARS:FACTOR") from error
    return _spell("own", later("Own drought"), *numbers)


def under_stress(basin: Basin, stress: Stress) -> Basin:
    """The basin as the stress changes it."""
    try:
        basin = assume(basin, stress.assume)
    except InputError as error:
        raise InputError(f"The stress {stress.name}: {error}") from error
    if stress.least_growth is not None:
        basin = demands.with_least_growth(basin, stress.least_growth)
    for country, total_bcm in stress.fixed_demand_bcm.items():
        basin = demands.with_fixed_demand(basin, country, total_bcm)
    spells = (*basin.spells, stress.spell) if stress.spell else basin.spells
    return basin.changed(spells=spells, flow_factor=basin.flow_factor * stress.flow_factor)


def fixes_growth(stress: Stress) -> bool:
    """Whether the growth of demand is then no longer among the uncertainties."""
    return stress.least_growth is not None or SHARED_GROWTH in map(key_of, stress.assume)


@in_english()
def described(stress: Stress, horizon_months: int) -> str:
    """Its description, with how much of it fits into the horizon, if not all."""
    spell = stress.spell
    if spell is None or 12 * (spell.start_year + spell.years) <= horizon_months:
        return stress.description
    years = max(0, horizon_months / 12 - spell.start_year)
    if years == 1:
        return _("{stress}; only 1 year of it fits within the horizon", stress=stress.description)
    return _(
        "{stress}; only {years} years of it fit within the horizon", stress=stress.description, years=f"{years:.3g}"
    )
