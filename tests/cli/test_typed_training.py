"""Surrogates of typed and named laws, reloaded by predict, against closed forms and SciPy."""

import h5py
import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.linalg import expm
from test_forward import distance, table
from test_typed_laws import BONDED, MASS, NAMED, ends, impact, integrate, refusal, simulate, study

HAIL = {"from": 5, "to": 30}


def train(hailpinn, system, *words, more="", **conditions):
    [result] = hailpinn.study(study(system, "train", **conditions) + more, "--overwrite", *words)
    assert result["relative_l2"] < min(1e-6, 2 * result["error_estimate"])
    return result


def predict(hailpinn, v0, *words):
    return table(hailpinn("predict", "study.h5", f"--v0={v0}", *words))


def bonded(parts, start, times, method="DOP853"):
    def rate(t, y):
        resisting, *rates = parts(t, *y)
        return [y[1], -resisting, *rates]

    return solve_ivp(rate, (0, times[-1]), start, method, times, rtol=1e-12, atol=1e-14).y


@pytest.mark.parametrize("name", BONDED)
def test_bonded_laws_agree_with_scipy_at_unseen_speeds(hailpinn, name):
    force, states, parts = BONDED[name]
    system = {"force": force} | ({"states": states} if states else {})
    result = train(hailpinn, system, u0=1, v0={"from": 0, "to": 1}, duration=6)
    for v0 in (0.137, 0.83):
        curve = predict(hailpinn, v0)
        truth = bonded(parts, [1, v0] + [0] * len(states), curve["t"])
        assert distance(curve["u"], truth[0]) < 1e-6 and distance(curve["v"], truth[1]) < 1e-5
        assert distance(curve["force"], parts(curve["t"], *truth)[0]) < 1e-5
        assert curve["a"] == pytest.approx(-curve["force"], abs=1e-5)
    assert result["error_estimate"] < 5 * result["relative_l2"]


@pytest.mark.parametrize("name", NAMED)
def test_named_laws_agree_with_scipy_at_an_unseen_speed(hailpinn, name):
    parameters, loading, *unloading = NAMED[name]
    system = {"preset": name, "mass": MASS} | ({"parameters": parameters} if parameters else {})
    train(hailpinn, system, v0=HAIL)
    unloading = unloading[0] if unloading else lambda u, v, _: loading(u, v)
    deepest, restitution, contact_time = impact(loading, unloading, 20)
    summary = predict(hailpinn, 20, "--summary")
    assert summary["peak_displacement"] == pytest.approx(deepest, rel=1e-6)
    assert summary["restitution"] == pytest.approx(restitution, abs=1e-6)
    # Where the force sets down gently, a small error in it moves the instant much more.
    assert name == "sun-lam" or summary["contact_time"] == pytest.approx(contact_time, rel=1e-5)

    def rate(_, y):
        u = max(y[0], 0)
        return [y[1], -max(loading(u, y[1]) if y[1] > 0 else unloading(u, y[1], deepest), 0) / MASS]

    curve = predict(hailpinn, 20)
    truth = integrate(rate, (0, curve["t"][-1]), [0, 20], t_eval=curve["t"]).y
    force = [-MASS * rate(0, y)[1] for y in truth.T]
    assert distance(curve["u"], truth[0]) < 1e-6 and distance(curve["force"], force) < 1e-5


def test_ice_is_learned_with_its_debris_and_its_short_rebound(hailpinn):
    """The solver stands in for SciPy, since it is itself held to the stone's energy balance."""
    expected, truth = simulate(hailpinn, {"preset": "ice"}, v0=23, diameter=0.05)
    train(hailpinn, {"preset": "ice"}, v0=HAIL, diameter=0.05)
    curve, summary = predict(hailpinn, 23), predict(hailpinn, 23, "--summary")
    assert distance(curve["u"], truth["u"]) < 1e-6
    assert distance(curve["force"], truth["force"]) < 1e-4
    for name in ("contact_time", "peak_force", "peak_deceleration"):
        assert summary[name] == pytest.approx(expected[name], rel=1e-5)
    assert summary["restitution"] == pytest.approx(expected["restitution"], abs=1e-6)


@pytest.mark.parametrize(("k1", "tau"), [(3e6, 1e-4), (3e8, 1e-7), (3e11, 1e-10)])
def test_a_standard_linear_solid_may_be_stiff(hailpinn, k1, tau):
    parameters = {"k": 1e6, "k1": k1, "tau": tau}
    system = {"preset": "standard-linear-solid", "mass": MASS, "parameters": parameters}
    train(hailpinn, system, v0=HAIL)
    curve = predict(hailpinn, 11)
    matrix = np.array([[0, 1, 0], [-1e6 / MASS, 0, -1 / MASS], [0, k1, -1 / tau]])
    u, _, z = np.array([11 * expm(matrix * t)[:, 1] for t in curve["t"]]).T
    assert distance(curve["u"], u) < 1e-6 and distance(curve["force"], 1e6 * u + z) < 1e-5


