"""Time and memory of ``enew audit`` on large CSV files, beside pandas and scikit-learn.

    python benchmarks/audit.py [ROWS ...]

The peer reads the file and computes three values, with no intervals, hazards or report. Exits 1
if the binary file takes over twice the peer's CPU time at a million rows, or three times at more.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PEER = """
import sys, pandas
from sklearn import metrics
table = pandas.read_csv(sys.argv[1])
for name in sys.argv[3:]:
    getattr(metrics, name)(table.truth, table[sys.argv[2]])
"""
TASKS = {
    "binary": (
        "--score output --weight weight --fold fold --claim roc-auc=0.12345",
        "roc_auc_score average_precision_score log_loss",
    ),
    "multi-class": ("--prediction output", "accuracy_score matthews_corrcoef confusion_matrix"),
    "regression": ("--prediction output", "mean_squared_error mean_absolute_error r2_score"),
}


def write(path: str, task: str, rows: int) -> None:
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv

    rng = np.random.default_rng(0)
    if task == "binary":
        truth = (rng.random(rows) < 0.1).astype(int)
        output = (1 / (1 + np.exp(2 - rng.normal(2 * truth, 1)))).round(7)
    elif task == "multi-class":
        truth = rng.integers(0, 10, rows)
        output = np.where(rng.random(rows) < 0.8, truth, rng.integers(0, 10, rows))
    else:
        truth = rng.normal(100, 15, rows)
        output = truth + rng.normal(0, 5, rows)
    weight, fold = rng.random(rows).round(3), np.arange(rows) % 10
    csv.write_csv(
        pa.table({"truth": truth, "output": output, "weight": weight, "fold": fold}), path
    )


def measure(*arguments: str) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak GiB of one Python process."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"failed: {arguments}")
    peak = usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak


def main(sizes: list[int]) -> int:
    missed = False
    print("task               rows   wall s   CPU s    GiB   peer CPU s   peer GiB")
    for rows in sizes:
        for task, (options, peers) in TASKS.items():
            with tempfile.TemporaryDirectory() as folder:
                file = str(Path(folder, "predictions.csv"))
                # In a process of its own: a child's peak memory starts from its parent's.
                measure(__file__, "write", file, task, str(rows))
                command = ["audit", file, "--truth", "truth", "--out", folder, *options.split()]
                wall, cpu, peak = measure("-m", "enew", *command)
                if not Path(folder, "index.html").exists():
                    raise SystemExit(f"no report for {task}")
                _, peer_cpu, peer_peak = measure("-c", PEER, file, "output", *peers.split())
            ours = f"{wall:8.1f}{cpu:8.1f}{peak:7.2f}"
            print(f"{task:12}{rows:11,} {ours}{peer_cpu:13.1f}{peer_peak:11.2f}", flush=True)
            missed |= task == "binary" and cpu > (2 if rows <= 10**6 else 3) * peer_cpu
    return int(missed)


if __name__ == "__main__":
    if sys.argv[1:2] == ["write"]:
        write(sys.argv[2], sys.argv[3], int(sys.argv[4]))
    else:
        sys.exit(main([int(float(size)) for size in sys.argv[1:]] or [10**6, 10**7]))
