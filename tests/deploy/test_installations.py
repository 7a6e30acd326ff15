"""What users install must work away from the checkout, read-only and without root."""

import re
import shutil
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from scripts import synthetic
from scripts.harness import Daemon
from tests.conftest import ROOT, missing
from tests.deploy.installing import borrow_kernels, install, unprivileged
from tests.deploy.programs import DEPLOY, run

pytestmark = pytest.mark.xdist_group("installations")


def wheel_from_the_images_sources(folder):
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    names = " ".join(re.findall(r"^COPY (.*) /source/", dockerfile, re.M)).split()
    assert {f"!{name}" for name in names} <= set((ROOT / ".dockerignore").read_text().split())
    folder.mkdir()
    for name in names:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=lambda *_: ["__pycache__"])
        else:
            shutil.copy(ROOT / name, folder)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request):
    # pytest's own temporary folders are closed to other users.
    with tempfile.TemporaryDirectory(prefix="patentd-installed-") as name:
        folder, writable = Path(name), Path(name, "writable")
        folder.chmod(0o755)
        cache = writable / ".cache/numba"
        env = {"PATH": "/usr/bin:/bin", "TMPDIR": str(writable)}
        if request.param == "wheel":
            # As in a container: no home, and a cache that is named.
            source = wheel_from_the_images_sources(folder / "source")
            env |= {"HOME": str(folder / "absent"), "NUMBA_CACHE_DIR": str(cache)}
        else:
            if not (ROOT / ".git").exists():
                missing("this is not a git checkout")
            source = f"git+{ROOT.as_uri()}"
            env |= {"HOME": str(writable)}
        packages = install(source, folder / "env")
        cache.mkdir(parents=True)
        borrow_kernels(packages, cache, but="measures.")
        if user := unprivileged():
            run("chown", "-R", user["user"], writable)
        options = {"program": [folder / "env/bin/patentd"], "cwd": "/", "env": env, **user}
        yield SimpleNamespace(options=options, writable=writable, cache=cache)


def test_demo(installed):
    with Daemon("demo", "--examples", **installed.options) as daemon:
        daemon.until(lambda: "Every patent is in" in daemon.log, 400)
        assert daemon.metric("patentd_prequential_map", task="fi", window="all") > 0
        assert "page/files/main.js" in daemon.get("/")[1]
        assert "Recent predictions" in daemon.get("/page/files/recent.js")[1]
        assert daemon.stop() == 0
    assert any(installed.cache.rglob("measures.*")), "the kernels were cached somewhere else"


def test_run(installed, topics):
    topics.send("patents", synthetic.corpus(20))
    state = installed.writable / "state"
    with Daemon("run", "--state", state, *topics.settings, **installed.options) as daemon:
        daemon.wait_for(400, patents=20, labels=20)
        assert len(topics.read("predictions", at_least=20)) == 20
        assert daemon.stop() == 0
    assert state.stat().st_uid != 0
