"""The report of the README's run. A small page hides faults of scrolling, search and width."""

from fnmatch import fnmatch

import pytest
from browser import chromium, cut_off, firefox, is_on_screen, overflows, visit

import enew
from enew.properties.records.run import Result
from enew.run import tasks

DESK = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 844}
SMALL_PHONE = {"width": 320, "height": 568}
REALLY_RUN = {
    "reference": ["example-knn/table", "example-ridge/table", "confusion-matrix/margins"],
    "sklearn": [
        "f1/invalid-input/*",
        "accuracy/invalid-input/*",
        "*dcg/representation/as-uint8-scores",
        "lrap/representation/as-uint8-scores",
        "stratified-group-kfold/not-empty/one-group-a-fold",
    ],
}
"""Cheap checks that give the page a tour, findings with one cause, and long names."""
CHECK = "sklearn/f1:samples/definition/tiny-weights"
PAUSE_MS = 300
"""Longer than the page waits after a scroll before it remembers the place."""
FOLDED_FINDING = "finding/sklearn/f1/invalid-input"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Every check of the README's run is planned, and all but a few pass without running."""
    run = tasks.run

    def run_a_few(source, batch, *rest):
        globs = REALLY_RUN[source.name]
        real = [
            unit for unit in batch if any(fnmatch(id, glob) for id in unit.checks for glob in globs)
        ]
        done = run(source, real, *rest) if real else tasks.Done([], {}, {})
        others = [id for unit in batch if unit not in real for id in unit.checks]
        done.results.extend(Result(id=id, verdict="pass", cases=40) for id in others)
        return done

    out = tmp_path_factory.mktemp("full-size")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tasks, "run", run_a_few)
        whole = enew.check(["reference", "sklearn"], effort="quick", jobs=1, out=out)
    assert len(whole.results) > 9000
    return out / "index.html"


@pytest.fixture(scope="module", params=[chromium, pytest.param(firefox, marks=pytest.mark.slow)])
def loaded(request, report):
    """The tests share one tab, because the page takes seconds to load."""
    with request.param() as browser, visit(browser, report, viewport=DESK) as page:
        yield page


@pytest.fixture
def page(loaded):
    loaded.set_viewport_size(DESK)
    loaded.evaluate("clearFilter()")
    return loaded


def settle(page):
    page.evaluate("new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))")


def height_on_screen(locator):
    settle(locator.page)
    return locator.evaluate("each => each.getBoundingClientRect().top")


def go_back(page):
    page.evaluate("""new Promise((done) => {
        addEventListener("popstate", () => done(), { once: true });
        history.back();
    })""")


def is_uncovered(page, selector):
    """On the screen, and not under the bars that stay at its top."""
    settle(page)
    return page.locator(selector).first.evaluate("""each => {
        const { left, top } = each.getBoundingClientRect();
        return each.contains(document.elementFromPoint(left + 5, top + 5));
    }""")


def matching(page):
    return page.evaluate("all('.checks > li:not([hidden])').map((row) => row.id)")


def verdict_counts(page):
    chips = map(str.split, page.locator("#filter .v").all_inner_texts())
    return {verdict: int(number.replace(",", "")) for number, verdict in chips}


def test_a_check_found_by_search_stays_in_place_after_a_reload(page):
    page.fill("#search", "f1 tiny")
    page.click(f".checks a[href='#{CHECK}']")
    page.locator(":target").evaluate("row => row.scrollIntoView({ block: 'center' })")
    before = height_on_screen(page.locator(":target"))
    page.evaluate("pause => new Promise((go) => setTimeout(go, pause))", PAUSE_MS)
    page.reload()
    assert page.get_attribute(":target", "id") == CHECK
    assert height_on_screen(page.locator(":target")) == pytest.approx(before, abs=2)
    assert is_uncovered(page, ":target")


def test_the_menu_lists_the_sections_in_the_order_of_the_page(page):
    menu = page.evaluate("all('nav a').map((link) => link.hash.slice(1))")
    sections = page.evaluate("all('main > section').map((section) => section.id)")
    assert {"findings", "side-by-side"} <= set(menu) & set(sections)
    assert [id for id in menu if id in sections] == [id for id in sections if id in menu]


