"""What a table of load means between its rows, against SciPy."""

import numpy as np
import pytest
from scipy.signal import lsim
from test_forward import distance, table

STUDY = """task = "{task}"
system = {{ mass = 1, terms = {{ u = 1e4, v = 5 }} }}
conditions.duration = 0.2
load.file = "load.csv"
"""
FINE = np.linspace(0, 0.2, 40_001)


def write(hailpinn, times, forces, task="simulate"):
    rows = "".join(f"{t:.12g},{force:.12g}\n" for t, force in zip(times, forces, strict=True))
    hailpinn.write("load.csv", "t,F\n" + rows)
    return STUDY.format(task=task)


def motion(force):
    return lsim(([1], [1, 5, 1e4]), force, FINE)[1]


def joined(times, forces):
    return np.interp(FINE, times, forces, left=0, right=0)


CORNERS = {
    "trapezoid": ([0, 0.001, 0.05, 0.051], [0, 100, 100, 0]),
    "triangle": ([0, 0.01, 0.02], [0, 100, 0]),
    "pulse, then rest": ([0, 0.002, 0.004, 0.1, 0.2], [0, 100, 0, 0, 0]),
    "stairs": ([0, 0.001, 0.03, 0.031, 0.06, 0.061, 0.1, 0.101], [0, 20, 20, 70, 70, 40, 40, 0]),
    "sampled trapezoid": (np.arange(12) * 0.01, [0, 0, 0, 90, 90, 90, 90, 90, 0, 0, 0, 0]),
}


@pytest.mark.parametrize("name", CORNERS)
def test_corners_are_joined_by_straight_lines(hailpinn, name):
    [run] = hailpinn.study(write(hailpinn, *CORNERS[name]))
    truth = np.abs(motion(joined(*CORNERS[name]))).max()
    assert run["peak_displacement"] == pytest.approx(truth, rel=1e-5)


@pytest.mark.parametrize(("per_cycle", "error"), [(4, 0.02), (4.3, 0.02), (6, 0.004), (20, 1e-4)])
@pytest.mark.parametrize("phase", [0, 0.6, np.pi / 4])
def test_a_sampled_sine_is_a_sine(hailpinn, per_cycle, error, phase):
    times = np.arange(0, 0.23, 2 * np.pi / 100 / per_cycle)
    [run] = hailpinn.study(write(hailpinn, times, np.sin(100 * times + phase)))
    truth = np.abs(motion(np.sin(100 * FINE + phase))).max()
    assert run["peak_displacement"] == pytest.approx(truth, rel=error)


def test_a_sampled_pulse_may_have_one_last_row_far_away(hailpinn):
    times = np.linspace(0, 0.02, 9)
    [run] = hailpinn.study(write(hailpinn, [*times, 0.2], [*np.sin(np.pi * times / 0.02), 0]))
    truth = np.abs(motion(np.where(FINE < 0.02, np.sin(np.pi * FINE / 0.02), 0))).max()
    assert run["peak_displacement"] == pytest.approx(truth, rel=1e-3)


def test_short_pulses_in_a_long_recording_are_smooth(hailpinn):
    def pulses(t):
        return sum(np.sin(np.pi * np.clip((t - at) / 0.01, 0, 1)) ** 2 for at in (0.02, 0.0813))

    times = np.arange(101) * 0.002
    [run] = hailpinn.study(write(hailpinn, times, pulses(times).round(9)))
    assert run["peak_displacement"] == pytest.approx(np.abs(motion(pulses(FINE))).max(), rel=0.01)


def test_a_table_that_could_be_either_is_asked_about_only_if_that_matters(hailpinn):
    forces = [0, 80, 30, 100, 20, 0]
    times = np.arange(6) * 0.02
    study = write(hailpinn, times, forces)
    assert "load.interpolation" in hailpinn("run", hailpinn.write("s.toml", study), status=2).stderr
    [run] = hailpinn.study(study + 'load.interpolation = "linear"')
    assert run["peak_displacement"] == pytest.approx(np.abs(motion(joined(times, forces))).max())
    forces = 1e4 + np.array(forces)
    [run] = hailpinn.study(write(hailpinn, times, forces), name="ripple")
    truth = np.abs(motion(joined(times, forces))).max()
    assert run["peak_displacement"] == pytest.approx(truth, rel=0.01)


def test_a_saved_model_keeps_its_corners(hailpinn):
    hailpinn.study(write(hailpinn, *CORNERS["trapezoid"], task="train"))
    curve = table(hailpinn("predict", "study.h5", "--v0", 0, "--points", 401))
    force = joined(*CORNERS["trapezoid"])
    assert distance(curve["u"], motion(force)[::100]) < 1e-4


@pytest.mark.parametrize("start", [0.2, 1000, 1.7e9, -5])
@pytest.mark.parametrize("task", ["simulate", "train"])
def test_a_table_outside_the_duration_is_an_error(hailpinn, start, task):
    study = write(hailpinn, start + np.arange(3), [0, 1, 0], task)
    error = hailpinn("run", hailpinn.write("study.toml", study), status=2).stderr
    assert "load.file" in error and "outside the duration" in error


def test_so_is_a_pulse(hailpinn):
    study = """task = "simulate"
        system.preset = "duffing"
        load = { shape = "half-sine", amplitude = 1, start = 1000, duration = 1 }"""
    error = hailpinn("run", hailpinn.write("study.toml", study), status=2).stderr
    assert "load.start" in error and "outside the duration" in error
