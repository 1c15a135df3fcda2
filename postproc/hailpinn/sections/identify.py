"""Identified laws: the coefficients of all the runs, and how far their intervals can be trusted."""

import numpy as np
import pandas as pd

from hailpinn import figures, tables, text
from hailpinn.figures import Canvas, Figure
from hailpinn.runs import Runs
from hailpinn.section import Block, Fold, Metric, Section
from hailpinn.sections import fit

METRICS = (
    Metric("worst_error", "Worst relative error of a coefficient"),
    Metric("rmse", "RMSE of the first record"),
)
MOST_RUNS = 3
MOST_PANELS = 8
FEWEST_FOR_COVERAGE = 10
MOST_SCENARIOS = 24
PARTS = ("estimate", "sd", "low", "high", "determined", "truth")
EXTRAS = ("profile_low", "profile_high", "bootstrap_low", "bootstrap_high")


def section(runs: Runs) -> Section:
    terms = read_terms(runs)
    fitted = terms.index.unique()
    # Each record and channel is a panel, and too many would swell the page.
    panels = sum(len(runs.results.lists(f"channels.{name}.rmse")) for name in fit.CHANNELS)
    most = MOST_RUNS if panels <= MOST_PANELS * len(fitted) else 1
    sample = runs.sample(most, "worst_error" if runs["worst_error"].count() else "rmse")
    table = coefficients(runs, terms)
    result = Section("Identification", answer=_answer(runs, terms), problems=_problems(runs, terms))
    if len(fitted) == 1:
        result.lead = [table, _undetermined(runs, terms)]
        result.blocks = [block for run in sample for block in fit.blocks(runs, run, terms)]
        result.blocks.append(_intervals(runs, terms))
        return result
    result.key_figures = _key_figures(runs, terms)
    each_run: list[Block] = [table, _intervals(runs, terms)]
    if runs.seeded:
        result.blocks = [*_over_seeds(runs, terms), Fold("Coefficients of each run", each_run)]
    else:
        result.blocks = each_run
    if (undetermined := _undetermined(runs, terms)).size:
        result.blocks.append(Fold("Why coefficients are not determined", [undetermined]))
    result.blocks.append(runs.sample_note(sample))
    result.blocks += [
        Fold(runs.title(run), fit.blocks(runs, run, terms), open=run == sample[0]) for run in sample
    ]
    return result


def read_terms(runs: Runs) -> pd.DataFrame:
    """One row for each coefficient of each run, indexed by run."""
    names = runs.frame.filter(regex=r"^terms\.\w+\.estimate$").columns
    terms = pd.concat(
        pd.DataFrame({part: runs[f"terms.{name}.{part}"] for part in PARTS + EXTRAS}).assign(
            term=name,
            units=text.unit(runs.results.units(f"terms.{name}.estimate")),
            reason=runs.frame.get(f"terms.{name}.reason", ""),
        )
        for name in (column.split(".")[1] for column in names)
    )
    terms = terms.dropna(subset="estimate").sort_index(kind="stable")
    truth = terms["truth"]
    return terms.assign(
        error=100 * (terms["estimate"] / truth.where(truth != 0) - 1),
        covered=truth.between(terms["low"], terms["high"]).astype(float).where(truth.notna()),
        scenario=runs.scenario[terms.index].to_numpy(),
    )


def _by_term(
    runs: Runs, terms: pd.DataFrame, name: str, title: str, caption: str, *columns: tables.Column
) -> tables.Table:
    keys = [tables.words("Run", terms.index, key=True), *runs.key_columns(terms.index)]
    start = [*(keys if len(runs) > 1 else []), tables.words("Term", terms["term"])]
    return tables.Table(f"{runs.task}-{name}", title, caption, [*start, *columns], grouped=True)


