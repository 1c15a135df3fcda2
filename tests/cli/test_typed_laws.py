"""Typed and named laws, weight and bounces, against closed forms and SciPy."""

import json
import math
import random

import h5py
import numpy as np
import pytest
import xarray as xr
from scipy.integrate import quad, solve_ivp
from scipy.linalg import expm
from scipy.optimize import brentq
from test_forward import distance, table
from test_resume import computed, run

MASS = 0.02


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + " }"
    return json.dumps(value)


def study(system, task="simulate", **conditions):
    return f'task = "{task}"\nsystem = {toml(system)}\nconditions = {toml(conditions)}\n'


def simulate(hailpinn, system, *words, **conditions):
    [result] = hailpinn.study(study(system, **conditions), "--overwrite", *words)
    with h5py.File(hailpinn.folder / "study.h5") as file:
        return result, {name: file["curves"][name][0, 0] for name in ("t", "u", "v", "a", "force")}


def refusal(hailpinn, text, status=2):
    done = hailpinn("run", hailpinn.write("bad.toml", text), "--overwrite", status=status)
    return done.stderr + done.stdout


def integrate(rate, span, start, **options):
    return solve_ivp(rate, span, start, "DOP853", rtol=1e-13, atol=1e-18, **options)


def ends(function):
    function.terminal, function.direction = True, -1
    return function


BONDED = {
    "van der Pol": ("u - 2 * (1 - u^2) * v", {}, lambda t, u, v: [u - 2 * (1 - u * u) * v]),
    "Mathieu": (
        "0.02*v + (1 + 0.2*cos(2*t))*u",
        {},
        lambda t, u, v: [0.02 * v + (1 + 0.2 * np.cos(2 * t)) * u],
    ),
    "a gap": (
        "if(abs(u) > 0.3, 9 * (u - 0.3 * sign(u)), 0) + 0.1 * v",
        {},
        lambda t, u, v: [9 * (u - np.clip(u, -0.3, 0.3)) + 0.1 * v],
    ),
    "a second mass": (
        "4 * (u - x)",
        {"x": "w", "w": "(4 * (u - x) - 3 * x - 0.1 * w) / 0.5"},
        lambda t, u, v, x, w: [4 * (u - x), w, (4 * (u - x) - 3 * x - 0.1 * w) / 0.5],
    ),
    "Bouc-Wen": (
        "u + z",
        {"z": "2 * v - 0.8 * abs(v) * z - 0.3 * v * abs(z)"},
        lambda t, u, v, z: [u + z, 2 * v - 0.8 * abs(v) * z - 0.3 * v * abs(z)],
    ),
}


@pytest.mark.parametrize("name", BONDED)
def test_bonded_laws_agree_with_scipy(hailpinn, name):
    force, states, parts = BONDED[name]
    system = {"force": force} | ({"states": states} if states else {})
    _, curve = simulate(hailpinn, system, u0=1, v0=0.5, duration=20)

    def rate(t, y):
        resisting, *rates = parts(t, *y)
        return [y[1], -resisting, *rates]

    truth = integrate(rate, (0, 20), [1, 0.5] + [0] * len(states), t_eval=curve["t"]).y
    assert distance(curve["u"], truth[0]) < 1e-8 and distance(curve["v"], truth[1]) < 1e-8
    assert distance(curve["force"], parts(curve["t"], *truth)[0]) < 1e-8


@pytest.mark.parametrize("tau", [1e-1, 1e-4, 1e-7, 1e-10])
def test_a_stiff_state_costs_no_accuracy(hailpinn, tau):
    system = {
        "force": "100 * u + z",
        "states": {"z": "(v - z) / tau"},
        "parameters": {"tau": tau},
    }
    _, curve = simulate(hailpinn, system, v0=1, duration=3)
    # The slow pair of roots, by a contraction that loses no digits however stiff the third is.
    if tau < 1e-3:
        root = 10j
        for _ in range(50):
            drag = 1 / (1 + tau * root)
            root = -drag / 2 + 1j * np.sqrt(100 - drag**2 / 4)
        slope = 2 * root + drag - root * tau * drag**2
        fast = tau**2 * np.exp(-curve["t"] / tau)
        truth = 2 * (np.exp(root * curve["t"]) / slope).real + fast
    else:
        matrix = np.array([[0, 1, 0], [-100, 0, -1], [0, 1 / tau, -1 / tau]])
        truth = np.array([expm(matrix * t)[0, 1] for t in curve["t"]])
    assert distance(curve["u"], truth) < 1e-8


