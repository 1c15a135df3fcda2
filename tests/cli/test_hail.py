"""Hail on a measured law: intervals, chances and the measured range."""

import csv
import io

import numpy as np
import pytest
from scipy import stats

# A linear spring has closed forms: peak force v sqrt(k m), and indentation v sqrt(m / k).
FIT = """
task = "identify"
system = { terms = { u = 4e6 }, mass = 0.00753, contact = "unilateral" }
conditions.v0 = [10, 23]
synthetic.noise = 0.05
identify.method = "shooting"
"""
HAIL = 'task = "simulate"\nsystem.from = "fit.h5"\nhail.diameter = [0.02, 0.025, 0.035, 0.045]\n'
SOFT = 'task = "identify"\nsystem = { preset = "soft", terms.v = 100 }\nsynthetic.noise = 0.01\n'


def test_a_linear_spring_has_the_closed_forms(hailpinn):
    (fit,) = hailpinn.study(FIT, name="fit")
    term = fit["terms"]["u"]
    stiffness, share = 0.00753 * term["estimate"], term["sd"] / term["estimate"] / 2
    limit = 23 * np.sqrt(stiffness * 0.00753) * (1 + share)
    (run,) = hailpinn.study(HAIL + f"limit.peak_force = {limit}")
    assert run["v0"] == pytest.approx([23 * 0.8**0.5, 23, 27.2, 30.7])
    assert run["mass"][1:] == pytest.approx([7.53e-3, 20.7e-3, 43.9e-3], rel=3e-3)
    speed, mass = np.array(run["v0"]), np.array(run["mass"])
    force = speed * np.sqrt(stiffness * mass)
    assert run["peak_force"] == pytest.approx(force)
    assert run["peak_displacement"] == pytest.approx(force / stiffness)
    assert run["peak_force_high"] - force == pytest.approx(1.96 * share * force, rel=0.01)
    assert run["peak_force_chance"] == pytest.approx([0, stats.norm.sf(1), 1, 1], abs=2e-3)
    assert run["absorbed_energy"] == run["absorbed_energy_high"] == [0] * 4
    assert run["beyond_measured"] == [1, 0, 1, 1]
    table = hailpinn("run", "study.toml").stdout.splitlines()
    assert [line.split()[-1] for line in table[1:5]] == ["BEYOND", "measured", "BEYOND", "BEYOND"]
    rows = list(csv.DictReader(io.StringIO(hailpinn("run", "study.toml", "--csv").stdout)))
    assert [float(row["peak_force"]) for row in rows] == run["peak_force"]


def test_terminal_speed_and_absorbed_energy(hailpinn):
    study = """task = "simulate"
    system = { preset = "hard", terms.v = 500, measured_to = 1e-3 }
    hail = { diameter = [0.01, 0.06], speed = "terminal", drag = 0.6, air_density = 1.1 }"""
    (run,) = hailpinn.study(study)
    speed, mass, diameter = (np.array(run[name]) for name in ("v0", "mass", "diameter"))
    assert 1.1 * speed**2 / 2 * 0.6 * np.pi * diameter**2 / 4 == pytest.approx(mass * 9.80665)
    lost = mass * speed**2 / 2 * (1 - np.array(run["restitution"]) ** 2)
    assert run["absorbed_energy"] == pytest.approx(lost)
    assert run["beyond_measured"] == [0, 1]


def test_intervals_hold_the_truth_far_beyond_the_records(hailpinn):
    seeds = "conditions.v0 = [2, 3, 4, 6]\nsweep.seed = { from = 1, to = 200 }"
    hailpinn.study(SOFT + seeds, "--set=identify.method=shooting", name="fit")
    stone = "--set=hail.diameter=0.035"
    (truth,) = hailpinn.study(SOFT, "--set=task=simulate", stone, name="truth")
    sweep = 'uncertainty.draws = 400\nsweep."system.run" = { from = 0, to = 199 }'
    runs = hailpinn.study(HAIL + sweep, stone)
    for name in "peak_force", "peak_displacement", "absorbed_energy":
        held = [run[f"{name}_low"] <= truth[name] <= run[f"{name}_high"] for run in runs]
        assert sum(held) >= 180


def test_a_law_that_may_not_stop_the_stone_has_no_upper_end(hailpinn):
    hailpinn.study(SOFT + "conditions.v0 = 2", name="fit")
    (run,) = hailpinn.study(HAIL + "limit.peak_displacement = 1", "--set=hail.diameter=0.075")
    assert run["peak_displacement_high"] == [None]
    assert 0.1 < run["peak_displacement_chance"][0] < 0.9
    assert "may fail to stop" in run["message"]


def test_training_and_prediction_mark_the_range(hailpinn):
    hailpinn.study(FIT, name="fit")
    study = 'task = "train"\nsystem.from = "fit.h5"\nconditions.v0 = [20, 30]\ntest.v0 = [21, 29]'
    (run,) = hailpinn.study(study)
    assert run["beyond_measured"] == [0, 1]
    assert run["peak_force_low"][0] < run["peak_force"][0] < run["peak_force_high"][0]
    assert "beyond" in hailpinn("predict", "study.h5", "--v0", 21, 29).stderr
    assert hailpinn("predict", "study.h5", "--v0", 21).stderr == ""


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ('system.preset = "soft"\nhail.speed = "terminal"', "hail.diameter is missing"),
        ('system.preset = "soft"\nhail.diameter = 25', "at most 1"),
        ('system.preset = "soft"\nhail.diameter = 0.02\nconditions.v0 = 3', "with [hail]"),
        ('system.preset = "duffing"\nhail.diameter = 0.02', "unilateral"),
        ("system.terms.u = 1\nhail.diameter = 0.02", "needs system.mass"),
        ('system.preset = "duffing"\nlimit.absorbed_energy = 1', "needs an impact"),
    ],
)
def test_bad_input(hailpinn, study, message):
    file = hailpinn.write("bad.toml", f'task = "simulate"\n{study}')
    assert message in hailpinn("run", file, status=2).stderr
