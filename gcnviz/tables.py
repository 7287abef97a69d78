"""Tables to and from spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gcnviz.errors import GcnvizError
from gcnviz.storage import PathLike


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # by header, in lower case with underscores
    surplus: bool  # it has more cells than the header


def read_table(path: PathLike, required: Sequence[str]) -> list[Row]:
    """The rows under the first line that names every required column, empty ones left out."""
    try:
        text = Path(path).read_text("utf-8-sig")
    except OSError as error:
        raise GcnvizError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise GcnvizError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from error
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise GcnvizError(f"cannot read {path}, line {reader.line_num}: {error}") from error
        for k, (_, cells) in enumerate(lines[:20]):
            header = [re.sub(r"[\s-]+", "_", cell.lower()) for cell in cells]
            if set(required) <= set(header):
                if twice := [name for name in header if name and header.count(name) > 1]:
                    raise GcnvizError(f"{path} has two columns called {twice[0]}")
                return [
                    Row(line, dict(zip(header, row, strict=False)), any(row[len(header) :]))
                    for line, row in lines[k + 1 :]
                    if any(row) and row != cells
                ]
    raise GcnvizError(f"{path} needs a header line that names {' and '.join(required)}")


def _inert(cell: Any) -> Any:
    """Spreadsheets run text that starts like a formula; an apostrophe keeps it text."""
    if isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{cell}"
    return f"{cell:.6g}" if isinstance(cell, float) else cell


def _cells(column: Iterable[Any]) -> Iterator[Any]:
    values = column.tolist() if hasattr(column, "tolist") else list(column)
    return map({value: _inert(value) for value in set(values)}.get, values)


def csv_text(columns: Mapping[str, Iterable[Any]]) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(zip(*map(_cells, columns.values()), strict=True))
    return buffer.getvalue()
