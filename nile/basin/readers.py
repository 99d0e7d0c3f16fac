"""What a basin's names are called in each language."""

from functools import cache

from nile.basin.files import DEFAULT_BASIN, load_basin
from nile.basin.measures import MEASURES
from nile.basin.schema import Basin
from nile.basin.stresses import stresses_of
from nile.language import ENGLISH, Reader, _, writing_for


@cache
def _usual_names(language: str) -> dict[str, str]:
    """The default basin's, which also serve older copies of it, and the stresses and units of every basin."""
    basin = load_basin()
    with writing_for(Reader(language)):
        words = [*(each.title for each in stresses_of(basin).values()), *(each.unit for each in MEASURES.values())]
        usual = {word: _(word) for word in words if _(word) != word}
    return usual | basin.translations.get(language, {})


def reader_of(language: str, basin: Basin | None = None) -> Reader:
    if Reader(language).language == ENGLISH:
        return Reader()
    return Reader(language, _usual_names(language) | (basin.translations.get(language, {}) if basin else {}))


def shown_names(basin: Basin) -> list[str]:
    """All of a basin file's own words that people see, and that its `translations` should therefore hold."""
    names = [*basin.countries, *basin.labels.values()]
    for dam in basin.dams:
        names += [*dam.markers_m, (dam.spillway and dam.spillway.title) or ""]
    for owner in (*basin.parties, *basin.river):
        names += [each.title for each in getattr(owner, "indicators", ())]
    for stress in basin.stresses:
        names += [stress.title, stress.description]
    if basin.name != DEFAULT_BASIN:
        names.append(basin.description)
    return list(dict.fromkeys(filter(None, names)))