def test_a_kink_that_only_fast_strikers_reach_is_learned_in_bands(hailpinn):
    system = {"force": "u + 4 * max(u - 1, 0)", "contact": "unilateral"}
    train(hailpinn, system, v0={"from": 0.5, "to": 2})
    for v0 in (0.5, 0.99, 1.003, 1.3, 2):
        curve = predict(hailpinn, v0)
        truth = bonded(lambda t, u, v: [u + 4 * max(u - 1, 0)], [0, v0], curve["t"])
        assert distance(curve["u"], truth[0]) < 1e-6
    with h5py.File(hailpinn.folder / "study.h5", "r+") as file:
        assert file["models/band_ends"].size > 1
        file["models/band_end_windows"][0, 0] = 1e9
    assert "damaged" in hailpinn("predict", "study.h5", "--v0=1", status=2).stderr


def test_the_estimate_holds_where_the_force_jumps(hailpinn):
    result = train(hailpinn, {"force": "u + 0.05 * sign(v)"}, v0={"from": 1, "to": 1.5}, duration=4)
    assert result["error_estimate"] < 5 * result["relative_l2"]
    t = (curve := predict(hailpinn, 1.2))["t"]
    turn, reach = np.arctan2(1.2, 0.05), np.hypot(1.2, 0.05)
    truth = np.where(
        t < turn, reach * np.cos(t - turn) - 0.05, (reach - 0.1) * np.cos(t - turn) + 0.05
    )
    assert distance(curve["u"], truth) < 1e-6


def test_u_max_is_kept_over_many_cycles(hailpinn):
    system = {"force": "u + 0.5 * (u - u_max) - 0.1 * v"}
    train(hailpinn, system, v0={"from": 1, "to": 2}, duration=20)
    curve = predict(hailpinn, 1.4)
    _, truth = simulate(hailpinn, system, v0=1.4, duration=20)
    assert distance(curve["u"], truth["u"]) < 1e-6
    assert distance(curve["force"], truth["force"]) < 1e-6


def test_terms_hysteresis_a_state_and_a_load_act_together(hailpinn):
    system = {
        "force": "y + 0.5 * load",
        "states": {"y": "u + v - y"},
        "terms": {"u": 1, "bouc_wen": 1},
        "bouc_wen": {"beta": 0.8, "gamma": 0.3},
    }
    load = 'load = { shape = "harmonic", amplitude = 2, frequency = 0.3 }'
    train(hailpinn, system, more=load, v0=1, duration=5)

    def parts(t, u, v, z, y):
        flow = v - 0.8 * abs(v) * z - 0.3 * v * abs(z)
        return [u + z + y - np.sin(0.6 * np.pi * t), flow, u + v - y]

    curve = predict(hailpinn, 1)
    assert distance(curve["u"], bonded(parts, [0, 1, 0, 0], curve["t"])[0]) < 1e-6


@pytest.mark.parametrize(
    ("force", "rate", "odd"),
    [
        ("u + u^3 + z", "v - z", True),
        ("u + u^3 + z - 1", "v - z", False),
        ("u + 0.3 * u^2 + z", "v - z", False),
        ("u + u * z", "v^2 - z", False),
    ],
)
def test_a_range_may_pass_through_rest(hailpinn, force, rate, odd):
    train(hailpinn, {"force": force, "states": {"z": rate}}, v0={"from": -1, "to": 1}, duration=5)
    with h5py.File(hailpinn.folder / "study.h5") as file:
        assert file["models/mirrored"][0] == odd
    parts = eval(f"lambda t, u, v, z: [{force}, {rate}]".replace("^", "**"))
    for v0 in (-0.7, 1e-4):
        curve = predict(hailpinn, v0)
        truth = bonded(parts, [0, v0, 0], curve["t"])
        assert distance(curve["u"], truth[0]) < 1e-6
        assert distance(curve["force"], parts(0, *truth)[0]) < 1e-6


