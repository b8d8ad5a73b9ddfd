"""A table from which one row is chosen."""

from collections.abc import Sequence

from rich.text import Text
from textual.widgets import DataTable


class Rows(DataTable[Text]):
    def __init__(self) -> None:
        super().__init__(cursor_type="row")

    def fill(self, headers: Sequence[str], rows: Sequence[Sequence[Text]]) -> None:
        """Left to itself it measures the columns later, and may keep what it has drawn before then."""
        self.clear(columns=True)
        for at, header in enumerate(headers):
            self.add_column(header, width=max([len(header), *(row[at].cell_len for row in rows)]))
        self.add_rows(rows)
