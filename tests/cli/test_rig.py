"""Fits of typed and named laws, on synthetic records from the SciPy rigs of bench/rigs.py."""

import json

import h5py
import numpy as np
import pytest
from rigs import EFFECTS, LAWS, Motion, Rig
from scipy.integrate import solve_ivp
from scipy.interpolate import CubicSpline

IDENTIFY = 'task = "identify"\n'


def assert_near(terms, truth, most=4):
    """Within so many standard deviations, which are small enough for that to mean something."""
    for name, value in truth.items():
        term = terms[name]
        assert abs(term["estimate"] - value) < most * term["sd"], name
    assert min(terms[name]["sd"] / abs(value) for name, value in truth.items()) < 0.05


def fit(hailpinn, rig, *words, typed=False, task=IDENTIFY, name="study"):
    text = task + rig.system(typed) + rig.records(hailpinn.folder)
    return hailpinn.study(text, *words, name=name)[0]


def save(hailpinn, name, **columns):
    rows = np.column_stack(list(columns.values()))
    np.savetxt(hailpinn.folder / name, rows, delimiter=",", header=",".join(columns), comments="")


def refusal(hailpinn, text):
    return hailpinn("run", hailpinn.write("bad.toml", text), status=2).stderr


@pytest.mark.parametrize("name", LAWS)
@pytest.mark.parametrize("typed", [False, True], ids=["named", "typed"])
def test_every_law_is_found_without_a_start_or_from_a_poor_one(hailpinn, name, typed):
    rig = Rig(name, "none", 3, "displacement" if typed else "force")
    run = fit(hailpinn, rig, typed=typed)
    assert run["adequate"]
    assert_near(run["terms"], rig.truth)


@pytest.mark.parametrize("channel", ["acceleration", "displacement"])
@pytest.mark.parametrize("effect", EFFECTS[1:])
def test_a_stated_rig_leaves_only_the_noise(hailpinn, effect, channel):
    if effect in ("ringing", "load cell") and channel == "displacement":
        channel = "force"
    rig = Rig("hunt-crossley", effect, 5, channel, samples=50)
    run = fit(hailpinn, rig)
    assert_near(run["terms"], rig.truth)
    # A digital filter colours the noise too.
    assert max(run["channels"][channel]["unexplained"]) < (0.02 if effect == "cfc" else 0.004)
    assert run.get("contacts", [1])[0] == (3 if effect == "bounces" else 1)
    assert ("reversed" in run["message"]) == (effect == "long and reversed")
    for m, (frequency, damping, residue) in enumerate(rig.modes):
        parts = {"frequency": frequency, "damping_ratio": damping, "residue": residue}
        assert_near(run["rig"][channel][f"mode{m + 1}"], parts)


@pytest.mark.parametrize("name", ["walton-braun", "standard-linear-solid"])
def test_a_bounce_remembers_the_contact_before(hailpinn, name):
    rig = Rig(name, "bounces", 2, "force", samples=50)
    assert_near(fit(hailpinn, rig)["terms"], rig.truth)


def test_long_flights_lend_their_precision_to_the_rebound_alone(hailpinn):
    rig = Rig("walton-braun", "bounces", 2092, "displacement")
    assert_near(fit(hailpinn, rig)["terms"], rig.truth)


@pytest.mark.parametrize(
    ("name", "effect", "seed", "channel"),
    [
        ("walton-braun", "gains", 6004, "force"),  # e enters squared
        ("thornton", "gains", 6003, "force"),  # yielding starts beyond the records
        ("standard-linear-solid", "bessel", 9063, "acceleration"),
        ("walton-braun", "ringing", 11180, "force"),  # it swings further than the pulse
    ],
)
def test_a_poor_start_does_not_end_in_a_false_optimum(hailpinn, name, effect, seed, channel):
    rig = Rig(name, effect, seed, channel)
    records = rig.records(hailpinn.folder)
    assert_near(hailpinn.study(IDENTIFY + rig.system(True) + records)[0]["terms"], rig.truth, 5)


def test_records_share_an_error_of_gain_unless_they_differ(hailpinn):
    rig = Rig("tsuji", "gain", 1)
    shared = fit(hailpinn, rig)
    assert_near(shared["rig"]["force"], {"gain": rig.gain})
    own = fit(hailpinn, Rig("tsuji", "gains", 1), name="own")
    assert "rig" not in own
    assert np.ptp(own["channels"]["force"]["gain"]["estimate"]) > 0.01


