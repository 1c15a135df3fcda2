"""Refuses a damaged results file before any work is spent on it."""

import math
import sys
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import h5py

from hailpinn.results import InputError

MOST_RUNS = 1_000_000
MOST_VALUES_PER_RUN = 2**28


def check_whole(path: Path) -> None:
    """The HDF5 library loops for ever on some damage, or crashes, so a child process tries it."""
    if sys.platform != "linux" or not path.is_file():
        return
    try:
        with ProcessPoolExecutor(1, get_context("fork")) as pool:
            pool.submit(_read_all_but_the_numbers, path).result()
    except BrokenExecutor as error:
        cause = "the HDF5 library crashes on it, or does not finish reading it"
        raise InputError(f"{path}: the file is damaged: {cause}") from error
    except Exception as error:
        raise InputError(f"{path}: not a results file of hailpinn, or damaged ({error})") from error


def _read_all_but_the_numbers(path: Path) -> None:
    import resource  # which Windows lacks

    # Reading takes under a tenth of this.
    seconds = 3 + path.stat().st_size // 10_000_000
    most = resource.getrlimit(resource.RLIMIT_CPU)[1]
    seconds = seconds if most == resource.RLIM_INFINITY else min(seconds, most)
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    with h5py.File(path, locking=False) as file:
        dict(file.attrs)
        file.visititems(_visit)


def _visit(name: str, item: h5py.HLObject) -> None:
    if not isinstance(item, h5py.Dataset):
        return
    text = h5py.check_string_dtype(item.dtype)
    by_run = text or name.endswith("/run") or "DIMENSION_LIST" in item.attrs
    rows, *others = item.shape if by_run and item.shape else (1, *item.shape)
    if rows > MOST_RUNS or math.prod(others) > MOST_VALUES_PER_RUN:
        raise ValueError(f"{name} is too large")
    for key in {"units", "DIMENSION_LIST"}.intersection(item.attrs):
        item.attrs[key]
    if text:
        item[()]
