"""The operator over loads, checked with SciPy."""

import io
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
import xarray as xr
from conftest import ROOT, Hailpinn
from scipy.integrate import solve_ivp
from scipy.interpolate import CubicSpline

STUDY = """task = "train"
system = { mass = 8, terms = { v = 10, u = 1e4, u3 = 1e7 } }
train = { model = "fno", layers = 12, epochs = 20 }
loads = { reach = 0.02, tests = 30 }
"""
RECORD = """task = "train"
train = { model = "fno", layers = 8, epochs = 20 }
[[record]]
file = "record.csv"
load = "F"
displacement = "u"
"""


def respond(load, times):
    def rate(t, state):
        u, v = state
        return v, load(t) / 8 - 10 * v - 1e4 * u - 1e7 * u**3

    span = times[0], times[-1]
    return solve_ivp(rate, span, (0, 0), "DOP853", times, rtol=1e-7, atol=1e-10, max_step=5e-3).y


def distance(found, truth):
    return np.linalg.norm(found - truth) / np.linalg.norm(truth)


def wind(t):
    return np.tanh(5 * t) * (300 + 90 * np.sin(93 * t) + 160 * np.sin(41 * t) * np.sin(3 * t))


def write(hailpinn, name, **columns):
    table = np.column_stack(list(columns.values()))
    np.savetxt(hailpinn.folder / name, table, delimiter=",", header=",".join(columns), comments="")
    return name


def predict(hailpinn, *words):
    text = hailpinn("predict", "study.h5", "--load", *words).stdout
    return np.genfromtxt(io.StringIO(text), delimiter=",", names=True)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    hailpinn = Hailpinn(tmp_path_factory.mktemp("fno"))
    (hailpinn.result,) = hailpinn.study(STUDY)
    return hailpinn


def test_it_meets_its_tolerance_on_a_law_that_is_far_from_linear(trained):
    result = trained.result
    assert result["median_l2"] < result["relative_l2"] < 5e-3
    assert result["double_rate_l2"] < 5e-3
    assert result["linear_median_l2"] > 0.1
    with xr.open_datatree(trained.folder / "study.h5", engine="h5netcdf") as results:
        curve = results["load_responses"].dataset.isel(run=0, curve=3).load()
        tests = results["load_tests"].dataset.isel(run=0).load()
    t = curve["t"].values
    truth = respond(CubicSpline(t, curve["load"]), t)[0]
    assert distance(curve["u"], truth) == pytest.approx(float(tests["error"][3]), abs=2e-5)
    assert tests["error_estimate"].values == pytest.approx(tests["error"].values, rel=0.2, abs=1e-4)


@pytest.mark.parametrize(("rate", "duration"), [(120, 0.3), (726, 4), (50_000, 1)])
def test_it_predicts_at_any_rate_and_length(trained, rate, duration):
    t = np.arange(0, duration, 1 / rate)
    rows = predict(trained, write(trained, "wind.csv", t=t, F=wind(t)))
    u, v = respond(CubicSpline(t, wind(t)), t)
    assert rows["t"] == pytest.approx(t)
    assert distance(rows["u"], u) < 2e-3
    assert distance(rows["v"], v) < 5e-3
    assert distance(rows["force"], 8 * (10 * v + 1e4 * u + 1e7 * u**3)) < 3e-3
    assert 8 * rows["a"] == pytest.approx(rows["load"] - rows["force"], abs=1e-6)


def test_a_pulse_by_its_corners_that_ends_in_a_jump(trained):
    corners, forces = [2, 2.004, 2.013], [0, 900, 700]
    name = write(trained, "pulse.csv", t=corners, F=forces)
    rows = predict(trained, name, "--corners", "--duration", 0.5, "--points", 300)
    t = np.linspace(2, 2.5, 300)
    assert (
        distance(rows["u"], respond(lambda t: np.interp(t, corners, forces, right=0), t)[0]) < 3e-3
    )


def test_a_faint_load_keeps_its_digits_and_none_gives_nothing(trained):
    t = np.arange(0, 1, 1 / 400)
    faint = predict(trained, write(trained, "faint.csv", F=1e-7 * wind(t)), "--rate", 400)
    assert distance(faint["u"], 1e-4 * respond(lambda t: 1e-3 * wind(t), t)[0]) < 3e-3
    assert not predict(trained, write(trained, "none.csv", t=t, F=0 * t))["u"].any()


def test_it_refuses_what_it_cannot_vouch_for(trained):
    t = np.arange(0, 1, 1 / 400)
    storm = write(trained, "storm.csv", t=t, F=8 * wind(t))
    done = trained("predict", "study.h5", "--load", storm, status=1)
    assert not done.stdout and "unlike those that the operator learned" in done.stderr
    usual = write(trained, "wind.csv", t=t, F=wind(t))
    done = trained("predict", "study.h5", "--load", usual, "--tolerance", 1e-7, status=1)
    assert "estimated error" in done.stderr
    assert "--load FILE" in trained("predict", "study.h5", status=2).stderr
    done = trained("predict", "study.h5", "--load", usual, "--duration", 1e9, status=2)
    assert "wind.csv: the load would take" in done.stderr


def test_the_example_load_inspect_and_the_report(trained):
    rows = predict(trained, ROOT / "inputs/operators/burst.csv", "--summary")
    assert 0.01 < rows["peak_displacement"] < 0.02 and rows["error_estimate"] < 5e-3
    assert "an operator over loads, of 12 layers" in trained("inspect", "study.h5").stdout
    trained("report", "study.h5")
    page = (trained.folder / "study.html").read_text()
    assert "Error by load" in page and "could not be made" not in page