@pytest.mark.parametrize("tau", [1e-5, 1e-9])
def test_a_stiff_state_may_have_kinks(hailpinn, tau):
    # The state lags the spring by tau, which is a negative damping of 9 tau.
    spring = "9 * (u - max(-0.3, min(u, 0.3)))"
    system = {"force": "z + 0.1 * v", "states": {"z": f"({spring} - z) / {tau}"}}
    _, curve = simulate(hailpinn, system, v0=2, duration=20)

    def rate(_, y):
        if tau > 1e-6:
            return [y[1], -y[2] - 0.1 * y[1], (9 * (y[0] - np.clip(y[0], -0.3, 0.3)) - y[2]) / tau]
        late = y[0] - tau * y[1]
        return [y[1], -9 * (late - np.clip(late, -0.3, 0.3)) - 0.1 * y[1], 0]

    truth = solve_ivp(rate, (0, 20), [0, 2, 0], "LSODA", curve["t"], rtol=1e-13, atol=1e-14).y[0]
    assert distance(curve["u"], truth) < 1e-8


def impact(loading, unloading, v0):
    """In two legs, with the deepest point between them."""
    down = integrate(
        lambda _, y: [y[1], -loading(max(y[0], 0), y[1]) / MASS],
        (0, 1),
        [0, v0],
        events=ends(lambda _, y: y[1]),
    )
    deepest = down.y[0, -1]
    up = integrate(
        lambda _, y: [y[1], -max(unloading(max(y[0], 0), y[1], deepest), 0) / MASS],
        (down.t[-1], 1),
        [deepest, 0],
        events=ends(lambda _, y: min(y[0], unloading(max(y[0], 0), y[1], deepest))),
    )
    return deepest, -up.y[1, -1] / v0, up.t[-1]


def signed_power(x, n):
    return np.sign(x) * abs(x) ** n


def thornton_loading(u, _):
    return 2e7 * u**1.5 if u < 1e-4 else 2e7 * 1e-6 + 1.5 * 2e7 * 1e-2 * (u - 1e-4)


def thornton_unloading(u, _, deepest):
    flatter = 2e7 * deepest**1.5 / thornton_loading(deepest, 0)  # the ratio of the radii
    return 2e7 * flatter**0.5 * signed_power(u - deepest * (1 - 1 / flatter), 1.5)


def sun_lam(u, v):
    k, p, e = 1e3 * (2.2 * 20 + 170.269), 1.463, 0.029
    return k * u**p + (0.2 * p + 1.3) * (1 - e) / e * k / 20 * u**p * v


NAMED = {
    "hunt-crossley": ({"k": 2e7, "n": 1.4, "c": 0.03}, lambda u, v: 2e7 * u**1.4 * (1 + 0.03 * v)),
    "kuwabara-kono": ({"k": 2e7, "c": 500}, lambda u, v: 2e7 * u**1.5 + 500 * u**0.5 * v),
    "tsuji": (
        {"k": 2e7, "alpha": 0.3},
        lambda u, v: 2e7 * u**1.5 + 0.3 * (MASS * 2e7) ** 0.5 * u**0.25 * v,
    ),
    "exponential-pad": (
        {"k1": 1e5, "k": 50, "d": 1e-3, "c": 0.02},
        lambda u, v: (1e5 * u + 50 * np.expm1(u / 1e-3)) * (1 + 0.02 * v),
    ),
    "thornton": ({"k": 2e7, "u_y": 1e-4}, thornton_loading, thornton_unloading),
    "walton-braun": (
        {"k": 1e6, "e": 0.6},
        lambda u, _: 1e6 * u,
        lambda u, _, deepest: 1e6 / 0.36 * (u - 0.64 * deepest),
    ),
    "power-unloading": (
        {"k": 2e7, "n": 1.5, "dent": 0.4, "m": 2},
        lambda u, _: 2e7 * u**1.5,
        lambda u, _, top: 2e7 * top**1.5 * signed_power((u - 0.4 * top) / (0.6 * top), 2),
    ),
    "sun-lam": ({}, sun_lam),
}


