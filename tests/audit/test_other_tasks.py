"""Intervals, clusters, survival times, protected groups, attempts and texts."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import enew
from enew import estimators as e
from enew.properties.records.errors import UsageError

RNG = np.random.default_rng(0)
N = 120
WORDS = ["red", "fox", "ran", "far", "up", "the", "hill"]


def frame():
    y, risk = RNG.normal(size=(2, N))
    said = [" ".join(RNG.choice(WORDS, 8)) for _ in range(N)]
    columns = {
        "y": y,
        "low": y + risk - 1.645,
        "high": y + risk + 1.645,
        "narrow_low": y + risk - 0.3,
        "narrow_high": y + risk + 0.3,
        "species": RNG.choice(["cat", "dog", "owl"], N),
        "risk": risk,
        "days": np.ceil(RNG.exponential(np.exp(-risk)) * 20),
        "died": RNG.random(N) < 0.7,
        "site": RNG.choice(["north", "south"], N),
        "hired": RNG.random(N) < 0.5,
        "problem": np.arange(N) // 6,
        "said": said,
        "heard": [text.replace("red", "Red").removesuffix(" up") for text in said],
    }
    table = pd.DataFrame(columns)
    return table.assign(cluster=np.where(RNG.random(N) < 0.7, table.species.map(hash_of), -1))


def hash_of(species):
    return ord(species[0])


FRAME = frame()


def audit(truth=None, data=FRAME, **options):
    return enew.audit_predictions(data, truth, **options)


def hazards(found):
    return {hazard.id for hazard in found.hazards}


def measure(found, id):
    return next(each for each in found.measures if each.formula == id)


def test_intervals_are_scored_compared_and_held_to_their_level():
    ends = {"lower": ["low", "narrow_low"], "upper": ["high", "narrow_high"]}
    found = audit("y", **ends, parameters={"alpha": 0.1})
    assert found.values["interval-coverage"] == np.mean(FRAME.risk.abs() <= 1.645)
    miss = (FRAME.risk.abs() - 1.645).clip(lower=0)
    assert found.values["interval-score"] == pytest.approx(3.29 + 20 * miss.mean())
    verdicts = {one.formula: (one.better, one.higher) for one in found.comparisons}
    assert verdicts == {"interval-score": ("low", "narrow_low"), "interval-coverage": (None, "low")}
    assert [(each.id, each.model) for each in found.hazards] == [("off-level", "narrow_low")]


def test_intervals_stand_beside_a_point_forecast():
    found = audit("y", prediction="risk", lower="low", upper="high")
    assert {"rmse", "interval-coverage"} <= found.values.keys()
    assert measure(found, "interval-coverage").trivial is None


def test_clusters_need_no_names_in_common():
    found = audit("species", prediction="cluster", task="clustering", against="sklearn")
    right = metrics.adjusted_rand_score(FRAME.species, FRAME.cluster)
    assert found.values["adjusted-rand"] == pytest.approx(right)
    low, high = measure(found, "adjusted-rand").interval
    assert low < right < high
    assert (len(found.claims), found.exit_code) == (8, 0)


def test_a_claim_about_clusters_is_explained_by_another_mean():
    other = metrics.normalized_mutual_info_score(FRAME.species, FRAME.cluster, average_method="max")
    found = audit("species", prediction="cluster", task="clustering", claims=f"nmi={other:.6f}")
    assert found.claims[0].explanations[0].way == "it is divided by the greater entropy"


def test_the_c_index_has_the_interval_of_the_plain_jackknife():
    found = audit("days", event="died", score="risk")
    columns = FRAME[["days", "died", "risk"]].to_numpy(float)
    value = e.c_index(*columns.T)
    left_out = [e.c_index(*np.delete(columns, row, 0).T) for row in range(N)]
    error = np.std(left_out) * (N - 1) ** 0.5
    low, high = measure(found, "c-index").interval
    assert found.values["c-index"] == value
    assert 2 * 1.96 * error < high - low < 2 * 2.6 * error


def test_a_predicted_time_in_place_of_a_risk_is_a_hazard():
    assert hazards(audit("days", event="died", score="days")) == {"risks-reversed"}


def test_fairness_follows_the_threshold_and_keeps_small_groups_private():
    data = FRAME.assign(site=FRAME.site.mask(FRAME.index < 2, "SECRET"))
    found = audit("hired", data, score="risk", threshold=0.3, protected="site")
    rates = (data.risk > 0.3).groupby(data.site).mean()
    assert found.values["demographic-parity-difference"] == pytest.approx(np.ptp(rates))
    (table,) = next(figure for figure in found.figures if figure.id == "groups").tables
    assert {row[0] for row in table.rows} == {"north", "south"}
    assert "SECRET" not in found.model_dump_json()
    assert "small-groups" in hazards(found)


def test_attempts_are_counted_or_listed():
    listed = audit(result="hired", item="problem", parameters={"k": 2})
    counts = FRAME.groupby("problem").hired.agg(["size", "sum"])
    counted = audit(data=counts, result="sum", attempts="size", parameters={"k": 2})
    failed = 6 - counts["sum"]
    right = np.mean(1 - failed * (failed - 1) / 30)
    assert listed.values == pytest.approx({"pass-at-k": right, "mean": FRAME.hired.mean()})
    assert counted.values == pytest.approx(listed.values)


def test_any_text_is_a_prediction_and_none_is_written_out(tmp_path):
    data = FRAME.assign(heard=["", "NA", 'a "quoted", SECRET\nline', *FRAME.heard[3:]])
    data.to_csv(tmp_path / "texts.csv", index=False)
    found = audit(
        "said", tmp_path / "texts.csv", prediction="heard", task="text", out=tmp_path / "out"
    )
    assert found.rows == N
    assert found.values["wer"] == e.wer(data.said, data.heard)
    assert hazards(found) == {"empty-texts", "plain-words"}
    assert not any("SECRET" in file.read_text() for file in (tmp_path / "out").glob("*.*"))


def test_a_claim_about_texts_is_explained_by_their_case():
    lower = e.bleu(FRAME.said, FRAME.heard.str.lower())
    found = audit("said", prediction="heard", task="text", claims=f"bleu={lower:.5f}")
    assert found.claims[0].explanations[0].way == "the texts are put in lower case"


@pytest.mark.parametrize(
    ("truth", "options", "message"),
    [
        ("y", {"lower": "low"}, "--lower and --upper go together"),
        ("y", {"lower": "high", "upper": "low"}, "is above the upper end in column 'low'"),
        ("y", {"lower": "low", "upper": "high", "claims": "interval-score=4"}, "--param alpha"),
        ("days", {"event": "site", "score": "risk"}, "is not an event"),
        ("y", {"event": "died", "score": "risk"}, "is a negative time"),
        ("days", {"event": "died", "prediction": "risk"}, "--prediction has no meaning"),
        ("days", {"task": "survival", "score": "risk"}, "needs --event"),
        ("said", {"task": "text", "prediction": "heard", "weight": "days"}, "--weight has no"),
        ("species", {"prediction": "species", "protected": "site"}, "--protected needs two"),
        ("hired", {"prediction": "died", "claims": "bleu=0.3"}, "needs --task text"),
        (None, {"result": "hired", "parameters": {"k": 2}}, "name the column of its item"),
        (None, {"result": "risk", "item": "problem", "parameters": {"k": 2}}, "is not a mark"),
        (None, {"result": "problem", "attempts": "days"}, "from 0 to the row's attempts"),
    ],
)
def test_a_mistake_in_the_options_is_named(truth, options, message):
    with pytest.raises(UsageError, match=message):
        audit(truth, **options)