def test_a_drop_is_learned_up_to_separation(hailpinn):
    system = {"force": "2500 * u^1.5", "gravity": 9.81, "contact": "unilateral"}
    train(hailpinn, system, v0={"from": 1, "to": 2})
    truth = integrate(
        lambda _, y: [y[1], 9.81 - 2500 * max(y[0], 0) ** 1.5],
        (0, 1),
        [0, 1.3],
        events=ends(lambda _, y: y[0]),
    )
    summary = predict(hailpinn, 1.3, "--summary")
    assert summary["contact_time"] == pytest.approx(truth.t[-1], rel=1e-6)
    assert summary["restitution"] == pytest.approx(1, rel=1e-6)
    slow = study(system | {"force": "2500 * u + 50 * v"}, "train", v0=0.01)
    assert "never leaves" in refusal(hailpinn, slow, status=1)


def test_a_second_mass_may_hit_the_striker_again(hailpinn):
    contact = "1e5 * max(u - x, 0)^1.5"
    states = {"x": "w", "w": f"({contact} - 1000 * x) / 1.1"}
    system = {"force": contact, "states": states, "contact": "unilateral"}

    def parts(_, u, v, x, w):
        force = 1e5 * max(u - x, 0) ** 1.5
        return [force * (u > 0), w, (force - 1000 * x) / 1.1]

    speeds = {"from": 1, "to": 1.1}
    train(hailpinn, system, v0=speeds)
    done = hailpinn("predict", "study.h5", "--v0=1.03", "--duration=0.3", status=1)
    assert "hit again" in done.stderr
    train(hailpinn, system, v0=speeds, duration=0.3)
    curve = predict(hailpinn, 1.03)
    assert distance(curve["u"], bonded(parts, [0, 1.03, 0, 0], curve["t"])[0]) < 1e-6
    assert np.count_nonzero(np.diff(curve["force"] > 0)) >= 3


def test_a_built_in_law_typed_out_gives_the_same_model(hailpinn):
    typed = {
        "force": "mass * (1.6e5*u + 1.8e8*u^2 + 3e10*u^3 + 2e12*u^4 + 100*v)",
        "mass": 7.53e-3,
        "contact": "unilateral",
    }
    found = []
    for system in ({"preset": "soft", "terms": {"v": 100}}, typed):
        train(hailpinn, system, v0={"from": 2, "to": 6})
        options = (["--points=50"], ["--duration=0.01"], ["--summary"])
        found.append([predict(hailpinn, 5, *words) for words in options])
    for built_in, own in zip(*found, strict=True):
        for name in built_in.dtype.names:
            assert distance(own[name], built_in[name]) < 1e-6


def test_a_prediction_outside_the_range_is_checked(hailpinn):
    train(hailpinn, {"preset": "ice"}, v0={"from": 10, "to": 20})
    assert predict(hailpinn, 20.1)["v"][0] == 20.1
    assert "trained on 10 to 20" in hailpinn("predict", "study.h5", "--v0=60", status=1).stderr


def test_saved_laws_are_trained_in_a_sweep(hailpinn):
    law = {"force": "k * u + z", "states": {"z": "3 * v"}, "parameters": {"k": 1}}
    hailpinn.study(study(law, v0=1, duration=1), name="law")
    text = study({"from": "law.h5"}, "train", v0={"from": 1, "to": 2}, duration=3)
    hailpinn.study(text + "sweep.system.parameters.k = [1, 6]")
    for run, omega in enumerate([2, 3]):
        curve = predict(hailpinn, 1.5, f"--run={run}")
        assert distance(curve["u"], 1.5 / omega * np.sin(omega * curve["t"])) < 1e-6


@pytest.mark.parametrize("architecture", ["separable", "dense"])
def test_one_network_can_cover_a_typed_law(hailpinn, architecture):
    text = study({"force": "u + z", "states": {"z": "3 * v"}}, "train", v0=[1, 2], duration=1)
    recipe = f'train = {{ architecture = "{architecture}", epochs = 100 }}'
    [result] = hailpinn.study(text + recipe)
    assert "trained on the CPU" in result["message"]
    curve = predict(hailpinn, 1.5)
    assert distance(curve["u"], 0.75 * np.sin(2 * curve["t"])) < 2 * result["error_estimate"] < 1e-3


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('train.recipe = "published"', "u_max, which needs marching"),
        ('train.start = "study.toml"', "a DeepONet knows only terms"),
    ],
)
def test_what_cannot_take_a_typed_law_says_so(hailpinn, keys, message):
    assert message in refusal(hailpinn, study({"preset": "ice"}, "train", v0=20) + keys)


def test_friction_that_sticks_fails_with_the_remedy(hailpinn):
    text = study({"force": "u + 2 * sign(v)"}, "train", v0=1, duration=10)
    assert "tanh" in refusal(hailpinn, text, status=1)
