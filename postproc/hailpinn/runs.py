"""The runs of one task, grouped into scenarios: runs that differ only in their seed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hailpinn import tables, text
from hailpinn.figures import spread
from hailpinn.results import Results

# The results file has no units for settings.
KEY_UNITS = {
    key: units
    for units, keys in {
        "m": ["conditions.u0", "conditions.diameter"],
        "m/s": ["conditions.v0", "test.v0", "system.sign_width"],
        "s": ["conditions.duration", "load.start", "load.duration"],
        "kg": ["conditions.mass", "system.mass"],
        "N": ["load.amplitude"],
        "Hz": ["load.frequency"],
        "rad": ["load.phase"],
        "1/m^n": ["system.bouc_wen.beta", "system.bouc_wen.gamma"],
    }.items()
    for key in keys
}


def kinds_of(results: Results) -> pd.Series:
    """By run: its task, or the operator or panel that has a section of its own."""
    task = results.runs["task"]
    if "frequencies" in results.runs:
        task = task.where(results.runs["frequencies"].isna(), "panel")
    model = results.runs.get("model", task)
    return model.where(model.fillna("") != "", task)


class Runs:
    """Rows of `results.runs`. `chosen` are the runs that the user wants drawn, if any."""

    def __init__(self, results: Results, task: str | None, chosen: Sequence[int] = ()) -> None:
        self.results, self.task, self.chosen = results, task or "", chosen
        self.frame = results.runs if task is None else results.runs[kinds_of(results) == task]
        swept = self.frame.filter(regex=r"^settings\.(?!seed$)")
        swept = swept.rename(columns=lambda name: name.removeprefix("settings."))
        varied = [key for key in swept if key == "case" or swept[key].nunique(dropna=False) > 1]
        # The file has them by name. This is the order of the sweep: the slowest first.
        varied.sort(key=lambda key: np.count_nonzero(np.diff(pd.factorize(swept[key])[0])))
        self.keys: pd.DataFrame = swept[varied]  # by run
        self.scenario = self.grouped(varied)  # by run, numbered from 0
        self.first: pd.Index = self.scenario.drop_duplicates().index  # a run of each scenario
        self.seeded = len(self.first) < len(self)

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, name: str) -> pd.Series:
        """A column as floats, which are NaN where it, or the whole of it, is absent."""
        return self.frame.get(name, pd.Series(np.nan, self.frame.index)).astype(float)

    def entries(self, names: Sequence[str]) -> pd.DataFrame:
        """Fields that may be lists, with one row for each entry of each run, indexed by run."""
        first = pd.MultiIndex.from_product([self.frame.index, [0]], names=["run", "item"])
        columns = {}
        for name in names:
            rest = self.results.lists(name)
            run, item = (rest.index.get_level_values(level) for level in ("run", "item"))
            rest = rest[run.isin(self.frame.index) & (item > 0)]
            columns[name] = pd.concat([self[name].set_axis(first), rest])
        return pd.DataFrame(columns).sort_index().droplevel("item")

    def grouped(self, keys: Sequence[str]) -> pd.Series:
        """Numbers the combinations of these keys, in order of appearance."""
        if not keys:
            return pd.Series(0, self.frame.index)
        return self.keys.groupby(list(keys), sort=False, dropna=False).ngroup()

    def over_seeds(self, name: str, how: str = "median") -> np.ndarray:
        """A statistic of a column, by scenario."""
        return self[name].groupby(self.scenario).agg(how).to_numpy()

    def label(self, run: int, keys: Sequence[str] | None = None) -> str:
        """What sets the scenario of a run apart. Names speak for themselves; numbers need a key."""
        values = ((key, self.keys.at[run, key]) for key in (self.keys if keys is None else keys))
        return ", ".join(
            text.setting(value)
            if isinstance(value, str) and value[:1] not in "0123456789{"
            else f"{key.rpartition('.')[2]} = {text.setting(value)}"
            for key, value in values
        )

    def key_units(self, key: str) -> str:
        if key.startswith("system.terms."):
            return self.results.units(f"law/{key.rpartition('.')[2]}")
        return KEY_UNITS.get(key, "")

    def title(self, run: int) -> str:
        return f"Run {run}: {self.label(run)}".removesuffix(": ")

    def key_columns(self, runs: ArrayLike | None = None) -> list[tables.Column]:
        """The swept keys of these runs; by default, of each scenario."""
        keys = self.keys.loc[self.first if runs is None else runs]
        return [tables.words(key, keys[key], True, self.key_units(key)) for key in keys]

    def scenario_columns(self) -> list[tables.Column]:
        """What starts a table with one row per scenario."""
        if not self.seeded:
            status = self.frame["status"].str.replace("_", " ")
            shown = [] if (status == "ok").all() else [tables.words("Status", status)]
            return [tables.words("Run", self.first), *self.key_columns(), *shown]
        ok = (self.frame["status"] == "ok").groupby(self.scenario)
        shown = [] if ok.all().all() else [tables.counts("Of them ok", ok.sum())]
        return [*self.key_columns(), tables.counts("Runs", ok.size()), *shown]

    def sample(self, most: int, worst: str = "") -> list[int]:
        """Runs to draw: from across the scenarios, and the one with the largest `worst`."""
        usable = self.frame.index[self.frame["status"] != "failed"]
        if self.chosen:
            return [run for run in dict.fromkeys(self.chosen) if run in usable]
        if len(usable) <= most:
            return usable.tolist()
        first = self.scenario[usable].drop_duplicates().index
        badness = self[worst][usable].dropna()
        picked = {int(badness.idxmax())} if len(badness) else set()
        if len(picked | set(first)) > most:
            first = first[~self.scenario[first].isin(self.scenario[list(picked)])]
            first = first[spread(len(first), most - len(picked))]
        return sorted(picked | set(first.tolist()))

    def sample_note(self, sample: Sequence[int]) -> str:
        if len(sample) == (self.frame["status"] != "failed").sum():
            return ""
        return f"{text.share(len(sample), len(self), 'run')} drawn. The option --run picks others."
