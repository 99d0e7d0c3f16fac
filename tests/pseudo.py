"""A pseudo-language with no Latin letter in it, so that whatever is not translated stands out.

Run as a script, it is a launcher for `browser.Server`.
"""

import html
import re
import runpy
import string
import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

from babel.messages import Catalog
from babel.messages.pofile import write_po

from nile import language
from nile.basin import readers
from nile.basin.files import DEFAULT_BASIN, load_basin, shipped_basins
from nile.fronts.files import shipped_fronts
from nile.fronts.rules import preset_rules
from nile.locale import messages

PSEUDO = (sys.executable, __file__)
"""A launcher whose server has the pseudo-language in place of Arabic and of Amharic."""
WORKSHOP_BASINS = ("eastern-nile", "practice-river")
NOT_TRANSLATED = {"MONES", "EMODPS", "IGD", "English", "nile", "basin"}
"""Names of methods, English's own name, and the command `nile --basin`."""

_ALPHABETS = {"ar": "ابتثجحخدذرزسشصضطظعغفقكلمنه", "am": "ሀለሐመሠረሰሸቀበተቸኀነኘአከኸወዐዘዠየደጀገ"}
_TEXTS = """() => {
  const texts = [];
  const visit = node => {
    if (node.nodeType === Node.TEXT_NODE) texts.push(node.data);
    if (node.nodeType === Node.ELEMENT_NODE) {
      const style = getComputedStyle(node);
      if (style.display === "none" || node.matches("style, script, noscript, [data-testid=stIconMaterial]")) return;
      for (const name of ["aria-label", "title", "alt", ...(node.value ? [] : ["placeholder"])])
        if (node.hasAttribute(name)) texts.push((name === "aria-label" ? "\\0" : "") + node.getAttribute(name));
      if (node.matches("input:not([type=checkbox], [type=radio], [type=hidden]), textarea")) texts.push(node.value);
      if (node.drawnTexts) texts.push(...node.drawnTexts);
      if (node.shadowRoot) visit(node.shadowRoot);
    }
    node.childNodes.forEach(visit);
  };
  visit(document.body);
  return texts;
}"""
WATCH_CANVASES = """{
  const drawing = CanvasRenderingContext2D.prototype, {fillText, clearRect} = drawing;
  drawing.clearRect = function (...box) {
    this.canvas.drawnTexts?.clear();
    clearRect.apply(this, box);
  };
  drawing.fillText = function (text, ...place) {
    (this.canvas.drawnTexts ??= new Set()).add(String(text));
    fillText.call(this, text, ...place);
  };
}"""
"""For `page.add_init_script`. A page's texts then include those on its canvases."""
# What Streamlit says only to screen readers, keyboards and in its icons' tips, and offers no way to change.
_THEIR_WORDS = re.compile(
    r"\0(?:Help for|Remove) |\0(?:App pages|(?:Collapse |Expand )?[Ss]idebar|Decrement|Increment|Open|Close|Clear all"
    r"|Clear value|Selected values|file upload|Link to heading|Fullscreen|Help|Search|Download as CSV"
    r"|Show password|Show/hide columns|Scroll tabs (?:left|right))$|(?<=.) — (?:start|end)$|Skip to main content$"
)


def disguised(text, code):
    """Placeholders stay."""
    letters = str.maketrans(string.ascii_letters, 2 * _ALPHABETS[code])
    return re.sub(r"\{\w*\}|[^{]+", lambda part: part[0] if part[0][0] == "{" else part[0].translate(letters), text)


_messages = cache(messages)


@cache
def pseudo_catalogue(code):
    made = Catalog(code, fuzzy=False)
    for message in filter(lambda each: each.id, _messages()):
        if message.pluralizable:
            singular = 1 if code == "ar" else 0
            forms = [message.id[form != singular] for form in range(made.num_plurals)]
            made.add(message.id, tuple(disguised(form, code) for form in forms))
        else:
            made.add(message.id, disguised(message.id, code))
    return made


def _forget():
    for each in (*vars(language).values(), *vars(readers).values()):
        if hasattr(each, "cache_clear") and each.__module__ in (language.__name__, readers.__name__):
            each.cache_clear()


def shown_names(basin):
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


@contextmanager
def pseudo_languages():
    """In this process. The shipped basins' names are disguised too."""
    names = [name for basin in WORKSHOP_BASINS for name in shown_names(load_basin(basin))]
    usual_names = readers._usual_names

    @cache
    def with_names(code):
        return usual_names(code) | {name: disguised(name, code) for name in names}

    with tempfile.TemporaryDirectory() as folder:
        for code in language.TRANSLATED:
            with Path(folder, f"{code}.po").open("wb") as file:
                write_po(file, pseudo_catalogue(code))
        _forget()
        with patch.object(language, "CATALOGUES", Path(folder)), patch.object(readers, "_usual_names", with_names):
            yield
    _forget()


def latin_words(text, allowed=()):
    """Other than the names of policies, fronts, rules and basins, and the allowed words."""
    names = sorted([*shipped_fronts(), *preset_rules(), *shipped_basins()], key=len, reverse=True)
    text = re.sub(rf"\b(?:{'|'.join(names)})(?:-\d+)?\b", " ", text)
    return set(re.findall("[A-Za-z]+", text)) - NOT_TRANSLATED - set(allowed)


def texts_of(page):
    """All that a page shows or says to a screen reader, in its charts and its shadow DOM too."""
    return [_THEIR_WORDS.sub("", text).lstrip("\0") for text in page.evaluate(_TEXTS)]


def untranslated(page, allowed=()):
    return latin_words("\n".join(texts_of(page)), allowed)


def text_in(document):
    """Of an HTML file."""
    document = re.sub(r"<(style|script).*?</\1>", " ", document, flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]*>", " ", document))


def numbers_in(text):
    return sorted(re.findall(r"\d+(?:[.,]\d+)*", text))


if __name__ == "__main__":
    del sys.argv[:3]  # this file, and "python -m"
    with pseudo_languages():
        runpy.run_module(sys.argv[0], run_name="__main__")
