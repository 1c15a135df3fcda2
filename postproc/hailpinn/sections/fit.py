"""One identification in detail."""

import json
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from hailpinn import figures, tables, text
from hailpinn.figures import BLUE, GREY, INK, ORANGE, RED, Canvas, Figure
from hailpinn.runs import Runs
from hailpinn.section import Block
from hailpinn.sections import learned, rig

CHANNELS = ("displacement", "velocity", "acceleration", "force")
STAGES = ("regression", "networks", "shooting")
TEST = " (test)"
MOST_RECORDS = 8
MOST_PAIRED = 6


def blocks(runs: Runs, run: int, all_terms: pd.DataFrame) -> list[Block]:
    """`all_terms` is from identify.read_terms."""
    results, prefix = runs.results, f"{runs.task}-{run}"
    terms = all_terms[all_terms.index == run].set_index("term").drop(learned.TERMS, errors="ignore")
    names = record_names(runs, run)
    lists = results.arrays("lists", run).isel(item=slice(len(names)), missing_dims="ignore")
    made = rig.blocks(runs, run)

    def add(name: str, title: str, caption: str, *drawing: Any) -> None:
        made.append(Figure(f"{prefix}-{name}", title, caption, *drawing))

    if "force" in (curve := results.arrays("force_curve", run)):
        caption = "The force under slow loading. The 95 % band holds the whole curve at once."
        add("force-curve", "Force curve", caption, _paint_force_curve, curve)
    if "potential" in curve:
        made.append(learned.figure(f"{prefix}-learned", curve))
    fits = results.arrays("fits", run)
    channels = [channel for channel in CHANNELS if f"{channel}_fitted" in fits]
    for channel in channels:
        having = np.flatnonzero(fits[channel].count("sample"))
        shown = {
            names[i]: fits.isel(record=i) for i in having[figures.spread(len(having), MOST_RECORDS)]
        }
        caption = "The law, integrated freely from the start of each record, and what it leaves."
        if len(shown) < len(having):
            caption += f" These are {len(shown)} of {len(having)} records."
        add(channel, f"Fit to the {channel}", caption, _paint_fits, shown, channel)
    made.append(_records(f"{prefix}-records", names, lists))
    if correlated := [channel for channel in channels if f"{channel}_autocorrelation" in fits]:
        caption = "One line for each record. White noise stays near 0 after the first lag."
        add("residuals", "Autocorrelation of the residuals", caption, _paint_lags, fits, correlated)
    if len(terms) and "coefficient" in (history := results.arrays("fit_history", run)):
        caption = "Each coefficient, step by step. The shading is the final 95 % interval."
        add("history", "Coefficient histories", caption, _paint_history, history, terms)
    if len(terms) and "deviance" in (profiles := results.arrays("profiles", run)):
        caption = (
            "How much worse the fit is with one coefficient held and the others free. The "
            "shading is the 95 % interval that follows."
        )
        add("profiles", "Profile likelihood", caption, _paint_profiles, profiles, terms)
    if "coefficient" in (bootstrap := results.arrays("bootstrap", run)):
        replicates = pd.DataFrame(bootstrap["coefficient"].to_pandas())[terms.index].dropna()
        caption = f"{text.count(len(replicates), 'replicate')}, with their 95 % interval shaded."
        add("bootstrap", "Bootstrap", caption, _paint_histograms, replicates, terms)
        if len(terms) > 1:
            caption = "A narrow, slanting cloud means that two coefficients trade off."
            if len(terms) > MOST_PAIRED:
                caption += f" These are the first {MOST_PAIRED} of {len(terms)} terms."
            pairs = replicates.iloc[:, :MOST_PAIRED]
            add("pairs", "Bootstrap, by pairs", caption, _paint_pairs, pairs, terms)
    return made


def record_names(runs: Runs, run: int) -> list[str]:
    if "is_test" not in (lists := runs.results.arrays("lists", run)):
        return [str(i) for i in range(lists.sizes.get("item", 0))]
    names = zip_longest(
        json.loads(runs.frame.at[run, "record"]), lists["is_test"].dropna("item").values
    )
    return [f"{i}: {name or ''}{TEST * bool(tested > 0)}" for i, (name, tested) in enumerate(names)]


