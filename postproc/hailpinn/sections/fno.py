"""Operators over loads: how close they are on loads, or records, that they never saw."""

import numpy as np
import pandas as pd
import xarray as xr

from hailpinn import figures, tables, text
from hailpinn.figures import BLUE, GREY, INK, ORANGE, RED, Canvas, Figure
from hailpinn.runs import Runs
from hailpinn.section import Block, Metric, Section
from hailpinn.sections import curves, train

METRICS = (Metric("relative_l2", "Worst relative L2 error"),)
MOST_RUNS = 3
MOST_RECORDS = 3
MOST_SAMPLES = 400


def section(runs: Runs) -> Section:
    sample = runs.sample(MOST_RUNS, "relative_l2")
    blocks: list[Block] = [runs.sample_note(sample)]
    for run in sample:
        if shown := _chosen_curves(runs, run):
            caption = (
                f"{runs.title(run)}. The reference, which is the solver or the record, is dashed "
                "over the operator. A long record is shown round its largest displacement."
            )
            blocks.append(Figure(f"fno-curves-{run}", "Responses", caption, _paint_curves, shown))
    tolerances = runs.results.table("fno")["tolerance"]
    tests = {
        title: arrays.assign(tolerance=tolerances[run])
        for run in sample
        for title, arrays in curves.read(runs, [run], "load_tests", "error").items()
    }
    if tests:
        caption = (
            "One point for each unseen load. The estimate comes from the residual, and is what "
            "predict checks. The linear oscillator is the one that fits these loads best."
        )
        blocks.append(Figure("fno-errors", "Error by load", caption, _paint_errors, tests))
    if histories := curves.read(runs, sample, "history", "loss"):
        caption = (
            "The mean squared relative error of a batch. It starts afresh when layers are added."
        )
        blocks.append(Figure("fno-history", "Training", caption, train.paint_history, histories))
    key_figures = {
        "Worst error": text.span(runs["relative_l2"], text.scientific),
        "At twice the rate": text.span(runs["double_rate_l2"], text.scientific),
        "Training time": text.span(runs["train_seconds"], text.duration),
    }
    blocks += [_errors(runs), _records(runs), _costs(runs)]
    return Section("Operators over loads", blocks, _answer(runs), key_figures)


def _answer(runs: Runs) -> str:
    worst = runs["relative_l2"].max()
    if not np.isfinite(worst):
        return "No error could be measured on loads like those that were learned."
    who = "the operator is" if len(runs) == 1 else f"{len(runs):,} operators are"
    what = "test records" if runs["rmse"].notna().all() else "unseen loads"
    return f"On {what}, {who} right to {text.scientific(worst)} or better (relative L2)."


