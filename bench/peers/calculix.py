"""A quarter of a laminate in CalculiX's 20-node bricks, under a half sine on a disc at its middle.

The peer is spared the contact and three quarters of the plate. Coordinates run from the middle.
"""

import itertools
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from harness import seconds_of
from numpy.typing import ArrayLike

Point = tuple[float, float, float]
RING = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
SIDES = [(0, -1), (1, 0), (0, 1), (-1, 0)]
# In the order of the manual's C3D20.
LOCAL = [
    (*p, z)
    for ring, z in zip([RING] * 2 + [SIDES] * 2 + [RING], (-1, 1, -1, 1, 0), strict=True)
    for p in ring
]
BAR = 3e-3  # the side of the frame's square section
PAD = 0.5  # the height of a clamp's pad: its strains stay small, and it has next to no shear


@dataclass
class Problem:
    size: tuple[float, float]
    layers: list[dict[str, float]]
    peak: float
    pulse: float
    radius: float
    duration: float
    large: bool = True
    # Otherwise it is simply supported. Both are on the long side, `offset` from its middle.
    clamp: tuple[float, float, float] | None = None  # its length, depth and stiffness
    frame: tuple[float, float] | None = None  # its EI and mass; GJ is EI / 1.3
    offset: float = 0
    widest: float = np.inf  # of the cells
    # Where the strain along x is read on the back face, besides the middle of each glass ply.
    gauges: list[tuple[float, float]] = field(default_factory=list)

    def lines(self, direction: int, cells: int) -> list[float]:
        """Graded from the disc, with further lines at a support."""
        half = self.size[direction] / 2
        graded = self.radius * np.sinh(np.linspace(0, np.arcsinh(half / self.radius), cells + 1))
        fixed = [0, half, *(gauge[direction] for gauge in self.gauges)]
        if self.frame:
            fixed += [half - BAR] + [self.offset] * (direction == 0)
        if self.clamp:
            length, depth, _ = self.clamp
            along = self.offset + length * np.array([-0.8, -0.5, -0.25, 0, 0.25, 0.5, 0.8])
            fixed += list(half - depth * np.array([0.5, 1, 2]) if direction else along)
        clear = [x for x in graded if min(abs(x - other) for other in fixed) > 0.15 * x]
        gaps = itertools.pairwise(sorted({round(float(x), 9) for x in fixed + clear}))
        parts = (np.linspace(a, b, 2 + int((b - a) / self.widest)) for a, b in gaps)
        return sorted({round(float(x), 9) for part in parts for x in part})


class Deck:
    def __init__(self) -> None:
        self.nodes: dict[tuple[str, Point], int] = {}
        self.cards: list[str] = []
        self.bricks = itertools.count(1)

    def node(self, part: str, point: ArrayLike) -> int:
        x, y, z = (round(float(each), 10) for each in np.ravel(point))
        return self.nodes.setdefault((part, (x, y, z)), len(self.nodes) + 1)

    def of(self, part: str) -> list[tuple[Point, int]]:
        return [(point, number) for (own, point), number in self.nodes.items() if own == part]

    def solid(
        self, part: str, lines: Sequence[Sequence[float]], material: dict[str, float]
    ) -> None:
        name = f"S{len(self.cards)}"
        self.cards.append(f"*ELEMENT,TYPE=C3D20R,ELSET={name}")
        for box in itertools.product(*map(itertools.pairwise, lines)):
            middle, half = np.mean(box, axis=1), np.diff(box).ravel() / 2
            numbers = [next(self.bricks), *(self.node(part, middle + half * at) for at in LOCAL)]
            self.cards += [",".join(map(str, numbers[:12])) + ",", ",".join(map(str, numbers[12:]))]
        young = f"{material['young']:e}"
        elastic = f"\n{young},{material['poisson']}"
        if part == "pad":
            elastic = f",TYPE=ENGINEERING CONSTANTS\n1.,1.,{young},0.,0.,0.,1.,1.\n1."
        self.cards += [
            f"*MATERIAL,NAME={name}\n*ELASTIC{elastic}",
            f"*DENSITY\n{material['density']:e}\n*SOLID SECTION,ELSET={name},MATERIAL={name}",
        ]

    def hold(self, number: int, *directions: int) -> None:
        self.cards += [f"*BOUNDARY\n{number},{d + 1},{d + 1}" for d in directions]

    def glue(self, part: str, z: float) -> None:
        """Without friction, to the plate's back."""
        for point, number in self.of(part):
            if abs(point[2] - z) < 1e-9:
                self.cards.append(f"*EQUATION\n2\n{number},3,1.,{self.node('plate', point)},3,-1.")


