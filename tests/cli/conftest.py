import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ.get("HAILPINN", ROOT / "build/hailpinn")).resolve()
SANITISED = "HAILPINN_SANITISED" in os.environ


class Hailpinn:
    """The program, run in a folder of the test's own."""

    def __init__(self, folder):
        self.folder = folder

    def command(self, *words, ranks=None):
        launcher = [ROOT / "scripts/mpirun-local", "-n", ranks] if ranks else []
        return [str(word) for word in (*launcher, PROGRAM, *words)]

    def __call__(self, *words, status=0, ranks=None, **options):
        command = self.command(*words, ranks=ranks)
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=300, **options
        )
        assert done.returncode == status, done.stderr + done.stdout
        return done

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def study(self, text, *words, name="study", **options):
        """The JSON results of a study given as text. Its file is NAME.h5."""
        done = self("run", self.write(f"{name}.toml", text), "--json", *words, **options)
        return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def hailpinn(tmp_path):
    return Hailpinn(tmp_path)


@pytest.fixture
def shared():
    """Reference values and measured records, which are not part of the repository."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("../shared/data is absent")
    return folder
