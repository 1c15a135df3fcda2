"""Pictures of a panel: fields over it, and signals against time."""

import io
from typing import Any

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from PIL import Image, ImageDraw

from hailpinn import figures
from hailpinn.figures import Canvas

KINDS = (("Strain", "1"),) * 2 + (
    ("Deflection", "m"),
    ("Velocity", "m/s"),
    ("Acceleration", "m/s^2"),
)
MOST_CURVES = 7

# By title: values by x and y, the arrays that have those, and the run's group "panel".
Fields = dict[str, tuple[xr.DataArray, xr.Dataset, xr.Dataset]]


def _outline(axes: Axes, panel: xr.Dataset) -> None:
    length, width = panel["size"].values
    axes.set(xlim=(0, length), ylim=(0, width), aspect="equal", xlabel="x (m)", ylabel="y (m)")
    axes.grid(False)
    axes.spines[:].set_visible(True)
    style: dict[str, Any] = {"clip_on": False, "zorder": 5}
    for low, high in zip(panel.get("clamp_low", []), panel.get("clamp_high", []), strict=True):
        axes.add_patch(
            Rectangle(low.values, *(high - low).values, color=figures.BLUE, label="clamp", **style)
        )
    for name, marker, colour in ("mount", "^", figures.BLUE), ("sensor", "+", figures.GREEN):
        if f"{name}_at" in panel:
            axes.plot(
                *panel[f"{name}_at"].values.T, marker, color=colour, ms=6, label=name, **style
            )


def paint_stress(canvas: Canvas, fields: Fields, dotted: bool) -> None:
    """With `dotted`, the points of the grid are shown."""
    columns = min(len(fields), 2)
    shape = max(float(panel["size"][1] / panel["size"][0]) for *_, panel in fields.values())
    made = figures.panels(canvas, list(fields), min(7.6 / columns * shape, 4.5) + 0.5, 2)
    highest = max(float(values.max()) for values, *_ in fields.values()) / 1e6
    lowest = min(float(values.min()) for values, *_ in fields.values()) / 1e6 if dotted else 0
    levels = mpl.ticker.MaxNLocator(14).tick_values(lowest, highest + 1e-9)
    for axes, (values, places, panel) in zip(made, fields.values(), strict=True):
        x, y = places["x"].values, places["y"].values
        filled = axes.contourf(
            x, y, np.maximum(values.values.T / 1e6, 0), levels, cmap="YlOrRd", zorder=-1
        )
        axes.set_rasterization_zorder(0)
        if dotted:
            axes.plot(*np.meshgrid(x, y), ".", color=figures.INK, ms=1.5, ls="")
        _outline(axes, panel)
    canvas.colorbar(filled, ax=made, label="Peak stress (MPa)", shrink=0.8, aspect=30)
    figures.legend(canvas)


def paint_signals(canvas: Canvas, shots: xr.Dataset, panel: xr.Dataset, labels: list[str]) -> None:
    """`labels` are by shot."""
    signals = [
        ("Force", "Contact force", "N", shots["force"]),
        ("Deflection", "Under the disc", "m", shots["deflection"]),
    ]
    for name in shots["sensor"].values[:10] if "signal" in shots else []:
        kind, units = KINDS[int(panel["sensor_kind"].sel(sensor=name))]
        signals.append((kind, f"Sensor {name}", units, shots["signal"].sel(sensor=name)))
    shown = figures.spread(shots.sizes["shot"], MOST_CURVES)
    made = figures.panels(canvas, [title for _, title, *_ in signals], most_columns=3)
    for axes, (kind, _, units, values) in zip(made, signals, strict=True):
        for i, colour in zip(shown, figures.shades(len(shown)), strict=True):
            figures.line(
                axes, shots["t"][i], values[i], color=colour, label=labels[i] * (len(shown) > 1)
            )
        # The contact may be a small part of the whole.
        if (
            kind == "Force"
            and (
                acting := shots["t"].values[abs(values.values) > 0.01 * float(abs(values).max())]
            ).size
        ):
            axes.set_xlim(0, min(1.3 * acting.max(), float(shots["t"].max())))
        figures.name_axis(axes.xaxis, "Time", "s")
        figures.name_axis(axes.yaxis, kind, units)
    figures.legend(canvas)


def film(wave: xr.Dataset) -> bytes:
    """An animated GIF. The frames are coloured directly, since drawing each would take seconds."""
    values = wave["deflection"].values
    scale = 640 / max(wave["x"].values[-1], wave["y"].values[-1])
    size = int(scale * wave["x"].values[-1]) + 1, int(scale * wave["y"].values[-1]) + 1
    # The root brings out the small waves that run ahead.
    shares = np.sign(values) * np.sqrt(np.abs(values) / max(np.abs(values).max(), 1e-300))
    palette = mpl.colormaps["RdBu_r"](np.linspace(0, 1, 255), bytes=True)[:, :3].tobytes() + bytes(
        3
    )
    frames = []
    for time, share in zip(wave["t"].values, shares, strict=True):
        smooth = Image.fromarray(share.T[::-1].astype(np.float32)).resize(
            size, Image.Resampling.BICUBIC
        )
        frame = Image.fromarray(
            (127 + 127 * np.asarray(smooth).clip(-1, 1).round(2)).astype(np.uint8)
        )
        frame.putpalette(palette)
        ImageDraw.Draw(frame).text((8, 6), f"{1e3 * time:.3g} ms", 255, font_size=16)
        frames.append(frame)
    frames[0].save(
        out := io.BytesIO(), "GIF", save_all=True, append_images=frames[1:], duration=160, loop=0
    )
    return out.getvalue()
