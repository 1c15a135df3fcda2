"""New records against baselines, and the triage of a batch."""

import csv
import io

import h5py
import numpy as np
import pytest
from scipy.integrate import solve_ivp

COMMON = 'synthetic.noise = 0.01\nidentify.method = "shooting"\n'
SOFT = 'system = { preset = "soft", terms.v = 100 }\n'
FIT = f'task = "identify"\n{COMMON}{SOFT}conditions.v0 = [0.5, 2, 6, 23]\n'
ASSESS = f'task = "assess"\n{COMMON}assess.baselines = "fit.h5"\nconditions.v0 = 6\n'
MEASURED = 'task = "assess"\nassess.baselines = "fit.h5"\n[[record]]\nfile = "shots/*.csv"\n'


@pytest.fixture
def substrates(hailpinn):
    hailpinn.study(FIT + 'sweep."system.preset" = ["soft", "medium", "hard"]', name="fit")


def write_shot(hailpinn, name, stiffness=1.0, damping=100.0, v0=6.0, seed=0):
    """The soft stand-in by SciPy, with a quiet lead-in, an offset and 1 % of noise."""

    def force(y):
        return stiffness * np.polyval([2e12, 3e10, 1.8e8, 1.6e5, 0], y[0]) + damping * y[1]

    def leaves(_, y):
        return max(y[1], min(y[0], force(y)))

    leaves.terminal = True
    path = solve_ivp(
        lambda _, y: [y[1], -force(y)],
        [0, 1],
        [0, v0],
        "DOP853",
        None,
        True,
        leaves,
        rtol=1e-10,
        atol=1e-14,
    )
    t = np.arange(-40.3e-5, path.t[-1], 1e-5)
    motion = np.where(t > 0, path.sol(np.maximum(t, 0)), 0).T
    rms = np.sqrt(np.mean(motion**2, axis=0))
    motion += rms * (0.05 + 0.01 * np.random.default_rng(seed).normal(size=motion.shape))
    (hailpinn.folder / "shots").mkdir(exist_ok=True)
    header = "time,displacement,velocity"
    table = np.column_stack([t - t[0], motion])
    np.savetxt(hailpinn.folder / "shots" / name, table, delimiter=",", header=header, comments="")


@pytest.mark.usefixtures("substrates")
@pytest.mark.parametrize(
    ("system", "substrate"),
    [
        ('{ preset = "soft", terms.v = 100 }', "soft"),
        ('{ preset = "medium", terms.v = 0 }', "medium"),
        ('{ preset = "hard", terms.u2 = 1.8e10 }', "hard"),
        ('{ terms.hertz = 1e7, contact = "unilateral" }', "none of these"),
        ('{ terms = { u = 3e5, u2 = 6e8, u3 = 1e11 }, contact = "unilateral" }', "none of these"),
    ],
)
def test_the_substrate_is_named(hailpinn, system, substrate):
    (run,) = hailpinn.study(f"{ASSESS}system = {system}")
    assert run["substrate"] == substrate
    assert (run["verdict"] == "unknown") == (substrate == "none of these")


def test_false_alarms_power_and_the_corridor(hailpinn):
    hailpinn.study(FIT + "output.points = 0\nsweep.seed = { from = 1, to = 200 }", name="fit")
    paired = 'seed = { from = 1, to = 200 }\n"assess.run" = { from = 0, to = 199 }'
    study = f"{ASSESS}{SOFT}output.points = 0\n[sweep.paired]\n{paired}"
    healthy = hailpinn.study(study)
    # The central 99 % of a binomial count of 200 at 5 %.
    assert 3 <= sum(run["alarm"] for run in healthy) <= 19
    assert 3 <= sum(run["corridor"]["share_outside"] > 0 for run in healthy) <= 19
    worn = hailpinn.study(study, "--set=synthetic.stiffness_change=-0.05", name="worn")
    assert sum(run["verdict"] == "degraded" for run in worn) >= 190
    assert sum(run["corridor"]["share_outside"] > 0 for run in worn) >= 190
    for name, truth in ("stiffness_change", -0.05), ("damping_change", 0):
        assert 181 <= sum(run[name]["low"] <= truth <= run[name]["high"] for run in worn) <= 197


@pytest.mark.usefixtures("substrates")
def test_records_from_files(hailpinn):
    write_shot(hailpinn, "a.csv")
    write_shot(hailpinn, "b.csv", stiffness=0.9, damping=150, v0=9, seed=1)
    (run,) = hailpinn.study(MEASURED)
    assert run["substrate"] == ["soft", "soft"]
    assert run["verdict"] == ["healthy", "degraded"]
    assert run["stiffness_change"]["estimate"] == pytest.approx([0, -0.1], abs=0.01)
    assert run["damping_change"]["estimate"] == pytest.approx([0, 0.5], abs=0.1)
    with h5py.File(hailpinn.folder / "study.h5") as file:
        band = {name: values[0, 1] for name, values in file["corridor"].items() if values.ndim == 3}
    outside = np.zeros(len(band["t"]), bool)
    for name in "displacement", "velocity":
        outside |= (band[name] < band[f"{name}_low"]) | (band[name] > band[f"{name}_high"])
    assert run["corridor"]["first_exit"] == [None, band["t"][outside][0]]
    assert "leaves at" in hailpinn("run", "study.toml").stdout

    write_shot(hailpinn, "c.csv", seed=2)
    hailpinn("run", "study.toml", status=2)  # the pattern now means other records