def test_a_known_gain_is_the_same_as_a_scale_and_results_keep_the_sign_of_the_file(hailpinn):
    rig = Rig("tsuji", "long and reversed", 1)
    text = IDENTIFY + rig.system() + rig.records(hailpinn.folder)
    (plain,) = hailpinn.study(text)
    (both,) = hailpinn.study(
        text, "--set=record.gain=-2", "--set=record.scale.force=2", name="both"
    )
    assert both["terms"]["k"]["estimate"] == pytest.approx(plain["terms"]["k"]["estimate"], 1e-6)
    assert both["message"] == ""
    with h5py.File(hailpinn.folder / "study.h5") as file:
        assert np.nanmin(file["fits/force_fitted"]) < -10 * np.nanmax(file["fits/force_fitted"])


def test_quiet_samples_do_not_shrink_the_intervals_of_a_law_that_misses(hailpinn):
    rig = Rig("thornton", "none", 1)
    motion = Motion(rig.law, rig.truth, rig.mass, rig.speeds[-1], 0, rig.period)
    sds = []
    for margin in (2, 200):
        t = np.arange(-margin * 100, (margin + 1) * 100) * rig.step
        force = motion.signal("force", t)
        force += 1e-3 * force.max() * np.random.default_rng(1).normal(size=len(t))
        save(hailpinn, "r.csv", t=t, a=-force / rig.mass)
        words = f"identify r.csv --acceleration a --law hunt-crossley --v0 {rig.speeds[-1]} --json"
        sds.append(json.loads(hailpinn(*words.split(), status=1).stdout)["terms"]["n"]["sd"])
    assert 0.75 < sds[1] / sds[0] < 1.33


def test_an_uncertain_mass_is_all_the_doubt_of_a_stiffness_from_motion(hailpinn):
    rig = Rig("kuwabara-kono", "none", 1, "acceleration", noise=1e-4)
    records = rig.records(hailpinn.folder)
    text = IDENTIFY + rig.system() + records
    (run,) = hailpinn.study(text, f"--set=system.mass.sd={0.03 * rig.mass}")
    assert run["terms"]["k"]["sd"] / rig.truth["k"] == pytest.approx(0.03, 0.01)
    # Four strikers, each weighed by itself.
    mass = f"--set=record.mass={{value={rig.mass},sd={0.03 * rig.mass}}}"
    (run,) = hailpinn.study(text, mass, name="own")
    assert run["terms"]["k"]["sd"] / rig.truth["k"] == pytest.approx(0.015, 0.02)


def test_stated_uncertainties_reach_a_simulated_peak(hailpinn):
    (run,) = hailpinn.study(
        """task = "simulate"
        system = { contact = "unilateral", force = "k * u", mass = { value = 2, sd = 0.02 } }
        conditions.v0 = { value = 3, sd = 0.03 }""",
        "--set=system.parameters.k={value=800,sd=16}",
    )
    # The peak is v0 sqrt(k m).
    assert run["peak_force"] == pytest.approx(120)
    assert run["peak_force_sd"] == pytest.approx(120 * np.sqrt(0.01**2 * 2 + 0.005**2), 0.02)


def test_every_kind_of_interval_agrees_and_the_law_is_taken_up_again(hailpinn):
    rig = Rig("hunt-crossley", "speeds", 7)
    run = fit(hailpinn, rig, "--set=uncertainty={profile=true,bootstrap=150}")
    for term in run["terms"].values():
        width = term["high"] - term["low"]
        assert term["profile_high"] - term["profile_low"] == pytest.approx(width, 0.1)
        assert term["bootstrap_high"] - term["bootstrap_low"] == pytest.approx(width, 0.25)
    speed = 0.9 * rig.speeds[-1]
    study = f'task = "simulate"\nsystem.from = "study.h5"\nconditions.v0 = {speed}'
    (shot,) = hailpinn.study(study, name="shot")
    motion = Motion(rig.law, rig.truth, rig.mass, speed, 0, rig.period)
    peak = motion.signal("force", np.linspace(0, motion.ends[0], 2000)).max()
    assert abs(shot["peak_force"] - peak) < 4 * shot["peak_force_sd"] < 0.03 * peak


@pytest.mark.parametrize("name", ["thornton", "tsuji", "standard-linear-solid"])
def test_discovery_chooses_a_named_law(hailpinn, name):
    rig = Rig(name, "butterworth" if name == "tsuji" else "none", 4)
    system = rig.lawless_system()
    text = f'task = "discover"\nuncertainty.bootstrap = 4\n{system}{rig.records(hailpinn.folder)}'
    (run,) = hailpinn.study(text)
    assert run["law"] == name
    assert_near(run["terms"], rig.truth)
    assert run["bootstrap"]["failed"] == 0


