"""CSV in, as spreadsheets really save it, and CSV out, safe to open in one."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from iris_core.errors import UserError

IMAGE_COLUMN = ("image", "file", "filename", "file_name", "path", "image_name", "image_path", "name")
MAX_TEXT_BYTES = 512 << 20
_LIKE_A_FORMULA = re.compile(r"'* *[-=+@\t\r]")
_MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "-"])


@dataclass(frozen=True)
class Row:
    where: str  # the file and line, for messages
    cells: dict[str, str]
    separator: str

    def text(self, column: str) -> str:
        """The cell without the apostrophe that kept it from running as a formula."""
        cell = self.cells.get(column, "")
        return cell.removeprefix("'") if _LIKE_A_FORMULA.match(cell) else cell

    def number(self, column: str) -> float | None:
        """None for an empty cell."""
        text = self.cells[column]
        if text.lower() in _MISSING:
            return None
        if self.separator == "," and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
            raise UserError(
                f"{self.where}: {text!r} could be thousands or a decimal. Write it with a point or without."
            )
        try:
            value = float(unicodedata.normalize("NFKC", text).replace(",", ".").replace("−", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise UserError(f"{self.where}: {column} is {text!r}, which is not a plain number.")
        return value


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise UserError(f"{path.name} is larger than the limit of {MAX_TEXT_BYTES >> 20} MB.")
        return path.read_text("utf-8-sig")
    except UnicodeError as error:
        raise UserError(f'{path.name} is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".') from error
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error


def read_table(
    path: Path, required: Mapping[str, Sequence[str]], optional: Mapping[str, Sequence[str]] = {}
) -> list[Row]:
    """Rows under the first line that holds the `required` columns. Each column has a list of accepted headings."""
    text = read_text(path)
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            for header in reader:
                if reader.line_num > 50:
                    break
                headings = _headings(header)
                columns = _columns(path, headings, {**required, **optional})
                if required.keys() <= columns.keys():
                    return [
                        _row(f"{path.name}, line {reader.line_num}", cells, len(header), columns, separator)
                        for cells in reader
                        if "".join(cells).strip() and _headings(cells) != headings
                    ]
        except csv.Error as error:
            raise UserError(f"{path.name}, line {reader.line_num}: {error}.") from error
    raise UserError(f"{path.name} needs a header row with these columns: {', '.join(required)}.")


def _headings(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]+", "", cell.casefold()) for cell in cells]


def _columns(path: Path, headings: list[str], wanted: Mapping[str, Sequence[str]]) -> dict[str, int]:
    columns = {}
    for name, aliases in wanted.items():
        if heading := next((alias for alias in _headings(list(aliases)) if alias in headings), None):
            if headings.count(heading) > 1:
                raise UserError(f"{path.name} has two columns named {name}.")
            columns[name] = headings.index(heading)
    return columns


def _row(where: str, cells: list[str], width: int, columns: dict[str, int], separator: str) -> Row:
    if "".join(cells[width:]).strip():
        raise UserError(f"{where} has more cells than the header. Quote any cell that holds {separator!r}.")
    return Row(where, {name: cells[at].strip() if at < len(cells) else "" for name, at in columns.items()}, separator)


def table_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(header)
    for row in rows:
        writer.writerow(_inert(cell, "./" if name == "image" else "'") for name, cell in zip(header, row, strict=True))
    return out.getvalue().encode()


def _inert(cell: object, prefix: str) -> object:
    """A spreadsheet would run text that starts like a formula. With ./ in front, a path is still that path."""
    return prefix + cell if isinstance(cell, str) and _LIKE_A_FORMULA.match(cell) else cell
