"""What a study leaves unsaid: effects of the rig, physics, and the doubt of what is predicted."""

import json

import numpy as np
import optima
import pytest
from rigs import Motion, Rig
from scipy.integrate import solve_ivp

STONE = 7.53e-3
HAIL = 'task = "simulate"\nsystem.from = "study.h5"\nlimit.peak_force = 1\n'


def unstated(name, effect, channel="force", seed=1):
    striker = (0.5, 2.5) if effect == "gravity" else (STONE, 28)
    return Rig(name, effect, seed, channel, samples=60, stated=False, striker=striker)


def run(hailpinn, text, *words, status=0, name="study"):
    file = hailpinn.write(f"{name}.toml", text)
    done = hailpinn("run", file, "--json", "--overwrite", *words, status=status)
    return done.stderr if status == 2 else json.loads(done.stdout)


def fit(hailpinn, rig, *words, task="identify", status=0):
    system = rig.system() if task == "identify" else rig.lawless_system()
    return run(
        hailpinn, f'task = "{task}"\n{system}{rig.records(hailpinn.folder)}', *words, status=status
    )


def screen(hailpinn, *words, diameters="[0.025]", status=0):
    text = f"{HAIL}hail.diameter = {diameters}"
    return run(hailpinn, text, *words, name="hail", status=status)


def assert_held(found, rig, widest=0.1):
    for name, true in Motion(rig.law, rig.truth, STONE, 23, 0, rig.period).outcomes().items():
        assert found[f"{name}_low"][0] < true < found[f"{name}_high"][0], name
    assert (
        found["peak_force_high"][0] - found["peak_force_low"][0]
        < 2 * widest * found["peak_force"][0]
    )


@pytest.mark.parametrize(
    ("effect", "found", "words"),
    [
        ("none", "", ""),
        ("gravity", "gravity", "falls under gravity"),
        ("drift", "drift", "the sensors drift"),
        ("butterworth", "filter", "low-pass filter at {cutoff:.0f}"),
        ("load cell", "ringing", "the load cell rings at {mode:.0f}"),
        ("gain", "calibration", "speeds, mass or gain are off"),
        ("spikes", "spikes", "spikes were left out"),
    ],
)
def test_an_effect_of_the_rig_is_found_and_named(hailpinn, effect, found, words):
    rig = unstated("kuwabara-kono", effect)
    rig.gain = 1.05 if effect == "gain" else 1
    rig.cutoff, rig.modes = 4400, [(7400, 0.05, -1)] * len(rig.modes)
    result = fit(hailpinn, rig, "--set=uncertainty.bootstrap=3")
    assert result["rig_effects"] == found
    assert words.format(cutoff=4, mode=7) in result["message"]
    assert result["bootstrap"]["failed"] == 0
    for name, value in rig.truth.items():
        term = result["terms"][name]
        assert abs(term["estimate"] - value) < 3.5 * term["sd"] < 0.3 * value
    assert_held(screen(hailpinn), rig, 0.2)


@pytest.mark.parametrize(
    ("name", "effect"),
    [
        ("thornton", "bessel"),
        ("tsuji", "drift+light gate"),
        ("foam", "none"),
        ("viscous-dent", "none"),
    ],
)
def test_a_screen_of_a_discovered_law_holds_the_truth(hailpinn, name, effect):
    rig = unstated(name, effect)
    fit(hailpinn, rig, task="discover")
    assert_held(screen(hailpinn), rig)


def test_noise_in_the_load_and_a_reversed_channel_are_found(hailpinn):
    t, r = np.linspace(0, 60, 1500), np.random.default_rng(1)

    def load(time):
        return np.sin(0.8 * time) + 0.5 * np.sin(1.7 * time)

    def rate(time, y):
        return [y[1], load(time) - 0.1 * y[1] - 1.3 * y[0]]

    u, v = solve_ivp(rate, (0, 60), [0, 0], "DOP853", t, rtol=1e-9).y
    noise = r.normal(size=(3, len(t)))
    rows = np.c_[t, u + 0.003 * noise[0], 0.003 * noise[1] - v, load(t) + 0.05 * noise[2]]
    np.savetxt(hailpinn.folder / "r.csv", rows, delimiter=",", header="t,u,v,F", comments="")
    text = 'task = "identify"\nsystem.unknown = ["u", "v", "load"]\n'
    text += '[[record]]\nfile = "r.csv"\nload = "F"'
    result = run(hailpinn, text)
    assert result["rig_effects"] == "load_noise"
    assert "the velocity has the opposite sign" in result["message"]
    for name, value in {"u": 1.3, "v": 0.1, "load": 1}.items():
        assert abs(result["terms"][name]["estimate"] - value) < 3.5 * result["terms"][name]["sd"]


def test_a_wrong_law_is_inadequate_and_nothing_takes_it_up(hailpinn):
    rig = unstated("thornton", "none")
    records = rig.records(hailpinn.folder)
    text = f'task = "identify"\n{rig.lawless_system()}unknown = ["hertz", "hertz_v"]\n{records}'
    result = run(hailpinn, text, status=1)
    assert (result["status"], result["better_law"]) == ("inadequate", "thornton")
    assert result["rig_effects"] == ""
    assert not any(term["determined"] for term in result["terms"].values())
    for study in (
        HAIL + "hail.diameter = [0.025]",
        'task = "train"\nsystem.from = "study.h5"\nconditions.v0 = { from = 2, to = 6 }',
        f'task = "assess"\nassess.baselines = "study.h5"\n{records}',
    ):
        assert "study.h5: the fit of run 0 is inadequate" in run(
            hailpinn, study, status=2, name="use"
        )
    hailpinn("report", "study.h5")
    page = (hailpinn.folder / "study.html").read_text()
    assert "is inadequate, and should not be used. The law thornton would fit." in page
    assert 'class="status fine"' not in page


