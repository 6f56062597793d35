"""An enew worker for metrics written in SQL:  enew check 'exec:python examples/sql.py'

The query labelled "rank" holds a common mistake, so that there is something to find.
"""

import json
import math
import sys

import duckdb
import numpy as np

AUC = """
    SELECT (sum(r * y) - sum(y) * (sum(y) + 1) / 2) / nullif(sum(y) * sum(1 - y), 0)
    FROM (SELECT y, {} AS r FROM predictions)
"""
MID_RANK = "rank() OVER (ORDER BY p) + (count(*) OVER (PARTITION BY p) - 1) / 2"
QUERIES = {
    ("roc-auc", ""): AUC.format(MID_RANK),
    ("roc-auc", "rank"): AUC.format("rank() OVER (ORDER BY p)"),
    ("precision", ""): "SELECT avg(y) FILTER (p = 1) FROM predictions",
    ("mse", ""): "SELECT avg((y - p) ** 2) FROM predictions",
}
database = duckdb.connect(config={"threads": 1})


def answer(request):
    if request["op"] == "hello":
        offers = [{"formula": formula, "label": label} for formula, label in QUERIES]
        about = {"name": "DuckDB", "version": duckdb.__version__}
        return {"protocol": 1, **about, "implementations": offers}
    y, p = map(np.array, request["arguments"].values())
    database.register("predictions", {"y": y, "p": p})
    [(value,)] = database.sql(QUERIES[request["formula"], request["label"]]).fetchall()
    return {"value": None if value is None or math.isnan(value) else value}


for line in sys.stdin:
    request = json.loads(line)
    try:
        reply = answer(request)
    except duckdb.Error as error:
        reply = {"error": {"type": type(error).__name__, "message": str(error)}}
    print(json.dumps({"id": request["id"], **reply}), flush=True)
