"""What is understood of flow files, for a user to check and correct before they are used."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from nile.basin.futures import Futures
from nile.basin.inflow_mapping import Column, FlowFile, columns_of
from nile.basin.inflows import parse_inflows
from nile.basin.reading import Doubt, Reading, Unit
from nile.basin.schema import Basin
from nile.errors import InputError
from nile.files import check_size
from nile.tables.reading import UNPACKED_LIMIT_MB
from nile.tables.table import normalise, quoted

LEFT_OUT = ""
"""In place of a column's inflow."""


@dataclass(frozen=True)
class FoundColumn:
    """A column or a sheet, without its cells."""

    file: str
    key: str
    unit: Unit | None
    """As the file states it."""
    months: tuple[int, int]
    """The first and the last, counted from the year 0."""
    inflow: str | None
    """Or LEFT_OUT, or None if it resembles an inflow so much that the user has to say."""


@dataclass(frozen=True)
class Understanding:
    """The record that the files give, or why they are refused."""

    record: Futures | None
    """If there is a refusal too, this is only to look at: it is what trust in the figures would give."""
    refusal: str = ""
    remedy: Reading | None = None
    """The reading that would settle the refusal in the likely way."""
    trust_helps: bool = False
    """Whether trust in the figures would lift this refusal."""


def sheets_of(files: Sequence[FlowFile]) -> list[str]:
    """Those to choose from. A reading names the sheets of only one workbook."""
    from python_calamine import CalamineWorkbook

    books = [file for file in files if file.is_workbook]
    if len(books) != 1:
        return []
    content = io.BytesIO(books[0].content)
    try:
        if zipfile.is_zipfile(content):
            unpacked = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
            check_size(unpacked, books[0].source, UNPACKED_LIMIT_MB)
        content.seek(0)
        return list(CalamineWorkbook.from_filelike(content).sheet_names)
    except (KeyboardInterrupt, MemoryError):
        raise
    except BaseException:  # Rust's panics too. Reading the file's columns says what is wrong with it.
        return []


def found_in(files: Sequence[FlowFile], basin: Basin, reading: Reading) -> list[FoundColumn]:
    """Every column of the files. Of the reading, only the sheets and the water year matter here."""
    names = [file.source for file in files]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two files are called {twice[0]}; remove one")
    found = []
    for file in files:
        columns = columns_of([file], basin, _for_files([file], reading), notes=[])
        found += [_found(file, column) for column in columns]
    return found


def _for_files(files: Sequence[FlowFile], reading: Reading) -> Reading:
    has_sheets = any(file.is_workbook for file in files)
    return reading if has_sheets else reading.changed(sheets=())


def _found(file: FlowFile, column: Column) -> FoundColumn:
    months = column.series.calendar.months
    inflow = None if column.lookalike else column.inflow or LEFT_OUT
    return FoundColumn(file.source, column.key, column.series.unit, (int(months.min()), int(months.max())), inflow)


def corrected(found: Sequence[FoundColumn], choices: Mapping[tuple[str, str], str]) -> list[FoundColumn]:
    """`choices` holds the user's inflow by file and key."""
    return [replace(each, inflow=choices.get((each.file, each.key), each.inflow)) for each in found]


def years_of(found: Sequence[FoundColumn], reading: Reading) -> tuple[int, int]:
    """The first and the last calendar year of those that are used, or else of all."""
    used = [each for each in found if each.inflow] or found
    years = [(month + reading.shift_months) // 12 for each in used for month in each.months]
    return min(years), max(years)


def understand(
    files: Sequence[FlowFile], basin: Basin, reading: Reading, found: Sequence[FoundColumn]
) -> Understanding:
    """The files, with each column read as the inflow that `found` gives it."""
    try:
        files, mapped = _mapped(files, basin, reading, found)
    except InputError as error:
        return Understanding(None, str(error))
    first, remedy = _attempt(files, basin, mapped)
    if remedy is None or reading.trust:
        return replace(first, remedy=_remedied(reading, remedy))
    trusted, _ = _attempt(files, basin, mapped.changed(trust=True))
    return Understanding(trusted.record, first.refusal, _remedied(reading, remedy), trusted.refusal != first.refusal)


def _attempt(
    files: Sequence[FlowFile], basin: Basin, reading: Reading
) -> tuple[Understanding, dict[str, object] | None]:
    """What comes of this reading, and the remedy if it ends in a doubt."""
    try:
        return Understanding(parse_inflows(files, basin, reading)), None
    except InputError as error:
        remedy = error.remedy if isinstance(error, Doubt) else None
        return Understanding(None, str(error)), remedy


def _remedied(reading: Reading, remedy: dict[str, object] | None) -> Reading | None:
    """A doubt names one code, which adds to those in force."""
    if not remedy:
        return None
    changed = reading.changed(**remedy)
    changed = changed.changed(missing=tuple(dict.fromkeys(reading.missing + changed.missing)))
    return None if changed == reading else changed


def _mapped(
    files: Sequence[FlowFile], basin: Basin, reading: Reading, found: Sequence[FoundColumn]
) -> tuple[Sequence[FlowFile], Reading]:
    """A reading maps a heading in all files at once, so files that differ on one are each given for their inflow."""
    if in_use := {each.file for each in found if each.inflow != LEFT_OUT}:
        files = [file for file in files if file.source in in_use]
        found = [each for each in found if each.file in in_use]
    meanings: dict[str, set[str | None]] = {}
    for each in found:
        meanings.setdefault(normalise(each.key), set()).add(each.inflow)
    shared = [each for each in found if len(meanings[normalise(each.key)]) > 1]
    columns = {each.key: each.inflow for each in found if each.inflow is not None and each not in shared}
    reading = _for_files(files, reading).changed(columns=columns)
    if shared:
        own = {each.file: each.inflow for each in shared if each.inflow}
        files = [replace(file, inflow=own.get(file.source)) for file in files]
        read = [column.inflow for column in columns_of(files, basin, reading, notes=[])]
        if read != [each.inflow or None for each in found]:
            raise InputError(
                f"Several files have a column {quoted(shared[0].key)} and cannot be mapped so; rename it in one"
            )
    return files, reading
