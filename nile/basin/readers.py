"""What a basin's names are called in each language."""

from functools import cache

from nile.basin.files import load_basin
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
    """Someone who reads this language, with its names for the basin's parts and parties."""
    if Reader(language).language == ENGLISH:
        return Reader()
    return Reader(language, _usual_names(language) | (basin.translations.get(language, {}) if basin else {}))
