"""Surrogates: how close they are to the reference solver, and what they cost."""

import numpy as np

from hailpinn import figures, tables, text
from hailpinn.figures import Canvas, Figure
from hailpinn.runs import Runs
from hailpinn.section import Block, Metric, Section
from hailpinn.sections import curves, outcome

METRICS = (Metric("relative_l2", "Relative L2 error"),)
POOR = 0.1  # an error that deserves a warning even where no tolerance was set


def section(runs: Runs) -> Section:
    sample = runs.sample(curves.MOST_RUNS, "relative_l2")
    blocks: list[Block] = [runs.sample_note(sample)]
    if shown := curves.read(runs, sample, "curves", "u", "u_reference"):
        blocks += [
            Figure(
                "train-curves",
                "Displacement against the reference",
                "The surrogate at each test speed, with the reference solver dashed over it.",
                curves.paint,
                shown,
                "u",
                "Displacement",
            ),
            Figure(
                "train-force",
                "Force against the reference",
                "The force of the law at the predicted state.",
                curves.paint,
                shown,
                "force",
                "Force",
            ),
            Figure(
                "train-error-time",
                "Error over time",
                "The distance from the reference displacement, as a share of its peak.",
                _paint_error_over_time,
                shown,
            ),
        ]
    models = runs.results.table("models").reindex(columns=["v0_low", "v0_high", "tolerance"])
    tests = {
        title: lists.assign(models.loc[run].to_dict())
        for run in sample
        for title, lists in curves.read(runs, [run], "lists", "test_l2").items()
    }
    if any(each["test_v0"].count() > 1 for each in tests.values()):
        caption = "Of the displacement at each test speed, against the reference solver."
        blocks.append(
            Figure("train-error-speed", "Error over speed", caption, _paint_error_over_speed, tests)
        )
    if histories := curves.read(runs, sample, "history", "loss"):
        caption = "When training marches through time, the loss starts afresh in each window."
        blocks.append(Figure("train-history", "Training", caption, paint_history, histories))
    blocks += [_errors(runs), _costs(runs)]
    made = Section("Surrogates", blocks, _answer(runs), _key_figures(runs), [], _problems(runs))
    return outcome.extend(made, runs)


def _answer(runs: Runs) -> str:
    errors = runs["relative_l2"].dropna()
    if errors.empty:
        return "No surrogate could be compared with the reference solver."
    if errors.max() > POOR:
        good = text.share(int((errors <= POOR).sum()), len(errors), "surrogate")
        return f"{good} within {100 * POOR:.0f} % of the reference solver (relative L2)."
    worst = text.scientific(errors.max())
    if len(errors) == 1:
        return f"The surrogate matches the reference solver to {worst} (relative L2)."
    return (
        f"{len(errors):,} surrogates match the reference solver to {worst} or better (relative L2)."
    )


def _key_figures(runs: Runs) -> dict[str, str]:
    return {
        "Error": text.span(runs["relative_l2"], text.scientific),
        "Outside the trained range": text.span(runs["extrapolation_l2"], text.scientific),
        "Training time": text.span(runs["train_seconds"], text.duration),
        "Speed-up over Newmark": text.quantity(runs["speedup"], digits=2),
    }


def _problems(runs: Runs) -> list[str]:
    poor = runs.frame.index[(runs["relative_l2"] > POOR) & (runs.frame["status"] == "ok")]
    if poor.empty:
        return []
    return [
        f"The error is over {100 * POOR:.0f} % in {text.runs(poor)}, although the status is ok."
    ]


def _errors(runs: Runs) -> tables.Table:
    def column(heading: str, name: str, how: str = "median") -> tables.Column:
        return tables.errors(heading, runs.over_seeds(name, how))

    return tables.Table(
        "train-errors",
        "Errors",
        "Relative L2 of the displacement, worst over the test speeds inside and outside the "
        "trained range. The estimate uses no reference solution."
        + (" Values are medians over the seeds." if runs.seeded else ""),
        [
            *runs.scenario_columns(),
            column("Error", "relative_l2"),
            *([column("Worst seed", "relative_l2", "max")] if runs.seeded else []),
            column("Estimate", "error_estimate"),
            column("Outside the range", "extrapolation_l2"),
        ],
    )


def _costs(runs: Runs) -> tables.Table:
    return tables.Table(
        "train-costs",
        "Cost and speed-up",
        "Each integrator is set to just reach the surrogate's accuracy. Break-even is the number "
        "of curves that repays the training. Timings vary with the load on the machine.",
        [
            *runs.scenario_columns(),
            tables.counts("Steps", runs.over_seeds("steps")),
            tables.numbers("Training", runs.over_seeds("train_seconds"), "s", 2),
            tables.numbers("One curve", runs.over_seeds("predict_seconds"), "s", 2),
            tables.numbers("Speed-up over Newmark", runs.over_seeds("speedup"), digits=2),
            tables.numbers("Over adaptive", runs.over_seeds("speedup_adaptive"), digits=2),
            tables.numbers("Break-even", runs.over_seeds("speedup_break_even"), digits=2),
        ],
    )


def _paint_error_over_time(canvas: Canvas, shown: curves.Panels) -> None:
    for axes, all_speeds in zip(figures.panels(canvas, list(shown)), shown.values(), strict=True):
        for curve, style in curves.by_speed(all_speeds):
            error = abs(curve["u"] - curve["u_reference"]) / abs(curve["u_reference"]).max()
            figures.line(axes, curve["t"], figures.positive(error), lw=1, **style)
        curves.time_axis(axes)
        figures.log_axis(axes.yaxis, "Error / peak")
    curves.key_speeds(canvas)


def _paint_error_over_speed(canvas: Canvas, tests: curves.Panels) -> None:
    for axes, test in zip(figures.panels(canvas, list(tests)), tests.values(), strict=True):
        order = np.argsort(test["test_v0"].values)
        low, high = float(test["v0_low"]), float(test["v0_high"])
        axes.axvspan(low, high, color=figures.PALE, label="trained range")
        figures.line(
            axes,
            test["test_v0"][order],
            figures.positive(test["test_l2"][order]),
            label="test speeds",
            **figures.SERIES[0],
        )
        if (tolerance := float(test["tolerance"])) > 0:
            axes.plot(
                axes.get_xlim(), [tolerance] * 2, "--", c=figures.RED, lw=1, label="tolerance"
            )
        figures.name_axis(axes.xaxis, "Start speed", "m/s")
        figures.log_axis(axes.yaxis, "Relative L2 error")
    figures.legend(canvas)


def paint_history(canvas: Canvas, histories: curves.Panels) -> None:
    checks = {"relative_l2": "error against the reference", "error_estimate": "estimated error"}
    for axes, history in zip(
        figures.panels(canvas, list(histories)), histories.values(), strict=True
    ):
        loss = figures.positive(history["loss"])
        figures.line(axes, history["step"], loss, color=figures.GREY, lw=0.9, label="loss")
        for (name, label), style, size in zip(checks.items(), figures.SERIES, (6, 3), strict=False):
            if name in history:
                errors = figures.positive(history[name])
                size = size if len(errors) < 30 else size // 2
                figures.line(
                    axes, history["check_step"], errors, lw=1, ms=size, label=label, **style
                )
        figures.name_axis(axes.xaxis, "Step", bins=3)
        figures.log_axis(axes.yaxis, "Loss, relative error")
    figures.legend(canvas)
