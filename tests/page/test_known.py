"""An examiner starts from what is known: a subclass, a main group, or a relative's labels."""

import re

import pytest
from playwright.sync_api import expect

from scripts.harness import wait_until
from tests.office import PUMP, label, patent
from tests.page.browser import accepted, confirm, press, wait_for_patent

pytestmark = [
    pytest.mark.xdist_group("page"),
    pytest.mark.parametrize("desk", ["serve"], indirect=True),
]

TABLET = "A61K9/20"


def offered(page):
    return page.locator("#editor .labels .symbol")


def test_a_walk_ranks_each_level_under_the_one_accepted_above_it(desk):
    page = desk.page
    desk.send(patent("walked", TABLET, title="impeller"))
    desk.open("walked")
    wait_for_patent(page, "walked")
    expect(accepted(page).first).to_have_text(TABLET)
    press(page, "w")
    expect(offered(page).first).to_have_text("A61K")
    press(page, str(offered(page).all_text_contents().index("F04D") + 1))
    expect(offered(page)).to_have_text(["F04D29"])
    expect(page.locator("#precedents h3")).to_contain_text("under F04D")
    precedents = page.locator("#precedents li")
    expect(precedents.first).to_be_visible()
    expect(precedents.filter(has_not_text="F04D")).to_have_count(0)
    press(page, "ArrowRight")
    expect(accepted(page)).to_have_text([PUMP])
    assert all(each.startswith("F04D29/") for each in offered(page).all_text_contents())

    press(page, "w")
    expect(offered(page).first).to_have_text("A61K")
    press(page, "1")
    expect(offered(page).first).to_have_text("A61K9")
    press(page, "1")
    expect(accepted(page)).to_contain_text([PUMP, TABLET])
    symbols = accepted(page).all_text_contents()
    confirm(page)
    expect(page.locator("#notice")).to_contain_text("Confirmed walked")
    assert desk.confirmed("walked") == symbols


def test_a_subclass_alone_leaves_the_patent_in_the_queue_under_it(desk):
    page = desk.page
    desk.send(patent("beside-it"), patent("shallow", TABLET))
    page.locator("#queue").get_by_role("link", name="shallow").click()
    wait_for_patent(page, "shallow")
    press(page, "a")
    page.keyboard.type("F04D\n")
    expect(offered(page)).to_have_text(["F04D29"])
    confirm(page)
    wait_for_patent(page, "beside-it")
    assert desk.confirmed("shallow") == ["F04D"]
    page.get_by_label("Class", exact=True).fill("F04D")
    press(page, "Enter", "Escape")
    expect(page.locator("#queue a[href$='/beside-it']")).to_have_count(0)
    page.locator("#queue li", has_text="known: F04D").get_by_role("link", name="shallow").click()
    expect(page.locator("#editor")).to_contain_text("confirmed as far as F04D")
    expect(accepted(page)).to_have_text([PUMP])


def test_a_deeper_symbol_takes_its_ancestors_place(desk):
    page = desk.page
    desk.send(patent("deepened", TABLET), label("deepened", "A61K", "F04D"))
    desk.open("deepened")
    wait_for_patent(page, "deepened")
    press(page, "w")
    expect(offered(page)).to_have_count(2)
    press(page, str(offered(page).all_text_contents().index("A61K") + 1))
    expect(offered(page)).to_have_text(["A61K9"])
    press(page, "1")
    expect(offered(page).first).to_have_text(TABLET)
    confirm(page)
    expect(page.locator("#notice")).to_contain_text(f"Confirmed deepened: {TABLET}, F04D")


def test_a_key_that_comes_before_its_list_holds_up_enter(desk):
    page, held = desk.page, []
    desk.send(patent("quick", TABLET))
    desk.open("quick")
    wait_for_patent(page, "quick")
    page.route("**/page/patent?*known=*", lambda route: held.append(route), times=1)
    press(page, "w", "1", "1")
    wait_until(lambda: page.title() and held)[0].continue_()
    expect(offered(page)).to_have_text(["A61K9"])
    confirm(page)
    expect(page.locator("#editor")).to_contain_text("A key came before the list")
    press(page, "w")
    expect(offered(page).first).to_have_text("A61K")
    press(page, str(offered(page).all_text_contents().index("F04D") + 1))
    expect(offered(page)).to_have_text(["F04D29"])
    assert desk.confirmed("quick") == []
    confirm(page)
    expect(page.locator("#notice")).to_contain_text("Confirmed quick: A61K, F04D")


def test_a_walk_lists_what_the_scheme_has_and_the_model_does_not_rank(desk):
    def with_another_group(route):
        found = route.fetch().json()
        route.fulfill(json=found | {"entries": [{"label": "A61K8"}, *found["entries"]]})

    desk.send(patent("unranked", TABLET))
    desk.page.route("**/page/scheme?*parent=A61K", with_another_group)
    desk.open("unranked")
    wait_for_patent(desk.page, "unranked")
    press(desk.page, "w", "1")
    expect(offered(desk.page)).to_have_text(["A61K9", "A61K8"])


def test_the_path_shows_its_sure_steps(desk):
    def with_a_sure_subclass(route):
        view = route.fetch().json()
        for step in view["today"]["tasks"]["cpc"]["path"]:
            step["sure"] = step["label"] == "H01M"
        route.fulfill(json=view)

    desk.send(patent("sure"))
    desk.page.route("**/page/patent?*", with_a_sure_subclass)
    desk.open("sure")
    sure = desk.page.locator(".path li", has=desk.page.locator(".chip", has_text="sure"))
    expect(sure.locator(".symbol")).to_have_text(["H01M"])


def test_a_relatives_label_comes_first_and_names_it(desk):
    page = desk.page
    elder = patent("EP1000001A1", PUMP, family="77", labels={"cpc": [PUMP]})
    desk.send(elder, patent("US7000001B2", TABLET, family="77"))
    desk.open("US7000001B2")
    first = page.locator("#editor .labels > li").first
    expect(first).to_contain_text(re.compile(f"{PUMP}.*from EP1000001A1, the same invention"))
    expect(first.get_by_role("checkbox")).to_be_checked()
    page.locator("#relatives").get_by_role("link").click()
    wait_for_patent(page, "EP1000001A1")
