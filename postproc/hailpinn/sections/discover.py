"""Which terms the records call for: the chosen law, its runners-up and the Lasso path."""

import json

import numpy as np
import pandas as pd
import xarray as xr

from hailpinn import figures, tables, text
from hailpinn.figures import Canvas, Figure
from hailpinn.runs import Runs
from hailpinn.section import Block, Fold, Section
from hailpinn.sections import identify

METRICS = identify.METRICS
CLEAR_LEAD = 4.3  # bits: odds of 20 to 1


def section(runs: Runs) -> Section:
    result = identify.section(runs)
    result.title = "Discovery"
    laws = runs.frame["law"][runs.frame["status"] != "failed"]
    if len(laws) == 1:
        lead = "The records call for" if runs["adequate"].max() > 0 else "The nearest law is"
        result.answer = f"{lead} {laws.iloc[0]}. {result.answer}"
        result.blocks[:0] = _search(runs, laws.index[0])
    else:
        counts = laws.value_counts()
        result.answer = (
            f"The commonest choice is {counts.index[0]}, in {counts.iloc[0]:,} of {len(laws):,} "
            f"runs. {result.answer}"
        )
        searches = (
            Fold(f"The search of run {run}", _search(runs, run))
            for run in runs.sample(identify.MOST_RUNS)
        )
        result.blocks[:0] = [_choices(runs), *searches]
    if (right := runs["right_terms"].dropna()).size > 1:
        share = {"Runs with exactly the true terms": f"{right.sum():,.0f} of {len(right):,}"}
        result.key_figures = share | result.key_figures
    if len(close := runs.frame.index[runs["runners_up.extra_bits"] < CLEAR_LEAD]):
        result.problems.append(f"Another law is almost as likely in {text.runs(close)}.")
    return result


def _choices(runs: Runs) -> tables.Table:
    frame = runs.frame.assign(
        scenario=runs.scenario, lead=runs["runners_up.extra_bits"], right=runs["right_terms"]
    )
    chosen = (
        frame[frame["status"] != "failed"]
        .groupby(["scenario", "law"], as_index=False)
        .agg(runs=("law", "size"), lead=("lead", "median"), right=("right", "max"))
        .sort_values(["scenario", "runs"], ascending=[True, False])
    )
    return tables.Table(
        "discover-choices",
        "Chosen laws",
        "The lead is over the first runner-up.",
        [
            *runs.key_columns(runs.first[chosen["scenario"]]),
            tables.words("Law", chosen["law"]),
            tables.counts("Runs", chosen["runs"]),
            tables.numbers("Median lead", chosen["lead"], "bit", 2),
            tables.words("True", chosen["right"].astype("boolean")),
        ],
    )


def _search(runs: Runs, run: int) -> list[Block]:
    found = runs.results.arrays("discovery", run)
    coefficients = pd.DataFrame(found["coefficient"].to_pandas()).reindex(
        range(found["extra_bits"].size)
    )
    names = [runs.frame["law"][run], *json.loads(runs.frame["runners_up.law"][run])]
    ranking = tables.Table(
        f"discover-{run}-ranking",
        "The chosen law and its runners-up",
        "Each is fitted in full. Extra bits are of description length, and each one halves the "
        "odds of a law. The RMSE is that of the first channel of the first fitted record.",
        [
            tables.counts("Rank", 1 + np.arange(len(coefficients))),
            tables.words("Law", pd.Series(names)),
            tables.numbers("Extra bits", found["extra_bits"], digits=2),
            tables.numbers("RMSE", found["rmse"], digits=4),
            *(tables.numbers(str(term), values) for term, values in coefficients.items()),
        ],
    )
    caption = (
        "Terms join the weak form as the penalty falls. The path says where the search begins; "
        "the terms that the full fits then chose are drawn solid."
    )
    chosen = coefficients.iloc[0].dropna().index.tolist()
    return [ranking, Figure(f"discover-{run}-lasso", "Lasso path", caption, _paint, found, chosen)]


def _paint(canvas: Canvas, found: xr.Dataset, chosen: list[str]) -> None:
    (axes,) = figures.panels(canvas, [""], 2.4)
    knots, shares = found["lasso_penalty"].values, found["lasso_share"].to_pandas()
    # Far down, terms that are all but dependent grow without bound and hide the rest.
    tame = np.logical_and.accumulate(shares.abs().max(axis=1) < 3)
    least = max(knots[tame][-1], 1e-4) if knots[tame][-1] < 1 else 1e-4
    penalties = np.geomspace(1, least, 400)
    for j, (term, values) in enumerate(shares.items()):
        path = np.interp(penalties, knots[::-1], values[::-1])
        if term in chosen or path.any():
            style = figures.SERIES[j % len(figures.SERIES)]
            look = {"lw": 1.8} if term in chosen else {"lw": 0.9, "ls": "--"}
            axes.plot(penalties, path, label=term, markevery=(7 * j, 80), **style, **look)
    figures.log_axis(axes.xaxis, "Penalty, as a share of the largest")
    axes.invert_xaxis()
    figures.name_axis(axes.yaxis, "Size, as a share of the acceleration")
    figures.legend(canvas)
