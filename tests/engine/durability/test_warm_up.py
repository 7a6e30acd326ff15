"""Run in a process of its own, where no other test has loaded a kernel."""

import gc
import subprocess
import sys
from pathlib import Path

from numba.core.dispatcher import Dispatcher

from daemon.arrivals import from_files
from daemon.config import load_settings
from daemon.demo import EXAMPLES
from daemon.engine.engine import Engine
from daemon.readers import Record, read
from daemon.store.folder import Store
from scripts.synthetic import corpus

DEEP = "{scheme: cpc, level: subgroup, lang: en, hierarchical: true}"


def loaded_kernels():
    kernels = (each for each in gc.get_objects() if isinstance(each, Dispatcher))
    return {f"{each.__name__}{types}" for each in kernels for types in each.signatures}


def print_kernels_loaded_late(folder):
    with Store(folder, writable=True, durable=False) as store:
        engine = Engine(store)
        engine.start(load_settings(overrides=[f"tasks.deep={DEEP}"]))
        engine.warm_up()
        ready = loaded_kernels()
        records = [*read([EXAMPLES]), *(Record(each, "test") for each in corpus(300))]
        engine.ingest(list(from_files(records)))
        engine.measures()
        print(bool(ready), sorted(loaded_kernels() - ready))


def test_no_patent_waits_for_a_kernel(tmp_path):
    command = [sys.executable, "-m", __name__, tmp_path]
    root = Path(__file__).parents[3]
    done = subprocess.run(command, cwd=root, stdout=subprocess.PIPE, text=True, check=True)
    assert done.stdout.strip() == "True []"


if __name__ == "__main__":
    print_kernels_loaded_late(Path(sys.argv[1]))
