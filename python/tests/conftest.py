import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    """The `throng` command that the wheel installs. It returns all that was printed."""

    def call(*arguments, status=0):
        done = subprocess.run([Path(sys.executable).with_name("throng"), *arguments], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return call


@pytest.fixture
def hall():
    return {
        "floors": [{"area": [0, 0, 20, 10]}],
        "exits": [{"name": "west", "area": [0, 4, 0.5, 6]}, {"name": "east", "area": [19.5, 4, 20, 6]}],
        "crowds": [{"name": "guests", "count": 30, "area": [6, 0, 12, 10], "goal": "east"}],
    }


@pytest.fixture
def files():
    """The bytes of each result in a folder, without the summaries' timing."""

    def read(folder):
        found = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
        timed = (b'"wall_s"', b'"stepping_s"', b'"agent_steps_per_s"', b'"real_time_factor"', b'"routes_s"')
        found["summary.json"] = [
            line for line in found["summary.json"].splitlines() if not line.strip().startswith(timed)
        ]
        return found

    return read
