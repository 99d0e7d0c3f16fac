"""The month of each row of a table, counted from January of the year 0."""

import re
from collections.abc import Callable
from datetime import date, timedelta

import numpy as np
import pandas as pd

from nile.tables.table import Table
from nile.units import MONTH_NAMES, Integers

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


def month_label(month: int) -> str:
    return f"{MONTH_NAMES[month % 12]} {month // 12}"


def months_of_columns(table: Table, year_heading: str, month_heading: str) -> Integers:
    years = _read_column(table, year_heading, _year, "is not a year")
    return 12 * years + _read_column(table, month_heading, _month, "is not a month from 1 to 12, or its English name")


def months_of_dates(table: Table, heading: str) -> tuple[Integers, list[str]]:
    """The months, and notes on how they were read."""
    codes, texts = distinct_cells(table, heading)
    parts = [_date_parts(text) for text in texts]
    readings = np.array([_readings(date_parts) for date_parts in parts]).T
    unreadable = readings == _UNREADABLE

    def first_row(wrong: np.ndarray) -> int:
        return int(wrong[codes].argmax())

    if unreadable.all(axis=0).any():
        raise table.error(first_row(unreadable.all(axis=0)), heading, "is not a date; write it as 2027-01")
    if unreadable.any(axis=1).all():
        usual = unreadable.sum(axis=1).argmin()
        cause = f"is not {list(_ORDERS.values())[usual]} like the other rows; write dates as 2027-01"
        raise table.error(first_row(unreadable[usual]), heading, cause)

    # Each month has one row, so an order that crowds the rows into fewer months cannot be the file's.
    possible = readings[~unreadable.any(axis=1)]
    spread = np.array([len(np.unique(reading)) for reading in possible])
    months, *rivals = possible[spread == spread.max()]
    for rival in rivals:
        if (rival != months).any():
            row = first_row(rival != months)
            either = f"{month_label(months[codes[row]])} or {month_label(rival[codes[row]])}"
            raise table.error(row, heading, f"could be in {either}; write dates as 2027-01")

    is_short = np.array([not _has_full_year(date_parts) for date_parts in parts])
    if not is_short.any():
        return months[codes], []
    years = set((months // 12 % 100).tolist())
    start = min((year for year in years if (year - 1) % 100 not in years), default=0)
    first_year = _EARLIEST_SHORT_YEAR + (start - _EARLIEST_SHORT_YEAR) % 100
    if not is_short.all():
        first_year = int(months[~is_short].min()) // 12 - 50
    months = np.where(is_short, 12 * first_year + (months - 12 * first_year) % 1200, months)
    return months[codes], [f"Years have two digits, and the first was read as {months.min() // 12}."]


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
    return int(re.sub(r"\D", "", text)) if re.fullmatch(r"\d{1,5}|[12][,\s]\d{3}", text) else _UNREADABLE


def _month(text: str) -> int:
    return _MONTH_OF.get(text.removesuffix("."), _UNREADABLE)


def _date_parts(text: str) -> list[str]:
    if len(text) > 60:
        return []
    text = _TIME.sub(" ", _plain(text)).strip()
    if re.fullmatch(r"\d{5}([.,]\d{3,}|[.,]\d)?", text):
        return (_EXCEL_DAY_0 + timedelta(days=int(text[:5]))).isoformat().split("-")
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)?", text):
        return [part for part in compact.groups() if part]
    return [part for part in re.findall(r"\d+|[^\W\d_]+", text) if not _FILLER.fullmatch(part)]


def _has_full_year(parts: list[str]) -> bool:
    return any(part.isdecimal() and len(part) == 4 for part in parts)


def _readings(parts: list[str]) -> list[int]:
    """The month under each order."""
    months = [_in_order(parts, order) for order in _ORDERS]
    # A date such as 2027-01-31 or 31 Jan 2027 says its own order, whatever the other rows do.
    if _has_full_year(parts) and (len(parts) == 2 or _has_full_year(parts[:1]) or any(map(str.isalpha, parts))):
        return [max(months)] * len(months)
    return months


def _in_order(parts: list[str], order: str) -> int:
    fields = order.replace("D", "") if len(parts) == 2 else order
    if len(parts) != len(fields):
        return _UNREADABLE
    part = dict(zip(fields, parts, strict=True))
    has_year = re.fullmatch(r"\d\d|\d{4}", part["Y"])
    has_day = re.fullmatch(r"0?[1-9]|[12]\d|3[01]", part.get("D", "1"))
    return (
        12 * int(part["Y"]) + _MONTH_OF[part["M"]] if has_year and has_day and part["M"] in _MONTH_OF else _UNREADABLE
    )
