"""Tables. A column keeps its exact SI values for CSV, and rounds them for the page and LaTeX."""

import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hailpinn import text
from hailpinn.files import write_whole
from hailpinn.results import InputError


@dataclass
class Column:
    heading: str
    exact: dict[str, np.ndarray]  # by CSV heading
    show: Callable[[int], str]
    units: str = ""
    numeric: bool = True
    key: bool = False  # the page does not repeat it from row to row

    def blank(self) -> bool:
        return all((pd.isna(v) | (pd.Series(v) == "")).all() for v in self.exact.values())


def words(heading: str, values: ArrayLike, key: bool = False, units: str = "") -> Column:
    """Text, flags or settings."""
    cells = pd.Series(values).to_numpy(object, na_value=None)
    exact = {_csv_heading(heading, units): cells}
    return Column(heading, exact, lambda i: text.setting(cells[i]), text.unit(units), False, key)


def counts(heading: str, values: ArrayLike) -> Column:
    cells = np.asarray(values, float)
    exact = pd.Series(cells).round().astype("Int64").to_numpy(object, na_value=None)
    return Column(
        heading, {heading: exact}, lambda i: text.BLANK if exact[i] is None else f"{exact[i]:,}"
    )


def numbers(heading: str, values: ArrayLike, units: str = "", digits: int = 3) -> Column:
    return _column(heading, {"": values}, units, lambda x: text.number(x[0], digits))


def given(heading: str, values: ArrayLike, units: str = "") -> Column:
    """For values that were given, and not computed."""
    return _column(heading, {"": values}, units, lambda x: text.brief(x[0]))


def errors(heading: str, values: ArrayLike, units: str = "") -> Column:
    return _column(heading, {"": values}, units, lambda x: text.scientific(x[0]))


def estimates(heading: str, values: ArrayLike, sd: ArrayLike, units: str = "") -> Column:
    """With the digits that the standard deviations justify."""
    return _column(heading, {"": values}, units, lambda x: text.measured(x[:1], x[1]), sd)


def intervals(
    heading: str, low: ArrayLike, high: ArrayLike, sd: ArrayLike, units: str = ""
) -> Column:
    ends = {", low": low, ", high": high}
    return _column(heading, ends, units, lambda x: text.measured(x[:2], x[2]), sd)


def _column(
    heading: str,
    parts: dict[str, ArrayLike],
    units: str,
    show: Callable[[np.ndarray], str],
    *more: ArrayLike,
) -> Column:
    cells = np.column_stack([np.asarray(each, float) for each in (*parts.values(), *more)])
    sizes = np.abs(cells[np.isfinite(cells[:, 0]), 0])
    factor, name = text.scaled(units, float(np.median(sizes)) if sizes.size else 0)
    exact = {_csv_heading(heading + part, units): cells[:, j] for j, part in enumerate(parts)}
    return Column(heading, exact, lambda i: show(cells[i] / factor), name)


class Table:
    """Columns with no values are left out. `name` is that of its exported files.

    If `grouped`, the page has the keys above each group of rows, and not beside them.
    """

    def __init__(
        self, name: str, title: str, caption: str, columns: Iterable[Column], grouped: bool = False
    ) -> None:
        self.name, self.title, self.caption, self.grouped = name, title, caption, grouped
        self.columns = [column for column in columns if not column.blank()]
        self.size = len(next(iter(self.columns[0].exact.values()))) if self.columns else 0

    def frame(self) -> pd.DataFrame:
        """The exact values, in SI units."""
        exact = {name: values for each in self.columns for name, values in each.exact.items()}
        return pd.DataFrame(exact).infer_objects()

    def rows(self, most: int | None = None) -> Iterator[list[str]]:
        """The rounded values."""
        return ([column.show(i) for column in self.columns] for i in range(self.size)[:most])

    def csv(self, most: int | None = None) -> str:
        exact = [pair for column in self.columns for pair in column.exact.items()]
        out = io.StringIO()
        writer = csv.writer(out)
        writer.writerow(_csv_cell(name) for name, _ in exact)
        writer.writerows(zip(*(map(_csv_cell, v[:most].tolist()) for _, v in exact), strict=True))
        return out.getvalue()

    def latex(self, most: int | None = None) -> str:
        """A tabular, for the packages booktabs and fontenc (T1)."""

        def line(cells: Iterable[str]) -> str:
            # After \\, a [ or * would be read as its argument.
            return re.sub(r"^[\[*]", r"{\g<0>}", " & ".join(map(_latex_cell, cells))) + r" \\"

        shape = "".join("r" if column.numeric else "l" for column in self.columns)
        head = line(c.heading + (f" ({c.units})" if c.units else "") for c in self.columns)
        lines = [rf"\begin{{tabular}}{{{shape}}}", r"\toprule", head, r"\midrule"]
        return "\n".join(
            [*lines, *map(line, self.rows(most)), r"\bottomrule", r"\end{tabular}", ""]
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """As .csv or .tex."""
        write = {".csv": self.csv, ".tex": self.latex}.get(Path(path).suffix)
        if not write:
            raise InputError(f"{path}: a table is saved as .csv or .tex")
        write_whole(path, write().encode(errors="replace"))


def _csv_heading(heading: str, units: str) -> str:
    return f"{heading} [{units}]" if text.unit(units) else heading


def _csv_cell(value: object) -> object:
    if isinstance(value, str):
        # A spreadsheet would run it as a formula.
        return "'" + value if value.lstrip().startswith(("=", "+", "-", "@")) else value
    if isinstance(value, bool):
        return "true" if value else "false"
    return "" if value != value else value


_LOWER = str.maketrans(text.RAISED, "0123456789-")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "\n": " ", "\t": " ", "\ufffd": "?", "–": "--"}
    | {"×": r"$\times$", "−": "$-$", "∞": r"$\infty$", "µ": r"$\mu$"}
)


def _latex_cell(cell: str) -> str:
    escaped = text.plain(cell, len(cell)).translate(_LATEX)
    return re.sub(f"[{text.RAISED}]+", lambda m: f"$^{{{m[0].translate(_LOWER)}}}$", escaped)
