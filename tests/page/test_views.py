"""The views beside the desk, and what the page says when something is wrong."""

import re
import signal

import pytest
from playwright.sync_api import expect

from tests.http.conftest import JAPANESE_TITLE, MARKUP
from tests.office import BATTERY, patent
from tests.page.browser import charted, cut_off

pytestmark = pytest.mark.xdist_group("page")


def classify(page, text, themes=""):
    page.get_by_role("link", name="Classify").click()
    page.get_by_label("Abstract").fill(text)
    page.get_by_label("F-term themes").fill(themes)
    page.get_by_role("button", name="Classify").click()
    return page.locator("#answer")


def test_curves_are_drawn_and_explained_and_nothing_comes_from_elsewhere(page, demo):
    urls, complaints = [], []
    page.on("request", lambda request: urls.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(f"{demo.url}/#/learning")
    curves = {each["label"]: each["data"] for each in charted(page, "MAP")["datasets"]}
    assert len(curves) == 6 and len({point["y"] for point in curves["ensemble"]}) > 1
    expect(page.locator("#legend")).to_contain_text(re.compile(r"ensemble \(served\)MAP 0\."))
    assert all(page.locator("#legend .note").all_text_contents())
    expect(page.locator(".glossary dt")).to_have_text(["MAP", "F1", "auto"])
    row = page.locator("#recent details", has_text="marked-up").filter(has_text="cpc")
    expect(row).to_contain_text(MARKUP)
    expect(row.locator(".chip.hit")).to_have_text("✓ F04D")
    themed = page.locator("#recent details", has_text=JAPANESE_TITLE).filter(has_text="5H029, ")
    expect(themed).to_contain_text("waiting")
    assert all(url.startswith(demo.url) for url in urls)
    assert not complaints


def test_a_wrong_prediction_opens_with_its_reasons_and_stays_put(page, served, writer):
    writer.post("/v1/patents", json=patent("wrong", labels={"cpc": ["C07K1/04"]}))
    page.goto(f"{served.url}/#/learning")
    row = page.locator("#recent details").first
    expect(row.locator(".chip")).to_contain_text(["✗ H01M10/05", "+ C07K1/04"])
    row.locator("summary").click()
    expect(row.locator("li", has_text=BATTERY).first).to_contain_text(
        re.compile("anode|cathode|lithium")
    )
    page.mouse.move(0, 0)
    writer.post("/v1/patents", json=patent("newer"))
    expect(page.get_by_text("held while you read")).to_be_visible()
    expect(row).to_contain_text("wrong")
    row.locator("summary").click()
    page.mouse.move(0, 0)
    expect(row).to_contain_text("newer")


def test_japanese_reasons_are_words_marked_in_the_text(page, demo):
    page.goto(demo.url)
    answer = classify(page, "正極活物質と固体電解質を備えるﾘﾁｳﾑ電池。", "5H029")
    expect(answer).to_contain_text("fterm 5H029")
    best = answer.locator(".labels li").first
    expect(best).to_contain_text("H01M")
    words = best.locator(".reasons span").all_text_contents()
    assert "電池" in words and "リチウム" in words
    assert not {"リチ", "チウ", "ウム", "極活", "質と", "を備"} & {*words}
    expect(page.locator("#evidence mark", has_text="ﾘﾁｳﾑ電池")).to_have_count(1)


def test_each_trouble_gets_a_sentence_and_no_answer_outlives_its_text(page, demo):
    page.goto(demo.url)
    expect(classify(page, "")).to_have_text(re.compile("^There is no text to classify"))
    expect(classify(page, "pump", "?")).to_have_text(re.compile("^A symbol was not understood"))
    expect(classify(page, "리튬 이차 전지의 양극")).to_contain_text(
        "No task takes the language ko."
    )
    expect(classify(page, "zeppelin mooring gantry")).to_contain_text("knows no word of this text")
    answer = classify(page, "lithium battery anode")
    expect(answer).to_contain_text("H01M")
    page.get_by_label("Abstract").fill("a pump")
    expect(answer).to_be_empty()
    page.context.set_offline(True)
    expect(classify(page, "a pump")).to_contain_text("The daemon cannot be reached.")


def test_a_frozen_daemon_shows_as_stale(page, demo):
    page.goto(demo.url)
    expect(page.get_by_role("status")).to_have_text("running")
    demo.process.send_signal(signal.SIGSTOP)
    try:
        expect(page.get_by_role("status")).to_have_text("stale")
        expect(page.locator("#warnings")).to_contain_text("may be out of date")
    finally:
        demo.process.send_signal(signal.SIGCONT)
    expect(page.get_by_role("status")).to_have_text("running")
    expect(page.locator("#warnings")).to_be_empty()


def test_the_choice_of_task_follows_the_daemons_tasks(page, demo):
    page.goto(f"{demo.url}/#/learning")
    page.get_by_label("Task").select_option("fi")
    page.reload()
    expect(page.get_by_label("Task")).to_have_value("fi")

    def after_a_rebuild(route):
        summary = route.fetch().json()
        del summary["tasks"]["fi"]
        summary["tasks"]["cpc"]["suspended"] = "the patents have changed"
        route.fulfill(json=summary)

    page.route("**/page/summary", after_a_rebuild)
    expect(page.get_by_label("Task")).to_have_value("cpc")
    expect(page.get_by_role("option", name="fi", exact=True)).to_have_count(0)
    expect(page.locator("#warnings")).to_contain_text(re.compile("cpc.*The patents have changed"))
    page.unroute_all(behavior="wait")


def test_nothing_is_cut_off_on_a_phone(page, demo):
    page.set_viewport_size({"width": 340, "height": 700})
    for view, part in (
        ("review", "#queue li"),
        ("learning", "#recent details"),
        ("portfolio", "canvas"),
        ("search?words=pump", ".hits li"),
    ):
        page.goto(f"{demo.url}/#/{view}")
        expect(page.locator(part).first).to_be_visible()
        assert cut_off(page) == []
    expect(classify(page, "lithium battery anode")).to_contain_text("H01M")
    assert cut_off(page) == []


def test_the_figures_of_one_task_never_stand_under_anothers_name(page, demo):
    for view, route, figures in (
        ("learning", "**/page/overview?*", "#legend"),
        ("quality", "**/page/report?*", ".report"),
    ):
        page.goto(f"{demo.url}/#/{view}")
        page.get_by_label("Task").select_option("cpc")
        if view == "quality":
            page.get_by_label("Patents", exact=True).select_option("With the back-file")
        expect(page.locator(figures).first).to_be_visible()
        page.route(route, lambda request: request.abort())
        page.get_by_label("Task").select_option("ipc")
        expect(page.get_by_role("alert")).to_be_visible()
        expect(page.locator(figures)).to_have_count(0)


def test_quality_sorts_thin_and_empty_rows_last_and_keeps_easy_cases_apart(page, demo):
    rows = [
        {"key": "once", "case": "", "cases": 1, "map": 0.0, "auto_precision": 1.0},
        {"key": "good", "case": "", "cases": 50, "map": 0.9, "auto_precision": None},
        {"key": "poor", "case": "", "cases": 20, "map": 0.4, "auto_precision": 0.5},
        {"key": "good", "case": "relative", "cases": 30, "map": 1.0, "auto_precision": None},
    ]
    page.route("**/page/report?*", lambda route: route.fulfill(json=rows))
    page.goto(f"{demo.url}/#/quality")
    page.get_by_label("By", exact=True).select_option("label")
    keys = page.locator(".report").first.locator("tbody .symbol")
    expect(keys).to_have_text(["good", "poor", "once"])
    expect(page.get_by_role("table", name="labelled relative")).to_contain_text("1.000")
    page.get_by_role("button", name="MAP").first.click()
    expect(keys).to_have_text(["poor", "good", "once"])
    page.set_viewport_size({"width": 340, "height": 700})
    page.get_by_label("Order").select_option("auto right, highest first")
    expect(keys).to_have_text(["poor", "once", "good"])


def test_quality_has_a_report_by_unit(page, served, writer):
    writer.post("/v1/patents", json=patent("for-a-unit"))
    page.goto(f"{served.url}/#/quality")
    page.get_by_label("By", exact=True).select_option("unit")
    backlog = page.locator(".report tr", has_text="Batteries").locator("[data-name=Backlog]")
    expect(backlog).to_have_text(re.compile("^[1-9]"))


def test_the_page_says_what_is_still_to_be_unlearned(page, demo):
    def with_repairs_owed(route):
        owed = {"owed": 3, "erased": 1, "oldest_at": 1e9, "blocked": 2, "running": True}
        route.fulfill(json=route.fetch().json() | {"owed": owed})

    page.route("**/page/summary", with_repairs_owed)
    page.goto(demo.url)
    expect(page.locator("#owed")).to_have_text("unlearning 3 patents")
    expect(page.locator("#warnings")).to_contain_text("cannot unlearn 2 patents")
    page.unroute_all(behavior="wait")
    expect(page.locator("#owed")).to_have_count(0)
