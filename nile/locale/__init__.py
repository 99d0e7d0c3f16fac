"""The catalogues. `python -m nile.locale` brings them in line with the code, and lists what is amiss."""

import ast
from collections.abc import Iterator
from pathlib import Path

import jinja2
from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po
from jinja2 import nodes

from nile.files import shipped
from nile.fronts.rules import load_rule, preset_rules
from nile.language import CATALOGUES, TRANSLATED, placeholders

_MESSAGES_IN_CALL = {"_": 1, "later": 1, "plural": 2}


def _in_python(source: str) -> Iterator[list[object]]:
    """Babel's own extractor passes over calls inside others, and inside f-strings."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in _MESSAGES_IN_CALL:
            yield [
                each.value for each in node.args[: _MESSAGES_IN_CALL[node.func.id]] if isinstance(each, ast.Constant)
            ]


def _in_template(source: str) -> Iterator[list[object]]:
    for node in jinja2.Environment().parse(source).find_all(nodes.Call):
        if isinstance(node.node, nodes.Name) and node.node.name in _MESSAGES_IN_CALL:
            yield [
                each.value for each in node.args[: _MESSAGES_IN_CALL[node.node.name]] if isinstance(each, nodes.Const)
            ]


def messages() -> Catalog:
    """All that the code and the preset rules say."""
    found = Catalog()
    for package, folder in (("app", shipped("app")), ("nile", Path(__file__).parents[1])):
        for path in sorted([*folder.rglob("*.py"), *folder.rglob("*.html")]):
            place = f"{package}/{path.relative_to(folder).as_posix()}"
            for forms in (_in_python if path.suffix == ".py" else _in_template)(path.read_text("utf-8")):
                if forms:
                    found.add(str(forms[0]) if len(forms) == 1 else tuple(map(str, forms)), locations=[(place, 0)])
    for name in preset_rules():
        found.add(load_rule(name).description, locations=[(f"data/rules/{name}.toml", 0)])
    return found


def catalogue(language: str) -> Catalog:
    with (CATALOGUES / f"{language}.po").open("rb") as file:
        return read_po(file, language)


def problems(wanted: Catalog, translated: Catalog) -> Iterator[str]:
    """Missing translations, and placeholders that differ. A plural form may spell out its count."""
    for message in filter(lambda each: each.id, wanted):
        known = translated.get(message.id)
        forms = (
            [] if known is None or known.fuzzy else [known.string] if isinstance(known.string, str) else known.string
        )
        if len(forms or ()) != (translated.num_plurals if message.pluralizable else 1) or not all(forms or ()):
            yield f"missing: {message.id!r}"
            continue
        expected = placeholders(message.id[1] if message.pluralizable else str(message.id))
        optional = {"count"} if message.pluralizable else set()
        try:
            differ = any(placeholders(form) | optional != expected | optional for form in forms or ())
        except ValueError:  # a brace without its partner
            differ = True
        if differ:
            yield f"placeholders differ: {message.id!r}"


def update() -> None:
    wanted = messages()
    for language in TRANSLATED:
        (translated := catalogue(language)).update(wanted, no_fuzzy_matching=True, update_creation_date=False)
        with (CATALOGUES / f"{language}.po").open("wb") as file:
            write_po(file, translated, width=0, ignore_obsolete=True, include_lineno=False)
        for problem in problems(wanted, translated):
            print(f"{language}: {problem}")