def add_supports(deck: Deck, problem: Problem, x: list[float], y: list[float], back: float) -> None:
    if problem.clamp:
        length, depth, stiffness = problem.clamp
        along = [each for each in x if abs(each - problem.offset) < length / 2 + 1e-8]
        across = [each for each in y if each > y[-1] - depth - 1e-8]
        rubber = {"young": stiffness * PAD, "poisson": 0, "density": 1e-3}
        deck.solid("pad", (along, across, (back, back + PAD)), rubber)
        deck.glue("pad", back)
        for point, number in deck.of("pad"):
            deck.hold(number, *range(3 if point[2] > back + 0.9 * PAD else 2))
    elif problem.frame:
        stiffness, mass = problem.frame
        metal = {"young": 12 * stiffness / BAR**4, "poisson": 0.3, "density": mass / BAR**2}
        for sideways, (part, lines) in enumerate((("end", (x[-2:], y)), ("side", (x, y[-2:])))):
            deck.solid(part, (*lines, (back, back + BAR)), metal)
            deck.glue(part, back)
            deck.hold(deck.node(part, (lines[0][0], lines[1][0], back + BAR / 2)), sideways)
        deck.hold(deck.node("side", (problem.offset, y[-1] - BAR / 2, back + BAR)), 2)
    else:
        for point, number in deck.of("plate"):
            for direction, own in enumerate((x, y)):
                if point[direction] == own[-1]:
                    deck.hold(number, 1 - direction, 2)
    for (_, point), number in deck.nodes.items():
        deck.hold(number, *(d for d in (0, 1) if point[d] == 0))


def disc_shares(deck: Deck, radius: float, x: list[float], y: list[float]) -> dict[int, float]:
    """By node, from a sunflower of points."""
    count = np.arange(20_000) + 0.5
    points = radius * np.sqrt(count / len(count)) * np.exp(0.5j * np.pi * (count * 0.618034 % 1))
    shares: dict[int, float] = defaultdict(float)
    for (x0, x1), (y0, y1) in itertools.product(itertools.pairwise(x), itertools.pairwise(y)):
        s, t = (2 * points.real - x0 - x1) / (x1 - x0), (2 * points.imag - y0 - y1) / (y1 - y0)
        inside = (abs(s) < 1) & (abs(t) < 1)
        s, t = s[inside], t[inside]
        for a, b in (RING + SIDES) * bool(inside.any()):
            shape = (1 + a * s if a else 2 - 2 * s**2) * (1 + b * t if b else 2 - 2 * t**2) / 4
            place = (np.interp(a, (-1, 1), (x0, x1)), np.interp(b, (-1, 1), (y0, y1)), 0)
            weights = shape * (a * s + b * t - 1 if a and b else 1)
            shares[deck.node("plate", place)] += weights.sum() / len(count)
    return shares


def solve(program: Path, problem: Problem, cells: int, steps: int) -> tuple[list[float], float]:
    """The peaks of the middle's deflection and of each strain, and the seconds taken."""
    x, y = problem.lines(0, cells), problem.lines(1, cells)
    z = np.cumsum([0, *(layer["thickness"] for layer in problem.layers)])
    deck = Deck()
    for layer, faces in zip(problem.layers, itertools.pairwise(z), strict=True):
        deck.solid("plate", (x, y, faces), layer)
    add_supports(deck, problem, x, y, z[-1])

    # A slope along x is a weighted sum over nodes: the mean of the parabolas on either side.
    middle, slopes = deck.node("plate", (0, 0, z[1] / 2)), []
    plies = [(0.0, 0.0, z[i + 1]) for i, each in enumerate(problem.layers) if each["young"] > 5e10]
    for at, across, depth in plies + [(*gauge, z[-1]) for gauge in problem.gauges]:
        ends = [x[i] for i in (x.index(at) - 1, x.index(at) + 1) if 0 <= i < len(x)]
        slopes.append(
            [
                (
                    deck.node("plate", (at + share * (end - at), across, depth)),
                    weight / (end - at) / len(ends),
                )
                for end in ends
                for share, weight in ((0, -3), (0.5, 4), (1, -1))
            ]
        )
    watched = sorted({middle, *(number for slope in slopes for number, _ in slope)})
    lines = [
        "*NODE",
        *(f"{n},{p[0]:.9e},{p[1]:.9e},{p[2]:.9e}" for (_, p), n in deck.nodes.items()),
        *deck.cards,
        "*NSET,NSET=READ",
        *map(str, watched),
        "*AMPLITUDE,NAME=FORCE",
        *(f"{problem.pulse * i / 200:e},{np.sin(np.pi * i / 200):e}" for i in range(201)),
        "*STEP,INC=99999" + ",NLGEOM" * problem.large,
        f"*DYNAMIC,DIRECT,ALPHA=-0.01\n{problem.duration / steps:e},{problem.duration:e}",
        "*CLOAD,AMPLITUDE=FORCE",
        *(
            f"{n},3,{problem.peak / 4 * share:e}"
            for n, share in disc_shares(deck, problem.radius, x, y).items()
        ),
        "*NODE PRINT,NSET=READ\nU\n*END STEP\n",
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.inp").write_text("\n".join(lines))
        seconds = seconds_of(
            lambda: subprocess.run([program, "job"], cwd=folder, check=True, capture_output=True)
        )
        rows = map(str.split, Path(folder, "job.dat").read_text().splitlines())
        table = np.array([row[1:] for row in rows if row and row[0].isdigit()], float)
    moved = dict(zip(watched, table.reshape(-1, len(watched), 3).transpose(1, 2, 0), strict=True))
    signals = [moved[middle][2]]
    for slope in slopes:
        stretch, _, tilt = np.sum([weight * moved[n] for n, weight in slope], 0)
        signals.append(stretch + problem.large * tilt**2 / 2)
    return [float(np.abs(signal).max()) for signal in signals], seconds
