"""Sentences for people, in the reader's language. Each is whole, with named placeholders.

What is stored, and whatever has no reader, is English. The catalogues are in locale/.
"""

import gettext
import io
import re
import string
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from nile.errors import InputError

if TYPE_CHECKING:
    from babel.messages import Catalog

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "ar": "العربية", "am": "አማርኛ"}
"""Each by its own name."""
TRANSLATED = [language for language in LANGUAGES if language != ENGLISH]
CATALOGUES = Path(__file__).with_name("locale")
_RIGHT_TO_LEFT = ("ar",)
_LIST_JOINTS = re.compile(", | and ")
_PROSE = re.compile(r"\b[a-z]+ [a-z]+\b")
_WORD = re.compile(r"[^\W\d]")
_PERCENTAGE = re.compile(r"\d[\d.,]*%")
_STARTS_IN_LATIN = re.compile(r"[A-Za-z].*[\u0600-\u06ff]")
_TELLING_LETTERS, _JOINT_LETTERS = 12, 2
_Message = str | Sequence[str]
"""One message, or its singular and its plural."""


@dataclass(frozen=True)
class Reader:
    language: str = ENGLISH
    names: Mapping[str, str] = field(default_factory=dict)
    """What they call the things in a basin."""

    def __post_init__(self) -> None:
        if self.language not in LANGUAGES:
            raise InputError(f"there is no language {self.language}; choose from {', '.join(LANGUAGES)}")

    @property
    def direction(self) -> str:
        return "rtl" if self.language in _RIGHT_TO_LEFT else "ltr"


_chosen: ContextVar[Reader | None] = ContextVar("reader", default=None)
_find_reader: Callable[[], Reader] = Reader


def find_readers_with(finder: Callable[[], Reader]) -> None:
    """For a server, which has another reader in each thread."""
    global _find_reader
    _find_reader = finder


def reader() -> Reader:
    return _chosen.get() or _find_reader()


@contextmanager
def writing_for(someone: Reader) -> Iterator[None]:
    token = _chosen.set(someone)
    try:
        yield
    finally:
        _chosen.reset(token)


@contextmanager
def in_english() -> Iterator[None]:
    """For what is stored or shared. `named` translates it when it is shown."""
    with writing_for(Reader()):
        yield


def _(message: str, /, **values: object) -> str:
    """The message with its {placeholders} filled. Format numbers before passing them. Names are translated too."""
    who = reader()
    return _filled(who, _translations(who.language).gettext(message) if message else "", values)


def plural(one: str, many: str, count: int, /, **values: object) -> str:
    """As `_`, in the form that suits the count, which fills {count}."""
    who = reader()
    return _filled(who, _translations(who.language).ngettext(one, many, int(count)), {"count": f"{count:,}"} | values)


def later(message: str) -> str:
    """Marks a message for the catalogues. `_` translates it when it is shown, or `named` once it is filled in."""
    return message


def named(text: str) -> str:
    """A name in the basin, or English that was written earlier from a message, such as an indicator's title.

    Anything else stays as it is.
    """
    who = reader()
    if who.language == ENGLISH:
        return text
    if text in who.names:
        return who.names[text]
    if all(name in who.names for name in _LIST_JOINTS.split(text)):
        return listed(_LIST_JOINTS.split(text))
    source = _source_of(text, who.language) if " " in text else None  # a lone word may be a policy's name
    if source is None:
        return text
    message, values = source[0], dict(source[1])
    if isinstance(message, str):
        return _(message, **values)
    return plural(message[0], message[1], int(values.pop("count", "1").replace(",", "")), **values)


def month_name(month: int, short: bool = False) -> str:
    """January is 1."""
    from babel.dates import get_month_names

    return get_month_names("abbreviated" if short else "wide", locale=reader().language)[month]


def listed(items: Iterable[str], alternatives: bool = False) -> str:
    """Such as "A, B and C", or "A, B or C"."""
    from babel.lists import format_list  # slow to import, and most commands need no list

    who = reader()
    locale = "en_GB" if who.language == ENGLISH else who.language
    words = format_list([_isolated(who, item) for item in items], "or" if alternatives else "standard", locale)
    return _directed(who, words)


def translation_note() -> str:
    """Empty in English."""
    unchecked = _("This is a machine translation, which no native speaker has checked.")
    return "" if reader().language == ENGLISH else f"{unchecked} {_('The English clauses are the ones simulated.')}"


def _isolated(who: Reader, value: object) -> str:
    """From right to left, a number or a Latin name would otherwise be torn apart by the words around it."""
    return f"\u2068{named(str(value))}\u2069" if who.direction == "rtl" else named(str(value))


def _filled(who: Reader, message: str, values: Mapping[str, object]) -> str:
    if who.direction == "rtl":
        message = _PERCENTAGE.sub("\u2068\\g<0>\u2069", message)
    text = message.format_map({name: _isolated(who, value) for name, value in values.items()}) if values else message
    return _directed(who, text)


def _directed(who: Reader, text: str) -> str:
    if who.direction == "ltr":
        return text
    text = text.replace("\u2069%", "%\u2069")  # the sign belongs to its number
    # The sentence runs from right to left even inside a chart, which does not, and even if it starts in Latin.
    return f"\u2067{text}\u2069" if "\u2068" in text or _STARTS_IN_LATIN.match(text) else text


def placeholders(message: str) -> set[str]:
    return {name for literal, name, style, conversion in string.Formatter().parse(message) if name is not None}


@cache
def _catalogue(language: str) -> "Catalog":
    from babel.messages.pofile import read_po

    with (CATALOGUES / f"{language}.po").open("rb") as file:
        return read_po(file, language)


@cache
def _translations(language: str) -> gettext.NullTranslations:
    """Compiled when first needed, so that a corrected file needs only a restart."""
    if language == ENGLISH:
        return gettext.NullTranslations()
    from babel.messages.mofile import write_mo

    write_mo(compiled := io.BytesIO(), _catalogue(language))
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))


@cache
def _patterns(language: str) -> list[tuple[int, _Message, re.Pattern[str]]]:
    """For each message with words of its own: its letters, and what it looks like when filled in. Longest first."""
    patterns = []
    for message in (each.id for each in _catalogue(language)):
        for form in [message] if isinstance(message, str) else message:
            pieces = [(literal, name) for literal, name, *rest in string.Formatter().parse(form)]
            own, names = "".join(literal for literal, name in pieces), [name for literal, name in pieces if name]
            if (letters := sum(map(str.isalpha, own))) > 1 and len(set(names)) == len(names):
                groups = {name: f"(?P<{name}>.+?)" for name in names} | {"count": r"(?P<count>\d[\d,]*)"}
                pattern = "".join(re.escape(literal) + (groups[name] if name else "") for literal, name in pieces)
                patterns.append((len(own), (letters, message, re.compile(pattern))))
    return [each for length, each in sorted(patterns, key=lambda pair: -pair[0])]


@lru_cache(10_000)
def _source_of(text: str, language: str) -> tuple[_Message, dict[str, str]] | None:
    """The message and the values from which an English text was written.

    A short message, such as "{count} of {futures}", would fit much other prose, so its values must be known too.
    """
    found = []
    for letters, message, pattern in _patterns(language):
        if match := pattern.fullmatch(text):
            prose = filter((_PROSE if letters > _JOINT_LETTERS else _WORD).search, match.groups())
            if letters >= _TELLING_LETTERS or all(_source_of(value, language) for value in prose):
                found.append((message, match.groupdict()))
    # "Flood at A, worst futures" is no flood at "A, worst futures".
    return min(found, key=lambda each: sum(", " in value for value in each[1].values()), default=None)