def oscillation(hailpinn, rate, start, end, noise=0.01, samples=1500):
    t = np.linspace(0, end, samples)
    u = solve_ivp(rate, (0, end), start, "DOP853", t, rtol=1e-9, atol=1e-12).y[0]
    u += noise * u.std() * np.random.default_rng(2).normal(size=samples)
    save(hailpinn, "r.csv", t=t, u=u)
    return '\n[[record]]\nfile = "r.csv"\n'


def test_discovery_finds_van_der_pol(hailpinn):
    record = oscillation(
        hailpinn, lambda _, y: [y[1], 0.3 * (1 - y[0] ** 2) * y[1] - y[0]], [0.3, 0], 40
    )
    (run,) = hailpinn.study('task = "discover"' + record)
    assert run["law"] == "u + v + u2_v"
    assert_near(run["terms"], {"u": 1, "v": -0.3, "u2_v": 0.3})


def test_a_typed_candidate_wins_and_its_frequency_is_found(hailpinn):
    def mathieu(t, y):
        return [y[1], -0.05 * y[1] - (1 + 0.3 * np.cos(1.9 * t)) * y[0]]

    (run,) = hailpinn.study(
        """task = "discover"
        discover.candidates = { mathieu = "c * v + (k + a * cos(w * t)) * u", spring = "k * u" }
        system.parameters = { c = 0.2, k = 3, a = 0.1, w = 4 }"""
        + oscillation(hailpinn, mathieu, [1, 0], 50)
    )
    assert run["law"] == "mathieu"
    assert_near(run["terms"], {"c": 0.05, "k": 1, "a": 0.3, "w": 1.9})


@pytest.mark.parametrize(
    ("force", "states", "truth", "rate"),
    [
        (
            "k * u + f * sign(v)",
            "{}",
            {"k": 4, "f": 0.05},
            lambda _, y: [y[1], -4 * y[0] - 0.05 * np.tanh(y[1] / 1e-4), 0, 0],
        ),
        (
            "k * u + j * (u - x)",
            '{ x = "w", w = "j * (u - x) / m - c * w" }',
            {"k": 4, "j": 1, "m": 0.3, "c": 0.5},
            lambda _, y: [y[1], y[2] - 5 * y[0], y[3], (y[0] - y[2]) / 0.3 - 0.5 * y[3]],
        ),
    ],
    ids=["dry friction", "a second mass"],
)
def test_an_oscillation_of_a_typed_law_is_fitted(hailpinn, force, states, truth, rate):
    starts = ", ".join(f"{k} = {x * (3, 0.4)[i % 2]}" for i, (k, x) in enumerate(truth.items()))
    system = f'system = {{ force = "{force}", states = {states}, parameters = {{ {starts} }} }}'
    (run,) = hailpinn.study(IDENTIFY + system + oscillation(hailpinn, rate, [1, 0, 0, 0], 30))
    assert_near(run["terms"], truth)


def test_intervals_allow_for_noise_in_the_load(hailpinn):
    random = np.random.default_rng(3)
    t = np.arange(1200) * 0.1
    load = np.sin(np.outer(t, np.linspace(0.3, 2.5, 40)) + random.uniform(0, 7, 40)).sum(1) / 40
    smooth, truth = CubicSpline(t, load), {"u": 1.3, "u3": 5, "v": 0.08, "load": 1}

    def rate(time, y):
        return [y[1], smooth(time) - 1.3 * y[0] - 5 * y[0] ** 3 - 0.08 * y[1]]

    u = solve_ivp(rate, (0, t[-1]), [0, 0], "DOP853", t, rtol=1e-9, atol=1e-12).y[0]
    scores = []
    for _ in range(30):
        noise = random.normal(size=(2, len(t)))
        save(
            hailpinn,
            "r.csv",
            t=t,
            u=u + 0.01 * u.std() * noise[0],
            F=load + 0.05 * load.std() * noise[1],
        )
        record = '[[record]]\nfile = "r.csv"\nload = "F"\nload_noise = true'
        (run,) = hailpinn.study(
            f"{IDENTIFY}system.unknown = {list(truth)}\n{record}", "--overwrite"
        )
        scores += [
            (run["terms"][k]["estimate"] - x) / run["terms"][k]["sd"] for k, x in truth.items()
        ]
    assert 0.75 < np.sqrt(np.mean(np.square(scores))) < 1.3


def test_a_design_for_a_named_law_predicts_its_trials(hailpinn):
    (run,) = hailpinn.study(
        """task = "design"
        system = { preset = "hunt-crossley", mass = 0.02, gravity = 9.81 }
        conditions.v0 = { from = 1, to = 10 }
        synthetic = { channels = ["force"], noise = 0.01, samples = 100 }
        design.trials = 150""",
        "--set=system.parameters={k=2e7,n=1.5,c=0.05}",
    )
    for term in run["terms"].values():
        assert term["monte_carlo_sd"] == pytest.approx(term["sd"], 0.2)


