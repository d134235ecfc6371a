"""Writing users' text into a CSV file."""

import re

_FORMULA = re.compile(r"^(?='*(\s*[=+\-@＝＋－＠]|[\t\r\n]))")


def inert(cell: object) -> object:
    """The cell, after an apostrophe if a spreadsheet would otherwise run it as a formula."""
    return _FORMULA.sub("'", cell) if isinstance(cell, str) else cell


def restored(cell: str) -> str:
    """The cell without the apostrophe that `inert` gave it."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
