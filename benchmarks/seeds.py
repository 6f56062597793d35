"""Run every claim of the theory on many seeds, and list each result that is not a pass.

    python benchmarks/seeds.py [--seeds 20] [--first 1] [--effort standard]

One process and one thread. Exits 1 if anything failed or was inconclusive.
"""

import argparse
import resource
import sys
import time

from threadpoolctl import threadpool_limits

from enew.properties import theory
from enew.properties.records.run import Settings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=1)
    parser.add_argument("--effort", default="standard", choices=["quick", "standard", "deep"])
    options = parser.parse_args()
    faults = 0
    for seed in range(options.first, options.first + options.seeds):
        start, settings = time.process_time(), Settings(seed=seed, effort=options.effort)
        results = [result for unit in theory.units(settings) for result in unit.run()]
        others = [result for result in results if result.verdict != "pass"]
        longest, check = max((i.replicates, r.id) for r in results for i in r.intervals)
        print(
            f"seed {seed}: {len(results) - len(others)} of {len(results)} pass, "
            f"{time.process_time() - start:.1f} s of CPU, largest N {longest:,} ({check})",
            *(f"\n  {result.verdict}: {result.id}" for result in others),
            flush=True,
        )
        faults += len(others)
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MiB")
    return int(faults > 0)


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
