"""The DeepONet over force laws: a short training, checked against SciPy and the integrator."""

import io
import json
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from conftest import ROOT, Hailpinn
from scipy.integrate import solve_ivp

STUDIES = ROOT / "inputs/operators"
TOLERANCE = 0.03  # of this short training
SOFT = {"u": 1.6e5, "u2": 1.8e8, "u3": 3e10, "u4": 2e12}
POWERS = {"u": 1, "u2": 2, "u3": 3, "u4": 4, "hertz": 1.5}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    program = Hailpinn(tmp_path_factory.mktemp("laws"))
    keys = ["train.epochs=2000", "train.learning_rate=0.015", f"train.tolerance={TOLERANCE}"]
    words = [f"--set={key}" for key in (*keys, "train.depth=3", "test.laws=300")]
    done = program("run", STUDIES / "laws.toml", "--json", *words)
    return program.folder / "laws.h5", json.loads(done.stdout)


@pytest.fixture
def predict(hailpinn, trained):
    def call(*words, status=0):
        done = hailpinn("predict", trained[0], *words, status=status)
        rows = pd.read_csv(io.StringIO(done.stdout)) if done.stdout else None
        return (rows, done.stderr) if status else rows

    return call


def typed(law):
    return ["--terms", *(f"{name}={value}" for name, value in law.items())]


def displacement(law, v0, times):
    def rate(_, y):
        u, v = max(y[0], 0), y[1]
        elastic = sum(law.get(name, 0) * u**power for name, power in POWERS.items())
        return v, -max(elastic + (law.get("v", 0) + law.get("hertz_v", 0) * u**1.5) * v, 0)

    return solve_ivp(rate, (0, times[-1]), [0, v0], t_eval=times, rtol=1e-9, atol=1e-14).y[0]


def test_the_estimate_follows_the_error_on_unseen_laws(trained):
    file, run = trained
    assert run["status"] == "ok" and run["median_l2"] < 5e-4
    laws = xr.open_datatree(file, engine="h5netcdf")["test_laws"].dataset.sel(run=0)
    assert laws["relative_l2"].max() == run["relative_l2"] and laws["damping_ratio"].max() > 1.25
    ratio = laws["relative_l2"] / laws["error_estimate"]
    assert ratio.quantile(0.02) > 0.7 and ratio.quantile(0.98) < 1.3


@pytest.mark.parametrize(
    ("law", "v0"),
    [
        (SOFT | {"v": 1000}, 2),
        ({"hertz": 3e9, "hertz_v": 2e8}, 23),
        ({"u": 1, "v": 2.5}, 1e-3),
        ({"u4": 1e18}, 40),
        (SOFT | {"u3": -1e10, "u4": 2e13}, 6),
    ],
)
def test_a_curve_is_as_good_as_its_estimate(predict, law, v0):
    curve = predict(*typed(law), "--v0", v0)
    summary = predict(*typed(law), "--v0", v0, "--summary").iloc[0]
    assert list(curve) == ["v0", "t", "u", "v", "a", "force"]

    def error(rows):
        truth = displacement(law, v0, rows["t"].values)
        return np.linalg.norm(rows["u"] - truth) / np.linalg.norm(truth)

    raw = error(predict(*typed(law), "--v0", v0, "--raw"))
    assert raw == pytest.approx(summary["error_estimate"], rel=0.3) and raw < 3e-3
    assert error(curve) < raw / 10
    assert summary["contact_time"] == pytest.approx(curve["t"].iloc[-1], rel=1e-7)
    assert summary["peak_displacement"] == pytest.approx(curve["u"].max(), rel=1e-4)
    assert summary["peak_force"] == pytest.approx(curve["force"].max(), rel=1e-3)


