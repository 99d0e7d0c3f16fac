"""Which inflow and which unit a heading stands for."""

import re
from difflib import SequenceMatcher

from nile.basin.dates import month_named
from nile.basin.reading import Unit
from nile.basin.schema import Basin
from nile.errors import InputError
from nile.tables.table import normalise, quoted

_CUBIC_METRES = r"(m3|cum|cubicmet(er|re)s?)"
_MILLIONS = rf"(mcm|mm3|hm3|(millions?(of)?|mio|106|1e6){_CUBIC_METRES})"
_A_MONTH = r"((per|a)?(month|mo)1?)?"
_UNIT_SPELLINGS: dict[Unit, str] = {
    "mcm-day": rf"{_MILLIONS}(per|a)?(day|d)1?",
    "mcm": _MILLIONS + _A_MONTH,
    "bcm": rf"(bcm|bm3|km3|milliards?|(billions?(of)?|milliards?(of)?|109|1e9){_CUBIC_METRES})" + _A_MONTH,
    "m3s": rf"{_CUBIC_METRES}(per)?(s|sec|second)1?|cms|cumecs?",
}
_ANY_UNIT = "|".join(_UNIT_SPELLINGS.values())
_FILLER = (
    "(?:flows?|inflows?|streamflows?|discharges?|volumes?|runoff|q|mean|average|total|monthly|daily|tendaily|observed"
    "|recorded|natural|naturali[sz]ed|river|station|gauge|gage|at|of|the|in|units?|data)"
)
_KEYS = {
    "trace": "trace",
    "station": "station|stationname|river|gauge|site",
    "year": "years?|yr|yyyy|calendaryear",
    "water year": "(water|hydro|hydrologic|hydrological)years?|wy",
    "month": "months?|mon|mm",
    "day": "day|dd",
    "dekad": "de[ck]ade?",
    "date": "dates?|datetime|timestamp|timestep|period|yyyymm(dd)?|date(time)?utc|yearmonth|monthyear",
    "unit": "units?",
    "time": "time|hhmm",
}
_NO_FLOW = re.compile(
    r"flag|quality|remark|comment|note|code|source|status|total$|annual|yearly|^sum$|^mean$|^average$"
)
_FOREIGN_UNIT = re.compile(
    r"(?i)(?<!\d )\b(cfs|cusecs?|ft[3³]/s|l/s|acre.?f(ee)?t|[MG]L/d(ay)?|m[3³]/d(ay)?|[mb]cm ?(/|per |a )(year|yr|a))\b"
)
_ANY_FLOW = re.compile(r"q(m3s)?$|(mean|monthly|daily)*((in|stream)?flow|discharge|runoff|volume|value)")
_MISSPELT = 0.8
"""The least likeness, from 0 to 1, of a misspelt name to the right one."""


def key_column(heading: str) -> str | None:
    """What a column says of its row, such as "year"."""
    text = normalise(heading)
    return next((key for key, spellings in _KEYS.items() if re.fullmatch(spellings, text)), None)


def is_no_flow(heading: str) -> bool:
    """Whether it heads flags, remarks or totals."""
    return bool(_NO_FLOW.search(normalise(heading)))


def unit_of(text: str) -> Unit | None:
    """The unit that a text is, apart from words such as "flow in"."""
    plain = normalise(text)
    return next(
        (unit for unit, each in _UNIT_SPELLINGS.items() if re.fullmatch(f"{_FILLER}*({each}){_FILLER}*", plain)), None
    )


def unit_within(text: str) -> Unit | None:
    """The unit in a heading or a title: the longest run of its words that is one. "MCM a year" is none."""
    words = re.findall(r"[^\W_]+", text[:300])
    for length in range(min(len(words), 6), 0, -1):
        for first in range(len(words) - length + 1):
            following = normalise("".join(words[first + length : first + length + 2]))
            unit = unit_of("".join(words[first : first + length]))
            if unit and not re.match(r"(per|a)?(year|yr|annum|week|day|hour)|(a|y|d|h)$", following):
                return unit
    return None


def foreign_unit(*texts: str) -> str | None:
    """One that is not converted, and must not be taken for m³/s."""
    found = (_FOREIGN_UNIT.search(text) for text in texts if not unit_within(text))
    return next((each[0] for each in found if each), None)


def is_generic(heading: str) -> bool:
    """Whether it names no river, as with "Discharge (m³/s)"."""
    return bool(re.fullmatch(rf"({_FILLER}|value|original|calculated){{0,5}}({_ANY_UNIT})?", normalise(heading)))


class InflowNames:
    """All that a basin's inflows are called."""

    def __init__(self, basin: Basin) -> None:
        self.known = ", ".join(inflow.name for inflow in basin.inflows)
        self._spellings = {
            inflow.name: {normalise(name) for name in (inflow.name, inflow.label, *inflow.other_names)} - {""}
            for inflow in basin.inflows
        }

    def is_heading(self, text: str) -> bool:
        """For finding the header row."""
        if len(text) >= 100:
            return False
        is_month = text.isalpha() and month_named(text) is not None
        return bool(is_month or key_column(text) or _ANY_FLOW.match(text) or self._mentioned(text))

    def _mentioned(self, text: str) -> list[str]:
        return [name for name, spellings in self._spellings.items() if any(each in text for each in spellings)]

    def inflow_in(self, heading: str) -> str | None:
        """The inflow that it names, with nothing else but a unit and words such as "flow"."""
        text = normalise(heading)[:200]
        if heading in self._spellings:
            return heading
        found = []
        for name in self._mentioned(text):
            own = "|".join(map(re.escape, self._spellings[name]))
            if text in self._spellings[name]:
                return name
            if re.fullmatch(rf"{_FILLER}{{0,5}}({own})({_FILLER}|{own}){{0,5}}({_ANY_UNIT})?{_FILLER}{{0,2}}", text):
                found.append(name)
        return found[0] if len(found) == 1 else None

    def lookalike(self, heading: str) -> str | None:
        """The inflow that a heading seems to be meant for, although it cannot be read as that."""
        text = normalise(heading)
        bare = normalise(re.sub(rf"(?i)[(\[].*|\b{_FILLER}\b", "", heading))
        for name, spellings in self._spellings.items():
            if any(
                (len(each) > 3 and each in text) or SequenceMatcher(None, each, bare).ratio() >= _MISSPELT
                for each in spellings
            ):
                return name
        return None

    def chosen(self, name: str) -> str:
        """The inflow that a user names."""
        if (inflow := self.inflow_in(name)) is None:
            raise InputError(f"there is no inflow {quoted(name)}; the basin has {self.known}")
        return inflow
