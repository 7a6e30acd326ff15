"""The time of an answer, and the daemon's memory, with millions of patents in the index.

A hierarchical task loads the corpus. The index alone then gets the corpus over and over under new
keys, so its lists are as long as in a back-file of that size, and the journal stays small.
"""

import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from uuid import uuid4

import httpx
import numpy as np
import psutil

from benchmarks import common
from benchmarks.common import records, run_module
from daemon.engine.durability.recovery import newest_sound
from daemon.engine.durability.snapshotter import write_snapshot
from daemon.store.folder import Store
from daemon.store.journal import Kind
from scripts.harness import Daemon
from scripts.synthetic import write

_ASKED = 300


def _fill(state: Path, count: int) -> None:
    with Store(state, writable=True) as store, closing(newest_sound(store)) as classifier:
        index, random, entries = classifier.neighbours, np.random.default_rng(0), []
        if index.count() >= count:
            return
        for event in store.journal.events(0, store.journal.head()):
            if event.kind == Kind.PATENT and (terms := classifier.stored_terms(event)):
                sets = classifier.history(event.id).sets
                labels = {scheme: own.symbols for (scheme, _), own in sets.items()}
                entries.append((event.seq, classifier.idf["en"].weigh(terms), labels))
        keys = random.integers(2**63, size=count - index.count()).tolist()
        started = time.process_time()
        for number, (key, (_, terms, labels)) in enumerate(zip(keys, cycle(entries))):
            # Each copy stands for another patent of the journal, or they would be one precedent.
            seq = entries[(number + 1 + number // len(entries)) % len(entries)][0]
            index.put(key, seq, "en", terms, None, labels, new=True)
        each = (time.process_time() - started) / len(keys)
        disk = sum(path.stat().st_size for path in index.saved())
        print(f"{index.count():,} indexed, {each * 1e6:.0f} µs each, {disk / 1e6:,.0f} MB of files")
        path = store.snapshots.path_for(classifier.seq, classifier.epoch)
        write_snapshot(classifier, store, path)


def _print_times(name: str, client: httpx.Client, route: str, bodies: list[object]) -> None:
    seconds = []
    for body in bodies:
        started = time.monotonic()
        client.post(route, json=body).raise_for_status()
        seconds.append(time.monotonic() - started)
    median, high = 1000 * np.percentile(seconds, [50, 95])
    print(f"{name}: median {median:.0f} ms, p95 {high:.0f} ms", flush=True)


def main() -> None:
    parser = common.corpus_argument(__doc__)
    parser.add_argument("--patents", type=int, default=2_000_000)
    parser.add_argument("--titles", type=Path, help="A file of the CPC.")
    parser.add_argument("--keep", type=Path, help="Make the state here, or use the one there.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        state, every = given.keep or Path(folder, "state"), [*records(common.corpus_of(given))]
        if not state.exists():
            file = write(Path(folder, "back-file.jsonl"), islice(every, len(every) - _ASKED))
            task = common.hierarchical(titles=given.titles)
            run_module("daemon", "load", file, "--state", state, *task)
        with ProcessPoolExecutor(1) as child:
            child.submit(_fill, state, given.patents).result()
        asked = [each | {"id": uuid4().hex, "labels": None} for each in every[-_ASKED:]]
        known = [
            own | {"known": {"cpc": sorted(common.true_labels(each, "cpc", "subclass"))}}
            for own, each in zip(asked, every[-_ASKED:], strict=True)
        ]
        started = time.monotonic()
        with Daemon("serve", "--state", state, "--set=http.write=true") as daemon:
            process = psutil.Process(daemon.wait_ready().process.pid)
            print(f"ready in {time.monotonic() - started:.0f} s")
            with httpx.Client(base_url=daemon.url, trust_env=False, timeout=60) as client:
                _print_times("with reasons and precedents", client, "/v1/classify", [*asked])
                _print_times("the same, given the subclasses", client, "/v1/classify", [*known])
                _print_times("a journalled prediction", client, "/v1/patents", [*asked])
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024
            print(f"resident {process.memory_info().rss / 1e6:.0f} MB, peak {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