def _records(name: str, names: list[str], lists: xr.Dataset) -> tables.Table:
    columns = [tables.words("Record", names)]
    for field, heading in (
        ("start_speed", "Start speed"),
        ("peak_contact_force", "Peak force"),
        ("absorbed_energy", "Absorbed energy"),
    ):
        if f"{field}.estimate" not in lists:
            continue
        estimate = lists[f"{field}.estimate"]
        sd, low, high = (
            lists.get(f"{field}.{p}", estimate * np.nan) for p in ("sd", "low", "high")
        )
        if not (sd > 0).any():
            columns.append(tables.given(heading, estimate, estimate.units))
        else:
            columns.append(tables.estimates(heading, estimate, sd, estimate.units))
            columns.append(tables.intervals(f"{heading}, 95 %", low, high, sd, estimate.units))
    for channel in CHANNELS:
        if (rmse := lists.get(f"channels.{channel}.rmse")) is not None:
            columns.append(tables.numbers(f"RMSE of {channel}", rmse, rmse.units, 2))
    tested = any(each.endswith(TEST) for each in names)
    return tables.Table(name, "Records", "A test record is only predicted." * tested, columns)


def _paint_force_curve(canvas: Canvas, curve: xr.Dataset) -> None:
    whole, close = figures.panels(canvas, ["The law", "The same, less the estimate"], 2.6)
    for axes, zero in (whole, 0), (close, curve["force"]):
        u, at = curve["u"], (curve.drop_vars("u") - zero).map(figures.finite)
        if "low" in at:
            axes.fill_between(u, at["low"], at["high"], fc=BLUE, alpha=0.2, label="95 % band")
        axes.plot(u, at["force"], color=BLUE, label="estimate")
        for end in "bootstrap_low", "bootstrap_high":
            if axes is close and end in at:
                axes.plot(u, at[end], color=ORANGE, lw=1, label="bootstrap, 95 % at each point")
        if "truth" in at:
            axes.plot(u, at["truth"], "--", color=INK, lw=1, label="truth")
        figures.name_axis(axes.xaxis, "Displacement", "m")
        figures.name_axis(axes.yaxis, "Force", curve["force"].units)
    figures.legend(canvas)


def _paint_fits(canvas: Canvas, records: dict[str, xr.Dataset], channel: str) -> None:
    rows, columns = figures.grid_shape(len(records))
    canvas.set_size_inches(figures.WIDTH, 3.2 * rows + 0.2)
    grid = canvas.add_gridspec(2 * rows, columns, height_ratios=[2.2, 1] * rows)
    for i, (name, record) in enumerate(records.items()):
        row, column = divmod(i, columns)
        top = canvas.add_subplot(grid[2 * row, column])
        below = canvas.add_subplot(grid[2 * row + 1, column], sharex=top)
        t, data, fitted = record["t"], record[channel], record[f"{channel}_fitted"]
        dots = {"ls": "", "marker": ".", "mew": 0, "color": GREY}
        figures.line(top, t, data, ms=6 if len(t) < 3000 else 3, label="record", **dots)
        figures.line(top, t, fitted, color=BLUE, lw=1.1 if len(t) < 3000 else 0.6, label="fit")
        figures.line(below, t, data - fitted, ms=3.5 if len(t) < 3000 else 2, **dots)
        below.axhline(0, color=BLUE, lw=0.8)
        figures.entitle(top, f"Record {name}", columns)
        top.tick_params(labelbottom=False)
        figures.name_axis(top.yaxis, channel.capitalize(), data.units)
        figures.name_axis(below.yaxis, "Residual", data.units, 3)
        figures.name_axis(below.xaxis, "Time", "s")
    canvas.align_ylabels()
    figures.legend(canvas)


def _paint_lags(canvas: Canvas, fits: xr.Dataset, channels: list[str]) -> None:
    titles = [channel.capitalize() for channel in channels]
    for axes, channel in zip(figures.panels(canvas, titles, 1.9), channels, strict=True):
        for i in figures.spread(fits.sizes["record"], MOST_RECORDS):
            axes.plot(fits[f"{channel}_autocorrelation"][i], color=BLUE, lw=0.9, alpha=0.7)
        figures.name_axis(axes.xaxis, "Lag", "samples")
        figures.name_axis(axes.yaxis, "Correlation")


def _term_axis(axis: Axis, term: pd.Series, bins: int = 4) -> None:
    figures.name_axis(axis, str(term.name), term["units"], bins)


