"""The rules alone: `Access` is only told its address, and nothing listens."""

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from daemon.http.access import Access

OPEN = ("/metrics", "/healthz", "/readyz")
CLOSED = ("/", "/page/overview", "/openapi.json", "/v1/classify", "/v1/patents/P1", "/metrics/x")
OFF_LOOPBACK = ("0.0.0.0", "::", "192.0.2.1")


def get(path, address, token=None, **headers):
    client = TestClient(Access(PlainTextResponse("inside"), address, token))
    return client.get(path, headers={"host": "localhost:9464", **headers})


@pytest.mark.parametrize("token", [None, "secret"])
@pytest.mark.parametrize("path", OPEN)
def test_metrics_and_probes_are_open(path, token):
    assert get(path, "0.0.0.0", token, host="patentd:9464").text == "inside"


@pytest.mark.parametrize("address", OFF_LOOPBACK)
@pytest.mark.parametrize("token", [None, ""])
def test_off_loopback_the_rest_is_off_without_a_token(address, token):
    for path in CLOSED:
        response = get(path, address, token, authorization="Bearer ")
        assert response.status_code == 403
        assert "http.token" in response.json()["detail"]


@pytest.mark.parametrize("address", ["127.0.0.1", *OFF_LOOPBACK])
def test_a_token_once_set_is_needed_everywhere(address):
    for path in CLOSED:
        assert get(path, address, "secret").status_code == 401
        assert get(path, address, "secret", authorization="bearer secret").text == "inside"


@pytest.mark.parametrize("given", ["Bearer secre", "Bearer secrets", "Basic secret", "secret"])
def test_a_wrong_token_is_refused(given):
    response = get("/", "0.0.0.0", "secret", authorization=given)
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost", 200),
        ("127.0.0.1:9464", 200),
        ("[::1]:9464", 200),
        ("site.example", 403),
        ("localhost.site.example", 403),
    ],
)
def test_on_loopback_only_a_local_name_is_answered(host, status):
    assert get("/", "127.0.0.1", host=host).status_code == status


def post(path="/v1/labels", address="127.0.0.1", tokens=(None,), write=True, **headers):
    client = TestClient(Access(PlainTextResponse("inside"), address, *tokens, write=write))
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    sent = {"host": "localhost:9464", "content-type": "application/json"} | headers
    return client.post(path, headers=sent, content=b"{}").status_code


@pytest.mark.parametrize("path", ["/v1/labels", "/v1/patents", "/v1/labels/"])
def test_writing_needs_its_setting_and_off_loopback_the_token(path):
    assert post(path) == 200
    assert post(path, write=False) == post(path, "0.0.0.0") == 403
    assert post(path, "0.0.0.0", ["secret"]) == 401
    assert post(path, "0.0.0.0", ["secret"], authorization="Bearer secret") == 200


def test_the_read_only_token_asks_but_does_not_write():
    tokens = "secret", "reader"
    for path, status in (("/v1/classify", 200), ("/v1/classify/batch", 200), ("/v1/labels", 403)):
        assert post(path, tokens=tokens, authorization="Bearer reader") == status
        assert post(path, tokens=tokens, authorization="Bearer secret") == 200
    assert post("/v1/classify", tokens=(None, "reader"), write=False) == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://localhost:9464"}, 200),
        ({"content_type": "application/JSON; charset=utf-8"}, 200),
        ({"origin": "https://proxy.example", "sec_fetch_site": "same-origin"}, 200),
        ({"origin": "http://proxy.example", "x_requested_with": "patentd"}, 200),
        ({"origin": "https://site.example"}, 403),
        ({"origin": "http://localhost:8000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec_fetch_site": "cross-site"}, 403),
        ({"sec_fetch_site": "same-site", "x_requested_with": "patentd"}, 403),
        ({"content_type": "text/plain; application/json"}, 415),
        ({"content_type": "application/x-www-form-urlencoded"}, 415),
    ],
)
def test_another_site_cannot_write(headers, status):
    assert post(**headers) == status


@pytest.mark.parametrize(
    "header",
    ["Forwarded", "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP", "Via", "CF-Connecting-IP"],
)
def test_a_request_through_a_proxy_is_not_from_loopback(header):
    response = get("/v1/patents/P1", "127.0.0.1", **{header: "127.0.0.1"})
    assert response.status_code == 403
    assert "http.token" in response.json()["detail"]
    assert post(**{header: ""}) == 403
    assert post(tokens=["secret"], authorization="Bearer secret", **{header: "x"}) == 200
    assert get("/readyz", "127.0.0.1", **{header: "x"}).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"content_type": "text/csv", "user_agent": "Mozilla/5.0"}, 200),
        ({"content_type": "application/x-www-form-urlencoded", "user_agent": "curl/8"}, 200),
        ({"content_type": "text/plain", "user_agent": "Mozilla/5.0"}, 415),
        ({"content_type": "text/plain", "sec_fetch_site": "same-origin"}, 200),
        ({"content_type": "text/csv", "origin": "https://site.example"}, 403),
    ],
)
def test_a_file_may_have_any_type_but_not_come_from_a_form(headers, status):
    assert post("/v1/files", **headers) == status
