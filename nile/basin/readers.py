"""What a basin's names are called in each language."""

from functools import cache

from nile.basin.files import load_basin
from nile.basin.schema import Basin
from nile.basin.stresses import stresses_of
from nile.language import ENGLISH, Reader, _, writing_for


@cache
def _usual_names(language: str) -> dict[str, str]:
    """The default basin's, which also serve older copies of it, and those of the stresses that every basin has."""
    basin = load_basin()
    with writing_for(Reader(language)):
        stresses = {each.title: _(each.title) for each in stresses_of(basin).values()}
    return stresses | basin.translations.get(language, {})


def reader_of(language: str, basin: Basin | None = None) -> Reader:
    if Reader(language).language == ENGLISH:
        return Reader()
    return Reader(language, _usual_names(language) | (basin.translations.get(language, {}) if basin else {}))
