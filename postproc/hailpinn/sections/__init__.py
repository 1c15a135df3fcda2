"""One module for each task, with `section(runs)` and the `METRICS` that judge its sweeps."""

from types import ModuleType

from hailpinn.sections import (
    assess,
    deeponet,
    design,
    discover,
    fno,
    identify,
    panel,
    simulate,
    train,
)

TASKS: dict[str, ModuleType] = {
    "simulate": simulate,
    "panel": panel,
    "train": train,
    "deeponet": deeponet,
    "fno": fno,
    "identify": identify,
    "discover": discover,
    "design": design,
    "assess": assess,
}
