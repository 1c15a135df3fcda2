"""The origin, the segments and the clock of a record, checked with closed forms and SciPy."""

import io
import json

import numpy as np
import pytest
import xarray as xr
from scipy.integrate import solve_ivp

STEP = 6 / 51200  # which LabVIEW prints as 0.000117
DOUBT = 1 / 117 / np.sqrt(12)
EPOCH = 1_700_000_000


def identify(hailpinn, *words):
    return json.loads(hailpinn("identify", *words, "--json").stdout)


def noisy(values, share, seed=0):
    return values + share * values.std() * np.random.default_rng(seed).standard_normal(len(values))


def decay(t, start=1e-3, stiffness=1e6, damping=20):
    """From rest at `start`."""
    rate = damping / 2
    omega = np.sqrt(stiffness - rate**2)
    return start * np.exp(-rate * t) * (np.cos(omega * t) + rate / omega * np.sin(omega * t))


def write_lvm(hailpinn, name, step, *segments):
    text = "LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\tNo\n***End_of_Header***\t\n"
    for values in segments:
        text += (
            f"\t\nChannels\t1\t\nSamples\t{len(values)}\t\nX0\t0.0000000000000000E+0\t\n"
            f"Delta_X\t{step:.6f}\t\n***End_of_Header***\t\t\nX_Value\tu\tComment\n"
        )
        text += "".join(f"\t{value:.9E}\n" for value in values)
    return hailpinn.write(name, text)


def force(t):
    return np.tanh(3 * t) * (2 * np.sin(29 * t) + np.sin(47 * t) * np.sin(2 * t) + np.sin(11 * t))


def forced(t):
    def rate(t, state):
        u, v = state
        return v, force(t) - 3 * v - 1e3 * u - 1e7 * u**3

    return solve_ivp(rate, (0, t[-1]), (0, 0), "DOP853", t, rtol=1e-9, atol=1e-13).y[0]


def write_forced(hailpinn, name, origin):
    ticks = np.arange(0, 8000, 5)
    t = ticks / 1000
    rows = zip(ticks, noisy(forced(t), 0.01), force(t), strict=True)
    lines = (f"{origin + tick // 1000}.{tick % 1000:03},{u:.9g},{f:.9g}\n" for tick, u, f in rows)
    return hailpinn.write(name, "t,u,F\n" + "".join(lines))


@pytest.mark.parametrize("how", ["--method=pinn", "--method=shooting", "--set=task=discover"])
def test_a_fit_does_not_depend_on_the_origin_of_time(hailpinn, how):
    near, far = (
        identify(hailpinn, write_forced(hailpinn, "r.csv", origin), "--load=F", how)
        for origin in (0, EPOCH)
    )
    for name, truth in {"u": 1e3, "u3": 1e7, "v": 3, "load": 1}.items():
        term = far["terms"][name]
        assert term["estimate"] == near["terms"][name]["estimate"]
        assert abs(term["estimate"] - truth) < 4 * term["sd"] < 0.05 * truth
    assert np.ravel(far["start_time"]["estimate"]) == [EPOCH]


def test_an_assessment_does_not_depend_on_the_origin_of_time(hailpinn):
    identify(hailpinn, write_forced(hailpinn, "r.csv", 0), "--load=F", "-o", "fit.h5")
    study = 'task = "assess"\nassess.baselines = ["fit.h5"]\n[[record]]\nfile = "r.csv"\nload = "F"'
    (near,) = hailpinn.study(study, name="near")
    write_forced(hailpinn, "r.csv", EPOCH)
    (far,) = hailpinn.study(study, name="far")
    assert far["verdict"] == "healthy"
    assert far["stiffness_change"] == near["stiffness_change"]


def test_an_operator_does_not_depend_on_the_origin_of_time(hailpinn):
    study = """task = "train"
    train = { model = "fno", layers = 4, epochs = 5, tolerance = 0.9 }
    record = [{ file = "r.csv", load = "F" }]"""
    errors, curves = [], []
    for origin in 0, EPOCH:
        write_forced(hailpinn, "r.csv", origin)
        errors.append(hailpinn.study(study, name=f"at{origin}")[0]["rmse"])
        done = hailpinn("predict", f"at{origin}.h5", "--load=r.csv", "--column=F", "--extrapolate")
        curves.append(np.loadtxt(io.StringIO(done.stdout), delimiter=",", skiprows=1))
    assert errors[0] == errors[1]
    np.testing.assert_array_equal(curves[1][:, 1:], curves[0][:, 1:])
    np.testing.assert_array_equal(curves[1][:, 0], EPOCH + curves[0][:, 0])


def test_each_hit_is_a_record_and_a_change_in_the_last_is_seen(hailpinn):
    t = np.arange(400) * 1e-4
    first, second = (noisy(decay(t, start), 0.01, seed) for seed, start in enumerate((1e-3, 3e-3)))
    file = write_lvm(hailpinn, "hits.lvm", 1e-4, first, second)
    found = identify(hailpinn, file, "--unknown=u,v", "--v0", 0, 0.001)
    assert found["record"] == ["hits.lvm#1", "hits.lvm#2"]
    assert found["start_speed"]["estimate"] == [0, 0.001]
    assert found["start_displacement"]["estimate"] == pytest.approx([1e-3, 3e-3], rel=0.01)
    assert found["terms"]["u"]["estimate"] == pytest.approx(1e6, rel=1e-3)
    assert "has 1 for 2" in hailpinn("identify", file, "--v0", 0, status=2).stderr

    study = 'task = "identify"\nsystem.unknown = ["u", "v"]\nrecord = [{ file = "hits.lvm" }]'
    hailpinn.study(study)
    write_lvm(hailpinn, "hits.lvm", 1e-4, first, 2 * second)
    assert "other records" in hailpinn("run", "study.toml", status=2).stderr


