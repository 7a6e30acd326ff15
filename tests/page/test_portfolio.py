"""An analyst's whole job, from dropping a search export to opening the download."""

import re

import openpyxl
import pytest
from playwright.sync_api import expect

from scripts.harness import Daemon, wait_until
from scripts.synthetic import TOPICS
from tests.http.conftest import JAPANESE_TITLE, MARKUP
from tests.office import BATTERY, IMAGE, PUMP
from tests.page.browser import (
    accepted,
    charted,
    confirm,
    cut_off,
    give_name,
    go_to,
    press,
    wait_for_patent,
)

pytestmark = pytest.mark.xdist_group("page")

HEADERS = ["Publication Number", "Title", "Gist", "Publication Date", "Applicant", "My notes"]
EACH = 12
PUMPS = "<b>Pumps & seals"


def export_rows():
    for number in range(3 * EACH):
        words = TOPICS[(BATTERY, PUMP, IMAGE)[number % 3]].split()
        text = " ".join([words[0], *words[1 + number % 4 :], f"variant{'x' * number}"])
        applicant = MARKUP if number % 2 else "Acme"
        date = f"{2019 + number % 4}-03-01"
        yield [f"US{9000000 + number}B2", f"A {words[0]} {number}", text, date, applicant, number]


def drop(page, path):
    script = """([name, bytes]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(script, [path.name, list(path.read_bytes())])


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def assert_nothing_is_cut_off(page):
    size = page.viewport_size
    page.set_viewport_size({"width": 340, "height": 700})
    wait_until(lambda: page.evaluate("document.documentElement.scrollWidth <= innerWidth"))
    assert cut_off(page) == []
    page.set_viewport_size(size)


def see_that_each_view_says_what_to_do(page):
    for view in ("Search", "Portfolio", "Classify", "Learning", "Quality", "Review"):
        go_to(page, view)
        expect(page.locator(".first-steps h2")).to_have_text(view)
        expect(page.locator("main")).to_contain_text(re.compile("patentd suggests.*To begin, drop"))


def load_the_export(page, path):
    book = openpyxl.Workbook()
    for row in (HEADERS, *export_rows(), ["US9999999B2", None, None, None, "No text", 0]):
        book.active.append(row)
    book.save(path)
    drop(page, path)
    expect(page.get_by_label("Read Publication Number as")).to_have_value("id")
    expect(page.get_by_label("Read Gist as")).to_have_value("")
    assert_nothing_is_cut_off(page)
    page.get_by_label("Read Gist as").select_option("abstract")
    page.get_by_role("button", name=f"Load {3 * EACH} patents").click()
    expect(page.locator(".upload")).to_contain_text(f"{3 * EACH} of the patents are new")
    expect(page.locator(".rejections")).to_contain_text(re.compile("1 row rejected.*38"))


def change_label(page, label, action, value=None):
    page.get_by_role("listitem", name=label, exact=True).get_by_role("button", name=action).click()
    dialog = page.get_by_role("dialog")
    if action in ("Move", "Merge"):
        dialog.get_by_role("combobox").select_option(value)
    elif value:
        dialog.get_by_role("textbox").fill(value)
    dialog.locator(".primary").click()
    expect(dialog).to_have_count(0)


def make_labels(page):
    go_to(page, "Labels")
    for name, words in (("Cells", "battery anode"), (PUMPS, ""), ("Energy", ""), ("Spare", "")):
        page.get_by_label("New label").fill(name)
        page.get_by_label("A few words").fill(words)
        press(page, "Enter")
        expect(page.get_by_role("listitem", name=name)).to_contain_text(words or name)
    change_label(page, PUMPS, "Describe", "pump impeller")
    expect(page.get_by_role("listitem", name=PUMPS)).to_contain_text("pump impeller")


def label_by_search(page, words, label, hits):
    go_to(page, "Search")
    page.get_by_label("Words", exact=True).fill(words)
    press(page, "Enter")
    page.get_by_label(f"All {hits}").check()
    page.get_by_role("button", name=f"Label {hits} patents").click()
    page.keyboard.type(f"{label}\n")


def review(page, patents):
    """Label the next patents as their titles say, by keyboard."""
    for _ in range(patents):
        title = page.locator("#work:not([inert]) #patent h2").text_content()
        right = {"battery": "Cells", "pump": PUMPS, "image": "(none)"}[title.split()[1]]
        rows = page.locator("#editor .labels .symbol")
        expect(rows.filter(has_text=right)).to_have_count(1)
        offered, ticked = rows.all_text_contents(), accepted(page, "labels").all_text_contents()
        # Strike first, since accepting "(none)" strikes the others by itself.
        for each in sorted({right} ^ {*ticked}, key=right.__eq__):
            press(page, str(offered.index(each) + 1))
        expect(accepted(page, "labels")).to_have_text([right])
        confirm(page)
        expect(page.locator("#work:not([inert]) #patent h2")).not_to_have_text(title)


def click_bar(page, title, dataset, index):
    canvas = page.get_by_role("img", name=title, exact=True)
    script = "(it, [set, at]) => Chart.getChart(it).getDatasetMeta(set).data[at].getCenterPoint()"
    canvas.click(position=canvas.evaluate(script, [dataset, index]))


def test_a_search_export_comes_back_sorted(page, tmp_path):
    with Daemon("open", "--state", tmp_path / "state") as daemon:
        page.goto(daemon.wait_ready().url)
        see_that_each_view_says_what_to_do(page)
        load_the_export(page, tmp_path / "search.xlsx")
        make_labels(page)

        label_by_search(page, "battery anode", "Spare", 3)
        give_name(page, "ann")
        expect(page.locator(".hits .chip")).to_have_text(["Spare"] * 3)
        page.get_by_role("button", name="Undo").click()
        expect(page.locator(".hits .chip")).to_have_count(0)
        label_by_search(page, "battery cathode", "Spare", 6)
        expect(page.locator(".hits .chip")).to_have_count(6)
        go_to(page, "Labels")
        change_label(page, "Spare", "Merge", "Cells")
        expect(page.get_by_role("listitem", name="Cells")).to_contain_text("6 patents")

        go_to(page, "Review")
        expect(page.get_by_label("Order")).to_have_value("informative")
        page.locator("#queue li a").first.click()
        review(page, 6)
        page.get_by_label("Order").select_option("Random check")
        before = page.url
        page.locator("#queue li a[aria-current=false]").first.click()
        page.wait_for_url(lambda url: url != before)
        wait_for_patent(page, page.url.rpartition("/")[2])
        review(page, 4)
        expect(page.locator("#progress-line")).to_contain_text("16 labelled")
        page.get_by_label("Order").select_option("likely")
        page.get_by_role("combobox", name="Label").select_option(PUMPS)
        expect(page.locator("#queue li").first).to_contain_text("A pump")

        go_to(page, "Labels")
        change_label(page, "Cells", "Rename", "Batteries")
        change_label(page, "Batteries", "Move", "Energy")
        page.get_by_label("New label").fill("Mistake")
        press(page, "Enter")
        change_label(page, "Mistake", "Delete")
        expect(page.locator("#own-labels strong")).to_have_text([PUMPS, "Energy", "Batteries"])
        assert_nothing_is_cut_off(page)

        go_to(page, "Portfolio")
        totals = page.locator("#totals tr", has_text="Energy/Batteries")
        expect(totals).to_contain_text(re.compile(r"\d+ \(\d+–\d+\)"))
        page.get_by_label("Show").select_option(PUMPS)
        expect(page.get_by_text("still ranking")).to_have_count(0)
        years = charted(page, f"{PUMPS} by year")
        assert years["labels"] == ["2019", "2020", "2021", "2022"]
        confirmed, suggested = (each["data"] for each in years["datasets"])
        assert sum(confirmed) and sum(suggested) and sum(confirmed + suggested) == EACH
        assert {*charted(page, f"{PUMPS} by applicant")["labels"]} == {"Acme", MARKUP}
        image = downloaded(page, page.get_by_role("button", name="Save image").first)
        assert image.read_bytes().startswith(b"\x89PNG")
        tallest = suggested.index(max(suggested))
        click_bar(page, f"{PUMPS} by year", 1, tallest)
        expect(page.locator(".hits a")).to_have_text([re.compile("A pump")] * max(suggested))
        expect(page.locator("img, b")).to_have_count(0)
        page.go_back()
        sheet = downloaded(page, page.get_by_role("button", name="Download the sheet"))
        # Last, since the bars move for a while after the window has changed.
        expect(page.get_by_role("img", name=f"{PUMPS} by year", exact=True)).to_be_visible()
        assert_nothing_is_cut_off(page)

    with sheet.open("rb") as file:
        headers, *rows = map(list, openpyxl.load_workbook(file).active.values)
    assert headers == [*HEADERS, "labels", "labels_status", "labels_probability"]
    rows = rows[: 3 * EACH]
    assert [row[: len(HEADERS)] for row in rows] == list(export_rows())
    assert [row[-3] for row in rows] == ["Energy/Batteries", PUMPS, "(none)"] * EACH
    assert [row[-2] for row in rows].count("confirmed") == 16


def test_a_table_in_another_encoding_is_read_once_that_is_chosen(page, served, tmp_path):
    path = tmp_path / "hits.csv"
    path.write_text(f"id,title\nJP2020000001A,{JAPANESE_TITLE}\n", encoding="cp932")
    page.goto(f"{served.url}/#/files")
    page.get_by_label("Drop a file here").set_input_files(path)
    expect(page.locator(".upload .warning")).to_contain_text("encoding")
    page.get_by_label("Encoding").select_option("cp932")
    expect(page.locator(".columns")).to_contain_text(JAPANESE_TITLE)
    expect(page.get_by_role("button", name="Load 1 patent")).to_be_enabled()
