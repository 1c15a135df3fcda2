"""Numbers, units and users' text, as people read them."""

import math
import re
from collections.abc import Callable, Collection, Iterable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

BLANK = "–"
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_RAISE = str.maketrans("0123456789-", RAISED)
_PREFIXES = {-9: "n", -6: "µ", -3: "m", 0: "", 3: "k", 6: "M"}
# Control characters, lone surrogates, and the marks that reverse the text around them.
_UNSEEN = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def plain(text: str, most: int) -> str:
    """At most so many characters, all of them visible."""
    return _UNSEEN.sub("\ufffd", text if len(text) <= most else text[: most - 1] + "…")


def power(exponent: int) -> str:
    return "10" + str(exponent).translate(_RAISE)


def _order(value: float) -> int:
    return Decimal(repr(float(value))).adjusted() if value else 0


def _common_power(values: Iterable[float]) -> int:
    order = _order(max((abs(x) for x in values if math.isfinite(x)), default=0))
    return 0 if -3 <= order <= 4 else order


def _fixed(value: float, exponent: int, last: int) -> str:
    """The multiple of 10^exponent, rounded at the digit of 10^last."""
    if not math.isfinite(value):
        return BLANK if math.isnan(value) else "∞" if value > 0 else "−∞"
    rounded = Decimal(round(Decimal(float(value)).scaleb(-last))).scaleb(last - exponent)
    return f"{rounded:,f}".replace("-", "−")


def _times(exponent: int) -> str:
    return f" × {power(exponent)}" if exponent else ""


def number(value: float, digits: int = 3) -> str:
    """To so many significant digits."""
    if value == 0 or not math.isfinite(value):
        return _fixed(value, 0, 0)
    rounded = float(f"{value:.{digits - 1}e}")
    exponent = _common_power([rounded])
    return _fixed(value, exponent, _order(rounded) - digits + 1) + _times(exponent)


def scientific(value: float, digits: int = 2) -> str:
    """For errors, which are compared by their exponents."""
    if value == 0 or not math.isfinite(value):
        return number(value)
    exponent = _order(float(f"{value:.{digits - 1}e}"))
    return _fixed(value, exponent, exponent - digits + 1) + _times(exponent)


def brief(value: float, digits: int = 6) -> str:
    """Without trailing zeros, as for a setting or a tick."""
    return re.sub(r"(\.\d*?)0+\b", r"\1", number(value, digits)).replace(". ", " ").rstrip(".")


def measured(values: Iterable[float], sd: float) -> str:
    """An estimate, or the two ends of an interval, to the second digit of the uncertainty."""
    values = list(values)
    finite = [abs(value) for value in values if math.isfinite(value)]
    if not finite and all(map(math.isnan, values)):
        return BLANK
    if not (finite and 0 < sd < math.inf):
        return " to ".join(number(value, 4) for value in values)
    last = max(_order(float(f"{sd:.1e}")) - 1, _order(max(finite)) - 14)
    exponent = _common_power([*finite, sd])
    text = " to ".join(_fixed(value, exponent, last) for value in values)
    return (f"({text})" if exponent and len(values) > 1 else text) + _times(exponent)


def setting(value: str | float | np.generic | None) -> str:
    """The value of a swept key or of a flag."""
    if isinstance(value, str):
        return value[1:-1].replace('"', "") if value.startswith('["') else value
    if value is None or pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return str(value) if isinstance(value, int | np.integer) else brief(float(value))


def unit(units: str) -> str:
    """m/s^2 as m/s². A pure number has none."""
    if units == "1":
        return ""
    return re.sub(r"\^(\d+)(?![.\d])", lambda match: match[1].translate(_RAISE), units)


def scaled(units: str, size: float) -> tuple[float, str]:
    """A unit that suits values of this size, and how many of the SI unit it is."""
    if (
        units not in ("s", "m", "N", "Pa", "J", "m/s", "m/s^2", "N/kg", "J/kg")
        or not 0 < size < math.inf
    ):
        return 1, unit(units)
    exponent = 3 * math.floor(math.log10(size * (1 if units in ("N", "Pa") else 5)) / 3)
    if exponent not in _PREFIXES or (exponent > 0 and units in ("s", "m", "m/s")):
        return 1, unit(units)
    return 10.0**exponent, _PREFIXES[exponent] + unit(units)


def span(values: ArrayLike, show: Callable[[float], str]) -> str:
    """From the least to the largest, or one value if they read the same."""
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    if not values.size:
        return BLANK
    low, high = show(values.min()), show(values.max())
    shared = re.search(r" [^\d×]+$", high)  # a unit
    return high if low == high else f"{low.removesuffix(shared[0] if shared else '')} to {high}"


def quantity(values: ArrayLike, units: str = "", digits: int = 3) -> str:
    """One value, or the span of several, with its unit."""

    def show(value: float) -> str:
        factor, name = scaled(units, abs(value))
        return f"{number(value / factor, digits)} {name}".strip()

    return span(values, show)


def duration(seconds: float) -> str:
    if seconds < 120:
        return quantity(seconds, "s", 2)
    return quantity(seconds / 60, "min", 2) if seconds < 7200 else quantity(seconds / 3600, "h", 3)


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def share(part: int, whole: int, noun: str) -> str:
    """The start of a sentence, such as "3 of 5 fits are"."""
    if whole == 1:
        return f"The {noun} is{'' if part else ' not'}"
    start = "All" if part == whole else f"{part:,} of" if part else "None of"
    return f"{start} {whole:,} {noun}s {'is' if part <= 1 else 'are'}"


def runs(numbers: Collection[int]) -> str:
    return (
        f"run {some(numbers)}" if len(numbers) == 1 else f"{len(numbers):,} runs ({some(numbers)})"
    )


def some(items: Iterable[Any], most: int = 5) -> str:
    """The first few, and how many more there are."""
    items = list(items)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more
