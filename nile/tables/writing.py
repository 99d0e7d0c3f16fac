"""Tables as CSV or as workbooks, in which a spreadsheet takes no text for a formula."""

import io
import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import pandas as pd

from nile.errors import InputError

_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zip": "zip"}
_OTHER_FORMATS = (
    *(".json", ".toml", ".sqlite", ".html", ".pdf", ".xls", ".xlsb", ".xlsm", ".ods", ".parquet", ".feather"),
    *(".nc", ".h5", ".npy", ".npz", ".pkl", ".zst", ".tar", ".7z"),
)
_MOST_SHEET_ROWS = 1_048_575
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)([\t\r]|\s*[=+\-@])")


def to_csv(frame: pd.DataFrame) -> str:
    """At full precision."""
    return _defused_frame(frame).to_csv(index=False, lineterminator="\n")


def check_table_name(file_name: str) -> None:
    """Refuses a name that promises a format which is not written."""
    suffixes = [suffix.lower() for suffix in PurePath(file_name).suffixes]
    is_packed = bool(suffixes) and suffixes[-1] in _COMPRESSIONS
    if is_packed:
        suffixes.pop()
    kind = suffixes[-1] if suffixes else ""
    if kind in _OTHER_FORMATS or (is_packed and kind == ".xlsx"):
        raise InputError(f"{file_name}: a table is written as .csv, .tsv, .xlsx, or CSV in .gz, .bz2, .xz or .zip")


def table_bytes(frame: pd.DataFrame, file_name: str) -> bytes:
    """In the format that the file's name says, and otherwise as CSV."""
    check_table_name(file_name)
    name = PurePath(file_name.lower())
    if name.suffix == ".xlsx":
        return workbook_bytes({"Results": frame})
    compression: Any = None
    if name.suffix in _COMPRESSIONS:
        compression = {"method": _COMPRESSIONS[name.suffix]}
        if name.suffix == ".zip":
            compression["archive_name"] = PurePath(name.stem).with_suffix(PurePath(name.stem).suffix or ".csv").name
    separator = "\t" if ".tsv" in name.suffixes else ","
    buffer = io.BytesIO()
    _defused_frame(frame).to_csv(buffer, sep=separator, index=False, lineterminator="\n", compression=compression)
    return buffer.getvalue()


def workbook_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    import openpyxl  # slow to import
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book: Any = openpyxl.Workbook()
    book.remove(book.active)
    for title, table in sheets.items():
        if len(table) > _MOST_SHEET_ROWS:
            raise InputError(f"A sheet holds {_MOST_SHEET_ROWS:,} rows, and this table has {len(table):,}; write CSV")
        sheet = book.create_sheet(title)
        for row in [list(table.columns), *table.to_numpy(object).tolist()]:
            sheet.append([ILLEGAL_CHARACTERS_RE.sub(" ", cell) if isinstance(cell, str) else cell for cell in row])
        for column in sheet.columns:
            widest = max(len(str(cell.value)) for cell in column)
            sheet.column_dimensions[column[0].column_letter].width = min(60, 2 + widest)
            for cell in column:
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # never a formula
        sheet.freeze_panes = "A2"
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _defused_frame(frame: pd.DataFrame) -> pd.DataFrame:
    safe = frame.set_axis(range(frame.shape[1]), axis="columns").reset_index(drop=True)
    for index, column in safe.items():
        if column.dtype.kind not in "biufcmM":
            safe[index] = pd.Series(map(_defused, column.tolist()), dtype=object)
    return safe.set_axis([str(_defused(heading)) for heading in frame.columns], axis="columns")


def _defused(cell: object) -> object:
    """With an apostrophe before what a spreadsheet would take for a formula."""
    if not isinstance(cell, str):
        return cell
    # The csv module leaves a lone CR unquoted, and what follows it would start a row.
    return ("'" + cell if _FORMULA.match(cell) else cell).replace("\r\n", "\n").replace("\r", "\n")