def test_every_interval_allows_for_a_rounded_step(hailpinn):
    t = np.arange(400) * STEP
    hits = [noisy(decay(t, start), 1e-4, seed) for seed, start in enumerate((1e-3, 2e-3, 3e-3))]
    words = write_lvm(hailpinn, "hits.lvm", STEP, *hits), "--unknown=u,v"
    found = identify(
        hailpinn, *words, "--bootstrap=400", "--set=uncertainty.profile=true", "-o", "fit.h5"
    )
    assert "rounded time step" in found["message"]
    # A coefficient in 1/s^n has n times the doubt of the clock, which three hits share.
    for name, truth, power in ("u", 1e6, 2), ("v", 20, 1):
        term = found["terms"][name]
        assert term["sd"] == pytest.approx(power * DOUBT * term["estimate"], rel=0.01)
        for kind in "", "profile_", "bootstrap_":
            low, high = term[kind + "low"], term[kind + "high"]
            assert low < truth < high
            assert high - low == pytest.approx(2 * 1.96 * term["sd"], rel=0.15)
    for name in "peak_contact_force", "absorbed_energy":
        expected = 2 * DOUBT * np.array(found[name]["estimate"])
        assert found[name]["sd"] == pytest.approx(expected, rel=0.01)
        assert found["bootstrap"][name]["sd"] == pytest.approx(expected, rel=0.15)
    with xr.open_dataset(hailpinn.folder / "fit.h5", group="force_curve") as curve:
        assert (curve.sd / curve.force).values.ravel()[-1] == pytest.approx(2 * DOUBT, rel=0.01)

    exact = identify(hailpinn, *words, f"--rate={1 / STEP}")["terms"]["u"]
    assert abs(exact["estimate"] - 1e6) < 4 * exact["sd"] < 5


def test_a_load_shares_the_doubt_of_its_clock(hailpinn):
    t = np.arange(1500) / 300
    rows = "".join(f"{u},{f}\n" for u, f in zip(noisy(forced(t), 1e-5), force(t), strict=True))
    found = identify(hailpinn, hailpinn.write("r.csv", f"dt,0.00333\nu,F\n{rows}"), "--load=F")
    doubt = 1 / 333 / np.sqrt(12)
    for name, power in {"u": 2, "u3": 2, "v": 1, "load": 2}.items():
        term = found["terms"][name]
        assert term["sd"] == pytest.approx(power * doubt * term["estimate"], rel=0.01)
    peak = found["peak_contact_force"]
    assert peak["sd"] == pytest.approx(2 * doubt * np.array(peak["estimate"]), rel=0.01)


def test_the_doubt_of_an_impact_is_the_move_of_its_fit(hailpinn):
    # With the speed given and the acceleration measured, no power of the step describes it.
    t = (np.arange(150) - 30.4) * 0.000117
    shot = solve_ivp(
        lambda _, y: (y[1], -max(1e5 * y[0] + 4e9 * y[0] ** 3, 0)),
        (0, t[-1]),
        (0, 2),
        rtol=1e-10,
        atol=1e-13,
        dense_output=True,
    )
    u = np.maximum(shot.sol(np.maximum(t, 0))[0], 0)
    rows = "".join(f"{a}\n" for a in noisy(-1e5 * u - 4e9 * u**3, 1e-3))
    file = hailpinn.write("r.csv", f"dt,0.000117\na\n{rows}")
    # A rate that is stated wrongly would be found out, as a wrong speed.
    words = (
        file,
        "--contact=unilateral",
        "--unknown=u,u3",
        "--v0=2",
        "--set=identify.diagnose=false",
    )
    found = identify(hailpinn, *words)["terms"]
    slow, exact, fast = (
        identify(hailpinn, *words, f"--rate={1 / 0.000117 / (1 + side * DOUBT)}")["terms"]
        for side in (1, 0, -1)
    )
    for name in "u", "u3":
        move = (slow[name]["estimate"] - fast[name]["estimate"]) / 2
        added = np.sqrt(found[name]["sd"] ** 2 - exact[name]["sd"] ** 2)
        assert added == pytest.approx(abs(move), rel=0.03)


def test_a_rounded_step_raises_no_alarm_and_hides_no_loss(hailpinn):
    t = np.arange(400) * STEP
    file = write_lvm(hailpinn, "r.lvm", STEP, noisy(decay(t), 1e-3))
    identify(hailpinn, file, "--unknown=u,v", f"--rate={1 / STEP}", "-o", "fit.h5")
    study = 'task = "assess"\nassess.baselines = ["fit.h5"]\nrecord = [{ file = "r.lvm" }]'
    for name, noise, stiffness in ("healthy", 1e-3, 1e6), ("degraded", 1e-8, 0.97e6):
        write_lvm(hailpinn, "r.lvm", STEP, noisy(decay(t, stiffness=stiffness), noise, 1))
        (run,) = hailpinn.study(study, name=name)
        assert run["verdict"] == name
        assert (run["corridor"]["share_outside"] > 0) == (name == "degraded")
