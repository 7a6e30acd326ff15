"""An examiner's work in a real browser: under `serve`, under Kafka, and behind a proxy."""

import re

import pytest
from playwright.sync_api import expect

from scripts.harness import wait_until
from tests.http.conftest import MARKUP, READ_ONLY_TOKEN, TOKEN, client_of
from tests.http.test_writing import confirmed
from tests.office import BATTERY, IMAGE, PUMP, label, patent
from tests.page.browser import (
    accepted,
    confirm,
    cut_off,
    give_name,
    go_to,
    nginx,
    press,
    sign_in,
    wait_for_patent,
)

pytestmark = pytest.mark.xdist_group("page")


def add(client, *records):
    for record in records:
        assert client.post("/v1/patents", json=record).status_code == 202


def test_a_patent_is_reviewed_and_the_review_undone_by_keyboard_alone(page, served, writer):
    add(writer, patent("next"), patent("other", PUMP), patent("first"))
    page.goto(served.url)
    page.get_by_label("Order").select_option("newest")
    page.get_by_label("Unit").select_option("Batteries")
    expect(page.locator("#queue li").nth(1)).to_contain_text("next")
    press(page, "Escape", "Enter")
    wait_for_patent(page, "first")
    suggested = writer.post("/v1/classify", json=patent("first")).json()["tasks"]["cpc"]["selected"]
    expect(accepted(page)).to_have_text(suggested)
    expect(page.locator(".path")).to_contain_text(re.compile("BATTERIES.*Rechargeable cells"))
    expect(page.locator("#patent mark").first).to_be_visible()
    expect(page.locator("#precedents li").first).to_contain_text(BATTERY)
    expect(page.locator("#precedents")).to_contain_text(re.compile(r"among \d+ patents"))

    press(page, *["Space", "j"] * len(suggested), "a")
    page.keyboard.type("sealing rings\n")
    expect(accepted(page)).to_have_text([PUMP])
    press(page, "a")
    picker = page.locator("#found")
    for key, chosen in (("ArrowLeft", "F04D29/00"), ("ArrowLeft", "F04D"), ("ArrowLeft", "F04")):
        expect(picker.get_by_role("option").first).to_be_visible()
        press(page, key)
        expect(picker.get_by_role("option", selected=True).locator(".symbol")).to_have_text(chosen)
    page.keyboard.type("h01m 10/05")
    press(page, "ArrowRight")
    expect(picker.get_by_role("option")).to_have_text(
        [re.compile("Lithium"), re.compile("Assembly")]
    )
    press(page, "ArrowDown", "Enter")
    expect(accepted(page)).to_have_count(2)
    press(page, "m", "Enter")
    give_name(page, "ann")
    wait_for_patent(page, "next")
    assert confirmed(writer, "first") == [(["H01M10/058", PUMP], "ann")]
    expect(page.locator("#queue a[href$='/first']")).to_have_count(0)

    press(page, "u")
    wait_for_patent(page, "first")
    assert confirmed(writer, "first") == []
    expect(accepted(page).first).to_have_text(BATTERY)
    assert not {"H01M10/058", PUMP} & {*accepted(page).all_text_contents()}
    expect(page.locator("#history li").first).to_contain_text("ann retracted")
    expect(page.locator("#queue a[href$='/first']")).to_have_count(1)


def test_long_shots_are_not_ticked(page, served):
    ranking = [{"label": "A", "probability": 0.3}, {"label": "B", "probability": 0.26}]
    likely = {"selected": list("ABCD"), "ranking": [*ranking, {"label": "C", "probability": 0.09}]}
    unlikely = {
        "selected": list("AB"),
        "ranking": [each | {"probability": 0.1} for each in ranking],
    }
    page.goto(served.url)
    script = "async (answers) => answers.map((await import('./page/files/label-set.js')).ticked)"
    assert page.evaluate(script, [likely, unlikely]) == [["A", "B"], ["A"]]


def test_a_colleagues_label_is_announced_and_never_overwritten(page, served, writer):
    add(writer, patent("shared"))
    page.goto(f"{served.url}/#/patents/shared")
    wait_for_patent(page, "shared")
    writer.post("/v1/labels", json=label("shared", IMAGE, source="bob"))
    expect(page.locator("#editor")).to_contain_text(f"bob confirmed cpc {IMAGE} meanwhile")
    press(page, "Enter")
    give_name(page, "ann")
    expect(page.locator("#editor")).to_contain_text("Yours is not stored")
    assert confirmed(writer, "shared") == [([IMAGE], "bob")]

    page.get_by_role("button", name="Show theirs").click()
    expect(accepted(page)).to_have_text([IMAGE])
    page.get_by_role("checkbox").nth(2).click()
    expect(accepted(page)).to_have_count(2)
    press(page, "3", "2", "Enter")
    expect(page.locator("#notice")).to_contain_text("Confirmed shared")
    writer.post("/v1/labels", json=label("shared", PUMP, source="bob"))
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#notice")).to_contain_text("Nothing was undone. bob has confirmed")
    assert confirmed(writer, "shared") == [([PUMP], "bob")]


