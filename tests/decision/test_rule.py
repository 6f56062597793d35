import hashlib
import math

import numpy as np
import pytest

from enew.properties.montecarlo.confidence import (
    Moments,
    clopper_pearson,
    empirical_bernstein,
    skew_corrected_t,
)
from enew.properties.montecarlo.decision import (
    LEVEL,
    InvalidReplicate,
    Looks,
    Target,
    combine,
    decide,
    equal,
    judge,
    not_negative,
    positive,
    rate,
    rate_below,
)

INF = math.inf


def alternating(mean, spread=1.0):
    """Replicates whose mean is exactly ``mean`` at every look."""
    return lambda rng, n: {"d": mean + spread * (-1.0) ** np.arange(n)}


def run(draw, *targets, **looks):
    return decide("check", draw, targets, seed=7, looks=Looks(**looks))


def test_what_each_kind_of_claim_asks():
    assert equal("d", -4) == Target("d", (-0.01, 0.01), shift=-4, scale=4, centre=0)
    assert equal("d", 0, scale=3, margin=0.05) == Target("d", (-0.05, 0.05), scale=3, centre=0)
    assert rate("d", 0.5) == Target("d", (0.49, 0.51), binary=True, centre=0.5)
    assert rate("d", 0.5, margin=0.25).region == (0.25, 0.75)
    assert rate_below("d", 0.05) == Target("d", (-INF, 0.05), binary=True)
    assert positive("d") == Target("d", (0, INF), 0, 1, False, None, 0, None)
    assert not_negative("d") == Target("d", (-0.01, INF))
    assert not_negative("d", scale=2, margin=0.5) == Target("d", (-0.5, INF), scale=2)


@pytest.mark.parametrize(
    "make",
    [
        lambda: equal("d", 0),
        lambda: equal("d", 1, margin=0),
        lambda: equal("d", 1, scale=-1),
        lambda: equal("d", 1, scale=INF),
        lambda: Target("d", (1, 0)),
    ],
)
def test_an_empty_region_or_a_bad_scale_is_refused(make):
    with pytest.raises(ValueError, match="d: the region is empty or the scale"):
        make()


def test_looks_double_twelve_times_unless_stopped():
    assert Looks().sizes() == [1024 * 2**j for j in range(12)]
    assert Looks(128).sizes()[::11] == [128, 262_144]
    assert Looks(largest=4096).sizes() == Looks(largest=8191).sizes() == [1024, 2048, 4096]
    assert Looks(2, 2).sizes() == [2]
    for bad in Looks(1), Looks(largest=1023):
        with pytest.raises(ValueError, match="first look"):
            bad.sizes()


def test_the_record_of_an_unbounded_equality():
    moments = Moments.of(np.random.default_rng(0).normal(-4.1, 1, 2000))
    low, high = ((end + 4) / 2 for end in skew_corrected_t(moments, 0.001))
    found = judge(equal("d", -4, scale=2, margin=0.25), moments, 0.001, seed=5)
    assert found.model_dump() == {
        "label": "d",
        "verdict": "pass",
        "reason": "",
        "replicates": 2000,
        "mean": (moments.mean + 4) / 2,
        "low": low,
        "high": high,
        "region": (-0.25, 0.25),
        "method": "skew-corrected t",
        "level": 0.001,
        "seed": 5,
        "guarantee": "approximate",
        "certified_bound": -low,
        "detectable_effect": pytest.approx(0.25 + high - low),
        "offset_within_margin": True,
        "shift": -4,
        "scale": 2,
        "expected": -4,
    }


def test_the_record_of_a_rate_is_measured_from_its_oracle():
    found = judge(rate("d", 0.25, margin=0.2), Moments(100, 0.29), 0.01, 0)
    low, high = clopper_pearson(29, 100, 0.01)
    assert (found.low, found.high, found.mean) == (low, high, 0.29)
    assert (found.method, found.guarantee, found.verdict) == ("Clopper–Pearson", "exact", "pass")
    assert found.certified_bound == pytest.approx(high - 0.25)
    assert found.detectable_effect == pytest.approx(0.2 + high - low)
    assert not found.offset_within_margin
    assert judge(rate("d", 0.4), Moments(100, 0.29), 0.01, 0).certified_bound == 0.4 - low


def test_a_known_range_gives_bernstein_on_the_claims_scale():
    moments = Moments(1000, 4.0, 50.0)
    found = judge(equal("d", 2).within(3, 8), moments, 0.01, 0)
    assert [found.low, found.high] == [(e - 2) / 2 for e in empirical_bernstein(moments, 5, 0.01)]
    assert (found.method, found.guarantee, found.verdict) == (
        "empirical Bernstein",
        "exact",
        "fail",
    )
    assert not found.offset_within_margin


@pytest.mark.parametrize(("mean", "flagged"), [(0.005, True), (-0.005, True), (0, False)])
def test_a_pass_that_excludes_the_oracle_is_flagged(mean, flagged):
    (found,) = run(alternating(mean, 0.01), equal("d", 0, scale=1)).intervals
    assert (found.verdict, found.offset_within_margin) == ("pass", flagged)


def test_an_interval_that_ends_on_the_oracle_is_not_flagged():
    for mean in 0, 1:
        found = judge(rate("d", mean, margin=0.5), Moments(100, mean), 0.01, 0)
        assert (found.verdict, found.offset_within_margin) == ("pass", False)


def test_only_a_finite_equality_gets_a_certified_bound():
    for draw, target in (alternating(1), positive("d")), (alternating(1, 0), equal("d", 1)):
        (found,) = run(draw, target, largest=1024).intervals
        assert (found.certified_bound, found.detectable_effect) == (None, None)