@pytest.mark.parametrize("name", NAMED)
def test_named_laws_agree_with_scipy(hailpinn, name):
    parameters, loading, *unloading = NAMED[name]
    system = {"preset": name, "mass": MASS} | ({"parameters": parameters} if parameters else {})
    result, curve = simulate(hailpinn, system, v0=20)
    unloading = unloading[0] if unloading else lambda u, v, _: loading(u, v)
    deepest, restitution, contact_time = impact(loading, unloading, 20)
    assert result["peak_displacement"] == pytest.approx(deepest, rel=1e-8)
    assert result["restitution"] == pytest.approx(restitution, rel=1e-8)
    # Sun and Lam's force only fades, so that rounding decides when it ends.
    assert name == "sun-lam" or result["contact_time"] == pytest.approx(contact_time, rel=1e-7)
    assert curve["force"].min() >= 0 and curve["a"] == pytest.approx(-curve["force"] / MASS)


def test_a_standard_linear_solid_has_the_matrix_exponential(hailpinn):
    parameters = {"k": 1e6, "k1": 3e6, "tau": 1e-4}
    system = {"preset": "standard-linear-solid", "mass": MASS, "parameters": parameters}
    result, _ = simulate(hailpinn, system, v0=5)
    matrix = np.array([[0, 1, 0], [-1e6 / MASS, 0, -1 / MASS], [0, 3e6, -1e4]])
    end = brentq(lambda t: [1e6, 0, 1] @ expm(matrix * t)[:, 1], 1e-4, 4e-4, xtol=1e-18)
    assert result["contact_time"] == pytest.approx(end, rel=1e-8)
    assert result["restitution"] == pytest.approx(-expm(matrix * end)[1, 1], rel=1e-8)


def test_ice_is_crushed_until_its_speed_is_spent(hailpinn):
    result, _ = simulate(hailpinn, {"preset": "ice"}, v0=20, diameter=0.05)
    radius, density = 0.025, 7.53e-3 / (np.pi / 6 * 0.025**3)

    def area(c):
        return np.pi * c * (2 * radius - c)

    def speed_squared(depth):
        def slowing(c):
            return (
                3e6 * area(c) / (density * np.pi * (4 / 3 * radius**3 - c * c * (radius - c / 3)))
            )

        return 400 - 2 * quad(slowing, 0, depth)[0]

    deepest = brentq(speed_squared, 0, radius, xtol=1e-16)
    force = max(area(c) * (3e6 + density * speed_squared(c)) for c in np.linspace(0, deepest, 2000))
    assert result["peak_displacement"] == pytest.approx(deepest, rel=1e-8)
    assert result["peak_force"] == pytest.approx(force, rel=1e-6)
    crushing = 3e6 * area(deepest)
    spring_back = 0.4 * crushing * (crushing / (4 / 3 * 9e9 * radius**0.5)) ** (2 / 3)
    intact = density * np.pi * (4 / 3 * radius**3 - deepest**2 * (radius - deepest / 3))
    assert result["restitution"] == pytest.approx(np.sqrt(2 * spring_back / intact) / 20, rel=1e-7)


