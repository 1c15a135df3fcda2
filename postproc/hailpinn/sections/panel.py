"""Shots at a layered panel."""

import numpy as np
import pandas as pd

from hailpinn import tables, text
from hailpinn.figures import Figure
from hailpinn.runs import Runs
from hailpinn.section import Block, Film, Metric, Section
from hailpinn.sections import panel_figures as drawn

RESULTS = {
    "peak_stress": "Peak stress",
    "peak_force": "Peak force",
    "peak_deflection": "Peak deflection",
    "contact_time": "Contact time",
}
METRICS = (
    Metric("peak_stress", "Peak stress", error=False),
    Metric("peak_force", "Peak force", error=False),
)
MOST_RUNS = 3


def face_title(name: str) -> str:
    layer, side = name.removeprefix("layer").split("_")
    return f"{side} of layer {layer}"


def shot_label(shot: pd.Series) -> str:
    stone = f"{1e3 * shot['diameter']:.3g} mm" if shot["diameter"] > 0 else f"{shot['v0']:.3g} m/s"
    place = f"({shot['x']:.3g}, {shot['y']:.3g})"
    return f"{stone} at {place}" if shot["v0"] > 0 else place


def results_table(runs: Runs, shots: pd.DataFrame) -> tables.Table:
    sensors = runs.frame.filter(regex=r"^sensors\..*\.peak$").columns[:10]
    peaks = runs.entries([*sensors, "x"])
    return tables.Table(
        "panel-results",
        "Shots",
        "The stress is the largest principal one in any glass. The error is an estimate.",
        [
            tables.words("Run", shots.index, key=True),
            *runs.key_columns(shots.index),
            tables.given("Diameter", shots["diameter"], "m"),
            tables.given("Speed", shots["v0"], "m/s"),
            *(tables.numbers(f"{name} (m)", shots[name]) for name in "xy"),
            *(
                tables.numbers(label, shots[n], runs.results.units(n))
                for n, label in RESULTS.items()
            ),
            *(tables.numbers(n.split(".")[1], peaks[n], runs.results.units(n)) for n in sensors),
            tables.numbers("Error", 100 * shots["error_estimate"], "%", 2),
        ],
    )


def run_blocks(runs: Runs, run: int, shots: pd.DataFrame) -> list[Block]:
    """The picture of the stress comes first."""
    arrays = {
        name: runs.results.arrays(name, run) for name in ("panel", "stress", "map", "shots", "wave")
    }
    panel, labels = arrays["panel"], [shot_label(shot) for _, shot in shots.iterrows()]
    suffix = f" ({runs.title(run)})" if len(runs.results.runs) > 1 else ""
    blocks: list[Block] = []
    if stress := arrays["stress"]:
        fields = {
            face_title(each.face.item()).capitalize(): (each, stress, panel)
            for each in stress["peak"]
        }
        caption = "The largest principal stress that each point of the glass meets at any time."
        blocks.append(
            Figure(
                f"panel-stress-{run}",
                f"Stress over the panel{suffix}",
                caption,
                drawn.paint_stress,
                fields,
                False,
            )
        )
    if chart := arrays["map"]:
        points = len(labels) // chart.sizes["stone"]
        fields = {
            labels[i * points].partition("(")[0].removesuffix(" at "): (values, chart, panel)
            for i, values in enumerate(chart["peak_stress"][:6])
        }
        caption = (
            "The peak stress anywhere in the glass, by where the stone strikes. Dots are shots."
        )
        blocks.append(
            Figure(f"panel-map-{run}", f"Map{suffix}", caption, drawn.paint_stress, fields, True)
        )
    if curves := arrays["shots"]:
        blocks.append(
            Figure(
                f"panel-signals-{run}",
                f"Against time{suffix}",
                "",
                drawn.paint_signals,
                curves,
                panel,
                labels,
            )
        )
    if wave := arrays["wave"]:
        caption = (
            "Red is inward and blue outward, by the root of the deflection. Time runs ever faster."
        )
        blocks.append(Film(f"panel-wave-{run}", f"The wave{suffix}", caption, drawn.film(wave)))
    return blocks


def section(runs: Runs) -> Section:
    shots = runs.entries(["diameter", "v0", "x", "y", *RESULTS, "error_estimate"])
    sample = runs.sample(MOST_RUNS, "peak_stress")
    pictures = [each for run in sample for each in run_blocks(runs, run, shots.loc[[run]])]
    worst = shots.iloc[np.nanargmax(shots["peak_stress"])]
    answer = f"The glass is stressed to at most {text.quantity(worst['peak_stress'], 'Pa')}"
    if len(shots) > 1:
        answer += f", in {text.count(len(shots), 'shot')}: by {shot_label(worst)}."
    else:
        answer += f", on the {face_title(runs.frame.at[worst.name, 'worst.face'])}."
    frequencies = runs.results.lists("frequencies")
    key_figures = {
        label: text.quantity(shots[n], runs.results.units(n)) for n, label in RESULTS.items()
    }
    key_figures["Lowest frequency"] = text.quantity(frequencies.xs(0, level="item"), "Hz")
    key_figures["Estimated error"] = text.quantity(100 * shots["error_estimate"], "%", 2)
    blocks = [results_table(runs, shots), runs.sample_note(sample), *pictures[1:]]
    return Section("Panel", blocks, answer, key_figures, pictures[:1])