def test_back_from_a_check_returns_to_the_place_in_the_tour(page):
    page.click("nav a[href='#tour']")
    link = page.locator("#tour .source a").last
    link.evaluate("link => link.scrollIntoView({ block: 'center' })")
    before = height_on_screen(link)
    assert not is_on_screen(page, "#tour h2")
    link.click()
    assert is_uncovered(page, ".checks > :target")
    go_back(page)
    assert height_on_screen(link) == pytest.approx(before, abs=2)


def test_back_from_a_finding_returns_to_the_search(page):
    page.fill("#search", "f1/invalid-input sklearn")
    link = page.locator(f".checks a[href='#{FOLDED_FINDING}']").first
    link.hover()  # scrolls as the click would
    before = height_on_screen(link)
    link.click()
    go_back(page)
    assert height_on_screen(link) == pytest.approx(before, abs=2)
    assert page.input_value("#search") == "f1/invalid-input sklearn"


def test_search_finds_a_function_by_its_full_name(page):
    page.fill("#search", "sklearn.metrics.f1_score")
    assert CHECK in matching(page)
    whose = page.evaluate("all('.topic > details:not([hidden])').map((box) => box.dataset.whose)")
    assert {(words.split()[0], words.split()[-1]) for words in whose} == {("sklearn", "f1_score")}
    page.fill("#search", "sklearn.metrics.no_such_score")
    assert matching(page) == []


@pytest.mark.parametrize(
    ("words", "check"),
    [
        ("stratified-group-kfold/empty-split", "stratified-group-kfold/not-empty/one-group-a-fold"),
        ("Wrong on whole scores in a uint8 array", "lrap/representation/as-uint8-scores"),
    ],
)
def test_search_finds_a_finding_by_its_id_or_its_words(page, words, check):
    assert words in page.text_content("#findings")
    page.fill("#search", words)
    assert f"sklearn/{check}" in matching(page)
    assert verdict_counts(page)["pass"] == 0


def test_each_verdict_counts_the_checks_that_ticking_it_shows(page):
    unfiltered = verdict_counts(page)
    page.fill("#search", "f1_score")
    counts = verdict_counts(page)
    assert sum(counts.values()) == len(matching(page))
    assert 0 < counts["warn"] < unfiltered["warn"]
    page.check("#filter [value=warn]")
    assert len(matching(page)) == counts["warn"]
    assert verdict_counts(page) == counts
    page.select_option("#subject", "1")
    assert verdict_counts(page)["warn"] == 0


def test_a_link_opens_a_finding_that_is_folded_inside_another(page):
    assert page.locator(f".others > [id='{FOLDED_FINDING}']").count() == 1
    page.evaluate("all('#findings details').forEach((box) => (box.open = false))")
    page.click(f".functions a[href='#{FOLDED_FINDING}']")
    assert is_uncovered(page, ":target > summary")
    assert is_uncovered(page, ":target .example")


def test_no_row_gives_a_function_the_name_of_its_wrapper(page):
    names = set(page.evaluate("all('code, small').map((x) => x.textContent)"))
    assert "f1_score" in names
    assert not names & {"partial", "fast", "<lambda>"}


def test_a_shared_link_says_whose_function_it_is(page, report):
    page.set_viewport_size(PHONE)
    page.goto("about:blank")
    page.goto(f"{report.as_uri()}#{CHECK}")
    subject, _version, function = page.inner_text(":target .whose").split()
    assert (subject, function) == ("sklearn", "f1_score")
    assert is_uncovered(page, ":target .whose")
    assert is_on_screen(page, ":target")


def test_the_menu_is_within_reach_on_a_phone(page):
    page.set_viewport_size(PHONE)
    page.evaluate("scrollTo(0, document.body.scrollHeight / 2)")
    assert is_uncovered(page, "#open-menu")
    page.click("#open-menu")
    page.click("nav a[href='#findings']")
    assert not page.locator("nav").is_visible()
    assert is_uncovered(page, "#findings h2")


def test_nothing_overflows_a_small_phone(page):
    page.set_viewport_size(SMALL_PHONE)
    # Rows that simply pass are all alike, and thousands of them take long to lay out.
    page.evaluate("all('.checks > li:empty').slice(500).forEach((row) => row.remove())")
    assert cut_off(page) == []
    assert not overflows(page)
    page.reload()  # gives the next test its rows back