def test_the_manual_suffices_to_evaluate_it(predict, trained):
    k, c, v0 = 4e6, 900, 3
    curve = predict(*typed({"u": k, "v": c}), "--v0", v0, "--raw")
    with h5py.File(trained[0]) as file:
        saved = {name: array[0] for name, array in file["deeponet"].items()}
    depth, a = v0 / np.hypot(k**0.5, c), np.arcsinh(c / k**0.5)
    window = depth / v0 * (2.3 + 1.05 + 2.9 * (np.hypot(1, a) - 1))
    x, rest = saved["whitening"].reshape(11, -1).T @ [*saved["sensors"], a, 0, 1], saved["branch"]
    for layer, size in enumerate([saved["width"]] * saved["depth"] + [saved["functions"]]):
        weights, rest = np.split(rest, [size * (len(x) + 1)])
        x = np.append(np.tanh(x) if layer else x, 1) @ weights.reshape(-1, size)
    tau, (p, q) = curve["t"].values / window, saved["trunk_hidden"].reshape(2, -1)
    units = np.c_[np.tanh(np.outer(2 * tau - 1, p) + q), np.ones_like(tau)]
    u = v0 * window * (tau + tau**2 * (units @ saved["trunk_outputs"].reshape(len(x), -1).T @ x))
    assert curve["u"].values == pytest.approx(u, abs=1e-6 * depth)


def test_every_way_to_give_a_law_agrees(hailpinn, predict):
    study = 'task = "simulate"\nsystem = { preset = "soft", terms.v = 100 }\n'
    [truth] = hailpinn.study(study + "conditions = { v0 = 9, diameter = 0.035 }\n")
    stone = ["--set", "conditions.diameter=0.035", "--summary"]
    hailpinn.write("laws.csv", "v,v0 [km/h]\n100,32.4\n")
    hailpinn.write("bare.csv", "u,u2,u3,u4,v\n1.6e5,1.8e8,3e10,2e12,100\n")
    answers = [
        predict("--law", "study.toml", "--summary"),
        predict("--law", "study.h5", "--v0", 9, "--summary"),
        predict("--preset", "soft", "--terms", "v=100", "--v0", 9, *stone),
        predict("--preset", "soft", "--laws", "laws.csv", *stone),
        predict("--laws", "bare.csv", "--set", "system.mass=7.53e-3", "--v0", 9, *stone),
    ]
    for name in ("peak_force", "contact_time", "restitution"):
        assert [each[name][0] for each in answers] == pytest.approx([answers[0][name][0]] * 5)
        assert answers[0][name][0] == pytest.approx(truth[name], rel=1e-4)


def test_replicates_carry_the_uncertainty_of_a_fit(hailpinn, predict):
    hailpinn("run", STUDIES / "replicates.toml", "--set", "uncertainty.bootstrap=100")
    words = ["--replicates", "replicates.h5", "--v0", 10, 23]
    each = predict(*words, "--summary")
    assert each["law"].tolist() == np.repeat(range(100), 2).tolist()
    with h5py.File(hailpinn.folder / "replicates.h5") as file:
        names = file["bootstrap/term"].asstr()[:]
        last = dict(zip(names, file["bootstrap/coefficient"][0, -1], strict=True))
    alone = predict(*typed(last), "--v0", 23, "--summary")
    # A batch and a single law may take different vector instructions, in single precision.
    assert alone["peak_displacement"][0] == pytest.approx(each["peak_displacement"].iloc[-1], 1e-6)

    spread = predict(*words, "--intervals").iloc[1]
    forces = each["peak_force"][1::2]
    assert (spread["laws"], spread["refused"]) == (100, 0)
    ends = [spread[f"peak_force{part}"] for part in ("_low", "", "_high")]
    assert ends == pytest.approx(np.quantile(forces, [0.025, 0.5, 0.975], method="weibull"))
    [linear] = hailpinn.study(
        'task = "simulate"\nsystem.from = "replicates.h5"\nconditions.v0 = 23'
    )
    assert spread["peak_force_sd"] == pytest.approx(linear["peak_force_sd"], rel=0.3)


@pytest.mark.parametrize(
    ("law", "reason"),
    [
        ({"u": 1, "u3": -0.4}, "softens"),
        ({"u": 1, "u3": -10}, "does not stop"),
        ({"u": 1, "v": 100}, "heavily damped"),
        ({"u": 1, "bouc_wen": 1}, "hysteresis"),
        ({"u": 1, "v_abs_v": 0.3}, "the residual gives"),
    ],
)
def test_a_law_unlike_the_family_is_refused(predict, law, reason):
    rows, message = predict(*typed(law), "--v0", 1, status=1)
    assert rows is None and reason in message


