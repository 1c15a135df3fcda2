"""What a typed law and a rig add to one fit."""

import pandas as pd

from hailpinn import tables, text
from hailpinn.runs import Runs
from hailpinn.section import Block

PARTS = ("estimate", "sd", "low", "high")


def blocks(runs: Runs, run: int) -> list[Block]:
    made: list[Block] = []
    if "typed" in (law := runs.results.arrays("law", run)):
        lines = law["typed"].dropna("equation")["equation"].values
        caption = "In SI. The force resists the motion, and adds to any terms."
        column = tables.words("Equation", pd.Series(lines))
        made.append(tables.Table(f"{runs.task}-{run}-law", "The typed law", caption, [column]))
    known = runs.frame.loc[run].filter(regex=r"^rig\..*\.estimate$").dropna()
    names = [str(name).removesuffix(".estimate") for name in known.index]
    if names:
        found = pd.DataFrame(
            {part: [runs[f"{name}.{part}"][run] for name in names] for part in PARTS}
        )
        labels = [name.removeprefix("rig.").replace(".", " ").replace("_", " ") for name in names]
        units = [text.unit(runs.results.units(f"{name}.estimate")) for name in names]
        columns = [
            tables.words("Quantity", pd.Series(labels)),
            tables.words("Unit", pd.Series(units)),
            tables.estimates("Estimate", found["estimate"], found["sd"]),
            tables.intervals("95 % interval", found["low"], found["high"], found["sd"]),
        ]
        caption = "What the records share beside the law. The law's intervals allow for it."
        made.append(tables.Table(f"{runs.task}-{run}-rig", "The rig", caption, columns))
    return made
