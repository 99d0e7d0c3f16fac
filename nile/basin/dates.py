"""The date of each row of a table.

Months are counted from January of the year 0. A season is a month of the year, from 0. A day of 0 stands for none.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache

import numpy as np
import pandas as pd

from nile.tables.table import Table
from nile.units import MONTH_NAMES, Booleans, Integers

# Spelled out, because the calendar module follows the machine's locale.
_MONTHS = "january february march april may june july august september october november december"
_MONTH_OF = {name[:length]: index for index, name in enumerate(_MONTHS.split()) for length in range(3, 10)}
_MONTH_OF |= {digits: index for index in range(12) for digits in (f"{index + 1}", f"{index + 1:02}")}
_TIME = re.compile(r"(t|\s)\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]m)?\s*(z|utc|gmt)?([+-]\d\d:?(\d\d)?)?")
_FILLER = re.compile(r"st|nd|rd|th|of|m|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?")
_ORDERS = {"DMY": "day/month/year", "MDY": "month/day/year", "YMD": "year/month/day"}
_EXCEL_DAY_0 = date(1899, 12, 30)
_EARLIEST_SHORT_YEAR = 1950
_UNREADABLE = -1
_DAY = r"0?[1-9]|[12]\d|3[01]"
_TWO_YEARS = re.compile(r"(\d{4})\s*[/–-]\s*(\d{4}|\d\d?)")
_EVE_IN_UTC = re.compile(r"\d{4}-\d\d-\d\d[T ](1[3-9]|2[0-3]):(00|15|30)(:00(\.0+)?)?\s*(Z|UTC|GMT|\+00(:?00)?)")
_FEW_BREAKS = 0.1
"""The share of the rows that may be out of order."""


def month_label(month: int) -> str:
    return f"{MONTH_NAMES[month % 12]} {month // 12}"


def month_named(text: str) -> int | None:
    """From 0, for an English name or a number."""
    return _MONTH_OF.get(_plain(text).removesuffix("."))


def read_months(table: Table, heading: str) -> Integers:
    """As seasons."""
    return _read_column(table, heading, _month, "is not a month from 1 to 12, or its English name")


def read_days(table: Table, heading: str) -> Integers:
    return _read_column(table, heading, _day, "is not a day")


def read_years(table: Table, heading: str) -> tuple[Integers, bool]:
    """The years, and whether they are split, as in 2001/02. A year that is written once holds until the next."""
    cells = list(table.cells(heading))
    for row in range(1, len(cells)):
        cells[row] = cells[row] if cells[row].strip() else cells[row - 1]
    years = _read_column(table.with_cells(heading, cells), heading, _year, "is not a year")
    return years, bool(_TWO_YEARS.fullmatch(_plain(cells[0].strip())))


def year_start(years: Integers, seasons: Integers) -> int | None:
    """The month, from 0, in which years must begin for the rows to run in order. None if they are in no order."""
    is_new_month = np.append(True, (np.diff(years) != 0) | (np.diff(seasons) != 0))
    starts = np.arange(12)[:, None]
    steps = np.diff(12 * years[is_new_month] + (seasons[is_new_month] - starts) % 12)  # by start and row
    breaks_forward = ((steps <= 0) | (steps >= 12)).sum(axis=1)
    breaks_backward = ((steps >= 0) | (steps <= -12)).sum(axis=1)
    breaks = np.minimum(breaks_forward, breaks_backward)
    start = int(breaks.argmin()) if breaks.min() < breaks[0] / 2 else 0
    return start if breaks[start] <= _FEW_BREAKS * steps.shape[1] else None


def read_dates(table: Table, heading: str) -> tuple[Integers, Integers, list[str]]:
    """The months, the days, and notes on how they were read."""
    codes, texts = distinct_cells(table, heading)
    parts, months_by_order, days_by_order = _parsed(tuple(texts))
    unreadable = months_by_order == _UNREADABLE

    def first_row(wrong: Booleans) -> int:
        return int(wrong[codes].argmax())

    if unreadable.all(axis=0).any():
        raise table.error(first_row(unreadable.all(axis=0)), heading, "is not a date; write it as 2027-01")
    if unreadable.any(axis=1).all():
        usual = unreadable.sum(axis=1).argmin()
        cause = f"is not {list(_ORDERS.values())[usual]} like the other rows; write dates as 2027-01"
        raise table.error(first_row(unreadable[usual]), heading, cause)

    # An order that crowds the rows into fewer months cannot be the file's.
    orders = np.flatnonzero(~unreadable.any(axis=1))
    spread = np.array([len(np.unique(months_by_order[order])) for order in orders])
    months, *rivals = months_by_order[orders[spread == spread.max()]]
    days = days_by_order[orders[spread.argmax()]][codes]
    notes = ["Times in UTC were taken to be local midnights."] if _is_eve(texts[0]) else []
    for rival in rivals:
        if (rival != months).any():
            row = first_row(rival != months)
            either = f"{month_label(months[codes[row]])} or {month_label(rival[codes[row]])}"
            raise table.error(row, heading, f"could be in {either}; write dates as 2027-01")

    is_short = np.array([not _has_full_year(date_parts) for date_parts in parts])
    if not is_short.any():
        return months[codes], days, notes
    months = _with_centuries(months, is_short)
    return months[codes], days, [*notes, f"Years have two digits, and the first was read as {months.min() // 12}."]


def _with_centuries(months: Integers, is_short: Booleans) -> Integers:
    """Years of two digits go into the hundred years from their run's start, or around the earliest full year."""
    if is_short.all():
        years = set((months // 12 % 100).tolist())
        start = min((year for year in years if (year - 1) % 100 not in years), default=0)
        first_year = _EARLIEST_SHORT_YEAR + (start - _EARLIEST_SHORT_YEAR) % 100
    else:
        first_year = int(months[~is_short].min()) // 12 - 50
    return np.where(is_short, 12 * first_year + (months - 12 * first_year) % 1200, months)


@lru_cache(maxsize=1)  # the sheets of a workbook often share their dates
def _parsed(texts: tuple[str, ...]) -> tuple[list[list[str]], Integers, Integers]:
    """Each text's parts; and its month and its day, by order and text."""
    parts = [_date_parts(text) for text in texts]
    months, days = np.array([_in_each_order(each) for each in parts], np.int64).transpose(2, 1, 0)
    return parts, months, days


def distinct_cells(table: Table, heading: str) -> tuple[Integers, list[str]]:
    """Each row's index into the column's distinct texts, which keep the file's order."""
    codes, cells = pd.factorize(np.array(table.cells(heading), dtype=object))
    merged, texts = pd.factorize(np.array([cell.strip() for cell in cells], dtype=object))
    return merged[codes].astype(np.int64), list(texts)


def _read_column(table: Table, heading: str, read: Callable[[str], int], cause: str) -> Integers:
    codes, texts = distinct_cells(table, heading)
    values = np.array([read(_plain(text)) for text in texts])[codes]
    if (values == _UNREADABLE).any():
        raise table.error(int(values.argmin()), heading, cause)
    return values


def _plain(text: str) -> str:
    """Lower case, with Western digits, and without the .0 that programs add to whole numbers."""
    if not text.isascii():
        text = re.sub(r"\d", lambda digit: str(int(digit[0])), text)
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", text.casefold())


def _year(text: str) -> int:
    if both := _TWO_YEARS.fullmatch(text):
        first, second = both.groups()
        if str(int(first) + 1).endswith(second):
            return int(first)
    return int(re.sub(r"\D", "", text)) if re.fullmatch(r"\d{1,5}|[12][,\s]\d{3}", text) else _UNREADABLE


def _month(text: str) -> int:
    return _MONTH_OF.get(text.removesuffix("."), _UNREADABLE)


def _day(text: str) -> int:
    return int(text) if re.fullmatch(_DAY, text) else _UNREADABLE


def _is_eve(text: str) -> bool:
    """East of Greenwich, midnight falls on the day before in UTC."""
    return bool(_EVE_IN_UTC.fullmatch(text))


def _date_parts(text: str) -> list[str]:
    if len(text) > 60:
        return []
    if _is_eve(text):
        with suppress(ValueError, OverflowError):
            return (date.fromisoformat(text[:10]) + timedelta(days=1)).isoformat().split("-")
    text = _TIME.sub(" ", _plain(text)).strip()
    if re.fullmatch(r"\d{5}([.,]\d{3,}|[.,]\d)?", text):
        return (_EXCEL_DAY_0 + timedelta(days=int(text[:5]))).isoformat().split("-")
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)?", text):
        return [part for part in compact.groups() if part]
    return [part for part in re.findall(r"\d+|[^\W\d_]+", text) if not _FILLER.fullmatch(part)]


def _has_full_year(parts: list[str]) -> bool:
    return any(part.isdecimal() and len(part) == 4 for part in parts)


def _in_each_order(parts: list[str]) -> list[tuple[int, int]]:
    """The month and the day under each order."""
    if _has_full_year(parts[:1]):  # 2027-01-31 says its own order, whatever the other rows do
        return [_in_order(parts, "YMD")] * len(_ORDERS)
    dates = [_in_order(parts, order) for order in _ORDERS]
    if _has_full_year(parts) and (len(parts) == 2 or any(map(str.isalpha, parts))):  # so does 31 Jan 2027
        return [max(dates)] * len(dates)
    return dates


def _in_order(parts: list[str], order: str) -> tuple[int, int]:
    fields = order.replace("D", "") if len(parts) == 2 else order
    if len(parts) != len(fields):
        return _UNREADABLE, 0
    part = dict(zip(fields, parts, strict=True))
    if part["M"] not in _MONTH_OF or not (part["Y"].isdecimal() and len(part["Y"]) in (2, 4)):
        return _UNREADABLE, 0
    if "D" in part and not re.fullmatch(_DAY, part["D"]):
        return _UNREADABLE, 0
    return 12 * int(part["Y"]) + _MONTH_OF[part["M"]], int(part.get("D", 0))
