from typing import NamedTuple

import httpx
import pytest
from playwright.sync_api import Page, sync_playwright

from scripts.harness import wait_until
from scripts.synthetic import corpus
from tests.conftest import tool
from tests.http.conftest import TOKEN, client_of, demo, guarded, served, writer  # noqa: F401
from tests.page.browser import sign_in


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium"))


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        errors = []
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
        assert not errors


@pytest.fixture(scope="package")
def running(guarded):  # noqa: F811
    """`patentd run`, once it has learned some labels."""
    daemon, topics = guarded
    topics.send("patents", corpus(30, prefix="K"))
    daemon.wait_for(labels=30)
    return daemon


class Desk(NamedTuple):
    page: Page
    client: httpx.Client
    url: str

    def send(self, *messages):
        """Post patents and labels, and wait until the daemon has each."""
        for message in messages:
            before = self._last_event(message["id"])
            route = "/v1/patents" if "abstract" in message else "/v1/labels"
            assert self.client.post(route, json=message).status_code == 202
            wait_until(lambda m=message, old=before: self._last_event(m["id"]) > old)

    def open(self, patent_id):
        self.page.goto(f"{self.url}/#/patents/{patent_id}")

    def confirmed(self, patent_id):
        view = self.client.get("/page/patent", params={"id": patent_id}).json()
        return view["confirmed"].get("cpc", [])

    def _last_event(self, patent_id):
        return self.client.get("/page/label-events", params={"id": patent_id}).json()["last_seq"]


@pytest.fixture(params=["serve", "run"])
def desk(request, page):
    """Ann's page, with the newest patents of the task cpc first."""
    daemon = request.getfixturevalue("served" if request.param == "serve" else "running")
    page.add_init_script("""localStorage.setItem("patentd /", '{"name": "ann"}')""")
    page.goto(daemon.url)
    if request.param == "run":
        sign_in(page, TOKEN)
    page.get_by_label("Task").select_option("cpc")
    page.get_by_label("Order").select_option("newest")
    page.keyboard.press("Escape")
    with client_of(daemon, TOKEN) as client:
        yield Desk(page, client, daemon.url)
