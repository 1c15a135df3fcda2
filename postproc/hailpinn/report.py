"""The sections that a results file warrants, as a page or as files."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

from hailpinn import page, paraview
from hailpinn.figures import Figure
from hailpinn.files import write_whole
from hailpinn.results import InputError, Results
from hailpinn.runs import Runs, kinds_of
from hailpinn.section import Block, Fold, Section
from hailpinn.sections import TASKS, campaign, other, sweep
from hailpinn.tables import Table

FORMATS = ("pdf", "png", "csv", "tex", "vtk")
MOST_CHOSEN = 12

T = TypeVar("T")
Files = dict[str, bytes]  # of one figure, by format


class Report:
    """The report on a results file. `runs` are drawn in detail; by default, a sample is.

    More than one of `processes` draws the figures in forked copies of this one.

    Attributes:
        figures, tables: By name. Each has `save(path)`.
        faults: What could not be made. The rest of the report stands.
    """

    def __init__(self, results: Results, runs: Sequence[int] = (), processes: int = 1) -> None:
        if len(set(runs)) > MOST_CHOSEN:
            raise InputError(f"at most {MOST_CHOSEN} runs can be drawn in one report")
        if absent := [run for run in runs if run not in results.runs.index]:
            raise InputError(f"{results.path}: holds no run {absent[0]}")
        self.results, self._chosen, self._processes = results, runs, processes
        self.faults: list[str] = []
        self._files: dict[str, Files] = {}
        self.sections: list[Section] = []
        for task in kinds_of(results).unique() if len(results.runs) else []:
            module, own = TASKS.get(task, other), Runs(results, task, runs)
            if (own.frame["status"] != "failed").any():
                self._add(f"The section on {task}", module.section, own)
                self._add(f"The sweep of {task}", sweep.section, own, module.METRICS)
        if len(self.sections) == 2 and len(own) == len(results.runs) and len(own.first) > 6:
            self.sections.reverse()  # the sweep is then what the study is about
        self._add("The section on the campaign", campaign.section, Runs(results, None))
        blocks = [b for each in self.sections for b in _flattened(each.lead + each.blocks)]
        self.figures = {block.name: block for block in blocks if isinstance(block, Figure)}
        self.tables = {b.name: b for b in blocks if isinstance(b, Table) and b.size}

    def html(self) -> str:
        return page.render(self.results, self.sections, self._render(()), self.faults)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_whole(path, self.html().encode(errors="replace"))

    def export(self, folder: str | os.PathLike[str], formats: Sequence[str] = FORMATS) -> None:
        """Saves every figure, table and field of a panel, in full, in each of these formats."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        for kind in {"csv", "tex"}.intersection(formats):
            for name, table in self.tables.items():
                table.save(Path(folder, f"{name}.{kind}"))
        if "vtk" in formats and "panel" in self.results.groups:
            for run in self._chosen or Runs(self.results, "panel").sample(
                MOST_CHOSEN, "peak_stress"
            ):
                for name, content in paraview.files(self.results, run):
                    write_whole(Path(folder, name), content)
        kinds = {"pdf", "png"}.intersection(formats)
        for name, files in self._render(kinds).items() if kinds else []:
            for kind in kinds:
                write_whole(Path(folder, f"{name}.{kind}"), files[kind])

    def _add(self, what: str, make: Callable[..., Section | None], *arguments: Any) -> None:
        section = _attempt(what, make, *arguments)
        if isinstance(section, str):
            self.faults.append(section)
        elif section:
            self.sections.append(section)

    def _render(self, wanted: Iterable[str]) -> dict[str, Files]:
        """Always with the formats of the page, so that an export and a page draw once."""
        kinds = sorted({"svg", "pdf", *wanted})
        due = [f for f in self.figures.values() if set(kinds) - set(self._files.get(f.name, ()))]
        if self._processes > 1 and due:
            fork = get_context("fork")
            with ProcessPoolExecutor(self._processes, fork, _inherited.extend, (due,)) as pool:
                made = list(pool.map(_draw_inherited, range(len(due)), repeat(kinds)))
        else:
            made = [_draw(figure, kinds) for figure in due]
        for figure, files in zip(due, made, strict=True):
            if isinstance(files, str):
                self.faults.append(files)
                del self.figures[figure.name]
            else:
                self._files[figure.name] = files
        return self._files


def _attempt(what: str, make: Callable[..., T], *arguments: Any) -> T | str:
    """The thing made, or a string that says why not: one odd array must not cost the page."""
    try:
        return make(*arguments)
    except InputError:
        raise
    except Exception as error:
        return f"{what} could not be made ({type(error).__name__}: {error})."


def _draw(figure: Figure, kinds: Sequence[str]) -> Files | str:
    return _attempt(f"The figure {figure.name}", figure.render, kinds)


# Figures hold the open file and cannot be pickled, so a forked worker inherits them.
_inherited: list[Figure] = []


def _draw_inherited(index: int, kinds: Sequence[str]) -> Files | str:
    return _draw(_inherited[index], kinds)


def _flattened(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from _flattened(block.blocks) if isinstance(block, Fold) else [block]
