"""Tables as CSV."""

import re

import pandas as pd

_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)([\t\r]|\s*[=+\-@])")


def to_csv(frame: pd.DataFrame) -> str:
    """CSV at full precision, in which a spreadsheet takes no text for a formula."""
    safe = frame.set_axis(range(frame.shape[1]), axis="columns").reset_index(drop=True)
    for index, column in safe.items():
        if column.dtype.kind not in "biufcmM":
            safe[index] = pd.Series(map(_defused, column.tolist()), dtype=object)
    return safe.to_csv(index=False, header=[str(_defused(heading)) for heading in frame.columns], lineterminator="\n")


def _defused(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # The csv module leaves a lone CR unquoted, and what follows it would start a row.
    return ("'" + cell if _FORMULA.match(cell) else cell).replace("\r\n", "\n").replace("\r", "\n")
