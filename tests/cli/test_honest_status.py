"""A run is `ok` only if it is usable, and is that of the job which was asked for."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from test_resume import computed, run

LOOP = """task = "simulate"
system = { terms = { u = 1, bouc_wen = 1 }, bouc_wen.a = 4 }
conditions = { v0 = 1, duration = 5 }"""
REUSED = 'task = "simulate"\nsystem.from = "law.h5"\nconditions = { v0 = 1, duration = 5 }\n'


def test_a_setting_that_overrides_a_saved_law_makes_another_run(hailpinn):
    hailpinn.study(LOOP, name="law")
    [direct] = hailpinn.study(LOOP.replace("a = 4", "a = 1"), name="direct")
    [saved] = hailpinn.study(REUSED)
    assert computed(run(hailpinn, REUSED + "system.bouc_wen.a = 4")) == []
    assert "another study" in run(hailpinn, REUSED + "system.bouc_wen.a = 1", status=2).stderr
    [changed] = hailpinn.study(REUSED + "system.bouc_wen.a = 1", "--overwrite")
    assert changed["peak_displacement"] == direct["peak_displacement"]
    assert changed["peak_displacement"] > 1.2 * saved["peak_displacement"]


@pytest.mark.parametrize(
    ("setting", "same"),
    [
        ("conditions.u0 = 1", True),
        ('system.contact = "bonded"', True),
        ("system.terms.u3 = 0", False),
        ("conditions.u0 = 0", False),
    ],
)
def test_a_run_is_known_by_what_its_settings_resolve_to(hailpinn, setting, same):
    study = 'task = "simulate"\nsystem.preset = "duffing"\nconditions.v0 = 1\n'
    run(hailpinn, study)
    assert computed(run(hailpinn, study + setting, "--overwrite")) == ([] if same else [0])


def test_friction_at_one_speed_ignores_the_others(hailpinn):
    study = """task = "simulate"
        system.terms = {{ u = 100, sign_v = 0.2 }}
        conditions = {{ v0 = {}, duration = 5 }}"""
    [alone] = hailpinn.study(study.format([0.05]), name="alone")
    [both] = hailpinn.study(study.format([0.05, 50]), name="both")
    assert both["peak_displacement"][0] == alone["peak_displacement"][0]
    # v0^2 / 2 = k u^2 / 2 + f u
    assert alone["peak_displacement"][0] == pytest.approx(max(np.roots([50, 0.2, -0.00125])), 1e-4)


@pytest.mark.parametrize("recipe", ["epochs = 100", 'recipe = "published"\ntrain.epochs = 200'])
def test_a_useless_model_is_not_ok_and_predicts_nothing(hailpinn, recipe):
    [run] = hailpinn.study(f'task = "train"\nsystem.preset = "duffing"\ntrain.{recipe}', status=1)
    assert run["status"] == "not_converged" and run["relative_l2"] > 0.5
    refused = hailpinn("predict", "study.h5", "--v0", 0, status=1)
    assert refused.stdout == "" and "tolerance" in refused.stderr


def test_newmark_with_too_few_steps_is_not_ok(hailpinn):
    study = """task = "simulate"
        system.terms = { u = 1e4, u3 = 1e6, v = 0.1 }
        conditions = { u0 = 0.1, duration = 20 }
        simulate.solver = "newmark" """
    [run] = hailpinn.study(study, status=1)
    assert run["status"] == "not_converged" and "simulate.steps" in run["message"]
    [run] = hailpinn.study(study, "--set=simulate.steps=1000000", name="fine")
    assert run["relative_l2"] < 0.01


@pytest.mark.parametrize(("u0", "v0"), [(1, 0), (0, 1)])
def test_newmark_takes_a_law_too_stiff_for_the_reference(hailpinn, u0, v0):
    [run] = hailpinn.study(
        f"""task = "simulate"
        system.terms = {{ u = 1e6, v = 1e8 }}
        conditions = {{ u0 = {u0}, v0 = {v0}, duration = 100 }}
        simulate.solver = "newmark" """
    )
    truth = solve_ivp(
        lambda _, y: [y[1], -1e6 * y[0] - 1e8 * y[1]], (0, 100), [u0, v0], "Radau", atol=1e-16
    )
    assert run["peak_displacement"] == pytest.approx(truth.y[0].max(), rel=1e-3)
    assert run["error_estimate"] < 1e-3
