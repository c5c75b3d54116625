"""Results as rows, for pandas and notebooks."""

from html import escape
from typing import Any, TypeAlias

Row: TypeAlias = dict[str, Any]

_ROWS_SHOWN = 30


class Tabular:
    """A result that `pandas.DataFrame(result.rows())` takes and that a notebook shows as a table."""

    def rows(self) -> list[Row]:
        raise NotImplementedError

    def _caption(self) -> str:
        return type(self).__name__

    def _repr_html_(self) -> str:
        rows = self.rows()
        columns = list(rows[0]) if rows else []
        head = "".join(f"<th>{escape(column)}</th>" for column in columns)
        body = "".join(
            "<tr>" + "".join(f"<td>{escape(_text(row.get(column)))}</td>" for column in columns) + "</tr>"
            for row in rows[:_ROWS_SHOWN]
        )
        more = f"<p>and {len(rows) - _ROWS_SHOWN:,} more rows</p>" if len(rows) > _ROWS_SHOWN else ""
        return f"<p>{escape(self._caption())}</p><table><tr>{head}</tr>{body}</table>{more}"


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, tuple | list):
        return ", ".join(map(_text, value))
    return "" if value is None else str(value)