def test_a_built_in_law_typed_out_gives_the_same_answer(hailpinn):
    built_in = {"preset": "soft", "terms": {"v": 100}}
    typed = {
        "force": "mass * (1.6e5*u + 1.8e8*u^2 + 3e10*u^3 + 2e12*u^4 + 100*v)",
        "mass": 7.53e-3,
        "contact": "unilateral",
    }
    half = {"preset": "soft", "force": "0.753 * v"}
    expected, curve = simulate(hailpinn, built_in, v0=6)
    for system in (typed, half):
        result, own = simulate(hailpinn, system, v0=6)
        for name in ("contact_time", "peak_displacement", "peak_force", "restitution"):
            assert result[name] == pytest.approx(expected[name], rel=1e-9)
        assert distance(own["u"], curve["u"]) < 1e-9


def test_newmark_takes_a_typed_law_at_second_order(hailpinn):
    system = {"force": "u + z", "states": {"z": "v - z"}}
    errors = [
        simulate(
            hailpinn,
            system,
            "--set=simulate.solver=newmark",
            f"--set=simulate.steps={steps}",
            v0=1,
            duration=10,
        )[0]["relative_l2"]
        for steps in (500, 1000)
    ]
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.01) and errors[1] < 1e-4


def test_a_load_acts_on_a_typed_law_and_may_enter_it(hailpinn):
    text = study({"force": "8 * u + 0.5 * load", "mass": 2}, duration=5)
    hailpinn.study(text + 'load = { shape = "harmonic", amplitude = 4, frequency = 1 }')
    curves = xr.load_dataset(hailpinn.folder / "study.h5", group="curves", engine="h5netcdf")
    t, omega = curves["t"].values.ravel(), 2 * np.pi
    truth = (np.sin(omega * t) - omega / 2 * np.sin(2 * t)) / (4 - omega**2)
    assert distance(curves["u"].values.ravel(), truth) < 1e-8


def test_a_stiff_state_may_follow_a_load(hailpinn):
    text = study({"force": "4 * u + z", "states": {"z": "(0.5 * load - z) / 1e-10"}}, duration=5)
    hailpinn.study(text + 'load = { shape = "harmonic", amplitude = 2, frequency = 1 }')
    with h5py.File(hailpinn.folder / "study.h5") as file:
        t, u = file["curves/t"][0, 0], file["curves/u"][0, 0]
    omega = 2 * np.pi
    assert distance(u, (np.sin(omega * t) - omega / 2 * np.sin(2 * t)) / (4 - omega**2)) < 1e-8


BALL = {"terms": {"u": 2500, "v": 10}, "contact": "unilateral"}


def dropped(v0, span=1):
    return integrate(
        lambda _, y: [y[1], 9.81 - max(2500 * y[0] + 10 * y[1], 0) * (y[0] >= 0)],
        (0, span),
        [0, v0],
        dense_output=True,
        max_step=1e-3,
        events=lambda _, y: 2500 * y[0] + 10 * y[1],
    )


@pytest.mark.parametrize(
    "weight", [{"gravity": 9.81}, {"terms": BALL["terms"] | {"const": -9.81}}], ids=str
)
def test_weight_is_no_part_of_the_contact_force(hailpinn, weight):
    [result] = hailpinn.study(study(BALL | weight, v0=[0.1, 0.3, 1]))
    assert result["restitution"][0] is None and "0.1 m/s the striker never" in result["message"]
    for i, v0 in enumerate([0.1, 0.3, 1]):
        truth = dropped(v0, 0.2)
        u, v = truth.sol(np.linspace(0, 0.07, 70_001))
        assert result["peak_force"][i] == pytest.approx((2500 * u + 10 * v).max(), rel=1e-8)
        if i > 0:
            assert result["restitution"][i] == pytest.approx(-truth.y_events[0][0, 1] / v0, 1e-8)


def test_a_ball_bounces_until_it_lies_still(hailpinn):
    _, curve = simulate(hailpinn, BALL | {"gravity": 9.81}, v0=1, duration=4)
    assert distance(curve["u"], dropped(1, 4).sol(curve["t"])[0]) < 1e-8
    assert set(curve["a"][curve["u"] < 0]) == {9.81}
    assert curve["force"][-1] == pytest.approx(9.81, rel=1e-5)