def coefficients(runs: Runs, terms: pd.DataFrame) -> tables.Table:
    sd = terms["sd"]
    return _by_term(
        runs,
        terms,
        "coefficients",
        "Coefficients",
        "Terms are per unit mass, and a typed law's parameters are in SI. A coefficient is "
        "determined if its 95 % half-width is under half its size.",
        tables.words("Unit", terms["units"]),
        tables.estimates("Estimate", terms["estimate"], sd),
        tables.numbers("Standard deviation", sd, digits=2),
        tables.intervals("95 % interval", terms["low"], terms["high"], sd),
        tables.given("Truth", terms["truth"]),
        tables.numbers("Error", terms["error"], "%", 2),
        tables.words("Covered", terms["covered"].astype("boolean")),
        tables.words("Determined", terms["determined"] > 0),
    )


def _intervals(runs: Runs, terms: pd.DataFrame) -> tables.Table:
    terms = terms.dropna(subset=list(EXTRAS), how="all")
    ways = {"Covariance": "", "Profile": "profile_", "Bootstrap": "bootstrap_"}
    columns = (
        tables.intervals(name, terms[f"{way}low"], terms[f"{way}high"], terms["sd"])
        for name, way in ways.items()
    )
    units = tables.words("Unit", terms["units"])
    return _by_term(runs, terms, "intervals", "95 % intervals, by each method", "", units, *columns)


def _undetermined(runs: Runs, terms: pd.DataFrame) -> tables.Table:
    terms = terms[terms["determined"] == 0]
    reasons = tables.words("Reason", terms["reason"])
    return _by_term(runs, terms, "undetermined", "Not determined", "", reasons)


def _answer(runs: Runs, terms: pd.DataFrame) -> str:
    fitted, known = terms.index.unique(), int((terms["determined"] > 0).sum())
    adequate = int((runs["adequate"] > 0).sum())
    if len(fitted) == 1:
        names = fit.record_names(runs, fitted[0])
        records = sum(not name.endswith(fit.TEST) for name in names)
        which = "the record" if records == 1 else f"the {records} records"
        which += " that it was fitted to" * (records < len(names))
        if not adequate:
            better = runs.frame.get("better_law", {}).get(fitted[0])
            advice = f" The law {better} would fit." if isinstance(better, str) and better else ""
            return f"The fit to {which} is inadequate, and should not be used.{advice}"
        return (
            f"The law explains {which}. {text.share(known, len(terms), 'coefficient')} determined."
        )
    some = "all" if adequate == len(fitted) else f"{adequate:,} of"
    return (
        f"The law explains the records in {some} {len(fitted):,} fits. "
        f"{text.share(known, len(terms), 'coefficient')} determined."
    )


def _key_figures(runs: Runs, terms: pd.DataFrame) -> dict[str, str]:
    half_width = 50 * (terms["high"] - terms["low"]) / terms["estimate"].abs()
    return {
        "Median error of a coefficient": text.quantity(terms["error"].abs().median(), "%", 2),
        "Median 95 % half-width": text.quantity(half_width.median(), "%", 2),
        "Intervals that hold the truth": text.quantity(100 * terms["covered"].mean(), "%"),
        "Time of a fit": text.span(runs["fit_seconds"], text.duration),
    }


def _problems(runs: Runs, terms: pd.DataFrame) -> list[str]:
    problems = []
    # The status says so too, but for results of an older version.
    ok = runs.frame["status"] != "inadequate"
    if len(unexplained := runs.frame.index[(runs["adequate"] == 0) & ok]):
        problems.append(f"The law does not explain the records in {text.runs(unexplained)}.")
    loose = terms[
        (terms["determined"] == 0) & ~terms["reason"].str.startswith(("too small", "the fit is"))
    ]
    if len(loose):
        problems.append(
            f"The records leave coefficients ({text.some(sorted(set(loose['term'])), 13)}) "
            f"undetermined in {text.runs(loose.index.unique())}."
        )
    # The terms of a run err together, so only runs count as trials.
    by_scenario = terms["covered"].groupby(level=0).mean().groupby(runs.scenario)
    held = by_scenario.mean().clip(1e-9, 0.95)
    # Hoeffding's bound: honest intervals raise this alarm in under 1 % of studies.
    surprise = held * np.log(held / 0.95) + (1 - held) * np.log((1 - held) / 0.05)
    short = by_scenario.count() * surprise > np.log(100 * len(held))
    if len(narrow := runs.first[short.to_numpy()]):
        labels = text.some((f"“{runs.label(run) or 'the study'}”" for run in narrow), 3)
        problems.append(f"The 95 % intervals hold the truth too seldom in {labels}.")
    return problems


