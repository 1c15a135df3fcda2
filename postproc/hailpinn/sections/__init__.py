"""One module for each task, with `section(runs)` and the `METRICS` that judge its sweeps."""

from types import ModuleType

from hailpinn.sections import assess, design, discover, fno, identify, simulate, train

TASKS: dict[str, ModuleType] = {
    "simulate": simulate,
    "train": train,
    "fno": fno,
    "identify": identify,
    "discover": discover,
    "design": design,
    "assess": assess,
}