def _chosen_curves(runs: Runs, run: int) -> curves.Panels:
    saved = runs.results.arrays("load_responses", run)
    if "u" not in saved:
        return {}
    count = saved.sizes["curve"]
    lists = runs.results.arrays("lists", run)
    if "is_test" in lists:
        tests = np.flatnonzero(lists["is_test"].values[:count] > 0)
        chosen = {f"Record {i} (test)": i for i in tests[figures.spread(len(tests), MOST_RECORDS)]}
    else:
        order = np.argsort(runs.results.arrays("load_tests", run)["error"].values[:count])
        chosen = {"Median error": order[count // 2], "Largest error": order[-1]}
    return {title: _round_peak(saved.isel(curve=i)) for title, i in chosen.items()}


def _round_peak(curve: xr.Dataset) -> xr.Dataset:
    """Few enough samples that the cycles can be told apart."""
    count = int(curve["t"].count())
    turns = int(np.count_nonzero(np.diff(np.sign(np.diff(curve["u"].values[:count])))))
    length = count if turns < 80 else min(count, max(MOST_SAMPLES // 2, 80 * count // turns))
    first = int(np.nanargmax(abs(curve["u_reference"].values))) - length // 2
    first = max(0, min(first, count - length))
    return curve.isel(sample=slice(first, first + length))


def _errors(runs: Runs) -> tables.Table:
    names = {
        "Median": "median_l2",
        "Worst": "relative_l2",
        "Worst at twice the rate": "double_rate_l2",
        "Beyond the records": "extrapolation_l2",
        "Estimate": "error_estimate",
        "Linear, median": "linear_median_l2",
        "Linear, worst": "linear_l2",
    }
    return tables.Table(
        "fno-summary",
        "Errors",
        "Relative L2 of the displacement. The estimate is the worst distance from the equation "
        "that the residual shows." + (" Values are medians over the seeds." if runs.seeded else ""),
        [
            *runs.scenario_columns(),
            tables.numbers("Reach", runs.over_seeds("reach"), "m", 2),
            *(tables.errors(heading, runs.over_seeds(name)) for heading, name in names.items()),
        ],
    )


def _records(runs: Runs) -> tables.Table | None:
    if runs["rmse"].isna().all():
        return None
    names = {"Operator": "rmse", "Equation": "equation_rmse", "Linear": "linear_rmse"}
    rows = runs.entries(["is_test", *names.values()]).dropna(subset="is_test")
    return tables.Table(
        "fno-records",
        "RMSE by record",
        "Each model runs freely, from the start that the first 50 samples give it.",
        [
            tables.words("Run", rows.index, key=True),
            tables.counts("Record", rows.groupby(level=0).cumcount()),
            tables.words("Role", pd.Series(np.where(rows["is_test"] > 0, "test", "fit"))),
            *(tables.numbers(heading, rows[name], "m") for heading, name in names.items()),
        ],
    )


def _costs(runs: Runs) -> tables.Table:
    return tables.Table(
        "fno-costs",
        "Cost",
        "A prediction includes its residual check. Each integrator is set to just reach the "
        "operator's accuracy, and a speed-up under 1 means that it is the faster.",
        [
            *runs.scenario_columns(),
            tables.counts("Examples", runs.over_seeds("examples")),
            tables.counts("Layers", runs.over_seeds("layers")),
            tables.counts("Steps", runs.over_seeds("steps")),
            tables.numbers("Training", runs.over_seeds("train_seconds"), "s", 2),
            tables.numbers("One load", runs.over_seeds("predict_seconds"), "s", 2),
            tables.numbers("Speed-up over Newmark", runs.over_seeds("speedup"), digits=2),
            tables.numbers("Over adaptive", runs.over_seeds("speedup_adaptive"), digits=2),
        ],
    )


def _paint_curves(canvas: Canvas, shown: curves.Panels) -> None:
    canvas.set_size_inches(figures.WIDTH, 5)
    grid = canvas.subplots(3, len(shown), sharex="col", squeeze=False, height_ratios=(2, 3, 2))
    for (load, motion, error), (title, curve) in zip(grid.T, shown.items(), strict=True):
        t, u, reference = curve["t"], curve["u"], curve["u_reference"]
        figures.entitle(load, title, len(shown))
        figures.line(load, t, curve["load"], color=GREY, lw=1)
        figures.line(motion, t, u, color=BLUE, label="operator")
        figures.line(motion, t, reference, color=INK, lw=0.8, ls=(0, (2, 3)), label="reference")
        figures.line(error, t, u - reference, color=RED, lw=0.8)
        figures.name_axis(load.yaxis, "Load", curve["load"].units, bins=3)
        figures.name_axis(motion.yaxis, "Displacement", "m")
        figures.name_axis(error.yaxis, "Error", "m", bins=3)
        curves.time_axis(error)
    figures.legend(canvas)


def _paint_errors(canvas: Canvas, tests: curves.Panels) -> None:
    styles = {
        "linear_error": {"label": "best linear oscillator", "color": GREY, "marker": "."},
        "error": {"label": "operator", "color": BLUE, "marker": "o"},
        "error_estimate": {"label": "its estimate", "color": ORANGE, "marker": "+"},
    }
    for axes, test in zip(figures.panels(canvas, list(tests)), tests.values(), strict=True):
        for name, style in styles.items():
            figures.line(axes, test["peak"], figures.positive(test[name]), ls="", ms=3, **style)
        axes.axhline(float(test["tolerance"]), ls="--", c=RED, lw=1, label="tolerance")
        figures.name_axis(axes.xaxis, "Peak displacement", "m")
        figures.log_axis(axes.yaxis, "Relative L2 error")
    figures.legend(canvas)
