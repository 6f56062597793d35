import json
import subprocess
import sys
import textwrap

import pytest

METRICS = """
import numpy as np

def auc(y_true, y_score):
    high, low = y_score[y_true == 1, None], y_score[y_true == 0]
    return np.mean((high > low) + TIE * (high == low)) if high.size * low.size else ONE_CLASS
"""


class Project:
    """A user's folder, with enew run in it as they would run it."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(textwrap.dedent(text))

    def write_auc(self, tie=0.5, one_class="np.nan"):
        self.write("metrics.py", METRICS.replace("TIE", str(tie)).replace("ONE_CLASS", one_class))

    def python(self, *arguments):
        command = [sys.executable, "-B", *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def enew(self, *arguments):
        return self.python("-m", "enew", *arguments)

    def check(self, subject, formula=None, *options):
        """A quick run of `enew check`."""
        named = ["--as", formula] if formula else []
        return self.enew("check", subject, *named, "--effort", "quick", "--jobs", "1", *options)

    def accept(self, *options):
        done = self.enew("accept", "enew-report/run.json", "--reason", "for now", *options)
        assert done.returncode == 0, done.stderr

    def report(self, *names):
        return [(self.folder / "enew-report" / name).read_text() for name in names]

    def findings(self, verdict):
        return {f["id"]: f for f in self.run.get("findings", []) if f["verdict"] == verdict}

    @property
    def run(self):
        return json.loads((self.folder / "enew-report/run.json").read_text())


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    return Project(tmp_path)
