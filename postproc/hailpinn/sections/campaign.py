"""What ran where and for how long, what went wrong, and how to repeat it."""

import shlex

import numpy as np
import pandas as pd

from hailpinn import figures, tables, text
from hailpinn.figures import Canvas, Figure
from hailpinn.runs import Runs
from hailpinn.section import Block, Fold, Listing, Section

STATUSES = {
    "failed": "failed",
    "inadequate": "gave an inadequate fit",
    "not_converged": "did not converge",
    "ok": "ok",
}
MOST_PROBLEMS = 4


def section(runs: Runs) -> Section:
    results = runs.results
    result = Section("Campaign")
    if len(runs) < results.planned:
        result.problems.append(
            f"The campaign is unfinished: this file has {len(runs):,} of its "
            f"{text.count(results.planned, 'run')}. The command that started it resumes it."
        )
    if len(runs):
        messages = _messages(runs)
        result.problems += _problems(messages)
        places = results.table("placement")
        result.blocks = [_overview(runs, places), _message_table(messages), *_places(runs, places)]
    name = shlex.quote(f"./{results.path.stem}-again.h5")
    result.blocks.append(
        Fold(
            "To repeat it",
            [
                f"With hailpinn {results.code_version}, save resolved.toml and give the command "
                f"below. That file has every override, and the full path of each record.",
                Listing("repeat.sh", f"hailpinn run resolved.toml -o {name}\n"),
                Listing("resolved.toml", results.resolved),
                Listing("as-typed.toml", results.study),
            ],
        )
    )
    return result


def _lengths(runs: Runs, places: pd.DataFrame) -> pd.Series:
    """A run in a batch counts only its share of the time, but lasts as long as the batch."""
    batch = places.reindex(columns=["batch"])["batch"].astype(float)
    return runs["seconds"] * batch.where(batch > 1, 1)


def _overview(runs: Runs, places: pd.DataFrame) -> str:
    overview = (
        f"{text.count(len(runs), 'run')} took {text.duration(runs['seconds'].sum())} of computing"
    )
    if {"host", "rank", "started"} <= set(places):
        ranks = text.count(len(places[["host", "rank"]].drop_duplicates()), "rank")
        start, end = places["started"].min(), (places["started"] + _lengths(runs, places)).max()
        overview += (
            f" on {ranks} of {text.count(places['host'].nunique(), 'host')}, within "
            f"{text.duration(end - start)} from {pd.Timestamp(start, unit='s'):%Y-%m-%d %H:%M} UTC"
        )
    return overview + "."


def _messages(runs: Runs) -> pd.DataFrame:
    """One row for each kind of message, the gravest and commonest first."""
    frame = runs.frame[["status", "message"]]
    frame = frame[(frame["status"] != "ok") | (frame["message"] != "")].reset_index()
    kind = frame["message"].str.replace(r"-?\b\d[\d.]*(e[+-]?\d+)?", "", regex=True)
    kinds = frame.groupby([frame["status"], kind.rename("kind")], sort=False).agg(
        message=("message", "first"), count=("run", "size"), runs=("run", list)
    )
    kinds = kinds.reset_index()
    kinds["label"] = [runs.label(each[0]) for each in kinds["runs"]]
    kinds["grave"] = kinds["status"].map({name: i for i, name in enumerate(STATUSES)})
    return kinds.sort_values(["grave", "count"], ascending=[True, False])


def _problems(messages: pd.DataFrame) -> list[str]:
    problems = []
    ok = messages["status"] == "ok"
    for _, kind in messages[~ok].head(MOST_PROBLEMS).iterrows():
        which = text.runs(kind["runs"]).capitalize()
        if kind["count"] == 1 and kind["label"]:
            which += f" ({text.plain(kind['label'], 100)})"
        verb = STATUSES.get(kind["status"], "ended") + ". The first says" * (kind["count"] > 1)
        problems.append(f"{which} {verb}: {text.plain(kind['message'], 400)}.")
    if rest := messages["count"][~ok].iloc[MOST_PROBLEMS:].sum():
        problems.append(f"The section on the campaign gives the reasons of {rest:,} more.")
    if ok.any():
        remarked = sorted(run for each in messages["runs"][ok] for run in each)
        problems.append(
            f"{text.runs(remarked).capitalize()} left a remark{', such as' * (len(remarked) > 1)}: "
            f"{text.plain(messages['message'][ok].iloc[0], 400)}."
        )
    return problems


