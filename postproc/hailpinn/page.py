"""Sections as one HTML page, which needs no other file."""

import base64
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import jinja2

from hailpinn import text
from hailpinn.results import Results
from hailpinn.section import Section
from hailpinn.tables import Table

# With the limit on the runs that are drawn, these bound the size of the page.
MOST_ROWS = 200
MOST_CHARACTERS = 300  # of a cell
MOST_LISTED = 20_000
MOST_EMBEDDED = 1_000_000  # bytes of a table or study to download

_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "gif": "image/gif"}
_FONTS = b"Inter, system-ui, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"


def render(
    results: Results,
    sections: Sequence[Section],
    images: dict[str, dict[str, bytes]],
    faults: Sequence[str],
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hailpinn", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"plain": text.plain, "uri": _uri, "layout": _layout, "screen": _screen}
    environment.filters["kind"] = lambda block: type(block).__name__
    ok = int((results.runs["status"] == "ok").sum()) if len(results.runs) else 0
    return environment.get_template("page.html").render(
        results=results,
        description=_description(results.study),
        status=f"{text.share(ok, results.planned, 'run')} ok.",
        notes=list(_notes(results)),
        sections=sections,
        # The campaign comes last, and its problems are the gravest.
        problems=[each for s in [*sections[-1:], *sections[:-1]] for each in s.problems]
        + [*faults],
        images=images,
        most_rows=MOST_ROWS,
        most_listed=MOST_LISTED,
        most_embedded=MOST_EMBEDDED,
    )


def _uri(content: str | bytes, kind: str = "") -> str:
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    return f"data:{_TYPES.get(kind, 'text/plain;charset=utf-8')};base64," + (
        base64.b64encode(data).decode()
    )


def _screen(svg: bytes) -> bytes:
    """In the font of the page, which is no wider than the one that it was laid out in."""
    return re.sub(rb"'DejaVu Sans', [^;\"<>]*sans-serif", _FONTS, svg)


def _layout(table: Table) -> dict[str, Any]:
    """Rows in which a key is blank while it, and those before it, repeat the row above."""
    keys = len(list(itertools.takewhile(lambda column: column.key, table.columns)))
    first = keys if table.grouped else 0
    rows, above = [], list[str]()
    for row in table.rows(MOST_ROWS):
        row = [text.plain(cell, MOST_CHARACTERS) for cell in row]
        same = next((i for i in range(keys) if row[i : i + 1] != above[i : i + 1]), keys)
        cells = zip(table.columns, [""] * same + row[same:], strict=True)
        heading = list(zip(table.columns[:first], row, strict=False)) if same < keys else []
        rows.append({"heading": heading, "continued": same or first, "cells": list(cells)[first:]})
        above = row
    return {"columns": table.columns[first:], "rows": rows}


def _description(study: str) -> str:
    """The comment that heads the study file."""
    lines = itertools.takewhile(lambda line: line.startswith("#"), study[:2000].splitlines())
    return " ".join(line.lstrip("# ") for line in lines)


def _notes(results: Results) -> Iterator[str]:
    if re.search(r'preset" = [^\n]*"(soft|medium|hard)"', results.resolved):
        yield "The soft, medium and hard substrates are stand-ins, not measurements."
    if "frequencies" in results.runs:
        yield "The named materials and supports of a panel, and the named ice, are stand-ins."
    if "worst_error" in results.runs:
        yield "Where a truth is given, the records are synthetic."