def test_gravity_is_the_same_for_any_striker_and_is_saved(hailpinn):
    system = {"terms": {"u": 100}, "mass": 1, "gravity": 10}
    result, curve = simulate(hailpinn, system, mass=4, duration=1)
    assert result["peak_displacement"] == pytest.approx(0.8)
    assert curve["force"] == pytest.approx(100 * curve["u"], abs=1e-9)
    for stated, peak in (({}, 0.8), ({"gravity": 5}, 0.4)):
        [again] = hailpinn.study(study({"from": "study.h5"} | stated, duration=1), name=str(peak))
        assert again["peak_displacement"] == pytest.approx(peak)


def test_a_surrogate_learns_a_drop_up_to_separation(hailpinn):
    hailpinn.study(study(BALL | {"gravity": 9.81}, "train", v0={"from": 0.5, "to": 1}))
    summary = table(hailpinn("predict", "study.h5", "--v0", 0.7, "--summary"))
    assert summary["restitution"] == pytest.approx(-dropped(0.7).y_events[0][0, 1] / 0.7, 1e-5)
    assert "gravity" in hailpinn("predict", "study.h5", "--v0=0.7", "--duration=1", status=1).stderr


def test_typed_laws_are_swept_saved_and_taken_up_again(hailpinn):
    text = study({"parameters": {"k": 1, "Gap": 0}, "states": {"z": "v"}}, u0=1, duration=1)
    sweep = '[sweep]\nsystem.force = ["k * u", "K * (z + 1 - gap)"]\nsystem.parameters.k = [1, 4]'
    assert [each["peak_force"] for each in hailpinn.study(text + sweep, name="laws")] == [1, 4] * 2
    hailpinn("report", "laws.h5")
    reuse = study({"from": "laws.h5", "run": 3, "parameters": {"gap": 0.5}}, u0=1, duration=1)
    assert hailpinn.study(reuse)[0]["peak_force"] == 2
    assert computed(run(hailpinn, reuse)) == []
    hailpinn.study(text + sweep.replace("z + 1", "z + 2"), "--overwrite", name="laws")
    assert hailpinn.study(reuse, "--overwrite")[0]["peak_force"] == 6


def test_a_named_law_meets_hailstones(hailpinn):
    [result] = hailpinn.study(
        """task = "simulate"
        system = { preset = "walton-braun", parameters = { k = 1e6, e = 0.5 } }
        hail.diameter = [0.025, 0.045]
        limit.absorbed_energy = 5"""
    )
    energy = np.array(result["mass"]) * np.array(result["v0"]) ** 2 / 2
    assert result["peak_force"] == pytest.approx(np.sqrt(2e6 * energy))
    assert result["absorbed_energy"] == pytest.approx(0.75 * energy)
    assert result["absorbed_energy_chance"] == [0, 1]


@pytest.mark.parametrize(
    ("force", "message"),
    [
        ("k * u +", "column 8: a number"),
        ("*", "column 1: a number"),
        ("2u", "column 2: an operator"),
        ("k * (u + v", "column 5: this bracket is never closed"),
        ("u) + (v", "column 2: this bracket was never opened"),
        ("k * uu", "column 5: uu is not known"),
        ("u + pi", "column 5: pi is not known"),
        ("k(u)", "column 1: k is no function"),
        ("system(1)", "column 1: system is no function"),
        ("sqrt u", "column 1: sqrt needs"),
        ("1 + max(u)", "column 8: max takes two or more"),
        ("if(u, 1, 2)", "column 5: if needs a comparison"),
        ("if(u > 0, 1)", "column 3: if takes three"),
        ("(u > 0) * u", "column 4: a comparison"),
        ("if(0 < u < 1, 1, 2)", "column 10: a comparison"),
        ("1,5 * u", "column 2: a comma"),
        ("1e999 * u", "column 1: this number"),
        ("u × 2", "column 3: an operator"),
        ("u + sqrt(-1)", "no real value"),
        ("(" * 33 + "u" + ")" * 33, "column 33: brackets may nest 32"),
        ("u" + " + u" * 500, "at most 2000"),
    ],
)
def test_a_mistake_gets_its_column(hailpinn, force, message):
    error = refusal(hailpinn, study({"force": force, "parameters": {"k": 1}}, duration=1))
    assert "bad.toml:2: system.force" in error and message in error


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ({"force": "z", "states": {"z": "v +* 2"}}, "system.states.z at column 4"),
        ({"force": "u", "parameters": {"u": 1}}, "system.parameters.u has a name"),
        ({"force": "z", "states": {"z": "v"}, "parameters": {"z": 1}}, "is a parameter too"),
        ({"force": "k", "parameters": {"k": "big"}}, "system.parameters.k must be a number"),
        ({"preset": "soft", "states": {"z": "v"}}, "needs system.force"),
        ({"preset": "ice", "parameters": {"strenght": 1}}, "which has"),
        ({"preset": "ice", "force": "u"}, "cannot be given with"),
        ({"preset": "tsuji", "parameters": {"k": 1}}, "system.parameters.alpha is missing"),
        ({"force": "u", "states": {f"z{i}": "v" for i in range(14)}}, "may have 13 states"),
    ],
)
def test_a_law_that_does_not_hold_together_is_refused(hailpinn, system, message):
    assert message in refusal(hailpinn, study(system, v0=1, duration=1))


