"""Time whole runs beside those of the first release, commit 21fb1c6.

    python benchmarks/first_release.py [--rounds 3] [readme] [function]

Both versions are installed from this clone, and use this Python's libraries. Each time is the wall
clock of a whole command, the best of alternating rounds, so keep the machine idle. Exits with 1 if
a target is missed.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
FIRST_RELEASE = "21fb1c6"
AUC = """import numpy as np
def auc(y_true, y_score):
    return np.mean(y_score[y_true == 1, None] > y_score[y_true == 0])
"""


class Version(NamedTuple):
    folder: Path
    first_command: list[str]


class Timing(NamedTuple):
    seconds: float
    checks: list[str]


def install(commit: str, folder: Path) -> Version:
    source = folder / "source"
    subprocess.run(["git", "clone", "--quiet", ROOT, source], check=True)
    subprocess.run(["git", "-C", source, "checkout", "--quiet", commit], check=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--target", folder / "installed", source], check=True)
    command = re.findall(r"bin/enew (check .*)", (source / "README.md").read_text())[0]
    return Version(folder / "installed", command.split())


def timed(version: Version, arguments: list[str]) -> Timing:
    with tempfile.TemporaryDirectory() as name:
        project = Path(name)
        (project / "metrics.py").write_text(AUC)
        environment = {**os.environ, "PYTHONPATH": str(version.folder)}
        started = time.monotonic()
        command = [sys.executable, "-m", "enew", *arguments]
        subprocess.run(command, cwd=project, env=environment, stdout=subprocess.DEVNULL)
        seconds = time.monotonic() - started
        results = json.loads((project / "enew-report/run.json").read_text())["results"]
        return Timing(seconds, [result["id"] for result in results])


def race(name: str, old: Version, new: Version) -> tuple[Timing, Timing]:
    if name == "readme":
        return timed(old, old.first_command), timed(new, new.first_command)
    arguments = ["check", "metrics.py:auc", "--as", "roc-auc"]
    return timed(old, arguments), timed(new, arguments)


RACES = {
    "readme": ("the first command of each README", 1),
    "function": ("one function, `metrics.py:auc`", 0.9),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", nargs="*", default=list(RACES))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print("| work | checks then | time then | checks now | time now | as fast | target |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        old, new = (install(commit, Path(folder, commit)) for commit in (FIRST_RELEASE, "HEAD"))
        for name in options.races:
            rounds = [race(name, old, new) for _ in range(options.rounds)]
            before, after = map(min, zip(*rounds, strict=True))
            (work, target), ratio = RACES[name], before.seconds / after.seconds
            missed |= ratio < target
            cells = (f"{len(each.checks):,} | {each.seconds:.1f} s" for each in (before, after))
            print(f"| {work} | {' | '.join(cells)} | {ratio:.2f}× | {target}× |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