def _message_table(messages: pd.DataFrame) -> tables.Table:
    return tables.Table(
        "campaign-messages",
        "Failures and remarks",
        "Messages that differ only in their numbers share a row, which shows the first.",
        [
            tables.words("Status", messages["status"].str.replace("_", " ")),
            tables.counts("Count", messages["count"]),
            tables.words("Runs", [text.some(each) for each in messages["runs"]]),
            tables.words("Scenario", messages["label"]),
            tables.words("Message", messages["message"]),
        ],
    )


def _places(runs: Runs, places: pd.DataFrame) -> list[Block]:
    frame, blocks = runs.frame, list[Block]()
    if {"host", "rank", "started"} <= set(places):
        by = [places["host"], places["rank"]]
        seconds = runs["seconds"].groupby(by)
        where = seconds.size().index
        others = places.drop(columns=["host", "rank", "started"])
        blocks.append(
            tables.Table(
                "campaign-ranks",
                "Where it ran",
                "",
                [
                    tables.words("Host", where.get_level_values(0), key=True),
                    tables.words("Rank", where.get_level_values(1)),
                    *(
                        tables.words(name.capitalize(), values.groupby(by).apply(_distinct))
                        for name, values in others.items()
                    ),
                    tables.counts("Runs", seconds.size()),
                    tables.counts("Not ok", (frame["status"] != "ok").groupby(by).sum()),
                    tables.numbers("Computing", seconds.sum(), "s"),
                    tables.numbers("Longest run", seconds.max(), "s"),
                ],
            )
        )
        if len(runs) > 1:
            bars = frame[["status"]].assign(
                seconds=_lengths(runs, places),
                row=seconds.ngroup(),
                start=places["started"] - places["started"].min(),
            )
            labels = [f"{text.plain(host, 30)}, rank {rank}" for host, rank in where]
            caption = "Each run is a bar as long as it or its batch took, on its rank."
            blocks.append(
                Figure("campaign-timeline", "When it ran", caption, _paint_timeline, bars, labels)
            )
        started = pd.to_datetime(places["started"], unit="s").to_numpy().astype("datetime64[s]")
        places = places.assign(started=np.datetime_as_string(started, timezone="UTC"))
    columns = [
        tables.words("Run", frame.index),
        tables.words("Task", frame["task"]),
        *(
            tables.words(name.removeprefix("settings."), values)
            for name, values in frame.filter(regex=r"^settings\.(?!task$)").items()
        ),
        tables.words("Status", frame["status"].str.replace("_", " ")),
        tables.numbers("Computing", frame["seconds"], "s", 2),
        *(tables.words(name.capitalize(), values) for name, values in places.items()),
        tables.words("Message", frame["message"]),
    ]
    return [*blocks, Fold("Every run", [tables.Table("campaign-runs", "Runs", "", columns)])]


def _distinct(values: pd.Series) -> str:
    found = values.dropna().drop_duplicates().sort_values()
    if len(found) > 3 and values.dtype.kind in "if":
        return f"{text.setting(found.iloc[0])} to {text.setting(found.iloc[-1])}"
    return text.some(map(text.setting, found), 3)


def _paint_timeline(canvas: Canvas, bars: pd.DataFrame, labels: list[str]) -> None:
    axes = figures.rows(canvas, labels)
    thickness = min(12, 50 * canvas.get_figheight() / len(labels))
    colours = {
        "ok": figures.BLUE,
        "not_converged": figures.ORANGE,
        "inadequate": figures.RED,
        "failed": figures.INK,
    }
    for status, colour in colours.items():
        if not len(own := bars[bars["status"] == status]):
            continue
        # One line with a gap after each run is far quicker than a bar for each.
        x = np.column_stack([own["start"], own["start"] + own["seconds"], own["start"] * np.nan])
        many = len(own) > figures.MOST_VECTOR_POINTS
        axes.plot(
            x.ravel(),
            own["row"].repeat(3),
            color=colour,
            lw=thickness,
            solid_capstyle="butt",
            rasterized=many,
            snap=False,
        )
        if status != "ok":  # a short run would not show
            axes.plot(
                own["start"],
                own["row"],
                "x" if status == "failed" else "D",
                color=colour,
                rasterized=many,
                label=STATUSES[status],
            )
        elif len(bars) < 100:
            axes.plot(own["start"], own["row"], "|", color="white", ms=thickness, mew=0.6)
    figures.name_axis(axes.xaxis, "Time since the first run began", "s")
    figures.legend(canvas)
