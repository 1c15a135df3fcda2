"""Results that rest on a measured law: their intervals, chances, and the measured range."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hailpinn import figures, tables, text
from hailpinn.figures import BLUE, INK, RED, Canvas, Figure
from hailpinn.runs import Runs
from hailpinn.section import Block, Section
from hailpinn.sections import curves

OUTCOMES = {
    "peak_force": "Peak force",
    "peak_displacement": "Indentation",
    "absorbed_energy": "Absorbed energy",
}
MOST_RUNS = 4


def extend(section: Section, runs: Runs) -> Section:
    """Puts these first, if the runs have a measured law, stones or limits."""
    if not runs.frame.filter(regex="^(beyond_measured|diameter)$|_chance$").notna().any(axis=None):
        return section
    shots = _shots(runs)
    stones = shots["diameter"].notna().all()
    blocks: list[Block] = [_table(runs, shots)]
    for run in runs.sample(MOST_RUNS, "peak_force"):
        own = shots.loc[[run]].sort_values("diameter" if stones else "v0")
        title = f"{'Hail' if stones else 'Peaks'}. {runs.title(run)}"
        caption = "Bars are 95 % intervals, and an arrow is one with no upper end."
        name = f"{runs.task}-{run}-outcomes"
        blocks.append(Figure(name, title, caption, _paint, runs, run, own, stones))
    if panels := curves.read(runs, runs.sample(MOST_RUNS, "peak_force"), "curves", "force"):
        reach = runs["measured_to"][runs.sample(MOST_RUNS, "peak_force")].tolist()
        if len(reach) == len(panels) and np.isfinite(reach).any():
            title = "Force against indentation"
            blocks.append(Figure(f"{runs.task}-range", title, "", _paint_range, panels, reach))
    section.blocks[:0] = blocks
    if beyond := int((shots["beyond_measured"] > 0).sum()):
        section.problems.append(
            f"{text.share(beyond, len(shots), 'result')} beyond the indentation, the speed or the "
            "striker that the law was measured with."
        )
    if stones:
        section.title = "Hail"
        section.answer = (
            f"Stones of {text.quantity(shots['diameter'], 'm')} give a peak force of "
            f"{text.quantity(shots['peak_force'], 'N')}."
        )
        if unbacked := (shots["peak_force_low"].isna() & (shots["beyond_measured"] > 0)).sum():
            section.answer += f" Nothing backs an interval for {unbacked:,} of {len(shots):,}."
        elif beyond:
            section.answer += f" The records do not reach {beyond:,} of {len(shots):,}."
    return section


def _shots(runs: Runs) -> pd.DataFrame:
    """One row for each stone or speed of each run, indexed by run."""
    speed = "test_v0" if runs.task == "train" else "v0"
    parts = [
        f"{name}{part}" for name in OUTCOMES for part in ("", "_sd", "_low", "_high", "_chance")
    ]
    shots = runs.entries([speed, "diameter", "beyond_measured", *parts])
    return shots.rename(columns={speed: "v0"})


def _table(runs: Runs, shots: pd.DataFrame) -> tables.Table:
    marks = shots["beyond_measured"].map({0: "measured", 1: "BEYOND"})
    columns = [
        tables.words("Run", shots.index, key=True),
        *runs.key_columns(shots.index),
        tables.given("Diameter", shots["diameter"], "m"),
        tables.numbers("Speed", shots["v0"], "m/s"),
        tables.words("Range", marks),
    ]
    for name, label in OUTCOMES.items():
        units = runs.results.units(name)
        low, high, sd = (shots[f"{name}_{part}"] for part in ("low", "high", "sd"))
        columns += [
            tables.numbers(label, shots[name], units, 4),
            tables.intervals(f"{label}, 95 %", low, high, sd, units),
            tables.given(f"{label} over limit, %", (100 * shots[f"{name}_chance"]).round(1)),
        ]
    caption = (
        "Intervals and chances allow for the law's coefficients and, from measured records, for "
        "other laws that fit, the misfit and the rig's tolerances. BEYOND the records, they "
        "take the law to keep roughly its form."
    )
    return tables.Table(f"{runs.task}-outcomes", "What each shot does", caption, columns)


def _paint(canvas: Canvas, runs: Runs, run: int, shots: pd.DataFrame, stones: bool) -> None:
    names = [name for name in OUTCOMES if (shots[name] > 0).any()]
    x = shots["diameter"] if stones else shots["v0"].fillna(0)
    beyond = (shots["beyond_measured"] > 0).to_numpy()
    inside = "measured range" if shots["beyond_measured"].notna().any() else None
    for axes, name in zip(figures.panels(canvas, [""] * len(names), 2.6), names, strict=True):
        figures.line(axes, x, shots[name], color=figures.GREY, lw=0.8)
        _points(axes, x[~beyond], shots[~beyond], name, BLUE, BLUE, inside)
        _points(axes, x[beyond], shots[beyond], name, RED, "white", "beyond the measured range")
        if np.isfinite(limit := runs[f"{name}_limit"][run]):
            axes.axhline(limit, ls="--", color=INK, lw=1, label="limit")
        figures.name_axis(axes.xaxis, *(("Diameter", "m") if stones else ("Speed", "m/s")))
        axes.xaxis.set_visible(shots["v0"].notna().any())  # a single speed is not a result
        figures.name_axis(axes.yaxis, OUTCOMES[name], runs.results.units(name, run))
    figures.legend(canvas)


def _points(
    axes: Axes,
    x: pd.Series,
    shots: pd.DataFrame,
    name: str,
    edge: str,
    face: str,
    label: str | None,
) -> None:
    if shots.empty:
        return
    low, high = shots[f"{name}_low"], shots[f"{name}_high"]
    axes.vlines(x, figures.finite(low), figures.finite(high), color=edge)
    figures.line(axes, x, shots[name], ls="", marker="o", ms=5, color=edge, mfc=face, label=label)
    for place, start in zip(x[np.isinf(high)], low[np.isinf(high)], strict=True):
        axes.update_datalim([(place, start)])
        axes.margins(y=0.2)
        frame, arrow = ("data", "axes fraction"), {"arrowstyle": "->", "color": edge}
        axes.annotate("", (place, 1), (place, start), frame, "data", arrow)
    axes.autoscale_view()


def _paint_range(canvas: Canvas, panels: curves.Panels, reaches: list[float]) -> None:
    made = figures.panels(canvas, list(panels), 2.6)
    for axes, own, reach in zip(made, panels.values(), reaches, strict=True):
        for curve, style in curves.by_speed(own):
            # The loops lie on one another, so each shows by its tip.
            figures.line(axes, curve["u"], curve["force"], color=figures.GREY, lw=0.6)
            tip = curve.isel(point=np.nan_to_num(np.abs(curve["u"].values)).argmax())
            figures.line(axes, tip["u"], tip["force"], ls="", marker="o", ms=6, zorder=3, **style)
        low, high = axes.get_xlim()
        for start, end in (reach, high), (-reach, low):
            if abs(end) > reach:
                axes.axvspan(start, end, color=RED, alpha=0.1, lw=0, label="not measured")
        axes.set_xlim(low, high)
        figures.name_axis(axes.xaxis, "Indentation", "m")
        figures.name_axis(axes.yaxis, "Force", own["force"].units)
    curves.key_speeds(canvas)