@pytest.mark.usefixtures("substrates")
def test_records_of_one_panel_are_judged_together(hailpinn):
    for i, v0 in enumerate([3, 8, 12]):
        write_shot(hailpinn, f"{i}.csv", stiffness=0.97, v0=v0, seed=i)
    # More records do nothing against an error of the rig that they share.
    exact = "--set=uncertainty={speed=0,mass=0,gain=0}"
    (apart,) = hailpinn.study(MEASURED, exact)
    (joint,) = hailpinn.study(MEASURED, exact, "--set=assess.together=true", name="joint")
    change = joint["stiffness_change"]
    assert abs(change["estimate"] + 0.03) < 3 * change["sd"]
    assert change["sd"] < min(apart["stiffness_change"]["sd"])
    assert joint["verdict"] == "degraded"
    assert len(joint["corridor"]["first_exit"]) == 3


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        (["synthetic.noise=0"], "healthy"),
        (["conditions.diameter=0.02"], "healthy"),
        (["synthetic.stiffness_change=-0.02", "assess.scatter=0.02"], "inconclusive"),
        (["synthetic.stiffness_change=0.1"], "changed"),
        (["synthetic.stiffness_change=-0.7"], "unknown"),
    ],
)
def test_verdicts(hailpinn, words, verdict):
    hailpinn.study(FIT, "--set=synthetic.noise=0", name="fit")
    (run,) = hailpinn.study(ASSESS + SOFT, *(f"--set={word}" for word in words))
    assert run["verdict"] == verdict


def test_damping_is_noticed_where_there_was_none(hailpinn):
    hailpinn.study(FIT, "--set=system.terms.v=0", name="fit")
    (run,) = hailpinn.study(ASSESS + SOFT)
    assert run["alarm"]
    assert run["damping_change"]["estimate"] is None
    assert run["added_damping"]["estimate"] == pytest.approx(100, rel=0.05)


def test_features_of_a_linear_spring(hailpinn):
    study = """task = "assess"
    system = { terms.u = 1e6, contact = "unilateral", mass = 2 }
    conditions.v0 = 3
    synthetic.copies = 20"""
    (run,) = hailpinn.study(study)
    features = {name: values[0] for name, values in run["features"].items()}
    expected = {
        "peak_displacement": 3e-3,
        "peak_force": 6e3,
        "contact_time": np.pi * 1e-3,
        "half_width": 2 / 3 * np.pi * 1e-3,
        "restitution": 1,
        "depth_number": 2 / np.pi,
        "force_number": 1,
        "rise_share": 0.5,
    }
    assert {name: features[name] for name in expected} == pytest.approx(expected, rel=0.015)
    for kind in "fft", "wavelet":
        assert sum(features[f"{kind}_{band}"] for band in range(1, 6)) == pytest.approx(1)
    assert not any(run["triage"]["flagged"])


@pytest.mark.usefixtures("substrates")
def test_triage_agrees_with_the_fits(hailpinn):
    batch = "synthetic.copies = 100\nsynthetic.changed = 0.2\nsynthetic.stiffness_change = -0.05\n"
    words = ["--set=conditions.v0=[2, 5, 14]", "--set=synthetic.known_start=false"]
    (run,) = hailpinn.study(ASSESS + SOFT + batch, *words)
    flagged, worn = np.array(run["triage"]["flagged"]) > 0, np.array(run["truly_changed"]) > 0
    assert flagged[worn].mean() >= 0.95
    assert flagged[~worn].mean() <= 0.03
    assert run["agreement"]["share"] == np.mean(flagged == np.array(run["alarm"])) > 0.9
    (quick,) = hailpinn.study(ASSESS + SOFT + batch + 'assess.fit = "flagged"', *words, name="few")
    assert quick["verdict"] == np.where(flagged, run["verdict"], "not fitted").tolist()


def test_the_table_of_a_batch_keeps_names_as_text(hailpinn):
    for i in range(30):
        write_shot(hailpinn, f"{i}.csv", seed=i)
    write_shot(hailpinn, '=odd,"one".csv', stiffness=0.8, seed=30)
    study = MEASURED.replace('assess.baselines = "fit.h5"', 'system.contact = "unilateral"')
    hailpinn.write("shots/study.toml", study.replace("shots/", ""))
    hailpinn.folder /= "shots"
    rows = list(csv.DictReader(io.StringIO(hailpinn("run", "study.toml", "--csv").stdout)))
    assert len(rows) == 31
    worst = max(rows, key=lambda row: float(row["triage.score"]))
    assert (worst["record"], worst["triage.flagged"]) == ('\'=odd,"one".csv', "1")


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ('task = "assess"', "needs a [[record]]"),
        (f'task = "assess"\n{COMMON}{SOFT}', "assess.baselines is missing"),
        (ASSESS.replace("fit.h5", "none.h5") + SOFT, "none.h5: no such file"),
        (ASSESS + SOFT + "assess.run = 4", "no run 4"),
        (ASSESS + SOFT + 'assess.fit = "flagged"', "at least 20 records"),
        (MEASURED, "*.csv"),
    ],
)
def test_bad_input(hailpinn, study, message):
    hailpinn.study(FIT, name="fit")
    assert message in hailpinn("run", hailpinn.write("bad.toml", study), status=2).stderr


def test_a_pattern_gives_identify_its_records_too(hailpinn):
    for i, v0 in enumerate([2, 9]):
        write_shot(hailpinn, f"{i}.csv", v0=v0, seed=i)
    study = """task = "identify"
    system = { unknown = ["u", "u2", "u3", "u4", "v"], contact = "unilateral" }
    record = [{ file = "shots/?.csv" }]"""
    (run,) = hailpinn.study(study)
    assert run["record"] == ["0.csv", "1.csv"]
    assert run["start_speed"]["estimate"] == pytest.approx([2, 9], rel=0.01)
