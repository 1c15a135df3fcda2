"""Identification from study files and records, which SciPy makes here."""

import json

import numpy as np
import pytest
import xarray
from scipy.integrate import solve_ivp

LAW = {"u": 400, "u3": 3e5, "v": 1.5}
DECAY = """task = "identify"
system.unknown = ["u", "u3", "v"]
[[record]]
file = "decay.csv"
"""
SYNTHETIC = """task = "identify"
system.preset = "soft"
conditions.v0 = [2, 3, 4, 6]
synthetic.noise = 0.01
"""


def decay(times, u0=0.03):
    def rate(_, y):
        return y[1], -LAW["u"] * y[0] - LAW["u3"] * y[0] ** 3 - LAW["v"] * y[1]

    return solve_ivp(rate, (0, times[-1]), (u0, 0), t_eval=times, rtol=1e-11, atol=1e-14).y[0]


@pytest.fixture(autouse=True)
def record(hailpinn):
    """A free decay in millimetres, with an offset of 120 mm and noise of 0.05 mm."""
    times = np.linspace(0, 3, 900)
    measured = 1e3 * decay(times) + 120 + np.random.default_rng(1).normal(0, 0.05, times.size)
    rows = "".join(f"{1e3 * t:.9g},{x:.9g}\n" for t, x in zip(times, measured, strict=True))
    hailpinn.write("decay.csv", "T [ms],X [mm]\n" + rows)


@pytest.mark.parametrize("method", ["pinn", "shooting"])
def test_a_record_gives_its_law_offset_and_noise(hailpinn, method):
    (run,) = hailpinn.study(DECAY, "--set", f"identify.method={method}")
    for name, value in LAW.items():
        term = run["terms"][name]
        assert abs(term["estimate"] - value) < 4 * term["sd"] < 0.005 * value
        assert term["determined"] and term["low"] < term["estimate"] < term["high"]
    assert run["adequate"] and run["methods_agree"]
    assert run["rmse"] == [pytest.approx(5e-5, rel=0.1)]
    assert run["channels"]["displacement"]["offset"] == [pytest.approx(0.12, abs=1e-5)]


def test_the_command_is_the_same_study(hailpinn):
    done = hailpinn("identify", "decay.csv", "--unknown", "u,u3,v", "--json")
    assert json.loads(done.stdout)["terms"] == hailpinn.study(DECAY)[0]["terms"]


def test_a_test_record_takes_the_offset_of_the_fit(hailpinn):
    test = 'rows = [0, 500]\n[[record]]\nfile = "decay.csv"\nrows = [500, 900]\nrole = "test"\n'
    (run,) = hailpinn.study(DECAY + test)
    fitted, tested = run["channels"]["displacement"]["offset"]
    assert fitted == tested
    assert run["rmse"][1] == pytest.approx(5e-5, rel=0.2)


def test_a_wrong_law_is_inadequate(hailpinn):
    (run,) = hailpinn.study(DECAY, "--set", 'system.unknown=["u", "v"]', status=1)
    assert (run["status"], run["adequate"]) == ("inadequate", False)
    assert run["better_law"] == "u + u3 + v"
    assert "unexplained" in run["message"]


def test_a_bound_holds(hailpinn):
    (run,) = hailpinn.study(DECAY, "--set", "system.bounds.v=[1.6, inf]")
    assert run["terms"]["v"]["estimate"] == run["terms"]["v"]["low"] == 1.6


def test_the_file_holds_curves_covariance_and_band(hailpinn):
    (run,) = hailpinn.study(DECAY, "--set", "uncertainty.profile=true")

    def group(name):
        return xarray.load_dataset(hailpinn.folder / "study.h5", group=name).isel(run=0)

    fits = group("fits").isel(record=0)
    np.testing.assert_allclose(fits.displacement_fitted, 0.12 + decay(fits.t.values), atol=2e-5)
    assert fits.displacement_autocorrelation[0] == 1
    variance = group("covariance").covariance.sel(term="u3", other_term="u3")
    assert variance == pytest.approx(run["terms"]["u3"]["sd"] ** 2)
    curve = group("force_curve")
    truth = LAW["u"] * curve.u + LAW["u3"] * curve.u**3
    assert (abs(curve.force - truth) <= 4 * curve.sd).all()
    assert group("fit_history").coefficient.sel(term="v")[-1] == run["terms"]["v"]["estimate"]
    assert group("profiles").deviance.max() > 3.84


def test_replicates_are_the_same_on_two_ranks(hailpinn):
    study = SYNTHETIC + "uncertainty.bootstrap = 400\n"
    (run,) = hailpinn.study(study, name="one")
    hailpinn.study(study, name="two", ranks=2)
    one, two = (
        xarray.load_dataset(hailpinn.folder / f"{name}.h5", group="bootstrap")
        for name in ("one", "two")
    )
    assert one.identical(two)
    term = run["terms"]["u2"]
    assert one.coefficient.sel(term="u2").std(ddof=1) == pytest.approx(term["bootstrap_sd"])
    assert term["bootstrap_sd"] == pytest.approx(term["sd"], rel=0.15)


@pytest.mark.parametrize(
    ("study", "words"),
    [
        (DECAY.replace('"v"', '"load"'), "study.toml:2: system.unknown names load"),
        (DECAY + 'displacement = "Y"\n', "study.toml:4"),
        (DECAY + "rows = [0, 5]\n", "at least 11"),
        (DECAY + 'role = "test"\n', "no record to fit"),
        (DECAY + "scale.displacement = 0\n", "must not be 0"),
        (DECAY + "[synthetic]\nnoise = 0\n", "cannot be given with a [[record]]"),
        ("system.terms.u = 1\n" + DECAY, "needs no starting value"),
        ("system.bounds.u4 = [0, 1]\n" + DECAY, "not in system.unknown"),
        (DECAY.replace("u3", "u2"), "system.contact must be given"),
        ('task = "identify"\nsystem.unknown = ["u"]\n', "needs a [[record]]"),
        (SYNTHETIC + 'system.contact = "bonded"\nsynthetic.lead_in = 1\n', "needs an impact"),
    ],
)
def test_a_bad_study_is_refused_before_computing(hailpinn, study, words):
    done = hailpinn("run", hailpinn.write("study.toml", study), status=2)
    assert words in done.stderr


def test_measured_records_on_two_ranks(hailpinn, shared):
    study = f"""task = "identify"
[[sweep.case]]
name = "sphere"
system.unknown = ["v", "v_abs_v", "u"]
record.file = "{shared}/data/sphere-in-water/sphere_in_water.csv"
[[sweep.case]]
name = "pendulum"
system.unknown = ["v", "sin_u"]
record.file = "{shared}/data/pendulum-encoder/swing_large.csv"
[[record]]
role = "fit"
"""
    sphere, pendulum = hailpinn.study(study, ranks=2)
    assert sphere["rmse"][0] < 1.1 * 1.30e-3
    assert pendulum["rmse"][0] < 1.1 * 0.0079
