"""How one result of a task depends on the swept keys, whichever they are."""

import re
from collections.abc import Sequence

from hailpinn import tables
from hailpinn.figures import Figure
from hailpinn.runs import Runs
from hailpinn.section import Block, Fold, Metric, Section
from hailpinn.sections import sweep_figures as draw

MOST_ROWS = 36


def section(runs: Runs, metrics: Sequence[Metric]) -> Section | None:
    """By the first metric that several runs have, or else by computing time."""
    metrics = [*metrics, Metric("seconds", "Computing time", error=False)]
    metric = next((each for each in metrics if runs[each.column].count() > 1), None)
    if metric is None:
        return None
    sweep = draw.Sweep(runs, metric)
    name = re.sub(r"\W", "-", runs.task[:40], flags=re.ASCII) + "-sweep"
    blocks: list[Block] = []
    if sweep.values.count():
        blocks = [_by_key(f"{name}-keys", sweep), _heat_map(f"{name}-map", sweep)]
        if metric.error:
            blocks.append(
                Figure(
                    f"{name}-cost",
                    "Error against cost",
                    "One point for each run.",
                    draw.cost,
                    sweep,
                )
            )
    if runs.seeded:
        statistics = {"Median": "median", "Least": "min", "Largest": "max"}
        rounded = tables.errors if metric.error else tables.numbers
        columns = [
            rounded(heading, runs.over_seeds(metric.column, how), sweep.units)
            for heading, how in statistics.items()
        ]
        columns.append(tables.numbers("Median time", runs.over_seeds("seconds"), "s", 2))
        table = tables.Table(name, metric.label, "", [*runs.scenario_columns(), *columns])
        blocks.append(Fold("The spread over the seeds, as a table", [table]))
    if runs.results.lists(metric.column).index.isin([1], level="item").any():
        blocks.insert(0, "Where a run has several speeds or records, this shows the first.")
    several = len(runs) < len(runs.results.runs)
    return Section(f"Sweep: {runs.task}" if several else "Sweep", blocks)


def _by_key(name: str, sweep: draw.Sweep) -> Figure:
    """Every scenario on its own where there is room, and otherwise one key at a time."""
    runs, title = sweep.runs, sweep.metric.label
    spread = "Marks are medians over the seeds, and the {} from the least to the largest."
    if not sweep.keys:
        return Figure(name, title, "Over the seeds.", draw.histogram, sweep)
    for key in sorted(sweep.numeric, key=sweep.levels, reverse=True):
        if sweep.levels(key) > 2 and sweep.combinations(sweep.without(key)) <= draw.MOST_SERIES:
            caption = spread.format("shading runs") if runs.seeded else ""
            return Figure(name, f"{title}, by {key}", caption, draw.lines, sweep, key)
    colour = sweep.colour_key(3) if len(sweep.keys) > 1 else None
    if sweep.combinations(sweep.without(colour)) <= MOST_ROWS:
        caption = spread.format("bars run") if runs.seeded else ""
        return Figure(name, f"{title}, by scenario", caption, draw.dots, sweep, colour)
    caption = (
        "The median over the seeds and all other keys, and the range of the middle 90 % of runs. "
        "A key with many values is cut into bins."
    )
    return Figure(name, f"{title}, by each key", caption, draw.effects, sweep)


def _heat_map(name: str, sweep: draw.Sweep) -> Figure | None:
    # Numbers make the best axes. Paired keys make none, since they fill only a diagonal.
    axes = [
        key for key in sweep.keys if key in sweep.numeric or sweep.levels(key) <= draw.MOST_BINS
    ]
    axes.sort(key=lambda key: (key not in sweep.numeric, -sweep.levels(key)))
    pair = next(
        ((x, y) for i, x in enumerate(axes) for y in axes[i + 1 :] if sweep.crossed(x, y)), None
    )
    if pair is None:
        return None
    slim = min(map(sweep.levels, pair)) < 3 and not set(pair) <= set(sweep.numeric)
    if slim and len(sweep.runs.first) <= MOST_ROWS:
        return None  # the figure before it says the same
    facets = sweep.without(*pair)
    pooled = ["the seeds"] * sweep.runs.seeded
    if sweep.combinations(facets) > draw.MOST_FACETS:
        pooled, facets = pooled + facets, []
    if max(map(sweep.levels, pair)) > draw.MOST_BINS:
        pooled.append("the values in each bin")
    caption = f"Each cell is the median over {' and '.join(pooled)}." if pooled else ""
    title = f"{sweep.metric.label}, by {pair[0]} and {pair[1]}"
    return Figure(name, title, caption, draw.heat_map, sweep, *pair, facets)
