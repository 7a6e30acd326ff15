import httpx
import pytest

from daemon.demo import EXAMPLES
from scripts import synthetic
from scripts.harness import Daemon, Topics

TOKEN = "correct-horse"
MARKUP = '<img src="x" onerror="document.title=1"> <b>Pump</b> & seal'
JAPANESE_TITLE = "全固体電池の正極"
LAST_RECORDS = [
    {"id": "JP/2024 #1", "title": JAPANESE_TITLE, "themes": ["5H029"]},
    {"id": "marked-up", "title": MARKUP, "abstract": "impeller casing shaft vane bearing"},
    {"id": "marked-up", "labels": {"cpc": ["F04D29/12", "F04D29/10"]}, "source": "unit-12"},
]


@pytest.fixture(scope="package")
def demo(tmp_path_factory):
    """A demo without a token that has learned English and Japanese."""
    records = [*synthetic.corpus(200), *LAST_RECORDS]
    corpus = synthetic.write(tmp_path_factory.mktemp("demo") / "corpus.jsonl", records)
    with Daemon("demo", EXAMPLES, corpus, "--label-delay=0") as daemon:
        daemon.until(lambda: "Every patent is in" in daemon.log, 400)
        yield daemon


@pytest.fixture
def client(demo):
    with httpx.Client(base_url=demo.url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="package")
def guarded(broker, tmp_path_factory):
    """`patentd run` with a token, and its topics."""
    folder, topics = tmp_path_factory.mktemp("guarded"), Topics(broker)
    (folder / "token").write_text(f"{TOKEN}\n")
    token = f"--set=http.token_file={folder / 'token'}"
    with Daemon("run", "--state", folder / "state", token, *topics.settings) as daemon:
        yield daemon.wait_ready(), topics
