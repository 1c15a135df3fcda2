"""Figures: their style, their axes, and saving them."""

import io
import math
import os
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure as Canvas
from numpy.typing import ArrayLike

from hailpinn import text
from hailpinn.files import write_whole
from hailpinn.results import InputError

# Okabe and Ito's colours, which colour-blind readers can tell apart. Series differ in marker too.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
INK, GREY, PALE = "#1f2933", "#8793a0", "#e9edf1"
SERIES: list[dict[str, Any]] = [
    {"color": colour, "marker": marker}
    for colour, marker in zip(
        [BLUE, ORANGE, GREEN, RED, "#CC79A7", "#56B4E9", INK, GREY], "os^DvPX*", strict=True
    )
]
WIDTH = 9.6  # inches
# More points than this go into a vector file as a bitmap, which bounds its size.
MOST_VECTOR_POINTS = 400

_STYLE = {
    "font.size": 8.5,
    "text.parse_math": False,  # a $ in a name is a dollar
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": PALE,
    "grid.linewidth": 0.6,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": "#52606d",
    "ytick.labelcolor": "#52606d",
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.handlelength": 1.5,
    "legend.labelspacing": 0.3,
    "figure.constrained_layout.w_pad": 0.07,
    "figure.constrained_layout.h_pad": 0.06,
    "svg.fonttype": "none",
    "svg.hashsalt": "hailpinn",
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
}


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


class Figure:
    """Drawn on demand, by `paint(canvas, *data)`. `name` is that of its exported files."""

    def __init__(
        self, name: str, title: str, caption: str, paint: Callable[..., None], *data: Any
    ) -> None:
        self.name, self.title, self.caption = name, title, caption
        self._paint, self._data = paint, data

    def draw(self) -> Canvas:
        """A matplotlib figure."""
        with _styled():
            canvas = Canvas(layout="constrained")
            self._paint(canvas, *self._data)
            return canvas

    def render(self, formats: Sequence[str]) -> dict[str, bytes]:
        canvas, files = self.draw(), {}
        with _styled():
            # Laying out takes longer than saving, so it is done once.
            if engine := canvas.get_layout_engine():
                engine.execute(canvas)
            canvas.set_layout_engine(None)
            for kind in formats:
                undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
                canvas.savefig(out := io.BytesIO(), format=kind, metadata=undated)
                files[kind] = out.getvalue()
        return files

    def save(self, path: str | os.PathLike[str]) -> None:
        """As .pdf, .png or .svg."""
        kind = Path(path).suffix[1:]
        if kind not in ("pdf", "png", "svg"):
            raise InputError(f"{path}: a figure is saved as .pdf, .png or .svg")
        write_whole(path, self.render([kind])[kind])


def grid_shape(panels: int, most_columns: int = 4) -> tuple[int, int]:
    rows = math.ceil(panels / most_columns)
    return rows, math.ceil(panels / rows)


def panels(
    canvas: Canvas, titles: Sequence[str], height: float = 2.3, most_columns: int = 4
) -> list[Axes]:
    """A grid with one panel for each title."""
    rows, columns = grid_shape(len(titles), most_columns)
    canvas.set_size_inches(WIDTH, rows * height + (0.8 if columns == 1 else 0.4))
    made = [canvas.add_subplot(rows, columns, i + 1) for i in range(len(titles))]
    for axes, title in zip(made, titles, strict=True):
        entitle(axes, title, columns)
    return made


def rows(canvas: Canvas, labels: Sequence[str], height: float = 0.28) -> Axes:
    """One panel, with a row for each label from the top down."""
    shown = spread(len(labels), 36)
    lines = 1 + (max(map(len, labels)) > 52)
    canvas.set_size_inches(WIDTH, 1 + max(height, 0.18 * lines) * len(shown))
    axes = canvas.add_subplot(ylim=(len(labels) - 0.5, -0.5))
    axes.set_yticks(shown, [wrapped(labels[i], 52) for i in shown])
    return axes


