"""A results file, as pandas and xarray objects. docs/results.md describes the format."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import h5py
import numpy as np
import pandas as pd
import tomllib
import xarray as xr

FORMAT_VERSION = 1


class InputError(ValueError):
    """Something that the user must correct. The message names the file and the rule."""


def load(path: str | os.PathLike[str]) -> "Results":
    """Opens a results file. Raises InputError if it is none."""
    return Results(Path(path))


class Results:
    """An open results file. Arrays are read on demand, one run at a time.

    Attributes:
        runs: Everything under /runs, indexed by run. What a run lacks is missing, or "".
        study, resolved: The study file as typed, and with overrides applied and paths absolute.
        planned: The number of runs in the study, which is more than len(runs) until it is done.
        code_version: Of the program that wrote the file.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise InputError(f"{path}: no such file")
        try:
            self._file = file = h5py.File(path, locking=False)
            version = int(file.attrs["format_version"])
            if version > FORMAT_VERSION:
                raise InputError(f"{path}: format version {version} needs a newer hailpinn")
            self.code_version = str(file.attrs["code_version"])
            self.planned = int(file.attrs["study_runs"])
            self.study: str = _read(file["study/typed"]).item()
            self.resolved: str = _read(file["study/resolved"]).item()
            self.runs = self.table("runs")
            if missing := {"task", "status", "message", "seconds"}.difference(self.runs):
                raise KeyError(f"/runs lacks {min(missing)}")
        except InputError:
            raise
        except (OSError, LookupError, RuntimeError, TypeError, ValueError) as error:
            raise InputError(f"{path}: not a results file of hailpinn ({error})") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Results {self.path}: {len(self.runs)} runs; {', '.join(self.groups)}>"

    def close(self) -> None:
        self._file.close()

    @property
    def groups(self) -> list[str]:
        """The names that `table` and `arrays` take."""
        return [name for name in self._file if f"{name}/run" in self._file]

    def table(self, group: str) -> pd.DataFrame:
        """The arrays of a group that have one value per run, such as those of "placement"."""
        if group not in self.groups:
            return pd.DataFrame(index=self.runs.index)
        columns = {
            name: _column(_read(array))
            for name, array in self._file[group].items()
            if _axes(array) == ["run"]
        }
        return pd.DataFrame(columns, pd.Index(_read(self._file[group]["run"]), name="run"))

    def arrays(self, group: str, run: int) -> xr.Dataset:
        """What one run has in a group, with its units and without the padding; empty if nothing."""
        row = self._row(run)
        if group not in self.groups:
            return xr.Dataset()
        found, used = {}, dict[str, Any]()
        for name, array in self._file[group].items():
            if (axes := _axes(array))[:1] != ["run"]:
                continue
            values = _read(array, row)
            present = ~pd.isna(_column(values.ravel())).reshape(values.shape)
            if not present.any():
                continue
            found[name] = (axes[1:], values, {"units": self.units(f"{group}/{name}", run)})
            for i, axis in enumerate(axes[1:]):
                others = tuple(j for j in range(values.ndim) if j != i)
                used[axis] = used.get(axis, False) | present.any(others)
        scales = {axis: _read(self._file[group][axis]) for axis in used}
        kept = {
            axis: mask if scales[axis].dtype == object else slice(np.flatnonzero(mask)[-1] + 1)
            for axis, mask in used.items()
        }
        return xr.Dataset(found, scales).isel(kept)

    def lists(self, name: str) -> pd.Series:
        """A field that is a list, such as "test_l2", for all runs: indexed by run and item."""
        array = self._file.get(f"lists/{name}")
        values = np.empty((0, 0)) if array is None else _read(array)
        rows, items = np.nonzero(~np.isnan(values))
        index = pd.MultiIndex.from_arrays([self.runs.index[rows], items], names=["run", "item"])
        return pd.Series(values[rows, items], index, name=name)

    def units(self, name: str, run: int | None = None) -> str:
        """Of a column of `runs`, or of "GROUP/ARRAY". Without a run it may be "N or N/kg"."""
        array = self._file.get(name if "/" in name else f"runs/{name}")
        units = "" if array is None else str(array.attrs.get("units", ""))
        if run is not None and " or " in units and "law/mass" in self._file:
            per_mass = not _read(self._file["law/mass"], self._row(run)) > 0
            return next((u for u in units.split(" or ") if u.endswith("/kg") == per_mass), units)
        return units

    def settings(self, run: int) -> dict[str, Any]:
        """The keys that the study gives one run, such as "system.preset" or "record.0.file"."""
        self._row(run)
        settings, sweep = dict(self._study), self._study.get("sweep", {})
        settings.pop("sweep", None)
        chosen: list[tuple[str, Any]] = []
        # The last axis varies fastest. Paired keys are one table, and one axis.
        for name, axis in reversed(sweep.items()):
            keys = axis if isinstance(axis, dict) else {name: axis}
            run, index = divmod(run, len(next(iter(keys.values()))))
            chosen[:0] = [(key, values[index]) for key, values in keys.items()]
        for key, value in chosen:
            if isinstance(value, dict) and "from" not in value:
                prefix = "" if key == "case" else f"{key}."
                settings |= {prefix + inner: each for inner, each in value.items()}
            else:
                settings[key] = value
        return settings

    @cached_property
    def _study(self) -> dict[str, Any]:
        return tomllib.loads(self.resolved)

    def _row(self, run: int) -> int:
        if run not in self.runs.index:
            raise InputError(f"{self.path}: holds no run {run}")
        return int(self.runs.index.get_loc(run))


def _axes(array: h5py.HLObject) -> list[str]:
    """None for a dimension scale, or for anything else that is not an array of results."""
    if not isinstance(array, h5py.Dataset) or not all(len(axis) for axis in array.dims):
        return []
    return [axis[0].name.rpartition("/")[2] for axis in array.dims]


def _read(array: h5py.Dataset, where: int | tuple[()] = ()) -> np.ndarray:
    try:
        if h5py.check_string_dtype(array.dtype):
            return np.asarray(array.asstr(errors="replace")[where], object)
        return np.asarray(array[where])
    except OSError as error:  # such as a wrong checksum
        raise InputError(f"{array.file.filename}: {array.name} is damaged ({error})") from error


def _column(values: np.ndarray) -> np.ndarray | pd.api.extensions.ExtensionArray:
    """Flags and counts are saved as integers, with -1 for none."""
    if values.dtype == np.int8:
        return pd.arrays.BooleanArray(values > 0, values == -1)
    return pd.arrays.IntegerArray(values, values == -1) if values.dtype.kind == "i" else values