def test_no_operator_leaves_a_typed_law_out_in_silence(hailpinn):
    hailpinn.study(study({"preset": "soft", "force": "v"}), name="law")
    for system in ({"preset": "soft", "force": "v"}, {"preset": "ice"}, {"from": "law.h5"}):
        text = study(system, "train") + 'train.model = "fno"'
        assert "an operator cannot take" in refusal(hailpinn, text)


@pytest.mark.parametrize(
    ("force", "message"),
    [("u^1.5", "not a number"), ("-u^3", "runs away"), ("u + 2 * sign(v)", "tanh")],
)
def test_a_law_with_no_answer_fails_with_the_reason(hailpinn, force, message):
    assert message in refusal(hailpinn, study({"force": force}, v0=1, duration=100), status=1)


def random_expression(rng, depth):
    if depth == 0:
        return rng.choice(["u", "v", "k", "2", "0.5", "3e-1", ".7", "-u", "-2"])
    a, b, c = (random_expression(rng, rng.randrange(depth)) for _ in range(3))
    return rng.choice(
        [
            *(f"{a} {sign} {b}" for sign in "+-*/"),
            *(f"({a}) {sign} ({b})" for sign in "-*/"),
            *(f"{name}({a})" for name in ("abs", "sign", "sin", "cos", "tanh")),
            *(f"({a})^2", f"-({a})^3", f"abs({a})^1.5", f"2^-cos({a})^2", f"exp(sin({a}))"),
            *(f"sqrt(({a})^2)", f"log(2 + abs({a}))", f"min({a}, {b})", f"max({a}, {b}, {c})"),
            f"(-2 * k * v)^1.5 * {a} + (v * u)^-2 + (v / k)^(1 + 2)",
            f"if({a} >= 0.123, {b}, {c})",
        ]
    )


def test_random_expressions_mean_what_they_do_in_python(hailpinn):
    rng = random.Random(1)
    names = vars(math) | {"u": 0.83, "v": -1.9, "k": 1.3, "sign": np.sign}
    names["pick"] = lambda condition, yes, no: yes if condition else no
    expected = {}
    while len(expected) < 150:
        text = random_expression(rng, 4)
        try:
            expected[text] = eval(text.replace("^", "**").replace("if(", "pick("), names)
        except ZeroDivisionError:
            continue
    text = study({"parameters": {"k": 1.3}}, u0=0.83, v0=-1.9, duration=1e-9)
    hailpinn.study(f"{text}output.points = 2\nsweep.system.force = {json.dumps(list(expected))}")
    with h5py.File(hailpinn.folder / "study.h5") as file:
        found = file["curves/force"][:, 0, 0]
    assert dict(zip(expected, found, strict=True)) == pytest.approx(expected, rel=1e-11, abs=1e-14)