def test_a_simulated_oracle_widens_each_side():
    moments, claim = Moments.of(alternating(2)(None, 1024)["d"]), equal("d", 2, margin=0.05)
    plain, wide = (judge(t, moments, LEVEL, 0) for t in (claim, claim.simulated(0.005, 0.002)))
    assert [plain.low - wide.low, wide.high - plain.high] == pytest.approx([0.016, 0.016])
    assert claim.simulated(0.005).widening == pytest.approx(0.015)


def test_the_margin_must_be_over_twice_the_widening():
    assert equal("d", 1, margin=0.5).simulated(0, 0.2499).widening == 0.2499
    assert positive("d").simulated(1).widening == 6
    with pytest.raises(ValueError, match="over twice"):
        equal("d", 1, margin=0.5).simulated(0, 0.25)


def test_verdicts_need_strict_inequalities():
    moments = Moments(100, 0.5)
    low, high = clopper_pearson(50, 100, 0.01)
    before, after = np.nextafter(low, 0), np.nextafter(high, 1)
    expected = {
        (before, after): "pass",
        (low, after): "inconclusive",
        (before, high): "inconclusive",
        (high, 1): "inconclusive",
        (0, low): "inconclusive",
        (0.5, 1): "inconclusive",
        (after, 1): "fail",
        (0, before): "fail",
    }
    for region, verdict in expected.items():
        found = judge(Target("d", region, binary=True), moments, 0.01, 0)
        assert (found.verdict, found.reason) == (verdict, "budget" * (verdict == "inconclusive"))


@pytest.mark.parametrize(
    ("mean", "verdict", "replicates"),
    # The half-width is about 6.3/√N: 0.197, 0.139, 0.098, 0.070.
    [(0.21, "pass", 1024), (0.1, "pass", 4096), (-0.08, "fail", 8192), (0, "inconclusive", 2**21)],
)
def test_it_stops_at_the_first_look_that_decides(mean, verdict, replicates):
    found = decide("check", alternating(mean), [positive("d")], seed=0)
    assert (found.verdict, found.replicates, found.moments["d"].n) == (
        verdict,
        replicates,
        replicates,
    )
    assert found.intervals[0].level == LEVEL


def test_no_variation_is_never_a_pass():
    (found,) = run(alternating(1, 0), positive("d"), largest=2048).intervals
    assert (found.verdict, found.reason) == ("inconclusive", "heavy tail or no variation")
    assert (found.low, found.high, found.replicates) == (-INF, INF, 2048)


def test_intervals_share_replicates_and_divide_the_level():
    def draw(rng, n):
        wave = (-1.0) ** np.arange(n)
        return {"early": wave + 1, "late": wave + 0.11, "watched": wave + 5}

    found = run(draw, positive("early"), positive("late"), level=3e-10)
    summary = [(i.label, i.verdict, i.replicates, i.level, i.seed) for i in found.intervals]
    assert summary == [("early", "pass", 1024, 1.5e-10, 7), ("late", "pass", 4096, 1.5e-10, 7)]
    assert (found.replicates, found.moments["watched"].mean, found.moments["watched"].n) == (
        4096,
        5,
        4096,
    )


def test_one_fail_ends_the_check():
    found = run(alternating(0), positive("d"), Target("d", (1, 2)))
    assert [i.verdict for i in found.intervals] == ["inconclusive", "fail"]
    assert (found.verdict, found.replicates) == ("fail", 1024)


def test_combining():
    assert combine(["pass", "inconclusive", "fail"]) == "fail"
    assert combine(["pass", "inconclusive"]) == "inconclusive"
    assert combine(["pass", "pass"]) == "pass"


@pytest.mark.parametrize("first", [128, 1024])
def test_each_block_has_its_own_stream_of_seed_and_id(first):
    seen = []

    def draw(rng, n):
        seen.append((rng.random(), n))
        return alternating(0)(rng, n)

    run(draw, positive("d"), first=first, largest=4 * first)
    digest = int.from_bytes(hashlib.sha256(b"check").digest()[:16], "little")
    assert seen == [
        (np.random.default_rng([7, digest, block]).random(), first) for block in range(4)
    ]


@pytest.mark.parametrize(
    ("value", "target", "message"),
    [
        (math.nan, positive("d"), "d: a replicate is NaN or infinite"),
        (INF, positive("d"), "d: a replicate is NaN or infinite"),
        (-1.1e70, positive("d"), r"or beyond 1e\+70"),
        (0.5, rate("d", 0.5), "d: a replicate is neither 0 nor 1"),
        (2, rate("d", 0.5), "neither 0 nor 1"),
        (1.001, positive("d").within(0, 1), r"d: a replicate lies outside \(0, 1\)"),
        (-0.001, positive("d").within(0, 1), "outside"),
    ],
)
def test_a_bad_replicate_is_never_dropped(value, target, message):
    def draw(last):
        return lambda rng, n: {"d": [*(np.arange(n - 1) % 2), last]}

    assert run(draw(1), target, largest=1024).intervals[0].mean == 0.5
    with pytest.raises(InvalidReplicate, match=message):
        run(draw(value), target)


def test_the_largest_replicates_do_not_overflow():
    assert run(alternating(5e69, 5e69), positive("d")).verdict == "pass"


@pytest.mark.parametrize("size", [1023, 1025])
def test_a_draw_of_another_length_is_refused(size):
    with pytest.raises(InvalidReplicate, match=rf"expected 1024 replicates, got shape \({size},"):
        run(lambda rng, n: {"d": np.ones(size)}, positive("d"))
