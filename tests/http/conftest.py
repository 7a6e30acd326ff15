from contextlib import contextmanager

import httpx
import pytest

from daemon.demo import EXAMPLES
from scripts import synthetic
from scripts.harness import Daemon, Topics, patentd
from tests.schemes.samples import CPC_TITLES

TOKEN, READ_ONLY_TOKEN = "correct-horse", "only-looking"
WRITE = "--set=http.write=true"
MARKUP = '<img src="x" onerror="document.title=1"> <b>Pump</b> & seal'
JAPANESE_TITLE = "全固体電池の正極"
LAST_RECORDS = [
    {"id": "JP/2024 #1", "title": JAPANESE_TITLE, "themes": ["5H029"]},
    {"id": "marked-up", "title": MARKUP, "abstract": "impeller casing shaft vane bearing"},
    {"id": "marked-up", "labels": {"cpc": ["F04D29/12", "F04D29/10"]}, "source": "unit-12"},
]
UNITS = "H01M,Batteries\nF04D,Machines\nB60T,Machines\n"


@contextmanager
def client_of(daemon, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with httpx.Client(base_url=daemon.url, headers=headers, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="package")
def demo(tmp_path_factory):
    """A demo without a token that has learned English and Japanese, and takes no writes."""
    records = [*synthetic.corpus(200), *LAST_RECORDS]
    corpus = synthetic.write(tmp_path_factory.mktemp("demo") / "corpus.jsonl", records)
    with Daemon("demo", EXAMPLES, corpus, "--label-delay=0") as daemon:
        daemon.until(lambda: "Every patent is in" in daemon.log, 400)
        yield daemon


@pytest.fixture
def client(demo):
    with client_of(demo) as client:
        yield client


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    """`patentd serve` after a back-file: CPC to the subgroup with units, and an own scheme."""
    folder = tmp_path_factory.mktemp("served")
    (folder / "titles.txt").write_text(CPC_TITLES)
    (folder / "units.csv").write_text(UNITS)
    (folder / "config.yaml").write_text(f"""
        output: {{audit_share: 1}}
        schemes: {{cpc: {{files: [{folder / "titles.txt"}]}}, tech: {{separator: /}}}}
        tasks:
          cpc: {{level: subgroup, hierarchical: true, units: {folder / "units.csv"}}}
          tech: {{scheme: tech, level: full, lang: en}}
          ipc: null
    """)
    config = "--config", folder / "config.yaml", "--state", folder / "state"
    patentd("replay", synthetic.write(folder / "old.jsonl", synthetic.corpus(120)), *config)
    with Daemon("serve", *config, WRITE) as daemon:
        yield daemon.wait_ready()


@pytest.fixture
def writer(served):
    with client_of(served) as client:
        yield client


@pytest.fixture(scope="package")
def guarded(broker, tmp_path_factory):
    """`patentd run` with both tokens, and its topics."""
    folder, topics = tmp_path_factory.mktemp("guarded"), Topics(broker)
    (folder / "token").write_text(f"{TOKEN}\n")
    tokens = (
        f"--set=http.token_file={folder / 'token'}",
        f"--set=http.read_only_token={READ_ONLY_TOKEN}",
    )
    with Daemon("run", "--state", folder / "state", WRITE, *tokens, *topics.settings) as daemon:
        yield daemon.wait_ready(), topics