def _over_seeds(runs: Runs, terms: pd.DataFrame) -> list[Block]:
    groups = terms.assign(square=terms["error"] ** 2).groupby(["scenario", "term", "units"])
    medians = groups[["estimate", "sd", "low", "high", "truth"]].median()
    summary = medians.assign(
        fits=groups.size(),
        bias=groups["error"].mean(),
        bias_sd=groups["error"].sem(),
        rms=groups["square"].mean() ** 0.5,
        coverage=100 * groups["covered"].mean(),
        determined=100 * groups["determined"].mean(),
    ).reset_index()
    sd = summary["sd"]
    table = tables.Table(
        f"{runs.task}-uncertainty",
        "Uncertainty over the seeds",
        "Estimates and the ends of intervals are medians. Bias and RMS error are shares of the "
        "truth, and the bias is rounded by its standard error. Coverage is how often the 95 % "
        "interval held the truth.",
        [
            *runs.key_columns(runs.first[summary["scenario"]]),
            tables.words("Fits", summary["fits"], key=True),
            tables.words("Term", summary["term"]),
            tables.words("Unit", summary["units"]),
            tables.estimates("Estimate", summary["estimate"], sd),
            tables.intervals("95 % interval", summary["low"], summary["high"], sd),
            tables.given("Truth", summary["truth"]),
            tables.estimates("Bias", summary["bias"], summary["bias_sd"], "%"),
            tables.numbers("RMS error", summary["rms"], "%", 2),
            tables.numbers("Coverage", summary["coverage"], "%"),
            tables.numbers("Determined", summary["determined"], "%"),
        ],
        grouped=True,
    )
    tried = summary[summary["coverage"].notna() & (summary["fits"] >= FEWEST_FOR_COVERAGE)]
    if not 0 < tried["scenario"].nunique() <= MOST_SCENARIOS:
        return [table]
    labels = [runs.label(runs.first[each]) for each in tried["scenario"].unique()]
    caption = "Honest intervals land in the shaded range, which allows two binomial deviations."
    return [
        table,
        Figure(f"{runs.task}-coverage", "Coverage", caption, _paint_coverage, tried, labels),
    ]


def _paint_coverage(canvas: Canvas, summary: pd.DataFrame, labels: list[str]) -> None:
    axes = figures.rows(canvas, labels, 0.42)
    axes.grid(False, axis="y")
    axes.hlines(np.arange(1, len(labels)) - 0.5, 0, 100, color=figures.GREY, lw=0.4)
    row = pd.factorize(summary["scenario"])[0]
    slack = 200 * np.sqrt(0.95 * 0.05 / summary.groupby(row)["fits"].max())
    axes.barh(slack.index, np.minimum(slack, 5) + slack, 1, 95 - slack, color=figures.PALE)
    axes.axvline(95, color=figures.GREY, lw=1)
    names = summary["term"].unique()
    for j, name in enumerate(names):
        own = (summary["term"] == name).to_numpy()
        y = row[own] + 0.6 * ((j + 0.5) / len(names) - 0.5)
        style = figures.SERIES[j % len(figures.SERIES)]
        axes.plot(summary["coverage"][own], y, ls="", label=name, clip_on=False, **style)
    axes.set_xlim(max(0, min(summary["coverage"].min(), 95 - slack.max()) - 5), 100)
    figures.name_axis(axes.xaxis, "Intervals that hold the truth", "%")
    figures.legend(canvas)