def entitle(axes: Axes, title: str, columns: int) -> None:
    axes.set_title(wrapped(title, min(70, 108 // columns), 3), y=1)


def wrapped(label: str, width: int, lines: int = 2) -> str:
    label = text.plain(label, width * lines - width // 4)
    label = re.sub(" ([=×]) ", "\u00a0\\1\u00a0", label)
    return textwrap.fill(label, width)


def name_axis(axis: Axis, name: str, units: str = "", bins: int = 5) -> None:
    """Labels a linear axis in a unit that suits its data. Call it after plotting, in SI."""
    low, high = sorted(axis.get_view_interval())
    axis.set_major_locator(ticker.MaxNLocator(bins, steps=[1, 2, 5, 10], min_n_ticks=2))
    origin = 0.0
    if high - low < 1e-3 * abs(low):
        origin = min(axis.get_majorticklocs(), key=lambda tick: abs(2 * tick - low - high))
        name += f"\n{'−' if origin > 0 else '+'} {text.brief(abs(origin), 15)}"
    size = max(abs(low - origin), abs(high - origin))
    factor, shown = text.scaled(units, size) if origin == 0 else (1, text.unit(units))
    if not 1e-2 <= size / factor < (1e4 if units else 2e5):
        exponent = math.floor(math.log10(size / factor))
        factor, shown = factor * 10.0**exponent, f"{text.power(exponent)} {shown}".strip()
        shown = shown.replace(" 1/", "/")
    axis.set_major_formatter(lambda x, _: text.brief(round((x - origin) / factor, 5)))
    axis.set_label_text(f"{name} ({shown})" if shown else name)


def log_axis(axis: Axis, name: str, units: str = "") -> None:
    """Makes an axis logarithmic, if it has anything above 0. Call it after plotting."""
    if not np.isfinite(axis.get_minpos()):
        name_axis(axis, name, units)
        return
    letter = "x" if axis is axis.axes.xaxis else "y"
    axis.axes.set(**{f"{letter}scale": "log"})
    low, high = axis.get_view_interval()
    # Less than a decade would make much of small differences.
    margin = math.sqrt(max(1, 10 * low / high))
    axis.axes.set(**{f"{letter}lim": (low / margin, high * margin)})
    log_ticks(axis, low / margin, high * margin)
    axis.set_label_text(f"{name} ({text.unit(units)})" if text.unit(units) else name)


def log_ticks(axis: Axis, low: float, high: float) -> None:
    decades = math.log10(high) - math.log10(low)
    axis.set_minor_locator(ticker.NullLocator())
    if decades < 0.7:
        axis.set_major_locator(ticker.MaxNLocator(3, steps=[1, 2, 5, 10]))
    else:
        axis.set_major_locator(
            ticker.LogLocator(
                subs=(1, 2, 5) if decades < 1.3 else (1, 3) if decades < 2 else (1,), numticks=6
            )
        )
    if decades < 2 or (low > 1e-3 and high < 1e4):
        axis.set_major_formatter(lambda x, _: text.brief(x).replace(" ", ""))
    else:
        axis.set_major_formatter(lambda x, _: text.power(round(math.log10(x))))


def finite(values: ArrayLike) -> np.ndarray:
    """With a gap in place of what no axis can show."""
    values = np.asarray(values, float)
    return np.where(np.abs(values) < 1e150, values, np.nan)


def positive(values: ArrayLike) -> np.ndarray:
    values = finite(values)
    return np.where(values > 1e-150, values, np.nan)


def line(axes: Axes, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
    """A curve, or with `ls=""` a cloud of points, of any length."""
    axes.plot(finite(x), finite(y), rasterized=np.size(y) > MOST_VECTOR_POINTS, **style)


def shades(n: int) -> list[Any]:
    """Colours for an ordered series, from dark to light."""
    return [BLUE] if n == 1 else list(mpl.colormaps["viridis"](np.linspace(0.1, 0.85, n)))


def spread(size: int, most: int) -> np.ndarray:
    """At most so many indices, evenly from the first to the last."""
    return np.unique(np.linspace(0, size - 1, min(size, most)).round().astype(int))


def legend(canvas: Canvas, **style: Any) -> None:
    """One legend above all the panels, of what they label."""
    found = {
        label: artist
        for axes in canvas.axes
        for artist in (*axes.lines, *axes.collections, *axes.patches)
        if (label := str(artist.get_label())) and not label.startswith(("_child", "_nolegend"))
    }
    if not found:
        return
    labels = [wrapped(label, 44) for label in found]
    columns = int(15 * canvas.get_figwidth() / (7 + min(44, max(map(len, labels)))))
    if sum(len(label) + 7 for label in labels) < 15 * canvas.get_figwidth():
        columns = len(labels)
    canvas.legend(found.values(), labels, loc="outside upper right", ncols=max(1, columns), **style)