def test_a_loss_of_stiffness_is_told_from_a_wrong_speed(hailpinn):
    rig = Rig("thornton", "none", 9)
    fit(hailpinn, rig)
    head, speed = 'task = "assess"\nassess.baselines = "study.h5"\n', rig.speeds[2]
    record = rig.record(hailpinn.folder / "same.csv", speed)
    doubted = f"--set=record.v0={{value={1.01 * speed},sd={0.01 * speed}}}"
    assert hailpinn.study(head + record, doubted, name="same")[0]["verdict"] == "healthy"
    rig.truth["k"] *= 0.9
    (run,) = hailpinn.study(head + rig.record(hailpinn.folder / "soft.csv", speed), name="soft")
    assert run["verdict"] == "degraded"
    change = run["stiffness_change"]
    # Each fit has a tolerance of 1 % on its speed, mass and gain.
    assert abs(change["estimate"] + 0.1) < 2 * change["sd"] < 0.03


@pytest.mark.parametrize(
    ("system", "record", "message"),
    [
        ('unknown = ["k", "alfa"]', "", 'did you mean "alpha"'),
        ('unknown = ["k"]', "", "system.parameters.alpha is missing"),
        ("bounds.n = [1, 2]", "", "not in system.unknown"),
        ('unknown = ["k", "alpha", "potential"]', "", "only for terms alone"),
        ("", "u0 = { sd = 1 }", "record.u0.sd needs the value"),
        ("", "mass = { value = 1, sd = -1 }", "record.mass.sd must be a number of at least 0"),
        ("", "mass = 1\ndiameter = 0.1", "cannot be given with a mass"),
        ("", "gain = 0", "must not be 0"),
        ("", 'filter = { kind = "bessel", order = 4 }', "record.filter.cutoff is missing"),
        ("", 'filter = { kind = "cfc60", order = 4 }', "sets the order"),
        ("", 'filter = "cfc1000"', "needs over twice as many samples"),
        ("", "load_noise = true", "but no load"),
        ("", "ringing = 21", "from 0 to 20"),
    ],
)
def test_a_rig_that_does_not_hold_together_is_refused(hailpinn, system, record, message):
    t = np.arange(100) / 1000
    save(hailpinn, "r.csv", t=t, u=np.sin(31 * t))
    text = f'{IDENTIFY}[system]\npreset = "tsuji"\n{system}\n[[record]]\nfile = "r.csv"\n{record}'
    refused = refusal(hailpinn, text)
    assert message in refused
    assert "bad.toml:" in refused


def test_the_report_names_the_law_and_the_rig(hailpinn):
    fit(hailpinn, Rig("tsuji", "load cell", 1))
    hailpinn("report", "study.h5")
    page = (hailpinn.folder / "study.html").read_text()
    assert "alpha * sqrt(mass * k)" in page
    assert "force mode1 frequency" in page


def test_the_drop_table_is_fitted_from_its_whole_file(hailpinn, shared):
    for shot in ("Test_001", "Test_002"):
        file = shared / f"data/drop-table/{shot}.lvm"
        words = "--acceleration Acceleration_0 --law exponential-pad --v0 3 --ringing 7 -o"
        assert "reversed" in hailpinn("identify", file, *words.split(), f"{shot}.h5").stdout
        with h5py.File(hailpinn.folder / f"{shot}.h5") as fits:
            measured, fitted = (fits[f"fits/acceleration{x}"][0, 0] for x in ("", "_fitted"))
        peak = np.argmax(measured)
        assert peak >= 50 and measured[peak] > 3e4
        assert np.sqrt(np.nanmean((measured - fitted)[peak - 50 : peak + 100] ** 2)) < 1800


def test_the_bouc_wen_benchmark_gives_its_parameters(hailpinn, shared):
    records = "".join(
        f'[[record]]\nfile = "{shared}/data/bouc-wen/{name}.csv"\nrate = 750\nload = "force_N"\n'
        f'role = "{role}"\n'
        for name, role in (("train", "fit"), ("test_multisine", "test"))
    )
    (run,) = hailpinn.study(
        f"""{IDENTIFY}[system]
        mass = 2
        force = "c * v + k * u + z"
        states.z = "a * v - beta * abs(v) * z - gamma * v * abs(z)"
        parameters = {{ c = 50, k = 1e4, a = 2.5e5, beta = 160, gamma = -220 }}
        {records}"""
    )
    for name, value in {"c": 10, "k": 5e4, "a": 5e4, "beta": 800, "gamma": -1100}.items():
        assert run["terms"][name]["estimate"] == pytest.approx(value, 0.02)
    assert run["rmse"][1] < 3e-6
