"""Does enew find the defects that real libraries shipped, and only where they are?

    python benchmarks/defects.py              every defect
    python benchmarks/defects.py 3 4 21       some

Each release is installed once, in its own environment under --cache. Old releases need Python 3.7
to 3.9, as pythonX.Y on PATH or in pyenv. Exits with 1 on a miss.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import enew
from enew.properties.records.run import Finding, Run

Table = dict[str, Any]


def catalogue() -> tuple[list[Table], dict[str, Table]]:
    files = [tomllib.loads(p.read_text()) for p in Path(__file__).with_suffix("").glob("*.toml")]
    defects = sorted((d for file in files for d in file["defect"]), key=lambda d: d["number"])
    return defects, {name: e for file in files for name, e in file.get("environment", {}).items()}


def interpreter(version: str) -> str:
    if sys.version.startswith(f"{version}."):
        return sys.executable
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    found = [*pyenv.glob(f"versions/{version}.*/bin/python"), shutil.which(f"python{version}")]
    return str(found[0] or sys.exit(f"Python {version} is needed, on PATH or in pyenv"))


def site_packages(python: Path | str) -> Path:
    code = "import sysconfig; print(sysconfig.get_path('purelib'))"
    return Path(subprocess.check_output([python, "-c", code], text=True).strip())


def build(name: str, environments: dict[str, Table], options: argparse.Namespace) -> str:
    """The environment's Python. One laid ``over`` another borrows all that it does not name."""
    if name == "current" and options.current:
        return str(options.current)
    spec, folder = environments[name], options.cache / name
    python, done = folder / "bin" / "python", folder / "built"
    if not done.exists() or done.read_text() != repr(spec):
        print(f"building {name}", file=sys.stderr)
        base = interpreter(spec.get("python", "3.11"))
        subprocess.run([base, "-m", "venv", "--clear", folder], check=True)
        flags = [
            "--quiet",
            "--no-compile",
            "--prefer-binary" if spec.get("from_source") else "--only-binary=:all:",
            *["--no-deps"] * ("over" in spec),
        ]
        subprocess.run([python, "-m", "pip", "install", *flags, *spec["packages"]], check=True)
        if "over" in spec:
            below = site_packages(build(spec["over"], environments, options))
            (site_packages(python) / "below.pth").write_text(f"{below}\n")
        done.write_text(repr(spec))
    return str(python)


def look(defect: Table, python: str, jobs: int | None) -> tuple[Run, Finding | None]:
    """The run, and the finding that is this defect if it has one."""
    adapter = Path(__file__).with_suffix("") / "subjects" / f"{defect['subject']}.toml"
    subject = str(adapter) if adapter.exists() else defect["subject"]
    run = enew.check(subject, only=defect["only"], python=python, jobs=jobs)
    for result in run.results:
        if result.verdict == "error" and "error" not in defect:
            sys.exit(f"defect {defect['number']}: {result.id}: {result.summary}")
    matches = (f for f in run.findings if fnmatchcase(f.id, defect.get("finding", "")))
    large = (f for f in matches if "least_error" not in defect or error(f) > defect["least_error"])
    return run, next(large, None)


def error(finding: Finding) -> float:
    return abs(finding.counterexample.got - finding.counterexample.expected)


def named(run: Run, conventions: dict[str, str]) -> str | None:
    """What the run says of these conventions, if it identifies them."""
    for result in run.results:
        if conventions.items() <= {c.name: c.choice for c in result.conventions}.items():
            return result.summary
    return None


def confirmed(finding: Finding, python: str) -> bool:
    """Its standalone script shows the fault too."""
    return subprocess.run([python, "-c", finding.script], capture_output=True).returncode == 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", nargs="*", type=int)
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "enew-releases"))
    parser.add_argument("--current", help="a Python that already has the current releases")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--verbose", action="store_true", help="also print each counterexample")
    options = parser.parse_args()
    defects, environments = catalogue()
    defects = [d for d in defects if not options.numbers or d["number"] in options.numbers]
    print("| # | library | defect | wrong in | found as | right in | gone there |")
    print("|---|---|---|---|---|---|---|")
    hits = 0
    notes: list[str] = []
    for defect in defects:
        python = build(defect["wrong"], environments, options)
        run, found = look(defect, python, options.jobs)
        wrong, right, lingers = run.subjects[0].version, "", None
        if "right" in defect:
            later, lingers = look(
                defect, build(defect["right"], environments, options), options.jobs
            )
            right, lingers = later.subjects[0].version, lingers or later.counts["error"]
        note = named(run, defect["conventions"]) if "conventions" in defect else ""
        notes += [f"{defect['subject']}: {note or 'conventions **missed**'}"] * (note != "")
        shown = bool(found and confirmed(found, python))
        outcome = f"{found.verdict} `{found.id}`" if found else "**missed**"
        if "error" in defect:  # every call crashes, so that there is no value to judge
            shown = any(defect["error"] in result.summary for result in run.results)
            outcome = f"error: {defect['error']}" if shown else "**missed**"
        elif "finding" not in defect:  # a convention, which must be named and must not fail
            shown = not run.counts["fail"]
            outcome = "a convention" if shown else "**a convention that fails**"
        hits += shown and not lingers and note is not None
        outcome += " **but its script passes**" * bool(found and not shown)
        gone = right and ("**no**" if lingers else "yes")
        cells = defect["number"], defect["subject"], defect["what"], wrong, outcome, right, gone
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
        if "finding" in defect and not found:
            print("    its findings:", *(each.id for each in run.findings), file=sys.stderr)
        if options.verbose and found and (example := found.counterexample):
            print(f"    {example.shown}: got {example.got}, exact {example.exact}")
    print(
        f"\n{hits} of {len(defects)} found, and gone in the release that is right.",
        *notes,
        sep="\n",
    )
    return int(hits < len(defects))


if __name__ == "__main__":
    sys.exit(main())
