"""Size and CPU time of the report of a saved run, and of one ten times as large.

    python benchmarks/report.py enew-report/run.json

Each is measured in a fresh process, imports included. Exits 1 if the page exceeds 3 MB or 5 s, or
if the larger run takes more than ten times as long.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from enew.properties.records.run import Run
from enew.reports import files


def tenfold(run: Run) -> Run:
    """Ten copies of every formula, check, figure and finding."""
    copies = [f"copy{index}-" for index in range(10)]
    return run.model_copy(
        update={
            "topics": {
                copy + key: topic.model_copy(update={"id": copy + key})
                for copy in copies
                for key, topic in run.topics.items()
            },
            "results": [
                r.model_copy(update={"id": copy + r.id, "finding": r.finding and copy + r.finding})
                for copy in copies
                for r in run.results
            ],
            "findings": [
                f.model_copy(update={"id": copy + f.id}) for copy in copies for f in run.findings
            ],
        }
    )


def cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(run: Run) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "run.json")
        files.write_json(saved, run.model_dump())
        before = cpu_of_children()
        command = [sys.executable, "-m", "enew", "report", str(saved), "--out", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds, size = cpu_of_children() - before, Path(folder, "index.html").stat().st_size / 1e6
    print(f"{len(run.results):7,} checks {size:6.2f} MB {seconds:6.1f} s")
    return seconds, size


if __name__ == "__main__":
    original = files.load(Path(sys.argv[1]))
    (seconds, size), (larger, _) = measure(original), measure(tenfold(original))
    print(f"ten times the run takes {larger / seconds:.1f} times as long")
    sys.exit(size > 3 or seconds > 5 or larger > 10 * seconds)
