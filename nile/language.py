"""Sentences for people. Each is whole, with named placeholders, so that it can be translated."""

from collections.abc import Iterable

import babel.lists


def _(message: str, /, **values: object) -> str:
    """The message in the reader's language, with its {placeholders} filled. Format numbers before passing them."""
    return message.format(**values) if values else message


def plural(one: str, many: str, count: int, /, **values: object) -> str:
    """As `_`, in the form that suits the count, which fills {count}."""
    return _(one if count == 1 else many, count=f"{count:,}", **values)


def later(message: str) -> str:
    """Marks a message in a constant, which `_` translates when it is shown."""
    return message


def named(name: str) -> str:
    """What the reader calls something in the basin: a party, a part's label, an indicator's title or a stress's."""
    return name


def listed(items: Iterable[str]) -> str:
    """Such as "A, B and C"."""
    return babel.lists.format_list([named(item) for item in items], locale="en_GB")