def _paint_history(canvas: Canvas, history: xr.Dataset, terms: pd.DataFrame) -> None:
    steps = np.arange(1, history.sizes["step"] + 1)
    for axes, (name, term) in zip(
        figures.panels(canvas, [""] * len(terms), 2.1, 5), terms.iterrows(), strict=True
    ):
        values = history["coefficient"].sel(term=name).values
        figures.line(axes, steps, values, color=GREY, lw=0.8)
        for stage, label in enumerate(STAGES):
            if (own := history["stage"].values == stage).any():
                style = figures.SERIES[stage - 1 if stage else 2]
                figures.line(axes, steps[own], values[own], ls="", ms=3.5, label=label, **style)
        if np.isfinite(term["high"] - term["low"]):
            axes.axhspan(term["low"], term["high"], color=figures.PALE, zorder=0)
        if np.isfinite(term["truth"]):
            axes.axhline(term["truth"], ls="--", color=INK, lw=1, label="truth")
        figures.name_axis(axes.xaxis, "Step")
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
        _term_axis(axes.yaxis, term)
    figures.legend(canvas)


def _mark(axis: Axis, term: pd.Series, interval: str) -> None:
    axes, (low, high) = axis.axes, term[[f"{interval}_low", f"{interval}_high"]]
    if np.isfinite(high - low):
        axes.axvspan(low, high, color=figures.PALE, zorder=0)
    axes.axvline(term["estimate"], color=RED, lw=1.2, label="estimate")
    if np.isfinite(term["truth"]):
        axes.axvline(term["truth"], ls="--", color=INK, lw=1, label="truth")
    _term_axis(axis, term, 3)


def _paint_profiles(canvas: Canvas, profiles: xr.Dataset, terms: pd.DataFrame) -> None:
    for axes, (name, term) in zip(
        figures.panels(canvas, [""] * len(terms), 2.1, 5), terms.iterrows(), strict=True
    ):
        own = profiles.sel(term=name)
        figures.line(axes, own["value"], own["deviance"], ms=3, **figures.SERIES[0])
        _mark(axes.xaxis, term, "profile")
        figures.name_axis(axes.yaxis, "Deviance")
    figures.legend(canvas)


def _paint_histograms(canvas: Canvas, replicates: pd.DataFrame, terms: pd.DataFrame) -> None:
    bins = int(np.clip(np.sqrt(len(replicates)) * 1.3, 5, 50))
    for axes, (name, term) in zip(
        figures.panels(canvas, [""] * len(terms), 2.1, 5), terms.iterrows(), strict=True
    ):
        # Clean records give replicates that differ only in their last bits.
        centre = replicates[name].median()
        heights, edges = np.histogram(replicates[name] - centre, bins)
        axes.stairs(heights, edges + centre, fill=True, color=BLUE, alpha=0.75)
        _mark(axes.xaxis, term, "bootstrap")
        figures.name_axis(axes.yaxis, "Replicates")
    figures.legend(canvas)


def _paint_pairs(canvas: Canvas, replicates: pd.DataFrame, terms: pd.DataFrame) -> None:
    names, side = list(replicates), replicates.shape[1] - 1
    canvas.set_size_inches(min(figures.WIDTH, 2.6 + 1.7 * side), 1.6 + 1.25 * side)
    for row in range(side):
        for column in range(row + 1):
            axes = canvas.add_subplot(side, side, row * side + column + 1)
            x, y = terms.loc[names[column]], terms.loc[names[row + 1]]
            axes.plot(
                replicates[x.name],
                replicates[y.name],
                ".",
                color=BLUE,
                ms=4,
                mew=0,
                alpha=0.5,
                rasterized=len(replicates) > 100,
                label="replicate",
            )
            axes.plot(x["estimate"], y["estimate"], "D", color=RED, label="estimate")
            if np.isfinite(x["truth"]):
                axes.plot(x["truth"], y["truth"], "+", color=INK, ms=9, label="truth")
            for axis, term, outer in (axes.xaxis, x, row == side - 1), (axes.yaxis, y, column == 0):
                _term_axis(axis, term, 3)
                axis.set_label_text(axis.get_label_text().replace(" (", "\n(", 1) if outer else "")
                axis.set_tick_params(label1On=outer)
    canvas.align_ylabels()
    figures.legend(canvas)
