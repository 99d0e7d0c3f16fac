"""Which of a file's series is which inflow."""

from collections.abc import Sequence
from dataclasses import dataclass

from nile.basin.flow_series import Series, series_in
from nile.basin.inflow_columns import InflowNames, foreign_unit, is_generic, is_no_flow
from nile.basin.reading import UNITS_HINT, Doubt, Reading
from nile.basin.schema import Basin
from nile.errors import InputError
from nile.tables.reading import WORKBOOKS, read_tables
from nile.tables.table import normalise, quoted


@dataclass(frozen=True)
class FlowFile:
    content: bytes
    source: str
    inflow: str | None = None
    """The one inflow that it is for, if the user says so."""

    @property
    def is_workbook(self) -> bool:
        return self.source.lower().endswith(WORKBOOKS)


@dataclass(frozen=True, eq=False)
class Column:
    """What was understood of one series."""

    series: Series
    inflow: str | None
    lookalike: str | None = None
    """The inflow that it seems to be meant for, if it could not be read as that."""

    @property
    def key(self) -> str:
        """For a user's mapping, where several sheets or files have one heading."""
        sheet, heading = self.series.table.sheet, self.series.heading
        return f"{sheet}: {heading}" if sheet and sheet != heading else heading


def columns_of(files: Sequence[FlowFile], basin: Basin, reading: Reading, notes: list[str]) -> list[Column]:
    """Every series in the files, each with its inflow if it has one. Nothing is refused yet for a lack of them."""
    names = InflowNames(basin)
    sole_inflow = basin.inflows[0].name if len(basin.inflows) == 1 else None
    columns: list[Column] = []
    has_workbook = any(file.is_workbook for file in files)
    for file in files:
        sheets = reading.sheets if file.is_workbook or not has_workbook else ()
        tables, other_sheets = read_tables(file.content, file.source, names.is_heading, sheets)
        if other_sheets:
            notes.append(
                f"Left out of {file.source}, with no table of flows: sheet {', '.join(map(quoted, other_sheets))}."
            )
        only = names.chosen(file.inflow) if file.inflow else None
        own = []
        for table in tables:
            found = series_in(table, file.source, reading, notes)
            own += _mapped(found, names, reading, sole_inflow)
        columns += _restricted(own, only, reading) if only and own else own
    used = {normalise(text) for column in columns for text in (column.key, column.series.heading)}
    for heading in reading.columns:
        if normalise(heading) not in used:
            raise InputError(
                f"no column {quoted(heading)} to map; there are {', '.join(quoted(each.key) for each in columns)}"
            )
    return columns


def _users_choice(series: Series, reading: Reading) -> str | None:
    choices = {normalise(heading): inflow for heading, inflow in reading.columns.items()}
    texts = (Column(series, None).key, series.heading)
    return next((choices[normalise(text)] for text in texts if normalise(text) in choices), None)


def _could_be_flows(series: Series) -> bool:
    if series.has_months_across:
        return True
    return series.is_numeric and not is_no_flow(series.heading)


def _mapped(found: list[Series], names: InflowNames, reading: Reading, sole_inflow: str | None) -> list[Column]:
    columns = []
    for series in found:
        if (choice := _users_choice(series, reading)) is not None:
            columns.append(Column(series, names.chosen(choice) if choice else None))
        elif inflow := names.inflow_in(series.heading):
            columns.append(Column(series, inflow))
        else:
            is_suspect = series.is_numeric and not is_no_flow(series.heading)
            columns.append(Column(series, None, names.lookalike(series.heading) if is_suspect else None))
    if any(column.inflow for column in columns):
        return columns
    # A table of one nameless series is named by its sheet, its title or its file.
    unclaimed = _unclaimed(columns, reading)
    if len(unclaimed) == 1 and (unclaimed[0].lookalike is None or unclaimed[0].series.has_months_across):
        series = unclaimed[0].series
        named = {names.inflow_in(text) for text in series.other_headings if _is_generic(series)} - {None}
        inflow = named.pop() if len(named) == 1 else sole_inflow
        if inflow:
            return [Column(series, inflow) if each.series is series else each for each in columns]
        if _is_generic(series) and (lookalike := names.lookalike(series.table.sheet)):
            return [Column(series, None, lookalike) if each.series is series else each for each in columns]
    return columns


def _is_generic(series: Series) -> bool:
    """Whether its heading names no river of its own."""
    return series.has_months_across or is_generic(series.heading)


def _unclaimed(columns: list[Column], reading: Reading) -> list[Column]:
    return [each for each in columns if _users_choice(each.series, reading) is None and _could_be_flows(each.series)]


def _restricted(columns: list[Column], inflow: str, reading: Reading) -> list[Column]:
    """Of a file that the user gave for one inflow."""
    chosen = [column for column in columns if column.inflow == inflow]
    if not chosen:
        free = _unclaimed(columns, reading)
        if len(free) != 1:
            listed = ", ".join(quoted(each.key) for each in free or columns)
            raise Doubt(f"{columns[0].series.table.source}: say which column is {inflow}, of {listed}")
        if free[0].inflow:
            raise Doubt(
                f"{free[0].series.table.source}: was given for {inflow}, but seems to hold {free[0].inflow}; "
                f"map {quoted(free[0].key)} to say otherwise"
            )
        chosen = free
    return [Column(each.series, inflow if each in chosen else None) for each in columns]


def check_mapping(columns: Sequence[Column], basin: Basin, notes: list[str]) -> list[Column]:
    """Those that are used, in the order of the basin's inflows."""
    used: dict[str, Column] = {}
    for column in columns:
        table, heading = column.series.table, quoted(column.series.heading)
        if column.lookalike:
            raise Doubt(
                f"{table.source}: column {heading} looks like {column.lookalike}, but has an unknown unit or name. "
                "Map it to an inflow, or to nothing to leave it out"
            )
        if column.inflow in used:
            earlier = used[column.inflow].series
            if table.sheet and earlier.table.sheet != table.sheet:
                sheets = f"{quoted(earlier.table.sheet)} and {quoted(table.sheet)}"
                raise Doubt(f"{table.source}: sheets {sheets} both hold {column.inflow}; say which sheets to read")
            raise Doubt(f"{table.source}: columns {quoted(earlier.heading)} and {heading} are both {column.inflow}")
        if column.inflow:
            _check_unit(column.series)
            used[column.inflow] = column
    if not columns:
        raise InputError("there is no column of flows beside the dates")
    if not used:
        found = ", ".join(quoted(column.key) for column in columns)
        raise Doubt(
            f"{columns[0].series.table.source}: has {found}. Say which inflow that is, of {InflowNames(basin).known}"
        )
    if left_out := [quoted(column.key) for column in columns if not column.inflow]:
        notes.append(f"Columns left out: {', '.join(left_out)}.")
    return [used[inflow.name] for inflow in basin.inflows if inflow.name in used]


def _check_unit(series: Series) -> None:
    if foreign := foreign_unit(series.heading, *(() if series.unit else series.table.titles)):
        raise InputError(f"{series.table.source}: {quoted(foreign)} is an unknown unit; {UNITS_HINT}")
