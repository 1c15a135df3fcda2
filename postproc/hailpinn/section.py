"""What a module of `sections` gives the page. All text is plain text."""

from dataclasses import dataclass, field
from typing import TypeAlias

from hailpinn.figures import Figure
from hailpinn.tables import Table


@dataclass
class Listing:
    """A text file, such as a study."""

    name: str
    text: str


@dataclass
class Film:
    """An animation."""

    name: str
    title: str
    caption: str
    gif: bytes


@dataclass
class Fold:
    """Blocks under a heading, which the reader can open and close."""

    title: str
    blocks: list["Block"]
    open: bool = False


# A string is a paragraph. An empty string or table is left out, and so is None.
Block: TypeAlias = str | Table | Figure | Film | Listing | Fold | None


@dataclass
class Section:
    title: str
    blocks: list[Block] = field(default_factory=list)
    # These open the page.
    answer: str = ""
    key_figures: dict[str, str] = field(default_factory=dict)  # values by label
    lead: list[Block] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Metric:
    """A column of /runs that a sweep is judged by."""

    column: str
    label: str
    error: bool = True  # less is better, so it is drawn in logarithm and against cost
