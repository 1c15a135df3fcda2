import io
import json
import os
import subprocess

import h5py
import numpy as np
import pytest
from conftest import SANITISED
from scipy.integrate import solve_ivp
from scipy.interpolate import barycentric_interpolate

TYPED = """
task = "train"
[system]
terms = { u = 3e5, u2 = 5e8, hertz = 2e7, v = 150 }
contact = "unilateral"
mass = 0.02
[conditions]
v0 = { from = 2, to = 6 }
"""


def typed_force(u, v):
    return 3e5 * u + 5e8 * u**2 + 2e7 * np.maximum(u, 0) ** 1.5 + 150 * v


def integrate(rate, start, times):
    return solve_ivp(rate, (0, times[-1]), start, "DOP853", times, rtol=1e-12, atol=1e-16).y


def table(done):
    return np.genfromtxt(io.StringIO(done.stdout), delimiter=",", names=True, ndmin=1)


def distance(values, truth):
    return np.linalg.norm(values - truth) / np.linalg.norm(truth)


def test_simulate_agrees_with_every_reference_value(hailpinn, shared):
    for name, case in json.loads((shared / "reference/values.json").read_text()).items():
        impact = "contact_time" in case
        terms = "\n".join(f"system.terms.{term} = {c!r}" for term, c in case["terms"].items())
        ending = (
            "system.contact = 'unilateral'" if impact else f"conditions.duration = {case['t'][-1]}"
        )
        start = f"conditions.u0 = {case['u0']}\nconditions.v0 = {case['v0']}"
        [run] = hailpinn.study(
            f"task = 'simulate'\noutput.points = 9\n{terms}\n{ending}\n{start}", "--overwrite"
        )
        for field in ("contact_time", "peak_displacement", "peak_deceleration", "restitution"):
            assert not impact or run[field] == pytest.approx(case[field], rel=1e-8), name
        with h5py.File(hailpinn.folder / "study.h5") as file:
            for channel in "uv":
                assert distance(file["curves"][channel][0, 0], case[channel]) < 1e-8, name


def test_a_larger_stone_meets_the_same_spring(hailpinn):
    [run] = hailpinn.study("""task = "simulate"
        system = { terms.u = 1e6, mass = 7.53e-3, contact = "unilateral" }
        conditions = { v0 = 10, diameter = 0.05 }""")
    assert run["contact_time"] == pytest.approx(np.pi * np.sqrt(8e-6), rel=1e-9)
    assert run["peak_force"] == pytest.approx(10 * 7.53e-3 * np.sqrt(8e6), rel=1e-9)


def test_a_typed_law_is_predicted_from_its_file(hailpinn):
    [run] = hailpinn.study(TYPED)
    assert run["status"] == "ok" and run["relative_l2"] <= 1e-6
    rows = table(hailpinn("predict", "study.h5", "--v0", 2.2, 5.5, "--points", 100))
    assert rows.dtype.names == ("v0", "t", "u", "v", "a", "force")
    for curve in rows.reshape(2, 100):
        u, v = integrate(lambda t, y: (y[1], -typed_force(*y)), (0, curve["v0"][0]), curve["t"])
        for name, truth in dict(
            u=u, v=v, a=-typed_force(u, v), force=0.02 * typed_force(u, v)
        ).items():
            assert distance(curve[name], truth) < 1e-6
    [summary] = table(hailpinn("predict", "study.h5", "--v0", 5.5, "--summary"))
    assert summary["contact_time"] == pytest.approx(curve["t"][-1], rel=1e-6)
    assert summary["restitution"] == pytest.approx(-v[-1] / 5.5, rel=1e-6)
    flight = table(hailpinn("predict", "study.h5", "--v0", 5.5, "--duration", 0.1))[-1]
    assert flight["force"] == 0
    assert flight["u"] == pytest.approx(u[-1] + v[-1] * (0.1 - curve["t"][-1]), rel=1e-6)


def test_a_load_table_and_hysteresis_survive_the_file(hailpinn):
    hailpinn.write("gust.csv", "Gust\nT [ms];F [kN]\n0;0\n100;0,05\n250;-0,02\n400;0\n")
    hailpinn.study("""task = "train"
        system.terms = { v = 1, u = 100, bouc_wen = 300 }
        system.bouc_wen = { beta = 30, gamma = 10 }
        system.mass = 2
        load = { file = "gust.csv", interpolation = "linear" }
        conditions = { v0 = -0.1, duration = 0.6 }""")
    curve = table(hailpinn("predict", "study.h5", "--v0", -0.1))

    def rate(t, y):
        u, v, z = y
        load = np.interp(t, [0, 0.1, 0.25, 0.4], [0, 50, -20, 0])
        return v, load / 2 - v - 100 * u - 300 * z, v - 30 * abs(v) * z - 10 * v * abs(z)

    assert distance(curve["u"], integrate(rate, (0, -0.1, 0), curve["t"])[0]) < 1e-6
    assert (
        "conditions.duration" in hailpinn("predict", "study.h5", "--duration", 1, status=1).stderr
    )


