"""The manual's nginx block, on a real nginx."""

import re
import shutil
import subprocess
from contextlib import contextmanager

import httpx
import pytest

from scripts.broker import free_port
from scripts.harness import Daemon, wait_until
from tests.conftest import ROOT, tool

_FRAME = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
  uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  server { listen 127.0.0.1:%d; %s }
}
"""


@contextmanager
def proxy(folder, upstream):
    """Yield a client of the block as it stands, of it over HTTP/1.1, and of a bare proxy."""
    sample = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/desk.md").read_text(), re.S)[1]
    sample = sample.replace("http://127.0.0.1:9464", upstream)
    newer = sample.replace("/tools/patentd/ {", "/newer/ { proxy_http_version 1.1;")
    bare = f"location /bare/ {{ proxy_http_version 1.0; proxy_pass {upstream}/; }}"
    port = free_port()
    (folder / "nginx.conf").write_text(_FRAME % (port, sample + newer + bare))
    # Debian puts it where only root looks.
    program = shutil.which("nginx", path="/usr/sbin") or tool("nginx")
    with subprocess.Popen([program, "-e", "stderr", "-p", folder, "-c", "nginx.conf"]) as process:
        try:
            wait_until((folder / "nginx.pid").exists, 60)
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
                yield client
        finally:
            process.terminate()


@pytest.mark.parametrize(("token", "status"), [("", 403), ("secret", 200)])
def test_only_a_token_gets_through_a_proxy(tmp_path, token, status):
    with (
        Daemon("serve", "--state", tmp_path / "state", f"--set=http.token={token}") as daemon,
        proxy(tmp_path, daemon.wait_ready().url) as client,
    ):
        for start in ("/tools/patentd", "/newer", "/bare"):
            assert client.get(f"{start}/readyz").status_code == 200
            assert client.get(f"{start}/v1/review").status_code in (401, 403)
            bearing = client.get(f"{start}/v1/review", headers={"Authorization": "Bearer secret"})
            assert bearing.status_code == status
