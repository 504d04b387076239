"""The first step of every method: from what the user gave to a design."""

from .design import Design
from .subtraction import FoldDesign, Rows
from .table import CheckedTable, Response, Table


def prepare(X: Table, y: Response, *, alphabetical: bool = False) -> Design:
    """Check and encode a table.

    With ``alphabetical``, a category's baseline is its first level, as in R.
    """
    table = CheckedTable.of(X, y)
    quick = FoldDesign.by_subtraction(table, alphabetical) if isinstance(table, Rows) else None
    return quick or Design(table, alphabetical=alphabetical)
