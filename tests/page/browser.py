"""A reverse proxy, and the steps that an examiner takes in a browser."""

import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect

from scripts.broker import free_port
from scripts.harness import wait_until
from tests.conftest import tool

expect.set_options(timeout=60_000)

_NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
  uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  server {
    listen 127.0.0.1:%(port)d;
    location /tools/patentd/ { proxy_pass %(upstream)s/; }
    location / { default_type text/html; return 200 "another site"; }
  }
}
"""


@contextmanager
def nginx(folder, upstream):
    """Yield the address of a proxy that has the daemon at /tools/patentd/."""
    port = free_port()
    (folder / "nginx.conf").write_text(_NGINX % {"port": port, "upstream": upstream})
    # Debian puts it where only root looks.
    program = shutil.which("nginx", path="/usr/sbin") or tool("nginx")
    command = [program, "-e", "stderr", "-p", folder, "-c", "nginx.conf"]
    with subprocess.Popen(command) as process:
        try:
            wait_until((folder / "nginx.pid").exists, 60)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def wait_for_patent(page, patent_id):
    expect(page.locator("#work:not([inert]) .facts .symbol")).to_have_text(patent_id)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def confirm(page):
    """Press Enter, once the page would take it."""
    expect(page.get_by_role("button", name="Confirm", exact=True)).to_be_enabled()
    press(page, "Enter")


def go_to(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view).click()


def charted(page, title):
    """Return the `labels` and `datasets` that a chart has drawn."""
    script = """(canvas) => {
        const { labels, datasets } = Chart.getChart(canvas).data;
        return JSON.parse(JSON.stringify({ labels, datasets }));
    }"""
    return page.get_by_role("img", name=title, exact=True).evaluate(script)


def give_name(page, name):
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Enter")


def sign_in(page, token):
    page.get_by_label("Access token").fill(token)
    page.keyboard.press("Enter")


def accepted(page, scheme="cpc"):
    return page.get_by_role("region", name=scheme, exact=True).locator(".accepted .symbol")


def cut_off(page):
    """Return the elements that reach past the window, or hide some of their width."""
    return page.evaluate("""() => [...document.querySelectorAll("body *:not(input, select)")]
        .filter((node) => node.getBoundingClientRect().right > innerWidth + 1 ||
            (node.clientWidth && node.scrollWidth > node.clientWidth + 1))
        .map((node) => node.outerHTML.slice(0, 80))""")