def test_a_poor_operator_is_not_ok(hailpinn):
    (result,) = hailpinn.study(STUDY, "--set", "system.terms.sign_v=1", status=1)
    assert result["status"] == "not_converged" and result["relative_l2"] > 5e-3
    burst = ROOT / "inputs/operators/burst.csv"
    done = hailpinn("predict", "study.h5", "--load", burst, status=1)
    assert "over the tolerance" in done.stderr


def test_a_stopped_training_resumes_to_the_same_weights(hailpinn):
    longer = STUDY.replace("layers = 12, epochs = 20", "layers = 2, epochs = 400, tolerance = 1")
    hailpinn.study(longer, name="whole")
    command = hailpinn.command("run", "whole.toml", "-o", "stopped.h5")
    with subprocess.Popen(command, cwd=hailpinn.folder, stderr=subprocess.DEVNULL) as process:
        time.sleep(1)
        process.send_signal(signal.SIGTERM)
    hailpinn(*command[1:])
    whole, stopped = (h5py.File(hailpinn.folder / f"{name}.h5") for name in ("whole", "stopped"))
    assert np.array_equal(whole["fno/weights"], stopped["fno/weights"])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (["loads.peak=100"], "loads.peak cannot be given with loads.reach"),
        (["train.physics=false", "loads.examples=0"], "loads.examples can be 0 only"),
        (["loads.rate=20"], "loads.rate must be at least"),
        (["loads.duration=1e6"], "loads.duration must be from"),
        (["system.terms.u=-1e6"], "no oscillator"),
        (["system.terms.bouc_wen=1"], "hidden state"),
        (["system.contact=unilateral"], 'must be "bonded"'),
        (["conditions.v0=3"], "starts at rest"),
        (["train.model=pinn"], 'needs train.model = "fno"'),
        (["data.samples=5"], "data.samples does not apply"),
    ],
)
def test_bad_studies(hailpinn, keys, message):
    words = [word for key in keys for word in ("--set", key)]
    assert message in hailpinn("run", hailpinn.write("bad.toml", STUDY), *words, status=2).stderr


def test_a_record_with_no_equation(hailpinn):
    t = np.arange(0, 12, 1 / 400)
    random = np.random.default_rng(1)
    knots = np.arange(0, 12.1, 0.02)
    load = CubicSpline(knots, 150 * random.standard_normal(len(knots)) * np.tanh(knots))
    u = respond(load, t)[0]
    write(hailpinn, "record.csv", t=t, F=load(t), u=u + 1e-5 * random.standard_normal(len(t)))
    (result,) = hailpinn.study(RECORD)
    assert result["is_test"] == [0, 1] and "no residual" in result["message"]
    assert result["rmse"][1] < 3e-5 < result["linear_rmse"][1] / 5

    t = t[:800]
    done = hailpinn("predict", "study.h5", "--load", write(hailpinn, "a.csv", t=t, F=load(t)))
    assert "no residual was checked" in done.stderr
    assert (
        distance(np.loadtxt(io.StringIO(done.stdout), delimiter=",", skiprows=1)[:, 2], u[:800])
        < 0.02
    )
    for name, forces in {"reaches": 5 * load(t), "above": 100 * np.sin(900 * t)}.items():
        file = write(hailpinn, "b.csv", t=t, F=forces)
        assert name in hailpinn("predict", "study.h5", "--load", file, status=1).stderr


def test_hammer_hits_with_noise_and_an_offset_and_a_typed_equation(hailpinn):
    t = np.arange(0, 0.5, 1 / 2000)
    random = np.random.default_rng(2)
    for i, height in enumerate([3000, 1000, 2000, 2600, 800]):
        load = height * np.sin(np.pi * np.clip((t - 0.03) / 0.012, 0, 1)) ** 2
        u = respond(CubicSpline(t, load), t)[0] + 0.003 + 5e-5 * random.standard_normal(len(t))
        write(hailpinn, f"hit{i}.csv", t=t, F=load, u=u)
    equation = STUDY.splitlines()[1] + "\n"
    (result,) = hailpinn.study(equation + RECORD.replace("record.csv", "hit*.csv"))
    assert result["is_test"] == [0, 0, 0, 0, 1]
    assert result["equation_rmse"] == pytest.approx([5e-5] * 5, rel=0.15)
    assert max(result["rmse"]) < 8e-5 < max(result["linear_rmse"]) / 5
    assert result["unexplained_l2"] < 0.7 * result["relative_l2"]


def test_silverbox(hailpinn, shared):
    record = shared / "data/silverbox/SNLS80mV.csv"
    study = (ROOT / "inputs/operators/silverbox.toml").read_text()
    (result,) = hailpinn.study(study, "--set", f"record.file={record}", "--set", "train.epochs=20")
    assert result["equation_rmse"][1:] == pytest.approx([0.303e-3, 0.391e-3, 0.316e-3], rel=0.03)
    assert result["linear_rmse"][1] == pytest.approx(6.96e-3, rel=0.01)
    assert max(result["rmse"][1], result["rmse"][3]) < 0.3e-3
    words = (record, "--column", "V1", "--rate", 610.35, "--summary", "--rows", 100)
    assert predict(hailpinn, *words, 32100)["error_estimate"] < 0.01
    done = hailpinn("predict", "study.h5", "--load", *words, 40575, status=1)
    assert "--extrapolate" in done.stderr
    hailpinn("report", "study.h5")
    assert "RMSE by record" in (hailpinn.folder / "study.html").read_text()
