"""Oversized, deeply nested and damaged input, under a cap on memory and CPU time."""

import random
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import h5py
import numpy as np
import pytest
from conftest import SANITISED, Hailpinn

SOFT = 'task = "simulate"\nsystem.preset = "soft"\n'
TRAINING = 'task = "train"\nsystem.preset = "soft"\nsweep.seed = [1]\n'
READERS = {
    "inspect": ["inspect", "bad.h5"],
    "predict": ["predict", "bad.h5", "--v0", "3"],
    "merge": ["merge", "bad.h5", "-o", "merged.h5"],
    "resume": ["run", "wider.toml", "-o", "bad.h5"],
    "law": ["run", "law.toml", "--dry-run"],
    "report": ["report", "bad.h5"],
}
needs_the_cap = pytest.mark.skipif(SANITISED, reason="the sanitisers reserve terabytes")


def capped(hailpinn, *words, megabytes=2000):
    caps = ["--cpu=60"] if SANITISED else ["--cpu=15", f"--as={megabytes << 20}"]
    command = ["env", "OMP_NUM_THREADS=1", "prlimit", "--core=0", *caps, *hailpinn.command(*words)]
    return subprocess.run(
        command, cwd=hailpinn.folder, capture_output=True, text=True, errors="replace", timeout=200
    )


def refusal(hailpinn, *words, **caps):
    done = capped(hailpinn, *words, **caps)
    assert done.returncode == 2, done.stderr
    return done.stderr


STUDIES = {
    "tables": ("a = " + "{ a = " * 100_000, "not valid TOML"),
    "header": ("[" + "a." * 100_000 + "a]", "at most 16 parts"),
    "quoted parts": ('"=".' * 100_000 + "a = 1", "at most 16 parts"),
    "after strings": ("a = { b = '''#\"'''', " + "',' . " * 100_000, "at most 16 parts"),
    "both": (("a." * 15 + "a = { ") * 250 + "b = 1" + "}" * 250, "at most 200 characters"),
    "long name": (
        "a" * 5_000_000 + " = " + "{b=" * 250 + "1" + "}" * 250,
        "at most 200 characters",
    ),
    "axes": ("".join(f"sweep.record.{i}.v0 = [1]\n" for i in range(2000)), "at most 1000 keys"),
    "records": ("[[record]]\n" * 100_001, "at most 100000 records"),
    "bytes": ("#" * (16 << 20), "at most 16777216 bytes"),
}


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_past_a_limit(hailpinn, name):
    text, rule = STUDIES[name]
    message = refusal(hailpinn, "run", hailpinn.write("bad.toml", SOFT + text))
    assert "bad.toml" in message and rule in message and len(message) < 200


def test_dots_in_comments_and_text_make_no_key(hailpinn):
    dots = "." * 600
    hailpinn.study(f"{SOFT}name = '{dots}' # {dots}", "--dry-run", "--set", f"name={dots}")


@needs_the_cap
def test_input_that_does_not_fit_in_memory(hailpinn):
    hailpinn.write("big.toml", SOFT + "conditions.v0 = [" + "1," * 3_000_000 + "]")
    assert "big.toml: it does not fit" in refusal(hailpinn, "run", "big.toml", megabytes=200)
    with open(hailpinn.folder / "big.csv", "w") as file:
        file.truncate(1 << 30)
    assert "big.csv: it does not fit" in refusal(hailpinn, "inspect", "big.csv", megabytes=200)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    hailpinn = Hailpinn(tmp_path_factory.mktemp("whole"))
    hailpinn.study(TRAINING + "conditions.v0 = { from = 2, to = 6 }")
    return hailpinn.folder / "study.h5"


@pytest.fixture
def bad(hailpinn, whole):
    """A results file to spoil, and what READERS need beside it."""
    study = whole.with_suffix(".toml").read_text()
    hailpinn.write("wider.toml", study.replace("[1]", "[1, 2]"))
    hailpinn.write("law.toml", 'task = "simulate"\nsystem.from = "bad.h5"\nconditions.v0 = 3')
    return shutil.copy(whole, hailpinn.folder / "bad.h5")


def expect_refused(hailpinn, bad, readers, words=""):
    before = bad.read_bytes()
    with ThreadPoolExecutor(2) as pool:
        for message in pool.map(lambda name: refusal(hailpinn, *READERS[name]), readers):
            assert "bad.h5" in message and words in message and message.count("\n") == 1
    assert bad.read_bytes() == before


def overwrite(path, offset, data):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(data)


