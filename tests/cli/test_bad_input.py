import pytest
from conftest import ROOT

SOFT = 'task = "train"\n[system]\npreset = "soft"\n'
TYPED = 'task = "simulate"\n[system]\nterms = { u = 1e4, u2 = 1e6 }\n'

# The study, the line that is blamed, and words of the message.
CASES = [
    (SOFT + "[train]\ntolerence = 1e-5", 5, 'did you mean "train.tolerance"'),
    (SOFT + "v0 = 3", 4, 'did you mean "conditions.v0"'),
    (SOFT + "terms = { u5 = 1 }", 4, "system.terms.u"),
    (SOFT + "[sweep]\n'train.widht' = [8]", 5, 'did you mean "train.width"'),
    (SOFT + "[train]\nwidth = 'wide'", 5, "whole number from 2 to 512"),
    (SOFT + "[train]\nwidth = 8.5", 5, "whole number"),
    (SOFT + "[train]\nwidth = [8, 16]", 5, "[sweep]"),
    (SOFT + "[train]\ntolerance = -1", 5, "above 0"),
    (SOFT + "[train]\ntolerance = nan", 5, "above 0"),
    (SOFT + "[train]\nrecipe = 'publishd'", 5, 'did you mean "published"'),
    (SOFT + "[train]\nphysics = false", 5, "data.samples"),
    (SOFT + "[train]\nwidth = 512\ndepth = 8\nepochs = 9", 5, "GB"),
    (SOFT + "[conditions]\nv0 = { from = 6, to = 2 }", 5, "low to high"),
    (SOFT + "[conditions]\nv0 = [-1, 2]", 5, "above 0"),
    (SOFT + "[conditions]\nv0 = []", 5, "a number"),
    (SOFT + "[sweep]\nseed = [1,\n-2]", 6, "at least 0"),
    (SOFT + "[sweep]\n'conditions.v0' = [1, 0]", 5, "run 1"),
    (SOFT + "[sweep]\nseed = { from = 1, to = 1e12 }", 5, "at most 1000000 runs"),
    (SOFT + "contact = 'bonded'\n[load]\nfile = 'gust.csv'", 6, "gust.csv"),
    (SOFT + "[load]\nshape = 'harmonic'\namplitude = 1", 6, "load.frequency is missing"),
    (SOFT + "preset = 'hard'", 4, "not valid TOML"),
    (SOFT + "mass = [0.045, -0.055]", 4, "not this list"),
    (SOFT + 'mass = +"é"', 4, "not valid TOML: Error while parsing value"),
    (SOFT + 'from = """\\é"""', 4, "not valid TOML: Error while parsing string"),
    (SOFT + f"[load]\nfile = '{'a' * 300}'", 5, "too long"),
    (SOFT + "[=", 4, "not valid TOML"),
    (SOFT + "mass = 1n='''aҏ", 4, "not valid TOML"),
    (SOFT + "größe = 1", 4, "plain ASCII"),
    (SOFT + "contact = “bonded”", 4, "curly quotes"),
    (SOFT + "a" + ".a" * 100_000 + " = 1", 4, "at most"),
    (SOFT + "a = " + "[" * 100_000, 4, "not valid TOML"),
    (TYPED, 3, "system.contact must be given"),
    (TYPED + "contact = 'bonded'", 1, "conditions.duration is missing"),
    (TYPED + "contact = 'unilateral'\n[conditions]\nv0 = 1\nmass = 2", 7, "system.mass"),
]


@pytest.mark.parametrize(("study", "line", "words"), CASES, ids=range(len(CASES)))
def test_is_refused_with_its_place_before_any_computing(hailpinn, study, line, words):
    done = hailpinn("run", hailpinn.write("bad.toml", study), status=2)
    assert f"bad.toml:{line}: " in done.stderr and words in done.stderr
    assert [path.name for path in hailpinn.folder.iterdir()] == ["bad.toml"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["rnu"], '"run"'),
        (["run"], "no file"),
        (["run", "absent.toml"], "absent.toml"),
        (["run", "good.toml", "-o", "a" * 300], "too long"),
        (["run", "good.toml", "--jsno"], "--json"),
        (["run", "good.toml", "--set", "sead=1"], '"seed"'),
        (["run", "good.toml", "--device", "gpu"], "cuda"),
        (["predict", "good.toml", "--v0", "3"], "results file"),
    ],
)
def test_bad_usage(hailpinn, words, message):
    hailpinn.write("good.toml", SOFT)
    assert message in hailpinn(*words, status=2).stderr


def test_a_study_as_people_type_it_reads_as_the_clean_one(hailpinn):
    clean = 'task = "simulate"\n[system]\npreset = "belt-mass"\n[output]\npoints = 100\n'
    typed = '\ufeff\r\nTask = "Simulate"\r\n'
    typed += '[SYSTEM]\r\npreset = "Belt_Mass"\r\n[output]\r\npoints = 1e2'
    [first], [second] = hailpinn.study(clean), hailpinn.study(typed, name="typed")
    assert first | {"seconds": 0} == second | {"seconds": 0}


# Those of inputs/decide need the results of another, and have a test of their own. So have those
# that need a DeepONet or the Silverbox record.
STUDIES = [
    path
    for path in (ROOT / "inputs").rglob("*.toml")
    if path.parent.name != "decide" and path.stem not in ("silverbox", "warm-start")
]


@pytest.mark.parametrize("study", sorted(STUDIES), ids=lambda p: p.stem)
def test_every_shipped_study_passes_its_checks(hailpinn, study):
    assert "checked" in hailpinn("run", study, "--dry-run").stdout


def test_the_manual_lists_every_key(hailpinn):
    assert hailpinn("keys").stdout in (ROOT / "docs/keys.md").read_text()
