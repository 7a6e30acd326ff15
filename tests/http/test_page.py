import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import tool
from tests.http.conftest import JAPANESE_TITLE, MARKUP, TOKEN

pytestmark = pytest.mark.xdist_group("http")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium"))


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


def classify(page, text, themes=""):
    page.get_by_label("Abstract").fill(text)
    page.get_by_label("F-term themes").fill(themes)
    page.get_by_role("button", name="Classify").click()
    return page.locator("#answer")


def test_curves_are_drawn_and_nothing_comes_from_elsewhere(page, demo):
    urls, complaints = [], []
    page.on("request", lambda request: urls.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(demo.url)
    page.get_by_label("Task").select_option("cpc")
    expect(page.locator("#charts polyline")).to_have_count(2 * 6)
    expect(page.locator("#legend")).to_contain_text("ensemble (served) MAP 0.")
    expect(page.get_by_role("status")).to_have_text("running")
    assert page.locator("#charts polyline.served").first.bounding_box()["height"] > 20
    assert set(urls) == {f"{demo.url}/", f"{demo.url}/page/overview"}
    assert not complaints


def test_markup_in_a_title_stays_text_beside_its_confirmed_label(page, demo):
    page.goto(demo.url)
    row = page.locator("#recent tr", has_text="marked-up").filter(has_text="cpc")
    expect(row).to_contain_text(MARKUP)
    expect(row.locator(".chip.right")).to_have_text("F04D ✓")
    expect(row.locator("td").last).to_have_text("F04D")
    expect(page.locator("#recent img, #recent b")).to_have_count(0)
    assert page.title() == "patentd"


def test_japanese_is_shown_and_classified(page, demo):
    page.goto(demo.url)
    row = page.locator("#recent tr", has_text=JAPANESE_TITLE).filter(has_text="fterm 5H029")
    expect(row).to_contain_text("waiting")
    answer = classify(page, "正極活物質と固体電解質を備えるリチウム電池。", "5H029")
    expect(answer).to_contain_text("fterm 5H029")
    best = answer.locator("table").first.locator("tr").nth(1)
    expect(best).to_contain_text("H01M")
    expect(best).to_contain_text("電池")


def test_an_empty_box_is_explained(page, demo):
    page.goto(demo.url)
    expect(classify(page, "")).to_contain_text("no_text")


def test_a_phone_needs_no_sideways_scrolling(page, demo):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(demo.url)
    expect(classify(page, "lithium battery anode")).to_contain_text("H01M")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_page_asks_for_the_token(page, guarded):
    page.goto(guarded[0].url)
    for token, status in (("wrong", "wrong token"), (TOKEN, "running")):
        expect(page.locator("main")).to_be_hidden()
        page.get_by_label("Access token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("status")).to_have_text(status)
    expect(page.locator("main")).to_be_visible()