def test_a_long_table_streams_and_keeps_its_refused_rows(hailpinn, predict):
    count = 101_000
    lines = ["u,v"] + [f"{1 + i},0.125" for i in range(count)]
    lines[100_001] = "1,100"
    hailpinn.write("laws.csv", "\n".join(lines) + "\n")
    rows, message = predict("--laws", "laws.csv", "--v0", 1, "--summary", status=1)
    assert "1 of 101000 cases" in message and "law 100000 " in message
    assert rows["law"].dtype == int and rows["law"].tolist() == list(range(count))
    assert rows.index[rows["contact_time"].isna()].tolist() == [100_000]
    assert rows["contact_time"].iloc[-1] == pytest.approx(np.pi / count**0.5, rel=5e-3)

    lines[90_000] = "1,"
    hailpinn.write("laws.csv", "\n".join(lines) + "\n")
    rows, message = predict("--laws", "laws.csv", "--v0", 1, status=2)
    assert rows is None and "laws.csv:90001: v must be a number" in message


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--v0 5", "needs a law"),
        ("--preset soft", "give the speeds"),
        ("--preset soft --v0 -1", "above 0"),
        ("--terms w=1 --v0 1", "system.terms.w"),
        ("--preset duffing --v0 1", "bonded"),
        ("--preset soft --v0 1 --intervals", "needs many laws"),
        ("--laws odd.csv --v0 1", '"stiffness" is neither'),
        ("--law swept.toml --v0 1", "is swept"),
    ],
)
def test_bad_input_is_named(hailpinn, predict, words, message):
    hailpinn.write("odd.csv", "u,stiffness\n1,2\n")
    hailpinn.write("swept.toml", 'task = "train"\nsweep."system.preset" = ["soft", "hard"]\n')
    rows, said = predict(*words.split(), status=2)
    assert rows is None and message in said


def test_a_study_of_the_operator_takes_no_law(hailpinn):
    done = hailpinn("run", STUDIES / "laws.toml", "--set", "system.preset=soft", status=2)
    assert "does not apply to a DeepONet" in done.stderr


@pytest.mark.parametrize("model", ["deeponet", "pinn"])
def test_the_resolved_study_can_be_run_again(hailpinn, trained, model):
    hailpinn.study('task = "train"\nsystem.preset = "soft"\ntrain.tolerance = 1e-5\n')
    with h5py.File(trained[0] if model == "deeponet" else hailpinn.folder / "study.h5") as file:
        hailpinn.write("again.toml", file["study/resolved"][()].decode())
    assert "checked" in hailpinn("run", "again.toml", "--dry-run").stdout


def test_a_damaged_operator_is_refused(hailpinn, trained):
    with h5py.File(shutil.copy(trained[0], hailpinn.folder), "r+") as file:
        file["deeponet/width"][0] += 1
    done = hailpinn("predict", "laws.h5", "--preset", "soft", "--v0", 5, status=2)
    assert "is damaged" in done.stderr


def test_a_warm_start_takes_fewer_steps_to_the_same_tolerance(hailpinn, trained):
    shutil.copy(trained[0], hailpinn.folder)
    study = (STUDIES / "warm-start.toml").read_text()
    warm = hailpinn.study(study)
    cold = hailpinn.study(study.replace('start = "laws.h5"', ""), name="cold")
    for ours, theirs in zip(warm, cold, strict=True):
        assert ours["warm_start"] and ours["relative_l2"] < 1e-6
        assert 3 * ours["steps"] < theirs["steps"]
    assert (
        "an input of the study" in hailpinn("run", "study.toml", "-o", "laws.h5", status=2).stderr
    )


@pytest.mark.parametrize(
    ("system", "reason"),
    [('preset = "duffing"', "not an impact"), ('preset = "soft", terms.v = 5e4', "heavily damped")],
)
def test_a_law_beyond_the_operator_starts_cold(hailpinn, trained, system, reason):
    study = f'task = "train"\nsystem = {{ {system} }}\n'
    [cold] = hailpinn.study(study, name="cold")
    [run] = hailpinn.study(study + f'train.start = "{trained[0]}"\n')
    assert not run["warm_start"] and "started cold" in run["message"] and reason in run["message"]
    assert run["relative_l2"] == cold["relative_l2"] < 1e-6


def test_inspect_and_the_report_describe_it(hailpinn, trained):
    assert "run 0: a DeepONet over force laws" in hailpinn("inspect", trained[0]).stdout
    done = hailpinn("report", trained[0], "-o", "page.html")
    page = (hailpinn.folder / "page.html").read_text()
    assert "On 300 unseen laws" in page and "Error by law" in page
    assert "could not be made" not in page + done.stderr