def test_predict_refuses_what_it_cannot_vouch_for(hailpinn):
    [run] = hailpinn.study("task = 'train'\nsystem.preset = 'soft'\ntest.v0 = [5, 7]")
    assert run["relative_l2"] <= 1e-6 and run["extrapolation_l2"] <= 1e-3
    assert len(table(hailpinn("predict", "study.h5", "--v0", 7))) == 200
    done = hailpinn("predict", "study.h5", "--v0", 5, 60, status=1)
    assert done.stdout == "" and "from = 2, to = 60" in done.stderr
    hailpinn("predict", "study.h5", "--v0", -1, status=2)
    whole = (hailpinn.folder / "study.h5").read_bytes()
    (hailpinn.folder / "cut.h5").write_bytes(whole[: len(whole) // 2])
    assert "cut.h5" in hailpinn("predict", "cut.h5", "--v0", 5, status=2).stderr


def test_predict_takes_speeds_and_times_from_files(hailpinn):
    hailpinn.study(TYPED)
    hailpinn.write("speeds.csv", "Shots\n\nstone;v0 (km/h)\n1;18,0\n2;14,4\n")
    hailpinn.write("times.txt", "t [ms]\n0\n0.5\n1\n")
    read = table(
        hailpinn("predict", "study.h5", "--v0-file", "speeds.csv", "--times-file", "times.txt")
    )
    typed = table(hailpinn("predict", "study.h5", "--v0", 5, 4, "--duration", 1e-3, "--points", 3))
    np.testing.assert_allclose(read.tolist(), typed.tolist(), rtol=1e-12)
    hailpinn.write("bad.csv", "3.25\n" * 100_000 + "3.x\n4\n")
    assert (
        "bad.csv:100001" in hailpinn("predict", "study.h5", "--v0-file", "bad.csv", status=2).stderr
    )


@pytest.mark.skipif(SANITISED, reason="freed memory is held back")
def test_a_million_curves_stream_in_constant_memory(hailpinn):
    hailpinn.study(TYPED)

    def peak_kilobytes(count):
        np.savetxt(hailpinn.folder / "speeds.csv", np.linspace(2, 6, count), "%.12f", header="v0")
        command = hailpinn.command("predict", "study.h5", "--v0-file", "speeds.csv", "--points", 3)
        lines = peak = 0
        with subprocess.Popen(command, cwd=hailpinn.folder, stdout=subprocess.PIPE) as process:
            while block := os.read(process.stdout.fileno(), 1 << 16):
                lines += block.count(b"\n")
                if peak == 0 and lines > 2 * count:
                    with open(f"/proc/{process.pid}/status") as status:
                        peak = int(status.read().split("VmHWM:")[1].split()[0])
        assert process.returncode == 0 and lines == 3 * count + 1
        return peak

    assert peak_kilobytes(1_000_000) < peak_kilobytes(50_000) + 2000


def test_the_published_recipe_saves_its_histories_and_has_no_tolerance(hailpinn):
    [run] = hailpinn.study("""task = "train"
        system = { preset = "soft", contact = "bonded" }
        train = { recipe = "published", epochs = 600 }""")
    assert run["status"] == "ok" and run["steps"] == 600
    assert 0.5 < run["error_estimate"] / run["relative_l2"] < 2
    with h5py.File(hailpinn.folder / "study.h5") as file:
        loss = file["history/loss"][0]
        assert len(loss) == 600 and loss[-1] < loss[0] / 10
        assert file["history/relative_l2"][0, -1] == run["relative_l2"]
        speed, times, saved = (file["curves"][name][0, 2] for name in ("v0", "t", "u"))
    curve = table(hailpinn("predict", "study.h5", "--v0", speed))
    assert distance(curve["t"], times) < 1e-12 and distance(curve["u"], saved) < 1e-3


def test_an_unreachable_tolerance_gives_its_reason(hailpinn):
    [run] = hailpinn.study(TYPED + "[train]\ntolerance = 1e-16", status=1)
    assert run["status"] == "not_converged" and "rounding" in run["message"]


def test_a_law_too_stiff_for_the_reference_still_gives_its_model(hailpinn):
    stiff = "task = 'train'\nsystem.terms = { u = 1e6, v = 1e8 }\n"
    stiff += "conditions = { u0 = 1, duration = 100 }"
    [run] = hailpinn.study(stiff)
    assert run["relative_l2"] is None and "too stiff" in run["message"]
    curve = table(hailpinn("predict", "study.h5"))
    assert distance(curve["u"], np.exp(-curve["t"] / 100)) < 1e-6


def test_a_model_can_be_evaluated_as_the_manual_says(hailpinn):
    hailpinn.study("task = 'train'\nsystem = { preset = 'soft', terms.v = 100 }")
    with h5py.File(hailpinn.folder / "study.h5") as file:
        model = {name: values[0] for name, values in file["models"].items()}
    v0, times = 4.4, np.linspace(0, 2.4e-3, 30)
    x = np.log(v0 / model["frame_low"]) / np.log(model["frame_high"] / model["frame_low"])
    scale = np.exp(barycentric_interpolate(model["time_coordinates"], model["log_time_scales"], x))
    edges = scale * np.r_[0, model["window_ends"]]
    u = []
    for t in times:
        w = np.searchsorted(edges[1:], t)
        head = (
            v0 * scale * barycentric_interpolate(model["speed_coordinates"], model["heads"][w], x)
        )
        tau = (t - edges[w]) / (edges[w + 1] - edges[w])
        units = np.tanh([2 * tau - 1, 1] @ model["hidden"][w].reshape(2, -1))
        u.append(head[0] + head[1] / scale * (t - edges[w]) + tau**2 * (np.r_[units, 1] @ head[3:]))
    stiffness = [2e12, 3e10, 1.8e8, 1.6e5, 0]
    truth = integrate(
        lambda t, y: (y[1], -100 * y[1] - np.polyval(stiffness, y[0])), (0, v0), times
    )
    assert distance(u, truth[0]) < 1e-6
