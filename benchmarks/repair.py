"""Seconds from a retraction to the repaired model, and what the daemon's users notice meanwhile.

Retracting the first patent's label is the worst case: all of the state is learned again.
"""

import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil

from benchmarks.common import corpus_argument, corpus_of, hierarchical, records
from scripts.harness import Daemon, patentd
from scripts.synthetic import write


def retract(daemon: Daemon, patent_id: str, probe: dict[str, str]) -> str:
    """Ask for a classification again and again, until the log tells of the repair."""
    process, repairs = psutil.Process(daemon.process.pid), daemon.log.count("is repaired")
    before, slowest, peak = process.cpu_times(), 0.0, 0
    with httpx.Client(base_url=daemon.url, trust_env=False, timeout=120) as client:
        client.post("/v1/labels", json={"id": patent_id, "labels": {"cpc": []}}).raise_for_status()
        started = time.monotonic()
        while daemon.log.count("is repaired") == repairs:
            asked = time.monotonic()
            client.post("/v1/classify", json=probe).raise_for_status()
            slowest = max(slowest, time.monotonic() - asked)
            with suppress(psutil.NoSuchProcess):
                family = process, *process.children()
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.2)
    seconds, after = time.monotonic() - started, process.cpu_times()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return (
        f"{seconds:.0f} s, {cpu:.0f} CPU-s in the repair's process, "
        f"slowest answer {slowest:.1f} s, peak of both {peak / 1e6:.0f} MB"
    )


def main() -> None:
    parser = corpus_argument(__doc__)
    parser.add_argument("--patents", type=int, default=5000)
    parser.add_argument("--hierarchical", action="store_true")
    arguments = parser.parse_args()
    *patents, new = islice(records(corpus_of(arguments)), arguments.patents + 1)
    settings = hierarchical() if arguments.hierarchical else []
    probe = {"id": "probe", "abstract": new["abstract"]}
    with TemporaryDirectory() as folder:
        state = Path(folder, "state")
        patentd("replay", write(Path(folder, "input.jsonl"), patents), "--state", state, *settings)
        with Daemon("serve", "--state", state, "--set=http.write=true", *settings) as daemon:
            daemon.wait_ready()
            httpx.post(f"{daemon.url}/v1/patents", json=new, trust_env=False).raise_for_status()
            print(f"a new label: {retract(daemon, new['id'], probe)}")
            print(f"the first label: {retract(daemon, patents[0]['id'], probe)}")


if __name__ == "__main__":
    main()
