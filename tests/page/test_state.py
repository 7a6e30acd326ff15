"""The page never acts on, or shows, what is no longer so: under `serve` and under `run`."""

import re
from itertools import count

import pytest
from playwright.sync_api import expect

from scripts import synthetic
from scripts.broker import free_port
from scripts.harness import Daemon, patentd, wait_until
from tests.http.conftest import WRITE
from tests.office import BATTERY, IMAGE, PUMP, label, patent
from tests.page.browser import accepted, confirm, go_to, press, wait_for_patent

pytestmark = pytest.mark.xdist_group("page")

# The daemon learns what one test confirms, and would suggest it to the next.
_NEW_SYMBOLS = (f"C07K{group}/04" for group in count(2))


@pytest.fixture
def added():
    return next(_NEW_SYMBOLS)


def open_from_queue(page, patent_id):
    page.locator("#queue").get_by_role("link", name=patent_id).click()
    wait_for_patent(page, patent_id)


def add_label(page, symbol):
    press(page, "a")
    page.keyboard.type(f"{symbol}\n")
    expect(accepted(page).last).to_have_text(symbol)


def test_a_second_enter_confirms_nothing_unseen(desk, added):
    page, held = desk.page, []
    desk.send(patent("unseen"), patent("hasty"))
    open_from_queue(page, "hasty")
    page.route("**/page/scheme?*query=*", lambda route: held.append(route))
    press(page, "a")
    page.keyboard.insert_text(added)
    press(page, "Enter", "Enter")
    wait_until(lambda: page.title() and held)[0].continue_()
    expect(accepted(page).last).to_have_text(added)
    assert desk.confirmed("hasty") == []

    # From within the page, so that the second Enter comes at once on a slow machine too.
    page.evaluate("""() => new MutationObserver((_, observer) => {
        const shown = document.querySelector("#work:not([inert]) .facts .symbol");
        if (shown?.textContent !== "unseen") return;
        observer.disconnect();
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    }).observe(document.body, { subtree: true, childList: true })""")
    confirm(page)
    wait_for_patent(page, "unseen")
    expect(page.get_by_role("button", name="Confirm", exact=True)).to_be_enabled()
    expect(page.locator("#notice")).to_contain_text("Confirmed hasty")
    assert added in wait_until(lambda: desk.confirmed("hasty"))
    assert desk.confirmed("unseen") == []


def test_edits_outlast_a_look_at_a_precedent_and_hold_up_a_reload(desk, added):
    page = desk.page
    desk.send(patent("edited"))
    open_from_queue(page, "edited")
    add_label(page, added)
    symbols = accepted(page).all_text_contents()
    page.locator("#precedents a").first.click()
    expect(page.locator("#editor")).to_contain_text("confirmed; change it")
    expect(page.locator("#queue a[href$='/edited'] .chip")).to_have_text("edited")
    go_to(page, "Learning")
    page.go_back()
    page.go_back()
    wait_for_patent(page, "edited")
    expect(accepted(page)).to_have_text(symbols)
    leaving = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    assert page.evaluate(leaving)
    page.get_by_role("button", name="Start again").click()
    expect(accepted(page)).to_have_text(symbols[:-1])
    assert not page.evaluate(leaving)


def test_a_patent_that_a_colleague_retracts_returns_to_the_queue(desk):
    page = desk.page
    desk.send(patent("after-it"), patent("returning"))
    open_from_queue(page, "returning")
    confirm(page)
    wait_for_patent(page, "after-it")
    row = page.locator("#queue a[href$='/returning']")
    expect(row).to_have_count(0)
    wait_until(lambda: desk.confirmed("returning"))
    desk.send(label("returning", source="bob"))
    expect(row).to_have_count(1)
    total = desk.client.get("/v1/review", params={"task": "cpc"}).json()["total"]
    expect(page.locator("#waiting")).to_have_text(f"{total} waiting")


def test_undo_goes_back_through_corrections_and_past_one_made_elsewhere(desk, added):
    page = desk.page
    desk.send(patent("rest"), patent("elsewhere", PUMP), patent("twice"))
    open_from_queue(page, "twice")
    first = accepted(page).all_text_contents()
    confirm(page)
    wait_for_patent(page, "elsewhere")
    desk.open("twice")
    expect(page.locator("#work:not([inert])")).to_contain_text("confirmed; change it")
    add_label(page, added)
    confirm(page)
    expect(page.locator("#history li").first).to_contain_text(added)
    open_from_queue(page, "elsewhere")
    confirm(page)
    wait_for_patent(page, "rest")
    wait_until(lambda: desk.confirmed("elsewhere"))
    desk.send(label("elsewhere", IMAGE, source="ann"))

    press(page, "u")
    expect(page.locator("#notice")).to_contain_text("Nothing was undone. ann has confirmed")
    press(page, "u")
    wait_for_patent(page, "twice")
    expect(accepted(page)).to_have_text(first)
    press(page, "u")
    expect(page.locator("#history li").first).to_contain_text("ann retracted")
    assert (desk.confirmed("twice"), desk.confirmed("elsewhere")) == ([], [IMAGE])


def test_every_view_recovers_by_itself_after_a_restart(page, tmp_path):
    state = "--state", tmp_path / "state"
    serve = "serve", *state, f"--set=http.port={free_port()}"
    patentd("replay", synthetic.write(tmp_path / "a.jsonl", synthetic.corpus(12)), *state)
    tabs = [page, *(page.context.new_page() for _ in range(3))]
    reader, late, quality, learning = tabs
    with Daemon(*serve) as daemon:
        url = daemon.wait_ready().url
        for tab, place in zip(tabs, ("patents/P1", "review", "quality", "learning"), strict=True):
            tab.goto(f"{url}/#/{place}")
        expect(reader.get_by_role("button", name="Confirm", exact=True)).to_be_disabled()
        quality.get_by_label("Patents", exact=True).select_option("With the back-file")
        expect(quality.locator(".report td").first).to_have_text("12")
        expect(late.locator("#waiting")).to_be_visible()
        expect(learning.locator("#recent summary").first).to_be_visible()
    late.goto(f"{url}/#/patents/P2")
    learning.locator("#recent summary").first.click()
    for tab in (late, learning):
        expect(tab.get_by_text("cannot be reached. Try again").first).to_be_visible()

    more = [patent("more", labels={"cpc": [BATTERY]})]
    patentd("replay", synthetic.write(tmp_path / "b.jsonl", more), *state)
    with Daemon(*serve, WRITE):
        expect(reader.get_by_role("button", name="Confirm", exact=True)).to_be_enabled()
        wait_for_patent(late, "P2")
        expect(quality.locator(".report td").first).to_have_text("13")
        expect(learning.locator("#recent [open]")).to_contain_text(re.compile("Open the patent"))