def test_a_list_of_speeds_without_end(hailpinn, bad):
    with open(hailpinn.folder / "speeds", "w") as file:
        file.write("3\n" * 10_000)
        file.truncate(1 << 33)
    assert "speeds: larger than" in refusal(hailpinn, "predict", bad, "--v0-file", "speeds")


def test_a_pipe_is_not_waited_for(hailpinn, bad):
    subprocess.run(["mkfifo", hailpinn.folder / "pipe"], check=True)
    for words in (["inspect"], ["predict"], ["merge", "-o", "a.h5"], ["predict", bad, "--v0-file"]):
        assert "pipe: " in refusal(hailpinn, *words, "pipe")


def test_a_truncated_file(hailpinn, bad):
    data = bad.read_bytes()
    for size in (0, 7, 100, len(data) // 2, len(data) - 1):
        bad.write_bytes(data[:size])
        expect_refused(hailpinn, bad, [name for name in READERS if name != "report" or size == 100])


def test_one_wrong_bit_in_a_number(hailpinn, bad):
    with h5py.File(bad) as file:
        names = ["models/heads", "curves/u"]
        places = [file[name].id.get_chunk_info(0).byte_offset + 80 for name in names]
    for place in places:
        overwrite(bad, place, bytes([bad.read_bytes()[place] ^ 1]))
    expect_refused(hailpinn, bad, ["predict", "merge", "resume", "report"])
    assert "2 of 2 runs ok" in hailpinn(*READERS["resume"], "--overwrite").stderr
    hailpinn(*READERS["predict"], "--run", "0")


def test_damage_on_which_hdf5_never_returns(hailpinn, bad):
    # An object of no size, in the heap that holds the text.
    overwrite(bad, bad.read_bytes().index(b"GCOL") + 16, bytes(16))
    expect_refused(hailpinn, bad, ["inspect", "report"], "damaged")


def test_a_stated_size_that_the_file_does_not_have(hailpinn, bad):
    with h5py.File(bad, "r+") as file:
        for name, kind in [("runs/run", int), ("runs/status", h5py.string_dtype())]:
            del file[name]
            file.create_dataset(name, (1 << 40,), kind, chunks=(1024,))
    expect_refused(hailpinn, bad, READERS, "too large")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("models/width", 0),
        ("models/depth", 999_999),
        ("models/activation", 7),
        ("models/load_shape", 3),
        ("models/window_ends", -1),
        ("models/log_time_scales", np.inf),
        ("models/heads", np.inf),
        ("law/u", np.inf),
        ("law/unilateral", 2),
    ],
)
def test_a_model_that_makes_no_sense(hailpinn, bad, name, value):
    with h5py.File(bad, "r+") as file:
        file[name][...] = value
    expect_refused(hailpinn, bad, ["predict"], "damaged")


def test_random_damage_is_refused_or_changes_no_curve(hailpinn, bad):
    data, curve = bad.read_bytes(), hailpinn(*READERS["predict"]).stdout
    used = [at for at, byte in enumerate(data) if byte]
    statuses = set()
    for seed in range(20):
        rng = random.Random(seed)
        bad.write_bytes(data)
        overwrite(bad, rng.choice(used), rng.randbytes(rng.choice([1, 64])))
        done = capped(hailpinn, *READERS["predict"])
        assert (done.returncode, done.stdout) in [(0, curve), (2, "")], done.stderr
        statuses.add(done.returncode)
    assert statuses == {0, 2}


def test_a_damaged_journal_costs_only_its_damaged_runs(hailpinn):
    def without_times(runs):
        return [run | {"seconds": 0} for run in runs]

    study = SOFT + "sweep.conditions.v0 = [1, 2, 3, 4]"
    expected = without_times(hailpinn.study(study, name="clean"))
    # With no room for the results file, the runs stay in the journal.
    (hailpinn.folder / "study.h5.partial/full").mkdir(parents=True)
    hailpinn.study(study, status=75)
    shutil.rmtree(hailpinn.folder / "study.h5.partial")
    journal = hailpinn.folder / "study.h5.journal"
    data = journal.read_bytes()
    for damaged in (data[:-1], data[:20] + b"\xff" * 30 + data[50:]):
        journal.write_bytes(damaged)
        assert "3 already finished" in capped(hailpinn, "run", "study.toml", "--dry-run").stdout
    assert without_times(hailpinn.study(study)) == expected
    journal.write_bytes(random.Random(1).randbytes(100_000))
    assert "not a journal" in refusal(hailpinn, "run", "study.toml")