def test_a_number_opens_its_patent_in_which_markup_stays_text(page, served, writer):
    symbols = [f"G06T7/{number}" for number in range(10, 22)]
    labels = {"cpc": symbols, "tech": [MARKUP.replace("/", "")]}
    add(writer, patent("US8930553", title=MARKUP + "x" * 90, labels=labels, source=MARKUP))
    page.goto(served.url)
    expect(page.get_by_role("status")).to_have_text("running")
    page.keyboard.type("/US 8,930,553 B2\n")
    wait_for_patent(page, "US8930553")
    page.reload()
    expect(page.locator("#patent h2")).to_contain_text(MARKUP)
    expect(accepted(page)).to_have_text(symbols)
    expect(accepted(page, "tech")).to_have_text(labels["tech"])
    expect(page.locator(".verdicts .missed")).to_have_count(13)
    expect(page.locator(".verdicts .extra").first).to_be_visible()
    expect(page.locator("img, b")).to_have_count(0)
    page.set_viewport_size({"width": 340, "height": 700})
    assert cut_off(page) == []
    page.keyboard.type("/8930554\n")
    expect(page.locator("#notice")).to_contain_text("No stored patent has the number 8930554.")


def test_an_own_scheme_takes_new_labels_and_none_of_these(page, served, writer):
    add(writer, patent("own", labels={"cpc": [BATTERY]}))
    page.goto(f"{served.url}/#/patents/own")
    page.get_by_label("Task").select_option("tech")
    expect(page.get_by_role("region", name="cpc", exact=True)).to_have_count(0)
    for typed in ("電池/正極", "(none)"):
        page.get_by_role("button", name="Add label").click()
        page.keyboard.insert_text(typed)
        press(page, "Enter")
        expect(accepted(page, "tech").last).to_have_text(typed)
    expect(accepted(page, "tech")).to_have_text(["(none)"])
    page.get_by_role("button", name="Confirm", exact=True).click()
    give_name(page, "ann")
    assert wait_until(lambda: confirmed(writer, "own")[1:]) == [(["(none)"], "ann")]


def test_under_kafka_a_confirmation_and_its_undoing_go_through_the_topic(page, guarded, running):
    daemon, topics = guarded
    topics.send("patents", [patent("k-next", PUMP), patent("k-first")])
    with client_of(daemon, TOKEN) as client:
        wait_until(lambda: client.get("/v1/patents/k-first").is_success)
    page.goto(daemon.url)
    sign_in(page, TOKEN)
    page.get_by_label("Task").select_option("cpc")
    page.get_by_label("Order").select_option("newest")
    page.reload()
    expect(page.get_by_label("Task")).to_have_value("cpc")
    page.get_by_role("link", name="k-first").click()
    wait_for_patent(page, "k-first")
    symbols = accepted(page).all_text_contents()
    confirm(page)
    give_name(page, "ann")
    wait_for_patent(page, "k-next")
    press(page, "u")
    wait_for_patent(page, "k-first")
    expect(page.locator("#history li").first).to_contain_text("ann retracted")
    sent = [each for each in topics.read("labels") if each["id"] == "k-first"]
    assert sent == [label("k-first", *symbols, source="ann"), label("k-first", source="ann")]


def test_a_wrong_token_is_named_and_a_read_only_one_can_be_changed(page, guarded):
    with client_of(guarded[0], TOKEN) as client:
        add(client, patent("k-read"))
        wait_until(lambda: client.get("/v1/patents/k-read").is_success)
    page.goto(f"{guarded[0].url}/#/patents/k-read")
    sign_in(page, "wrong")
    expect(page.locator("#sign-in").get_by_role("alert")).to_have_text("The token is wrong.")
    expect(page.locator("main")).to_have_count(0)
    sign_in(page, READ_ONLY_TOKEN)
    expect(page.locator("#editor")).to_contain_text("this token may only read")
    expect(page.get_by_role("button", name="Confirm", exact=True)).to_be_disabled()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("status")).to_have_text("needs a token")
    assert READ_ONLY_TOKEN not in page.evaluate("JSON.stringify(sessionStorage)")
    sign_in(page, TOKEN)
    expect(page.get_by_role("button", name="Confirm", exact=True)).to_be_enabled()


def test_behind_a_proxy_all_stays_below_its_path(page, running, tmp_path):
    with client_of(running, TOKEN) as client:
        add(client, patent("a/../b #1"))
        wait_until(lambda: client.get("/v1/patents", params={"number": "a/../b #1"}).json())
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    with nginx(tmp_path, running.url) as proxy:
        page.goto(f"{proxy}/tools/patentd")
        sign_in(page, TOKEN)
        page.get_by_label("Patent number").fill("a/../b #1")
        press(page, "Enter")
        wait_for_patent(page, "a/../b #1")
        page.reload()
        wait_for_patent(page, "a/../b #1")
        confirm(page)
        give_name(page, "behind")
        expect(page.locator("#notice")).to_contain_text("Confirmed a/../b #1")

        go_to(page, "Quality")
        page.get_by_label("By", exact=True).select_option("source")
        expect(page.locator(".report tr", has_text="behind").locator("td").first).to_have_text("1")
        page.set_viewport_size({"width": 340, "height": 700})
        assert cut_off(page) == []
        for name, start in (
            ("Report as CSV", b"behind"),
            ("Every patent as Excel", b"xl/workbook"),
        ):
            with page.expect_download() as download:
                page.get_by_role("button", name=name).click()
            assert start in download.value.path().read_bytes()
    assert all(url.startswith(f"{proxy}/tools/patentd") for url in urls)


def test_another_sites_page_cannot_write(page, served, writer, tmp_path):
    with nginx(tmp_path, served.url) as other_site:
        page.goto(other_site)
        with page.expect_response(f"{served.url}/v1/labels") as sent:
            script = "([url, body]) => fetch(url, {method: 'POST', mode: 'no-cors', body})"
            body = '{"id": "foreign", "labels": {"cpc": ["H01M"]}}'
            page.evaluate(script, [f"{served.url}/v1/labels", body])
    assert sent.value.status == 403
    assert writer.get("/v1/patents/foreign").status_code == 404
