"""The build, installed or unpacked elsewhere. Nothing here needs a network."""

import os
import re
import shutil
import subprocess
import sys
import tarfile

import pytest
from conftest import PROGRAM, ROOT, SANITISED

BUILD = PROGRAM.parent
CACHE = dict(re.findall(r"(?m)^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text()))
pytestmark = pytest.mark.skipif(SANITISED, reason="such a build is not for installing")


def call(*words, **options):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_of(folder):
    paths = [path for path in folder.rglob("*") if "__pycache__" not in path.parts]
    return {path.relative_to(folder): path.is_symlink() and path.readlink() for path in paths}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved since, as an archive's is."""
    folder = tmp_path_factory.mktemp("install")
    call(CACHE["CMAKE_COMMAND"], "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "a new place")


def test_it_runs_the_demo_and_writes_its_report(prefix, tmp_path):
    home = prefix / "share/hailpinn"
    bare = {"cwd": tmp_path, "env": {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)}}
    call(prefix / "bin/hailpinn", "run", home / "inputs/demo.toml", "-o", "alone.h5", **bare)
    # As the job scripts find the program and its mpirun.
    script = """HAILPINN_HOME=$0; source "$0/jobs/common.sh"
        PATH=$tools:$PATH "$0/scripts/mpirun-local" -n 2 "$HAILPINN" run "$0/inputs/demo.toml"
        "$HAILPINN" report demo.h5"""
    call("bash", "-ec", script, home, **bare)
    assert "four records" in (tmp_path / "demo.html").read_text()
    assert list((home / "postproc").rglob("__pycache__")), "another copy made the report"
    torch = ["--device", "torch-cpu", "-o", "torch.h5"]
    call(prefix / "bin/hailpinn", "run", home / "inputs/forward/own-law.toml", *torch, **bare)


def test_it_needs_nothing_from_the_checkout_but_the_environment(prefix):
    environment = str((ROOT / ".env").resolve())
    for path in prefix.rglob("*"):
        if path.is_symlink():
            assert path.resolve(strict=True).is_relative_to(prefix)
        elif path.is_file() and path.suffix != ".a":
            # The message of a failed check may name a source file, but does not open it.
            for name in re.findall(rf"{re.escape(str(ROOT))}/[^\0\n:]*", path.read_text("latin-1")):
                assert name.startswith(environment) or name.endswith(("pp", ".h")), path


def test_the_archive_holds_the_same(prefix, tmp_path):
    call(CACHE["CMAKE_CPACK_COMMAND"], "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    [archive] = tmp_path.glob("hailpinn-*.tar.gz")
    with tarfile.open(archive) as file:
        file.extractall(tmp_path / "out", filter="data")
    [unpacked] = (tmp_path / "out").iterdir()
    assert files_of(unpacked) == files_of(prefix)
    assert call(unpacked / "bin/hailpinn", "--version") == call(PROGRAM, "--version")


def test_another_project_finds_the_core(prefix, tmp_path):
    cmake = CACHE["CMAKE_COMMAND"]
    call(
        *(cmake, "-S", prefix / "share/hailpinn/examples/find-package", "-B", tmp_path),
        *("-G", CACHE["CMAKE_GENERATOR"], f"-DCMAKE_MAKE_PROGRAM={CACHE['CMAKE_MAKE_PROGRAM']}"),
        f"-DCMAKE_CXX_COMPILER={CACHE['CMAKE_CXX_COMPILER']}",
        f"-DCMAKE_PREFIX_PATH={prefix};{CACHE['Eigen3_DIR']}",
    )
    call(cmake, "--build", tmp_path)
    peak = float(call(tmp_path / "bounce").split()[-2])
    assert peak == pytest.approx((5 * 5**2 / (4 * 3e9)) ** 0.4, rel=1e-5)  # from the energy


def test_the_python_package_installs_from_a_git_url_by_way_of_a_wheel(tmp_path):
    pytest.importorskip("setuptools")
    clone = tmp_path / "clone"
    shutil.copytree(ROOT / "postproc", clone / "postproc", ignore=shutil.ignore_patterns("build"))
    git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "-m", "All"]):
        call(*git, *words)
    pip, offline = [sys.executable, "-m", "pip"], ["--no-index", "--no-deps", "--no-cache-dir"]
    url = f"git+{clone.as_uri()}#subdirectory=postproc"
    call(*pip, "wheel", *offline, "--no-build-isolation", "-w", tmp_path, url)
    site = tmp_path / "site"
    call(*pip, "install", *offline, "--target", site, *tmp_path.glob("hailpinn-*.whl"))
    assert files_of(site / "hailpinn") == files_of(ROOT / "postproc/hailpinn")
    usage = call(site / "bin/hailpinn-report", "--help", env=os.environ | {"PYTHONPATH": str(site)})
    assert "REPORT.html" in usage
