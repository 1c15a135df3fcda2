"""Operators over force laws: how close they are on laws that they never saw."""

import numpy as np

from hailpinn import figures, tables, text
from hailpinn.figures import BLUE, INK, RED, Canvas, Figure
from hailpinn.runs import Runs
from hailpinn.section import Block, Metric, Section
from hailpinn.sections import curves, train

METRICS = (Metric("median_l2", "Median relative L2 error"),)
MOST_RUNS = 3


def section(runs: Runs) -> Section:
    sample = runs.sample(MOST_RUNS, "relative_l2")
    blocks: list[Block] = [runs.sample_note(sample)]
    if tests := curves.read(runs, sample, "test_laws", "relative_l2"):
        caption = (
            "One point for each unseen law. The power is that of the power law with the same force "
            "and energy at the deepest indentation. The estimate comes from the residual, and is "
            "what predict checks."
        )
        blocks.append(Figure("deeponet-errors", "Error by law", caption, _paint_errors, tests))
    if shown := curves.read(runs, sample, "test_laws", "displacement", "displacement_reference"):
        caption = "The unseen laws of median and of largest error."
        blocks.append(
            Figure("deeponet-curves", "Displacement against the reference", caption, _paint, shown)
        )
    if histories := curves.read(runs, sample, "history", "loss"):
        caption = (
            "The mean square of the error that the residual implies, on new laws at each step."
        )
        blocks.append(
            Figure("deeponet-history", "Training", caption, train.paint_history, histories)
        )
    key_figures = {
        "Median error": text.span(runs["median_l2"], text.scientific),
        "Worst error": text.span(runs["relative_l2"], text.scientific),
        "Training time": text.span(runs["train_seconds"], text.duration),
    }
    return Section(
        "Operators over force laws", [*blocks, _errors(runs)], _answer(runs), key_figures
    )


def _answer(runs: Runs) -> str:
    laws = text.count(int(runs["test_laws"].min()), "unseen law")
    who = "the DeepONet matches" if len(runs) == 1 else f"{len(runs):,} DeepONets match"
    median, worst = runs["median_l2"].max(), runs["relative_l2"].max()
    tail = f"{text.scientific(worst)} at worst" if np.isfinite(worst) else "has no curve for some"
    return (
        f"On {laws}, {who} the reference solver to {text.scientific(median)} in the median, and "
        f"{tail} (relative L2)."
    )


def _errors(runs: Runs) -> tables.Table:
    names = {
        "Median error": "median_l2",
        "Worst error": "relative_l2",
        "Worst, corrected": "corrected_l2",
        "Median estimate": "median_estimate",
        "Worst estimate": "error_estimate",
    }
    return tables.Table(
        "deeponet-summary",
        "Errors and cost",
        "Relative L2 of the displacement. The estimates use no reference solution, and other laws. "
        "By default, predict corrects each curve by its estimated error."
        + (" Values are medians over the seeds." if runs.seeded else ""),
        [
            *runs.scenario_columns(),
            *(tables.errors(heading, runs.over_seeds(name)) for heading, name in names.items()),
            tables.counts("Steps", runs.over_seeds("steps")),
            tables.numbers("Training", runs.over_seeds("train_seconds"), "s", 2),
        ],
    )


def _paint_errors(canvas: Canvas, tests: curves.Panels) -> None:
    across = {"damping_ratio": "Damping ratio", "power": "Power", "error_estimate": "Estimate"}
    titles = [title if i == 1 else "" for title in tests for i in range(len(across))]
    grid = iter(figures.panels(canvas, titles, most_columns=len(across)))
    for laws in tests.values():
        errors = figures.positive(laws["relative_l2"])
        for name, label in across.items():
            axes = next(grid)
            figures.line(axes, laws[name], errors, ls="", marker=".", ms=2.5, color=BLUE, alpha=0.6)
            figures.log_axis(axes.yaxis, "Relative L2 error")
            if name == "error_estimate":
                axes.plot(*[axes.get_ylim()] * 2, "--", c=RED, lw=1, label="error = estimate")
                figures.log_axis(axes.xaxis, label)
            else:
                figures.name_axis(axes.xaxis, label)
    figures.legend(canvas)


def _paint(canvas: Canvas, shown: curves.Panels) -> None:
    cases = {
        f"{title}, {case}": laws.sel(case=case)
        for title, laws in shown.items()
        for case in laws["case"].values
    }
    grid = figures.panels(canvas, list(cases), most_columns=2)
    for axes, curve in zip(grid, cases.values(), strict=True):
        figures.line(axes, curve["t"], curve["displacement"], color=BLUE, lw=1.8, label="DeepONet")
        reference = curve["displacement_reference"]
        figures.line(axes, curve["t"], reference, c=INK, lw=0.8, ls=(0, (2, 3)), label="reference")
        curves.time_axis(axes)
        figures.name_axis(axes.yaxis, "Displacement", "m")
    figures.legend(canvas)