@pytest.mark.parametrize(("factor", "cause"), [(2.7, "less than"), (0.3, "more than twice")])
def test_an_impossible_impulse_is_named(hailpinn, factor, cause):
    rig = unstated("tsuji", "none")
    rig.balance = factor
    assert f"is {cause} mass x speed" in fit(hailpinn, rig, status=1)["message"]


def test_a_force_in_newtons_needs_a_mass(hailpinn):
    unstated("tsuji", "none").records(hailpinn.folder)
    file = hailpinn.folder / "shot3.csv"
    words = [
        "identify",
        "shot3.csv",
        "--contact",
        "unilateral",
        "--v0",
        "28",
        "--unknown",
        "hertz",
        "--force",
        "force",
    ]
    assert "give system.mass" in hailpinn(*words, status=1).stdout
    file.write_text(file.read_text().replace("force", "force (N)"))
    assert "its force is in newtons" in hailpinn(*words, status=2).stderr


def test_a_contact_that_gives_out_energy_is_not_ok(hailpinn):
    rig = unstated("kuwabara-kono", "none", "displacement")
    rig.truth["c"] *= -0.3
    text = f'task = "identify"\n{rig.lawless_system()}unknown = ["hertz", "hertz_v"]\n'
    assert (
        "gives out energy"
        in run(hailpinn, text + rig.records(hailpinn.folder), status=1)["message"]
    )


def test_tolerances_widen_a_prediction_and_not_the_coefficients(hailpinn):
    rig = Rig("kuwabara-kono", "none", 1, "acceleration", noise=1e-4, striker=(STONE, 28))
    text = f'task = "identify"\n{rig.system()}{rig.records(hailpinn.folder)}'
    shares = []
    for words in ([], ["--set=uncertainty.mass=0.03"], ["--set=system.mass.sd=0"]):
        result = run(hailpinn, text, "--set=uncertainty={speed=0,gain=0}", *words)
        assert result["terms"]["k"]["sd"] < 1e-4 * rig.truth["k"]
        found = screen(hailpinn)
        shares.append(found["peak_displacement_sd"][0] / found["peak_displacement"][0])
    # The forces that are found go with the mass that is assumed.
    low, high = (
        Motion(rig.law, rig.truth, STONE * factor, 23, 0, rig.period).outcomes()[
            "peak_displacement"
        ]
        for factor in (0.995, 1.005)
    )
    share = np.log(high / low)
    assert shares == pytest.approx([share, 3 * share, 0], rel=0.05, abs=2e-4)


def test_a_screen_says_how_it_goes_beyond_the_records(hailpinn):
    fit(hailpinn, unstated("tsuji", "none"))
    found = screen(hailpinn, diameters="[0.015, 0.025, 0.03, 0.075]")
    assert found["beyond_measured"] == [1, 0, 1, 1]
    assert "beyond the striker of 0.00753 kg" in found["message"]
    assert "nothing backs an interval" in found["message"]
    for part in ("low", "high", "chance"):
        assert [each is None for each in found[f"peak_force_{part}"]] == [False, False, False, True]
    fast = run(hailpinn, HAIL + "conditions = { v0 = 35, mass = 3e-3 }", name="fast")
    assert "beyond the 28 m/s" in fast["message"]


def test_the_runs_of_a_sweep_keep_their_own_alternatives(hailpinn):
    rig = unstated("hunt-crossley", "none")
    text = f'task = "discover"\n{rig.lawless_system()}{rig.records(hailpinn.folder)}'
    run(hailpinn, text)
    alone = screen(hailpinn)
    hailpinn.study(text + '[sweep]\n"discover.catalogue" = [false, true]', "--overwrite")
    swept = screen(hailpinn, "--set=system.run=1")
    assert swept["peak_force_high"] == alone["peak_force_high"]


def test_errors_of_gain_and_speed_raise_no_alarm_and_a_loss_does(hailpinn):
    rig = unstated("kuwabara-kono", "bessel+drift")
    fit(hailpinn, rig)
    records = ""
    for i, (gain, speed, kept) in enumerate(
        [(1.01, 1, 1), (1, 0.99, 1), (0.99, 1.01, 1), (1, 1, 0.85)]
    ):
        rig.gain, rig.light_gate, rig.truth["k"] = gain, speed, rig.truth["k"] * kept
        records += rig.record(hailpinn.folder / f"new{i}.csv", 23)
    found = run(hailpinn, f'task = "assess"\nassess.baselines = "study.h5"\n{records}', name="new")
    assert found["alarm"] == [0, 0, 0, 1]
    assert found["verdict"][3] == "degraded"


@pytest.mark.parametrize(
    ("kind", "seed"),
    [
        ("decay", 9),
        ("decay", 86),
        ("coarse_load", 3),
        ("flight", 70),
        ("offset", 0),
        ("gap", 0),
        ("gap", 906),
    ],
)
def test_records_with_false_optima_give_the_true_one(hailpinn, kind, seed):
    trial = optima.KINDS[kind](np.random.default_rng(seed))
    terms = run(hailpinn, optima.study(trial, hailpinn.folder))["terms"]
    for name, value in trial.truth.items():
        assert abs(terms[name]["estimate"] - value) < 3.5 * terms[name]["sd"], name
