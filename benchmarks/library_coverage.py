"""How many of each library's metrics do the built-in subjects check?

python benchmarks/library_coverage.py [--python EXE] SUBJECT...
"""

import argparse

from enew.subjects.connection import connect
from enew.subjects.sources import source_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="+")
    parser.add_argument("--python")
    options = parser.parse_args()
    print("| library | metrics | checked | in so many forms | not checked |\n|---|---|---|---|---|")
    for name in options.subjects:
        connection = connect(source_of(name, python=options.python))
        connection.close()
        info = connection.info
        unchecked = [metric for metric, is_called in info.library_metrics.items() if not is_called]
        total = len(info.library_metrics)
        cells = f"{name} {info.version}", total, total - len(unchecked), len(info.calls)
        print("|", *(f"{cell} |" for cell in (*cells, ", ".join(unchecked))))


if __name__ == "__main__":
    main()
