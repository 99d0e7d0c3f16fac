"""One record, and the files that people would make of it."""

import io
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd

from nile.basin.inflow_mapping import FlowFile
from nile.basin.inflows import parse_inflows
from nile.basin.reading import Reading

CASES = Path(__file__).parent / "cases"
RIGHT = pd.read_csv(CASES / "right.csv")
"""2001 to 2006, in m³/s."""
RIVERS = {"Blue Nile": 0, "White Nile": 6, "Atbara": 7}
"""Each one's place among the default basin's inflows."""
FLOWS = RIGHT[list(RIVERS)].to_numpy()
_ODS = "urn:oasis:names:tc:opendocument:xmlns"


def rows_of(frame):
    return [list(frame), *frame.astype(object).to_numpy().tolist()]


def text(rows, divider=",", encoding="utf-8", mark="."):
    def cell(value):
        return str(value).replace(".", mark) if isinstance(value, float) else str(value)

    return "\r\n".join(divider.join(map(cell, row)) for row in rows).encode(encoding)


def xlsx(sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def ods(sheets):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    def sheet(name, rows):
        body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        return f'<table:table table:name="{name}">{body}</table:table>'

    spaces = " ".join(f'xmlns:{name}="{_ODS}:{name}:1.0"' for name in ("office", "table", "text"))
    tables = "".join(map(sheet, sheets, sheets.values()))
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", f'<manifest:manifest xmlns:manifest="{_ODS}:manifest:1.0"/>')
        archive.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")
    return buffer.getvalue()


def read(basin, content, source="f.csv", inflow=None, **reading):
    """`content` is bytes, or a table to save as CSV."""
    content = text(rows_of(content)) if isinstance(content, pd.DataFrame) else content
    return parse_inflows([FlowFile(content, source, inflow)], basin, Reading(**reading))


def read_case(basin, name, inflow=None, **reading):
    return read(basin, (CASES / name).read_bytes(), name, inflow, **reading)


def flows_of(futures):
    return futures.flows_m3s[0][:, list(RIVERS.values())]
